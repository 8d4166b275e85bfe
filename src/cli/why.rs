//! `orderlint why`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::values::Values;
use super::{Outcome, Session, Status, graph, print};
use crate::query::{self, Races};
use crate::report::graph::why::{Question, json};

#[derive(Args)]
pub struct Arguments {
    /// The script, block or module that waits, by its address or display name
    #[arg(value_name = "RUN")]
    run: String,
    /// The one that it should wait for. Leave it out to list all that RUN waits for
    #[arg(value_name = "AFTER")]
    after: Option<String>,
    /// The template's folder. With no AFTER, write it with a slash, as in `./web`
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: Option<PathBuf>,
    /// How to show the answer
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    values: Values,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(session: &mut Session, mut arguments: Arguments) -> Outcome<Status> {
    if arguments.folder.is_none() {
        let folder = arguments.after.take_if(|word| is_folder(session, word, &arguments.values));
        arguments.folder = folder.map(PathBuf::from);
    }
    let folder = arguments.folder.unwrap_or_else(|| ".".into());
    let (graph, status, ()) =
        graph::load(session, &folder, &arguments.values, Races::Find, |_| ())?;

    let mut run = graph.find(&arguments.run)?;
    let mut after = arguments.after.map(|after| graph.find(&after)).transpose()?;
    if let Some(after) = &mut after {
        run.part_from(after)?;
    }

    let question = Question {
        workspace: &session.workspace,
        graph: &graph,
        run: &run,
        palette: session.palette,
    };
    if let Some(after) = &after {
        let answers = graph.why(&run.scripts, &after.scripts)?;
        print(|out| match arguments.format {
            Format::Text => question.write(out, after, &answers),
            Format::Json => json::write(out, &question, after, &answers),
        })?;
    } else {
        let answers = graph.prerequisites(&run.scripts)?;
        print(|out| match arguments.format {
            Format::Text => question.write_single(out, &answers),
            Format::Json => json::write_single(out, &question, &answers),
        })?;
    }
    Ok(status)
}

/// Whether the second of two words is the template's folder. A bare name may also be that of a
/// module, so it is a folder only where the working directory does not lead to one template.
fn is_folder(session: &Session, word: &str, values: &Values) -> bool {
    let has_template = || {
        let flags = values.settings(&session.workspace).unwrap_or_default();
        query::only_template(&session.workspace, Path::new("."), &flags).is_ok()
    };
    let is_path = word.contains(std::path::is_separator) || word.starts_with('.');
    Path::new(word).is_dir() && (is_path || !has_template())
}
