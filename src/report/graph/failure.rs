//! `graph --fail` as text: one line a script or downloaded module.

use std::io::{self, Write};

use indexmap::IndexMap;
use owo_colors::Style;
use unicode_width::UnicodeWidthStr;

use super::{address, fate_name, item_doubts, phases, requirement, should_wait_for, unseen_waits};
use crate::query::{Edge, Fate, Graph, Item, Means, Outcome, Requires};
use crate::report::text::{Palette, clean, pad};

/// A longer address does not widen every line.
const WIDEST_COLUMN: usize = 60;

pub fn write(
    out: &mut dyn Write,
    graph: &Graph,
    outcomes: &[Outcome],
    palette: Palette,
) -> io::Result<()> {
    // A script that runs in both phases is in two stages. A module that does has a line for each.
    let stages = graph.stages(Some(outcomes));
    let mut lines = IndexMap::new();
    for stage in &stages {
        for item in stage.waves().flat_map(|(_, items)| items) {
            lines.entry(item.scripts[0]).or_insert((stage, item));
        }
    }

    let widths = lines.values().map(|(_, item)| graph.address(item.side).width());
    let column = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
    for (stage, item) in lines.into_values() {
        let address = pad(&clean(graph.address(item.side)), column);
        writeln!(out, "{address}  {}", describe(graph, item, outcomes, palette))?;

        for (after, race) in &item.suspected {
            if let Some(after) = stage.items.get(after) {
                writeln!(out, "  {}", should_wait_for(graph, after.side, race))?;
            }
        }
    }
    Ok(())
}

fn describe(graph: &Graph, item: &Item, outcomes: &[Outcome], palette: Palette) -> String {
    // An item's scripts share a fate, and its cause is that of the first which the failure reaches.
    let fate = outcomes[item.scripts[0]].fate;
    let mut causes = item.scripts.iter().filter_map(|&script| outcomes[script].cause);
    let cause = causes.find(|edge| item.scripts.binary_search(&edge.after).is_err());

    let script = &graph.plan.scripts[item.scripts[0]];
    let mut text = palette.paint(fate_name(fate), style(fate));

    if let Some(edge) = cause {
        text += &format!(": {}", reason(graph, edge, fate));
    } else if fate == Fate::Runs && matches!(script.runs_on, [Some(false), Some(_)]) {
        text += &format!(" {}", phases(script.runs_on));
    }

    for doubt in item_doubts(graph, item) {
        text += &format!(" ({doubt})");
    }
    text
}

/// What cannot be seen of the scripts that seem to run, beside one that does not.
pub fn caveats(graph: &Graph, outcomes: &[Outcome]) -> Vec<String> {
    let affected =
        graph.plan.scripts.iter().zip(outcomes).filter(|(_, outcome)| outcome.fate != Fate::Runs);
    let mut runtimes: Vec<_> = affected.map(|(script, _)| &script.runtime).collect();
    runtimes.dedup();

    let mut caveats = Vec::new();
    for (index, script) in graph.plan.scripts.iter().enumerate() {
        let may_share = |runtime: &&Option<_>| {
            runtime.is_none() || script.runtime.is_none() || **runtime == script.runtime
        };
        if outcomes[index].fate == Fate::Runs && runtimes.iter().any(may_share) {
            caveats.extend(unseen_waits(graph, index));
        }
    }
    caveats
}

fn reason(graph: &Graph, edge: &Edge, fate: Fate) -> String {
    let after = address(graph, edge.after);
    let reason = match (&edge.means, fate) {
        (Means::Rule(Some(Requires::Success)), _) => format!("it needs {after} to succeed"),
        (Means::Rule(Some(requires)), _) => {
            format!("it needs only the {} of {after}", requires.name())
        }
        (Means::Rule(None), _) => format!("it waits for {after}, and `requires` is not known"),
        (sync, Fate::Runs) => format!("{after} completes {} from a trap", requirement(sync)),
        (sync, Fate::Stalls) => {
            format!("it waits until its timeout for {} of {after}", requirement(sync))
        }
        (sync, _) => format!("{after} may not complete {} in time", requirement(sync)),
    };

    match &edge.doubt {
        Some(doubt) => format!("{reason} (not sure: {})", clean(doubt)),
        None => reason,
    }
}

fn style(fate: Fate) -> Style {
    match fate {
        Fate::Runs => Style::new().green(),
        Fate::Fails => Style::new().red().bold(),
        Fate::Skipped | Fate::Stalls => Style::new().yellow().bold(),
        Fate::MayStall | Fate::MayBeSkipped => Style::new().yellow(),
    }
}
