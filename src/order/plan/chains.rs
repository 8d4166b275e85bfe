//! The scripts that take longest when they run one after another.

use petgraph::algo::toposort;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::FxHashMap;

use super::Plan;
use super::moments::{Moment, Reason};
use crate::coder::Phase;

/// Scripts that run one after another.
pub struct Chain {
    pub seconds: u64,
    /// The first to run comes first.
    pub scripts: Vec<usize>,
}

impl Plan {
    /// For each runtime, the chain that takes longest if each script takes `seconds`. A cycle
    /// leaves none. Sync waits do not count, because the waiting script's own timeout runs during
    /// them.
    pub fn longest_chains(
        &self,
        phase: Phase,
        seconds: impl Fn(usize) -> u64,
    ) -> FxHashMap<&str, Chain> {
        let moments = self.moments(phase);
        let graph = &moments.graph;
        let counts = |edge: EdgeReference<Reason>| match *edge.weight() {
            Reason::Want(_) => false,
            reason => self.surely_holds(reason),
        };
        let Ok(order) = toposort(&EdgeFiltered::from_fn(graph, counts), None) else {
            return FxHashMap::default();
        };

        // For each moment, when it comes at the latest, and the moment that makes it so late.
        let mut latest: Vec<(u64, Option<NodeIndex>)> = vec![(0, None); graph.node_count()];
        for node in order.into_iter().rev() {
            let awaited = graph.edges(node).filter(|&edge| counts(edge)).map(|edge| edge.target());
            let before = awaited.max_by_key(|before| latest[before.index()].0);
            let waited = before.map_or(0, |before| latest[before.index()].0);
            let own = if let Moment::Ends(script) = graph[node] { seconds(script) } else { 0 };
            latest[node.index()] = (waited.saturating_add(own), before);
        }

        // The script that ends last on each runtime. One that nothing orders has no moments.
        let mut last: FxHashMap<&str, (u64, usize)> = FxHashMap::default();
        for (index, script) in self.scripts.iter().enumerate() {
            let runs = script.runs_on[phase as usize] == Some(true) && script.doubt().is_none();
            let (Some(runtime), true) = (&script.runtime, runs) else { continue };

            let end = moments.node(Moment::Ends(index));
            let total = end.map_or_else(|| seconds(index), |end| latest[end.index()].0);
            let known = last.entry(runtime).or_insert((total, index));
            *known = (*known).max((total, index));
        }

        let chain = |(seconds, last): (u64, usize)| {
            let end = moments.node(Moment::Ends(last));
            let mut scripts = vec![last];
            for node in std::iter::successors(end, |node| latest[node.index()].1).skip(1) {
                if let Moment::Ends(script) = graph[node] {
                    scripts.push(script);
                }
            }
            scripts.reverse();
            Chain { seconds, scripts }
        };
        last.into_iter().map(|(runtime, last)| (runtime, chain(last))).collect()
    }
}
