//! What could change the answer to `why`.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Question;
use crate::query::{Answer, Edge, Graph};
use crate::report::graph::{
    address, describe_omission, doubts, file_and_line, section, unseen_waits,
};
use crate::report::text::clean;
use crate::workspace::Workspace;

/// Of a longer list, the rest is counted.
const MOST_CAVEATS: usize = 8;

impl Question<'_> {
    /// What is unknown or assumed in the chains, and where there is no chain, what may hide one.
    pub(super) fn caveats(&self, answers: &[Answer]) -> Vec<String> {
        let pairs = answers.iter().flat_map(|answer| [&answer.forward, &answer.backward]);
        let examples = pairs.flat_map(|pairs| &pairs.examples);
        let edges: Vec<&Edge> = examples.flat_map(|example| &example.chain).copied().collect();

        let racing = answers.iter().filter(|answer| answer.racing.count > 0);
        let involved = racing.flat_map(|answer| &answer.involved).copied();
        let named = [&self.run.scripts[..], &self.after.scripts].concat();
        list(self.workspace, self.graph, &named, &edges, involved)
    }

    pub(super) fn is_unseen(&self, script: usize) -> bool {
        unseen_waits(self.graph, script).is_some()
    }
}

/// What is in doubt of the `named` scripts and of `edges`, and which of the `involved` scripts may
/// wait for more than is seen.
pub(super) fn list(
    workspace: &Workspace,
    graph: &Graph,
    named: &[usize],
    edges: &[&Edge],
    involved: impl Iterator<Item = usize>,
) -> Vec<String> {
    let mut caveats = IndexSet::new();
    for edge in edges {
        if let Some(doubt) = &edge.doubt {
            caveats.insert(format!("{}: {}", file_and_line(workspace, edge.span), clean(doubt)));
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
    caveats.extend(graph.omissions.iter().map(|gap| describe_omission(workspace, gap)));
    Vec::from_iter(caveats)
}

pub(super) fn paragraph(caveats: &[String]) -> Option<String> {
    let lines = caveats.iter().map(|caveat| format!("  {caveat}"));
    (!caveats.is_empty()).then(|| section("This could change the answer:", lines, MOST_CAVEATS))
}
