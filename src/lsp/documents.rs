//! The files that the client has open, and how it names and counts places in all files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::Location;
use rustc_hash::FxHashMap;

use super::text::{Encoding, Text};
use super::uri::{Spellings, path_of};
use crate::ide::Calls;
use crate::source::{FileId, Sources, Span};

pub struct Document {
    pub uri: String,
    /// Its real folder and its own name, which may be a link's.
    pub path: PathBuf,
    pub real: PathBuf,
    pub version: i32,
    pub text: Rc<Text>,
    /// The folders of the templates that it concerns.
    pub templates: BTreeSet<PathBuf>,
    /// Its module's calls when `templates` was found.
    pub calls: Option<Calls>,
    /// It changed since its diagnostics were last sent.
    pub is_edited: bool,
}

#[derive(Default)]
pub struct Documents {
    /// The one that changed last comes last: if a file is open under two names, its text is the one that counts.
    pub open: Vec<Document>,
    pub spellings: Spellings,
    pub encoding: Encoding,
}

/// Turns spans into the client's terms. It is dropped before any text changes.
pub struct Places<'a> {
    documents: &'a Documents,
    sources: &'a Sources,
    known: FxHashMap<FileId, (String, Rc<Text>)>,
}

impl Document {
    pub fn new(uri: String, version: i32, text: Text) -> Option<Self> {
        let named = path_of(&uri)?;
        let folder = named.parent()?;
        let path = dunce::canonicalize(folder)
            .unwrap_or_else(|_| folder.to_owned())
            .join(named.file_name()?);
        let real = dunce::canonicalize(&path).unwrap_or_else(|_| path.clone());
        Some(Self {
            uri,
            path,
            real,
            version,
            text: text.into(),
            templates: BTreeSet::new(),
            calls: None,
            is_edited: true,
        })
    }
}

impl Documents {
    pub fn get(&self, uri: &str) -> Option<&Document> {
        self.open.iter().find(|document| document.uri == uri)
    }

    pub fn take(&mut self, uri: &str) -> Option<Document> {
        Some(self.open.remove(self.open.iter().position(|document| document.uri == uri)?))
    }

    /// The document whose text stands in for a file.
    pub fn of_file(&self, real: &Path) -> Option<&Document> {
        self.open.iter().rfind(|document| document.real == real)
    }

    pub fn concerning(&self, templates: &BTreeSet<PathBuf>) -> impl Iterator<Item = &Document> {
        self.open.iter().filter(|document| !document.templates.is_disjoint(templates))
    }

    pub fn places<'a>(&'a self, sources: &'a Sources) -> Places<'a> {
        Places { documents: self, sources, known: FxHashMap::default() }
    }
}

impl Places<'_> {
    pub fn location(&mut self, span: Span) -> Location {
        let (uri, text) = self.known.entry(span.file).or_insert_with(|| {
            let (file, documents) = (self.sources.get(span.file), self.documents);
            match documents.of_file(&file.real) {
                Some(document) => (document.uri.clone(), document.text.clone()),
                None => (
                    documents.spellings.uri_of(&file.path),
                    Text::new(file.text.clone(), documents.encoding).into(),
                ),
            }
        });
        Location { uri: uri.as_str().into(), range: text.range(span.range()) }
    }
}
