//! Findings in the protocol's terms.

use std::collections::{BTreeMap, HashMap};

use gen_lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, Message, TextEdit, Uri, WorkspaceEdit,
    {self as lsp},
};
use rustc_hash::FxHashMap;

use super::documents::Places;
use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::report::text::clean;

/// A finding that no longer refers to anything that we have read.
#[derive(Clone, PartialEq)]
pub struct Shown {
    pub diagnostic: lsp::Diagnostic,
    pub fix: Option<(String, WorkspaceEdit)>,
    /// The edit that silences it.
    pub ignore: Option<(String, WorkspaceEdit)>,
}

/// By URI.
pub type ByFile = BTreeMap<String, Vec<Shown>>;

impl Shown {
    /// Returns the URI of its file too.
    pub fn new(finding: &Diagnostic, ignore: Option<Fix>, places: &mut Places) -> (String, Self) {
        let location = places.location(finding.span);
        let mut message = clean(&finding.full_message()).into_owned();
        message.extend(finding.help.iter().map(|help| format!("\nhelp: {}", clean(help))));
        let related = finding.related.iter().map(|label| DiagnosticRelatedInformation {
            location: places.location(label.span),
            message: clean(&label.message).into(),
        });
        let diagnostic = lsp::Diagnostic {
            code: Some(lsp::Code::String(finding.code.name().into())),
            related_information: Some(related.collect())
                .filter(|related: &Vec<_>| !related.is_empty()),
            ..diagnostic(location.range, finding.severity, message)
        };
        let [fix, ignore] =
            [&finding.fix, &ignore].map(|fix| fix.as_ref().map(|fix| titled_edit(fix, places)));
        (location.uri.to_string(), Self { diagnostic, fix, ignore })
    }

    /// Stands at the top of a file that could not be checked, which must not look as if it passed.
    pub fn failure(reason: &str) -> Self {
        let message = format!("not checked: {}", clean(reason));
        Self {
            diagnostic: diagnostic(lsp::Range::default(), Severity::Error, message),
            fix: None,
            ignore: None,
        }
    }
}

/// Adds the findings of other templates. A module that they share has each of its faults once, at its gravest.
pub fn merge(known: &mut Vec<Shown>, others: &[Shown]) {
    let fault = |shown: &Shown| (shown.diagnostic.range, shown.diagnostic.code.clone());
    let indices: FxHashMap<_, usize> = known.iter().map(fault).zip(0..).collect();
    for other in others {
        match indices.get(&fault(other)).map(|&index| &mut known[index]) {
            Some(same) => {
                let fix = same.fix.take().filter(|fix| other.fix.as_ref() == Some(fix));
                if other.diagnostic.severity == Some(DiagnosticSeverity::Error) {
                    *same = other.clone();
                }
                same.fix = fix;
            }
            None => known.push(other.clone()),
        }
    }
}

fn diagnostic(range: lsp::Range, severity: Severity, message: String) -> lsp::Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Information,
    };
    let source = Some("orderlint".into());
    lsp::Diagnostic::new(
        range,
        Some(severity),
        None,
        None,
        source,
        Message::String(message),
        None,
        None,
        None,
    )
}

fn titled_edit(fix: &Fix, places: &mut Places) -> (String, WorkspaceEdit) {
    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    for edit in &fix.edits {
        let location = places.location(edit.span);
        changes
            .entry(location.uri)
            .or_default()
            .push(TextEdit { range: location.range, new_text: edit.text.clone() });
    }
    (clean(&fix.title).into(), WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
}
