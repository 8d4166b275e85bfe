//! Runs the lints over templates, merges what they find, and applies ignore comments. Knows nothing
//! of terminals.

mod fix_reach;
mod fix_subject;
mod fixed;
mod ignore;
mod merge;
mod quotes;
mod relocate;
mod report;
mod since;
mod template;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

pub use fix_subject::Subject;
pub use fixed::{Applied, Change, Fixed, Version};
pub use ignore::narrow_ignores;
pub use report::{Finding, Report, Unread};
pub use since::Baseline;

use crate::diagnostic::words::count;
use crate::source::Span;
use crate::workspace::{Configs, Selection, Settings, Workspace, idle_name_notices, in_parallel};
use template::Checked;

impl Workspace {
    #[cfg(any(test, feature = "dev"))]
    pub fn check(&self, paths: &[std::path::PathBuf], settings: &Settings) -> Report {
        self.check_selection(self.select(paths, settings), settings)
    }

    /// `settings` are the flags, which each template lays over its own `.orderlint.toml`.
    pub fn check_selection(&self, selection: Selection, settings: &Settings) -> Report {
        self.progress.templates_checked.store(0, Ordering::Relaxed);
        self.progress.templates.store(selection.templates.len(), Ordering::Relaxed);

        log::debug!("the paths select up to {}", count(selection.templates.len(), "template"));

        let configs = Configs::new(self, settings);
        let outcomes = in_parallel(&selection.templates, |target| {
            let checked = self.check_configured(target, &selection, &configs, settings);
            self.progress.templates_checked.fetch_add(1, Ordering::Relaxed);
            checked
        });

        let mut report = Report {
            failures: selection.failures.clone(),
            notices: selection.notices.clone(),
            ..Report::default()
        };
        report.summary.excluded_paths = selection.excluded;

        let mut checked = Vec::new();
        for outcome in outcomes.into_iter().flatten() {
            match outcome.map_err(|error| error.to_string()) {
                Ok(template) => checked.push(template),
                Err(failure) if report.failures.contains(&failure) => {}
                Err(failure) => report.failures.push(failure),
            }
        }

        for template in &checked {
            self.add_to_report(template, &mut report);
        }
        for flag in flags_idle_everywhere(&checked) {
            report.notices.push(format!("{flag} names nothing in the templates that were checked"));
            // It may be a sensitive variable's name, misspelled.
            report.secret_flags.extend(flag.starts_with("--var ").then_some(flag));
        }
        let idle_names = checked.iter().filter_map(|template| template.idle_names.as_ref());
        report.notices.extend(idle_name_notices(self, &selection, idle_names));

        let silenced = merge::count_silenced(self.sources(), &checked);
        report.subjects = checked.iter_mut().filter_map(|one| one.subject.take()).collect();
        report.findings = merge::across_templates(self.sources(), checked);
        let found = report.findings.len();
        hide_excluded(self, &configs, &mut report.findings);
        report.summary.ignored = silenced + found - report.findings.len();
        report
    }

    /// Adds all that a template comes to but its findings, which are merged with the others'.
    fn add_to_report(&self, template: &Checked, report: &mut Report) {
        let summary = &mut report.summary;
        summary.templates += 1;
        summary.scripts += template.scripts;
        summary.catalogued_scripts += template.catalogued_scripts;
        summary.rules += template.rules;
        summary.unchecked_rules += template.unchecked_rules;
        summary.unordered_templates += usize::from(template.is_unordered);
        summary.unadvised_templates += usize::from(template.is_unordered && template.lacks_advice);
        summary.unread_templates += usize::from(template.is_partly_unread);

        report.unread.extend(template.unread.iter().cloned());
        report.secret_flags.extend(template.secret_flags.iter().cloned());
        for refusal in &template.forbidden_values {
            report.notices.push(format!("in {}, {refusal}", self.shown(&template.folder)));
        }
    }
}

/// The `--var` and `--param` flags that name nothing in any of the templates.
fn flags_idle_everywhere(templates: &[Checked]) -> BTreeSet<String> {
    let Some((first, others)) = templates.split_first() else { return BTreeSet::new() };

    let mut flags = first.idle_flags.clone();
    flags.retain(|flag| others.iter().all(|other| other.idle_flags.contains(flag)));
    flags
}

/// Drops the findings and fixes in excluded files, which a template that is checked has read all
/// the same.
fn hide_excluded(workspace: &Workspace, configs: &Configs, findings: &mut Vec<Finding>) {
    let mut known = FxHashMap::default();
    let mut is_excluded = |span: Span| {
        *known.entry(span.file).or_insert_with(|| {
            let path = &workspace.sources().get(span.file).path;
            path.is_absolute() && configs.excludes(path, false)
        })
    };

    findings.retain_mut(|Finding { diagnostic, .. }| {
        diagnostic.fix.take_if(|fix| fix.edits.iter().any(|edit| is_excluded(edit.span)));
        !is_excluded(diagnostic.span)
    });
}
