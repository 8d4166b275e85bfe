//! Whether some scripts wait for others, and by which edges.

use std::collections::VecDeque;

use super::{Edge, Graph, Phase, Remedy};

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
    pub remedy: Option<Remedy>,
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
    /// A shortest chain from `run` to `after`, of sure edges if there is one. Empty if there is no order.
    pub chain: Vec<&'g Edge>,
}

/// Everything that some scripts wait for, directly or not, with the edge by which each was first reached.
pub(super) struct Reach<'g>(Vec<Option<&'g Edge>>);

impl<'g> Reach<'g> {
    pub fn new(graph: &'g Graph, from: &[usize], follows: impl Fn(&Edge) -> bool) -> Self {
        let (mut reached, mut pending) =
            (vec![None; graph.scripts.len()], VecDeque::from(from.to_vec()));
        while let Some(script) = pending.pop_front() {
            for edge in graph.waits_of(script) {
                if reached[edge.after].is_none() && follows(edge) {
                    reached[edge.after] = Some(edge);
                    pending.push_back(edge.after);
                }
            }
        }
        Self(reached)
    }

    pub fn has(&self, script: usize) -> bool {
        self.0[script].is_some()
    }

    fn chain(&self, from: usize, to: usize) -> Vec<&'g Edge> {
        let back = |edge: &&Edge| self.0[edge.run].filter(|_| edge.run != from);
        let mut chain: Vec<_> = std::iter::successors(self.0[to], back).collect();
        chain.reverse();
        chain
    }
}

impl<'g> Pairs<'g> {
    fn add(&mut self, run: usize, after: usize, chain: impl FnOnce() -> Vec<&'g Edge>) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(Example { run, after, chain: chain() });
        }
    }
}

impl Graph {
    /// One answer for each phase in which both sides have a script. No script may be on both sides.
    pub fn why(&self, run: &[usize], after: &[usize]) -> Vec<Answer<'_>> {
        let answers = Phase::BOTH.into_iter().filter_map(|phase| self.answer(phase, run, after));
        let mut answers: Vec<_> = answers.collect();
        // An opaque module may run in both phases, but that is no news beside a phase in which more is known.
        let is_known = |answer: &Answer| {
            let has_known = |side: &[usize]| {
                side.iter().any(|&script| {
                    self.scripts[script].runs_on[answer.phase as usize] == Some(true)
                })
            };
            answer.forward.count + answer.backward.count > 0 || has_known(run) || has_known(after)
        };
        match answers.iter().any(is_known) {
            true => answers.retain(is_known),
            false => answers.truncate(1),
        }
        answers
    }

    fn answer(&self, phase: Phase, run: &[usize], after: &[usize]) -> Option<Answer<'_>> {
        let [run, after] = [run, after].map(|side| -> Vec<usize> {
            side.iter().copied().filter(|&script| self.scripts[script].may_run_in(phase)).collect()
        });
        if run.is_empty() || after.is_empty() {
            return None;
        }
        let (forward, waits) = self.ordered(phase, &run, &after);
        let (backward, is_awaited) = self.ordered(phase, &after, &run);
        let (mut racing, mut apart) = (Pairs::default(), Pairs::default());
        for (row, &one) in run.iter().enumerate() {
            for (column, &other) in after.iter().enumerate() {
                let runtimes =
                    self.scripts[one].runtime.as_ref().zip(self.scripts[other].runtime.as_ref());
                if !waits[row][column] && !is_awaited[column][row] {
                    let pairs = if runtimes.is_some_and(|(a, b)| a != b) {
                        &mut apart
                    } else {
                        &mut racing
                    };
                    pairs.add(one, other, Vec::new);
                }
            }
        }
        let both = [&run[..], &after].concat();
        let upstream = Reach::new(self, &both, |edge| edge.phase == phase);
        let mut involved: Vec<_> =
            (0..self.scripts.len()).filter(|&script| upstream.has(script)).chain(both).collect();
        involved.sort_unstable();
        involved.dedup();
        let remedy = (racing.count > 0).then(|| self.remedy(phase, &run, &after));
        Some(Answer { phase, forward, backward, racing, apart, remedy, involved })
    }

    /// The pairs in which one of `run` waits for one of `after`, and a table of which they are.
    fn ordered(&self, phase: Phase, run: &[usize], after: &[usize]) -> (Pairs<'_>, Vec<Vec<bool>>) {
        let (mut pairs, mut table) = (Pairs::default(), Vec::new());
        for &one in run {
            // That the script which was asked about exists is taken for granted.
            let is_sure = |edge: &Edge| {
                edge.doubt.is_none() && (edge.run == one || self.scripts[edge.run].is_sure())
            };
            let sure = Reach::new(self, &[one], |edge| edge.phase == phase && is_sure(edge));
            let possible = Reach::new(self, &[one], |edge| edge.phase == phase);
            for &other in after.iter().filter(|&&other| possible.has(other)) {
                pairs.add(one, other, || {
                    if sure.has(other) { &sure } else { &possible }.chain(one, other)
                });
                pairs.unsure += usize::from(!sure.has(other));
            }
            table.push(after.iter().map(|&other| possible.has(other)).collect());
        }
        (pairs, table)
    }
}
