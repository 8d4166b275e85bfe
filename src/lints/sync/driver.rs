//! Checks sync units in each start, and says what only several starts together can tell.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Missing, Verdict};
use crate::coder::{Build, Site};
use crate::diagnostic::{Diagnostic, Found, Gap};
use crate::explore::{Builds, Effort, Explored, Explorer, Trial};
use crate::lints::{Analysis, Survey};
use crate::order::{Link, Member};
use crate::scripts::sync::Participant;
use crate::source::Span;

pub fn check_sync(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let mut found = Found::default();
    let blocks = explorer.scripts.sync_blocks(explorer.template);
    let Some(&first_block) = blocks.first() else { return found };

    let sites = rules_between(&blocks, survey.rules);
    let question = |build: &Build| super::check(explorer.scripts.inventory(build), &sites);

    // A module has many switches, and the templates that call it are checked with their own values.
    let trials = &if explorer.template.is_lone_module() {
        vec![Rc::new(explorer.ask(explorer.base_when.clone(), question))]
    } else {
        let explored = explorer.search(Builds::Running, Effort::Thorough, question);
        let has_calls = explored.trials.iter().any(|trial| trial.answer.has_calls);

        if explored.cut_after.is_some() && has_calls {
            let message = "sync units depend on too many values, so they are checked only in the \
                           starts nearest the default";
            found.gaps.push(Gap::new(first_block, message).remedy("fix some values with --param"));
        } else if let Some(text) = text_whose_units_vary(&explored.trials) {
            found.gaps.extend(explorer.gaps(&explored, text.text.argument, &text.address));
        } else if has_calls && untried_values_may_stall(explorer, &explored, question) {
            found.gaps.extend(explorer.gaps(&explored, first_block, "the order of sync units"));
        }
        explored.trials
    };

    for trial in trials {
        let mut own = found_in(trial, trials);

        // What it does not know, the trials that follow from it do.
        if explorer.is_provisional(trial) {
            own.gaps.clear();
        }
        found.append(explorer.all_happen(&trial.when, own));
    }
    found
}

fn found_in(trial: &Trial<Verdict>, trials: &[Rc<Trial<Verdict>>]) -> Found {
    let mut found = trial.answer.found.clone();
    found.faults.extend(trial.answer.missing.iter().filter_map(|unit| judge(unit, trial, trials)));
    found
}

/// Whether a test on a parameter, such as `cpu * 1024 < 8192`, would bring another fault if a value
/// that was not tried turned it around.
fn untried_values_may_stall(
    explorer: &Explorer,
    explored: &Explored<Verdict>,
    question: impl Fn(&Build) -> Verdict,
) -> bool {
    let faults = |Explored { trials, .. }: &Explored<Verdict>| -> FxHashSet<_> {
        let all = trials.iter().flat_map(|trial| found_in(trial, trials).faults);
        all.map(|fault| fault.identity()).collect()
    };
    explored.untried_parameters().next().is_some() && {
        let when = explorer.base_when.clone();
        let supposed = explorer.suppose(when, explored, Effort::Thorough, question);
        supposed.is_none_or(|supposed| !faults(&supposed).is_subset(&faults(explored)))
    }
}

/// A text that names other units in one start than in another. Most values in a script have no
/// bearing on its units, and then it does not matter that not all of them were tried.
fn text_whose_units_vary(trials: &[Rc<Trial<Verdict>>]) -> Option<&Participant> {
    let mut first_seen = FxHashMap::default();
    for text in trials.iter().flat_map(|trial| &trial.answer.participants) {
        let first: &Participant = first_seen.entry(&text.address).or_insert(text.as_ref());
        if !Rc::ptr_eq(&first.calls, &text.calls) && !unit_names(first).eq(unit_names(text)) {
            return Some(text);
        }
    }
    None
}

fn unit_names(text: &Participant) -> impl Iterator<Item = &Vec<String>> {
    let names = text.calls.all.iter().flat_map(|call| call.wanted.iter().chain([&call.unit]));
    names.map(|name| &name.pieces)
}

/// The finding for a unit that is missing in `trial`, given which other starts have it.
fn judge(
    missing: &Missing,
    trial: &Trial<Verdict>,
    trials: &[Rc<Trial<Verdict>>],
) -> Option<Diagnostic> {
    let finding = missing.finding.clone();
    match trials.iter().find_map(|other| other.answer.providers.get(&missing.unit)) {
        // The name is no slip, and the `want` may be made only where the unit exists.
        Some(_) if missing.is_conditional => None,
        Some(provider) if !trial.answer.providers.contains_key(&missing.unit) => {
            let help = "want the unit only under the condition on which it is provided";
            Some(finding.labels([provider.clone()]).help(help))
        }
        _ => Some(finding),
    }
}

/// The rules that, in some start, lead from one of `blocks` to one of them. No other can close a
/// cycle with units.
fn rules_between<'a>(blocks: &[Span], analysis: &'a Analysis) -> Vec<&'a Site> {
    let run = selected_blocks(analysis, |link| &link.run);
    let after = selected_blocks(analysis, |link| &link.after);
    let forward = reached(blocks, &run, &after);
    let backward = reached(blocks, &after, &run);

    let sites = analysis.sites.iter().enumerate();
    let between = sites.filter(|(rule, _)| forward.contains(rule) && backward.contains(rule));
    between.map(|(_, site)| site).collect()
}

/// For each rule, the blocks of the scripts that one of its sides selects in any start.
fn selected_blocks(analysis: &Analysis, side: fn(&Link) -> &[Member]) -> Vec<FxHashSet<Span>> {
    let of_rules = analysis.explored.iter().map(|explored| {
        let links = explored.trials.iter().flat_map(|trial| &trial.answer.links);
        links.flat_map(|link| side(link)).map(|member| member.script.header).collect()
    });
    of_rules.collect()
}

/// The rules, by index, that a walk from `blocks` enters by their `from` sides and leaves by their
/// `to` sides.
fn reached(blocks: &[Span], from: &[FxHashSet<Span>], to: &[FxHashSet<Span>]) -> FxHashSet<usize> {
    let mut entered: FxHashMap<Span, Vec<usize>> = FxHashMap::default();
    for (rule, side) in from.iter().enumerate() {
        for block in side {
            entered.entry(*block).or_default().push(rule);
        }
    }

    let mut rules = FxHashSet::default();
    let mut pending = blocks.to_vec();
    while let Some(block) = pending.pop() {
        for rule in entered.remove(&block).unwrap_or_default() {
            if rules.insert(rule) {
                pending.extend(&to[rule]);
            }
        }
    }
    rules
}
