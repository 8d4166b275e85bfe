//! A script's sync calls as plain data. Places are offsets in the script's evaluated text.

use std::ops::Range;

use crate::diagnostic::words;

#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// In the order in which they run, so those of an `EXIT` trap come last.
    pub all: Vec<Call>,
    /// The `start` that must return before the script can end, by its index.
    pub ends_after: Option<usize>,
    /// Some of the text is unknown or unread, and may make any call.
    pub is_open: bool,
    /// Text that mentions sync and could not be read.
    pub gap: Option<Gap>,
    /// Why an `EXIT` trap that was set does not run.
    pub lost_trap: Option<LostTrap>,
}

#[derive(Clone, Copy, Debug)]
pub enum LostTrap {
    Replaced,
    /// `exec` put another program in the shell's place.
    Exec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The parser cannot follow the text from this offset on.
    Syntax(usize),
    OtherLanguage,
    Limit,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub verb: Verb,
    pub unit: Name,
    /// The dependencies of a `want`.
    pub wanted: Vec<Name>,
    /// Where the verb is.
    pub at: Range<usize>,
    /// The `start` that must return before this call is made, by its index.
    pub after: Option<usize>,
    pub certainty: Certainty,
    /// An `EXIT` trap makes it, so it is made even if the script fails.
    pub is_trapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Want,
    Start,
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It is made whenever the script gets that far without failing.
    Sure,
    /// It depends on something that is known only in the workspace.
    Conditional,
    /// We do not see it run, as in text that is written to a file. It may provide a unit, and proves nothing.
    Possible,
}

#[derive(Clone, Debug)]
pub struct Name {
    /// The known stretches. Unknown text stands between each two.
    pub pieces: Vec<String>,
    /// The word of the call that gives it.
    pub at: Range<usize>,
    /// Where its text comes from, which for a shell variable is the assignment.
    pub origin: Range<usize>,
    /// Some of it comes from a sensitive value.
    pub is_secret: bool,
}

impl Calls {
    /// How many times they name a unit.
    pub fn names(&self) -> usize {
        self.all.iter().map(|call| 1 + call.wanted.len()).sum()
    }

    /// Adds those of a text that may be run once this one has ended.
    pub(super) fn append_possible(&mut self, other: &Self) {
        self.all
            .extend(other.all.iter().map(|call| Call { after: self.ends_after, ..call.clone() }));
        self.is_open |= other.is_open;
        self.gap = other.gap.or(self.gap);
    }
}

impl Verb {
    pub fn parse(word: &[u8]) -> Option<Self> {
        match word {
            b"want" => Some(Self::Want),
            b"start" => Some(Self::Start),
            b"complete" => Some(Self::Complete),
            _ => None,
        }
    }
}

impl Name {
    pub fn known(&self) -> Option<&str> {
        match &self.pieces[..] {
            [whole] => Some(whole),
            _ => None,
        }
    }

    /// The name as it may be printed.
    pub fn shown(&self) -> String {
        if self.is_secret { "(sensitive)".into() } else { words::clip(&self.pieces.join("…")) }
    }

    /// Whether its unknown stretches could make it `name`.
    pub fn may_be(&self, name: &str) -> bool {
        let [first, middle @ .., last] = &self.pieces[..] else {
            return self.known() == Some(name);
        };
        let inner =
            name.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
        let skip =
            |rest: &'_ str, piece: &String| rest.find(piece.as_str()).map(|at| at + piece.len());
        inner
            .and_then(|inner| {
                middle.iter().try_fold(inner, |rest, piece| Some(&rest[skip(rest, piece)?..]))
            })
            .is_some()
    }
}
