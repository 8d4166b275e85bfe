//! What some scripts wait for, directly or not.

use std::collections::VecDeque;

use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::moments::{Moment, Moments, Reason};
use super::{Means, Plan};
use crate::coder::Phase;
use crate::limits;

/// Which waits count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    /// Only those that need no unknown to go their way. That the scripts which are asked about
    /// exist is taken for granted.
    Sure,
    Possible,
    /// The possible ones along which a failure holds the waiting script back.
    Failure,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("following the waits takes more than {} steps", limits::PLAN_STEPS)]
pub struct TooMuchWork;

/// The scripts that some others wait for.
pub struct Reach<'p> {
    plan: &'p Plan,
    moments: &'p Moments,
    /// The edge by which each moment was first reached. Those that the search began at have none.
    came_by: FxHashMap<NodeIndex, Option<EdgeIndex>>,
    /// The edge by which each script was first waited for.
    scripts: FxHashMap<usize, EdgeIndex>,
}

/// One direct wait in a chain.
pub struct Hop {
    pub run: usize,
    pub after: usize,
    /// The name of the sync unit, unless a rule makes the wait.
    pub unit: Option<String>,
}

impl Plan {
    /// All that any of `scripts` waits for. All questions to one plan share a budget.
    pub fn prerequisites(
        &self,
        phase: Phase,
        scripts: &[usize],
        follow: Follow,
    ) -> Result<Reach<'_>, TooMuchWork> {
        Reach::new(self, self.moments(phase), scripts, follow)
    }

    /// Whether any of `scripts` may wait for a script that `is_sought`. The search ends at the
    /// first.
    pub fn may_wait_for(
        &self,
        phase: Phase,
        scripts: &[usize],
        is_sought: impl Fn(usize) -> bool,
    ) -> Result<bool, TooMuchWork> {
        let reach = Reach::until(self, self.moments(phase), scripts, Follow::Possible, &is_sought)?;
        Ok(reach.scripts().any(is_sought))
    }

    /// The work that questions have cost so far.
    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    /// Counts work before it is done.
    pub fn charge(&self, steps: usize) -> Result<(), TooMuchWork> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::PLAN_STEPS { Err(TooMuchWork) } else { Ok(()) }
    }

    /// The script that an edge of the moments waits for, if it leads from one script to another.
    fn awaited_by(&self, reason: Reason, target: Moment) -> Option<usize> {
        match (reason, target) {
            (Reason::Awaited { .. }, Moment::Begins(script) | Moment::Ends(script)) => Some(script),
            (Reason::Proposed, Moment::Ends(script)) => Some(script),
            (Reason::Provider { unit, provider }, _) => {
                Some(self.units[unit].providers[provider].script)
            }
            _ => None,
        }
    }

    fn follows(&self, reason: Reason, follow: Follow, asked: &FxHashSet<usize>) -> bool {
        let exists = |script: usize| asked.contains(&script) || self.scripts[script].is_sure();

        match (reason, follow) {
            (Reason::Provider { unit, provider }, _) => {
                let unit = &self.units[unit];
                let one = &unit.providers[provider];
                let is_shared = || unit.has_provider_beside(one.script, one.script);
                one.is_named
                    && match follow {
                        Follow::Sure => !is_shared(),
                        Follow::Possible => true,
                        Follow::Failure => !one.outlasts_failure,
                    }
            }
            (Reason::Held { link, .. }, Follow::Failure) => {
                Means::Rule(self.links[link].requires).spreads_failure()
            }
            (Reason::Held { link, member }, Follow::Sure) => {
                let link = &self.links[link];
                link.condition.is_none()
                    && self.index_of(&link.run[member].script).is_some_and(exists)
            }
            (Reason::Want(wait), Follow::Sure) => {
                self.sync_waits[wait].is_sure && exists(self.sync_waits[wait].script)
            }
            _ => true,
        }
    }
}

impl<'p> Reach<'p> {
    pub(super) fn new(
        plan: &'p Plan,
        moments: &'p Moments,
        from: &[usize],
        follow: Follow,
    ) -> Result<Self, TooMuchWork> {
        Self::until(plan, moments, from, follow, &|_| false)
    }

    /// A breadth-first search in which only a wait for another script counts as a step, so that
    /// each script is first reached by a shortest chain. It ends at a script that `is_sought`.
    fn until(
        plan: &'p Plan,
        moments: &'p Moments,
        from: &[usize],
        follow: Follow,
        is_sought: &dyn Fn(usize) -> bool,
    ) -> Result<Self, TooMuchWork> {
        plan.charge(from.len())?;
        let asked: FxHashSet<usize> = from.iter().copied().collect();
        let mut reach =
            Self { plan, moments, came_by: FxHashMap::default(), scripts: FxHashMap::default() };

        let ends = from.iter().filter_map(|&script| moments.node(Moment::Ends(script)));
        let mut pending: VecDeque<_> = ends.map(|node| (node, None)).collect();
        let mut edges = Vec::new();
        while let Some((node, came_by)) = pending.pop_front() {
            if reach.came_by.contains_key(&node) {
                continue;
            }
            reach.came_by.insert(node, came_by);

            // petgraph lists a node's newest edge first.
            edges.extend(moments.graph.edges(node));
            plan.charge(edges.len())?;
            edges.retain(|edge| plan.follows(*edge.weight(), follow, &asked));

            let awaited = |edge: EdgeIndex, target: NodeIndex| {
                plan.awaited_by(moments.graph[edge], moments.graph[target])
            };
            for edge in edges.iter().filter(|edge| awaited(edge.id(), edge.target()).is_none()) {
                pending.push_front((edge.target(), Some(edge.id())));
            }
            for edge in edges.drain(..).rev() {
                if let Some(script) = awaited(edge.id(), edge.target()) {
                    reach.scripts.entry(script).or_insert(edge.id());
                    if is_sought(script) {
                        return Ok(reach);
                    }
                    pending.push_back((edge.target(), Some(edge.id())));
                }
            }
        }
        Ok(reach)
    }

    pub fn has(&self, script: usize) -> bool {
        self.scripts.contains_key(&script)
    }

    /// In no particular order.
    pub fn scripts(&self) -> impl Iterator<Item = usize> {
        self.scripts.keys().copied()
    }

    /// A shortest chain of waits that ends at `script`. It is empty if the script is not reached.
    pub fn chain(&self, script: usize) -> Vec<Hop> {
        let graph = &self.moments.graph;
        let ends_of = |edge| graph.edge_endpoints(edge);
        let before = |edge: &EdgeIndex| self.came_by[&ends_of(*edge)?.0];
        let mut edges: Vec<_> =
            std::iter::successors(self.scripts.get(&script).copied(), before).collect();
        edges.reverse();

        // A wait is two edges: one into a rule or a unit, and one out of it.
        let mut hops = Vec::new();
        let mut waiting = None;
        for edge in edges {
            let Some((from, to)) = ends_of(edge) else { continue };
            match (graph[edge], graph[from]) {
                (Reason::Held { .. } | Reason::Proposed, Moment::Begins(run)) => {
                    waiting = Some((run, None));
                }
                (Reason::Want(wait), _) => {
                    let wait = &self.plan.sync_waits[wait];
                    waiting = Some((wait.script, Some(wait.wanted.shown())));
                }
                (reason, _) => {
                    if let Some(after) = self.plan.awaited_by(reason, graph[to])
                        && let Some((run, unit)) = waiting.take()
                        && run != after
                    {
                        hops.push(Hop { run, after, unit });
                    }
                }
            }
        }
        hops
    }
}
