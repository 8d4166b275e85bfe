//! A comparison as Markdown, for a pull request or a job's summary.

use std::fmt::Write;

use super::{Comparison, Sense, heading, picture, sentence, upgrade_heading};
use crate::diagnostic::words;
use crate::query::compare::{Change, Compared, Line};
use crate::report::text::{code_span, fit};

/// Of a longer list the rest is counted. Losses come first, so they are the last to go.
const MOST_ITEMS: usize = 25;
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const LONGEST_QUOTE: usize = 300;

pub fn document(comparison: &Comparison) -> String {
    let mut document = format!("### Script order\n\n{}\n", comparison.summary(&code));

    let mut left_out = 0;
    for template in comparison.noteworthy() {
        let section = section(comparison, template);
        if document.len() + section.len() > MOST_BYTES {
            left_out += 1;
        } else {
            document += &section;
        }
    }

    if left_out > 0 {
        let templates = words::count(left_out, "more template");
        _ = writeln!(
            document,
            "\nThere is no room for {templates}. `orderlint compare` lists all."
        );
    }
    document
}

fn section(comparison: &Comparison, template: &Compared) -> String {
    let place = |line: &Option<Line>| match line {
        Some(line) => format!(" ({})", comparison.place(line, &code)),
        None => String::new(),
    };
    let mut section = format!("\n#### {}\n", heading(template, &code));

    let changes = template.changes.iter().enumerate().map(|(index, change)| {
        let heading = upgrade_heading(&template.changes, index, &code);
        let heading = heading.map(|heading| format!("- {heading}\n")).unwrap_or_default();
        let indent = if change.upgrade.is_some() { "  " } else { "" };
        format!("{heading}{indent}- {}", item(change, &place(&change.place)))
    });
    section += &list(changes, "more change");

    if let Some(flowchart) = picture::flowchart(template) {
        _ = write!(section, "\n```mermaid\n{flowchart}```\n");
    }

    // A reason quotes users' text anywhere, so all of it is set as code.
    let gaps = template.uncompared.iter();
    let gaps = gaps.map(|gap| format!("- {}{}", code(&gap.reason), place(&gap.place)));
    if gaps.len() > 0 {
        section += "\nThis could not be compared:\n";
    }
    section + &list(gaps, "more reason")
}

fn item(change: &Change, place: &str) -> String {
    let lead = match Sense::of(&change.difference) {
        Sense::Removed => "Removed",
        Sense::Changed => "Changed",
        Sense::Added => "Added",
    };

    let mut item = format!("**{lead}:** {}{place}.", sentence(change, &code));
    if let Some(doubt) = &change.doubt {
        _ = write!(item, " Not sure: {}", code(doubt));
    }
    item
}

fn list(items: impl ExactSizeIterator<Item = String>, noun: &str) -> String {
    let total = items.len();
    if total == 0 {
        return String::new();
    }

    let mut list = String::from("\n");
    for item in items.take(MOST_ITEMS) {
        _ = writeln!(list, "{item}");
    }
    if total > MOST_ITEMS {
        _ = writeln!(list, "- And {}.", words::count(total - MOST_ITEMS, noun));
    }
    list
}

fn code(text: &str) -> String {
    code_span(&fit(text, LONGEST_QUOTE))
}
