//! `orderlint check`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::explain::CodeParser;
use super::fix::Fixing;
use super::values::Values;
use super::{Outcome, Session, Status, print, progress};
use crate::check::{self, Baseline, Report};
use crate::diagnostic::{Code, Severity};
use crate::report::summary::closing_line;
use crate::report::text::Palette;
use crate::report::{concise, github, gitlab, human, json, sarif};
use crate::workspace::{Levels, Settings, Workspace};

#[derive(Args, Default, PartialEq)]
pub struct Arguments {
    /// Folders to search for templates, or files whose templates to check [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Print the findings and no closing line, and so nothing if all is well
    #[arg(long, short)]
    quiet: bool,
    /// Report only the findings that this git revision does not have
    #[arg(long, value_name = "BASE")]
    since: Option<String>,
    /// Also check the templates that lose a file in the staged change, as a hook must
    #[arg(long)]
    with_deleted: bool,
    /// Check one build, and do not try other values
    #[arg(long)]
    no_explore: bool,
    /// Exit with 1 for warnings too
    #[arg(long)]
    strict: bool,
    /// Hide a code
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    #[arg(value_parser = CodeParser, hide_possible_values = true)]
    allow: Vec<Code>,
    /// Make a code an error
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    #[arg(value_parser = CodeParser, hide_possible_values = true)]
    deny: Vec<Code>,
    /// Also look for scripts that race, or that could start or stop badly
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

    fn has_closing_line(self) -> bool {
        matches!(self, Self::Human | Self::Concise | Self::Github)
    }
}

impl Arguments {
    fn settings(&self, workspace: &Workspace) -> Outcome<Settings> {
        let (allowed, denied) = (self.allow.clone(), self.deny.clone());
        Ok(Settings {
            explores: !self.no_explore,
            with_deleted: self.with_deleted,
            levels: Levels { allowed, denied, advises: self.advice, ..Levels::default() },
            ..self.values.settings(workspace)?
        })
    }
}

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let report = check(session, &arguments).unwrap_or_else(|failure| Report {
        failures: vec![failure.to_string()],
        ..Report::default()
    });

    for notice in &report.notices {
        session.color.tell(Severity::Warning, notice);
    }
    for failure in &report.failures {
        session.color.tell(Severity::Error, failure);
    }

    if arguments.fixing.takes_standard_output() {
        let mut out = BufWriter::new(io::stderr().lock());
        let palette = session.color.palette(&io::stderr());
        _ = write(&mut out, &session.workspace, &report, palette, &arguments);
        _ = out.flush();
    } else {
        print(|out| write(out, &session.workspace, &report, session.palette, &arguments))?;
    }
    Ok(status(&report, arguments.strict))
}

fn status(report: &Report, is_strict: bool) -> Status {
    if !report.failures.is_empty() {
        return Status::CouldNotRun;
    }

    let has_faults =
        report.count(Severity::Error) > 0 || (is_strict && report.count(Severity::Warning) > 0);
    let has_diff =
        report.fixed.as_ref().is_some_and(|fixed| fixed.is_preview && !fixed.changes.is_empty());
    if has_faults || has_diff { Status::Faults } else { Status::Clean }
}

fn check(session: &mut Session, arguments: &Arguments) -> Outcome<Report> {
    let paths = arguments.fixing.paths(&arguments.paths)?;
    let input = arguments.fixing.read_input(session)?;
    arguments.values.fetch_if_asked(session, &paths);

    let baseline = match &arguments.since {
        Some(revision) => Some(baseline(&session.workspace, revision, arguments)?),
        None => None,
    };
    arguments.fixing.run(session, input, &|workspace| {
        let flags = arguments.settings(workspace)?;
        Ok(progress::showing(&workspace.progress, || {
            let selection = workspace.select(&paths, &flags);
            let mut report = check::run(workspace, &selection, &flags);
            if let Some(baseline) = &baseline {
                baseline.drop_old(workspace, &selection, &mut report);
            }
            report
        }))
    })
}

fn baseline(now: &Workspace, revision: &str, arguments: &Arguments) -> Outcome<Baseline> {
    let workspace = now.at_revision(revision, &arguments.settings(now)?)?;
    // A file of variables may have been broken then.
    let flags = arguments.settings(&workspace).unwrap_or_default();
    Ok(Baseline { workspace, flags: Settings { with_deleted: false, ..flags } })
}

fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    report: &Report,
    palette: Palette,
    arguments: &Arguments,
) -> io::Result<()> {
    let format = arguments.format;
    let has_run = report.failures.is_empty() || report.summary.templates > 0;
    if !has_run && !format.reports_failures() {
        return Ok(());
    }

    match format {
        Format::Human => {
            let flags = arguments.values.repeated(&report.secret_flags);
            human::write(out, workspace, report, palette, &flags)?;
        }
        Format::Concise => concise::write_findings(out, workspace, report, palette)?,
        Format::Json => json::write(out, workspace, report)?,
        Format::Sarif => sarif::write(out, workspace, report)?,
        Format::Github => github::write(out, workspace, report)?,
        Format::Gitlab => gitlab::write(out, workspace, report)?,
    }

    if has_run && format.has_closing_line() && !arguments.quiet {
        let palette = if format == Format::Github { Palette::PLAIN } else { palette };
        writeln!(out, "{}", closing_line(report, palette, arguments.since.as_deref()))?;
    }
    Ok(())
}
