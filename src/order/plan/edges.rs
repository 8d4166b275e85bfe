//! A plan as direct waits between whole scripts.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::moments::Reason;
use crate::coder::{Phase, Requires};
use crate::eval::Unknown;
use crate::order::{MOST_DEPENDENCIES, Member};
use crate::source::Span;

/// `run` waits for `after`.
pub struct Edge {
    pub run: usize,
    pub after: usize,
    pub phase: Phase,
    pub means: Means,
    /// Why it may not hold, even if both scripts exist.
    pub doubt: Option<Rc<str>>,
    /// The `after` selector, or where the `want` names the unit.
    pub span: Span,
    /// The link that it belongs to. Sync edges have none.
    pub link: Option<usize>,
    /// It lies on a cycle that needs no unknown to go its way.
    pub is_cyclic: bool,
}

/// By what means one script waits for another.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Means {
    /// `None` if `requires` is not known.
    Rule(Option<Requires>),
    Sync {
        /// A stand-in if its name is a secret.
        unit: Rc<str>,
        /// The unit is completed from an `EXIT` trap.
        is_trapped: bool,
        /// The unit is completed whichever commands of its script fail.
        outlasts_failure: bool,
    },
}

impl Means {
    /// Whether a failure of the prerequisite may hold the waiting script back.
    pub fn spreads_failure(&self) -> bool {
        match self {
            Self::Rule(requires) => matches!(requires, Some(Requires::Success) | None),
            Self::Sync { outlasts_failure, .. } => !outlasts_failure,
        }
    }

    pub fn unit(&self) -> Option<&Rc<str>> {
        match self {
            Self::Rule(_) => None,
            Self::Sync { unit, .. } => Some(unit),
        }
    }
}

/// For each edge of the moments that lies in a deadlock, the deadlock's phase and number.
#[derive(Default)]
struct Deadlocks(FxHashMap<Reason, (Phase, usize)>);

impl Deadlocks {
    fn has_both(&self, one: Reason, other: Reason) -> bool {
        self.0.get(&one).is_some_and(|deadlock| self.0.get(&other) == Some(deadlock))
    }
}

impl Plan {
    /// Every edge, by the script that waits. There is one for each of `pairs`, so look at that
    /// first.
    pub fn edges(&self) -> Vec<Edge> {
        let deadlocks = self.deadlocks();
        let mut edges = self.rule_edges(&deadlocks);
        edges.extend(self.sync_edges_among(&deadlocks));

        // Of equal edges the surest stays, and then the first. Rules that conflict give one edge,
        // as they do in Coder.
        let identity = |edge: &Edge| (edge.run, edge.after, edge.phase, edge.means.unit().cloned());
        edges.sort_by_key(|edge| {
            (identity(edge), edge.doubt.is_some(), edge.means == Means::Rule(None))
        });
        edges.dedup_by(|later, kept| {
            let is_equal = identity(later) == identity(kept);
            kept.is_cyclic |= is_equal && later.is_cyclic;
            is_equal
        });
        edges
    }

    /// Only the edges that sync calls make, once for each two scripts and unit.
    pub fn sync_edges(&self) -> Vec<Edge> {
        let mut edges = self.sync_edges_among(&self.deadlocks());
        let mut seen = FxHashSet::default();
        edges.retain(|edge| seen.insert((edge.run, edge.after, edge.phase, edge.means.clone())));
        edges
    }

    /// What the scripts for which `is_ours` is true wait for directly, and what waits for them. It
    /// costs the sum of each rule's sides.
    pub fn neighbours(&self, is_ours: impl Fn(usize) -> bool) -> [Vec<(usize, Means)>; 2] {
        let mut found = [Vec::new(), Vec::new()];
        let mut add = |run: &[usize], after: &[usize], means: &Means| {
            for (found, (near, far)) in found.iter_mut().zip([(run, after), (after, run)]) {
                if near.iter().any(|&script| is_ours(script)) {
                    found.extend(far.iter().map(|&script| (script, means.clone())));
                }
            }
        };

        for link in &self.links {
            let (run, after) = (self.indexes_of(&link.run), self.indexes_of(&link.after));
            add(&run, &after, &Means::Rule(link.requires));
        }
        for edge in self.sync_edges() {
            add(&[edge.run], &[edge.after], &edge.means);
        }
        found
    }

    pub(super) fn indexes_of(&self, side: &[Member]) -> Vec<usize> {
        side.iter().filter_map(|member| self.index_of(&member.script)).collect()
    }

    fn deadlocks(&self) -> Deadlocks {
        let mut deadlocks = Deadlocks::default();
        for phase in Phase::BOTH {
            let found = self.moments(phase).deadlocks(|reason| self.surely_holds(reason));
            for (number, deadlock) in found.iter().enumerate() {
                deadlocks.0.extend(deadlock.reasons().map(|reason| (reason, (phase, number))));
            }
        }
        deadlocks
    }

    fn rule_edges(&self, deadlocks: &Deadlocks) -> Vec<Edge> {
        let mut edges = Vec::new();

        for (index, link) in self.links.iter().enumerate() {
            let doubt =
                link.condition.as_ref().map(|condition| Rc::from(why_unknown(&condition.unknown)));
            let waiting = self.indexes_of(&link.run);

            for (member, after) in self.indexes_of(&link.after).into_iter().enumerate() {
                let awaited = Reason::Awaited { link: index, member };
                let span = link.after[member].selector;

                edges.extend(waiting.iter().enumerate().map(|(member, &run)| Edge {
                    run,
                    after,
                    phase: link.phase,
                    means: Means::Rule(link.requires),
                    doubt: doubt.clone(),
                    span,
                    link: Some(index),
                    is_cyclic: deadlocks.has_both(Reason::Held { link: index, member }, awaited),
                }));
            }
        }
        edges
    }

    fn sync_edges_among(&self, deadlocks: &Deadlocks) -> Vec<Edge> {
        let mut edges = Vec::new();

        for (index, wait) in self.sync_waits.iter().enumerate() {
            let unit = &self.units[wait.unit];
            let name: Rc<str> = wait.wanted.shown().into();
            let trapping = unit.scripts_that(|provider| provider.is_trapped);
            let outlasting = unit.scripts_that(|provider| provider.outlasts_failure);

            for (number, provider) in unit.providers.iter().enumerate() {
                if !provider.is_named || provider.script == wait.script {
                    continue;
                }
                if edges.len() == MOST_DEPENDENCIES {
                    return edges;
                }

                let doubt = if !wait.is_sure {
                    Some("the sync call depends on a condition")
                } else if unit.has_provider_beside(provider.script, wait.script) {
                    Some(
                        "several scripts provide the unit, and the first to complete it ends the wait",
                    )
                } else {
                    None
                };
                let provided = Reason::Provider { unit: wait.unit, provider: number };
                let means = Means::Sync {
                    unit: name.clone(),
                    is_trapped: trapping.contains(&provider.script),
                    outlasts_failure: outlasting.contains(&provider.script),
                };

                edges.push(Edge {
                    run: wait.script,
                    after: provider.script,
                    phase: wait.phase,
                    means,
                    doubt: doubt.map(Rc::from),
                    span: wait.span,
                    link: None,
                    is_cyclic: deadlocks.has_both(Reason::Want(index), provided),
                });
            }
        }
        edges
    }
}

impl super::Script {
    /// Why it may not exist.
    pub fn doubt(&self) -> Option<&str> {
        self.instance.condition.as_ref().map(|condition| why_unknown(&condition.unknown))
    }
}

fn why_unknown(unknown: &Unknown) -> &str {
    if unknown.cause.reason.is_empty() { "an error hides a value" } else { &unknown.cause.reason }
}
