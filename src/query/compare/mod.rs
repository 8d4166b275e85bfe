//! What a change does to the order, over every start.

mod names;
mod pairing;
mod renames;
mod scripts;
mod template;
mod waits;

use std::path::PathBuf;
use std::sync::Arc;

pub use pairing::CompareError;
pub use template::lost_wait;

use super::Phase;
use crate::diagnostic::When;
use crate::workspace::{Settings, Workspace, in_parallel};

/// The files on one side of a comparison.
pub struct Revision<'a> {
    pub workspace: &'a Workspace,
    pub flags: Settings,
    /// The real path of the folder that stands for the other side's `root`.
    pub root: PathBuf,
}

/// One template on both sides, or on one.
pub struct Compared {
    /// Its folder as reports show it, or where that was.
    pub name: String,
    pub history: History,
    pub changes: Vec<Change>,
    /// Waits of the scripts in `changes` that stay as they are, as `run` and `after`.
    pub context: Vec<[Arc<str>; 2]>,
    pub uncompared: Vec<Uncompared>,
}

#[derive(PartialEq, Eq)]
pub enum History {
    Kept,
    Added,
    Removed,
    /// From this folder.
    Moved(String),
}

pub struct Change {
    pub difference: Difference,
    /// `None` if the default start shows it.
    pub when: Option<When>,
    /// For what is removed, that is on the old side.
    pub place: Option<Line>,
    /// Why it may be no change.
    pub doubt: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Difference {
    WaitRemoved(Wait),
    /// The wait as it is now, and what it required before.
    WaitChanged(Wait, Requirement),
    WaitAdded(Wait),
    ScriptRemoved(Arc<str>),
    ScriptChanged {
        address: Arc<str>,
        old: Placement,
        new: Placement,
    },
    ScriptAdded(Arc<str>),
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wait {
    pub run: Arc<str>,
    pub after: Arc<str>,
    pub phase: Phase,
    pub requires: Requirement,
    /// The script that it led through, if that is gone.
    pub through: Option<Arc<str>>,
}

/// What a wait comes to, whether rules or sync calls make it, and in however many steps.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Requirement {
    /// A failure of the prerequisite holds the script back.
    Success,
    Completion,
}

/// When and where a script runs.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Placement {
    /// `run_on_start` and `run_on_stop`, where they are known.
    pub runs_on: [Option<bool>; 2],
    pub runtime: Option<Arc<str>>,
}

/// Something that may hide a change.
pub struct Uncompared {
    pub reason: String,
    pub place: Option<Line>,
}

/// The two sides number their files apart, so a span would not say which is meant.
#[derive(Clone)]
pub struct Line {
    pub file: String,
    pub number: usize,
    pub side: Side,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl Compared {
    pub fn is_surely_same(&self) -> bool {
        self.changes.is_empty() && self.uncompared.is_empty()
    }
}

impl Requirement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Completion => "completion",
        }
    }
}

impl Difference {
    pub fn wait(&self) -> Option<&Wait> {
        match self {
            Self::WaitRemoved(wait) | Self::WaitChanged(wait, _) | Self::WaitAdded(wait) => {
                Some(wait)
            }
            _ => None,
        }
    }

    /// The side that has the place to look at.
    fn side(&self) -> Side {
        match self {
            Self::WaitRemoved(_) | Self::ScriptRemoved(_) => Side::Old,
            _ => Side::New,
        }
    }
}

/// Compares the templates that `paths` stand for on either side, in the order of their names.
pub fn compare(
    old: &Revision,
    new: &Revision,
    paths: &[PathBuf],
) -> Result<Vec<Compared>, CompareError> {
    let pairs = pairing::pairs(old, new, paths)?;
    let compared = in_parallel(&pairs, |pair| template::compare(old, new, pair));
    let mut compared = compared.into_iter().collect::<Result<Vec<_>, _>>()?;

    compared.extend(pairing::outside_checkout(old, new, paths));
    Ok(compared)
}
