//! Scripts that wait for each other through sync units, alone or together with rules.

use rustc_hash::FxHashSet;

use super::moments::{CallId, Moment, Moments, Reason};
use super::{Plan, SyncWait};
use crate::coder::sync::Participant;
use crate::coder::{Phase, Standing};
use crate::order::Member;

/// How many conditional `want`s are each tried as the one that is made.
const TRIED_CONDITIONS: usize = 16;

/// A shortest cycle of one knot. It starts at a `want`, and each step's script is the next to wait.
pub struct Stall<'p> {
    pub cycle: Vec<Stuck<'p>>,
}

/// One wait in a stall.
pub enum Stuck<'p> {
    OnUnit { wait: &'p SyncWait, provider: &'p Participant },
    OnRule(&'p Member),
}

impl Plan {
    /// Cycles of rules alone are left out: Coder refuses those, and `cycle` reports them.
    pub fn stalls(&self, phase: Phase) -> Vec<Stall<'_>> {
        // With every conditional call made, these are all the waits that can be stuck.
        let knots = self.moments(phase).knots(|reason| self.rule_part_exists(reason));
        let mut conditional: Vec<_> = knots
            .iter()
            .flat_map(|knot| self.waits_in(knot))
            .filter(|wait| !wait.is_sure)
            .map(calls_of)
            .collect();
        conditional.sort_unstable();
        conditional.dedup();
        if knots.is_empty() {
            return Vec::new();
        }

        // Two conditions may exclude each other, so a stall may rest on one at most.
        let choices = conditional.into_iter().take(TRIED_CONDITIONS).map(Some);
        let mut stalls = Vec::new();
        let mut reported = FxHashSet::default();
        for made in [None].into_iter().chain(choices) {
            let holds = |reason| match reason {
                Reason::Want(wait) if made == Some(calls_of(&self.sync_waits[wait])) => true,
                _ => self.surely_holds(reason),
            };

            let mut knots = self.moments(phase).knots(holds);
            knots.retain(|knot| self.waits_in(knot).all(|it| !reported.contains(&calls_of(it))));
            for knot in &knots {
                reported.extend(self.waits_in(knot).map(calls_of));
                stalls.extend(self.stall(knot));
            }
        }
        stalls
    }

    /// Whether an edge is there whatever unknown values and conditions in the shell turn out to be.
    pub(super) fn surely_holds(&self, reason: Reason) -> bool {
        match reason {
            Reason::Want(wait) => self.sync_waits[wait].is_sure,
            _ => self.rule_part_exists(reason),
        }
    }

    fn rule_part_exists(&self, reason: Reason) -> bool {
        let (link, member) = match reason {
            Reason::Held { link, member } => (link, &self.links[link].run[member]),
            Reason::Awaited { link, member } => (link, &self.links[link].after[member]),
            _ => return true,
        };
        self.links[link].standing(member) != Standing::Maybe
    }

    fn waits_in(&self, knot: &Moments) -> impl Iterator<Item = &SyncWait> {
        knot.reasons().filter_map(|reason| match reason {
            Reason::Want(wait) => Some(&self.sync_waits[wait]),
            _ => None,
        })
    }

    fn stall(&self, knot: &Moments) -> Option<Stall<'_>> {
        let reasons = knot.shortest_cycle(|moment| matches!(moment, Moment::Unit(_)));

        let mut cycle = Vec::new();
        for (&reason, &next) in reasons.iter().zip(reasons.iter().cycle().skip(1)) {
            match (reason, next) {
                (Reason::Want(wait), Reason::Provider { unit, provider }) => {
                    let (participant, _) = self.units[unit].providers[provider].call;
                    let provider = &self.participants[participant];
                    cycle.push(Stuck::OnUnit { wait: &self.sync_waits[wait], provider });
                }
                (Reason::Awaited { link, member }, _) => {
                    cycle.push(Stuck::OnRule(&self.links[link].after[member]));
                }
                _ => {}
            }
        }

        // Start at the `want` that is written first, so that every build reports the same place.
        let wants = cycle.iter().enumerate().filter_map(|(index, stuck)| match stuck {
            Stuck::OnUnit { wait, .. } => Some((wait.want, index)),
            Stuck::OnRule(_) => None,
        });
        let (_, earliest) = wants.min()?;
        cycle.rotate_left(earliest);
        Some(Stall { cycle })
    }
}

/// Waits that the same two calls make are made together or not at all.
fn calls_of(wait: &SyncWait) -> (CallId, CallId) {
    (wait.want, wait.start)
}
