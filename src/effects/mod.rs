//! What a script makes and needs, which locks it takes, and whether it ends.
//!
//! All that is known of particular commands is in the tables of [`known`]. Nothing here knows
//! Terraform or Coder.

mod arguments;
mod flow;
mod known;
mod lifetime;
mod locks;
mod packages;
pub mod path;
mod roles;
pub mod server;
mod server_table;

use std::ops::Range;

pub use arguments::UNKNOWN;
pub use lifetime::{Cause, Endless, Job};

use crate::shell::{Reason, Script};
use flow::Flow;

/// Places are offsets in the script's source. Each item is listed once for each way of making or
/// needing it, at its first place.
#[derive(Debug, Default)]
pub struct Effects {
    pub makes: Vec<Make>,
    pub needs: Vec<Need>,
    /// The package managers' locks that it takes without waiting for them.
    pub locks: Vec<Lock>,
    /// Why it surely never ends.
    pub endless: Option<Endless>,
    /// A program that may well keep it from ending. That is too little for a warning.
    pub likely_stay: Option<String>,
    /// A job that it leaves behind with its standard output or error.
    pub held_output: Option<Job>,
    /// A limit kept some of it from being read.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// As [`path`] spells it.
    Path(String),
    Program(String),
}

#[derive(Debug)]
pub struct Make {
    pub item: Item,
    pub how: Making,
    pub at: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Making {
    Clones,
    Downloads,
    Unpacks,
    Writes,
    Installs,
    /// The script sees to it for itself, as by `mkdir -p`. That is no sign that others get it here.
    Ensures,
}

#[derive(Debug)]
pub struct Need {
    pub item: Item,
    pub how: Needing,
    pub at: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Needing {
    Enters,
    Uses,
    Runs,
    Polls,
    /// It surely polls, in the foreground, and nothing else ends the loop.
    PollsForever,
}

#[derive(Debug)]
pub struct Lock {
    /// The package manager, such as `apt`.
    pub name: &'static str,
    pub is_sure: bool,
    pub at: Range<usize>,
}

impl Effects {
    pub fn of(script: &Script) -> Self {
        let flow = Flow::of(script);
        let (makes, needs) = roles::makes_and_needs(&flow);

        Self {
            makes,
            needs,
            locks: locks::taken(&flow),
            endless: lifetime::endless(&flow),
            likely_stay: lifetime::likely_stay(&flow),
            held_output: lifetime::held_output(&flow),
            is_cut_short: script.unread.iter().any(|unread| unread.reason == Reason::Limit),
        }
    }
}

impl Needing {
    pub fn is_poll(self) -> bool {
        matches!(self, Self::Polls | Self::PollsForever)
    }
}
