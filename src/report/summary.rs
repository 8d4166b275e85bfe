//! The closing line: what was checked, what was not, and what was found.

use super::has_unsafe_fix;
use super::text::{Palette, clean};
use crate::check::{Report, Skipped};
use crate::diagnostic::Severity;
use crate::diagnostic::words::{count, join};
use crate::workspace::CONFIG_FILE;

/// `since` is the revision whose findings were left out.
pub fn closing_line(report: &Report, palette: Palette, since: Option<&str>) -> String {
    let summary = &report.summary;
    let excluded = format!("{CONFIG_FILE} excludes {}", count(summary.excluded_paths, "path"));
    if summary.templates == 0 && summary.excluded_paths > 0 {
        return format!("Nothing was checked: {excluded}.");
    }

    let mut sentences = Vec::new();
    sentences.extend(fixes_made(report));
    sentences.push(verdict(report, palette, since.is_some()));
    if let Some(base) = since.filter(|_| summary.old_findings > 0) {
        let old = count(summary.old_findings, "finding");
        sentences.push(format!("Left out {old} that {} has too.", clean(base)));
    }
    sentences.extend(shortfalls(report));
    sentences.extend(fixes_on_offer(report));
    if summary.ignored > 0 {
        sentences.push(format!("{} ignored.", count(summary.ignored, "finding")));
    }
    if summary.excluded_paths > 0 {
        sentences.push(format!("Not checked: {excluded}."));
    }
    sentences.extend(races_left(report));
    sentences.join(" ")
}

/// Sentences on what could not be checked or read.
pub(super) fn shortfalls(report: &Report) -> impl Iterator<Item = String> {
    let summary = &report.summary;
    let skipped =
        counts([(summary.unchecked_rules, "rule"), (summary.unread_templates, "template")]);
    let skipped = skipped.map(|skipped| format!("{skipped} could not be checked in full."));
    let sampled = (!report.sampled.is_empty()).then(|| {
        let templates = count(report.sampled.len(), "template");
        format!("Some checks tried only a sample of the starts of {templates}: see --verbose.")
    });
    skipped.into_iter().chain(unread(&report.skipped)).chain(sampled)
}

fn unread(unread: &[Skipped]) -> Option<String> {
    let modules = unread.iter().filter(|unread| unread.is_module).count();
    let what = counts([(modules, "module"), (unread.len() - modules, "script")])?;

    let fetchable = unread.iter().filter(|unread| unread.is_fetchable).count();
    let remedy = match unread {
        _ if fetchable == unread.len() => "run `orderlint fetch`".into(),
        [Skipped { address, cause, remedy, .. }] => {
            let remedy = remedy.as_ref().map(|remedy| format!("; {remedy}")).unwrap_or_default();
            clean(&format!("{address}, as {cause}{remedy}")).into_owned()
        }
        _ if fetchable == 0 => "--verbose says why, and what to do".into(),
        _ => {
            format!("run `orderlint fetch` for {fetchable} of them, and see --verbose for the rest")
        }
    };
    Some(format!("{what} could not be read: {remedy}."))
}

/// Such as `2 modules and 1 script`, without what there is none of.
fn counts(nouns: [(usize, &str); 2]) -> Option<String> {
    let present = nouns.into_iter().filter(|(number, _)| *number > 0);
    let counts: Vec<String> = present.map(|(number, noun)| count(number, noun)).collect();
    (!counts.is_empty()).then(|| join(&counts, "and"))
}

fn verdict(report: &Report, palette: Palette, is_only_new: bool) -> String {
    let new = if is_only_new { "new " } else { "" };
    let mut found = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let number = report.count(severity);
        if number > 0 {
            let noun = format!("{new}{}", severity.name());
            found.push(palette.severity(count(number, &noun), severity));
        }
    }
    let found =
        if found.is_empty() { format!("no {new}problems found") } else { join(&found, "and") };

    let summary = &report.summary;
    let mut scripts = count(summary.scripts + summary.catalogued_scripts, "script");
    if summary.catalogued_scripts > 0 {
        scripts += &format!(" ({} from the catalogue)", summary.catalogued_scripts);
    }
    let rules = count(summary.rules, "rule");
    format!("Checked {scripts} and {rules} in {}: {found}.", count(summary.templates, "template"))
}

fn races_left(report: &Report) -> Option<String> {
    let summary = &report.summary;
    let place = match summary.unadvised_templates {
        0 => return None,
        all if all == summary.templates => String::new(),
        some => format!(" in {}", count(some, "template")),
    };
    Some(format!("Scripts run together with no rule{place}: use --advice to look for races."))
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
