//! Checking one template.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Subject, fix_reach, ignore, relocate};
use crate::coder::{Build, has_scripts_together};
use crate::diagnostic::Diagnostic;
use crate::explore::Explorer;
use crate::lints::{self, Findings};
use crate::source::Span;
use crate::terraform::{Module, Variable};
use crate::workspace::{Configs, IdleNames, Selection, Settings, SettingsError, Target, Workspace};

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
    /// It has no rule, and scripts that may run at the same time.
    pub is_unordered: bool,
    pub is_partly_unread: bool,
    /// The headers of the rules that order something, which another template must not call useless.
    pub effective: Vec<Span>,
    /// The `--var` and `--param` flags that name nothing here.
    pub idle_flags: BTreeSet<String>,
    pub idle_names: Option<IdleNames>,
    pub forbidden_values: Vec<String>,
    pub sensitive_variables: Vec<String>,
    /// Present until the report takes it.
    pub subject: Option<Subject>,
    /// Some value that was not tried may show more.
    pub is_unsettled: bool,
    pub has_untried_variables: bool,
    /// The evaluation steps that the check took.
    pub steps: usize,
}

impl Workspace {
    /// `None` if the template is not one that the named files concern; an error if its
    /// configuration is at fault.
    pub(super) fn check_configured(
        &self,
        target: &Target,
        selection: &Selection,
        configs: &Configs,
        flags: &Settings,
    ) -> Option<Result<Checked, SettingsError>> {
        let error = match configs.settings_for(&target.folder) {
            Ok(settings) => {
                return self.check_template(target, selection, &settings, flags).map(Ok);
            }
            Err(error) => error,
        };

        // The flags alone tell whether the named files concern the template.
        if target.is_conditional && self.check_template(target, selection, flags, flags).is_none() {
            return None;
        }
        Some(Err(error))
    }

    /// `None` if the template is not one that the named files concern.
    pub(super) fn check_template(
        &self,
        target: &Target,
        selection: &Selection,
        settings: &Settings,
        flags: &Settings,
    ) -> Option<Checked> {
        let tree = self.load_tree(&target.folder, settings);
        let files = &selection.files;
        let is_selected = !target.is_conditional
            || files.are_part_of(self, &tree)
            || settings.variable_files.iter().any(|file| files.paths.contains(file));
        if !is_selected && !files.may_be_read {
            return None;
        }

        let (template, problems) = self.open(&tree, settings);
        let mut findings = Findings::default();
        findings.extend(problems);
        let explorer = Explorer::new(&template, settings.exploration());
        let analysis = lints::run(&explorer, &|code| settings.levels.shows(code), &mut findings);
        if !is_selected && template.context.consulted().is_disjoint(&files.paths) {
            return None;
        }

        let mut diagnostics =
            relocate::into_own_files(&tree, self.sources(), findings.into_diagnostics());
        fix_reach::limit_fixes(&template, settings, &mut diagnostics);
        let is_partly_unread = diagnostics.iter().any(|found| found.code.leaves_unread());
        let sifted = ignore::sift(&explorer.base, settings, diagnostics, |folder| {
            selection.has_all_callers(folder)
        });

        Some(Checked {
            folder: target.folder.clone(),
            rules: analysis.rules.len(),
            unchecked_rules: analysis.unchecked.len(),
            is_unordered: analysis.sites.is_empty()
                && !template.has_seen_a_want()
                && has_scripts_together(&tree),
            is_partly_unread,
            subject: Some(Subject::new(&template, settings)),
            is_unsettled: analysis.is_unsettled,
            has_untried_variables: analysis.has_untried_variables,
            steps: explorer.steps(),
            effective: analysis.effective.into_iter().collect(),
            sensitive_variables: sensitive_variables(tree.root(), flags),
            idle_flags: idle_flags(&explorer.base, flags),
            idle_names: settings.config.clone().map(|names| IdleNames::new(&explorer.base, names)),
            forbidden_values: explorer.base.forbidden_fixed_values(),
            diagnostics: sifted.shown,
            silenced: sifted.silenced,
            needed_ignores: sifted.needed,
        })
    }
}

/// The variables whose values from flags must not be repeated.
fn sensitive_variables(root: &Module, flags: &Settings) -> Vec<String> {
    let is_sensitive = |name: &&String| {
        root.may_hide_secret(name) || root.variables.get(*name).is_some_and(Variable::is_sensitive)
    };
    flags.named_variables.iter().filter(is_sensitive).cloned().collect()
}

fn idle_flags(build: &Build, settings: &Settings) -> BTreeSet<String> {
    let root = build.template.tree().root();
    let mut idle = BTreeSet::new();

    for name in &settings.named_variables {
        if !root.may_declare(name) && !root.variables.contains_key(name) {
            idle.insert(format!("--var {name}"));
        }
    }

    if !settings.parameters.is_empty()
        && let Some(declared) = build.parameter_names()
    {
        for name in settings.parameters.keys() {
            if !declared.contains(name) {
                idle.insert(format!("--param {name}"));
            }
        }
    }
    idle
}
