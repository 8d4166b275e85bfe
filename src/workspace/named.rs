//! Files that are named one by one, as a hook or an editor does, and the templates they concern.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Workspace;
use super::search::role_of;
use crate::diagnostic::Code;
use crate::source::Entry;
use crate::terraform::{Module, Tree};

#[derive(Clone, Default)]
pub struct NamedFiles {
    /// Real paths.
    pub paths: FxHashSet<PathBuf>,
    /// The nearest folder of Terraform files at or above each.
    pub(super) homes: FxHashSet<PathBuf>,
    /// Some are no Terraform files, so only evaluation can tell which templates read them.
    pub may_be_read: bool,
    /// Those that no longer exist.
    deleted: FxHashSet<PathBuf>,
}

impl NamedFiles {
    /// Whether the template contains one of the files, or calls a module that does.
    pub fn are_part_of(&self, workspace: &Workspace, tree: &Tree) -> bool {
        let is_named = |id| self.paths.contains(&workspace.sources().get(id).real);
        let has_one = |module: &Module| {
            self.homes.contains(&module.folder)
                || module.files.iter().copied().any(is_named)
                || (!self.deleted.is_empty() && self.may_have_left(module))
        };
        let links_to_one = |entry: &Entry| match workspace.reader().real_path(&entry.path) {
            Ok(real) => self.paths.contains(&real),
            Err(_) => !self.deleted.is_empty(),
        };

        has_one(tree.root())
            || tree.modules().any(|(_, module)| has_one(module))
            || tree.root().root_files.iter().any(links_to_one)
    }

    /// Whether the module calls a folder that has lost a file, or has a link that leads nowhere.
    fn may_have_left(&self, module: &Module) -> bool {
        let has_lost = |folder: PathBuf| {
            self.homes.contains(&folder)
                || folder.ancestors().any(|above| self.deleted.contains(above))
        };
        module.called_folders(&[]).flatten().any(has_lost)
            || module.problems.iter().any(|problem| problem.code == Code::Unreadable)
    }
}

impl Workspace {
    /// `folders` are the folders of Terraform files that may be a file's home.
    pub fn named_files(&self, files: Vec<PathBuf>, folders: &BTreeSet<PathBuf>) -> NamedFiles {
        let mut named = NamedFiles::default();
        for file in files {
            let home = if role_of(&file).is_some() {
                file.parent()
            } else {
                named.may_be_read = true;
                file.ancestors().skip(1).find(|above| folders.contains(*above))
            };

            named.homes.extend(home.map(Path::to_owned));
            let real = self.reader().real_path(&file);
            if real.is_err() && !self.reader().is_unsaved(&file) {
                named.deleted.insert(file.clone());
                // Whatever lists its folder has read it too.
                named.paths.extend(file.parent().map(Path::to_owned));
            }
            named.paths.insert(real.unwrap_or(file));
        }
        named
    }
}

/// Whether `terraform init` put a file where it is.
pub fn is_downloaded(file: &Path) -> bool {
    file.iter().any(|part| part == ".terraform")
}
