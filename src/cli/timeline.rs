//! `orderlint timeline`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::values::Values;
use super::{Outcome, Session, Status, graph, print};
use crate::diagnostic::Severity;
use crate::query::Races;
use crate::query::timeline::{Record, Timeline};
use crate::report::timeline::{View, json, svg, text};

#[derive(Args)]
pub struct Arguments {
    /// The reply of Coder's /api/v2/workspacebuilds/ID/timings, as a file, or `-` for standard input
    #[arg(value_name = "TIMINGS", value_hint = ValueHint::FilePath)]
    timings: PathBuf,
    /// The template's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// How to show the timeline
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    values: Values,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Svg,
}

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let record = read(&arguments.timings)?;
    let (graph, _, better_values) =
        graph::load(session, &arguments.folder, &arguments.values, Races::Find, |explorer| {
            record.better_values(explorer)
        })?;

    let timeline = Timeline::new(&graph, &record)?;
    let view = View {
        workspace: &session.workspace,
        timeline: &timeline,
        better_values: better_values.as_ref(),
    };
    match arguments.format {
        Format::Text => print(|out| text::write(out, &view, session.palette, columns()))?,
        Format::Json => print(|out| json::write(out, &view))?,
        Format::Svg => {
            print(|out| out.write_all(svg::document(&view).as_bytes()))?;
            for caveat in view.mismatches().into_iter().chain(view.gaps()) {
                session.color.tell(Severity::Warning, &caveat);
            }
        }
    }
    Ok(Status::Clean)
}

fn read(path: &Path) -> Result<Record, String> {
    let (name, record) = if path == Path::new("-") {
        ("standard input".into(), Record::read(io::stdin().lock()))
    } else {
        (path.display().to_string(), File::open(path).map_err(Into::into).and_then(Record::read))
    };
    record.map_err(|reason| format!("cannot use {name} as the timings of a start: {reason}"))
}

/// The width of the terminal. Bars that are wider than 120 columns are no easier to read.
fn columns() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || Some(usize::from(terminal_size::terminal_size_of(io::stdout())?.0.0));
    asked.or_else(measured).unwrap_or(80).min(120)
}
