//! The moments of one phase, what each waits for, and the deadlocks of those that never come.
//!
//! An edge leads from a moment to one that must come before it. A rule is a moment of its own,
//! between its two sides, so it costs the sum of their sizes and not their product:
//!
//! ```text
//! Begins(run) → Rule → Ends(after) → Begins(after)
//! Ends(waiter) → Call(start) → Unit → Call(complete) → Begins(provider)
//! ```

use indexmap::IndexMap;
use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::coder::Requires;
use crate::order::shortest::shortest_cycle;
use crate::order::{Link, Member};

/// A participant, and one of its calls.
pub type CallId = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Moment {
    Begins(usize),
    /// A sync call returns.
    Call(CallId),
    Ends(usize),
    /// All that a link waits for is done.
    Rule(usize),
    /// A unit is complete. It needs any one of the moments that it waits for. The others need all.
    Unit(usize),
    /// Something that we cannot place completes a unit. It may be in time, so it waits for nothing.
    Unseen,
}

/// Why one moment waits for another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    /// It comes later in the same script.
    Sequence,
    /// It comes later in the same script, if the earlier call is made at all.
    MayFollow,
    /// The script is in the link's `run`.
    Held {
        link: usize,
        member: usize,
    },
    /// The script is in the link's `after`.
    Awaited {
        link: usize,
        member: usize,
    },
    /// By the index of the sync wait.
    Want(usize),
    Provider {
        unit: usize,
        provider: usize,
    },
    Unseen,
    /// A rule that is only proposed.
    Proposed,
}

#[derive(Clone, Default)]
pub struct Moments {
    pub(super) graph: DiGraph<Moment, Reason>,
    nodes: FxHashMap<Moment, NodeIndex>,
}

impl Moments {
    pub fn add(&mut self, waiter: Moment, awaited: Moment, reason: Reason) {
        let (from, to) = (self.insert(waiter), self.insert(awaited));
        self.graph.add_edge(from, to, reason);
    }

    fn insert(&mut self, moment: Moment) -> NodeIndex {
        *self.nodes.entry(moment).or_insert_with(|| self.graph.add_node(moment))
    }

    pub(super) fn node(&self, moment: Moment) -> Option<NodeIndex> {
        self.nodes.get(&moment).copied()
    }

    /// Makes sure that a script has its two moments.
    pub fn add_script(&mut self, script: usize) {
        if !self.nodes.contains_key(&Moment::Ends(script)) {
            self.add(Moment::Ends(script), Moment::Begins(script), Reason::Sequence);
        }
    }

    /// `index` is the link's own, and `script_of` gives that of a member's script.
    pub fn add_link<'l>(
        &mut self,
        index: usize,
        link: &'l Link,
        mut script_of: impl FnMut(&'l Member) -> usize,
    ) {
        for (member, run) in link.run.iter().enumerate() {
            let script = script_of(run);
            self.add_script(script);
            self.add(
                Moment::Begins(script),
                Moment::Rule(index),
                Reason::Held { link: index, member },
            );
        }

        for (member, after) in link.after.iter().enumerate() {
            let script = script_of(after);
            let awaited = if link.requires == Some(Requires::Start) {
                Moment::Begins(script)
            } else {
                Moment::Ends(script)
            };
            self.add_script(script);
            self.add(Moment::Rule(index), awaited, Reason::Awaited { link: index, member });
        }
    }

    /// Why each edge is there, in the order in which they were added.
    pub fn reasons(&self) -> impl Iterator<Item = Reason> {
        self.graph.edge_weights().copied()
    }

    /// Each group of moments that never come because they wait for each other, if only the edges
    /// for which `holds` is true exist. The groups and their edges keep their first order.
    pub fn deadlocks(&self, holds: impl Fn(Reason) -> bool) -> Vec<Moments> {
        let holds = |reason| reason != Reason::MayFollow && holds(reason);
        let is_stuck = self.stuck(&holds);
        let counts = |edge: &EdgeReference<Reason>| {
            is_stuck[edge.source().index()]
                && is_stuck[edge.target().index()]
                && holds(*edge.weight())
        };
        let edges: Vec<_> = self.graph.edge_references().filter(counts).collect();

        // What only waits for a deadlock is stuck too, but lies on no cycle.
        let among_stuck =
            DiGraph::<(), ()>::from_edges(edges.iter().map(|edge| (edge.source(), edge.target())));
        let mut component_of = vec![0; among_stuck.node_count()];
        for (component, nodes) in kosaraju_scc(&among_stuck).into_iter().enumerate() {
            for node in nodes {
                component_of[node.index()] = component;
            }
        }

        let mut deadlocks: IndexMap<usize, Moments, FxBuildHasher> = IndexMap::default();
        for edge in edges {
            let (from, to) = (edge.source(), edge.target());
            if component_of[from.index()] == component_of[to.index()] {
                let deadlock = deadlocks.entry(component_of[from.index()]).or_default();
                deadlock.add(self.graph[from], self.graph[to], *edge.weight());
            }
        }
        deadlocks.into_values().collect()
    }

    /// For each node, whether it never comes. This is Kahn's algorithm, in which a unit is ready
    /// as soon as one of its providers is.
    fn stuck(&self, holds: &impl Fn(Reason) -> bool) -> Vec<bool> {
        let mut unmet = vec![0_usize; self.graph.node_count()];
        for edge in self.graph.edge_references().filter(|edge| holds(*edge.weight())) {
            let waiter = edge.source();
            match self.graph[waiter] {
                Moment::Unit(_) => unmet[waiter.index()] = 1,
                _ => unmet[waiter.index()] += 1,
            }
        }

        let mut ready: Vec<NodeIndex> =
            self.graph.node_indices().filter(|node| unmet[node.index()] == 0).collect();
        while let Some(node) = ready.pop() {
            for edge in self.graph.edges_directed(node, Incoming) {
                let waiter = edge.source();
                if !holds(*edge.weight()) || unmet[waiter.index()] == 0 {
                    continue;
                }
                unmet[waiter.index()] -= 1;
                if unmet[waiter.index()] == 0 {
                    ready.push(waiter);
                }
            }
        }

        unmet.into_iter().map(|count| count > 0).collect()
    }

    /// A shortest cycle of a deadlock, from the earliest moment for which `is_start` is true.
    pub fn shortest_cycle(&self, is_start: impl Fn(Moment) -> bool) -> Vec<Reason> {
        let mut starts: Vec<NodeIndex> =
            self.graph.node_indices().filter(|&node| is_start(self.graph[node])).collect();
        starts.sort_by_key(|&node| self.graph[node]);

        shortest_cycle(&self.graph, starts).into_iter().map(|edge| self.graph[edge]).collect()
    }
}
