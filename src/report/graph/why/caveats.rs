//! What could change the answer to `why`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use indexmap::IndexSet;

use super::Question;
use crate::query::{Answer, Edge, Named, Prerequisites};
use crate::report::graph::{
    address, describe_gap, doubts, file_and_line, other_starts, unseen_waits,
};
use crate::report::text::{clean, section};

/// Of a longer list, the rest is counted.
const MOST_CAVEATS: usize = 8;

impl Question<'_> {
    /// What is unknown or assumed in the chains, and where there is no chain, what may hide one.
    pub(super) fn caveats_of_pairs(&self, after: &Named, answers: &[Answer]) -> Vec<String> {
        let pairs = answers.iter().flat_map(|answer| [&answer.forward, &answer.backward]);
        let examples = pairs.flat_map(|pairs| &pairs.examples);
        let edges: Vec<&Edge> = examples.flat_map(|example| &example.chain).copied().collect();

        let racing = answers.iter().filter(|answer| answer.racing.count > 0);
        let involved = racing.flat_map(|answer| &answer.involved).copied();
        self.caveats(&[&self.run.scripts[..], &after.scripts].concat(), &edges, involved)
    }

    pub(super) fn caveats_of_prerequisites(&self, answers: &[Prerequisites]) -> Vec<String> {
        let edges =
            Vec::from_iter(answers.iter().flat_map(|answer| &answer.all).map(|one| one.edge));
        let involved = self.run.scripts.iter().copied().chain(edges.iter().map(|edge| edge.after));
        self.caveats(&self.run.scripts, &edges, involved)
    }

    /// What is in doubt of the `named` scripts and of `edges`, and which of the `involved` scripts
    /// may wait for more than is seen.
    fn caveats(
        &self,
        named: &[usize],
        edges: &[&Edge],
        involved: impl Iterator<Item = usize>,
    ) -> Vec<String> {
        let Self { workspace, graph, .. } = *self;
        let mut caveats = IndexSet::new();
        for edge in edges {
            if let Some(doubt) = &edge.doubt {
                caveats.insert(format!(
                    "{}: {}",
                    file_and_line(workspace, edge.span),
                    clean(doubt)
                ));
            }
        }

        let unseen: BTreeSet<usize> =
            involved.filter(|&script| unseen_waits(graph, script).is_some()).collect();
        let shown = named.iter().copied().chain(edges.iter().map(|edge| edge.after));
        for script in shown.filter(|script| !unseen.contains(script)) {
            for doubt in doubts(&graph.plan.scripts[script]) {
                caveats.insert(format!("{}: {doubt}", address(graph, script)));
            }
        }

        caveats.extend(unseen.iter().filter_map(|&script| unseen_waits(graph, script)));
        caveats.extend(graph.gaps.iter().map(|gap| describe_gap(workspace, gap)));
        Vec::from_iter(caveats)
    }

    /// Writes the paragraphs of an answer, and then what could change it.
    pub(super) fn conclude(
        &self,
        out: &mut dyn Write,
        mut paragraphs: Vec<String>,
        caveats: &[String],
    ) -> io::Result<()> {
        if !caveats.is_empty() {
            let lines = caveats.iter().map(|caveat| format!("  {caveat}"));
            paragraphs.push(section("This could change the answer:", lines, MOST_CAVEATS));
        }
        paragraphs.extend(other_starts(self.graph));
        writeln!(out, "{}", paragraphs.join("\n\n"))
    }
}
