//! A GitLab Code Quality report: one JSON array of issues.
//!
//! <https://docs.gitlab.com/ci/testing/code_quality/>

use std::io::{self, Write};

use serde::Serialize;

use super::Place;
use super::fingerprint::Fingerprints;
use super::json::write_document;
use super::text::{clean, help_lines};
use crate::check::Report;
use crate::diagnostic::{Diagnostic, Severity};
use crate::workspace::Workspace;

#[derive(Serialize)]
struct Issue {
    description: String,
    check_name: &'static str,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
    end: usize,
}

pub fn write(out: &mut dyn Write, workspace: &Workspace, report: &Report) -> io::Result<()> {
    let mut fingerprints = Fingerprints::new(workspace);
    let mut issues = Vec::new();

    // The format has no place for news of the run itself, and an empty array would show every old
    // issue as fixed.
    for failure in &report.failures {
        issues.push(about_the_run(failure, "could-not-run", "blocker", &mut fingerprints));
    }
    for notice in &report.notices {
        issues.push(about_the_run(notice, "run-warning", "minor", &mut fingerprints));
    }

    for finding in &report.findings {
        issues.push(issue(workspace, &finding.diagnostic, &mut fingerprints));
    }
    write_document(out, &issues)
}

fn about_the_run(
    message: &str,
    check_name: &'static str,
    severity: &'static str,
    fingerprints: &mut Fingerprints,
) -> Issue {
    Issue {
        description: format!("orderlint: {}", clean(message)),
        check_name,
        fingerprint: fingerprints.unique(&[check_name.as_bytes(), message.as_bytes()]),
        severity,
        location: Location { path: ".".into(), lines: Lines { begin: 1, end: 1 } },
    }
}

fn issue(workspace: &Workspace, diagnostic: &Diagnostic, fingerprints: &mut Fingerprints) -> Issue {
    // A merge request does not show the check's name, so the description has the code.
    let mut description = format!("{}: {}", diagnostic.code, clean(&diagnostic.full_message()));
    match help_lines(diagnostic).as_deref() {
        None => {}
        Some([help]) => description += &format!(" (help: {help})"),
        Some(lines) => description += &format!("\nhelp: {}", lines.join("\n")),
    }

    let Place { file, start, end } = Place::in_repository(workspace, diagnostic.span);
    Issue {
        description,
        check_name: diagnostic.code.name(),
        fingerprint: fingerprints.of(diagnostic),
        severity: match diagnostic.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        },
        location: Location { path: file, lines: Lines { begin: start.line, end: end.line } },
    }
}
