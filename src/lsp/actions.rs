//! Quick fixes.

use serde_json::{Value, json};

use super::client::Client;
use super::commands::{CAUTION, FETCH};
use super::findings::{Action, Shown};
use super::project::Project;
use super::protocol::{ActionParams, NamedDiagnostic};

const QUICK_FIX: &str = "quickfix";
const FETCH_TITLE: &str = "Fetch this template's modules (uses the network)";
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
    pub fn quick_fixes(&mut self, client: &Client, uri: &str, findings: &[&Shown]) -> Vec<Value> {
        let mut actions: Vec<Value> = Vec::new();
        for shown in findings {
            if let Some(fix) = &shown.fix {
                // An editor may apply a preferred action without asking.
                actions.push(self.offer(client, shown, fix, fix.is_safe));
            }
            if shown.is_fetchable && !actions.iter().any(|action| action["edit"].is_null()) {
                let mut action = quick_fix(FETCH_TITLE, shown, false);
                action["command"] =
                    json!({"title": FETCH_TITLE, "command": FETCH, "arguments": [uri]});
                actions.push(action);
            }
        }
        actions.dedup_by(|a, b| a["edit"] == b["edit"]);

        for shown in findings.iter().take(MOST_IGNORES) {
            if let Some(ignore) = self.ignore_comment(uri, shown) {
                actions.push(self.offer(client, shown, &ignore, false));
            }
        }
        actions
    }

    fn offer(&self, client: &Client, shown: &Shown, action: &Action, is_preferred: bool) -> Value {
        let review = (!action.is_safe).then_some(action.title.as_str());
        let mut offer = quick_fix(&action.title, shown, is_preferred);
        offer["edit"] = action.edits.for_client(client, &self.documents, review);

        // The client sends the command back after it has made the edit.
        if !action.cautions.is_empty() {
            offer["command"] = json!({"title": "Say what to know", "command": CAUTION, "arguments": action.cautions});
        }
        offer
    }
}

fn quick_fix(title: &str, Shown { diagnostic, .. }: &Shown, is_preferred: bool) -> Value {
    json!({"title": title, "kind": QUICK_FIX, "diagnostics": [diagnostic], "isPreferred": is_preferred})
}
