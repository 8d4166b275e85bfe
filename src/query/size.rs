//! Refusing a plan that is too large to spell out.

use super::Suspected;
use super::timeline::Agent;
use crate::limits;
use crate::order::MOST_DEPENDENCIES;
use crate::order::plan::{Edge, Plan};

#[derive(Debug, thiserror::Error)]
pub enum TooLarge {
    #[error(
        "the rules come to {0} dependencies; Coder allows {MOST_DEPENDENCIES}, and a graph can show {most}",
        most = limits::GRAPH_EDGES
    )]
    Edges(usize),
    #[error(
        "the addresses in this graph come to more than {} MiB; shorten the keys of `for_each`",
        limits::GRAPH_BYTES >> 20
    )]
    Text,
}

/// To be called before the edges are listed.
pub(super) fn check_edges(plan: &Plan) -> Result<(), TooLarge> {
    match plan.pairs() {
        pairs if pairs > limits::GRAPH_EDGES => Err(TooLarge::Edges(pairs)),
        _ => Ok(()),
    }
}

/// Every format spells an address again for each edge, so one long key can make gigabytes.
pub(super) fn check_text(
    plan: &Plan,
    edges: &[Edge],
    suspected: &[Suspected],
) -> Result<(), TooLarge> {
    let bytes = |script: usize| {
        let script = &plan.scripts[script];
        script.address.len() + script.runtime.as_deref().map_or(0, str::len)
    };
    let unit = |edge: &Edge| edge.means.unit().map_or(0, |unit| unit.len());

    let scripts = (0..plan.scripts.len()).map(bytes);
    let real = edges.iter().map(|edge| bytes(edge.run) + bytes(edge.after) + unit(edge));
    let suspected = suspected.iter().map(|wait| bytes(wait.run) + bytes(wait.after));

    check_bytes(scripts.chain(real).chain(suspected))
}

/// A timeline spells an address again for each row that the script skipped, or that it may be.
pub(super) fn check_timeline(plan: &Plan, agents: &[Agent]) -> Result<(), TooLarge> {
    let named = agents.iter().flat_map(|agent| {
        agent.runs.iter().flat_map(|run| {
            let causes = run.skipped_by.iter().filter_map(|&cause| agent.runs[cause].script);
            causes.chain(agent.candidates(run))
        })
    });
    check_bytes(named.map(|script| plan.scripts[script].address.len()))
}

fn check_bytes(lengths: impl Iterator<Item = usize>) -> Result<(), TooLarge> {
    let total = lengths.fold(0, usize::saturating_add);
    if total > limits::GRAPH_BYTES { Err(TooLarge::Text) } else { Ok(()) }
}
