//! `orderlint graph`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::values::Values;
use super::{Session, Status, print};
use crate::report;
use crate::source::ReadError;

#[derive(Args)]
pub struct Arguments {
    /// The template's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// How to show the graph
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    values: Values,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
}

pub fn run(session: &Session, arguments: Arguments) -> Result<Status, String> {
    let folder = dunce::canonicalize(&arguments.folder)
        .map_err(|error| format!("cannot read {}: {}", arguments.folder.display(), ReadError::from(error)))?;
    let settings = session.workspace.settings_for(&folder, &arguments.values.settings(&session.workspace)?)?;
    let graph = session.workspace.graph(&folder, &settings);
    print(|out| match arguments.format {
        Format::Json => report::graph::write_json(out, &graph),
    })?;
    Ok(Status::Clean)
}
