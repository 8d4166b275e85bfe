//! Edits in the form that the client takes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::client::Client;
use super::documents::{Documents, Places};
use super::protocol::TextEdit;
use crate::diagnostic::Edit;

/// By URI.
#[derive(Clone, Default, PartialEq)]
pub struct Edits(pub BTreeMap<String, Vec<TextEdit>>);

impl Edits {
    pub fn new(edits: &[Edit], places: &mut Places) -> Self {
        let mut by_file = Self::default();
        for edit in edits {
            let location = places.location(edit.span);
            let edit = TextEdit { range: location.range, new_text: edit.text.clone() };
            by_file.0.entry(location.uri).or_default().push(edit);
        }
        by_file
    }

    /// A `WorkspaceEdit`. It names the version of each open file, so that the client can refuse it
    /// for any other. With a `review`, the client shows the edits under that label, and makes none
    /// until the user agrees.
    pub fn for_client(
        &self,
        client: &Client,
        documents: &Documents,
        review: Option<&str>,
    ) -> Value {
        if !client.takes_versions {
            return json!({"changes": self.0});
        }
        let review = review.filter(|_| client.confirms_edits);

        let mut files = Vec::new();
        for (uri, edits) in &self.0 {
            let mut edits: Vec<Value> = edits.iter().map(|edit| json!(edit)).collect();
            if review.is_some() {
                edits.iter_mut().for_each(|edit| edit["annotationId"] = "review".into());
            }
            let version = documents.get(uri).map(|document| document.version);
            files.push(json!({"textDocument": {"uri": uri, "version": version}, "edits": edits}));
        }

        let mut edit = json!({"documentChanges": files});
        if let Some(label) = review {
            edit["changeAnnotations"] =
                json!({"review": {"label": label, "needsConfirmation": true}});
        }
        edit
    }
}
