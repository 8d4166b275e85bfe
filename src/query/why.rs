//! Whether some scripts wait for others, and by which edges.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, Graph, Phase, Suspected};
use crate::order::plan::{Follow, Obstacle, Precision, Proposal, Reach, TooMuchWork};

/// How many pairs of one kind are kept as examples.
const EXAMPLES: usize = 5;

/// How the scripts of two sides stand to each other in one phase.
pub struct Answer<'g> {
    pub phase: Phase,
    /// Pairs in which `run` waits for `after`, and in which it is the other way round.
    pub forward: Pairs<'g>,
    pub backward: Pairs<'g>,
    pub racing: Pairs<'g>,
    /// Pairs that are on different runtimes.
    pub apart: Pairs<'g>,
    /// Where one side needs what the other makes, and does not wait for it.
    pub evidence: Vec<&'g Suspected>,
    /// The evidence is all that `after` needs what `run` makes, so `remedy` has them swapped.
    pub is_reversed: bool,
    pub remedy: Option<Result<Proposal, Obstacle>>,
    /// The scripts of both sides and all that they wait for, where an unseen wait would matter.
    pub involved: Vec<usize>,
}

#[derive(Default)]
pub struct Pairs<'g> {
    pub count: usize,
    /// How many of them are ordered only if something unknown turns out so.
    pub unsure: usize,
    pub examples: Vec<Example<'g>>,
}

pub struct Example<'g> {
    pub run: usize,
    pub after: usize,
    /// A shortest chain from `run` to `after`, of sure edges if there is one. Empty if there is no
    /// order.
    pub chain: Vec<&'g Edge>,
}

/// For each script of `run`, the scripts of `after` that it is ordered with, either way round.
type Partners = FxHashMap<usize, FxHashSet<usize>>;

impl Graph {
    /// One answer for each phase in which both sides have a script. No script may be on both sides.
    pub fn why(&self, run: &[usize], after: &[usize]) -> Result<Vec<Answer<'_>>, TooMuchWork> {
        let scripts = &self.plan.scripts;

        let mut answers = Vec::new();
        for phase in Phase::BOTH {
            let [run, after] = [run, after].map(|side| -> Vec<usize> {
                side.iter().copied().filter(|&script| scripts[script].may_run_in(phase)).collect()
            });
            if !run.is_empty() && !after.is_empty() {
                answers.push(self.answer(phase, &run, &after)?);
            }
        }

        // An opaque module may run in both phases, but that is no news beside a phase in which more
        // is known.
        let is_known = |answer: &Answer| {
            let runs =
                |&script: &usize| scripts[script].runs_on[answer.phase as usize] == Some(true);
            answer.forward.count + answer.backward.count > 0 || run.iter().chain(after).any(runs)
        };
        if answers.iter().any(is_known) {
            answers.retain(is_known);
        } else {
            answers.truncate(1);
        }
        Ok(answers)
    }

    fn answer(
        &self,
        phase: Phase,
        run: &[usize],
        after: &[usize],
    ) -> Result<Answer<'_>, TooMuchWork> {
        let mut partners = Partners::default();
        let mut pair_up = |one, other| _ = partners.entry(one).or_default().insert(other);
        let forward = self.ordered(phase, run, after, &mut pair_up)?;
        let backward = self.ordered(phase, after, run, &mut |other, one| pair_up(one, other))?;
        let [racing, apart] = self.unordered(run, after, &partners);

        let mut involved = [run, after].concat();
        let upstream = self.plan.prerequisites(phase, &involved, Follow::Possible)?;
        involved.extend(upstream.scripts());
        involved.sort_unstable();
        involved.dedup();

        let (needed, made) = (self.evidence(phase, run, after), self.evidence(phase, after, run));
        let is_reversed = needed.is_empty() && !made.is_empty();
        let evidence = [needed, made].concat();

        let mut remedy = None;
        if racing.count > 0 {
            let (run, after) = if is_reversed { (after, run) } else { (run, after) };
            remedy = Some(self.plan.draft().propose(phase, run, after, Precision::Instances));
        }
        Ok(Answer {
            phase,
            forward,
            backward,
            racing,
            apart,
            evidence,
            is_reversed,
            remedy,
            involved,
        })
    }

    /// One pair for each race in which one of `needers` needs what one of `makers` makes.
    fn evidence(&self, phase: Phase, needers: &[usize], makers: &[usize]) -> Vec<&Suspected> {
        let makers: FxHashSet<usize> = makers.iter().copied().collect();

        let mut races = BTreeMap::new();
        for (wait, race) in needers.iter().flat_map(|&script| self.suspected_of(script)) {
            if race.phase == phase && makers.contains(&wait.after) {
                races.entry(wait.race).or_insert(wait);
            }
        }
        races.into_values().collect()
    }

    /// The pairs in which one of `run` waits for one of `after`. Each is also given to `visit`.
    fn ordered(
        &self,
        phase: Phase,
        run: &[usize],
        after: &[usize],
        visit: &mut dyn FnMut(usize, usize),
    ) -> Result<Pairs<'_>, TooMuchWork> {
        let after: FxHashSet<usize> = after.iter().copied().collect();
        let mut pairs = Pairs::default();

        for &one in run {
            let possible = self.plan.prerequisites(phase, &[one], Follow::Possible)?;
            let mut awaited: Vec<usize> =
                possible.scripts().filter(|script| after.contains(script)).collect();
            if awaited.is_empty() {
                continue;
            }
            awaited.sort_unstable();

            let sure = self.plan.prerequisites(phase, &[one], Follow::Sure)?;
            for other in awaited {
                visit(one, other);
                pairs.count += 1;
                pairs.unsure += usize::from(!sure.has(other));

                if pairs.examples.len() < EXAMPLES {
                    let reach = if sure.has(other) { &sure } else { &possible };
                    let chain = self.chain(phase, reach, other);
                    pairs.examples.push(Example { run: one, after: other, chain });
                }
            }
        }
        Ok(pairs)
    }

    fn chain(&self, phase: Phase, reach: &Reach, script: usize) -> Vec<&Edge> {
        let edges = reach.chain(script).into_iter().filter_map(|hop| {
            self.waits_of(hop.run).iter().find(|edge| {
                let unit = edge.means.unit().map(|unit| &**unit);
                (edge.after, edge.phase, unit) == (hop.after, phase, hop.unit.as_deref())
            })
        });
        edges.collect()
    }

    /// The pairs that race, and those that are on different runtimes. They are counted by runtime,
    /// because there may be far too many to visit.
    fn unordered(&self, run: &[usize], after: &[usize], partners: &Partners) -> [Pairs<'_>; 2] {
        let runtime = |script: usize| self.plan.scripts[script].runtime.as_deref();
        let are_apart = |one, other| runtime(one).zip(runtime(other)).is_some_and(|(a, b)| a != b);

        let mut on_runtime: FxHashMap<&str, usize> = FxHashMap::default();
        for known in after.iter().filter_map(|&script| runtime(script)) {
            *on_runtime.entry(known).or_default() += 1;
        }
        let placed: usize = on_runtime.values().sum();

        let no_partners = FxHashSet::default();
        let mut kinds = [Pairs::default(), Pairs::default()];
        for &one in run {
            let partners = partners.get(&one).unwrap_or(&no_partners);
            let elsewhere =
                runtime(one).map_or(0, |own| placed - on_runtime.get(own).unwrap_or(&0));
            let apart = elsewhere - partners.iter().filter(|&&other| are_apart(one, other)).count();
            let racing = after.len() - partners.len() - apart;

            for (pairs, (count, is_apart)) in kinds.iter_mut().zip([(racing, false), (apart, true)])
            {
                pairs.count += count;

                let wanted = count.min(EXAMPLES - pairs.examples.len());
                let is_one =
                    |other: &usize| !partners.contains(other) && are_apart(one, *other) == is_apart;
                for other in after.iter().copied().filter(is_one).take(wanted) {
                    pairs.examples.push(Example { run: one, after: other, chain: Vec::new() });
                }
            }
        }
        kinds
    }
}
