//! A script's sync calls as plain data. Places are offsets in the script's evaluated text.

use std::ops::Range;

use crate::diagnostic::words;
use crate::shell::{Blocker, Certainty, LostTrap, Reason, Word};

#[derive(Debug, Default)]
pub struct Calls {
    /// In the order in which they run, so those of an `EXIT` trap come last.
    pub all: Vec<Call>,
    /// The calls that Coder's CLI refuses.
    pub invalid: Vec<InvalidCall>,
    /// The units that `status` asks about.
    pub queried: Vec<Name>,
    /// The `start` that must return before the script can end, by its index.
    pub ends_after: Option<usize>,
    /// Some of the text is unknown or unread, and may make any call.
    pub is_open: bool,
    /// Why text that mentions sync could not be read, and from which offset on.
    pub gap: Option<(Reason, usize)>,
    /// Why an `EXIT` trap that was set does not run.
    pub lost_trap: Option<LostTrap>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub verb: Verb,
    pub unit: Name,
    /// The dependencies of a `want`.
    pub wanted: Vec<Name>,
    /// Where the verb is.
    pub at: Range<usize>,
    /// Its index among the script's commands.
    pub command: usize,
    /// The `start` that must return before this call is made, by its index.
    pub after: Option<usize>,
    /// A call that is only possible may provide a unit, and proves nothing.
    pub certainty: Certainty,
    /// Present if no run gets to it.
    pub blocked_by: Option<Blocker>,
    /// A test of the workspace's state by which a run can miss it, and every call like it.
    pub bypass: Option<Range<usize>>,
    /// An `EXIT` trap makes it, so it is made even if the script fails.
    pub is_trapped: bool,
    /// A failure can end the script without this call. For a trap, that is one before it is set.
    pub can_be_missed: bool,
}

#[derive(Debug)]
pub struct InvalidCall {
    pub refusal: Refusal,
    /// The word that is wrong or, if one is missing, the verb.
    pub word: Name,
    /// Its failure ends the script.
    pub is_fatal: bool,
}

/// Why Coder's CLI refuses a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// With the verb that was probably meant.
    UnknownVerb(Option<&'static str>),
    UnknownFlag(Verb),
    /// The verb is given this many units.
    UnitCount(Verb, usize),
    EmptyName(Verb),
    /// A `--timeout` that is no number with a unit.
    BadDuration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Want,
    Start,
    Complete,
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
}

impl Verb {
    pub fn parse(word: &str) -> Option<Self> {
        [Self::Want, Self::Start, Self::Complete].into_iter().find(|verb| verb.name() == word)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Want => "want",
            Self::Start => "start",
            Self::Complete => "complete",
        }
    }
}

impl From<&Word> for Name {
    fn from(word: &Word) -> Self {
        Self {
            pieces: word.pieces(),
            at: word.at.clone(),
            origin: word.origin(),
            is_secret: word.is_secret(),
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
        let Some(mut rest) = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last))
        else {
            return false;
        };

        for piece in middle {
            let Some((_, later)) = rest.split_once(piece) else { return false };
            rest = later;
        }
        true
    }
}
