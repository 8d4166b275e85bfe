//! What becomes of the other scripts when some fail.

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

#[derive(Clone, Copy)]
pub struct Outcome<'g> {
    pub fate: Fate,
    /// The edge by which the failure reaches the script, even if it runs all the same.
    pub cause: Option<&'g Edge>,
}

impl Graph {
    /// The outcome of each script, if each of `failing` fails when it is run.
    pub fn fail(&self, failing: &[usize]) -> Vec<Outcome<'_>> {
        let mut spread = Spread {
            graph: self,
            is_named: vec![false; self.plan.scripts.len()],
            outcomes: vec![Outcome { fate: Fate::Runs, cause: None }; self.plan.scripts.len()],
        };
        let mut waiters = vec![Vec::new(); self.plan.scripts.len()];
        self.edges.iter().for_each(|edge| waiters[edge.after].push(edge.run));
        for &script in failing {
            spread.is_named[script] = true;
            spread.outcomes[script].fate = Fate::Fails;
        }
        // Fates only get worse, so this ends on a cycle too.
        let mut pending: VecDeque<usize> = (0..self.plan.scripts.len()).collect();
        let mut is_pending = vec![true; self.plan.scripts.len()];
        while let Some(script) = pending.pop_front() {
            is_pending[script] = false;
            if spread.update(script) {
                pending.extend(
                    waiters[script]
                        .iter()
                        .filter(|&&next| !std::mem::replace(&mut is_pending[next], true)),
                );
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
        for edge in self
            .graph
            .waits_of(script)
            .iter()
            .filter(|edge| !(edge.is_cyclic && self.is_named[script]))
        {
            let known = self.outcomes[script];
            let is_news = |&fate: &Fate| {
                fate > known.fate || (known.fate == Fate::Runs && known.cause.is_none())
            };
            if let Some(fate) = self.through(edge).filter(is_news) {
                self.outcomes[script] = Outcome { fate, cause: Some(edge) };
            }
        }
        self.outcomes[script].fate > before
    }

    /// What one edge does to the script that waits. `None` if the failure does not come this way.
    fn through(&self, edge: &Edge) -> Option<Fate> {
        let fate = Some(self.outcomes[edge.after].fate).filter(|&fate| fate != Fate::Runs)?;
        let exists = self.is_named[edge.after] || self.graph.plan.scripts[edge.after].is_sure();
        let is_sure = exists && edge.doubt.is_none();
        Some(match (&edge.means, fate) {
            (Means::Rule(Some(Requires::Completion | Requires::Start)), _) => Fate::Runs,
            (Means::Rule(Some(Requires::Success)), Fate::Fails | Fate::Skipped) if is_sure => {
                Fate::Skipped
            }
            // A script whose `sync start` times out usually fails, but only its own text decides that.
            (Means::Rule(_), _) => Fate::MayBeSkipped,
            (Means::Sync { is_trapped: true, .. }, Fate::Fails) => Fate::Runs,
            // A skipped script sets no trap.
            (Means::Sync { .. }, Fate::Skipped) if is_sure => Fate::Stalls,
            (Means::Sync { .. }, _) => Fate::MayStall,
        })
    }
}
