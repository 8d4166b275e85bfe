//! Scripts that wait for each other through sync units, alone or together with rules.
//!
//! A *deadlock* is a group of moments that never come because each waits for another. A *stall* is the
//! shortest cycle through one deadlock, as the waits that a user would recognise:
//!
//! ```text
//! a's `start` → the unit b → b's `complete` → b begins → a rule → a ends → a's `start`
//! ```
//!
//! A wait under a condition may not happen, and two such conditions may exclude each other. So a
//! stall is reported only if it needs none of them, or just one.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::moments::{CallId, Moment, Moments, Reason};
use super::{Plan, SyncWait};
use crate::coder::{Phase, Standing};
use crate::order::Member;
use crate::scripts::sync::Participant;

/// How many conditional `want`s are each tried as the one that is made.
const TRIED_CONDITIONS: usize = 16;

/// A shortest cycle of one deadlock. It starts at a `want`, and each step's script is the next to wait.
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
        let Some(conditional) = self.conditional_waits_in_deadlocks(phase) else {
            return Vec::new();
        };

        let mut stalls = Vec::new();
        let mut reported = FxHashSet::default();

        // First with no conditional wait, and then with each one alone.
        let choices = conditional.into_iter().take(TRIED_CONDITIONS).map(Some);
        for assumed in [None].into_iter().chain(choices) {
            let holds = |reason| match reason {
                Reason::Want(wait) if assumed == Some(calls_of(&self.sync_waits[wait])) => true,
                _ => self.surely_holds(reason),
            };

            // A deadlock that was there without this wait is the same fault.
            let mut deadlocks = self.moments(phase).deadlocks(holds);
            deadlocks.retain(|deadlock| {
                self.waits_in(deadlock).all(|wait| !reported.contains(&calls_of(wait)))
            });

            for deadlock in &deadlocks {
                reported.extend(self.waits_in(deadlock).map(calls_of));
                stalls.extend(self.stall(deadlock));
            }
        }
        stalls
    }

    /// The conditional waits that are worth trying: those that are stuck if all of them happen.
    /// `None` if even then nothing is stuck.
    fn conditional_waits_in_deadlocks(&self, phase: Phase) -> Option<BTreeSet<(CallId, CallId)>> {
        let deadlocks = self.moments(phase).deadlocks(|reason| self.rule_part_exists(reason));
        if deadlocks.is_empty() {
            return None;
        }

        let waits = deadlocks.iter().flat_map(|deadlock| self.waits_in(deadlock));
        Some(waits.filter(|wait| !wait.is_sure).map(calls_of).collect())
    }

    /// Whether an edge is there whatever unknown values and conditions in the shell turn out to be.
    pub(super) fn surely_holds(&self, reason: Reason) -> bool {
        match reason {
            Reason::Want(wait) => self.sync_waits[wait].is_sure,
            _ => self.rule_part_exists(reason),
        }
    }

    /// False for an edge of a rule whose script may not exist. True for every other edge.
    fn rule_part_exists(&self, reason: Reason) -> bool {
        let (link, member) = match reason {
            Reason::Held { link, member } => (link, &self.links[link].run[member]),
            Reason::Awaited { link, member } => (link, &self.links[link].after[member]),
            _ => return true,
        };
        self.links[link].standing(member) != Standing::Maybe
    }

    fn waits_in(&self, deadlock: &Moments) -> impl Iterator<Item = &SyncWait> {
        deadlock.reasons().filter_map(|reason| match reason {
            Reason::Want(wait) => Some(&self.sync_waits[wait]),
            _ => None,
        })
    }

    fn stall(&self, deadlock: &Moments) -> Option<Stall<'_>> {
        let reasons = deadlock.shortest_cycle(|moment| matches!(moment, Moment::Unit(_)));

        // A wait for a unit is two edges: from the `start` to the unit, and on to its provider.
        // A wait by a rule shows in the edge to its `after`. The other edges stay within a script.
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
