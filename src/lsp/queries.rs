//! Completion, hover and go to definition.

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, CompletionList, Contents, Hover,
    Location, MarkupContent, MarkupKind, TextDocumentPositionParams, TextEdit,
};

use super::documents::Document;
use super::hover;
use super::project::Project;
use crate::ide::{CandidateKind, Cursor};

impl Project {
    pub fn completion(&mut self, at: TextDocumentPositionParams) -> Option<CompletionList> {
        self.settle();
        let document = self.documents.get(at.text_document.uri.as_ref())?;
        let found = self.workspace.complete(&cursor(document, &at), &self.settings)?;
        let range = document.text.range(found.range);
        let items =
            found.candidates.into_iter().enumerate().map(|(index, candidate)| CompletionItem {
                label: candidate.label,
                kind: Some(match candidate.kind {
                    CandidateKind::Script => CompletionItemKind::Reference,
                    CandidateKind::Module => CompletionItemKind::Module,
                    CandidateKind::Word => CompletionItemKind::EnumMember,
                }),
                detail: Some(candidate.detail).filter(|detail| !detail.is_empty()),
                sort_text: Some(format!("{index:06}")),
                filter_text: Some(candidate.escaped),
                text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit {
                    range,
                    new_text: candidate.text,
                })),
                ..CompletionItem::default()
            });
        Some(CompletionList {
            is_incomplete: found.is_cut,
            items: items.collect(),
            ..CompletionList::default()
        })
    }

    pub fn hover(&mut self, at: TextDocumentPositionParams, in_markdown: bool) -> Option<Hover> {
        self.settle();
        let document = self.documents.get(at.text_document.uri.as_ref())?;
        let found = self.workspace.describe(&cursor(document, &at), &self.settings);
        let range = Some(document.text.range(found.first()?.span.range()));
        let kind = if in_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let value = hover::text(&self.workspace, &found, in_markdown);
        Some(Hover { contents: Contents::MarkupContent(MarkupContent { kind, value }), range })
    }

    pub fn definition(&mut self, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
        self.settle();
        let document = self.documents.get(at.text_document.uri.as_ref())?;
        let headers = self.workspace.definitions(&cursor(document, &at), &self.settings);
        let mut places = self.documents.places(self.workspace.sources());
        let mut locations: Vec<_> =
            headers.into_iter().map(|header| places.location(header)).collect();
        locations.dedup();
        (!locations.is_empty()).then_some(locations)
    }
}

fn cursor<'a>(document: &'a Document, at: &TextDocumentPositionParams) -> Cursor<'a> {
    let Document { real, text, templates, .. } = document;
    Cursor { file: real, buffer: text.content(), offset: text.offset(at.position), templates }
}
