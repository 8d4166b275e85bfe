//! Checking one template.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::{Subject, Unread, fix_reach, ignore, quotes, relocate};
use crate::coder::{Build, Template, has_scripts_together};
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic};
use crate::explore::Explorer;
use crate::lints::{self, Findings};
use crate::scripts::Coverage;
use crate::source::{Span, secrets};
use crate::workspace::{
    CONFIG_FILE, Configs, IdleNames, Levels, Selection, Settings, SettingsError, Target, Workspace,
};

/// What one template comes to.
pub(super) struct Checked {
    pub folder: PathBuf,
    pub diagnostics: Vec<Diagnostic>,
    /// What ignore comments keep out of `diagnostics`.
    pub silenced: Vec<Diagnostic>,
    /// The codes in ignore comments that another template must not call unused.
    pub needed_ignores: Vec<Span>,
    pub scripts: usize,
    pub catalogued_scripts: usize,
    pub unread: Vec<Unread>,
    pub rules: usize,
    pub unchecked_rules: usize,
    /// It has no rule, and scripts that may run at the same time.
    pub is_unordered: bool,
    /// Races were not looked for, and would be with `--advice`.
    pub lacks_advice: bool,
    pub is_partly_unread: bool,
    /// The headers of the rules that order something, which another template must not call useless.
    pub effective: Vec<Span>,
    /// The `--var` and `--param` flags that name nothing here.
    pub idle_flags: BTreeSet<String>,
    pub idle_names: Option<IdleNames>,
    pub forbidden_values: Vec<String>,
    pub secret_flags: Vec<String>,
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
            log::debug!("{}: no named file concerns it", self.shown(&target.folder));
            return None;
        }

        let (template, problems) = self.open(&tree, settings);
        self.log_reading(&template, settings);
        let mut findings = Findings::default();
        findings.extend(problems);
        let explorer = Explorer::new(&template, settings.exploration());
        let analysis = lints::run(&explorer, &|code| settings.levels.shows(code), &mut findings);
        if !is_selected && template.context.consulted().is_disjoint(&files.paths) {
            log::debug!("{}: it reads none of the named files", self.shown(&target.folder));
            return None;
        }

        let mut diagnostics =
            relocate::into_own_files(&tree, self.sources(), findings.into_diagnostics());
        fix_reach::limit_fixes(&template, settings, &mut diagnostics);
        diagnostics.iter_mut().for_each(|found| quotes::hide_secret(self.sources(), found));
        let is_partly_unread = diagnostics.iter().any(|found| found.code.leaves_unread());
        let sifted = ignore::sift(&explorer.base, settings, diagnostics, |folder| {
            selection.has_all_callers(folder)
        });

        let coverage = explorer.scripts.coverage();
        let advising = Levels { advises: true, ..settings.levels.clone() };
        let checked = Checked {
            folder: target.folder.clone(),
            scripts: coverage.read,
            catalogued_scripts: coverage.catalogued,
            unread: unread(&template, coverage),
            rules: analysis.rules.len(),
            unchecked_rules: analysis.unchecked.len(),
            is_unordered: analysis.sites.is_empty()
                && !explorer.scripts.has_seen_a_want()
                && has_scripts_together(&tree),
            lacks_advice: advising.shows(Code::MissingOrder)
                && !settings.levels.shows(Code::MissingOrder),
            is_partly_unread,
            subject: Some(Subject::new(&template, settings)),
            is_unsettled: analysis.is_unsettled,
            has_untried_variables: analysis.has_untried_variables,
            steps: explorer.steps(),
            effective: analysis.effective.into_iter().collect(),
            secret_flags: secret_flags(&template, flags),
            idle_flags: idle_flags(&explorer.base, flags),
            idle_names: settings.config.clone().map(|names| IdleNames::new(&explorer.base, names)),
            forbidden_values: explorer.base.forbidden_fixed_values(),
            diagnostics: sifted.shown,
            silenced: sifted.silenced,
            needed_ignores: sifted.needed,
        };
        self.log_outcome(&checked);
        Some(checked)
    }

    fn log_reading(&self, template: &Template, settings: &Settings) {
        if !log::log_enabled!(log::Level::Debug) {
            return;
        }
        let root = template.tree().root();
        let folder = self.shown(&root.folder);

        let files = root.files.iter().map(|&id| self.sources().get(id).path.clone());
        let files = files.chain(root.root_files.iter().map(|entry| entry.path.clone()));
        let config = settings.config.iter().map(|config| config.folder.join(CONFIG_FILE));
        for file in files.chain(config).chain(settings.variable_files.iter().cloned()) {
            log::debug!("{folder}: read {}", self.shown(&file));
        }
    }

    fn log_outcome(&self, checked: &Checked) {
        let folder = || self.shown(&checked.folder);
        for Unread { address, cause, remedy, .. } in &checked.unread {
            let remedy = remedy.as_deref().unwrap_or("see the error");
            log::debug!("{}: could not read {address}: {cause}; {remedy}", folder());
        }
        for Diagnostic { code, message, .. } in &checked.silenced {
            log::debug!("{}: a comment silences {code}: {message}", folder());
        }
        log::debug!(
            "{}: checked {} and {}: {}",
            folder(),
            count(checked.scripts + checked.catalogued_scripts, "script"),
            count(checked.rules, "rule"),
            count(checked.diagnostics.len(), "finding"),
        );
    }
}

fn unread(template: &Template, coverage: Coverage) -> Vec<Unread> {
    let tree = template.tree();
    let notes = coverage.unread.iter().map(|unread| unread.gap.clone().into_note()).collect();
    let notes = relocate::into_own_files(tree, template.sources(), notes);
    let fetchable: FxHashSet<Span> = tree.fetchable_calls().collect();

    let entries = coverage.unread.into_iter().zip(notes).map(|(unread, note)| Unread {
        template: tree.root().folder.clone(),
        address: unread.address.to_string(),
        is_module: unread.is_module,
        span: note.span,
        cause: unread.cause,
        remedy: note.help,
        is_fetchable: unread.is_module && fetchable.contains(&note.span),
    });
    entries.collect()
}

/// The flags, such as `--var token`, whose values must not be repeated.
fn secret_flags(template: &Template, flags: &Settings) -> Vec<String> {
    let (values, root) = (&template.values, template.tree().root());
    let mut secret = Vec::new();

    for name in flags.named_variables.iter().filter(|name| values.is_secret_variable(root, name)) {
        secret.push(format!("--var {name}"));
    }
    for (name, value) in
        flags.parameters.iter().filter(|(name, _)| values.is_secret_parameter(name))
    {
        if value.parse::<bool>().is_err() {
            secrets::remember(value);
            secret.push(format!("--param {name}"));
        }
    }
    secret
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
