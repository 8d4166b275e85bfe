//! What all starts of one template share: its modules, and the files that its expressions read.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{FileId, ReadError, Reader, SourceFile, Sources};
use crate::syntax::{
    Expr, Placement, SyntaxError, {self},
};
use crate::terraform::Tree;

pub struct Context<'t> {
    pub tree: &'t Tree,
    pub reader: &'t Reader,
    files: RefCell<FxHashMap<PathBuf, Result<Arc<SourceFile>, ReadError>>>,
    templates: RefCell<FxHashMap<FileId, Result<Rc<Expr>, SyntaxError>>>,
    consulted: RefCell<FxHashSet<PathBuf>>,
}

impl<'t> Context<'t> {
    pub fn new(tree: &'t Tree, reader: &'t Reader) -> Self {
        Self {
            tree,
            reader,
            files: RefCell::default(),
            templates: RefCell::default(),
            consulted: RefCell::default(),
        }
    }

    pub fn sources(&self) -> &'t Sources {
        &self.reader.sources
    }

    /// The real paths of the files that expressions have read, listed or asked about.
    pub fn consulted(&self) -> FxHashSet<PathBuf> {
        self.consulted.borrow().clone()
    }

    /// The real path of something that an expression names, from the template's folder.
    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let real = self.reader.resolve(&self.tree.root().folder.join(path), &self.tree.area)?;
        self.consulted.borrow_mut().insert(real.clone());
        Ok(real)
    }

    pub fn file(&self, path: &Path) -> Result<Arc<SourceFile>, ReadError> {
        let read = || self.resolve(path).and_then(|real| self.reader.read_resolved(&real, &real));
        self.files.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    pub fn template(&self, file: &SourceFile) -> Result<Rc<Expr>, SyntaxError> {
        let parse =
            || syntax::parse_template(&file.text, Placement::Exact(file.span(0..0))).map(Rc::new);
        self.templates.borrow_mut().entry(file.id).or_insert_with(parse).clone()
    }
}
