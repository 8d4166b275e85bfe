//! What `compare` found, one format a file.

pub mod json;
pub mod markdown;
mod picture;
pub mod text;

use std::path::Path;

use super::graph::phases;
use crate::diagnostic::{When, words};
use crate::query::Phase;
use crate::query::compare::{
    Aspect, Behavior, Change, Compared, Difference, History, Line, Side, Upgrade, Wait,
};

/// A comparison, and the name of its old side as the user gave it.
pub struct Comparison<'a> {
    pub base: &'a str,
    pub templates: &'a [Compared],
}

/// How a format sets users' text apart from our own words, and keeps it from being read as markup.
type Quote<'a> = &'a dyn Fn(&str) -> String;

impl Comparison<'_> {
    fn changes(&self) -> usize {
        self.templates.iter().map(|template| template.changes.len()).sum()
    }

    /// The templates of which there is something to say, with those that lose something first.
    fn noteworthy(&self) -> Vec<&Compared> {
        let mut templates = Vec::from_iter(self.templates);
        templates
            .retain(|template| template.history != History::Kept || !template.is_surely_same());
        templates.sort_by_key(|template| {
            template
                .changes
                .first()
                .is_none_or(|first| Sense::of(&first.difference) != Sense::Removed)
        });
        templates
    }

    fn summary(&self, quote: Quote) -> String {
        let changed = self.templates.iter().filter(|one| !one.changes.is_empty()).count();
        let partial = self.templates.iter().filter(|one| !one.uncompared.is_empty()).count();

        let changes = words::count(self.changes(), "change");
        let result = match (changed, partial) {
            (0, 0) => "the order is the same".into(),
            (0, _) => "no change was seen".into(),
            _ if self.templates.len() == 1 => changes,
            _ => format!("{changes} in {}", words::count(changed, "template")),
        };

        let templates = words::count(self.templates.len(), "template");
        let mut summary = format!("Compared {templates} with {}: {result}.", quote(self.base));
        if partial > 0 {
            summary +=
                &format!(" {} could not be compared in full.", words::count(partial, "template"));
        }
        summary
    }

    fn place(&self, line: &Line, quote: Quote) -> String {
        let place = quote(&format!("{}:{}", line.file, line.number));

        // A path into the folder that is compared with says by itself which side it is on.
        if line.side == Side::New || Path::new(&line.file).starts_with(self.base) {
            return place;
        }
        format!("{place} in {}", quote(self.base))
    }
}

fn heading(template: &Compared, quote: Quote) -> String {
    let name = quote(&template.name);
    match &template.history {
        History::Kept => name,
        History::Added => format!("{name} (new template)"),
        History::Removed => format!("{name} (removed template)"),
        History::Moved(from) => format!("{name} (moved from {})", quote(from)),
    }
}

/// One change as a sentence, without its full stop.
fn sentence(change: &Change, quote: Quote) -> String {
    let waiting = |wait: &Wait, verb: &str| {
        let at = if wait.phase == Phase::Stop { " at stop" } else { "" };
        format!("{} {verb} {}{at}", quote(&wait.run), quote(&wait.after))
    };

    let mut sentence = match &change.difference {
        Difference::WaitRemoved(wait) => waiting(wait, "no longer waits for"),
        Difference::WaitAdded(wait) => {
            waiting(wait, &format!("now waits for the {} of", wait.requires.name()))
        }
        Difference::WaitChanged(wait, before) => {
            let (now, before) = (wait.requires.name(), before.name());
            waiting(wait, &format!("now needs the {now}, not the {before}, of"))
        }
        Difference::ScriptRemoved(address) => format!("{} is removed", quote(address)),
        Difference::ScriptAdded(address) => format!("{} is added", quote(address)),
        Difference::ScriptRenamed { address, from } => {
            format!("{} is renamed to {}", quote(from), quote(address))
        }
        Difference::ScriptChanged { address, old, new } => {
            let aspects = old.changes_to(new).into_iter();
            let clauses: Vec<String> =
                aspects.map(|aspect| clause(aspect, old, new, quote)).collect();
            format!("{} {}", quote(address), clauses.join("; it "))
        }
    };

    if let Some(when) = &change.when {
        sentence += &format!(" {}", when_in_words(when, quote));
    }
    if let Some(through) = change.difference.wait().and_then(|wait| wait.through.as_ref()) {
        sentence += &format!(", as it did by way of {}", quote(through));
    }
    sentence
}

/// Such as `when docker = false`, with the values quoted as users' text.
fn when_in_words(when: &When, quote: Quote) -> String {
    let words = when.in_words();
    match words.split_once(' ') {
        Some(("when", values)) => format!("when {}", quote(values)),
        _ => quote(&words),
    }
}

/// What a script now does in one aspect, and what it did.
fn clause(aspect: Aspect, old: &Behavior, new: &Behavior, quote: Quote) -> String {
    let phase = |side: &Behavior| phases(side.runs_on);
    let runtime = |side: &Behavior| quote(side.runtime.as_deref().unwrap_or_default());

    match aspect {
        Aspect::Phase => format!("now runs {}, and ran {}", phase(new), phase(old)),
        Aspect::Runtime => format!("now runs on {}, and ran on {}", runtime(new), runtime(old)),
        Aspect::Timeout => match [old, new].map(|side| side.timeout.unwrap_or(0)) {
            [0, now] => format!("now times out after {now} s, and had no timeout"),
            [before, 0] => format!("no longer times out after {before} s"),
            [before, now] => format!("now times out after {now} s, not {before} s"),
        },
        Aspect::LoginBlock if new.blocks_login == Some(true) => "now blocks login".into(),
        Aspect::LoginBlock => "no longer blocks login".into(),
    }
}

/// The line above the changes of an upgrade, if `changes[index]` is the first of them.
fn upgrade_heading(changes: &[Change], index: usize, quote: Quote) -> Option<String> {
    let upgrade = &changes[index].upgrade;
    let is_first = index == 0 || changes[index - 1].upgrade != *upgrade;
    let Upgrade { module, from, to } = upgrade.as_deref().filter(|_| is_first)?;
    Some(format!("{} goes from {} to {}:", quote(module), quote(from), quote(to)))
}

/// Whether a change takes something away, alters it or adds it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sense {
    Removed,
    Changed,
    Added,
}

impl Sense {
    fn of(difference: &Difference) -> Self {
        match difference {
            Difference::WaitRemoved(_) | Difference::ScriptRemoved(_) => Self::Removed,
            Difference::WaitChanged(..)
            | Difference::ScriptChanged { .. }
            | Difference::ScriptRenamed { .. } => Self::Changed,
            Difference::WaitAdded(_) | Difference::ScriptAdded(_) => Self::Added,
        }
    }
}
