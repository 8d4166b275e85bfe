//! The JSON report. Its types are the public format: fields may be added, never changed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::text::opens_command;
use super::{Place, applicable_fix, has_unsafe_fix, safety_name};
use crate::check::{self, Finding, Report};
use crate::coder::Input;
use crate::diagnostic::words::is_invisible;
use crate::diagnostic::{self, BuildKind, Label, Severity};
use crate::source::{self, Span, secrets};
use crate::workspace::Workspace;

pub(super) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    diagnostics: Vec<Diagnostic<'a>>,
    unread: Vec<Unread<'a>>,
    sampled: Vec<Sampled<'a>>,
    summary: Summary,
}

#[derive(Default, Serialize)]
struct Sampled<'a> {
    template: String,
    parameters: Vec<&'a str>,
    variables: Vec<&'a str>,
}

#[derive(Serialize)]
struct Unread<'a> {
    kind: &'a str,
    address: &'a str,
    cause: &'a str,
    remedy: Option<&'a str>,
    template: String,
    #[serde(flatten)]
    location: Location,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    code: &'a str,
    severity: &'a str,
    message: String,
    help: Option<&'a str>,
    template: String,
    #[serde(flatten)]
    location: Location,
    related: Vec<Related<'a>>,
    when: Option<When<'a>>,
    fix: Option<Fix<'a>>,
    has_unsafe_fix: bool,
    race: Option<Race<'a>>,
}

#[derive(Serialize)]
struct Race<'a> {
    run: &'a str,
    after: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safety: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    location: Location,
    text: &'a str,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location,
}

#[derive(Serialize)]
struct Location {
    file: String,
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

#[derive(Serialize)]
pub(super) struct When<'a> {
    parameters: &'a BTreeMap<String, String>,
    variables: &'a BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    build: Option<&'a str>,
}

#[derive(Serialize)]
struct Summary {
    templates: usize,
    rules: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
    unchecked_rules: usize,
    ignored: usize,
    excluded_paths: usize,
    fixed: usize,
    unordered_templates: usize,
    scripts: usize,
    catalogued_scripts: usize,
    old_findings: usize,
}

pub fn write(out: &mut dyn Write, workspace: &Workspace, report: &Report) -> io::Result<()> {
    let summary = Summary {
        templates: report.summary.templates,
        rules: report.summary.rules,
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning),
        notes: report.count(Severity::Note),
        unchecked_rules: report.summary.unchecked_rules,
        ignored: report.summary.ignored,
        excluded_paths: report.summary.excluded_paths,
        fixed: report.fixed.as_ref().map_or(0, |fixed| fixed.applied.len()),
        unordered_templates: report.summary.unordered_templates,
        scripts: report.summary.scripts + report.summary.catalogued_scripts,
        catalogued_scripts: report.summary.catalogued_scripts,
        old_findings: report.summary.old_findings,
    };
    let diagnostics =
        report.findings.iter().map(|finding| diagnostic(workspace, report, finding)).collect();
    let unread = report.skipped.iter().map(|part| unread(workspace, part)).collect();
    let sampled =
        report.sampled.iter().map(|(folder, inputs)| sampled(workspace, folder, inputs)).collect();
    write_document(out, &Document { version: VERSION, diagnostics, unread, sampled, summary })
}

fn sampled<'a>(workspace: &Workspace, folder: &Path, inputs: &'a [Input]) -> Sampled<'a> {
    let mut sampled = Sampled { template: workspace.shown(folder), ..Sampled::default() };
    for input in inputs {
        match input {
            Input::Parameter(name) => sampled.parameters.push(name),
            Input::Variable(name) => sampled.variables.push(name),
            Input::Transition | Input::Prebuild => {}
        }
    }
    sampled
}

fn unread<'a>(workspace: &Workspace, part: &'a check::Skipped) -> Unread<'a> {
    Unread {
        kind: if part.is_module { "module" } else { "script" },
        address: &part.address,
        cause: &part.cause,
        remedy: part.remedy.as_deref(),
        template: workspace.shown(&part.template),
        location: location(workspace, part.span),
    }
}

fn diagnostic<'a>(workspace: &Workspace, report: &Report, finding: &'a Finding) -> Diagnostic<'a> {
    let found = &finding.diagnostic;
    Diagnostic {
        code: found.code.name(),
        severity: found.severity.name(),
        message: found.full_message(),
        help: found.help.as_deref(),
        template: workspace.shown(&finding.template),
        location: location(workspace, found.span),
        related: found.related.iter().map(|label| related(workspace, label)).collect(),
        when: found.when.as_ref().map(when),
        fix: applicable_fix(report, found).map(|remedy| fix(workspace, remedy)),
        has_unsafe_fix: has_unsafe_fix(found),
        race: found.race.as_deref().map(|[run, after]| Race { run, after }),
    }
}

fn related<'a>(workspace: &Workspace, label: &'a Label) -> Related<'a> {
    Related { message: &label.message, location: location(workspace, label.span) }
}

pub(super) fn when(when: &diagnostic::When) -> When<'_> {
    let build = if when.build == BuildKind::Start { None } else { Some(when.build.name()) };
    When { parameters: &when.parameters, variables: &when.variables, build }
}

fn fix<'a>(workspace: &Workspace, fix: &'a diagnostic::Fix) -> Fix<'a> {
    let edits = fix.edits.iter();
    let edits =
        edits.map(|edit| Edit { location: location(workspace, edit.span), text: &edit.text });
    Fix { title: &fix.title, safety: safety_name(fix), edits: edits.collect() }
}

fn location(workspace: &Workspace, span: Span) -> Location {
    let Place { file, start, end } = Place::of(workspace, span);
    let position = |source::Position { line, column }| Position { line, column };
    Location { file, start: position(start), end: position(end) }
}

/// Writes any JSON output, with its secrets hidden. What JSON allows raw, and a terminal or a CI
/// runner would act on, is escaped.
pub(super) fn write_document(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    let json = without_secrets(&serde_json::to_string_pretty(document)?)?;

    let mut written = 0;
    for (at, character) in json.char_indices() {
        if (character > '~' && is_invisible(character)) || opens_command(&json, at) {
            write!(out, "{}\\u{:04x}", &json[written..at], u32::from(character))?;
            written = at + character.len_utf8();
        }
    }
    writeln!(out, "{}", &json[written..])
}

/// Each string is decoded first, so that no escape disguises a secret or is cut by its mask.
fn without_secrets(mut json: &str) -> serde_json::Result<String> {
    let mut hidden = String::with_capacity(json.len());
    while let Some(start) = json.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let text = strings.next().transpose()?.unwrap_or_default();
        let end = start + strings.byte_offset();

        match secrets::hide(&text) {
            Cow::Borrowed(_) => hidden += &json[..end],
            Cow::Owned(text) => hidden.extend([&json[..start], &serde_json::to_string(&text)?]),
        }
        json = &json[end..];
    }
    Ok(hidden + json)
}
