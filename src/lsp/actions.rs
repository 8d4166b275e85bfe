//! Quick fixes.

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, WorkspaceEdit};

use super::findings::Shown;

/// The remedies for the findings in the range, and after them the comments that would silence those.
pub fn quick_fixes(findings: &[Shown], params: &CodeActionParams) -> Vec<CodeAction> {
    let is_wanted =
        |kind: &CodeActionKind| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty);
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Vec::new();
    }
    let is_meant = |shown: &&Shown| {
        let range = shown.diagnostic.range;
        // A client may name all the findings on the cursor's line.
        (range.start <= params.range.end && params.range.start <= range.end)
            || params
                .context
                .diagnostics
                .iter()
                .any(|named| named.range == range && named.code == shown.diagnostic.code)
    };
    let action =
        |shown: &Shown, (title, edit): &(String, WorkspaceEdit), is_preferred| CodeAction {
            title: title.clone(),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![shown.diagnostic.clone()]),
            is_preferred: Some(is_preferred),
            edit: Some(edit.clone()),
            ..CodeAction::default()
        };
    let meant: Vec<_> = findings.iter().filter(is_meant).collect();
    let fixes = meant.iter().filter_map(|shown| Some(action(shown, shown.fix.as_ref()?, true)));
    let ignores =
        meant.iter().filter_map(|shown| Some(action(shown, shown.ignore.as_ref()?, false)));
    let mut actions: Vec<_> = fixes.chain(ignores).collect();
    actions.dedup_by(|a, b| a.edit == b.edit);
    actions
}
