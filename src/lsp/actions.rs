//! Quick fixes.

use super::commands::{CAUTION, FETCH};
use super::findings::{Action, Shown};
use super::protocol::{ActionParams, CodeAction, Command, NamedDiagnostic};

const QUICK_FIX: &str = "quickfix";

/// The remedies for the findings in the range, and after them the comments that would silence
/// those.
pub fn quick_fixes<'a>(findings: &'a [Shown], params: &ActionParams) -> Vec<CodeAction<'a>> {
    if let Some(kinds) = &params.context.only
        && !kinds.iter().any(|kind| kind == QUICK_FIX || kind.is_empty())
    {
        return Vec::new();
    }

    let mut actions = Vec::new();
    let mut ignores = Vec::new();
    for shown in findings.iter().filter(|shown| is_meant(shown, params)) {
        actions.extend(shown.fix.as_ref().map(|fix| offer(shown, fix, fix.is_safe)));
        if shown.is_fetchable && !actions.iter().any(|action| action.edit.is_none()) {
            actions.push(offer_to_fetch(shown, &params.text_document.uri));
        }
        ignores.extend(shown.ignore.as_ref().map(|ignore| offer(shown, ignore, false)));
    }

    actions.append(&mut ignores);
    actions.dedup_by(|a, b| a.edit == b.edit);
    actions
}

fn is_meant(shown: &Shown, params: &ActionParams) -> bool {
    let range = shown.diagnostic.range;
    let is_touched = range.start <= params.range.end && params.range.start <= range.end;

    // A client may name all the findings on the cursor's line.
    let is_it = |named: &NamedDiagnostic| {
        named.range == range && named.code.as_str() == shown.diagnostic.code
    };
    is_touched || params.context.diagnostics.iter().any(is_it)
}

/// An editor may apply a preferred action without asking.
fn offer<'a>(shown: &'a Shown, action: &'a Action, is_preferred: bool) -> CodeAction<'a> {
    let mut command = None;
    if !action.cautions.is_empty() {
        let arguments = action.cautions.clone();
        command = Some(Command { title: "Say what to know", command: CAUTION, arguments });
    }

    CodeAction {
        title: &action.title,
        kind: QUICK_FIX,
        diagnostics: [&shown.diagnostic],
        is_preferred,
        edit: Some(&action.edit),
        command,
    }
}

fn offer_to_fetch<'a>(shown: &'a Shown, uri: &str) -> CodeAction<'a> {
    let title = "Fetch this template's modules (uses the network)";
    CodeAction {
        title,
        kind: QUICK_FIX,
        diagnostics: [&shown.diagnostic],
        is_preferred: false,
        edit: None,
        command: Some(Command { title, command: FETCH, arguments: vec![uri.into()] }),
    }
}
