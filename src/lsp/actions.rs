//! Quick fixes.

use super::client::Client;
use super::commands::{CAUTION, FETCH};
use super::findings::{Action, Shown};
use super::project::Project;
use super::protocol::{ActionParams, CodeAction, Command, NamedDiagnostic};

const QUICK_FIX: &str = "quickfix";
/// Each offer of an ignore comment costs a check, and a selection may hold any number of findings.
const MOST_IGNORES: usize = 5;

/// The findings of a file that a request for actions is about.
pub fn meant<'a>(findings: Option<&'a Vec<Shown>>, params: &ActionParams) -> Vec<&'a Shown> {
    if let Some(kinds) = &params.context.only
        && !kinds.iter().any(|kind| kind == QUICK_FIX || kind.is_empty())
    {
        return Vec::new();
    }
    findings.into_iter().flatten().filter(|shown| is_meant(shown, params)).collect()
}

fn is_meant(shown: &Shown, params: &ActionParams) -> bool {
    let range = shown.diagnostic.range;
    let is_touched = range.start <= params.range.end && params.range.start <= range.end;

    // A client may name all the findings on the cursor's line.
    let names_it = |named: &NamedDiagnostic| {
        named.range == range && named.code.as_str() == shown.diagnostic.code
    };
    is_touched || params.context.diagnostics.iter().any(names_it)
}

impl Project {
    /// The remedies for some findings of a file, and after them the comments that would silence
    /// those.
    pub fn quick_fixes<'a>(
        &mut self,
        client: &Client,
        uri: &str,
        findings: &[&'a Shown],
    ) -> Vec<CodeAction<'a>> {
        let mut actions = Vec::new();
        for shown in findings {
            if let Some(fix) = &shown.fix {
                // An editor may apply a preferred action without asking.
                let is_preferred = fix.is_safe;
                actions.push(CodeAction { is_preferred, ..self.offer(client, shown, fix) });
            }
            if shown.is_fetchable && !actions.iter().any(|action| action.edit.is_none()) {
                actions.push(offer_to_fetch(shown, uri));
            }
        }
        actions.dedup_by(|a, b| a.edit == b.edit);

        for shown in findings.iter().take(MOST_IGNORES) {
            if let Some(ignore) = self.ignore_comment(uri, shown) {
                actions.push(self.offer(client, shown, &ignore));
            }
        }
        actions
    }

    fn offer<'a>(&self, client: &Client, shown: &'a Shown, action: &Action) -> CodeAction<'a> {
        let mut command = None;
        if !action.cautions.is_empty() {
            let arguments = action.cautions.clone();
            command = Some(Command { title: "Say what to know", command: CAUTION, arguments });
        }

        let review = (!action.is_safe).then_some(action.title.as_str());
        CodeAction {
            title: action.title.clone(),
            kind: QUICK_FIX,
            diagnostics: [&shown.diagnostic],
            is_preferred: false,
            edit: Some(action.edits.for_client(client, &self.documents, review)),
            command,
        }
    }
}

fn offer_to_fetch<'a>(shown: &'a Shown, uri: &str) -> CodeAction<'a> {
    let title = "Fetch this template's modules (uses the network)";
    CodeAction {
        title: title.into(),
        kind: QUICK_FIX,
        diagnostics: [&shown.diagnostic],
        is_preferred: false,
        edit: None,
        command: Some(Command { title, command: FETCH, arguments: vec![uri.into()] }),
    }
}
