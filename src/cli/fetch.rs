//! `orderlint fetch`, and the `--fetch` of other commands.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::values::Values;
use super::{Color, Outcome, Session, Status, print, progress};
use crate::diagnostic::Severity;
use crate::diagnostic::words::count;
use crate::fetch::{self, Refresh, Summary};
use crate::report::text::clean;
use crate::workspace::{Settings, Workspace};

#[derive(Args)]
#[command(mut_arg("fetch", |flag| flag.hide(true)))]
pub struct Arguments {
    /// Folders to search for templates, or files whose templates to fetch for [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Print only what fails
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    values: Values,
}

pub fn run(session: &mut Session, mut arguments: Arguments) -> Outcome<Status> {
    if arguments.paths.is_empty() {
        arguments.paths.push(".".into());
    }
    let flags = arguments.values.settings(&session.workspace)?;
    let summary = with_progress(&session.workspace, &arguments.paths, &flags, Refresh::Always);

    for problem in &summary.unusable_paths {
        session.color.tell(Severity::Error, problem);
    }
    tell_problems(session.color, &summary, Severity::Error);
    if !arguments.quiet {
        print(|out| write_summary(out, &summary))?;
    }

    let is_complete = summary.failures.is_empty() && summary.unusable_paths.is_empty();
    Ok(if is_complete { Status::Clean } else { Status::CouldNotRun })
}

/// For `--fetch`. The command goes on whatever fails, and itself says what is wrong with a path.
pub(super) fn before_reading(
    workspace: &Workspace,
    paths: &[PathBuf],
    flags: &Settings,
    color: Color,
) {
    let summary = with_progress(workspace, paths, flags, Refresh::Daily);
    tell_problems(color, &summary, Severity::Warning);
}

fn with_progress(
    workspace: &Workspace,
    paths: &[PathBuf],
    flags: &Settings,
    refresh: Refresh,
) -> Summary {
    progress::showing(&workspace.progress, || fetch::templates(workspace, paths, flags, refresh))
}

fn tell_problems(color: Color, summary: &Summary, severity: Severity) {
    for notice in &summary.notices {
        color.tell(Severity::Warning, notice);
    }
    for failure in &summary.failures {
        color.tell(severity, failure);
    }
}

fn write_summary(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    for release in &summary.downloaded {
        writeln!(out, "Fetched {}", clean(release))?;
    }

    let counts = [
        (summary.downloaded.len(), "fetched"),
        (summary.reused, "up to date"),
        (summary.failures.len(), "failed"),
    ];
    let total: usize = counts.iter().map(|(number, _)| number).sum();
    let parts = counts.iter().filter(|(number, _)| *number > 0);
    let parts: Vec<String> = parts.map(|(number, what)| format!("{number} {what}")).collect();

    if total > 0 {
        writeln!(out, "{}: {}.", count(total, "module"), parts.join(", "))?;
    } else if summary.unusable_paths.is_empty() {
        writeln!(out, "There is no module to fetch.")?;
    }
    Ok(())
}
