//! Edges that two rules declare with different requirements, under some values only.
//!
//! A conflict takes just two facts. So among those that claim one edge, we look for a pair that
//! differs in its requirement and agrees on its values.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Choices, Fact, Search, links_of};
use crate::diagnostic::When;
use crate::{limits, order};

/// A start in which two sites conflict.
struct Witness {
    when: When,
    /// All sites that claim the edge, in any start.
    claimants: Rc<BTreeSet<usize>>,
}

/// The best witness for each pair of sites, and the work that finding them has taken.
#[derive(Default)]
struct Witnesses {
    best: BTreeMap<[usize; 2], Witness>,
    work: usize,
}

impl Search<'_, '_> {
    pub(super) fn conflicts(&mut self, facts: &[Fact]) {
        let (links, owners) = links_of(facts);
        let Some(edges) = order::contested_edges(&links) else { return self.give_up(facts, 0) };

        let mut witnesses = Witnesses::default();
        for claims in edges {
            let claimants = Rc::new(claims.iter().map(|it| facts[owners[it.link]].site).collect());

            // The claims that surely hold, by whether they require what the first claim does.
            let mut same = Vec::new();
            let mut others = Vec::new();
            for claim in claims.iter().filter(|claim| links[claim.link].condition.is_none()) {
                let is_same = links[claim.link].requires == links[claims[0].link].requires;
                let side = if is_same { &mut same } else { &mut others };
                side.push(facts[owners[claim.link]]);
            }

            for fact in same {
                witnesses.work += 1 + others.len();
                if witnesses.work > limits::EXPLORATION_STEPS {
                    self.give_up(&[fact], 0);
                    break;
                }
                witnesses.pair(Choices::none(self.explorer), fact, &others, &claimants);
            }
        }

        // The default start has been checked.
        let explorer = self.explorer;
        let found = witnesses.best.into_values().filter(|it| it.when != explorer.base_when);
        for witness in found.take(limits::STARTS) {
            self.confirm(&witness.claimants, &witness.when);
        }
    }
}

impl Witnesses {
    /// Pairs `first` with each of `others` that can hold in the same start.
    fn pair<'f>(
        &mut self,
        mut choices: Choices<'f>,
        first: Fact<'f>,
        others: &[Fact<'f>],
        claimants: &Rc<BTreeSet<usize>>,
    ) {
        // A user's start is best, and then the one with the fewest values.
        let cost = |when: &When| (!when.variables.is_empty(), when.size());

        choices.adopt_all(&first);
        for second in others.iter().filter(|second| choices.agrees(second)) {
            let mut both = choices.clone();
            both.adopt_all(second);
            self.work += both.values.len();

            let sites = [first.site.min(second.site), first.site.max(second.site)];
            if self.best.get(&sites).is_none_or(|known| cost(&both.when) < cost(&known.when)) {
                self.best.insert(sites, Witness { when: both.when, claimants: claimants.clone() });
            }
        }
    }
}
