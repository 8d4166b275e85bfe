//! The graph of one start and the answers about it, one format a file.

pub(super) mod compose;
pub mod dot;
pub mod failure;
mod frame;
pub mod json;
pub mod mermaid;
pub mod picture;
mod remedy;
pub mod svg;
pub mod text;
pub mod why;

use super::Place;
use super::text::clean;
use crate::diagnostic::words;
use crate::query::{Edge, Fate, Form, Graph, Means, Omission, Script, Stage, Suspected};
use crate::source::Span;
use crate::workspace::Workspace;

fn title(stage: &Stage) -> String {
    let runtimes: Vec<String> = stage.runtimes.iter().map(ToString::to_string).collect();
    let runtimes =
        if runtimes.is_empty() { "unknown runtime".into() } else { words::join(&runtimes, "and") };

    let phase = match stage.phase {
        Some(phase) => format!("at {}", phase.name()),
        None => "neither at start nor at stop".into(),
    };
    format!("{}, {phase}", clean(&runtimes))
}

/// What an edge waits for, such as `success`.
fn requirement(wait: &Means) -> String {
    match wait {
        Means::Rule(Some(requires)) => requires.name().into(),
        Means::Rule(None) => "success or completion".into(),
        Means::Sync { unit, .. } => format!("sync unit {}", words::quote(&words::clip(unit))),
    }
}

/// `waits for ADDRESS (success)`.
fn waits_for(graph: &Graph, edge: &Edge) -> String {
    let verb = if edge.doubt.is_some() { "may wait" } else { "waits" };
    format!("{verb} for {} ({})", address(graph, edge.after), requirement(&edge.means))
}

/// `should wait for ADDRESS (race: THING)`.
fn should_wait_for(graph: &Graph, wait: &Suspected) -> String {
    let thing = graph.races[wait.race].thing.to_string();
    format!("should wait for {} (race: {})", address(graph, wait.after), clean(&thing))
}

fn address(graph: &Graph, script: usize) -> String {
    clean(&graph.plan.scripts[script].address).into()
}

/// What is not known of a script, as clauses.
fn doubts(script: &Script) -> Vec<String> {
    let mut doubts = Vec::new();
    match &script.form {
        Form::Opaque(reason) => doubts.push(format!("opaque module: {reason}")),
        _ if script.runs_on.contains(&None) => doubts.push("its phase is not known".into()),
        _ => {}
    }
    doubts.extend(script.doubt().map(|reason| format!("may not exist: {reason}")));
    doubts.extend(script.assumed().map(|release| format!("assuming {release}")));
    doubts.into_iter().map(|doubt| clean(&doubt).into()).collect()
}

fn fate_name(fate: Fate) -> &'static str {
    match fate {
        Fate::Runs => "runs",
        Fate::MayStall => "may stall",
        Fate::Stalls => "stalls",
        Fate::MayBeSkipped => "may be skipped",
        Fate::Fails => "fails",
        Fate::Skipped => "skipped",
    }
}

pub(super) fn file_and_line(workspace: &Workspace, span: Span) -> String {
    let place = Place::of(workspace, span);
    format!("{}:{}", clean(&place.file), place.start.line)
}

pub fn describe_omission(workspace: &Workspace, gap: &Omission) -> String {
    let place = gap.span.map(|span| format!("{}: ", file_and_line(workspace, span)));
    format!("{}{}", place.unwrap_or_default(), clean(&gap.reason))
}

/// Why a script may wait for more than the graph shows.
fn unseen_waits(graph: &Graph, index: usize) -> Option<String> {
    let script = &graph.plan.scripts[index];
    let text = match &script.form {
        Form::Opaque(reason) => {
            format!(
                "{} is opaque ({reason}), and its scripts may wait for sync units",
                script.address
            )
        }
        _ => format!("{} may wait for more: {}", script.address, graph.unseen_waits.get(&index)?),
    };
    Some(clean(&text).into())
}

/// Says that other values may give another order.
fn other_starts(graph: &Graph) -> Option<String> {
    if graph.parameters.is_empty() {
        return None;
    }

    let noun = if graph.parameters.len() == 1 { "parameter" } else { "parameters" };
    let names = words::some_of(graph.parameters.iter().map(|name| format!("`{}`", clean(name))));
    Some(format!("This is one start. Try others with --param, for the {noun} {names}."))
}
