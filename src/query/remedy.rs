//! The rule that would make some scripts wait for others.

use std::collections::BTreeSet;

use super::why::Reach;
use super::{Form, Graph, Phase, Requires, Step, Wait};
use crate::terraform::Key;

pub type Remedy = Result<Rule, Obstacle>;

pub struct Rule {
    /// The module that it must be written in, to which the selectors are relative.
    pub module: usize,
    pub run: Vec<String>,
    pub after: Vec<String>,
    pub needs_phase: bool,
    /// Other rules order some of the same pairs on completion, and Coder refuses a conflict.
    pub needs_completion: bool,
    /// Scripts that were not asked about, and that a selector for a whole module or block also takes.
    pub also_selected: Vec<usize>,
    /// It orders the scripts within each instance of its module, and the question spans several.
    pub is_per_instance: bool,
}

/// Why no such rule can be written.
pub enum Obstacle {
    /// The script is an agent's own, or does not run in exactly one phase.
    Unorderable(usize),
    /// Both sides are inside this downloaded module.
    Remote(usize),
    /// Both sides are inside this call, and a selector cannot tell its instances apart.
    OneCall(String),
    /// The rule would select these two, which are on different runtimes.
    Runtimes(usize, usize),
    /// The rule would make this script wait for one that already waits for it.
    Cycle(usize),
    /// The rule would also apply in this module, which lacks that instance.
    NoInstance(usize, String),
    Conflict,
}

/// A selector in the module at some depth: a block, and an index if it has one.
type Selector = (String, Key);

impl Graph {
    pub(super) fn remedy(&self, phase: Phase, run: &[usize], after: &[usize]) -> Remedy {
        let named: BTreeSet<usize> = run.iter().chain(after).copied().collect();
        let lineage = |script: &usize| &self.modules[self.scripts[*script].module].lineage;
        let first = named.first().map_or(&[0][..], |script| lineage(script));
        let shared = |script| lineage(script).iter().zip(first).take_while(|(a, b)| a == b).count();
        let depth = named.iter().map(shared).min().unwrap_or(1) - 1;
        let module = first[depth];
        let folder = self.modules[module].folder.as_ref().ok_or(Obstacle::Remote(module))?;
        let selectors = [run, after].map(|side| self.selectors(module, side));
        if let Some((block, _)) = selectors[0].intersection(&selectors[1]).next() {
            let instance = |script: &usize| lineage(script).get(depth + 1).copied();
            let both = run
                .iter()
                .filter_map(instance)
                .find(|&one| after.iter().any(|other| instance(other) == Some(one)));
            let both = both.ok_or_else(|| Obstacle::OneCall(block.clone()))?;
            let [run, after] = [run, after].map(|side| -> Vec<usize> {
                side.iter().copied().filter(|script| instance(script) == Some(both)).collect()
            });
            let mut rule = self.remedy(phase, &run, &after)?;
            rule.also_selected.retain(|script| !named.contains(script));
            return Ok(Rule { is_per_instance: true, ..rule });
        }

        // The rule will apply wherever its folder is called.
        let homes = (0..self.modules.len())
            .filter(|&other| self.modules[other].folder.as_ref() == Some(folder));
        let (mut also_selected, mut requirements) = (Vec::new(), BTreeSet::new());
        for home in homes {
            let [run, after] = [0, 1].map(|side| self.select(home, &selectors[side]));
            let steps = run.iter().chain(&after).filter_map(|&script| self.step_in(home, script));
            let found: BTreeSet<Selector> =
                steps.map(|step| (step.block(), step.key.clone())).collect();
            if let Some((block, key)) =
                selectors.iter().flatten().find(|one| one.1 != Key::None && !found.contains(one))
            {
                return Err(Obstacle::NoInstance(home, format!("{block}{key}")));
            }
            if let Some(&script) =
                run.iter().chain(&after).find(|&&script| !self.is_orderable(script))
            {
                return Err(Obstacle::Unorderable(script));
            }
            let [run, after] = [run, after].map(|side| -> Vec<usize> {
                side.into_iter().filter(|&script| self.scripts[script].may_run_in(phase)).collect()
            });
            self.check_sides(phase, &run, &after)?;
            for edge in run
                .iter()
                .flat_map(|&script| self.waits_of(script))
                .filter(|edge| edge.phase == phase)
            {
                if let (Wait::Rule(Some(requires)), Ok(_)) =
                    (&edge.wait, after.binary_search(&edge.after))
                {
                    requirements.insert(*requires);
                }
            }
            also_selected
                .extend(run.into_iter().chain(after).filter(|script| !named.contains(script)));
        }
        if requirements.len() > 1 {
            return Err(Obstacle::Conflict);
        }
        let needs_phase = selectors.iter().flatten().any(|(block, _)| block.starts_with("module."));
        let [run, after] =
            selectors.map(|side| side.iter().map(|(block, key)| format!("{block}{key}")).collect());
        let needs_completion = requirements.contains(&Requires::Completion);
        Ok(Rule {
            module,
            run,
            after,
            needs_phase,
            needs_completion,
            also_selected,
            is_per_instance: false,
        })
    }

    fn is_orderable(&self, script: usize) -> bool {
        let script = &self.scripts[script];
        script.form != Form::Agent
            && (script.runs_on[0].is_none() || script.runs_on[0] != script.runs_on[1])
    }

    fn check_sides(&self, phase: Phase, run: &[usize], after: &[usize]) -> Result<(), Obstacle> {
        let runtime = |script: usize| &self.scripts[script].runtime;
        let mut placed =
            run.iter().chain(after).copied().filter(|&script| runtime(script).is_some());
        if let Some(first) = placed.next()
            && let Some(other) = placed.find(|&other| runtime(other) != runtime(first))
        {
            return Err(Obstacle::Runtimes(first, other));
        }
        let awaited = Reach::new(self, after, |edge| edge.phase == phase);
        run.iter()
            .find(|&&script| awaited.has(script))
            .map_or(Ok(()), |&script| Err(Obstacle::Cycle(script)))
    }

    /// The step of a script's address that follows `module`, if it is inside that module.
    fn step_in(&self, module: usize, script: usize) -> Option<&Step> {
        let depth = self.modules[module].steps.len();
        let is_inside =
            self.modules[self.scripts[script].module].lineage.get(depth) == Some(&module);
        self.path(script).nth(depth).filter(|_| is_inside)
    }

    /// A block is named without an index where that says the same, since it then holds for any `count`.
    fn selectors(&self, module: usize, side: &[usize]) -> BTreeSet<Selector> {
        let others = (0..self.scripts.len()).filter(|script| side.binary_search(script).is_err());
        let split: BTreeSet<String> =
            others.filter_map(|script| Some(self.step_in(module, script)?.block())).collect();
        let selector = |step: &Step| {
            let is_indexed = step.kind != "module" && split.contains(&step.block());
            (step.block(), if is_indexed { step.key.clone() } else { Key::None })
        };
        side.iter().filter_map(|&script| self.step_in(module, script)).map(selector).collect()
    }

    fn select(&self, module: usize, selectors: &BTreeSet<Selector>) -> Vec<usize> {
        let is_selected = |step: &Step| {
            [Key::None, step.key.clone()]
                .into_iter()
                .any(|key| selectors.contains(&(step.block(), key)))
        };
        (0..self.scripts.len())
            .filter(|&script| self.step_in(module, script).is_some_and(is_selected))
            .collect()
    }
}
