//! The answer to `why`, as text.

use std::collections::BTreeSet;
use std::io::{
    Write, {self},
};

use unicode_width::UnicodeWidthStr;

use super::{
    address, describe_omission, doubts, file_and_line, other_starts, remedy, unseen_waits,
    waits_for,
};
use crate::diagnostic::words;
use crate::query::{Answer, Graph, Named, Pairs};
use crate::report::text::{Palette, clean};
use crate::workspace::Workspace;

/// Of a longer list of what could change the answer, the rest is counted.
const MOST_CAVEATS: usize = 8;

pub struct Question<'a> {
    pub workspace: &'a Workspace,
    pub graph: &'a Graph,
    pub run: &'a Named,
    pub after: &'a Named,
    pub palette: Palette,
}

impl Question<'_> {
    pub fn write(&self, out: &mut dyn Write, answers: &[Answer]) -> io::Result<()> {
        let mut paragraphs = Vec::new();
        if answers.is_empty() {
            let [run, after] = [self.run, self.after]
                .map(|side| format!("{} runs {}", side.address, self.phases(side)));
            paragraphs
                .push(self.headline(format!("{run} and {after}, so neither waits for the other.")));
        }
        for answer in answers {
            paragraphs.extend(self.answer(answer));
        }
        paragraphs.extend(self.caveats(answers));
        paragraphs.extend(other_starts(self.graph));
        writeln!(out, "{}", paragraphs.join("\n\n"))
    }

    fn headline(&self, text: String) -> String {
        self.palette.bold(clean(&text))
    }

    fn phases(&self, side: &Named) -> &'static str {
        let runs = |phase: usize| {
            side.scripts
                .iter()
                .any(|&one| self.graph.plan.scripts[one].runs_on[phase] != Some(false))
        };
        match (runs(0), runs(1)) {
            (true, true) => "at start and at stop",
            (true, false) => "at start",
            (false, true) => "at stop",
            (false, false) => "neither at start nor at stop",
        }
    }

    fn answer(&self, answer: &Answer) -> Vec<String> {
        let (run, after, phase) = (&self.run.address, &self.after.address, answer.phase.name());
        let Answer { forward, backward, racing, apart, .. } = answer;
        let total =
            [forward.count.max(backward.count), racing.count, apart.count].iter().sum::<usize>();
        let share = |pairs: &Pairs| match pairs.count {
            count if count >= total => String::new(),
            count => format!(", in {count} of {total} pairs of their scripts"),
        };
        let verb = |pairs: &Pairs| if pairs.unsure > 0 { "may wait" } else { "waits" };
        let mut paragraphs = Vec::new();
        let mut add = |pairs: &Pairs, claim: String, lines: Vec<String>| {
            if pairs.count > 0 {
                let headline = self.headline(format!(
                    "{claim}{}{}",
                    share(pairs),
                    if lines.is_empty() { "." } else { ":" }
                ));
                paragraphs.push([headline].into_iter().chain(lines).collect::<Vec<_>>().join("\n"));
            }
        };
        add(
            forward,
            format!("{run} {} for {after} at {phase}", verb(forward)),
            self.chains(forward),
        );
        let lead = match forward
            .examples
            .iter()
            .any(|example| example.chain.iter().all(|edge| edge.is_cyclic))
        {
            true => "They are in a cycle, since",
            false if forward.count > 0 => "The order is also the reverse:",
            false => "The order is the reverse:",
        };
        add(
            backward,
            format!("{lead} {after} {} for {run} at {phase}", verb(backward)),
            self.chains(backward),
        );
        let runtime = |script: usize| {
            self.graph.plan.scripts[script].runtime.as_deref().map(clean).unwrap_or_default()
        };
        let on = |script| format!("{} is on {}", address(self.graph, script), runtime(script));
        add(
            apart,
            format!("No rule can order {run} and {after}, which are on different runtimes"),
            listed(apart, |run, after| format!("{}, and {}", on(run), on(after))),
        );
        let pair =
            |run, after| format!("{} and {}", address(self.graph, run), address(self.graph, after));
        let lines = if racing.count < total { listed(racing, pair) } else { Vec::new() };
        let is_hidden = !self.graph.omissions.is_empty()
            || answer.involved.iter().any(|&one| self.is_unseen(one));
        let hedge = if is_hidden { "As far as can be seen, " } else { "" };
        add(
            racing,
            format!("{hedge}{run} and {after} race at {phase}: neither waits for the other"),
            lines,
        );
        paragraphs.extend(
            answer
                .remedy
                .iter()
                .flat_map(|one| remedy::describe(self.workspace, self.graph, one, answer.phase)),
        );
        paragraphs
    }

    fn is_unseen(&self, script: usize) -> bool {
        unseen_waits(self.graph, script).is_some()
    }

    /// The edges of the examples' chains, each once.
    fn chains(&self, pairs: &Pairs) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let edges = pairs.examples.iter().flat_map(|example| &example.chain);
        let edges: Vec<_> = edges.filter(|edge| seen.insert((edge.run, edge.after))).collect();
        let places: Vec<_> =
            edges.iter().map(|edge| file_and_line(self.workspace, edge.span)).collect();
        let column = places.iter().map(|place| place.width()).max().unwrap_or(0);
        let line = |(edge, place): (&&&crate::query::Edge, &String)| {
            let padding = " ".repeat(column - place.width());
            let inside = if self.graph.is_remote(edge) { ", inside the module" } else { "" };
            format!(
                "  {place}{padding}  {} {}{inside}",
                address(self.graph, edge.run),
                waits_for(self.graph, edge)
            )
        };
        edges.iter().zip(&places).map(line).chain(more(pairs)).collect()
    }

    /// What is unknown or assumed in the chains, and where there is no chain, what may hide one.
    fn caveats(&self, answers: &[Answer]) -> Option<String> {
        let graph = self.graph;
        let examples = answers
            .iter()
            .flat_map(|answer| answer.forward.examples.iter().chain(&answer.backward.examples));
        let edges: Vec<_> = examples.flat_map(|example| &example.chain).collect();
        let open: Vec<_> = answers.iter().filter(|answer| answer.racing.count > 0).collect();
        let mut caveats = indexmap::IndexSet::new();
        for edge in &edges {
            let place = || file_and_line(self.workspace, edge.span);
            caveats.extend(edge.doubt.iter().map(|doubt| format!("{}: {}", place(), clean(doubt))));
        }
        let unseen: BTreeSet<usize> = open
            .iter()
            .flat_map(|answer| &answer.involved)
            .copied()
            .filter(|&one| self.is_unseen(one))
            .collect();
        let named = self.run.scripts.iter().chain(&self.after.scripts).copied();
        for script in named
            .chain(edges.iter().map(|edge| edge.after))
            .filter(|script| !unseen.contains(script))
        {
            let doubts = doubts(&graph.plan.scripts[script]);
            caveats
                .extend(doubts.iter().map(|doubt| format!("{}: {doubt}", address(graph, script))));
        }
        caveats.extend(unseen.iter().filter_map(|&script| unseen_waits(graph, script)));
        caveats.extend(graph.omissions.iter().map(|gap| describe_omission(self.workspace, gap)));
        let rest = caveats.len().saturating_sub(MOST_CAVEATS);
        let lines = caveats
            .into_iter()
            .take(MOST_CAVEATS)
            .chain((rest > 0).then(|| format!("and {rest} more")));
        let lines: String = lines.map(|line| format!("\n  {line}")).collect();
        (!lines.is_empty()).then(|| format!("This could change the answer:{lines}"))
    }
}

fn listed(pairs: &Pairs, describe: impl Fn(usize, usize) -> String) -> Vec<String> {
    pairs
        .examples
        .iter()
        .map(|pair| format!("  {}", describe(pair.run, pair.after)))
        .chain(more(pairs))
        .collect()
}

fn more(pairs: &Pairs) -> Option<String> {
    let rest = pairs.count - pairs.examples.len();
    (rest > 0).then(|| format!("  and {}", words::count(rest, "more pair")))
}
