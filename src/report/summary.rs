//! The closing line: what was checked, what was not, and what was found.

use super::text::Palette;
use crate::check::Report;
use crate::diagnostic::Severity;
use crate::diagnostic::words::{count, join};
use crate::workspace::CONFIG_FILE;

pub fn closing_line(report: &Report, palette: Palette) -> String {
    let summary = report.summary;
    let excluded = format!("{CONFIG_FILE} excludes {}", count(summary.excluded_paths, "path"));
    if summary.templates == 0 && summary.excluded_paths > 0 {
        return format!("Nothing was checked: {excluded}.");
    }
    let found = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (severity, report.count(severity)));
    let found: Vec<_> = found
        .into_iter()
        .filter(|(_, number)| *number > 0)
        .map(|(severity, number)| palette.severity(count(number, severity.name()), severity))
        .collect();
    let found = if found.is_empty() { "no problems found".into() } else { join(&found, "and") };
    let mut line = format!(
        "Checked {} in {}: {found}.",
        count(summary.rules, "rule"),
        count(summary.templates, "template")
    );
    let skipped = [(summary.unchecked_rules, "rule"), (summary.unread_templates, "template")];
    let skipped: Vec<_> = skipped
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    if !skipped.is_empty() {
        line += &format!(" {} could not be checked in full.", join(&skipped, "and"));
    }
    let fixable = report.findings.iter().filter(|finding| finding.diagnostic.fix.is_some()).count();
    match &report.fixed {
        None if fixable > 0 => line += &format!(" --fix can fix {}.", count(fixable, "finding")),
        Some(fixed) if !fixed.changes.is_empty() => {
            let what = format!(
                "{} in {}",
                count(fixed.applied.len(), "finding"),
                count(fixed.changes.len(), "file")
            );
            line = match fixed.is_preview {
                true => format!("--fix would fix {what}, and then say: {line}"),
                false => format!("Fixed {what}. {line}"),
            };
        }
        _ => {}
    }
    if summary.ignored > 0 {
        line += &format!(" {} ignored.", count(summary.ignored, "finding"));
    }
    if summary.excluded_paths > 0 {
        line += &format!(" Not checked: {excluded}.");
    }
    line
}
