//! From a folder to a template that can be evaluated.

use std::cell::OnceCell;
use std::path::Path;

use super::{Settings, Workspace};
use crate::coder::Template;
use crate::diagnostic::Diagnostic;
use crate::eval::{self, Context};
use crate::modules::{Fetched, Installed, Mapped};
use crate::syntax::Expr;
use crate::terraform::{
    Constant, Loader, ModuleProvider, NodeId, Remotes, Resolver, RootValues, Tree,
};

impl Workspace {
    /// `folder` is a real path.
    pub fn load_tree(&self, folder: &Path, settings: &Settings) -> Tree {
        let mapped = Mapped(&settings.module_paths);
        let installed = Installed::new(folder, &settings.data_folder);
        let providers: [&dyn ModuleProvider; 4] =
            [&mapped, &installed, &Fetched(&self.modules), &self.modules.catalog];
        self.load_tree_from(&providers, folder, settings)
    }

    /// Like `load_tree`, with other places for remote modules to come from.
    pub fn load_tree_from(
        &self,
        providers: &[&dyn ModuleProvider],
        folder: &Path,
        settings: &Settings,
    ) -> Tree {
        let constants = Constants { loader: &self.loader, settings, values: OnceCell::new() };
        let remotes = Remotes { providers, resolver: Some(&constants) };
        Tree::load(&self.loader, folder, self.area(folder, settings), remotes)
    }

    /// The template, and what kept parts of it from being read.
    pub fn open<'t>(
        &'t self,
        tree: &'t Tree,
        settings: &Settings,
    ) -> (Template<'t>, Vec<Diagnostic>) {
        let mut values = RootValues::read(&self.loader, tree, &settings.variables);
        let problems = tree.problems.iter().cloned().chain(values.problems.drain(..)).collect();
        let fixed = settings.variables.iter().map(|(name, _)| name.clone()).collect();
        (
            Template::new(
                Context::new(tree, &self.loader.reader),
                values,
                settings.parameters.clone(),
                fixed,
            ),
            problems,
        )
    }
}

/// Evaluates a computed `source` or `version` with the values that the template is given.
struct Constants<'a> {
    loader: &'a Loader,
    settings: &'a Settings,
    /// Few templates need them this early.
    values: OnceCell<RootValues>,
}

impl Resolver for Constants<'_> {
    fn resolve(&self, tree: &Tree, node: NodeId, expr: &Expr) -> Constant {
        let read = || RootValues::read(self.loader, tree, &self.settings.variables);
        let values = self.values.get_or_init(read);
        eval::constant(tree, &self.loader.reader, values, node, expr)
    }
}
