//! Completion, hover and go to definition.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::client::Client;
use super::documents::Document;
use super::hover;
use super::project::Project;
use super::protocol::{Location, PositionParams, TextEdit, item_kind, text_format};
use crate::ide::{self, Candidate, CandidateKind, Cursor};
use crate::report::text::clean;

impl Project {
    pub fn completion(&mut self, client: &Client, at: PositionParams) -> Option<Value> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        let found = ide::complete(&mut self.workspace, &cursor(document, &at), &self.settings)?;

        let line =
            document.text.text()[..found.range.start].rsplit('\n').next().unwrap_or_default();
        let range = document.text.range(found.range);
        let mut items = Vec::new();
        for candidate in found.candidates {
            let (format, new_text) = insertion(client, &candidate, line);
            let kind = match candidate.kind {
                CandidateKind::Script => item_kind::REFERENCE,
                CandidateKind::Module => item_kind::MODULE,
                CandidateKind::Word => item_kind::ENUM_MEMBER,
                CandidateKind::Snippet => item_kind::SNIPPET,
            };
            let mut item = json!({
                "label": clean(&candidate.label),
                "kind": kind,
                "sortText": format!("{:06}", items.len()),
                "filterText": candidate.filter,
                "textEdit": TextEdit { range, new_text },
                "insertTextFormat": format,
            });
            if !candidate.detail.is_empty() {
                item["detail"] = candidate.detail.into();
            }
            items.push(item);
        }
        Some(json!({"isIncomplete": found.is_cut, "items": items}))
    }

    pub fn hover(&mut self, at: PositionParams, in_markdown: bool) -> Option<Value> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        let found = ide::describe(&mut self.workspace, &cursor(document, &at), &self.settings);

        let range = document.text.range(found.first()?.span.range());
        let kind = if in_markdown { "markdown" } else { "plaintext" };
        let value = hover::text(&self.workspace, &found, in_markdown);
        Some(json!({"contents": {"kind": kind, "value": value}, "range": range}))
    }

    pub fn definition(&mut self, at: PositionParams) -> Option<Vec<Location>> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        let headers = ide::definitions(&mut self.workspace, &cursor(document, &at), &self.settings);
        if headers.is_empty() {
            return None;
        }

        let mut places = self.documents.places(self.workspace.sources());
        let mut locations: Vec<_> =
            headers.into_iter().map(|header| places.location(header)).collect();
        locations.dedup();
        Some(locations)
    }
}

/// A client that takes snippets also indents them.
fn insertion(client: &Client, candidate: &Candidate, indentation: &str) -> (u8, String) {
    let text = &candidate.text;
    match candidate.kind {
        CandidateKind::Snippet if client.takes_snippets => (text_format::SNIPPET, text.clone()),
        CandidateKind::Snippet => {
            let plain = text.replace("$1", "").replace("$2", "");
            (text_format::PLAIN, plain.replace('\n', &format!("\n{indentation}")))
        }
        _ => (text_format::PLAIN, text.clone()),
    }
}

pub fn cursor<'a>(document: &'a Document, at: &PositionParams) -> Cursor<'a> {
    static NONE: BTreeSet<PathBuf> = BTreeSet::new();

    let Document { real, text, templates, .. } = document;
    let templates = templates.as_ref().unwrap_or(&NONE);
    Cursor { file: real, text: text.text(), offset: text.offset(at.position), templates }
}
