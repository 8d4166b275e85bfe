//! What it takes to check a template again, which is how fixes are proved.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::coder::Template;
use crate::source::{FileId, Sources};
use crate::terraform::Given;
use crate::workspace::Settings;

/// A template as it was checked.
pub struct Subject {
    /// A real path.
    pub folder: PathBuf,
    pub settings: Settings,
    module_files: Vec<FileId>,
    other_files: Vec<PathBuf>,
}

impl Subject {
    pub(super) fn new(template: &Template, settings: &Settings) -> Self {
        let tree = template.tree();
        let module_files = tree.modules().flat_map(|(_, module)| &module.files);
        let root_files = tree.root().root_files.iter().map(|entry| entry.path.clone());

        Self {
            folder: tree.root().folder.clone(),
            settings: settings.clone(),
            module_files: module_files.copied().collect(),
            other_files: root_files.chain(template.context.consulted()).collect(),
        }
    }

    /// The real paths of all that it has read.
    pub fn files(&self, sources: &Sources) -> BTreeSet<PathBuf> {
        let mut ids = self.module_files.clone();
        for (_, given) in &self.settings.variables {
            if let Given::Expr(expr) = given {
                ids.push(expr.span.file);
            }
        }

        let paths = ids.into_iter().map(|id| sources.get(id).real.clone());
        paths.chain(self.other_files.iter().cloned()).collect()
    }
}
