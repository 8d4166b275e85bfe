//! Checks sync units in the default start, and in as many others as is cheap.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Verdict;
use crate::coder::{Build, Input, Site};
use crate::diagnostic::{BuildKind, Found, Gap, When};
use crate::explore::{Explorer, Trial};
use crate::limits;
use crate::lints::{Analysis, Survey};
use crate::order::{Link, Member};
use crate::source::Span;

pub fn check_sync(survey: &Survey) -> Found {
    let (explorer, analysis) = (survey.explorer, survey.rules);
    let mut found = Found::default();
    let blocks = explorer.template.sync_blocks();
    let Some(&first_block) = blocks.first() else { return found };
    let sites = rules_between(&blocks, analysis);
    let tried = Cell::new(0);
    // An answer that reads nothing leads to no further starts.
    let question = |build: &Build| match tried.replace(tried.get() + 1) {
        0..limits::SYNC_STARTS => super::check(build, &sites),
        _ => Verdict::default(),
    };
    let explored =
        explorer.explore(Rc::new(explorer.ask(explorer.base_when.clone(), question)), question);
    let mut trials = explored.trials;
    // The import runs no script either.
    trials.retain(|trial| !trial.readings.iter().any(|reading| reading.is_import_only));
    let is_cut = explored.cut_after.is_some() || tried.get() > limits::SYNC_STARTS;
    if is_cut && trials.iter().any(|trial| trial.answer.has_calls) {
        let message = "sync units depend on too many values, so they are checked only in the starts nearest the default";
        found.gaps.push(Gap::new(first_block, message).remedy("fix some values with --param"));
    }
    if trials.iter().any(|trial| trial.reads(&Input::Prebuild)) {
        trials.extend(prebuilds(explorer, &sites));
    }
    for trial in &trials {
        let missing = trial.answer.missing.iter().filter_map(|missing| {
            let finding = missing.finding.clone();
            match trials.iter().find_map(|other| other.answer.providers.get(&missing.unit)) {
                Some(_) if missing.is_conditional => None,
                Some(provider) if !trial.answer.providers.contains_key(&missing.unit) => {
                    let help = "want the unit only under the condition on which it is provided";
                    Some(finding.labels([provider.clone()]).help(help))
                }
                _ => Some(finding),
            }
        });
        let faults = trial.answer.found.faults.iter().cloned().chain(missing).collect();
        let gaps = trial.answer.found.gaps.clone();
        found.append(explorer.all_happen(&trial.when, Found { faults, gaps }));
    }
    found
}

fn prebuilds(explorer: &Explorer, sites: &[&Site]) -> Vec<Rc<Trial<Verdict>>> {
    if !explorer.explores || explorer.is_build_fixed {
        return Vec::new();
    }
    let presets = explorer.base.presets().into_iter().filter(|preset| preset.has_prebuilds);
    let trials = presets.take_while(|_| !explorer.is_spent()).map(|preset| {
        let mut when =
            When { build: BuildKind::Prebuild, parameters: preset.parameters, ..When::default() };
        let trial = explorer.ask(when.clone(), |build| super::check(build, sites));
        when.parameters.retain(|name, _| trial.reads(&Input::Parameter(name.clone())));
        Rc::new(Trial { when, ..trial })
    });
    trials.filter(|trial| !trial.is_forbidden()).collect()
}

/// The rules that, in some start, lead from one of `blocks` to one of them. No other can close a cycle with units.
fn rules_between<'a>(blocks: &[Span], analysis: &'a Analysis) -> Vec<&'a Site> {
    let sides = |side: fn(&Link) -> &[Member]| -> Vec<FxHashSet<Span>> {
        let each = analysis
            .explored
            .iter()
            .map(|all| all.trials.iter().flat_map(|trial| &trial.answer.links));
        each.map(|links| links.flat_map(|it| side(it)).map(|member| member.script.header).collect())
            .collect()
    };
    let (run, after) = (sides(|link| &link.run), sides(|link| &link.after));
    let (forward, backward) = (reached(blocks, &run, &after), reached(blocks, &after, &run));
    let sites = analysis.sites.iter().enumerate();
    sites
        .filter(|(index, _)| forward.contains(index) && backward.contains(index))
        .map(|(_, site)| site)
        .collect()
}

/// The rules, by index, that a walk from `blocks` enters by their `from` sides and leaves by their `to` sides.
fn reached(blocks: &[Span], from: &[FxHashSet<Span>], to: &[FxHashSet<Span>]) -> FxHashSet<usize> {
    let mut entered: FxHashMap<Span, Vec<usize>> = FxHashMap::default();
    for (rule, side) in from.iter().enumerate() {
        side.iter().for_each(|block| entered.entry(*block).or_default().push(rule));
    }
    let (mut rules, mut pending) = (FxHashSet::default(), blocks.to_vec());
    while let Some(block) = pending.pop() {
        for rule in entered.remove(&block).into_iter().flatten().filter(|rule| rules.insert(*rule))
        {
            pending.extend(&to[rule]);
        }
    }
    rules
}
