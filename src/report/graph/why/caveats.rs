//! What could change the answer to `why`.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Question;
use crate::query::{Answer, Edge};
use crate::report::graph::{address, describe_omission, doubts, file_and_line, unseen_waits};
use crate::report::text::clean;

/// Of a longer list, the rest is counted.
const MOST_CAVEATS: usize = 8;

impl Question<'_> {
    /// What is unknown or assumed in the chains, and where there is no chain, what may hide one.
    pub(super) fn caveats(&self, answers: &[Answer]) -> Option<String> {
        let graph = self.graph;
        let mut caveats = IndexSet::new();

        let pairs = answers.iter().flat_map(|answer| [&answer.forward, &answer.backward]);
        let edges: Vec<&Edge> =
            pairs.flat_map(|it| &it.examples).flat_map(|it| it.chain.iter().copied()).collect();
        for edge in &edges {
            if let Some(doubt) = &edge.doubt {
                let place = file_and_line(self.workspace, edge.span);
                caveats.insert(format!("{place}: {}", clean(doubt)));
            }
        }

        let racing = answers.iter().filter(|answer| answer.racing.count > 0);
        let involved = racing.flat_map(|answer| &answer.involved).copied();
        let unseen: BTreeSet<usize> = involved.filter(|&script| self.is_unseen(script)).collect();

        let named = self.run.scripts.iter().chain(&self.after.scripts).copied();
        let shown = named.chain(edges.iter().map(|edge| edge.after));
        for script in shown.filter(|script| !unseen.contains(script)) {
            for doubt in doubts(&graph.plan.scripts[script]) {
                caveats.insert(format!("{}: {doubt}", address(graph, script)));
            }
        }

        caveats.extend(unseen.iter().filter_map(|&script| unseen_waits(graph, script)));
        caveats.extend(graph.omissions.iter().map(|gap| describe_omission(self.workspace, gap)));
        if caveats.is_empty() {
            return None;
        }

        let mut paragraph = String::from("This could change the answer:");
        for caveat in caveats.iter().take(MOST_CAVEATS) {
            paragraph += &format!("\n  {caveat}");
        }
        if caveats.len() > MOST_CAVEATS {
            paragraph += &format!("\n  and {} more", caveats.len() - MOST_CAVEATS);
        }
        Some(paragraph)
    }

    pub(super) fn is_unseen(&self, script: usize) -> bool {
        unseen_waits(self.graph, script).is_some()
    }
}
