//! Which module a place in a file belongs to.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{NodeId, Provenance, Tree};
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
        if let Some(known) = self.known.get(&span.file) {
            return *known;
        }

        let owner = self.owner(span.file).map(|id| &self.tree.node(id).provenance);
        let remote = owner.filter(|provenance| provenance.remote_call.is_some());
        self.known.insert(span.file, remote);
        remote
    }

    /// A module's own file is its own. Any other belongs to the deepest module whose folder holds
    /// it, and the user's own module wins a tie.
    fn owner(&self, file: FileId) -> Option<NodeId> {
        let path = &self.sources.get(file).path;

        let claims = self.tree.modules().filter_map(|(id, module)| {
            let provenance = &self.tree.node(id).provenance;
            let is_its_own = module.files.contains(&file);
            let holds_it =
                provenance.package.as_ref().is_some_and(|package| path.starts_with(package))
                    || (module.folder.is_absolute() && path.starts_with(&module.folder));
            if !is_its_own && !holds_it {
                return None;
            }

            let depth = module.folder.as_os_str().len();
            Some((is_its_own, depth, provenance.remote_call.is_none(), Reverse(id)))
        });
        claims.max().map(|(.., Reverse(id))| id)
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
