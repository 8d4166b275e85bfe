//! What `compare` found, one format a file.

pub mod json;
pub mod markdown;
mod picture;
pub mod text;

use std::path::Path;

use crate::diagnostic::{When, words};
use crate::query::Phase;
use crate::query::compare::{Change, Compared, Difference, History, Line, Placement, Side, Wait};

/// A comparison, and the name of its old side as the user gave it.
pub struct Comparison<'a> {
    pub base: &'a str,
    pub templates: &'a [Compared],
}

/// How a format sets users' text apart from our own words, and keeps it from being read as markup.
type Quote<'a> = &'a dyn Fn(&str) -> String;

impl Comparison<'_> {
    pub fn changes(&self) -> usize {
        self.templates.iter().map(|template| template.changes.len()).sum()
    }

    /// The templates of which there is something to say.
    fn noteworthy(&self) -> impl Iterator<Item = &Compared> {
        self.templates.iter().filter(|template| {
            template.history != History::Kept
                || !template.changes.is_empty()
                || !template.uncompared.is_empty()
        })
    }

    fn summary(&self, quote: Quote) -> String {
        let changed = self.templates.iter().filter(|it| !it.changes.is_empty()).count();
        let partial = self.templates.iter().filter(|it| !it.uncompared.is_empty()).count();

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
        Difference::ScriptChanged { address, old, new } => {
            let [before, now] =
                [(old, new), (new, old)].map(|(own, other)| runs(own, other, quote));
            format!("{} now runs {now}, and ran {before}", quote(address))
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

/// What sets one placement apart from the other.
fn runs(own: &Placement, other: &Placement, quote: Quote) -> String {
    let mut parts = Vec::new();

    if own.runs_on != other.runs_on {
        parts.push(match own.runs_on {
            [Some(true), Some(true)] => "at start and at stop".into(),
            [Some(true), Some(false)] => "at start".into(),
            [Some(false), Some(true)] => "at stop".into(),
            [Some(false), Some(false)] => "neither at start nor at stop".into(),
            _ => "in a phase that is not known".into(),
        });
    }
    if own.runtime != other.runtime {
        parts.push(match &own.runtime {
            Some(runtime) => format!("on {}", quote(runtime)),
            None => "on a runtime that is not known".into(),
        });
    }
    parts.join(" ")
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
            Difference::WaitChanged(..) | Difference::ScriptChanged { .. } => Self::Changed,
            Difference::WaitAdded(_) | Difference::ScriptAdded(_) => Self::Added,
        }
    }
}
