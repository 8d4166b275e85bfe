//! `graph --fail` as text: one line a script.

use std::io::{
    Write, {self},
};

use owo_colors::Style;
use unicode_width::UnicodeWidthStr;

use super::{address, doubts, fate_name, requirement, unseen_waits};
use crate::query::{Edge, Fate, Graph, Means, Outcome, Requires};
use crate::report::text::{Palette, clean};

/// A longer address does not widen every line.
const WIDEST_COLUMN: usize = 60;

pub fn write(
    out: &mut dyn Write,
    graph: &Graph,
    outcomes: &[Outcome],
    palette: Palette,
) -> io::Result<()> {
    let widths = graph.plan.scripts.iter().map(|script| script.address.width());
    let column = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
    let stages = graph.stages();
    let mut is_listed = vec![false; graph.plan.scripts.len()];
    for stage in &stages {
        for &script in stage.waves.iter().flatten().chain(&stage.unordered) {
            if std::mem::replace(&mut is_listed[script], true) {
                continue;
            }
            let Outcome { fate, cause } = outcomes[script];
            let mut details: Vec<String> =
                cause.iter().map(|edge| reason(graph, edge, fate)).collect();
            details.extend(
                doubts(&graph.plan.scripts[script]).into_iter().map(|doubt| format!("({doubt})")),
            );
            let when = match graph.plan.scripts[script].runs_on {
                _ if fate != Fate::Runs || cause.is_some() => "",
                [Some(false), Some(true)] => " at stop",
                [Some(false), Some(false)] => " neither at start nor at stop",
                _ => "",
            };
            let (address, fate) =
                (address(graph, script), palette.paint(fate_name(fate), style(fate)));
            let padding = " ".repeat(column.saturating_sub(address.width()));
            let colon = if cause.is_some() { ":" } else { "" };
            writeln!(
                out,
                "{}",
                format!("{address}{padding}  {fate}{when}{colon} {}", details.join(" ")).trim_end()
            )?;
        }
    }
    Ok(())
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
    edge.doubt.iter().fold(reason, |reason, doubt| format!("{reason} (not sure: {})", clean(doubt)))
}

fn style(fate: Fate) -> Style {
    match fate {
        Fate::Runs => Style::new().green(),
        Fate::Fails => Style::new().red().bold(),
        Fate::Skipped | Fate::Stalls => Style::new().yellow().bold(),
        Fate::MayStall | Fate::MayBeSkipped => Style::new().yellow(),
    }
}
