//! What a script makes and needs, which locks it takes, and whether it ends.
//!
//! What is known of particular commands stands in tables: [`known`] has the commands, [`tools`] the
//! packages, installers and services, [`locks`] the package managers, and [`image`] the images.
//! Nothing here knows Terraform.

mod arguments;
pub mod dockerfile;
mod flow;
pub mod image;
mod known;
mod lifetime;
mod locks;
pub mod path;
mod roles;
pub mod server;
mod server_table;
mod statement;
mod tools;

use std::fmt;
use std::ops::Range;

pub use arguments::UNKNOWN;
pub use lifetime::held_output;
pub use locks::APT_LISTS;
pub use tools::{ANY_HOST, PERSONAL_SCRIPT, settings_that_replace};

use crate::shell::{self, Assumptions, Reason, Script, Session, Source};
use flow::Flow;

/// Each item is listed once for each way of making or needing it, at its first place.
#[derive(Debug, Default)]
pub struct Effects {
    pub makes: Vec<Effect<Making>>,
    pub needs: Vec<Effect<Needing>>,
    /// A program that may well keep it from ending. That is too little for a warning.
    pub likely_stay: Option<String>,
    /// A program with which it polls for something outside the workspace.
    pub remote_poll: Option<String>,
    /// A limit kept some of it from being read.
    pub is_cut_short: bool,
}

/// One command makes or needs one item.
#[derive(Clone, Debug)]
pub struct Effect<How> {
    pub item: Item,
    pub how: How,
    /// The command, by its offsets in the script's source.
    pub at: Range<usize>,
    /// The command runs only if all of these programs are missing.
    pub unless: Vec<String>,
    pub timing: Timing,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub kind: Kind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// As [`path`] spells it.
    Path,
    Program,
    Process,
    /// A port of the workspace itself.
    Port,
    /// What SSH needs to connect to a host: its key, or settings for it.
    Host,
    /// A package manager's lock. It is only ever needed.
    Lock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Making {
    Clones,
    Downloads,
    Unpacks,
    Copies,
    Writes,
    Installs,
    Starts,
    Trusts,
    /// It installs the user's own files, and the item may be among them.
    MayBring,
    /// It makes an empty folder, which is no sign that others get anything here.
    MakesFolder,
    /// The script sees to it for itself. That is no such sign either.
    Ensures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Needing {
    Enters,
    Uses,
    /// It asks once whether a path exists.
    Tests,
    Runs,
    /// It runs a program only after it has found it, and otherwise does without.
    Tries,
    /// A program that it starts reads this file, if the file is there by then.
    Loads,
    Connects,
    Polls,
    /// It surely polls, in the foreground, and nothing else ends the loop.
    PollsForever,
    /// It takes a lock, and fails if another process has it.
    Locks,
    /// It takes a lock, and waits if another process has it.
    Queues,
}

/// Where a command stands among the others of its script.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// The script does not wait for it.
    pub is_background: bool,
    /// The script has slept before it, and not for a job of its own.
    pub follows_sleep: bool,
    /// The script goes on to other work that may take long.
    pub is_early: bool,
    /// The script has done this before it.
    pub follows_setup: Option<Setup>,
}

/// Work that a rule must not put behind another script. Where there are several, the last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setup {
    /// It copies `/etc/skel` over the home folder, and so over what others have written there.
    Skeleton,
    /// It starts the user's editor.
    Editor,
    /// It sets up permissions, keys, a login or a network, without which others may fail.
    Access,
}

impl<How> Effect<How> {
    /// One that no command shows.
    pub fn new(item: Item, how: How) -> Self {
        Self { item, how, at: 0..0, unless: Vec::new(), timing: Timing::default() }
    }
}

impl Effects {
    pub fn of(script: &Script) -> Self {
        let flow = Flow::of(script);
        let (makes, needs) = roles::makes_and_needs(&flow);

        Self {
            makes,
            needs,
            likely_stay: lifetime::likely_stay(&flow),
            remote_poll: lifetime::remote_poll(&flow),
            is_cut_short: script.unread.iter().any(|unread| unread.reason == Reason::Limit),
        }
    }
}

/// Reads shell text that is no script of the template, and has no holes.
pub fn read(text: &str, session: &Session) -> Script {
    let mut source = Source::default();
    source.push(text, &[], &[]);
    shell::read(&source, Assumptions::NONE, session)
}

impl Item {
    pub fn new(kind: Kind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into() }
    }

    /// Whether it is there before any script runs, so that no script is its maker.
    pub fn is_standard(&self) -> bool {
        self.kind == Kind::Path && path::is_standard(&self.name)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = crate::diagnostic::words::clip(&self.name);
        match self.kind {
            Kind::Path | Kind::Program => write!(f, "`{name}`"),
            Kind::Process => write!(f, "the process `{name}`"),
            Kind::Port => write!(f, "port {name}"),
            Kind::Host if self.name == ANY_HOST => f.write_str("SSH's settings"),
            Kind::Host => write!(f, "the host key of `{name}`"),
            Kind::Lock if self.name == APT_LISTS => f.write_str("apt's lock"),
            Kind::Lock => write!(f, "{name}'s lock"),
        }
    }
}

impl Making {
    /// Whether others may count on getting the item here.
    pub fn is_evidence(self) -> bool {
        !matches!(self, Self::MakesFolder | Self::Ensures)
    }
}

impl Needing {
    pub fn is_poll(self) -> bool {
        matches!(self, Self::Polls | Self::PollsForever)
    }
}
