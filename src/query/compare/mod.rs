//! What a change does to the order, over every start.

mod families;
mod names;
mod pairing;
mod renames;
mod scripts;
mod template;
mod upgrades;
mod waits;

use std::path::PathBuf;
use std::sync::Arc;

pub use pairing::CompareError;
pub use template::lost_wait;

use super::{Phase, Requires};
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
    /// What is lost comes first, and the changes of one upgrade stand together.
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
    pub upgrade: Option<Arc<Upgrade>>,
}

/// A module call that leads to another release than it did.
#[derive(PartialEq, Eq)]
pub struct Upgrade {
    /// The address of the call, without keys.
    pub module: String,
    /// Such as `git-clone 2.0.3`.
    pub from: String,
    pub to: String,
}

/// In the order in which they are reported.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Difference {
    WaitRemoved(Wait),
    ScriptRemoved(Arc<str>),
    /// The wait as it is now, and what it required before.
    WaitChanged(Wait, Requires),
    ScriptChanged {
        address: Arc<str>,
        old: Behavior,
        new: Behavior,
    },
    ScriptRenamed {
        address: Arc<str>,
        from: Arc<str>,
    },
    WaitAdded(Wait),
    ScriptAdded(Arc<str>),
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wait {
    pub run: Arc<str>,
    pub after: Arc<str>,
    pub phase: Phase,
    /// What it comes to, whether rules or sync calls make it, and in however many steps. It is
    /// `Success` if a failure of the prerequisite holds the script back, and otherwise `Completion`.
    pub requires: Requires,
    /// The script that it led through, if that is gone.
    pub through: Option<Arc<str>>,
}

/// When, where and how a script runs, as far as that is known.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Behavior {
    /// `run_on_start` and `run_on_stop`.
    pub runs_on: [Option<bool>; 2],
    pub runtime: Option<Arc<str>>,
    /// In seconds, where 0 is no timeout.
    pub timeout: Option<u64>,
    pub blocks_login: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Phase,
    Runtime,
    Timeout,
    LoginBlock,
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

impl Behavior {
    /// The aspects that are known on both sides, and differ.
    pub fn changes_to(&self, new: &Self) -> Vec<Aspect> {
        fn differ<T: PartialEq>(old: &Option<T>, new: &Option<T>) -> bool {
            old.is_some() && new.is_some() && old != new
        }

        let aspects = [
            (
                Aspect::Phase,
                self.runs_on.iter().zip(&new.runs_on).any(|(old, new)| differ(old, new)),
            ),
            (Aspect::Runtime, differ(&self.runtime, &new.runtime)),
            (Aspect::Timeout, differ(&self.timeout, &new.timeout)),
            (Aspect::LoginBlock, differ(&self.blocks_login, &new.blocks_login)),
        ];
        aspects.into_iter().filter_map(|(aspect, differs)| differs.then_some(aspect)).collect()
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

    fn script(&self) -> Option<&str> {
        match self {
            Self::ScriptRemoved(address)
            | Self::ScriptAdded(address)
            | Self::ScriptChanged { address, .. }
            | Self::ScriptRenamed { address, .. } => Some(address),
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
