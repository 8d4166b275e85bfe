//! The waits that changed, among their unchanged neighbours, as a Mermaid flowchart.

use std::fmt::Write;

use indexmap::IndexSet;

use super::Sense;
use crate::query::compare::{Compared, Difference};
use crate::report::graph::mermaid::{color_links, quote, write_class};
use crate::report::graph::picture::FAULT_COLOR;
use crate::report::text::fit;

/// A picture of more changes is no quicker to read than their list.
const MOST_CHANGES: usize = 25;
const MOST_UNCHANGED: usize = 12;
const LONGEST_LABEL: usize = 60;

const ADDED_COLOR: &str = "#1a7f37";
const CHANGED_COLOR: &str = "#9a6700";

/// From the script that is waited for to the one that waits.
struct Arrow<'a> {
    from: &'a str,
    to: &'a str,
    /// What happened to it, and the words on it. `None` if it is unchanged.
    change: Option<(Sense, String)>,
}

/// `None` if no wait changed, or too many did.
pub fn flowchart(template: &Compared) -> Option<String> {
    let arrows = arrows(template)?;
    let nodes: IndexSet<&str> = arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]).collect();
    let id = |address: &str| nodes.get_index_of(address).map(|index| format!("n{index}"));

    let mut text = String::from("flowchart LR\n");
    for (index, address) in nodes.iter().enumerate() {
        let label = fit(&address.replacen("coder_script.", "", 1), LONGEST_LABEL);
        _ = writeln!(text, "  n{index}({})", quote(&label));
    }

    for Arrow { from, to, change } in &arrows {
        let link = match change {
            None => "-->".into(),
            Some((Sense::Removed, words)) => format!("-.->|{}|", quote(words)),
            Some((_, words)) => format!("==>|{}|", quote(words)),
        };
        _ = writeln!(text, "  {} {link} {}", id(from)?, id(to)?);
    }

    let colors = [
        (Sense::Removed, FAULT_COLOR),
        (Sense::Changed, CHANGED_COLOR),
        (Sense::Added, ADDED_COLOR),
    ];
    for (sense, color) in colors {
        let has_it = |arrow: &Arrow| arrow.change.as_ref().is_some_and(|(own, _)| *own == sense);
        color_links(&mut text, color, arrows.iter().map(has_it));
    }

    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for change in &template.changes {
        match &change.difference {
            Difference::ScriptRemoved(address) => removed.extend(id(address)),
            Difference::ScriptAdded(address) => added.extend(id(address)),
            _ => {}
        }
    }
    write_class(
        &mut text,
        "removed",
        &format!("stroke:{FAULT_COLOR},stroke-dasharray:4 3"),
        &removed,
    );
    write_class(&mut text, "added", &format!("stroke:{ADDED_COLOR},stroke-width:2px"), &added);
    Some(text)
}

fn arrows(template: &Compared) -> Option<Vec<Arrow<'_>>> {
    let mut arrows = Vec::new();

    for change in &template.changes {
        let (wait, mut words) = match &change.difference {
            Difference::WaitRemoved(wait) => (wait, "removed".to_owned()),
            Difference::WaitAdded(wait) => (wait, "added".to_owned()),
            Difference::WaitChanged(wait, _) => (wait, format!("now {}", wait.requires.name())),
            _ => continue,
        };
        if let Some(when) = &change.when {
            words = fit(&format!("{words} {}", when.in_words()), LONGEST_LABEL);
        }

        let change = Some((Sense::of(&change.difference), words));
        arrows.push(Arrow { from: &wait.after, to: &wait.run, change });
        if arrows.len() > MOST_CHANGES {
            return None;
        }
    }
    if arrows.is_empty() {
        return None;
    }

    // A wait that changes in one start may stay in another.
    for [run, after] in template.context.iter().take(MOST_UNCHANGED) {
        if !arrows.iter().any(|arrow| (arrow.to, arrow.from) == (&**run, &**after)) {
            arrows.push(Arrow { from: after, to: run, change: None });
        }
    }
    Some(arrows)
}
