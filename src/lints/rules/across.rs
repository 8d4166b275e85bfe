//! Faults between rules, in starts other than the default one.
//!
//! Each rule has been explored alone. Here we look for trials of different rules that agree on their inputs and
//! together make a fault. Whatever is reported is then found again in the one start that they describe, so no
//! finding mixes facts from different starts.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::too_many_starts;
use super::whole::{GraphFindings, resolve_all};
use crate::coder::{Input, Site, Standing};
use crate::diagnostic::{Gap, When};
use crate::explore::{Explored, Explorer, Trial};
use crate::limits;
use crate::order::{
    Link, MOST_DEPENDENCIES, Resolved, {self},
};
use crate::source::Span;

/// One trial of one site.
#[derive(Clone, Copy)]
struct Fact<'a> {
    site: usize,
    trial: &'a Trial<Resolved>,
}

/// A set of starts: those that have these values.
#[derive(Clone)]
struct Choices<'a> {
    values: BTreeMap<&'a Input, &'a Option<String>>,
    when: When,
}

/// A part of the search for cycles.
struct Branch<'a> {
    facts: Vec<Fact<'a>>,
    choices: Choices<'a>,
    /// The sites of the tangle that this is part of.
    tangle: Option<Rc<BTreeSet<usize>>>,
}

struct Search<'a, 't> {
    explorer: &'a Explorer<'t>,
    sites: &'a [Site],
    graph: &'a mut GraphFindings,
    work: usize,
    unchecked: Vec<Span>,
}

/// Returns the rules for which the search had to stop early.
pub(super) fn search(
    explorer: &Explorer,
    sites: &[Site],
    explored: &[Explored<Resolved>],
    graph: &mut GraphFindings,
) -> Vec<Span> {
    if explored.iter().all(|all| all.trials.len() == 1) {
        return Vec::new();
    }
    let is_possible = |trial: &&Rc<Trial<Resolved>>| {
        !trial.is_forbidden() && trial.readings.iter().all(|reading| !reading.is_import_only)
    };
    let facts = explored.iter().enumerate().flat_map(|(site, all)| {
        all.trials.iter().filter(is_possible).map(move |trial| Fact { site, trial })
    });
    let facts: Vec<Fact> = facts.collect();
    let mut search = Search { explorer, sites, graph, work: 0, unchecked: Vec::new() };
    search.cycles(
        facts.iter().copied().filter(|fact| fact.trial.is_a_users()).collect(),
        Standing::Proven,
    );
    let has_assumption = |link: &Link| {
        link.run.iter().chain(&link.after).any(|member| link.standing(member) == Standing::Assumed)
    };
    if facts.iter().any(|fact| {
        !fact.trial.is_a_users() || fact.trial.answer.links.iter().any(|it| has_assumption(it))
    }) {
        search.cycles(facts.clone(), Standing::Assumed);
    }
    search.conflicts(&facts);
    search.size(&facts);
    search.unchecked
}

impl<'a> Choices<'a> {
    fn agrees(&self, fact: &Fact) -> bool {
        fact.trial.readings.iter().all(|reading| {
            self.values.get(&reading.input).is_none_or(|value| **value == reading.value)
        })
    }

    /// Takes on the value that a trial has for an input.
    fn adopt(&mut self, trial: &'a Trial<Resolved>, input: &'a Input, value: &'a Option<String>) {
        self.values.insert(input, value);
        input
            .chosen_in(&trial.when)
            .into_iter()
            .for_each(|chosen| input.choose_in(&mut self.when, chosen.clone()));
    }

    fn adopt_all(&mut self, fact: &Fact<'a>) {
        fact.trial
            .readings
            .iter()
            .for_each(|reading| self.adopt(fact.trial, &reading.input, &reading.value));
    }
}

impl Search<'_, '_> {
    fn no_choices<'f>(&self) -> Choices<'f> {
        Choices { values: BTreeMap::new(), when: self.explorer.base_when.clone() }
    }

    fn give_up(&mut self, facts: &[Fact], covered: usize) {
        let rules: BTreeSet<usize> = facts.iter().map(|fact| fact.site).collect();
        self.unchecked.extend(rules.iter().map(|&site| self.sites[site].header()));
        let note = |&first: &usize| {
            too_many_starts(
                self.sites[first].header(),
                "this rule, together with those that share its scripts,",
                covered,
            )
        };
        self.graph.others.extend(rules.first().map(note).map(Gap::into_note));
    }

    /// Resolves the sites in one real start, and reports what their edges make there.
    fn confirm(&mut self, sites: impl Iterator<Item = usize>, when: &When) {
        let explorer = self.explorer;
        let trials = resolve_all(explorer, sites.map(|site| &self.sites[site]), when);
        self.work +=
            trials.iter().map(|trial| 50 + 10 * trial.answer.size.addresses).sum::<usize>();
        let possible: Vec<_> = trials.iter().filter(|trial| !trial.is_forbidden()).collect();
        if !possible.is_empty() {
            self.graph.add_edges(explorer, &possible, |finding| explorer.happens(when, finding));
        }
    }

    /// Decides one input at a time, and drops a branch as soon as its edges could make no cycle even all together.
    /// Branches with fewer chosen values go first, so the first start found for a knot has the fewest.
    fn cycles(&mut self, facts: Vec<Fact>, standing: Standing) {
        let mut queue =
            VecDeque::from([Branch { facts, choices: self.no_choices(), tangle: None }]);
        while let Some(Branch { mut facts, choices, tangle }) = queue.pop_front() {
            // Reported rules stay in the first tangles, so that a cycle that only adds to their knot is known as such.
            let is_reported = |fact: &Fact| {
                self.graph.has_rule(&self.sites[fact.site].header(), standing == Standing::Proven)
            };
            facts.retain(|fact| tangle.is_none() || !is_reported(fact));
            let owned = facts.iter().enumerate().flat_map(|(index, fact)| {
                fact.trial.answer.links.iter().map(move |link| (index, &**link))
            });
            let (owners, links): (Vec<usize>, Vec<&Link>) = owned.unzip();
            self.work += 20
                + choices.values.len()
                + links.iter().map(|link| link.run.len() + link.after.len()).sum::<usize>();
            for group in order::tangles(&links, standing) {
                let members: BTreeSet<usize> = group.into_iter().map(|link| owners[link]).collect();
                let members: Vec<Fact> = members.into_iter().map(|index| facts[index]).collect();
                if self.work > limits::EXPLORATION_STEPS {
                    return self.give_up(
                        &members,
                        (choices.when.size() - self.explorer.base_when.size()).saturating_sub(1),
                    );
                }
                let tangle = tangle
                    .clone()
                    .unwrap_or_else(|| Rc::new(members.iter().map(|fact| fact.site).collect()));
                let mut readings = members.iter().flat_map(|fact| &fact.trial.readings);
                let Some(input) = readings
                    .find(|reading| !choices.values.contains_key(&reading.input))
                    .map(|reading| &reading.input)
                else {
                    self.confirm(tangle.iter().copied(), &choices.when);
                    continue;
                };
                let mut tried = BTreeSet::new();
                for fact in &members {
                    let Some(reading) =
                        fact.trial.readings.iter().find(|reading| reading.input == *input)
                    else {
                        continue;
                    };
                    if tried.insert(&reading.value) {
                        let mut narrower = choices.clone();
                        narrower.adopt(fact.trial, input, &reading.value);
                        self.work += members.len() + narrower.values.len();
                        let is_default = narrower.when == choices.when;
                        let branch = Branch {
                            facts: members
                                .iter()
                                .copied()
                                .filter(|fact| narrower.agrees(fact))
                                .collect(),
                            choices: narrower,
                            tangle: Some(tangle.clone()),
                        };
                        if is_default { queue.push_front(branch) } else { queue.push_back(branch) }
                    }
                }
            }
        }
    }

    fn conflicts(&mut self, facts: &[Fact]) {
        let (owners, links): (Vec<&Fact>, Vec<&Link>) = facts
            .iter()
            .flat_map(|fact| fact.trial.answer.links.iter().map(move |link| (fact, &**link)))
            .unzip();
        let Some(edges) = order::contested_edges(&links) else { return self.give_up(facts, 0) };
        // For each pair of sites, the start that shows their conflict best: a user's, and with the fewest values.
        let mut best: FxHashMap<[usize; 2], (When, Rc<BTreeSet<usize>>)> = FxHashMap::default();
        let cost = |when: &When| (!when.variables.is_empty(), when.size());
        let mut work = 0;
        for claims in edges {
            let claimants = Rc::new(
                claims.iter().map(|claim| owners[claim.link].site).collect::<BTreeSet<_>>(),
            );
            let by_requirement = claims
                .iter()
                .map(|claim| claim.link)
                .filter(|&link| links[link].condition.is_none());
            let (earlier, others): (Vec<usize>, Vec<usize>) = by_requirement
                .partition(|&link| links[link].requires == links[claims[0].link].requires);
            for &first in &earlier {
                let mut choices = self.no_choices();
                choices.adopt_all(owners[first]);
                work += 1 + others.len();
                if work > limits::EXPLORATION_STEPS {
                    self.give_up(&[*owners[first]], 0);
                    break;
                }
                for second in
                    others.iter().map(|&link| owners[link]).filter(|second| choices.agrees(second))
                {
                    let mut both = choices.clone();
                    both.adopt_all(second);
                    work += both.values.len();
                    let sites =
                        [owners[first].site.min(second.site), owners[first].site.max(second.site)];
                    if best.get(&sites).is_none_or(|(known, _)| cost(&both.when) < cost(known)) {
                        best.insert(sites, (both.when, claimants.clone()));
                    }
                }
            }
        }
        // The default start has been checked.
        let pairs: BTreeMap<_, _> =
            best.into_iter().filter(|(_, (when, _))| *when != self.explorer.base_when).collect();
        for (when, claimants) in pairs.into_values().take(limits::STARTS) {
            self.confirm(claimants.iter().copied(), &when);
        }
    }

    /// Tries the start that takes the largest trials of the most rules, if those could add up to too much.
    fn size(&mut self, facts: &[Fact]) {
        let mut largest: Vec<&Fact> = facts.iter().collect();
        largest.sort_by_key(|fact| std::cmp::Reverse(fact.trial.answer.size.largest()));
        let (mut choices, mut taken, mut total) = (self.no_choices(), BTreeSet::new(), 0_usize);
        for fact in largest {
            if choices.agrees(fact) && taken.insert(fact.site) {
                choices.adopt_all(fact);
                total = total.saturating_add(fact.trial.answer.size.largest());
            }
        }
        if total > MOST_DEPENDENCIES
            && !self
                .graph
                .others
                .iter()
                .any(|known| known.code == crate::diagnostic::Code::TooManyDependencies)
        {
            let trials = resolve_all(self.explorer, self.sites.iter(), &choices.when);
            self.graph.add(self.explorer, self.sites, &trials.iter().collect::<Vec<_>>());
        }
    }
}
