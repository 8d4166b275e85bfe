//! `invalid-script`: a script that the provider refuses, in a template that orders its scripts.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::coder::{Build, Input, Refusal, RefusedScript, SCRIPT, may_be_refused};
use crate::diagnostic::{BuildKind, Code, Diagnostic, Found, Gap, Label, When};
use crate::explore::{Explored, Explorer, Trial};
use crate::lints::Survey;
use crate::scripts::sync::Units;
use crate::source::Span;
use crate::terraform::{Declaration, Mode, NodeId, Tree};

pub fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let tree = explorer.template.tree();
    let mut found = Found::default();
    if survey.rules.sites.is_empty() && explorer.template.sync_blocks().is_empty() {
        return found;
    }

    let unorderable = unorderable_scripts(survey);
    for (node, module) in tree.modules() {
        for script in module.of_kind(Mode::Resource, SCRIPT).filter(|it| may_be_refused(it)) {
            // The catalogue does not hold `cron`.
            let may_never_run = !unorderable.contains(&script.block.header)
                && !tree.node(node).provenance.is_catalogued;

            // Terraform validates a constant `timeout` even where the script has no instance.
            for refused in explorer.validation().refused_scripts(node, script) {
                if let Refusal::Timeout | Refusal::TimeoutType = refused.refusal {
                    found.faults.push(finding(tree, node, &refused));
                }
            }

            let explored = every_build(explorer, |build| build.refused_scripts(node, script));
            found.gaps.extend(untried_flags(explorer, &explored, script));

            for trial in explored.trials {
                let is_created = !trial.is_import() && trial.when.build != BuildKind::Stop;
                for refused in &trial.answer {
                    let is_reported = match refused.refusal {
                        Refusal::Timeout | Refusal::TimeoutType => true,
                        Refusal::BlocksLogin => is_created,
                        Refusal::NeverRuns => is_created && may_never_run,
                    };
                    if is_reported {
                        let fault = if_it_exists(finding(tree, node, refused), refused);
                        found.faults.extend(explorer.attribute(&trial, fault));
                    }
                }
            }
        }
    }

    // Reading scripts is slow, so that is left until there is something to report.
    if !found.is_empty() && survey.rules.sites.is_empty() && !has_sync_calls(survey) {
        return Found::default();
    }
    found
}

/// The starts, and the stop build and the prebuilds if the question tells them from starts.
fn every_build<T>(explorer: &Explorer, question: impl Fn(&Build) -> T) -> Explored<T> {
    let mut explored = explorer.explore_all(&question);
    if explorer.is_build_fixed {
        return explored;
    }

    // The import plans this one.
    if explorer.explores && explored.reads(&Input::Transition) {
        let stop = When { build: BuildKind::Stop, ..When::default() };
        explored.trials.push(Rc::new(explorer.ask(stop, &question)));
    }
    if !explored.reads(&Input::Prebuild) {
        return explored;
    }

    for mut when in explorer.prebuilds().take_while(|_| !explorer.is_spent()) {
        let trial = explorer.ask(when.clone(), &question);
        if !trial.is_forbidden() {
            when.parameters.retain(|name, _| trial.reads(&Input::Parameter(name.clone())));
            explored.trials.push(Rc::new(Trial { when, ..trial }));
        }
    }
    explored
}

/// Where the tried values do not settle whether a script blocks login. The rules that select
/// a script note its other flags, and arithmetic in a `timeout` is too common for a note.
fn untried_flags<T>(explorer: &Explorer, explored: &Explored<T>, script: &Declaration) -> Vec<Gap> {
    let is_computed = |name| script.value(name).is_some_and(|expr| !expr.references().is_empty());
    if is_computed("timeout") || !is_computed("start_blocks_login") {
        return Vec::new();
    }
    explorer.gaps(explored, script.block.header, &script.address)
}

/// The headers of the scripts that have `unorderable-script`, which says that they never run.
fn unorderable_scripts(survey: &Survey) -> FxHashSet<Span> {
    let trials = survey.rules.explored.iter().flat_map(|all| &all.trials);
    let faults = trials.flat_map(|trial| &trial.answer.found.faults);
    faults.filter(|it| it.code == Code::UnorderableScript).filter_map(|it| it.subject).collect()
}

fn has_sync_calls(survey: &Survey) -> bool {
    let question = |build: &Build| Units::new(&build.participants().all).uses().next().is_some();
    survey.explorer.explore_all(question).trials.iter().any(|trial| trial.answer)
}

fn finding(tree: &Tree, node: NodeId, refused: &RefusedScript) -> Diagnostic {
    let (fault, help) = match refused.refusal {
        Refusal::Timeout => {
            ("has a `timeout` below 1", "leave `timeout` out, or make it `null`, for no limit")
        }
        Refusal::TimeoutType => {
            ("has a `timeout` that is no number", "write it in seconds, as in `timeout = 300`")
        }
        Refusal::BlocksLogin => (
            "has `start_blocks_login` without `run_on_start`, so every start fails",
            "remove `start_blocks_login`, or give it the same condition as `run_on_start`",
        ),
        Refusal::NeverRuns => (
            "has none of `run_on_start`, `run_on_stop` and `cron`, so every start fails",
            "set one of them, or leave the script out with `count = 0`",
        ),
    };

    let address = refused.instance.declaration.as_ref().map_or("", |script| &script.address);
    let origin = refused.origin.filter(|origin| !refused.span.contains(*origin));
    let finding = Diagnostic::new(Code::InvalidScript, refused.span, format!("{address} {fault}"))
        .labels(origin.map(|origin| Label::new(origin, "the value comes from here")))
        .labels(tree.call_labels(node))
        .help(help);

    match &tree.node(node).provenance.assumed {
        Some(release) => finding.assuming(release),
        None => finding,
    }
}

fn if_it_exists(finding: Diagnostic, refused: &RefusedScript) -> Diagnostic {
    let Some(condition) = &refused.instance.condition else { return finding };
    finding
        .related(condition.span, format!("unknown: {}", condition.unknown.cause.reason))
        .assuming("that what depends on an unknown value exists")
}
