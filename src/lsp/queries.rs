//! Completion, hover and go to definition.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::client::Client;
use super::documents::Document;
use super::hover;
use super::project::Project;
use super::protocol::{
    CompletionItem, CompletionList, Hover, Location, Markup, PositionParams, TextEdit, item_kind,
    text_format,
};
use crate::ide::{Candidate, CandidateKind, Cursor};
use crate::report::text::clean;

impl Project {
    pub fn completion(&mut self, client: &Client, at: PositionParams) -> Option<CompletionList> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        let found = self.workspace.complete(&cursor(document, &at), &self.settings)?;

        let line =
            document.text.text()[..found.range.start].rsplit('\n').next().unwrap_or_default();
        let range = document.text.range(found.range);
        let mut items = Vec::new();
        for candidate in found.candidates {
            let (insert_text_format, new_text) = insertion(client, &candidate, line);
            items.push(CompletionItem {
                label: clean(&candidate.label).into(),
                kind: match candidate.kind {
                    CandidateKind::Script => item_kind::REFERENCE,
                    CandidateKind::Module => item_kind::MODULE,
                    CandidateKind::Word => item_kind::ENUM_MEMBER,
                    CandidateKind::Snippet => item_kind::SNIPPET,
                },
                detail: candidate.detail,
                sort_text: format!("{:06}", items.len()),
                filter_text: candidate.filter,
                text_edit: TextEdit { range, new_text },
                insert_text_format,
            });
        }
        Some(CompletionList { is_incomplete: found.is_cut, items })
    }

    pub fn hover(&mut self, at: PositionParams, in_markdown: bool) -> Option<Hover> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        let found = self.workspace.describe(&cursor(document, &at), &self.settings);

        let range = document.text.range(found.first()?.span.range());
        let kind = if in_markdown { "markdown" } else { "plaintext" };
        let value = hover::text(&self.workspace, &found, in_markdown);
        Some(Hover { contents: Markup { kind, value }, range })
    }

    pub fn definition(&mut self, at: PositionParams) -> Option<Vec<Location>> {
        self.settle();
        let document = self.documents.get(&at.text_document.uri)?;
        let headers = self.workspace.definitions(&cursor(document, &at), &self.settings);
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
