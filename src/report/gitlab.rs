//! A GitLab Code Quality report: one JSON array of issues.

use std::io::{
    Write, {self},
};

use serde::Serialize;

use super::Place;
use super::fingerprint::Fingerprints;
use super::json::write_document;
use super::text::clean;
use crate::check::Report;
use crate::diagnostic::Severity;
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
    // The format has no place for news of the run itself, and an empty array would show every old issue as fixed.
    for (messages, check_name, severity) in
        [(&report.failures, "could-not-run", "blocker"), (&report.notices, "run-warning", "minor")]
    {
        issues.extend(messages.iter().map(|message| Issue {
            description: format!("orderlint: {}", clean(message)),
            check_name,
            fingerprint: fingerprints.unique(&[check_name.as_bytes(), message.as_bytes()]),
            severity,
            location: Location { path: ".".into(), lines: Lines { begin: 1, end: 1 } },
        }));
    }
    for diagnostic in report.findings.iter().map(|finding| &finding.diagnostic) {
        let Place { file, start, end } = Place::in_repository(workspace, diagnostic.span);
        let help =
            diagnostic.help.as_ref().map(|help| format!(" (help: {help})")).unwrap_or_default();
        issues.push(Issue {
            // A merge request shows no check name.
            description: clean(&format!(
                "{}: {}{help}",
                diagnostic.code,
                diagnostic.full_message()
            ))
            .into_owned(),
            check_name: diagnostic.code.name(),
            fingerprint: fingerprints.of(diagnostic),
            severity: match diagnostic.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            location: Location { path: file, lines: Lines { begin: start.line, end: end.line } },
        });
    }
    write_document(out, &issues)
}
