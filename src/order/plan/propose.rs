//! The rule that would make some scripts wait for others. This is the one way to propose a rule.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::blocks::{Selector, is_module};
use super::moments::{Moment, Moments, Reason};
use super::{Follow, Form, Plan, Reach, TooMuchWork};
use crate::coder::{Phase, Requires};
use crate::order::MOST_DEPENDENCIES;

/// What a proposed rule is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// To order just these scripts of this build, so a selector has an index where it needs one.
    Instances,
    /// To hold in every build, so selectors name whole blocks. An agent's own script counts as if
    /// it had been moved into a `coder_script`.
    Blocks,
}

pub struct Proposal {
    /// The module that it must be written in, to which the selectors are relative.
    pub module: usize,
    /// An agent's own script in that module stands here as `coder_agent.NAME.startup_script`.
    pub run: Vec<String>,
    pub after: Vec<String>,
    pub phase: Phase,
    pub selects_module: bool,
    /// A selected module has a script in the other phase, or comes from elsewhere and may gain one.
    pub needs_phase: bool,
    /// Other rules order some of the same pairs on completion, and Coder refuses a conflict.
    pub needs_completion: bool,
    /// Scripts that were not asked about, and that a selector for a whole module or block takes
    /// too.
    pub also_selected: Vec<usize>,
    /// It orders the scripts within each instance of its module, and the question spans several.
    pub is_per_instance: bool,
    /// No unknown phase or runtime could make Coder refuse it.
    pub is_certain: bool,
    /// The scripts that wait and those that are waited for, in each call of its module.
    pub sides: Vec<[Vec<usize>; 2]>,
}

/// Why no such rule can be written.
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// The script is an agent's own, or does not run in exactly one phase.
    Unorderable(usize),
    /// The rule would select this script by name, and it runs in the other phase.
    OtherPhase(usize),
    /// Both sides are inside this downloaded module.
    Remote(usize),
    /// Both sides are inside this block, and a selector cannot tell its instances apart.
    OneCall(String),
    /// The rule would select these two, which are on different runtimes.
    Runtimes(usize, usize),
    /// The rule would make this script wait for one that already waits for it.
    Cycle(usize),
    /// The rule would also apply in this module, which lacks that instance.
    NoInstance(usize, String),
    Conflict,
    /// The rules would come to more dependencies than Coder allows.
    TooMany,
    TooMuchWork,
}

impl From<TooMuchWork> for Obstacle {
    fn from(_: TooMuchWork) -> Self {
        Self::TooMuchWork
    }
}

/// A plan with the proposals that were adopted so far, so that they cannot close a cycle together.
pub struct Draft<'p> {
    plan: &'p Plan,
    moments: [Cow<'p, Moments>; 2],
    rules: usize,
    pairs: usize,
}

impl Plan {
    pub fn draft(&self) -> Draft<'_> {
        let moments = Phase::BOTH.map(|phase| Cow::Borrowed(self.moments(phase)));
        Draft { plan: self, moments, rules: self.links.len(), pairs: self.pairs() }
    }

    /// What the rules that already order some of these pairs require.
    fn requirements(
        &self,
        phase: Phase,
        [run, after]: &[Vec<usize>; 2],
    ) -> Result<BTreeSet<Requires>, TooMuchWork> {
        let moments = self.moments(phase);
        let mut links = FxHashSet::default();
        for begins in run.iter().filter_map(|&script| moments.node(Moment::Begins(script))) {
            for edge in moments.graph.edges(begins) {
                if let Reason::Held { link, .. } = *edge.weight() {
                    links.insert(link);
                }
            }
        }

        let mut requirements = BTreeSet::new();
        for link in links.into_iter().map(|link| &self.links[link]) {
            self.charge(link.after.len())?;
            if self.indexes_of(&link.after).iter().any(|script| after.binary_search(script).is_ok())
            {
                requirements.extend(link.requires);
            }
        }
        Ok(requirements)
    }
}

impl Draft<'_> {
    /// All that any of `scripts` waits for, by the plan's waits and the adopted ones.
    pub fn prerequisites(
        &self,
        phase: Phase,
        scripts: &[usize],
        follow: Follow,
    ) -> Result<Reach<'_>, TooMuchWork> {
        Reach::new(self.plan, &self.moments[phase as usize], scripts, follow)
    }

    /// Makes later questions and proposals count with this rule.
    pub fn adopt(&mut self, proposal: &Proposal) {
        let moments = self.moments[proposal.phase as usize].to_mut();

        for [run, after] in &proposal.sides {
            let rule = Moment::Rule(self.rules);
            self.rules += 1;
            self.pairs = self.pairs.saturating_add(run.len().saturating_mul(after.len()));

            for &script in run {
                moments.add_script(script);
                moments.add(Moment::Begins(script), rule, Reason::Proposed);
            }
            for &script in after {
                moments.add_script(script);
                moments.add(rule, Moment::Ends(script), Reason::Proposed);
            }
        }
    }

    /// The rule that makes each of `run` wait for each of `after`. No script may be in both.
    pub fn propose(
        &self,
        phase: Phase,
        run: &[usize],
        after: &[usize],
        precision: Precision,
    ) -> Result<Proposal, Obstacle> {
        let plan = self.plan;
        plan.charge(run.len() + after.len())?;
        let named: BTreeSet<usize> = run.iter().chain(after).copied().collect();

        let module = plan.common_module(&named);
        let folder = plan.modules[module].folder.as_ref().ok_or(Obstacle::Remote(module))?;
        let selectors = [run, after].map(|side| plan.selectors(module, side, precision));
        if let Some((block, _)) = selectors[0].intersection(&selectors[1]).next() {
            let inside = self.propose_inside(phase, [run, after], module, precision);
            let mut proposal = inside.ok_or_else(|| Obstacle::OneCall(block.clone()))??;
            proposal.also_selected.retain(|script| !named.contains(script));
            return Ok(Proposal { is_per_instance: true, ..proposal });
        }

        for &index in &named {
            let script = &plan.scripts[index];
            let can_move =
                precision == Precision::Blocks && plan.modules[script.module].folder.is_some();
            if script.form == Form::Agent && !can_move {
                return Err(Obstacle::Unorderable(index));
            }
        }

        let written = |side: &BTreeSet<Selector>| {
            side.iter().map(|(block, key)| format!("{block}{key}")).collect()
        };
        let mut proposal = Proposal {
            module,
            run: written(&selectors[0]),
            after: written(&selectors[1]),
            phase,
            selects_module: selectors.iter().flatten().any(|(block, _)| is_module(block)),
            needs_phase: false,
            needs_completion: false,
            also_selected: Vec::new(),
            is_per_instance: false,
            is_certain: true,
            sides: Vec::new(),
        };

        // The rule will apply wherever its folder is called.
        let mut requirements = BTreeSet::new();
        let mut pairs = self.pairs;
        for &home in plan.calls_of(folder) {
            let mut sides = [plan.select(home, &selectors[0])?, plan.select(home, &selectors[1])?];
            if home == module {
                // A module selector takes an agent's own script once that has been moved.
                for (side, asked) in sides.iter_mut().zip([run, after]) {
                    side.extend(asked);
                    side.sort_unstable();
                    side.dedup();
                }
            }

            self.keep_phase(home, &mut sides, &mut proposal)?;
            self.check_runtimes(&sides, &mut proposal)?;
            let awaited = self.prerequisites(phase, &sides[1], Follow::Possible)?;
            if let Some(&script) = sides[0].iter().find(|&&script| awaited.has(script)) {
                return Err(Obstacle::Cycle(script));
            }

            requirements.extend(plan.requirements(phase, &sides)?);
            pairs = pairs.saturating_add(sides[0].len().saturating_mul(sides[1].len()));
            proposal
                .also_selected
                .extend(sides.iter().flatten().filter(|script| !named.contains(script)));
            proposal.sides.push(sides);
        }

        if requirements.len() > 1 {
            return Err(Obstacle::Conflict);
        }
        if pairs > MOST_DEPENDENCIES {
            return Err(Obstacle::TooMany);
        }
        Ok(Proposal { needs_completion: requirements.contains(&Requires::Completion), ..proposal })
    }

    /// Where both sides are inside one call in `module`, the rule for an instance that has both.
    fn propose_inside(
        &self,
        phase: Phase,
        [run, after]: [&[usize]; 2],
        module: usize,
        precision: Precision,
    ) -> Option<Result<Proposal, Obstacle>> {
        let plan = self.plan;
        let depth = plan.modules[module].lineage.len();
        let instance_of =
            |script: &usize| plan.modules[plan.scripts[*script].module].lineage.get(depth).copied();

        let awaited: FxHashSet<usize> = after.iter().filter_map(instance_of).collect();
        let both =
            run.iter().filter_map(instance_of).find(|instance| awaited.contains(instance))?;

        let [run, after] = [run, after].map(|side| -> Vec<usize> {
            side.iter().copied().filter(|script| instance_of(script) == Some(both)).collect()
        });
        Some(self.propose(phase, &run, &after, precision))
    }

    /// Drops the scripts of the other phase, as Coder does for module selectors.
    fn keep_phase(
        &self,
        home: usize,
        sides: &mut [Vec<usize>; 2],
        proposal: &mut Proposal,
    ) -> Result<(), Obstacle> {
        let plan = self.plan;

        for &index in sides.iter().flatten() {
            let script = &plan.scripts[index];
            if script.runs_on[0].is_some() && script.runs_on[0] == script.runs_on[1] {
                return Err(Obstacle::Unorderable(index));
            }

            let is_in_other_phase = !script.may_run_in(proposal.phase);
            if is_in_other_phase && script.module == home {
                return Err(Obstacle::OtherPhase(index));
            }

            let is_from_elsewhere =
                script.is_opaque() || plan.modules[script.module].folder.is_none();
            proposal.needs_phase |= is_in_other_phase || is_from_elsewhere;
            proposal.is_certain &= script.is_opaque() || script.runs_on != [None, None];
        }

        for side in sides {
            side.retain(|&script| plan.scripts[script].may_run_in(proposal.phase));
        }
        Ok(())
    }

    fn check_runtimes(
        &self,
        sides: &[Vec<usize>; 2],
        proposal: &mut Proposal,
    ) -> Result<(), Obstacle> {
        let scripts = || sides.iter().flatten().map(|&index| (index, &self.plan.scripts[index]));

        let mut placed = scripts().filter(|(_, script)| script.runtime.is_some());
        if let Some((first, home)) = placed.next()
            && let Some((other, _)) = placed.find(|(_, script)| script.runtime != home.runtime)
        {
            return Err(Obstacle::Runtimes(first, other));
        }

        if let Some((_, first)) = scripts().next() {
            proposal.is_certain &= scripts().all(|(_, script)| script.shares_runtime_with(first));
        }
        Ok(())
    }
}
