//! Checking one template.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::config::Configs;
use super::config::idle::IdleNames;
use super::discover::{Selection, Target};
use super::explore::{Explorer, analyse};
use super::findings::Findings;
use super::{Settings, Workspace, fix, foreign, ignore};
use crate::coder::{Start, Template};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Context;
use crate::source::Span;
use crate::terraform::{Remotes, RootValues, Tree};

/// What one template comes to.
pub(super) struct Checked {
    pub folder: PathBuf,
    pub diagnostics: Vec<Diagnostic>,
    /// What ignore comments keep out of `diagnostics`.
    pub silenced: Vec<Diagnostic>,
    /// The codes in ignore comments that another template must not call unused.
    pub needed_ignores: Vec<Span>,
    pub rules: usize,
    pub unchecked_rules: usize,
    pub is_partly_unread: bool,
    /// The headers of the rules that order something, which another template must not call useless.
    pub effective: Vec<Span>,
    /// The `--var` and `--param` flags that name nothing here.
    pub idle_flags: BTreeSet<String>,
    pub idle_names: Option<IdleNames>,
    pub forbidden_values: Vec<String>,
    pub sensitive_variables: Vec<String>,
}

impl Workspace {
    /// `folder` is a real path.
    pub fn load_tree(&self, folder: &Path, settings: &Settings) -> Tree {
        let remotes = Remotes {
            module_paths: &settings.module_paths,
            data_folder: &settings.data_folder,
            catalog: &self.catalog,
        };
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

    /// `None` if the template is not one that the named files concern; an error if its configuration is at fault.
    pub(super) fn check_configured(
        &self,
        target: &Target,
        selection: &Selection,
        configs: &Configs,
        flags: &Settings,
    ) -> Option<Result<Checked, String>> {
        match configs.settings_for(&target.folder) {
            Ok(settings) => self.check_template(target, selection, &settings, flags).map(Ok),
            Err(_)
                if target.is_conditional
                    && self.check_template(target, selection, flags, flags).is_none() =>
            {
                None
            }
            Err(failure) => Some(Err(failure)),
        }
    }

    fn check_template(
        &self,
        target: &Target,
        selection: &Selection,
        settings: &Settings,
        flags: &Settings,
    ) -> Option<Checked> {
        let (tree, files) = (self.load_tree(&target.folder, settings), &selection.files);
        let is_selected = !target.is_conditional
            || files.are_part_of(self, &tree)
            || settings.variable_files.iter().any(|file| files.paths.contains(file));
        if !is_selected && !files.may_be_read {
            return None;
        }
        let (template, problems) = self.open(&tree, settings);
        let mut findings = Findings::default();
        findings.extend(problems);
        let explorer = Explorer::new(&template, settings);
        let analysis = analyse(&explorer, &mut findings);
        super::sync::check(&explorer, &analysis, &mut findings);
        super::advice::advise(&explorer, &analysis.sites, &settings.levels, &mut findings);
        if !is_selected && template.context.consulted().is_disjoint(&files.paths) {
            return None;
        }
        let mut diagnostics =
            foreign::bring_home(&tree, self.sources(), findings.into_diagnostics());
        fix::withdraw_unsafe(&tree, self.sources(), settings, &mut diagnostics);
        let is_partly_unread = diagnostics.iter().any(|found| {
            matches!(found.code, Code::SyntaxError | Code::Unreadable | Code::LimitExceeded)
        });
        let sifted = ignore::sift(&explorer.base, settings, diagnostics, |folder| {
            selection.has_all_callers(folder)
        });
        Some(Checked {
            folder: target.folder.clone(),
            rules: analysis.rules.len(),
            unchecked_rules: analysis.unchecked.len(),
            is_partly_unread,
            effective: analysis.effective.into_iter().collect(),
            sensitive_variables: tree
                .root()
                .variables
                .values()
                .filter(|variable| variable.is_sensitive())
                .map(|variable| variable.name.clone())
                .collect(),
            idle_flags: idle_flags(&explorer.base, flags),
            idle_names: settings.config.clone().map(|names| IdleNames::new(&explorer.base, names)),
            forbidden_values: explorer.base.forbidden_fixed_values(),
            diagnostics: sifted.shown,
            silenced: sifted.silenced,
            needed_ignores: sifted.needed,
        })
    }
}

fn idle_flags(start: &Start, settings: &Settings) -> BTreeSet<String> {
    let root = start.template.tree().root();
    let variables = settings
        .named_variables
        .iter()
        .filter(|name| !root.is_partial && !root.variables.contains_key(*name));
    let declared = (!settings.parameters.is_empty()).then(|| start.parameter_names()).flatten();
    let parameters = settings
        .parameters
        .keys()
        .filter(|name| declared.as_ref().is_some_and(|declared| !declared.contains(name)));
    variables
        .map(|name| format!("--var {name}"))
        .chain(parameters.map(|name| format!("--param {name}")))
        .collect()
}
