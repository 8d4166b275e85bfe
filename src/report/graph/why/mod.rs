//! The answer to `why`, as text.

mod caveats;

use std::collections::BTreeSet;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{address, file_and_line, other_starts, remedy, waits_for};
use crate::diagnostic::words;
use crate::query::{Answer, Graph, Named, Pairs, Phase, Race};
use crate::report::text::{Palette, clean};
use crate::source::Span;
use crate::workspace::Workspace;

/// Of more races between the two sides, the rest is counted.
const MOST_RACES: usize = 3;

pub struct Question<'a> {
    pub workspace: &'a Workspace,
    pub graph: &'a Graph,
    pub run: &'a Named,
    pub after: &'a Named,
    pub palette: Palette,
}

/// What is said of one kind of pair, and the lines that show it.
struct Claim {
    headline: String,
    lines: Vec<String>,
}

impl Question<'_> {
    pub fn write(&self, out: &mut dyn Write, answers: &[Answer]) -> io::Result<()> {
        let mut paragraphs = Vec::new();

        if answers.is_empty() {
            let [run, after] = [self.run, self.after]
                .map(|side| format!("{} runs {}", side.address, self.phases(side)));
            let headline = format!("{run} and {after}, so neither waits for the other.");
            paragraphs.push(self.palette.bold(clean(&headline)));
        }
        for answer in answers {
            paragraphs.extend(self.answer(answer));
        }

        paragraphs.extend(self.caveats(answers));
        paragraphs.extend(other_starts(self.graph));
        writeln!(out, "{}", paragraphs.join("\n\n"))
    }

    fn phases(&self, side: &Named) -> &'static str {
        let scripts = &self.graph.plan.scripts;
        let runs = |phase| side.scripts.iter().any(|&script| scripts[script].may_run_in(phase));

        match Phase::BOTH.map(runs) {
            [true, true] => "at start and at stop",
            [true, false] => "at start",
            [false, true] => "at stop",
            [false, false] => "neither at start nor at stop",
        }
    }

    fn answer(&self, answer: &Answer) -> Vec<String> {
        let Answer { forward, backward, racing, apart, .. } = answer;
        let total = forward.count.max(backward.count) + racing.count + apart.count;
        let claims = [
            (forward, self.forward(answer)),
            (backward, self.backward(answer)),
            (apart, self.apart(apart)),
            (racing, self.racing(answer, total)),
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

        paragraphs.extend(self.evidence(answer));
        if let Some(remedy) = &answer.remedy {
            paragraphs.extend(remedy::describe(self.workspace, self.graph, remedy, answer.phase));
        }
        paragraphs
    }

    fn forward(&self, answer: &Answer) -> Claim {
        let headline = waiting(self.run, self.after, &answer.forward, answer.phase);
        Claim { headline, lines: self.chains(&answer.forward) }
    }

    fn backward(&self, answer: &Answer) -> Claim {
        let mut chains = answer.forward.examples.iter().map(|example| &example.chain);
        let lead = if chains.any(|chain| chain.iter().all(|edge| edge.is_cyclic)) {
            "They are in a cycle, since"
        } else if answer.forward.count > 0 {
            "The order is also the reverse:"
        } else {
            "The order is the reverse:"
        };

        let claim = waiting(self.after, self.run, &answer.backward, answer.phase);
        Claim { headline: format!("{lead} {claim}"), lines: self.chains(&answer.backward) }
    }

    fn apart(&self, pairs: &Pairs) -> Claim {
        let on = |script: usize| {
            let runtime = self.graph.plan.scripts[script].runtime.as_deref().unwrap_or_default();
            format!("{} is on {}", address(self.graph, script), clean(runtime))
        };

        let (run, after) = (&self.run.address, &self.after.address);
        Claim {
            headline: format!(
                "No rule can order {run} and {after}, which are on different runtimes"
            ),
            lines: listed(pairs, |run, after| format!("{}, and {}", on(run), on(after))),
        }
    }

    fn racing(&self, answer: &Answer, total: usize) -> Claim {
        let is_hidden = !self.graph.omissions.is_empty()
            || answer.involved.iter().any(|&script| self.is_unseen(script));
        let hedge = if is_hidden { "As far as can be seen, " } else { "" };

        let (run, after, phase) = (&self.run.address, &self.after.address, answer.phase.name());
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
    fn evidence(&self, answer: &Answer) -> Vec<String> {
        let mut paragraphs: Vec<String> =
            answer.evidence.iter().take(MOST_RACES).map(|race| self.race(race)).collect();

        let rest = answer.evidence.len().saturating_sub(MOST_RACES);
        if rest > 0 {
            paragraphs.push(format!("`--advice` shows {}.", words::count(rest, "more race")));
        }
        if answer.is_reversed {
            let (run, after) = (&self.run.address, &self.after.address);
            paragraphs.push(clean(&format!("So it is {after} that should wait for {run}.")).into());
        }
        paragraphs
    }

    fn race(&self, race: &Race) -> String {
        let sides = [(&race.needer, &race.need), (&race.maker, &race.make)];
        let rows = sides.map(|(side, label)| {
            (label.span, clean(&format!("{side}: {}", label.message)).into_owned())
        });

        let mut lines = vec![format!("{}:", clean(&race.message()))];
        lines.extend(self.placed(rows.into()));
        if !race.assumptions.is_empty() {
            lines.push(format!("  assuming {}", clean(&words::join(&race.assumptions, "and"))));
        }
        lines.join("\n")
    }

    /// The edges of the examples' chains, each once.
    fn chains(&self, pairs: &Pairs) -> Vec<String> {
        let graph = self.graph;
        let mut seen = BTreeSet::new();

        let mut rows = Vec::new();
        for edge in pairs.examples.iter().flat_map(|example| &example.chain) {
            if seen.insert((edge.run, edge.after)) {
                let inside = if graph.is_remote(edge) { ", inside the module" } else { "" };
                let text =
                    format!("{} {}{inside}", address(graph, edge.run), waits_for(graph, edge));
                rows.push((edge.span, text));
            }
        }

        let mut lines = self.placed(rows);
        lines.extend(more(pairs));
        lines
    }

    /// Two columns: a file and line, and what is there.
    fn placed(&self, rows: Vec<(Span, String)>) -> Vec<String> {
        let places: Vec<String> =
            rows.iter().map(|(span, _)| file_and_line(self.workspace, *span)).collect();
        let column = places.iter().map(|place| place.width()).max().unwrap_or(0);

        let lines = places.iter().zip(rows).map(|(place, (_, text))| {
            format!("  {place}{}  {text}", " ".repeat(column - place.width()))
        });
        lines.collect()
    }
}

/// `RUN waits for AFTER at PHASE`.
fn waiting(run: &Named, after: &Named, pairs: &Pairs, phase: Phase) -> String {
    let verb = if pairs.unsure > 0 { "may wait" } else { "waits" };
    format!("{} {verb} for {} at {}", run.address, after.address, phase.name())
}

fn listed(pairs: &Pairs, describe: impl Fn(usize, usize) -> String) -> Vec<String> {
    let examples = pairs.examples.iter().map(|it| format!("  {}", describe(it.run, it.after)));
    examples.chain(more(pairs)).collect()
}

fn more(pairs: &Pairs) -> Option<String> {
    match pairs.count - pairs.examples.len() {
        0 => None,
        rest => Some(format!("  and {}", words::count(rest, "more pair"))),
    }
}
