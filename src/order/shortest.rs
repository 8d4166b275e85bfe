//! A shortest cycle in a graph.

use std::collections::VecDeque;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

/// Past this many visits, the shortest cycle so far will do.
const MOST_VISITS: usize = 2_000_000;

/// The edges of a shortest cycle, from the earliest of `starts` that one passes through. Every
/// cycle must pass through one of `starts`.
pub fn shortest_cycle<N, E>(
    graph: &DiGraph<N, E>,
    starts: impl IntoIterator<Item = NodeIndex>,
) -> Vec<EdgeIndex> {
    let mut search = BreadthFirst::new(graph);
    let mut best = Vec::new();

    for start in starts {
        if search.is_removed[start.index()] {
            continue;
        }
        if search.visits > MOST_VISITS && !best.is_empty() {
            break;
        }

        let to_beat = if best.is_empty() { usize::MAX } else { best.len() };
        if let Some(cycle) = search.cycle_through(start, to_beat) {
            best = cycle;
        }
        // No later cycle needs this node. That makes a long ring cost one search.
        search.remove(start);
    }
    best
}

/// Breadth-first searches of a graph that loses nodes between them. The lists are by node.
struct BreadthFirst<'g, N, E> {
    graph: &'g DiGraph<N, E>,
    is_removed: Vec<bool>,
    /// How many edges come from, and go to, nodes that are not removed.
    edges_in: Vec<usize>,
    edges_out: Vec<usize>,
    /// The start of the search that last reached the node, and the edge by which it did.
    reached: Vec<Option<(NodeIndex, EdgeIndex)>>,
    visits: usize,
}

impl<'g, N, E> BreadthFirst<'g, N, E> {
    fn new(graph: &'g DiGraph<N, E>) -> Self {
        let degrees = |direction| -> Vec<usize> {
            graph.node_indices().map(|node| graph.edges_directed(node, direction).count()).collect()
        };
        Self {
            graph,
            is_removed: vec![false; graph.node_count()],
            edges_in: degrees(Incoming),
            edges_out: degrees(Outgoing),
            reached: vec![None; graph.node_count()],
            visits: 0,
        }
    }

    /// A shortest cycle through `start`, if it has fewer edges than `to_beat`.
    fn cycle_through(&mut self, start: NodeIndex, to_beat: usize) -> Option<Vec<EdgeIndex>> {
        let mut queue = VecDeque::from([(start, 1)]);
        while let Some((node, length)) = queue.pop_front() {
            if length >= to_beat {
                break;
            }

            // petgraph lists a node's newest edge first, and the earliest should win.
            let edges: Vec<_> = self.graph.edges(node).collect();
            for edge in edges.into_iter().rev() {
                let target = edge.target();
                if self.is_removed[target.index()] {
                    continue;
                }

                self.visits += 1;
                if target == start {
                    return Some(self.path(start, edge.id()));
                }
                if self.reached[target.index()].is_none_or(|(search, _)| search != start) {
                    self.reached[target.index()] = Some((start, edge.id()));
                    queue.push_back((target, length + 1));
                }
            }
        }
        None
    }

    /// The edges by which the search from `start` came to `last`, and then that one.
    fn path(&self, start: NodeIndex, last: EdgeIndex) -> Vec<EdgeIndex> {
        let mut path = vec![last];
        let mut edge = last;
        while let Some((from, _)) = self.graph.edge_endpoints(edge)
            && from != start
            && let Some((_, before)) = self.reached[from.index()]
        {
            path.push(before);
            edge = before;
        }

        path.reverse();
        path
    }

    /// Removes a node, and each that is a dead end without it.
    fn remove(&mut self, node: NodeIndex) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            if self.is_removed[node.index()] {
                continue;
            }
            self.is_removed[node.index()] = true;

            for (direction, degrees) in
                [(Outgoing, &mut self.edges_in), (Incoming, &mut self.edges_out)]
            {
                for neighbour in self.graph.neighbors_directed(node, direction) {
                    degrees[neighbour.index()] -= 1;
                    if degrees[neighbour.index()] == 0 {
                        pending.push(neighbour);
                    }
                }
            }
        }
    }
}

#[test]
fn a_shorter_cycle_wins_over_an_earlier_one() {
    let graph: DiGraph<(), ()> = DiGraph::from_edges([(0, 1), (1, 2), (2, 3), (3, 0), (3, 2)]);
    assert_eq!(
        shortest_cycle(&graph, graph.node_indices()),
        [EdgeIndex::new(2), EdgeIndex::new(4)]
    );
}
