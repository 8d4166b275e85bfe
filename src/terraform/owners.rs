//! Which module a place in a file belongs to.

use rustc_hash::FxHashMap;

use super::{Provenance, Tree};
use crate::source::{FileId, Sources, Span};

/// Says which files belong to modules that the user does not edit here.
pub struct Owners<'a> {
    tree: &'a Tree,
    sources: &'a Sources,
    known: FxHashMap<FileId, Option<&'a Provenance>>,
}

impl<'a> Owners<'a> {
    pub fn new(tree: &'a Tree, sources: &'a Sources) -> Self {
        Self { tree, sources, known: FxHashMap::default() }
    }

    /// Where the module that holds `span` comes from, unless it is the user's own.
    pub fn provenance(&mut self, span: Span) -> Option<&'a Provenance> {
        let tree = self.tree;
        *self.known.entry(span.file).or_insert_with(|| {
            let path = &self.sources.get(span.file).path;
            // Of the modules whose folder holds the file, the deepest owns it, and the user's own wins a tie.
            let holders = tree.modules().filter(|(id, module)| {
                let package = tree.node(*id).provenance.package.as_ref();
                module.files.contains(&span.file)
                    || package.is_some_and(|package| path.starts_with(package))
                    || (module.folder.is_absolute() && path.starts_with(&module.folder))
            });
            let (owner, _) = holders.max_by_key(|(id, module)| {
                (
                    module.files.contains(&span.file),
                    module.folder.as_os_str().len(),
                    tree.node(*id).provenance.remote_call.is_none(),
                    std::cmp::Reverse(*id),
                )
            })?;
            Some(&tree.node(owner).provenance).filter(|provenance| provenance.remote_call.is_some())
        })
    }

    /// The release that a floating version is taken to mean, if `span` is in its facts.
    pub fn assumed(&self, span: Span) -> Option<&'a str> {
        let mut holders =
            self.tree.modules().filter(|(_, module)| module.files.contains(&span.file));
        holders.find_map(|(id, _)| self.tree.node(id).provenance.assumed.as_deref())
    }

    pub fn is_catalogued(&mut self, span: Span) -> bool {
        self.provenance(span).is_some_and(|provenance| provenance.is_catalogued)
    }
}
