//! `orderlint check`.

use std::io::{
    BufWriter, Write, {self},
};
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::explain::CodeParser;
use super::fix::Fixing;
use super::values::Values;
use super::{Outcome, Session, Status, print, progress};
use crate::check::Report;
use crate::diagnostic::{Code, Severity};
use crate::report::text::Palette;
use crate::report::{self};
use crate::workspace::{Levels, Settings, Workspace};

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
    fixing: Fixing,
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

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let report = check(session, &arguments).unwrap_or_else(|failure| Report {
        failures: vec![failure.to_string()],
        ..Report::default()
    });
    report.notices.iter().for_each(|notice| session.color.tell(Severity::Warning, notice));
    report.failures.iter().for_each(|failure| session.color.tell(Severity::Error, failure));
    if report.failures.is_empty()
        || report.summary.templates > 0
        || arguments.format.reports_failures()
    {
        if arguments.fixing.takes_standard_output() {
            let (mut out, palette) =
                (BufWriter::new(io::stderr().lock()), session.color.palette(&io::stderr()));
            _ = write(&mut out, &session.workspace, &report, palette, &arguments)
                .and_then(|()| out.flush());
        } else {
            print(|out| write(out, &session.workspace, &report, session.palette, &arguments))?;
        }
    }
    let has_faults = report.count(Severity::Error) > 0
        || (arguments.strict && report.count(Severity::Warning) > 0)
        || report.fixed.is_some_and(|fixed| fixed.is_preview && !fixed.changes.is_empty());
    Ok(match (report.failures.is_empty(), has_faults) {
        (false, _) => Status::CouldNotRun,
        (true, true) => Status::Faults,
        (true, false) => Status::Clean,
    })
}

fn check(session: &mut Session, arguments: &Arguments) -> Outcome<Report> {
    let paths = arguments.fixing.paths(&arguments.paths)?;
    arguments.values.fetch_if_asked(session, &paths);

    let (allowed, denied) = (arguments.allow.clone(), arguments.deny.clone());
    let levels = Levels { allowed, denied, advises: arguments.advice, ..Levels::default() };
    arguments.fixing.run(session, &|workspace| {
        let values = arguments.values.settings(workspace)?;
        let settings =
            Settings { explores: !arguments.no_explore, levels: levels.clone(), ..values };
        Ok(progress::showing(&workspace.progress, || workspace.check(&paths, &settings)))
    })
}

fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    report: &Report,
    palette: Palette,
    arguments: &Arguments,
) -> io::Result<()> {
    match arguments.format {
        Format::Human => {
            let flags = arguments.values.repeated(&report.sensitive_variables);
            report::human::write(out, workspace, report, palette, &flags)
        }
        Format::Concise => report::concise::write(out, workspace, report, palette),
        Format::Json => report::json::write(out, workspace, report),
        Format::Sarif => report::sarif::write(out, workspace, report),
        Format::Github => report::github::write(out, workspace, report),
        Format::Gitlab => report::gitlab::write(out, workspace, report),
    }
}
