//! All that some scripts wait for, and whose failure would keep them from running.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Edge, Fate, Graph, Phase, Suspected};
use crate::order::plan::{Follow, TooMuchWork};

/// What some scripts wait for in one phase.
pub struct Prerequisites<'g> {
    pub phase: Phase,
    /// The nearest come first.
    pub all: Vec<Prerequisite<'g>>,
    /// The waits that they seem to lack.
    pub suspected: Vec<&'g Suspected>,
}

pub struct Prerequisite<'g> {
    /// The last edge of a shortest chain to it. Its `after` is the prerequisite.
    pub edge: &'g Edge,
    pub is_direct: bool,
    /// What its failure does to the scripts that were asked about.
    pub threat: Fate,
}

impl Graph {
    /// One answer for each phase in which one of `scripts` may run. They must be in order.
    pub fn prerequisites(&self, scripts: &[usize]) -> Result<Vec<Prerequisites<'_>>, TooMuchWork> {
        let mut answers = Vec::new();
        for phase in Phase::BOTH {
            let runs = |script: &usize| self.plan.scripts[*script].may_run_in(phase);
            let asked: Vec<usize> = scripts.iter().copied().filter(runs).collect();
            if !asked.is_empty() {
                answers.push(self.prerequisites_in(phase, &asked)?);
            }
        }
        Ok(answers)
    }

    fn prerequisites_in(
        &self,
        phase: Phase,
        asked: &[usize],
    ) -> Result<Prerequisites<'_>, TooMuchWork> {
        // Edges alone would say too much: a script may complete a unit before it waits for another.
        let reach = self.plan.prerequisites(phase, asked, Follow::Possible)?;
        let threats = self.threats_to(asked);
        let is_asked = |script: usize| asked.binary_search(&script).is_ok();

        let mut all = Vec::new();
        let mut seen: FxHashSet<usize> = asked.iter().copied().collect();
        let mut pending: VecDeque<usize> = asked.iter().copied().collect();
        while let Some(script) = pending.pop_front() {
            for edge in self.waits_of(script) {
                if edge.phase == phase && reach.has(edge.after) && seen.insert(edge.after) {
                    let (is_direct, threat) = (is_asked(script), threats[edge.after]);
                    all.push(Prerequisite { edge, is_direct, threat });
                    pending.push_back(edge.after);
                }
            }
        }

        let suspected = asked.iter().flat_map(|&script| self.suspected_of(script));
        let suspected = suspected.filter(|(_, race)| race.phase == phase).map(|(wait, _)| wait);
        Ok(Prerequisites { phase, all, suspected: suspected.collect() })
    }
}
