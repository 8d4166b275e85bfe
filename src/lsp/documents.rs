//! The files that the client has open, and how it names and counts places in all files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::protocol::Location;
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
    /// The folders of the templates that it concerns. `None` until they have been looked for.
    pub templates: Option<BTreeSet<PathBuf>>,
    /// Its module's calls when `templates` were last looked for.
    pub calls: Option<Calls>,
    /// It changed since its diagnostics were last sent.
    pub is_edited: bool,
}

#[derive(Default)]
pub struct Documents {
    /// The one that changed last comes last. If a file is open under two names, that text counts.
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
        let path = in_real_folder(&uri)?;
        let real = dunce::canonicalize(&path).unwrap_or_else(|_| path.clone());

        let text = text.into();
        Some(Self { uri, path, real, version, text, templates: None, calls: None, is_edited: true })
    }

    pub fn concerns(&self, templates: &BTreeSet<PathBuf>) -> bool {
        self.templates.as_ref().is_some_and(|own| !own.is_disjoint(templates))
    }
}

/// The real folder and the own name of the file that a URI names.
pub fn in_real_folder(uri: &str) -> Option<PathBuf> {
    let named = path_of(uri)?;
    let folder = named.parent()?;
    let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    Some(folder.join(named.file_name()?))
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
        self.open.iter().filter(|document| document.concerns(templates))
    }

    /// Each open file's real path and unsaved text.
    pub fn buffers(&self) -> Vec<(PathBuf, Vec<u8>)> {
        self.open.iter().map(|open| (open.real.clone(), open.text.content().into())).collect()
    }

    pub fn places<'a>(&'a self, sources: &'a Sources) -> Places<'a> {
        Places { documents: self, sources, known: FxHashMap::default() }
    }
}

impl Places<'_> {
    pub fn location(&mut self, span: Span) -> Location {
        let (uri, text) = self.known.entry(span.file).or_insert_with(|| {
            let file = self.sources.get(span.file);
            if let Some(document) = self.documents.of_file(&file.real) {
                return (document.uri.clone(), document.text.clone());
            }
            let text = Text::new(file.text.clone(), self.documents.encoding);
            (self.documents.spellings.uri_of(&file.path), text.into())
        });
        Location { uri: uri.clone(), range: text.range(span.range()) }
    }
}
