//! Runs the lints over templates, merges what they find, and applies ignore comments. Knows nothing
//! of terminals.

mod fix_reach;
mod fixed;
mod idle;
mod ignore;
mod merge;
mod quotes;
mod relocate;
mod report;
mod since;
mod subject;
mod template;

use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

pub use fixed::{Applied, Change, Fixed, Version};
pub use ignore::narrow_ignores;
pub use report::{Finding, Report, Skipped};
pub use since::Baseline;
pub use subject::Subject;
pub use template::check_template;

use crate::diagnostic::words::count;
use crate::source::Span;
use crate::workspace::{Configs, Selection, Settings, Workspace, in_parallel};

/// Each template lays `flags` over its own `.orderlint.toml`.
pub fn run(workspace: &Workspace, selection: &Selection, flags: &Settings) -> Report {
    let progress = &workspace.progress;
    progress.templates_checked.store(0, Ordering::Relaxed);
    progress.templates.store(selection.templates.len(), Ordering::Relaxed);
    log::debug!("the paths select up to {}", count(selection.templates.len(), "template"));

    let configs = Configs::new(workspace, flags);
    let outcomes = in_parallel(&selection.templates, |target| {
        let check = |settings: &Settings| check_template(workspace, target, selection, settings);
        let outcome = match configs.settings_for(&target.folder) {
            Ok(settings) => Ok(check(&settings)),
            // The flags alone tell whether the named files concern the template.
            Err(_) if target.is_conditional && check(flags).is_none() => Ok(None),
            Err(error) => Err(error.to_string()),
        };
        progress.templates_checked.fetch_add(1, Ordering::Relaxed);
        outcome
    });

    let mut report = Report {
        failures: selection.failures.clone(),
        notices: selection.notices.clone(),
        ..Report::default()
    };
    let mut checked = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(template) => checked.extend(template),
            Err(failure) if report.failures.contains(&failure) => {}
            Err(failure) => report.failures.push(failure),
        }
    }

    report.findings = merge::across_templates(workspace.sources(), &mut checked);
    let found = report.findings.len();
    hide_excluded(workspace, &configs, &mut report.findings);
    let silenced = merge::count_silenced(workspace.sources(), &checked);
    report.summary.ignored = silenced + found - report.findings.len();
    report.summary.excluded_paths = selection.excluded;

    let mut idle_names = Vec::new();
    for template in checked {
        report.summary.add(template.summary);
        report.skipped.extend(template.skipped);
        if !template.sampled.is_empty() {
            report.sampled.push((template.subject.folder.clone(), template.sampled));
        }
        report.secret_flags.extend(template.secret_flags);
        report.notices.extend(template.notices);
        report.subjects.push(template.subject);
        idle_names.push(template.idle_names);
    }
    idle::add_notices(workspace, selection, idle_names.iter(), &mut report);
    report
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
