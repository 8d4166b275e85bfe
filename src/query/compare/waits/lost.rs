//! The waits that one order has and another lacks, without those that follow from each other.
//!
//! A wait is lost only if some direct wait on its path is, so the direct ones that differ are all
//! that need asking about. An unchanged order costs no search at all.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::order::{Name, Order};
use crate::order::plan::{Edge, Follow, Means, TooMuchWork};
use crate::query::{Phase, Requires};

/// `run` waits for the script that `edge` leads to.
pub(super) struct Lost<'o> {
    pub run: Name,
    pub after: Name,
    /// Its last step, which starts at another script than `run` if that one is gone.
    pub edge: &'o Edge,
    /// Every step spreads a failure.
    pub needs_success: bool,
}

pub(super) struct Losses<'a> {
    pub from: &'a Order,
    /// `None` if the template is not on that side.
    pub to: Option<&'a Order>,
    pub follow: Follow,
    /// The scripts that `to` no longer has. Their own waits go with them, and count only as a way
    /// by which others waited.
    pub gone: &'a FxHashSet<Name>,
}

impl<'a> Losses<'a> {
    pub fn find(&self) -> Result<Vec<Lost<'a>>, TooMuchWork> {
        // On a cycle each wait implies all others, so none would be left to report.
        let has_cycle = self.from.edges.iter().any(|edge| edge.is_cyclic);

        let mut lost = Vec::new();
        for &(phase, run) in self.from.waits.keys().filter(|(_, run)| !self.gone.contains(run)) {
            let waits = self.nearest_waits(phase, run)?;
            let mut own = self.lacking(phase, run, &waits)?;

            if !own.is_empty() && waits.len() > 1 && !has_cycle {
                let implied = self.implied(phase, run, &waits)?;
                own.retain(|after| !implied.contains(after));
            }
            lost.extend(waits.into_values().filter(|wait| own.contains(&wait.after)));
        }
        Ok(lost)
    }

    /// The direct waits of `run`, and those that it has by way of scripts that are gone.
    fn nearest_waits(
        &self,
        phase: Phase,
        run: Name,
    ) -> Result<IndexMap<Name, Lost<'a>>, TooMuchWork> {
        let mut waits: IndexMap<Name, Lost> = IndexMap::new();
        let mut pending = vec![(run, true)];

        while let Some((waiter, has_needed_success)) = pending.pop() {
            for edge in self.from.direct(phase, waiter, self.follow) {
                self.from.plan.charge(1)?;
                let after = self.from.names[edge.after];
                if after == run || waits.contains_key(&after) {
                    continue;
                }

                let needs_success = has_needed_success && edge.means.spreads_failure();
                waits.insert(after, Lost { run, after, edge, needs_success });
                if self.gone.contains(&after) {
                    pending.push((after, needs_success));
                }
            }
        }

        // Of the scripts that are gone, only those that it waited for itself are news.
        waits.retain(|after, wait| {
            !self.gone.contains(after) || self.from.names[wait.edge.run] == run
        });
        Ok(waits)
    }

    /// Those of `waits` that the other order does not have, directly or not.
    fn lacking(
        &self,
        phase: Phase,
        run: Name,
        waits: &IndexMap<Name, Lost>,
    ) -> Result<FxHashSet<Name>, TooMuchWork> {
        let mut lacking: FxHashSet<Name> = waits.keys().copied().collect();
        let Some(to) = self.to else { return Ok(lacking) };

        for edge in to.direct(phase, run, self.follow) {
            lacking.remove(&to.names[edge.after]);
        }
        if !lacking.is_empty() {
            let awaited = to.awaited(phase, [run], self.follow)?;
            lacking.retain(|after| !awaited.contains(after));
        }
        Ok(lacking)
    }

    /// What `run` also waits for by way of its other prerequisites. If it loses one of those, it
    /// has lost a nearer wait too, or one of them has, and that is the change to report.
    fn implied(
        &self,
        phase: Phase,
        run: Name,
        waits: &IndexMap<Name, Lost>,
    ) -> Result<FxHashSet<Name>, TooMuchWork> {
        let ways =
            waits.values().filter(|wait| !self.gone.contains(&wait.after) && awaits_end(wait.edge));
        let implied = self.from.awaited(phase, ways.map(|wait| wait.after), self.follow)?;

        // Scripts that take turns through sync units reach each other without a cycle.
        Ok(if implied.contains(&run) { FxHashSet::default() } else { implied })
    }
}

/// Whether it surely waits for all that its prerequisite waits for. A unit may be completed early.
fn awaits_end(edge: &Edge) -> bool {
    match edge.means {
        Means::Rule(requires) => requires != Some(Requires::Start),
        Means::Sync { is_trapped, .. } => is_trapped,
    }
}
