//! GitHub Actions workflow commands, which become annotations. Users' text appears only inside
//! them, escaped.
//!
//! <https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-commands>

use std::io::{self, Write};

use super::Place;
use super::text::{clean, help_lines};
use crate::check::Report;
use crate::diagnostic::{Diagnostic, Severity, words};
use crate::workspace::Workspace;

/// An annotation has little room. The rest of a finding's places are counted.
const MOST_RELATED: usize = 8;

pub fn write(out: &mut dyn Write, workspace: &Workspace, report: &Report) -> io::Result<()> {
    // These come first, since GitHub shows only a step's first few annotations.
    for failure in &report.failures {
        writeln!(out, "::error title=orderlint could not run::{}", data(failure))?;
    }
    for notice in &report.notices {
        writeln!(out, "::warning title=orderlint::{}", data(notice))?;
    }
    for finding in &report.findings {
        annotate(out, workspace, &finding.diagnostic)?;
    }
    Ok(())
}

fn annotate(out: &mut dyn Write, workspace: &Workspace, diagnostic: &Diagnostic) -> io::Result<()> {
    let command = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = Place::in_repository(workspace, diagnostic.span);
    let Place { file, start, end } = &place;
    write!(out, "::{command} file={},line={},endLine={}", property(file), start.line, end.line)?;
    // GitHub takes columns only within one line.
    if start.line == end.line {
        write!(out, ",col={},endColumn={}", start.column, end.column)?;
    }

    // The job's log shows the message alone, so it names the place too.
    let mut lines = vec![diagnostic.full_message(), labelled(&place, &diagnostic.label)];
    for label in diagnostic.related.iter().take(MOST_RELATED) {
        lines.push(labelled(&Place::in_repository(workspace, label.span), &label.message));
    }
    let more = diagnostic.related.len().saturating_sub(MOST_RELATED);
    if more > 0 {
        lines.push(format!("and {}", words::count(more, "more place")));
    }
    if let Some(help) = help_lines(diagnostic) {
        lines.push(format!("help: {}", help[0]));
        lines.extend(help[1..].iter().map(ToString::to_string));
    }

    let lines: Vec<String> = lines.iter().map(|line| data(line)).collect();
    writeln!(out, ",title=orderlint ({})::{}", diagnostic.code, lines.join("%0A"))
}

fn labelled(place: &Place, label: &str) -> String {
    if label.is_empty() { format!("at {place}") } else { format!("at {place}: {label}") }
}

/// One line of a command's message.
fn data(text: &str) -> String {
    clean(text).replace('%', "%25")
}

/// A path must stay exact, so its line breaks are encoded, not spelled out.
fn property(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    clean(&text.replace(':', "%3A").replace(',', "%2C")).into_owned()
}
