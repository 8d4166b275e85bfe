//! A shortest cycle in a graph.

use std::collections::VecDeque;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

/// Past this many visits, the shortest cycle so far will do.
const MOST_VISITS: usize = 2_000_000;

/// The edges of a shortest cycle, from the earliest of `starts` that one passes through. Every cycle must pass
/// through one of `starts`.
pub fn shortest_cycle<N, E>(
    graph: &DiGraph<N, E>,
    starts: impl IntoIterator<Item = NodeIndex>,
) -> Vec<EdgeIndex> {
    let degree = |node, direction| graph.edges_directed(node, direction).count();
    let mut degrees: Vec<[usize; 2]> =
        graph.node_indices().map(|node| [degree(node, Outgoing), degree(node, Incoming)]).collect();
    let mut is_gone = vec![false; graph.node_count()];
    // For each node, the search that last reached it and the edge by which it did.
    let mut reached = vec![None::<(NodeIndex, EdgeIndex)>; graph.node_count()];
    let (mut best, mut visits) = (Vec::new(), 0);
    for start in starts {
        if is_gone[start.index()] {
            continue;
        }
        if visits > MOST_VISITS && !best.is_empty() {
            break;
        }
        let mut queue = VecDeque::from([(start, 1)]);
        'search: while let Some((node, length)) =
            queue.pop_front().filter(|(_, length)| best.is_empty() || *length < best.len())
        {
            // petgraph lists a node's newest edge first, and the earliest should win.
            let edges: Vec<_> =
                graph.edges(node).filter(|edge| !is_gone[edge.target().index()]).collect();
            for edge in edges.into_iter().rev() {
                visits += 1;
                if edge.target() == start {
                    let before = |edge: &EdgeIndex| {
                        graph
                            .edge_endpoints(*edge)
                            .filter(|(from, _)| *from != start)
                            .and_then(|(from, _)| reached[from.index()])
                            .map(|(_, by)| by)
                    };
                    best = std::iter::successors(Some(edge.id()), before).collect();
                    best.reverse();
                    break 'search;
                }
                if reached[edge.target().index()].is_none_or(|(search, _)| search != start) {
                    reached[edge.target().index()] = Some((start, edge.id()));
                    queue.push_back((edge.target(), length + 1));
                }
            }
        }
        // No later cycle needs this node, or any that is a dead end without it. That makes a long ring cost one search.
        let mut leaving = vec![start];
        while let Some(node) = leaving.pop() {
            if std::mem::replace(&mut is_gone[node.index()], true) {
                continue;
            }
            for (direction, other_side) in [(Outgoing, 1), (Incoming, 0)] {
                for neighbour in graph.neighbors_directed(node, direction) {
                    degrees[neighbour.index()][other_side] -= 1;
                    leaving
                        .extend((degrees[neighbour.index()][other_side] == 0).then_some(neighbour));
                }
            }
        }
    }
    best
}

#[test]
fn a_shorter_cycle_wins_over_an_earlier_one() {
    let graph: DiGraph<(), ()> = DiGraph::from_edges([(0, 1), (1, 2), (2, 3), (3, 0), (3, 2)]);
    assert_eq!(
        shortest_cycle(&graph, graph.node_indices()),
        [EdgeIndex::new(2), EdgeIndex::new(4)]
    );
}
