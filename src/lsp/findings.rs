//! Findings in the protocol's terms.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::documents::Places;
use super::edits::Edits;
use super::protocol::{self, Range, Related, level};
use crate::check::narrow_ignores;
use crate::diagnostic::{Diagnostic, Fix, Safety, Severity};
use crate::report::text::{clean, help_lines};

/// Trying one costs a check.
const MOST_NARROW_IGNORES: usize = 3;

/// A finding that no longer refers to anything that we have read.
#[derive(Clone, PartialEq)]
pub struct Shown {
    pub diagnostic: protocol::Diagnostic,
    pub fix: Option<Action>,
    /// What could stand in the brackets of a comment that silences it, the plainest first.
    pub ignore_entries: Vec<String>,
    /// It is about a module that fetching could bring to light.
    pub is_fetchable: bool,
}

#[derive(Clone, PartialEq)]
pub struct Action {
    pub title: String,
    pub edits: Edits,
    pub is_safe: bool,
    pub cautions: Vec<String>,
}

/// By URI.
pub type ByFile = BTreeMap<String, Vec<Shown>>;

impl Shown {
    /// Returns the URI of its file too.
    pub fn new(finding: &Diagnostic, places: &mut Places) -> (String, Self) {
        let mut message = clean(&finding.full_message()).into_owned();
        if let Some(help) = help_lines(finding) {
            message += &format!("\nhelp: {}", help.join("\n"));
        }

        let location = places.location(finding.span);
        let mut diagnostic = diagnostic(location.range, finding.severity, message);
        diagnostic.code = Some(finding.code.name());
        for label in &finding.related {
            let location = places.location(label.span);
            let message = clean(&label.message).into();
            diagnostic.related_information.push(Related { location, message });
        }

        let fix = finding.fix.as_ref().map(|fix| Action::new(fix, places));
        let mut ignore_entries = Vec::new();
        if finding.code.is_worth_ignoring() {
            ignore_entries.push(finding.code.to_string());
            ignore_entries.extend(narrow_ignores(finding).into_iter().take(MOST_NARROW_IGNORES));
        }
        (location.uri, Self { diagnostic, fix, ignore_entries, is_fetchable: false })
    }

    /// Stands at the top of a file that could not be checked, which must not look as if it passed.
    pub fn failure(reason: &str) -> Self {
        let message = format!("not checked: {}", clean(reason));
        let diagnostic = diagnostic(Range::default(), Severity::Error, message);
        Self { diagnostic, fix: None, ignore_entries: Vec::new(), is_fetchable: false }
    }
}

impl Action {
    fn new(fix: &Fix, places: &mut Places) -> Self {
        let edits = Edits::new(&fix.edits, places);
        let is_safe = fix.safety == Safety::Safe;
        let mut title = clean(&fix.title).into_owned();
        if !is_safe && edits.0.len() > 1 {
            title += &format!(" (unsafe: review the change to {} files)", edits.0.len());
        } else if !is_safe {
            title += " (unsafe: review the change)";
        }
        Self { title, edits, is_safe, cautions: fix.cautions.clone() }
    }
}

/// Adds the findings of other templates. A module that they share has each of its faults once, at
/// its gravest, and with a fix only if the templates agree on it.
pub fn merge(known: &mut Vec<Shown>, others: &[Shown]) {
    let fault = |shown: &Shown| (shown.diagnostic.range, shown.diagnostic.code);
    let indices: FxHashMap<_, usize> = known.iter().map(fault).zip(0..).collect();

    for other in others {
        let Some(&index) = indices.get(&fault(other)) else {
            known.push(other.clone());
            continue;
        };

        let same = &mut known[index];
        let is_agreed = same.fix == other.fix;
        if other.diagnostic.severity == level::ERROR {
            *same = other.clone();
        }
        if !is_agreed {
            same.fix = None;
        }
    }
}

fn diagnostic(range: Range, severity: Severity, message: String) -> protocol::Diagnostic {
    let severity = match severity {
        Severity::Error => level::ERROR,
        Severity::Warning => level::WARNING,
        Severity::Note => level::INFORMATION,
    };
    protocol::Diagnostic {
        range,
        severity,
        code: None,
        source: "orderlint",
        message,
        related_information: Vec::new(),
    }
}
