//! What runs together: the scripts of one runtime and phase, in waves.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;

use super::{Edge, Graph, Phase};

#[derive(Default)]
pub struct Stage {
    /// None if it is not known, and several if edges wrongly join them.
    pub runtimes: Vec<Rc<str>>,
    /// `None` for scripts that run neither at start nor at stop.
    pub phase: Option<Phase>,
    /// Each script is one wave after the last that it waits for. Those of a cycle share a wave.
    pub waves: Vec<Vec<usize>>,
    /// The scripts that neither wait nor are waited for.
    pub unordered: Vec<usize>,
}

impl Graph {
    /// By runtime, then by phase.
    pub fn stages(&self) -> Vec<Stage> {
        let mut stages = BTreeMap::new();
        let mut add = |runtimes: Vec<Rc<str>>,
                       phase: Option<Phase>,
                       script: usize,
                       wave: Option<usize>| {
            let key = (runtimes.is_empty(), runtimes.clone(), phase.is_none(), phase);
            let stage =
                stages.entry(key).or_insert_with(|| Stage { runtimes, phase, ..Stage::default() });
            let Some(wave) = wave else { return stage.unordered.push(script) };
            stage.waves.resize(stage.waves.len().max(wave + 1), Vec::new());
            stage.waves[wave].push(script);
        };
        let waves = Phase::BOTH.map(|phase| self.waves(phase));
        for phase in Phase::BOTH {
            let runtimes = self.joined_runtimes(phase);
            for ((index, script), runtimes) in self.scripts.iter().enumerate().zip(runtimes) {
                let wave = waves[phase as usize][index];
                // An opaque module is shown where rules put it, and else once.
                let is_shown = match script.is_opaque() {
                    true => phase == Phase::Start && waves[Phase::Stop as usize][index].is_none(),
                    false => script.may_run_in(phase),
                };
                if is_shown || wave.is_some() {
                    add(runtimes, Some(phase), index, wave);
                }
            }
        }
        for (index, script) in
            self.scripts.iter().enumerate().filter(|(_, one)| one.runs_on == [Some(false); 2])
        {
            add(script.runtime.iter().cloned().collect(), None, index, None);
        }
        stages.into_values().collect()
    }

    /// Only a cycle that needs no unknown to go its way is marked.
    pub(super) fn mark_cycles(&mut self) {
        for phase in Phase::BOTH {
            let scripts = &self.scripts;
            let counts = |edge: &Edge| {
                edge.phase == phase && edge.doubt.is_none() && scripts[edge.run].doubt.is_none()
            };
            let (_, knot_of) = self.knots(counts);
            for edge in self.edges.iter_mut().filter(|edge| counts(edge)) {
                edge.is_cyclic = knot_of[edge.run] == knot_of[edge.after];
            }
        }
    }

    /// The strongly connected components, prerequisites first, and the one that each script is in.
    fn knots(&self, counts: impl Fn(&Edge) -> bool) -> (Vec<Vec<usize>>, Vec<usize>) {
        let mut graph = DiGraph::<(), (), usize>::default();
        self.scripts.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(
            self.edges.iter().filter(|edge| counts(edge)).map(|edge| (edge.run, edge.after)),
        );
        let knots: Vec<Vec<usize>> = kosaraju_scc(&graph)
            .into_iter()
            .map(|knot| knot.into_iter().map(|node| node.index()).collect())
            .collect();
        let mut knot_of = vec![0; self.scripts.len()];
        for (index, knot) in knots.iter().enumerate() {
            knot.iter().for_each(|&script| knot_of[script] = index);
        }
        (knots, knot_of)
    }

    /// The wave of each script, from 0, if it has an edge in the phase.
    fn waves(&self, phase: Phase) -> Vec<Option<usize>> {
        let (knots, knot_of) = self.knots(|edge| edge.phase == phase);
        let mut wave_of_knot = vec![0; knots.len()];
        for (index, knot) in knots.iter().enumerate() {
            let waits = knot
                .iter()
                .flat_map(|&script| self.waits_of(script))
                .filter(|edge| edge.phase == phase);
            let earlier = waits.map(|edge| knot_of[edge.after]).filter(|&other| other != index);
            wave_of_knot[index] = earlier.map(|other| wave_of_knot[other] + 1).max().unwrap_or(0);
        }
        let mut waves = vec![None; self.scripts.len()];
        for script in self
            .edges
            .iter()
            .filter(|edge| edge.phase == phase)
            .flat_map(|edge| [edge.run, edge.after])
        {
            waves[script] = Some(wave_of_knot[knot_of[script]]);
        }
        waves
    }

    /// For each script, the known runtimes of all that edges connect it with, so that no edge leaves its stage.
    fn joined_runtimes(&self, phase: Phase) -> Vec<Vec<Rc<str>>> {
        let mut sets = UnionFind::new(self.scripts.len());
        self.edges
            .iter()
            .filter(|edge| edge.phase == phase)
            .for_each(|edge| _ = sets.union(edge.run, edge.after));
        let leaders = sets.into_labeling();
        let mut runtimes = vec![BTreeSet::new(); self.scripts.len()];
        for (script, &leader) in self.scripts.iter().zip(&leaders) {
            runtimes[leader].extend(script.runtime.clone());
        }
        leaders.iter().map(|&leader| runtimes[leader].iter().cloned().collect()).collect()
    }
}
