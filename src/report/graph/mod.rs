//! The graph of one start and the answers about it, one format a file.

mod compose;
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

use indexmap::IndexSet;
use unicode_width::UnicodeWidthStr;

use super::Place;
use super::text::{clean, pad};
use crate::diagnostic::{Gap, words};
use crate::query::{Edge, Fate, Form, Graph, Item, Means, Race, Script, Side, Stage};
use crate::source::Span;
use crate::workspace::Workspace;

fn title(graph: &Graph, stage: &Stage) -> String {
    let runtimes: Vec<String> = stage.runtimes.iter().map(ToString::to_string).collect();
    let runtimes = match &graph.lone_module {
        _ if !runtimes.is_empty() => words::join(&runtimes, "and"),
        Some(name) => format!("Scripts of {name}"),
        None => "unknown runtime".into(),
    };

    let phase = match stage.phase {
        Some(phase) => format!("at {}", phase.name()),
        None => "neither at start nor at stop".into(),
    };
    format!("{}, {phase}", clean(&runtimes))
}

/// When a script runs, given whether it does on start and on stop.
pub(super) fn phases(runs_on: [Option<bool>; 2]) -> &'static str {
    match runs_on {
        [Some(true), Some(true)] => "at start and at stop",
        [Some(true), Some(false)] => "at start",
        [Some(false), Some(true)] => "at stop",
        [Some(false), Some(false)] => "neither at start nor at stop",
        _ => "in a phase that is not known",
    }
}

/// What an edge waits for, such as `success`.
pub(super) fn requirement(wait: &Means) -> String {
    match wait {
        Means::Rule(Some(requires)) => requires.name().into(),
        Means::Rule(None) => "success or completion".into(),
        Means::Sync { unit, .. } => {
            format!("sync unit {}", words::clip(&clean(&words::quote(unit))))
        }
    }
}

/// `waits for ADDRESS (success)`.
fn waits_for(graph: &Graph, edge: &Edge, after: Side) -> String {
    let verb = if edge.doubt.is_some() { "may wait" } else { "waits" };
    format!("{verb} for {} ({})", clean(graph.address(after)), requirement(&edge.means))
}

/// `should wait for ADDRESS (race: THING)`.
fn should_wait_for(graph: &Graph, after: Side, race: &Race) -> String {
    clean(&format!("should wait for {} (race: {})", graph.address(after), race.thing)).into()
}

pub(super) fn address(graph: &Graph, script: usize) -> String {
    clean(&graph.plan.scripts[script].address).into()
}

/// What is not known of a script, as clauses.
pub(super) fn doubts(script: &Script) -> Vec<String> {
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

/// What is not known of an item's scripts, each thing once.
fn item_doubts(graph: &Graph, item: &Item) -> Vec<String> {
    let all = item.scripts.iter().flat_map(|&script| doubts(&graph.plan.scripts[script]));
    Vec::from_iter(all.collect::<IndexSet<_>>())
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

pub fn file_and_line(workspace: &Workspace, span: Span) -> String {
    let place = Place::of(workspace, span);
    format!("{}:{}", clean(&place.file), place.start.line)
}

pub fn describe_gap(workspace: &Workspace, gap: &Gap) -> String {
    format!("{}: {}", file_and_line(workspace, gap.span), clean(&gap.message))
}

/// Lines of two columns: a file and line, and what is there.
fn placed(workspace: &Workspace, rows: Vec<(Span, String)>) -> Vec<String> {
    let places: Vec<String> =
        rows.iter().map(|(span, _)| file_and_line(workspace, *span)).collect();
    let column = places.iter().map(|place| place.width()).max().unwrap_or(0);

    let lines = places
        .iter()
        .zip(rows)
        .map(|(place, (_, text))| format!("  {}  {text}", pad(place, column)));
    lines.collect()
}

/// The lines where one side of a race needs something and the other makes it.
pub(super) fn evidence(workspace: &Workspace, race: &Race) -> Vec<String> {
    let sides = [(&race.needer, &race.need), (&race.maker, &race.make)];
    let rows = sides.map(|(side, label)| {
        (label.span, clean(&format!("{side}: {}", label.message)).into_owned())
    });

    let mut lines = placed(workspace, rows.into());
    if !race.assumptions.is_empty() {
        lines.push(format!("  assuming {}", clean(&words::join(&race.assumptions, "and"))));
    }
    lines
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
