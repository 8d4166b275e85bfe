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

/// The runtimes and the phase, each after whether it is missing, so that what is not known sorts
/// last.
type StageKey = (bool, Vec<Rc<str>>, bool, Option<Phase>);

#[derive(Default)]
struct Stages(BTreeMap<StageKey, Stage>);

impl Stages {
    fn of(&mut self, runtimes: Vec<Rc<str>>, phase: Option<Phase>) -> &mut Stage {
        let key = (runtimes.is_empty(), runtimes.clone(), phase.is_none(), phase);
        self.0.entry(key).or_insert_with(|| Stage { runtimes, phase, ..Stage::default() })
    }
}

impl Stage {
    fn add(&mut self, script: usize, wave: Option<usize>) {
        let Some(wave) = wave else { return self.unordered.push(script) };

        if self.waves.len() <= wave {
            self.waves.resize(wave + 1, Vec::new());
        }
        self.waves[wave].push(script);
    }
}

impl Graph {
    /// By runtime, then by phase.
    pub fn stages(&self) -> Vec<Stage> {
        let scripts = &self.plan.scripts;
        let waves = Phase::BOTH.map(|phase| waves(scripts.len(), &self.edges, phase));
        let mut stages = Stages::default();

        for phase in Phase::BOTH {
            for (index, runtimes) in self.joined_runtimes(phase).into_iter().enumerate() {
                let wave = waves[phase as usize][index];

                // An opaque module is shown where rules put it, and else once.
                let is_shown = if scripts[index].is_opaque() {
                    phase == Phase::Start && waves[Phase::Stop as usize][index].is_none()
                } else {
                    scripts[index].may_run_in(phase)
                };
                if is_shown || wave.is_some() {
                    stages.of(runtimes, Some(phase)).add(index, wave);
                }
            }
        }

        for (index, script) in scripts.iter().enumerate() {
            if script.runs_on == [Some(false); 2] {
                stages.of(script.runtime.iter().cloned().collect(), None).add(index, None);
            }
        }
        stages.0.into_values().collect()
    }

    /// For each script, the known runtimes of all that edges connect it with, so that no edge
    /// leaves its stage.
    fn joined_runtimes(&self, phase: Phase) -> Vec<Vec<Rc<str>>> {
        let mut sets = UnionFind::new(self.plan.scripts.len());
        for edge in self.edges.iter().filter(|edge| edge.phase == phase) {
            sets.union(edge.run, edge.after);
        }
        let leaders = sets.into_labeling();

        let mut runtimes = vec![BTreeSet::new(); self.plan.scripts.len()];
        for (script, &leader) in self.plan.scripts.iter().zip(&leaders) {
            runtimes[leader].extend(script.runtime.clone());
        }
        leaders.iter().map(|&leader| runtimes[leader].iter().cloned().collect()).collect()
    }
}
