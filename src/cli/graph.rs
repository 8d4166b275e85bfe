//! `orderlint graph`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::values::Values;
use super::{Outcome, Session, Status, print};
use crate::diagnostic::Severity;
use crate::query::Graph;
use crate::report::concise;
use crate::report::graph::picture::Picture;
use crate::report::graph::{describe_omission, dot, failure, json, mermaid, svg, text};

#[derive(Args)]
pub struct Arguments {
    /// The template's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// How to show the graph
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show what is skipped and what still runs if this script, block or module fails
    #[arg(long, value_name = "ADDRESS")]
    fail: Vec<String>,
    #[command(flatten)]
    values: Values,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Mermaid,
    Svg,
}

const PAST_MERMAID: &str = "Mermaid draws at most 500 edges and 50,000 characters unless `maxEdges` and `maxTextSize` \
                            are raised; --format svg has no such limit";

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let (graph, status) = load(session, &arguments.folder, &arguments.values)?;
    let mut failing = Vec::new();
    for address in &arguments.fail {
        failing.extend(graph.find(address)?.scripts);
    }
    let outcomes = (!failing.is_empty()).then(|| graph.fail(&failing));
    let outcomes = outcomes.as_deref();
    let picture = || Picture::new(&graph, outcomes);
    print(|out| match (arguments.format, outcomes) {
        (Format::Text, None) => text::write(out, &graph, session.palette),
        (Format::Text, Some(outcomes)) => failure::write(out, &graph, outcomes, session.palette),
        (Format::Json, _) => json::write(out, &session.workspace, &graph, outcomes),
        (Format::Dot, _) => dot::write(out, &picture()),
        (Format::Svg, _) => out.write_all(svg::document(&picture()).as_bytes()),
        (Format::Mermaid, _) => {
            let flowchart = mermaid::flowchart(&picture());
            if flowchart.is_past_defaults {
                session.color.tell(Severity::Warning, PAST_MERMAID);
            }
            out.write_all(flowchart.text.as_bytes())
        }
    })?;
    let lead = if outcomes.is_some() {
        "this could change the outcomes"
    } else {
        "the graph is incomplete"
    };
    let gaps = graph.omissions.iter().map(|gap| describe_omission(&session.workspace, gap));
    for caveat in
        gaps.chain(outcomes.into_iter().flat_map(|outcomes| failure::caveats(&graph, outcomes)))
    {
        session.color.tell(Severity::Warning, &format!("{lead}: {caveat}"));
    }
    Ok(status)
}

/// The graph of a template. What `check` finds in the same start goes to standard error, and gives the status.
pub(super) fn load(
    session: &mut Session,
    path: &Path,
    values: &Values,
) -> Outcome<(Graph, Status)> {
    values.fetch_if_asked(session, &[path.to_owned()]);

    let workspace = &session.workspace;
    let flags = values.settings(workspace)?;
    let (graph, report) = workspace.graph(&workspace.only_template(path, &flags)?, &flags)?;
    report.notices.iter().for_each(|notice| session.color.tell(Severity::Warning, notice));
    let palette = session.color.palette(&io::stderr());
    _ = concise::write_findings(&mut io::BufWriter::new(io::stderr()), workspace, &report, palette);
    Ok((graph, if report.count(Severity::Error) > 0 { Status::Faults } else { Status::Clean }))
}
