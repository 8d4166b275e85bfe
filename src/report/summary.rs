//! The closing line: what was checked, what was not, and what was found.

use super::has_unsafe_fix;
use super::text::Palette;
use crate::check::Report;
use crate::diagnostic::Severity;
use crate::diagnostic::words::{count, join};
use crate::workspace::CONFIG_FILE;

const SUGGESTION: &str = "use --advice to look for races";

/// `has_advised` says that `--advice` was given, so that it need not be suggested.
pub fn closing_line(report: &Report, palette: Palette, has_advised: bool) -> String {
    let summary = &report.summary;
    let excluded = format!("{CONFIG_FILE} excludes {}", count(summary.excluded_paths, "path"));
    if summary.templates == 0 && summary.excluded_paths > 0 {
        return format!("Nothing was checked: {excluded}.");
    }

    let mut sentences = Vec::new();
    sentences.extend(fixes_made(report));
    if summary.unordered_templates > 0 && summary.rules == 0 && report.findings.is_empty() {
        sentences.push(nothing_to_check(report, has_advised));
    } else {
        sentences.push(verdict(report, palette));
        if summary.unordered_templates > 0 && !has_advised {
            sentences.push(format!(
                "Scripts run together with no rule in {}, so there was nothing to check there: \
                 {SUGGESTION}.",
                count(summary.unordered_templates, "template")
            ));
        }
    }
    sentences.extend(shortfall(report));
    sentences.extend(fixes_on_offer(report));
    if summary.ignored > 0 {
        sentences.push(format!("{} ignored.", count(summary.ignored, "finding")));
    }
    if summary.excluded_paths > 0 {
        sentences.push(format!("Not checked: {excluded}."));
    }
    sentences.join(" ")
}

/// What could not be checked, if anything.
pub(super) fn shortfall(report: &Report) -> Option<String> {
    let mut skipped = Vec::new();
    if report.summary.unchecked_rules > 0 {
        skipped.push(count(report.summary.unchecked_rules, "rule"));
    }
    if report.summary.unread_templates > 0 {
        skipped.push(count(report.summary.unread_templates, "template"));
    }

    if skipped.is_empty() {
        return None;
    }
    Some(format!("{} could not be checked in full.", join(&skipped, "and")))
}

fn verdict(report: &Report, palette: Palette) -> String {
    let mut found = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let number = report.count(severity);
        if number > 0 {
            found.push(palette.severity(count(number, severity.name()), severity));
        }
    }

    let found = if found.is_empty() { "no problems found".into() } else { join(&found, "and") };
    let rules = count(report.summary.rules, "rule");
    format!("Checked {rules} in {}: {found}.", count(report.summary.templates, "template"))
}

/// "No problems found" would mislead where scripts may race and no rule speaks of them.
fn nothing_to_check(report: &Report, has_advised: bool) -> String {
    let summary = &report.summary;
    let templates = count(summary.templates, "template");
    let opening = format!("Found no rule in {templates}, so there was nothing to check");
    if has_advised {
        return format!("{opening}, and there is no advice.");
    }

    if summary.unordered_templates == summary.templates {
        return format!("{opening}. Scripts run together: {SUGGESTION}.");
    }
    let unordered = summary.unordered_templates;
    format!("{opening}. Scripts run together in {unordered} of them: {SUGGESTION}.")
}

/// What leads up to the verdict, which is about the files as fixed.
fn fixes_made(report: &Report) -> Option<String> {
    let fixed = report.fixed.as_ref()?;
    if fixed.changes.is_empty() {
        return None;
    }

    let findings = count(fixed.applied.len(), "finding");
    let files = count(fixed.changes.len(), "file");
    if !fixed.is_preview {
        return Some(format!("Fixed {findings} in {files}."));
    }
    let flags = if report.takes_unsafe_fixes { "--fix --unsafe-fixes" } else { "--fix" };
    Some(format!("{flags} would fix {findings} in {files}, and then say:"))
}

/// A fix that this run tried and could not make is not offered again.
fn fixes_on_offer(report: &Report) -> Option<String> {
    let has_fixed = report.fixed.is_some();
    let mut safe = 0;
    let mut to_review = 0;
    for finding in &report.findings {
        if has_unsafe_fix(&finding.diagnostic) {
            to_review += usize::from(!has_fixed || !report.takes_unsafe_fixes);
        } else if finding.diagnostic.fix.is_some() {
            safe += usize::from(!has_fixed);
        }
    }

    match (safe, to_review) {
        (0, 0) => None,
        (_, 0) => Some(format!("--fix can fix {}.", count(safe, "finding"))),
        (0, _) => Some(format!("--fix --unsafe-fixes can fix {}.", count(to_review, "finding"))),
        _ => Some(format!(
            "--fix can fix {}, and {to_review} more with --unsafe-fixes.",
            count(safe, "finding")
        )),
    }
}
