//! `orderlint graph`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::values::Values;
use super::{Outcome, Session, Status, print};
use crate::diagnostic::Severity;
use crate::explore::Explorer;
use crate::query::{self, Graph, Races};
use crate::report::concise;
use crate::report::graph::picture::Picture;
use crate::report::graph::{describe_gap, dot, failure, json, mermaid, svg, text};

#[derive(Args)]
pub struct Arguments {
    /// The template's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// How to show the graph
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show what is skipped and what still runs if this fails: a script's address or display name, a block or a module
    #[arg(long, value_name = "ADDRESS")]
    fail: Vec<String>,
    /// Also draw the waits that scripts seem to lack
    #[arg(long)]
    advice: bool,
    /// Show each script of a downloaded module, and each dependency of a rule that selects a module
    #[arg(long)]
    inside: bool,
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

const PAST_MERMAID: &str = "Mermaid draws at most 500 edges and 50,000 characters unless \
                            `maxEdges` and `maxTextSize` are raised; --format svg has no such limit";

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let races = if arguments.advice { Races::Find } else { Races::Skip };
    let (mut graph, status, ()) =
        load(session, &arguments.folder, &arguments.values, races, |_| ())?;
    graph.shows_inside = arguments.inside;

    let mut failing = Vec::new();
    for address in &arguments.fail {
        failing.extend(graph.find(address)?.scripts);
    }
    let outcomes = if failing.is_empty() { None } else { Some(graph.fail(&failing)) };
    let outcomes = outcomes.as_deref();

    let picture = || Picture::new(&graph, outcomes);
    print(|out| match (arguments.format, outcomes) {
        (Format::Text, None) => text::write(out, &graph, session.palette),
        (Format::Text, Some(outcomes)) => failure::write(out, &graph, outcomes, session.palette),
        (Format::Json, _) => json::write(out, &session.workspace, &graph, outcomes, races),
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

    tell_caveats(session, &graph, outcomes);
    Ok(status)
}

/// Says on standard error what the graph may lack.
fn tell_caveats(session: &Session, graph: &Graph, outcomes: Option<&[query::Outcome]>) {
    let tell = |lead: &str, caveat: String| {
        session.color.tell(Severity::Warning, &format!("{lead}: {caveat}"));
    };
    let lead = match outcomes {
        Some(_) => "this could change the outcomes",
        None => "the graph is incomplete",
    };

    for gap in &graph.gaps {
        tell(lead, describe_gap(&session.workspace, gap));
    }
    for caveat in outcomes.into_iter().flat_map(|outcomes| failure::caveats(graph, outcomes)) {
        tell(lead, caveat);
    }
    for gap in &graph.race_gaps {
        tell("races may be missing", describe_gap(&session.workspace, gap));
    }
}

/// The graph of a template, and the answer to a `question` about its other builds. What `check`
/// finds in the same start goes to standard error, and gives the status.
pub(super) fn load<T>(
    session: &mut Session,
    path: &Path,
    values: &Values,
    races: Races,
    question: impl FnOnce(&Explorer) -> T,
) -> Outcome<(Graph, Status, T)> {
    values.fetch_if_asked(session, &[path.to_owned()]);

    let workspace = &session.workspace;
    let flags = values.settings(workspace)?;
    let folder = query::only_template(workspace, path, &flags)?;
    let (graph, report, answer) = query::graph(workspace, &folder, &flags, races, question)?;

    for notice in &report.notices {
        session.color.tell(Severity::Warning, notice);
    }
    let palette = session.color.palette(&io::stderr());
    _ = concise::write_findings(&mut io::BufWriter::new(io::stderr()), workspace, &report, palette);

    let status = if report.count(Severity::Error) > 0 { Status::Faults } else { Status::Clean };
    Ok((graph, status, answer))
}
