//! Edges that two rules declare with different requirements, under some values only.
//!
//! A conflict takes just two facts. So among those that claim one edge, we look for a pair that
//! differs in its requirement and agrees on its values. If a validation rules the start of that
//! pair out, we look for the next.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Choices, Fact, Overlay, links_of};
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
    /// The pairs of sites that need no further witness.
    settled: BTreeSet<[usize; 2]>,
    ruled_out: BTreeSet<When>,
}

/// The facts that surely declare one edge.
struct Contest<'f> {
    /// By which of the two requirements they have.
    sides: [Vec<Fact<'f>>; 2],
    claimants: Rc<BTreeSet<usize>>,
}

impl Overlay<'_, '_> {
    pub(super) fn conflicts(&mut self, facts: &[Fact]) {
        let Some(contests) = contests(facts) else { return self.give_up(facts, 0) };

        let mut witnesses = Witnesses::default();
        loop {
            for contest in &contests {
                self.find_witnesses(contest, &mut witnesses);
            }

            let ruled_out = witnesses.ruled_out.len();
            self.confirm_witnesses(&mut witnesses);
            if witnesses.ruled_out.len() == ruled_out {
                return;
            }
            if self.explorer.is_spent() {
                return self.give_up(facts, 0);
            }
        }
    }

    fn find_witnesses(&mut self, contest: &Contest, witnesses: &mut Witnesses) {
        let [same, others] = &contest.sides;
        for &fact in same {
            witnesses.work += 1 + others.len();
            if witnesses.work > limits::EXPLORATION_STEPS {
                return self.give_up(&[fact], 0);
            }
            witnesses.pair(Choices::none(self.explorer), fact, others, &contest.claimants);
        }
    }

    fn confirm_witnesses(&mut self, witnesses: &mut Witnesses) {
        // The default start has been checked.
        let explorer = self.explorer;
        let best = std::mem::take(&mut witnesses.best);
        let unchecked = best.into_iter().filter(|(_, choices)| choices.when != explorer.base_when);

        for (sites, witness) in unchecked.take(limits::STARTS) {
            if self.confirm(&witness.claimants, &witness.when) {
                witnesses.settled.insert(sites);
            } else {
                witnesses.ruled_out.insert(witness.when);
            }
        }
    }
}

/// `None` if there are too many edges to look through.
fn contests<'f>(facts: &[Fact<'f>]) -> Option<Vec<Contest<'f>>> {
    let (links, owners) = links_of(facts);
    let mut contests = Vec::new();

    for claims in order::contested_edges(&links)? {
        let mut sides = [Vec::new(), Vec::new()];
        for claim in claims.iter().filter(|claim| links[claim.link].condition.is_none()) {
            let differs = links[claim.link].requires != links[claims[0].link].requires;
            sides[usize::from(differs)].push(facts[owners[claim.link]]);
        }

        let claimants = claims.iter().map(|claim| facts[owners[claim.link]].site).collect();
        contests.push(Contest { sides, claimants: Rc::new(claimants) });
    }
    Some(contests)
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
            if self.settled.contains(&sites) || self.ruled_out.contains(&both.when) {
                continue;
            }
            if self.best.get(&sites).is_none_or(|known| cost(&both.when) < cost(&known.when)) {
                self.best.insert(sites, Witness { when: both.when, claimants: claimants.clone() });
            }
        }
    }
}
