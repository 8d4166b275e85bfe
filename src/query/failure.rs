//! What becomes of the other scripts when some fail.
//!
//! <https://github.com/coder/coder/blob/main/docs/admin/templates/extending-templates/script-ordering.md>

use std::collections::VecDeque;

use super::{Edge, Graph, Means, Requires};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Runs,
    MayStall,
    /// `coder exp sync start` waits for a unit until it times out.
    Stalls,
    MayBeSkipped,
    Fails,
    Skipped,
}

impl Fate {
    const ALL: [Self; 6] =
        [Self::Runs, Self::MayStall, Self::Stalls, Self::MayBeSkipped, Self::Fails, Self::Skipped];
}

#[derive(Clone, Copy)]
pub struct Outcome<'g> {
    pub fate: Fate,
    /// The edge by which the failure reaches the script, even if it runs all the same.
    pub cause: Option<&'g Edge>,
}

impl Graph {
    /// The outcome of each script, if each of `failing` fails when it is run.
    pub fn fail(&self, failing: &[usize]) -> Vec<Outcome<'_>> {
        let count = self.plan.scripts.len();
        let mut spread = Spread {
            graph: self,
            is_named: vec![false; count],
            outcomes: vec![Outcome { fate: Fate::Runs, cause: None }; count],
        };
        for &script in failing {
            spread.is_named[script] = true;
            spread.outcomes[script].fate = Fate::Fails;
        }

        let mut waiters = vec![Vec::new(); count];
        for edge in &self.edges {
            waiters[edge.after].push(edge.run);
        }

        // Fates only get worse, so this ends on a cycle too.
        let mut pending: VecDeque<usize> = (0..count).collect();
        let mut is_pending = vec![true; count];
        while let Some(script) = pending.pop_front() {
            is_pending[script] = false;
            if !spread.update(script) {
                continue;
            }

            for &waiter in &waiters[script] {
                if !is_pending[waiter] {
                    is_pending[waiter] = true;
                    pending.push_back(waiter);
                }
            }
        }
        spread.outcomes
    }
}

struct Spread<'g> {
    graph: &'g Graph,
    is_named: Vec<bool>,
    outcomes: Vec<Outcome<'g>>,
}

impl Spread<'_> {
    /// Returns whether the script's fate got worse.
    fn update(&mut self, script: usize) -> bool {
        let before = self.outcomes[script].fate;

        for edge in self.graph.waits_of(script) {
            // A script that was named fails. Its own failure must not come round and skip it.
            if edge.is_cyclic && self.is_named[script] {
                continue;
            }
            let (fate, is_named) = (self.outcomes[edge.after].fate, self.is_named[edge.after]);
            let Some(fate) = self.graph.through(edge, fate, is_named) else { continue };

            let known = self.outcomes[script];
            if fate > known.fate || (known.fate == Fate::Runs && known.cause.is_none()) {
                self.outcomes[script] = Outcome { fate, cause: Some(edge) };
            }
        }
        self.outcomes[script].fate > before
    }
}

impl Graph {
    /// For each script, the worst that its failure does to one of `victims`. This is `fail` for
    /// every script at once, worked backward from the victims.
    pub(super) fn threats_to(&self, victims: &[usize]) -> Vec<Fate> {
        // By script and by its own fate, the fate that follows for a victim.
        let mut effects = vec![[Fate::Runs; Fate::ALL.len()]; self.plan.scripts.len()];
        for &victim in victims {
            effects[victim] = Fate::ALL;
        }

        let mut pending = victims.to_vec();
        while let Some(script) = pending.pop() {
            for edge in self.waits_of(script) {
                let before = effects[edge.after];
                for fate in Fate::ALL {
                    let Some(next) = self.through(edge, fate, fate == Fate::Fails) else {
                        continue;
                    };
                    effects[edge.after][fate as usize] =
                        effects[script][next as usize].max(before[fate as usize]);
                }
                if effects[edge.after] != before {
                    pending.push(edge.after);
                }
            }
        }
        effects.iter().map(|effects| effects[Fate::Fails as usize]).collect()
    }

    /// What one edge does to the script that waits, if the other has this `fate`. `None` if no
    /// failure comes this way. A script that the user names is taken to exist.
    fn through(&self, edge: &Edge, fate: Fate, is_named: bool) -> Option<Fate> {
        if fate == Fate::Runs {
            return None;
        }

        let exists = is_named || self.plan.scripts[edge.after].is_sure();
        let is_sure = exists && edge.doubt.is_none();
        Some(match (&edge.means, fate) {
            (Means::Rule(Some(Requires::Completion | Requires::Start)), _) => Fate::Runs,
            (Means::Rule(Some(Requires::Success)), Fate::Fails | Fate::Skipped) if is_sure => {
                Fate::Skipped
            }
            // A script whose `sync start` times out usually fails, but only its own text decides
            // that.
            (Means::Rule(_), _) => Fate::MayBeSkipped,
            (Means::Sync { is_trapped: true, .. }, Fate::Fails) => Fate::Runs,
            // A skipped script sets no trap.
            (Means::Sync { .. }, Fate::Skipped) if is_sure => Fate::Stalls,
            (Means::Sync { .. }, _) => Fate::MayStall,
        })
    }
}
