//! What runs together: the scripts of one runtime and phase, in waves.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use petgraph::unionfind::UnionFind;

use super::{Graph, Phase};
use crate::order::plan::waves;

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
        let waves = Phase::BOTH.map(|phase| waves(self.plan.scripts.len(), &self.edges, phase));
        for phase in Phase::BOTH {
            let runtimes = self.joined_runtimes(phase);
            for ((index, script), runtimes) in self.plan.scripts.iter().enumerate().zip(runtimes) {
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
            self.plan.scripts.iter().enumerate().filter(|(_, one)| one.runs_on == [Some(false); 2])
        {
            add(script.runtime.iter().cloned().collect(), None, index, None);
        }
        stages.into_values().collect()
    }

    /// For each script, the known runtimes of all that edges connect it with, so that no edge leaves its stage.
    fn joined_runtimes(&self, phase: Phase) -> Vec<Vec<Rc<str>>> {
        let mut sets = UnionFind::new(self.plan.scripts.len());
        self.edges
            .iter()
            .filter(|edge| edge.phase == phase)
            .for_each(|edge| _ = sets.union(edge.run, edge.after));
        let leaders = sets.into_labeling();
        let mut runtimes = vec![BTreeSet::new(); self.plan.scripts.len()];
        for (script, &leader) in self.plan.scripts.iter().zip(&leaders) {
            runtimes[leader].extend(script.runtime.clone());
        }
        leaders.iter().map(|&leader| runtimes[leader].iter().cloned().collect()).collect()
    }
}
