//! Script text as commands: what surely runs, in which order, with which words.
//!
//! The text is parsed as bash and then followed from top to bottom, as far as its values are
//! constant. Functions are read where they are called, and so is text that the script gives to
//! another shell or writes to a file and then runs. Nothing here knows Terraform or Coder.

mod builtins;
mod command;
mod expand;
mod filters;
pub mod flags;
mod flow;
mod loops;
mod nested;
mod pattern;
mod reader;
mod removal;
mod script;
mod source;
mod status;
mod streams;
mod syntax;
mod variables;
mod word;
mod wrappers;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use removal::{Removal, Target, cuts};
pub use script::{
    Access, Certainty, Command, Construct, Guard, Loop, LoopKind, LostTrap, Reason, Redirection,
    Scope, Script, Sink, Unread,
};
pub use source::{Source, Stretch};
pub use word::{Word, after_word};

use crate::limits;
use reader::Reader;
use source::Byte;
use syntax::Statement;

/// What the caller knows of the place where its scripts run.
#[derive(Clone, Copy)]
pub struct Assumptions {
    /// Programs that are surely installed.
    pub programs: &'static [&'static str],
    /// Whether a command may be taken to succeed.
    pub succeeds: fn(&[Word]) -> bool,
    /// Whether to read text that a script only stores, or gives to a program that we do not know.
    pub is_of_interest: fn(&str) -> bool,
    /// Whether to follow every script that another shell runs, or only those of interest.
    pub follows_all: bool,
}

impl Assumptions {
    pub const NONE: Self =
        Self { programs: &[], succeeds: |_| false, is_of_interest: |_| false, follows_all: true };
}

/// What the scripts of one group share.
#[derive(Default)]
pub struct Session {
    /// The steps that they have taken so far.
    spent: Cell<usize>,
    /// Scripts that differ in a word often carry the same long text.
    parsed: RefCell<FxHashMap<Box<[Byte]>, Rc<Statement>>>,
}

/// Reads one script. What is past a limit, or not understood, is in the result's `unread`.
pub fn read(source: &Source, assumptions: Assumptions, session: &Session) -> Script {
    let left_for_all = limits::TEMPLATE_SHELL_STEPS.saturating_sub(session.spent.get());
    let allowed = limits::SHELL_STEPS.min(left_for_all);

    let mut reader = Reader::new(source, assumptions, session, allowed);
    reader.read_script();

    session.spent.set(session.spent.get() + allowed - reader.steps_left);
    reader.script
}

/// Reads text in which `§` is a hole, with no assumptions.
#[cfg(test)]
pub fn read_plain(text: &str) -> Script {
    let assumptions = Assumptions {
        programs: &[],
        succeeds: |_| false,
        is_of_interest: |_| false,
        follows_all: true,
    };
    read(&Source::with_holes(text), assumptions, &Session::default())
}

#[cfg(test)]
mod tests;
