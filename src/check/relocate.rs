//! A fault inside a downloaded module is shown in the user's own file.

use crate::diagnostic::{Code, Diagnostic, Label, Severity};
use crate::source::Sources;
use crate::terraform::{Owners, Tree};

pub(super) fn into_own_files(
    tree: &Tree,
    sources: &Sources,
    mut diagnostics: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    if tree.nodes().all(|(_, node)| node.provenance.remote_call.is_none()) {
        return diagnostics;
    }

    let mut owners = Owners::new(tree, sources);
    for diagnostic in &mut diagnostics {
        assume_release(diagnostic, &mut owners);
        move_out_of_module(diagnostic, &mut owners);

        // The catalogue has no text to show, and its spans are the same for every template.
        diagnostic.related.retain(|label| !owners.is_catalogued(label.span));
        diagnostic.subject.take_if(|subject| owners.is_catalogued(*subject));
        diagnostic
            .fix
            .take_if(|fix| fix.edits.iter().any(|edit| owners.provenance(edit.span).is_some()));
    }
    diagnostics
}

/// Another release may be free of a fault in this one, or take the input that it refuses.
fn assume_release(diagnostic: &mut Diagnostic, owners: &mut Owners) {
    if diagnostic.severity != Severity::Error {
        return;
    }

    let mut spans = vec![diagnostic.span];
    if matches!(diagnostic.code, Code::InvalidExpression | Code::UnknownArgument) {
        spans.extend(diagnostic.related.iter().map(|label| label.span));
    }
    if let Some(release) = spans.into_iter().find_map(|span| owners.assumed(span)) {
        *diagnostic = diagnostic.clone().assuming(release);
    }
}

/// Moves a finding to its first label in the user's files, or else to the module's call.
fn move_out_of_module(diagnostic: &mut Diagnostic, owners: &mut Owners) {
    let inside = diagnostic.span;
    let Some(call) = owners.provenance(inside).and_then(|origin| origin.remote_call) else {
        return;
    };

    let own = diagnostic.related.iter().position(|label| owners.provenance(label.span).is_none());
    let own = match own {
        Some(index) => diagnostic.related.remove(index),
        None => Label::new(call, "in this module"),
    };

    diagnostic.span = own.span;
    diagnostic.label = own.message;
    diagnostic.subject.get_or_insert(inside);
    diagnostic.related.insert(0, Label::new(inside, "inside the module"));
}
