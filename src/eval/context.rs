//! What all builds of one template share: its modules, and the files that its expressions read.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::Patterns;
use super::{Failure, Value};
use crate::source::{FileId, ReadError, Reader, SourceFile, Sources, Span, normalize};
use crate::syntax::{self, Expr, Placement, SyntaxError};
use crate::terraform::Tree;

pub struct Context<'t> {
    pub tree: &'t Tree,
    pub reader: &'t Reader,
    /// By the path as an expression spells it.
    real_paths: RefCell<FxHashMap<PathBuf, Result<PathBuf, ReadError>>>,
    ignored: RefCell<FxHashMap<PathBuf, bool>>,
    /// By real path.
    files: RefCell<FxHashMap<PathBuf, Result<Arc<SourceFile>, ReadError>>>,
    templates: RefCell<FxHashMap<FileId, Result<Rc<Expr>, SyntaxError>>>,
    pub(super) patterns: Patterns,
    /// The first limit that any build ran into. A check may pass over that, and the report must not.
    pub first_limit: OnceCell<Failure>,
    /// The root module's locals that are the same in every build, by the places of their names.
    pub(super) constants: RefCell<FxHashMap<Span, Value>>,
}

impl<'t> Context<'t> {
    pub fn new(tree: &'t Tree, reader: &'t Reader) -> Self {
        Self {
            tree,
            reader,
            ignored: RefCell::default(),
            files: RefCell::default(),
            templates: RefCell::default(),
            real_paths: RefCell::default(),
            patterns: Patterns::default(),
            first_limit: OnceCell::new(),
            constants: RefCell::default(),
        }
    }

    pub(super) fn note_limit(&self, failure: &Failure) {
        if failure.is_limit() {
            self.first_limit.get_or_init(|| failure.clone());
        }
    }

    pub fn sources(&self) -> &'t Sources {
        &self.reader.sources
    }

    /// The real paths of the files that expressions have read, listed or asked about, also of
    /// those that are missing.
    pub fn consulted(&self) -> FxHashSet<PathBuf> {
        let known = |(path, real): (&PathBuf, &Result<PathBuf, ReadError>)| match real {
            Ok(real) => Some(real.clone()),
            Err(ReadError::Missing) => Some(normalize(&self.tree.root().folder.join(path))),
            Err(_) => None,
        };
        self.real_paths.borrow().iter().filter_map(known).collect()
    }

    /// Whether `resolve` can answer without asking the system.
    pub(super) fn has_resolved(&self, path: &Path) -> bool {
        self.real_paths.borrow().contains_key(path)
    }

    /// The real path of something that an expression names, from the template's folder.
    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let resolve = || self.reader.resolve(&self.tree.root().folder.join(path), &self.tree.area);
        self.real_paths.borrow_mut().entry(path.to_owned()).or_insert_with(resolve).clone()
    }

    /// Whether git ignores something that an expression names.
    pub(super) fn is_ignored(&self, path: &Path) -> bool {
        let ask = |path: &PathBuf| self.reader.is_ignored_by_git(path, &self.tree.area);
        let path = normalize(&self.tree.root().folder.join(path));
        *self.ignored.borrow_mut().entry(path).or_insert_with_key(ask)
    }

    pub fn file(&self, path: &Path) -> Result<Arc<SourceFile>, ReadError> {
        let real = self.resolve(path)?;
        let read = |real: &PathBuf| self.reader.read_resolved(real, real);
        self.files.borrow_mut().entry(real).or_insert_with_key(read).clone()
    }

    pub fn template(&self, file: &SourceFile) -> Result<Rc<Expr>, SyntaxError> {
        let parse =
            || syntax::parse_template(&file.text, Placement::Exact(file.span(0..0))).map(Rc::new);
        self.templates.borrow_mut().entry(file.id).or_insert_with(parse).clone()
    }
}
