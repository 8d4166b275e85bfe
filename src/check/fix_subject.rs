//! What it takes to check a template again, which is how fixes are proved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::coder::Template;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources};
use crate::terraform::Given;
use crate::workspace::{Selection, Settings, Target, Workspace};

/// A template as it was checked.
pub struct Subject {
    /// A real path.
    pub folder: PathBuf,
    pub settings: Settings,
    module_files: Vec<FileId>,
    other_files: Vec<PathBuf>,
}

/// What one template comes to, with no proof of its fixes.
#[derive(Default)]
pub struct Recheck {
    pub shown: Vec<Diagnostic>,
    /// What ignore comments keep out of `shown`.
    pub silenced: Vec<Diagnostic>,
    /// A start that was not tried may show more.
    pub is_unsettled: bool,
    /// So may a value of a variable.
    pub has_untried_variables: bool,
    pub steps: usize,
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

    /// The template in `folder`, if one of the files that `selection` names concerns it.
    pub fn if_concerned(
        workspace: &Workspace,
        folder: &Path,
        selection: &Selection,
        settings: &Settings,
    ) -> Option<Self> {
        let target = Target { folder: folder.to_owned(), is_conditional: true };
        workspace.check_template(&target, selection, settings, settings)?.subject
    }

    /// Checks it again in another workspace. `settings` have its `.orderlint.toml` in them already.
    pub fn recheck(&self, workspace: &Workspace, settings: &Settings) -> Recheck {
        let target = Target { folder: self.folder.clone(), is_conditional: false };
        let checked = workspace.check_template(&target, &Selection::default(), settings, settings);

        checked.map_or_else(Recheck::default, |checked| Recheck {
            shown: checked.diagnostics,
            silenced: checked.silenced,
            is_unsettled: checked.is_unsettled,
            has_untried_variables: checked.has_untried_variables,
            steps: checked.steps,
        })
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
