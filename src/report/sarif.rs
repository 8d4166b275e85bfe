//! SARIF 2.1.0, with what GitHub code scanning requires of it.
//!
//! <https://docs.oasis-open.org/sarif/sarif/v2.1.0/sarif-v2.1.0.html>
//! <https://docs.github.com/en/code-security/code-scanning/integrating-with-code-scanning/sarif-support-for-code-scanning>

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::{Value, json};

use super::fingerprint::Fingerprints;
use super::json::write_document;
use super::summary::shortfalls;
use super::text::{clean, help_lines};
use super::{Place, applicable_fix, has_unsafe_fix, safety_name};
use crate::check::Report;
use crate::diagnostic::{Code, Diagnostic, Fix, Level};
use crate::source::{Span, in_uri};
use crate::workspace::Workspace;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a result with over 1,000 locations, and keeps only 100.
const MOST_RELATED: usize = 99;
/// GitHub shows a related location only where the message links to it.
const MOST_LINKS: usize = 8;

pub fn write(out: &mut dyn Write, workspace: &Workspace, report: &Report) -> io::Result<()> {
    let diagnostics = || report.findings.iter().map(|finding| &finding.diagnostic);
    let codes: BTreeSet<Code> = diagnostics().map(|diagnostic| diagnostic.code).collect();
    let mut fingerprints = Fingerprints::new(workspace);
    let mut results = Vec::new();
    for diagnostic in diagnostics() {
        let rule = codes.range(..diagnostic.code).count();
        results.push(result(workspace, report, diagnostic, rule, &mut fingerprints));
    }

    // `json!` would copy the results, so they are moved in afterwards.
    let mut run = json!({
        "tool": {"driver": {
            "name": "orderlint",
            "version": env!("CARGO_PKG_VERSION"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": codes.iter().copied().map(rule).collect::<Value>(),
        }},
        "invocations": [invocation(report)],
        "columnKind": "unicodeCodePoints",
    });
    run["results"] = Value::Array(results);
    let mut log = json!({"$schema": SCHEMA, "version": "2.1.0"});
    log["runs"] = Value::Array(vec![run]);
    write_document(out, &log)
}

fn rule(code: Code) -> Value {
    // The summary and the paragraph that says why it matters.
    let description = code.explanation().lines().collect::<Vec<_>>();
    let description: Vec<&str> =
        description.split(|line| line.is_empty()).take(2).flatten().copied().collect();
    let (severity, precision) = match code.level() {
        Level::Error => ("error", "very-high"),
        Level::Warning => ("warning", "high"),
        Level::Note | Level::Advice => ("recommendation", "high"),
    };

    json!({
        "id": code.name(),
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": description.join(" ")},
        "help": {"text": code.explanation(), "markdown": code.explanation()},
        "defaultConfiguration": {"level": code.severity().name()},
        "properties": {
            "tags": ["correctness"],
            "precision": precision,
            "problem.severity": severity,
        },
    })
}

/// What was not checked, so that few results are not taken for a clean run.
fn invocation(report: &Report) -> Value {
    let notification = |level, text| json!({"level": level, "message": {"text": literal(text)}});
    let shortfalls: Vec<String> = shortfalls(report).collect();

    let mut notifications = Vec::new();
    for failure in &report.failures {
        notifications.push(notification("error", failure));
    }
    for notice in report.notices.iter().chain(&shortfalls) {
        notifications.push(notification("warning", notice));
    }
    json!({
        "executionSuccessful": report.failures.is_empty(),
        "toolExecutionNotifications": notifications,
    })
}

fn result(
    workspace: &Workspace,
    report: &Report,
    diagnostic: &Diagnostic,
    rule: usize,
    fingerprints: &mut Fingerprints,
) -> Value {
    let mut result = json!({
        "ruleId": diagnostic.code.name(),
        "ruleIndex": rule,
        "level": diagnostic.severity.name(),
        "message": {"text": message(diagnostic)},
        "locations": [location(workspace, diagnostic.span, &diagnostic.label)],
        "partialFingerprints": {
            "primaryLocationLineHash": fingerprints.line_hash(diagnostic.span),
            "orderlint/v1": fingerprints.of(diagnostic),
        },
    });

    if !diagnostic.related.is_empty() {
        let related = diagnostic.related.iter().zip(1..=MOST_RELATED).map(|(label, id)| {
            let mut location = location(workspace, label.span, &label.message);
            location["id"] = id.into();
            location
        });
        result["relatedLocations"] = related.collect();
    }
    if let Some(remedy) = applicable_fix(report, diagnostic) {
        result["fixes"] = json!([fix(workspace, remedy)]);
    }
    if has_unsafe_fix(diagnostic) {
        result["properties"] = json!({"hasUnsafeFix": true});
    }
    result
}

fn message(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![literal(&diagnostic.full_message())];
    if let Some(help) = help_lines(diagnostic) {
        let help: Vec<String> = help.iter().map(|line| literal(line)).collect();
        lines.push(format!("Help: {}", help.join("\n")));
    }
    for (label, id) in diagnostic.related.iter().zip(1..=MOST_LINKS) {
        let text = if label.message.is_empty() { "here" } else { &label.message };
        lines.push(format!("See: [{}]({id})", without_links(&without_placeholders(text))));
    }
    lines.join("\n")
}

fn location(workspace: &Workspace, span: Span, label: &str) -> Value {
    let place = Place::in_repository(workspace, span);
    let physical = json!({"artifactLocation": artifact(&place.file), "region": region(&place)});
    let mut location = json!({"physicalLocation": physical});
    if !label.is_empty() {
        location["message"] = json!({"text": literal(label)});
    }
    location
}

fn fix(workspace: &Workspace, fix: &Fix) -> Value {
    let mut by_file: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for edit in &fix.edits {
        let place = Place::in_repository(workspace, edit.span);
        let replacement =
            json!({"deletedRegion": region(&place), "insertedContent": {"text": edit.text}});
        by_file.entry(place.file).or_default().push(replacement);
    }

    let mut changes = Vec::new();
    for (file, replacements) in by_file {
        changes.push(json!({"artifactLocation": artifact(&file), "replacements": replacements}));
    }
    json!({
        "description": {"text": literal(&fix.title)},
        "artifactChanges": changes,
        "properties": {"safety": safety_name(fix)},
    })
}

fn artifact(path: &str) -> Value {
    json!({"uri": in_uri(path), "uriBaseId": "%SRCROOT%"})
}

fn region(Place { start, end, .. }: &Place) -> Value {
    json!({
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

/// Text in which a viewer finds no `{0}` placeholder and no `[text](target)` link.
fn literal(text: &str) -> String {
    let text = without_placeholders(text);

    // Not every viewer takes escapes outside a link, so brackets that are plainly an index stay as
    // they are.
    let is_ambiguous = ["](", "\\[", "\\]", "\\\\"].iter().any(|mark| text.contains(mark))
        || text.matches('[').count() != text.matches(']').count();
    if is_ambiguous { without_links(&text) } else { text }
}

fn without_placeholders(text: &str) -> String {
    clean(text).replace('{', "{{").replace('}', "}}")
}

fn without_links(text: &str) -> String {
    text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}
