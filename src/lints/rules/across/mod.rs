//! Faults between rules, in starts other than the default one.
//!
//! Each rule has been explored alone, which gave *facts*: what one rule comes to under some values.
//! Trying every combination of all rules' values would take too long. So we look among the facts
//! for some that agree on their values and together make a fault. That start is then resolved for
//! real, and only what shows there is reported, so no finding mixes facts from different starts.

mod conflicts;
mod cycles;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::whole::{GraphFindings, resolve_all};
use crate::coder::{Input, Reading, Site, Standing};
use crate::diagnostic::{Code, When};
use crate::explore::{Explored, Explorer, Trial, too_many_starts};
use crate::order::{Link, MOST_DEPENDENCIES, Resolved};
use crate::source::Span;

/// What it costs to resolve a rule again, and each address that it selects, in units of work.
const RULE_WORK: usize = 50;
const ADDRESS_WORK: usize = 10;

/// One trial of one site.
#[derive(Clone, Copy)]
struct Fact<'a> {
    site: usize,
    trial: &'a Trial<Resolved>,
}

/// A set of starts: those that have these values.
#[derive(Clone)]
struct Choices<'a> {
    /// The inputs that are decided, also where that is for their default.
    values: BTreeMap<&'a Input, &'a Option<String>>,
    /// The start that has these values, and defaults for the rest.
    when: When,
}

struct Overlay<'a, 't> {
    explorer: &'a Explorer<'t>,
    sites: &'a [Site],
    graph: &'a mut GraphFindings,
    work: usize,
    given_up: Vec<Span>,
}

/// Adds to `graph`, and returns the rules for which the search had to stop early.
pub(super) fn search(
    explorer: &Explorer,
    sites: &[Site],
    explored: &[Explored<Resolved>],
    graph: &mut GraphFindings,
) -> Vec<Span> {
    if explored.iter().all(|all| all.trials.len() == 1) {
        return Vec::new();
    }

    // The import is one build, which is checked whole.
    let mut facts = Vec::new();
    for (site, all) in explored.iter().enumerate() {
        let starts = all.trials.iter().filter(|trial| !trial.is_forbidden() && !trial.is_import());
        facts.extend(starts.map(|trial| Fact { site, trial }));
    }

    // Cycles that are errors come first, so that no warning about the same rules hides one.
    let mut overlay = Overlay { explorer, sites, graph, work: 0, given_up: Vec::new() };
    let users = facts.iter().copied().filter(|fact| fact.trial.is_a_users());
    overlay.cycles(users.collect(), Standing::Proven);
    if facts.iter().any(Fact::has_an_assumption) {
        overlay.cycles(facts.clone(), Standing::Assumed);
    }

    overlay.conflicts(&facts);
    overlay.size(&facts);
    overlay.given_up
}

impl<'a> Fact<'a> {
    fn links(self) -> impl Iterator<Item = &'a Link> {
        self.trial.answer.links.iter().map(|link| &**link)
    }

    fn has_an_assumption(&self) -> bool {
        let is_assumed = |link: &Link| {
            link.run
                .iter()
                .chain(&link.after)
                .any(|member| link.standing(member) == Standing::Assumed)
        };
        !self.trial.is_a_users() || self.links().any(is_assumed)
    }
}

/// The links of all facts, and for each link the index of its fact.
fn links_of<'a>(facts: &[Fact<'a>]) -> (Vec<&'a Link>, Vec<usize>) {
    let each = facts.iter().enumerate();
    each.flat_map(|(index, fact)| fact.links().map(move |link| (link, index))).unzip()
}

impl<'a> Choices<'a> {
    fn none(explorer: &Explorer) -> Self {
        Self { values: BTreeMap::new(), when: explorer.base_when.clone() }
    }

    /// Whether the fact holds in some of these starts.
    fn agrees(&self, fact: &Fact) -> bool {
        fact.trial.readings.iter().all(|reading| {
            self.values.get(&reading.input).is_none_or(|value| **value == reading.value)
        })
    }

    /// Takes on the value that one of a fact's readings has.
    fn adopt(&mut self, fact: &Fact<'a>, reading: &'a Reading) {
        self.values.insert(&reading.input, &reading.value);
        if let Some(chosen) = reading.input.chosen_in(&fact.trial.when) {
            reading.input.choose_in(&mut self.when, chosen.clone());
        }
    }

    fn adopt_all(&mut self, fact: &Fact<'a>) {
        for reading in &fact.trial.readings {
            self.adopt(fact, reading);
        }
    }
}

impl Overlay<'_, '_> {
    /// Notes that only the starts with up to `covered` chosen values were searched for these facts.
    fn give_up(&mut self, facts: &[Fact], covered: usize) {
        let sites: BTreeSet<usize> = facts.iter().map(|fact| fact.site).collect();
        self.given_up.extend(sites.iter().map(|&site| self.sites[site].header()));

        if let Some(&first) = sites.first() {
            let what = "this rule, together with those that share its scripts,";
            let gap = too_many_starts(self.sites[first].header(), what, covered);
            self.graph.others.push(gap.into_note());
        }
    }

    /// Resolves the sites in a real start with the values `when`, and reports what their edges make
    /// there. Returns whether the validations allow that start without further values.
    fn confirm(&mut self, sites: &BTreeSet<usize>, when: &When) -> bool {
        let explorer = self.explorer;
        let allowed = explorer.allowed_with(when);
        for when in &allowed {
            let trials = resolve_all(explorer, sites.iter().map(|&site| &self.sites[site]), when);
            for trial in &trials {
                self.work += RULE_WORK + ADDRESS_WORK * trial.answer.size.addresses;
            }

            let possible: Vec<_> = trials.iter().filter(|trial| !trial.is_forbidden()).collect();
            if !possible.is_empty() {
                self.graph
                    .add_edges(explorer, &possible, |finding| explorer.happens(when, finding));
            }
        }
        allowed.contains(when)
    }

    /// Tries the start that takes the largest facts of the most rules, if those could add up to
    /// more dependencies than Coder allows.
    fn size(&mut self, facts: &[Fact]) {
        let mut largest: Vec<&Fact> = facts.iter().collect();
        largest.sort_by_key(|fact| Reverse(fact.trial.answer.size.largest()));

        let mut choices = Choices::none(self.explorer);
        let mut taken = BTreeSet::new();
        let mut total = 0_usize;
        for fact in largest {
            if choices.agrees(fact) && taken.insert(fact.site) {
                choices.adopt_all(fact);
                total = total.saturating_add(fact.trial.answer.size.largest());
            }
        }

        let is_known =
            self.graph.others.iter().any(|finding| finding.code == Code::TooManyDependencies);
        if total <= MOST_DEPENDENCIES || is_known {
            return;
        }

        // If the largest start is ruled out, a smaller one may still be too large.
        let allowed = self.explorer.allowed_with(&choices.when);
        let Some(when) = allowed.first() else { return self.give_up(facts, 0) };

        let trials = resolve_all(self.explorer, self.sites, when);
        self.graph.add(self.explorer, self.sites, &trials.iter().collect::<Vec<_>>());
    }
}
