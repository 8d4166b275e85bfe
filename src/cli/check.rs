//! `orderlint check`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::explain::CodeParser;
use super::values::Values;
use super::{Session, Status, print, progress};
use crate::check::{Levels, Settings};
use crate::diagnostic::{Code, Severity};
use crate::report;

#[derive(Args, Default, PartialEq)]
pub struct Arguments {
    /// Folders to search for templates, or files whose templates to check [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Check one build, and do not try other values
    #[arg(long)]
    no_explore: bool,
    /// Exit with 1 for warnings too
    #[arg(long)]
    strict: bool,
    /// Hide a code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = CodeParser, hide_possible_values = true)]
    allow: Vec<Code>,
    /// Make a code an error
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = CodeParser, hide_possible_values = true)]
    deny: Vec<Code>,
    /// Also give advice on what could start or stop badly
    #[arg(long)]
    advice: bool,
    #[command(flatten)]
    values: Values,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

impl Format {
    /// A code host sees only the report, so it gets one even if nothing could be checked.
    fn reports_failures(self) -> bool {
        matches!(self, Self::Sarif | Self::Github | Self::Gitlab)
    }
}

pub fn run(session: &mut Session, arguments: Arguments) -> Result<Status, String> {
    let format = arguments.format;
    check(session, arguments).inspect_err(|failure| {
        let report = crate::check::Report { failures: vec![failure.clone()], ..Default::default() };
        _ = print(|out| match format {
            Format::Sarif => report::sarif::write(out, &session.workspace, &report),
            Format::Github => report::github::write(out, &session.workspace, &report),
            Format::Gitlab => report::gitlab::write(out, &session.workspace, &report),
            Format::Human | Format::Concise | Format::Json => Ok(()),
        });
    })
}

fn check(session: &mut Session, arguments: Arguments) -> Result<Status, String> {
    let workspace = &session.workspace;
    let levels =
        Levels { allowed: arguments.allow, denied: arguments.deny, advises: arguments.advice, ..Levels::default() };
    let settings = Settings { explores: !arguments.no_explore, levels, ..arguments.values.settings(workspace)? };
    let paths = if arguments.paths.is_empty() { vec![".".into()] } else { arguments.paths };
    let report = progress::showing(&workspace.progress, || workspace.check(&paths, &settings));

    report.notices.iter().for_each(|notice| session.color.tell(Severity::Warning, notice));
    report.failures.iter().for_each(|failure| session.color.tell(Severity::Error, failure));
    if report.failures.is_empty() || report.summary.templates > 0 || arguments.format.reports_failures() {
        print(|out| match arguments.format {
            Format::Human => report::human::write(
                out,
                workspace,
                &report,
                session.palette,
                &arguments.values.repeated(&report.sensitive_variables),
            ),
            Format::Concise => report::concise::write(out, workspace, &report, session.palette),
            Format::Json => report::json::write(out, workspace, &report),
            Format::Sarif => report::sarif::write(out, workspace, &report),
            Format::Github => report::github::write(out, workspace, &report),
            Format::Gitlab => report::gitlab::write(out, workspace, &report),
        })?;
    }
    let has_faults = report.count(Severity::Error) > 0 || (arguments.strict && report.count(Severity::Warning) > 0);
    Ok(match (report.failures.is_empty(), has_faults) {
        (false, _) => Status::CouldNotRun,
        (true, true) => Status::Faults,
        (true, false) => Status::Clean,
    })
}
