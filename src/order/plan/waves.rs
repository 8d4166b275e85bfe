//! Which scripts can run together.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Edge;
use crate::coder::Phase;

/// For each of `count` scripts that has an edge in the phase, its wave from 0: one after the last
/// that it waits for. Scripts that wait for each other share a wave, whether they are stuck or take
/// turns through sync units.
pub fn waves(count: usize, edges: &[Edge], phase: Phase) -> Vec<Option<usize>> {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in 0..count {
        graph.add_node(());
    }
    let in_phase = edges.iter().filter(|edge| edge.phase == phase);
    graph.extend_with_edges(in_phase.map(|edge| (edge.run, edge.after)));

    // Components come with their prerequisites first, so only a component's own have no wave yet.
    let mut waves: Vec<Option<usize>> = vec![None; count];
    for component in kosaraju_scc(&graph) {
        let awaited = component.iter().flat_map(|&script| graph.neighbors(script));
        let wave =
            awaited.filter_map(|earlier| waves[earlier.index()]).max().map_or(0, |last| last + 1);

        for script in component {
            if graph.neighbors_undirected(script).next().is_some() {
                waves[script.index()] = Some(wave);
            }
        }
    }
    waves
}
