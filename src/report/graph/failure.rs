//! `graph --fail` as text: one line a script.

use std::io::{self, Write};

use indexmap::IndexSet;
use owo_colors::Style;
use unicode_width::UnicodeWidthStr;

use super::{address, doubts, fate_name, requirement, should_wait_for, unseen_waits};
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

    // A script that runs in both phases is in two stages.
    let mut scripts: IndexSet<usize> = IndexSet::new();
    for stage in graph.stages() {
        scripts.extend(stage.waves.iter().flatten().chain(&stage.unordered));
    }

    for script in scripts {
        let address = address(graph, script);
        let padding = " ".repeat(column.saturating_sub(address.width()));
        writeln!(
            out,
            "{address}{padding}  {}",
            describe(graph, script, outcomes[script], palette)
        )?;

        for (wait, _) in graph.suspected_of(script) {
            writeln!(out, "  {}", should_wait_for(graph, wait))?;
        }
    }
    Ok(())
}

fn describe(graph: &Graph, script: usize, outcome: Outcome, palette: Palette) -> String {
    let Outcome { fate, cause } = outcome;
    let script = &graph.plan.scripts[script];
    let mut text = palette.paint(fate_name(fate), style(fate));

    if let Some(edge) = cause {
        text += &format!(": {}", reason(graph, edge, fate));
    } else if fate == Fate::Runs {
        text += match script.runs_on {
            [Some(false), Some(true)] => " at stop",
            [Some(false), Some(false)] => " neither at start nor at stop",
            _ => "",
        };
    }

    for doubt in doubts(script) {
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
