//! Checking one template.

use rustc_hash::FxHashSet;

use super::idle::{self, IdleNames};
use super::report::Summary;
use super::{Skipped, Subject, fix_reach, ignore, quotes, relocate};
use crate::coder::{Input, Template, has_scripts_together};
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic};
use crate::explore::Explorer;
use crate::lints::{self, Findings};
use crate::scripts::Coverage;
use crate::source::{Span, secrets};
use crate::workspace::{CONFIG_FILE, Levels, Selection, Settings, Target, Workspace};

/// What one template comes to, with no proof of its fixes.
pub struct Checked {
    pub subject: Subject,
    pub diagnostics: Vec<Diagnostic>,
    /// What ignore comments keep out of `diagnostics`.
    pub silenced: Vec<Diagnostic>,
    /// A start that was not tried may show more.
    pub is_unsettled: bool,
    /// So may a value of a variable.
    pub has_untried_variables: bool,
    /// The evaluation steps that the check took.
    pub steps: usize,
    pub(super) summary: Summary,
    pub(super) skipped: Vec<Skipped>,
    /// The inputs of the checks that tried only a sample of the starts.
    pub(super) sampled: Vec<Input>,
    /// The codes in ignore comments that another template must not call unused.
    pub(super) needed_ignores: Vec<Span>,
    /// The headers of the rules that order something, which another template must not call useless.
    pub(super) effective: Vec<Span>,
    pub(super) idle_names: IdleNames,
    pub(super) notices: Vec<String>,
    pub(super) secret_flags: Vec<String>,
}

/// `None` if the template is not one that the named files concern. `settings` have its
/// `.orderlint.toml` in them already.
pub fn check_template(
    workspace: &Workspace,
    target: &Target,
    selection: &Selection,
    settings: &Settings,
) -> Option<Checked> {
    let (sources, name) = (workspace.sources(), || workspace.shown(&target.folder));
    let tree = workspace.load_tree(&target.folder, settings);
    let files = &selection.files;
    let is_selected = !target.is_conditional
        || files.are_part_of(workspace, &tree)
        || settings.variable_files.iter().any(|file| files.paths.contains(file));
    if !is_selected && !files.may_be_read {
        log::debug!("{}: no named file concerns it", name());
        return None;
    }

    let (template, problems) = workspace.open(&tree, settings);
    log_reading(workspace, &template, settings);
    let mut findings = Findings::default();
    findings.extend(problems);
    let explorer = Explorer::new(&template, settings.exploration());
    let analysis = lints::run(&explorer, &|code| settings.levels.shows(code), &mut findings);
    if !is_selected && template.context.consulted().is_disjoint(&files.paths) {
        log::debug!("{}: it reads none of the named files", name());
        return None;
    }

    let (diagnostics, coverage) = (findings.into_diagnostics(), explorer.scripts.coverage());
    let skipped = skipped(&template, &coverage, &diagnostics);
    let mut diagnostics = relocate::into_own_files(&tree, sources, diagnostics);
    fix_reach::limit_fixes(&template, settings, &mut diagnostics);
    diagnostics.iter_mut().for_each(|found| quotes::hide_secret(sources, found));
    let is_partly_unread = diagnostics.iter().any(|found| found.code.leaves_unread());
    let sifted = ignore::sift(&explorer.base, settings, diagnostics, |folder| {
        selection.has_all_callers(folder)
    });

    let is_unordered = analysis.sites.is_empty()
        && !explorer.scripts.has_seen_a_want()
        && has_scripts_together(&tree);
    let lacks_advice = !settings.levels.shows(Code::MissingOrder)
        && Levels { advises: true, ..settings.levels.clone() }.shows(Code::MissingOrder);
    let summary = Summary {
        templates: 1,
        scripts: coverage.read,
        catalogued_scripts: coverage.catalogued,
        rules: analysis.rules.len(),
        unchecked_rules: analysis.unchecked.len(),
        unordered_templates: is_unordered.into(),
        unadvised_templates: (is_unordered && lacks_advice).into(),
        unread_templates: is_partly_unread.into(),
        ..Summary::default()
    };

    let checked = Checked {
        subject: Subject::new(&template, settings),
        diagnostics: sifted.shown,
        silenced: sifted.silenced,
        is_unsettled: analysis.is_unsettled,
        has_untried_variables: analysis.has_untried_variables,
        steps: explorer.steps(),
        summary,
        skipped,
        sampled: explorer.sampled(),
        needed_ignores: sifted.needed,
        effective: analysis.effective.into_iter().collect(),
        idle_names: idle::names(&explorer.base, settings),
        notices: (explorer.base.forbidden_fixed_values().iter())
            .map(|refusal| format!("in {}, {refusal}", name()))
            .collect(),
        secret_flags: secret_flags(&template, settings),
    };
    if log::log_enabled!(log::Level::Debug) {
        log_outcome(&name(), &checked);
    }
    Some(checked)
}

fn log_reading(workspace: &Workspace, template: &Template, settings: &Settings) {
    if !log::log_enabled!(log::Level::Debug) {
        return;
    }
    let root = template.tree().root();
    let files = root.files.iter().map(|&id| workspace.sources().get(id).path.clone());
    let files = files.chain(root.root_files.iter().map(|entry| entry.path.clone()));
    let config = settings.config.iter().map(|config| config.folder.join(CONFIG_FILE));
    for file in files.chain(config).chain(settings.variable_files.iter().cloned()) {
        log::debug!("{}: read {}", workspace.shown(&root.folder), workspace.shown(&file));
    }
}

fn log_outcome(folder: &str, checked: &Checked) {
    let Checked { diagnostics, silenced, summary, skipped, sampled, .. } = checked;
    for Skipped { address, cause, remedy, .. } in skipped {
        let remedy = remedy.as_deref().unwrap_or("see the error");
        log::debug!("{folder}: could not read {address}: {cause}; {remedy}");
    }
    if !sampled.is_empty() {
        let inputs = Vec::from_iter(sampled.iter().map(Input::in_words));
        log::debug!("{folder}: tried a sample of the values of {}", inputs.join(", "));
    }
    for Diagnostic { code, message, .. } in silenced {
        log::debug!("{folder}: a comment silences {code}: {message}");
    }
    let scripts = count(summary.scripts + summary.catalogued_scripts, "script");
    let (rules, findings) = (count(summary.rules, "rule"), count(diagnostics.len(), "finding"));
    log::debug!("{folder}: checked {scripts} and {rules}: {findings}");
}

fn skipped(template: &Template, coverage: &Coverage, found: &[Diagnostic]) -> Vec<Skipped> {
    let tree = template.tree();
    let mut notes = Vec::from_iter(coverage.unread.iter().map(|part| part.gap.clone().into_note()));
    let parts = coverage.unread.iter().map(|part| (&*part.address, part.is_module, &part.cause));
    let mut parts = Vec::from_iter(parts);

    // The checks of every template pass over what is past a limit, so it may not be said yet.
    let limit = template.context.first_limit.get().map(|failure| failure.diagnostic());
    if let Some(limit) = &limit
        && !notes.iter().chain(found).any(|said| said.message.ends_with(&limit.message))
    {
        notes.push(Diagnostic { help: None, ..limit.clone() });
        parts.push(("the root module", true, &limit.message));
    }

    let notes = relocate::into_own_files(tree, template.sources(), notes);
    let fetchable: FxHashSet<Span> = tree.fetchable_calls().collect();
    let entries = parts.into_iter().zip(notes).map(|((address, is_module, cause), note)| Skipped {
        template: tree.root().folder.clone(),
        address: address.into(),
        is_module,
        span: note.span,
        cause: cause.clone(),
        remedy: note.help,
        is_fetchable: is_module && fetchable.contains(&note.span),
    });
    entries.collect()
}

/// The flags, such as `--var token`, whose values must not be repeated.
fn secret_flags(template: &Template, settings: &Settings) -> Vec<String> {
    let (values, root) = (&template.values, template.tree().root());
    let variables =
        settings.named_variables.iter().filter(|name| values.is_secret_variable(root, name));
    let mut flags = Vec::from_iter(variables.map(|name| format!("--var {name}")));

    for (name, value) in &settings.parameters {
        if values.is_secret_parameter(name) && value.parse::<bool>().is_err() {
            secrets::remember(value);
            flags.push(format!("--param {name}"));
        }
    }
    flags
}
