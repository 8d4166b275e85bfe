//! What waits for what in one phase of one start, directly or not.

use std::rc::Rc;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ordered;
use crate::coder::{Phase, Script, Standing};
use crate::eval::Evaluator;

/// How much we know of a wait, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wait {
    Sure,
    /// It may not exist, or it is a sync unit's, during which the waiting script's own timeout already runs.
    Loose,
    /// It exists once our advice is taken.
    Advised,
}

/// Edges lead from what waits to what it waits for, through a junction, so that a rule costs the sum of its sides.
#[derive(Default)]
pub(super) struct Waits {
    graph: DiGraph<Option<Rc<Script>>, Wait>,
    nodes: FxHashMap<usize, NodeIndex>,
}

/// Scripts that run one after another.
pub(super) struct Chain<'a> {
    pub seconds: u64,
    /// The first to run comes first.
    pub scripts: Vec<&'a Script>,
}

impl Waits {
    pub fn new(ordered: &Ordered, phase: Phase) -> Self {
        let mut waits = Self::default();
        for script in
            ordered.scripts.iter().filter(|script| script.phases().any(|own| own == phase))
        {
            waits.node(script);
        }
        for link in ordered
            .rules
            .iter()
            .flat_map(|(_, resolved)| &resolved.links)
            .filter(|link| link.phase == phase)
        {
            let [run, after] =
                [&link.run, &link.after].map(|side| side.iter().map(|member| &member.script));
            waits.add(run, after, if link.condition.is_none() { Wait::Sure } else { Wait::Loose });
        }
        for edge in ordered.syncs.iter().filter(|edge| edge.phase == phase) {
            // An agent's own script is no `Script`, but a wait can lead through it.
            let [run, after] = [&edge.run, &edge.after].map(|end| {
                *waits.nodes.entry(end.instance.id).or_insert_with(|| waits.graph.add_node(None))
            });
            waits.graph.add_edge(run, after, Wait::Loose);
        }
        waits
    }

    fn node(&mut self, script: &Rc<Script>) -> NodeIndex {
        *self
            .nodes
            .entry(script.instance.id)
            .or_insert_with(|| self.graph.add_node(Some(script.clone())))
    }

    pub fn add<'a>(
        &mut self,
        run: impl IntoIterator<Item = &'a Rc<Script>>,
        after: impl IntoIterator<Item = &'a Rc<Script>>,
        wait: Wait,
    ) {
        let junction = self.graph.add_node(None);
        let wait = |script: &Script| {
            if script.standing() == Standing::Maybe { wait.max(Wait::Loose) } else { wait }
        };
        for script in run {
            let node = self.node(script);
            self.graph.add_edge(node, junction, wait(script));
        }
        for script in after {
            let node = self.node(script);
            self.graph.add_edge(junction, node, wait(script));
        }
    }

    /// Whether any of `run` waits for any of `after`, by waits that are no less certain than `least`.
    pub fn connects(
        &self,
        evaluator: &Evaluator,
        run: &[Rc<Script>],
        after: &[Rc<Script>],
        least: Wait,
    ) -> bool {
        let node = |script: &Rc<Script>| self.nodes.get(&script.instance.id).copied();
        let mut pending: Vec<NodeIndex> = run.iter().filter_map(node).collect();
        let (mut reached, mut steps) = (FxHashSet::default(), run.len() + after.len());
        while let Some(from) = pending.pop() {
            let edges = self
                .graph
                .edges(from)
                .inspect(|_| steps += 1)
                .filter(|edge| *edge.weight() <= least);
            pending.extend(edges.map(|edge| edge.target()).filter(|to| reached.insert(*to)));
        }
        // The adviser notices a spent budget.
        _ = run.first().map(|script| evaluator.charge(steps / 4, script.header));
        after.iter().filter_map(node).any(|to| reached.contains(&to))
    }

    /// For each runtime, the chain that takes longest. A cycle leaves none.
    pub fn longest_chains(&self, seconds: impl Fn(&Script) -> u64) -> FxHashMap<&str, Chain<'_>> {
        let sure = EdgeFiltered::from_fn(&self.graph, |edge| *edge.weight() == Wait::Sure);
        let script = |node: NodeIndex| {
            self.graph[node].as_deref().filter(|one| one.standing() != Standing::Maybe)
        };
        let mut totals = vec![(0u64, None); self.graph.node_count()];
        let mut ends: FxHashMap<&str, NodeIndex> = FxHashMap::default();
        for node in toposort(&sure, None).unwrap_or_default().into_iter().rev() {
            let before = self
                .graph
                .edges(node)
                .filter(|edge| *edge.weight() == Wait::Sure)
                .map(|edge| edge.target());
            let before = before.max_by_key(|before| totals[before.index()].0);
            let own = script(node).map_or(0, &seconds);
            let total = before.map_or(0, |before| totals[before.index()].0).saturating_add(own);
            totals[node.index()] = (total, before);
            if let Some(runtime) = script(node).and_then(|script| script.runtime.address()) {
                let end = ends.entry(runtime).or_insert(node);
                if total >= totals[end.index()].0 {
                    *end = node;
                }
            }
        }
        let chain = |end: NodeIndex| {
            let nodes = std::iter::successors(Some(end), |node| totals[node.index()].1);
            let mut scripts: Vec<_> = nodes.filter_map(script).collect();
            scripts.reverse();
            Chain { seconds: totals[end.index()].0, scripts }
        };
        ends.into_iter().map(|(runtime, end)| (runtime, chain(end))).collect()
    }
}
