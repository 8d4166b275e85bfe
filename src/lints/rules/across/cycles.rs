//! Cycles that only some values close.
//!
//! Lay the edges of all facts over each other, as if they held at once. A cycle of a real start is
//! a cycle there too, so it lies within one *group*: a strongly connected part of that overlay.
//! Most templates have none, and we are done.
//!
//! For a group, pick an input that its facts read, and branch on the values that they have for it,
//! and on having none of those. Each branch keeps only the facts that agree, and so has fewer edges
//! and smaller groups, or none. A group that is left when all its inputs are decided is a cycle
//! in one start.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use super::{Choices, Fact, Overlay, links_of};
use crate::coder::{Input, Standing};
use crate::{limits, order};

/// What it costs to look for groups at all, in units of work.
const BRANCH_WORK: usize = 20;

/// The facts that may hold, given the values that are decided so far.
struct Branch<'a> {
    facts: Vec<Fact<'a>>,
    choices: Choices<'a>,
    /// The sites of the first, whole group that this is a part of.
    origin: Option<Rc<BTreeSet<usize>>>,
}

impl Overlay<'_, '_> {
    /// Looks only at edges whose scripts are at least as sure as `standing`.
    pub(super) fn cycles(&mut self, facts: Vec<Fact>, standing: Standing) {
        let choices = Choices::none(self.explorer);
        let mut queue = VecDeque::from([Branch { facts, choices, origin: None }]);

        while let Some(mut branch) = queue.pop_front() {
            // Rules that are reported stay in the first groups, so that a cycle which only adds to
            // their component is known as such. After that they need no more searching.
            if branch.origin.is_some() {
                let as_error = standing == Standing::Proven;
                branch
                    .facts
                    .retain(|fact| !self.graph.has_rule(&self.sites[fact.site].header(), as_error));
            }

            for group in self.groups(&branch, standing) {
                if self.work > limits::EXPLORATION_STEPS {
                    let chosen = branch.choices.when.size() - self.explorer.base_when.size();
                    return self.give_up(&group, chosen.saturating_sub(1));
                }
                self.narrow(&group, &branch, &mut queue);
            }
        }
    }

    /// The facts of each group in a branch.
    fn groups<'f>(&mut self, branch: &Branch<'f>, standing: Standing) -> Vec<Vec<Fact<'f>>> {
        let (links, owners) = links_of(&branch.facts);
        let members: usize = links.iter().map(|link| link.run.len() + link.after.len()).sum();
        self.work += BRANCH_WORK + branch.choices.values.len() + members;

        let facts_of = |group: Vec<usize>| {
            let indexes: BTreeSet<usize> = group.into_iter().map(|link| owners[link]).collect();
            indexes.into_iter().map(|index| branch.facts[index]).collect()
        };
        order::cyclic_groups(&links, standing).into_iter().map(facts_of).collect()
    }

    /// Branches on one more input of a group, or confirms the group if all are decided.
    fn narrow<'f>(
        &mut self,
        group: &[Fact<'f>],
        from: &Branch<'f>,
        queue: &mut VecDeque<Branch<'f>>,
    ) {
        let sites = || Rc::new(group.iter().map(|fact| fact.site).collect());
        let origin = from.origin.clone().unwrap_or_else(sites);
        let Some(input) = undecided(group, &from.choices) else {
            // It takes budget to find the values that get a start past a validation.
            let is_allowed = self.confirm(&origin, &from.choices.when);
            if !is_allowed && self.explorer.is_spent() {
                self.give_up(group, 0);
            }
            return;
        };

        // A cycle that does not need this input shows with fewer values, and perhaps only with a
        // value that no fact here has, if a validation rules the others out.
        let facts = group.iter().copied().filter(|fact| !fact.trial.reads(input)).collect();
        let choices = from.choices.clone();
        self.work += group.len() + choices.values.len();
        queue.push_front(Branch { facts, choices, origin: Some(origin.clone()) });

        let mut tried = BTreeSet::new();
        for fact in group {
            let Some(reading) = fact.trial.readings.iter().find(|read| read.input == *input) else {
                continue;
            };
            if !tried.insert(&reading.value) {
                continue;
            }

            let mut choices = from.choices.clone();
            choices.adopt(fact, reading);
            self.work += group.len() + choices.values.len();

            // A default adds no value to `when`. Taking such branches first makes the first start
            // that is found for a component the one with the fewest values.
            let is_default = choices.when == from.choices.when;
            let facts = group.iter().copied().filter(|fact| choices.agrees(fact)).collect();
            let branch = Branch { facts, choices, origin: Some(origin.clone()) };
            if is_default {
                queue.push_front(branch);
            } else {
                queue.push_back(branch);
            }
        }
    }
}

fn undecided<'f>(facts: &[Fact<'f>], choices: &Choices) -> Option<&'f Input> {
    let readings = facts.iter().flat_map(|fact| &fact.trial.readings);
    readings.map(|reading| &reading.input).find(|input| !choices.values.contains_key(input))
}
