//! The answers to `why`. This file has the text for two sides.

mod caveats;
pub mod json;
mod single;

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::{address, evidence, phases, placed, remedy, unseen_waits, waits_for};
use crate::diagnostic::words;
use crate::query::{Answer, Edge, Graph, Named, Pairs, Phase, Side, Suspected};
use crate::report::text::{Palette, clean};
use crate::source::Span;
use crate::workspace::Workspace;

/// Of more races between the two sides, the rest is counted.
const MOST_RACES: usize = 3;

pub struct Question<'a> {
    pub workspace: &'a Workspace,
    pub graph: &'a Graph,
    pub run: &'a Named,
    pub palette: Palette,
}

/// What is said of one kind of pair, and the lines that show it.
struct Claim {
    headline: String,
    lines: Vec<String>,
}

impl Question<'_> {
    pub fn write(&self, out: &mut dyn Write, after: &Named, answers: &[Answer]) -> io::Result<()> {
        let mut paragraphs = Vec::new();

        if answers.is_empty() {
            let [run, after] = [self.run, after]
                .map(|side| format!("{} runs {}", side.address, self.phases(side)));
            let headline = format!("{run} and {after}, so neither waits for the other.");
            paragraphs.push(self.palette.bold(clean(&headline)));
        }
        for answer in answers {
            paragraphs.extend(self.answer(after, answer));
        }
        self.conclude(out, paragraphs, &self.caveats_of_pairs(after, answers))
    }

    fn phases(&self, side: &Named) -> &'static str {
        let scripts = &self.graph.plan.scripts;
        let runs = |phase| side.scripts.iter().any(|&script| scripts[script].may_run_in(phase));
        phases(Phase::BOTH.map(runs).map(Some))
    }

    fn answer(&self, after: &Named, answer: &Answer) -> Vec<String> {
        let Answer { forward, backward, racing, apart, .. } = answer;
        let total = forward.count.max(backward.count) + racing.count + apart.count;
        let claims = [
            (forward, self.forward(after, answer)),
            (backward, self.backward(after, answer)),
            (apart, self.apart(after, apart)),
            (racing, self.racing(after, answer, total)),
        ];

        let mut paragraphs = Vec::new();
        for (pairs, Claim { mut headline, mut lines }) in claims {
            if pairs.count == 0 {
                continue;
            }
            if pairs.count < total {
                headline += &format!(", in {} of {total} pairs of their scripts", pairs.count);
            }
            headline.push(if lines.is_empty() { '.' } else { ':' });

            lines.insert(0, self.palette.bold(clean(&headline)));
            paragraphs.push(lines.join("\n"));
        }

        paragraphs.extend(self.evidence(after, answer));
        paragraphs.extend(remedy::describe(self.workspace, self.graph, answer));
        paragraphs
    }

    fn forward(&self, after: &Named, answer: &Answer) -> Claim {
        let headline = waiting(self.run, after, &answer.forward, answer.phase);
        Claim { headline, lines: self.chains(&answer.forward) }
    }

    fn backward(&self, after: &Named, answer: &Answer) -> Claim {
        let mut chains = answer.forward.examples.iter().map(|example| &example.chain);
        let lead = if chains.any(|chain| chain.iter().all(|edge| edge.is_cyclic)) {
            "They are in a cycle, since"
        } else if answer.forward.count > 0 {
            "The order is also the reverse:"
        } else {
            "The order is the reverse:"
        };

        let claim = waiting(after, self.run, &answer.backward, answer.phase);
        Claim { headline: format!("{lead} {claim}"), lines: self.chains(&answer.backward) }
    }

    fn apart(&self, after: &Named, pairs: &Pairs) -> Claim {
        let on = |script: usize| {
            let runtime = self.graph.plan.scripts[script].runtime.as_deref().unwrap_or_default();
            format!("{} is on {}", address(self.graph, script), clean(runtime))
        };

        let (run, after) = (&self.run.address, &after.address);
        Claim {
            headline: format!(
                "No rule can order {run} and {after}, which are on different runtimes"
            ),
            lines: listed(pairs, |run, after| format!("{}, and {}", on(run), on(after))),
        }
    }

    fn racing(&self, after: &Named, answer: &Answer, total: usize) -> Claim {
        let is_hidden = !self.graph.gaps.is_empty()
            || answer.involved.iter().any(|&script| unseen_waits(self.graph, script).is_some());
        let hedge = if is_hidden { "As far as can be seen, " } else { "" };

        let (run, after, phase) = (&self.run.address, &after.address, answer.phase.name());
        let headline =
            format!("{hedge}{run} and {after} race at {phase}: neither waits for the other");

        // If all pairs race, naming some says nothing.
        let mut lines = Vec::new();
        if answer.racing.count < total {
            lines = listed(&answer.racing, |run, after| {
                format!("{} and {}", address(self.graph, run), address(self.graph, after))
            });
        }
        Claim { headline, lines }
    }

    /// A paragraph for each thing that one side needs and the other makes.
    fn evidence(&self, after: &Named, answer: &Answer) -> Vec<String> {
        let mut paragraphs = races(self.workspace, self.graph, &answer.evidence);
        if answer.is_reversed {
            let (run, after) = (&self.run.address, &after.address);
            paragraphs.push(clean(&format!("So it is {after} that should wait for {run}.")).into());
        }
        paragraphs
    }

    /// The edges of the examples' chains, each once.
    fn chains(&self, pairs: &Pairs) -> Vec<String> {
        let graph = self.graph;
        let mut seen = BTreeSet::new();

        let mut rows = Vec::new();
        for edge in pairs.examples.iter().flat_map(|example| &example.chain) {
            if seen.insert((edge.run, edge.after)) {
                rows.push(wait_row(graph, edge));
            }
        }

        let mut lines = placed(self.workspace, rows);
        lines.extend(more(pairs));
        lines
    }
}

/// Where an edge is written, and what it says.
fn wait_row(graph: &Graph, edge: &Edge) -> (Span, String) {
    let inside = if graph.is_remote(edge) { ", inside the module" } else { "" };
    let wait = waits_for(graph, edge, Side::Script(edge.after));
    (edge.span, format!("{} {wait}{inside}", address(graph, edge.run)))
}

/// A paragraph for each of the first few races that `waits` belong to.
fn races(workspace: &Workspace, graph: &Graph, waits: &[&Suspected]) -> Vec<String> {
    let races: BTreeSet<usize> = waits.iter().map(|wait| wait.race).collect();
    let shown = races.iter().take(MOST_RACES).map(|&race| &graph.races[race]);
    let mut paragraphs: Vec<String> = shown
        .map(|race| {
            format!("{}:\n{}", clean(&race.message()), evidence(workspace, race).join("\n"))
        })
        .collect();

    if races.len() > MOST_RACES {
        let rest = words::count(races.len() - MOST_RACES, "more race");
        paragraphs.push(format!("`--advice` shows {rest}."));
    }
    paragraphs
}

/// `RUN waits for AFTER at PHASE`.
fn waiting(run: &Named, after: &Named, pairs: &Pairs, phase: Phase) -> String {
    let verb = if pairs.unsure > 0 { "may wait" } else { "waits" };
    format!("{} {verb} for {} at {}", run.address, after.address, phase.name())
}

fn listed(pairs: &Pairs, describe: impl Fn(usize, usize) -> String) -> Vec<String> {
    let examples =
        pairs.examples.iter().map(|pair| format!("  {}", describe(pair.run, pair.after)));
    examples.chain(more(pairs)).collect()
}

fn more(pairs: &Pairs) -> Option<String> {
    match pairs.count - pairs.examples.len() {
        0 => None,
        rest => Some(format!("  and {}", words::count(rest, "more pair"))),
    }
}
