//! Script text as commands: what surely runs, what may, and what was not understood.
//!
//! The text is parsed into one tree, which one interpreter follows from top to bottom. Where a
//! test is not decided it follows both paths, and joins their states afterwards. Functions are
//! read where they are called, and so is text that the script gives to another shell, or writes to
//! a file and then runs. Nothing here knows Terraform or Coder.
//!
//! Every claim is about runs that do not fail: a run that ends by `exit 1` or by `set -e` may skip
//! anything. Tests hold the claims to real bash and dash.

mod builtins;
mod command;
mod conditions;
mod expand;
mod files;
mod filters;
pub mod flags;
mod flow;
mod loops;
mod nested;
mod paths;
mod pattern;
mod process;
mod programs;
mod reader;
mod removal;
mod script;
mod source;
mod state;
mod stored;
mod streams;
mod syntax;
mod traps;
mod variables;
mod word;
mod wrappers;

use std::cell::Cell;

pub use programs::{LOGGERS, QUESTIONS};
pub use removal::{Removal, Target, cuts};
pub use script::{
    Access, Blocked, Blocker, Cause, Certainty, Command, Construct, Dialect, Endless, Guard, Loop,
    LoopKind, LostTrap, Reason, Redirection, Scope, Script, SyntaxError, Unread,
};
pub use source::{Source, Stretch};
pub use word::{Word, after_word};

use crate::limits;
use reader::Reader;

/// What the caller knows of the place where its scripts run.
#[derive(Clone, Copy)]
pub struct Assumptions {
    /// Programs that are surely installed.
    pub programs: &'static [&'static str],
    /// Whether a command may be taken to succeed.
    pub succeeds: fn(&[Word]) -> bool,
    /// Why a program never ends, if it is one of those.
    pub stays: fn(&Command) -> Option<Cause>,
    /// Whether a program may end another.
    pub stops_others: fn(&Command) -> bool,
    /// Whether to read text that we do not see run, such as a file that is only written.
    pub is_of_interest: fn(&str) -> bool,
}

impl Assumptions {
    pub const NONE: Self = Self {
        programs: &[],
        succeeds: |_| false,
        stays: |_| None,
        stops_others: |_| false,
        is_of_interest: |_| false,
    };
}

/// The steps that the scripts of one template have taken so far.
#[derive(Default)]
pub struct Session {
    spent: Cell<usize>,
}

/// Reads one script. What is past a limit, or not understood, is in the result's `unread`.
pub fn read(source: &Source, assumptions: Assumptions, session: &Session) -> Script {
    let left_for_all = limits::TEMPLATE_SHELL_STEPS.saturating_sub(session.spent.get());
    let allowed = limits::SHELL_STEPS.min(left_for_all);

    let mut reader = Reader::new(source, assumptions, allowed);
    reader.read_script();

    session.spent.set(session.spent.get() + allowed - reader.steps_left);
    reader.script
}

/// Whether a comment starts at an offset of a text, and not, say, a line of a heredoc.
pub fn is_comment(text: &str, offset: usize) -> bool {
    let mut source = Source::default();
    source.push(text, &[], &[]);

    let bytes = &source.texts()[0];
    let parsed = Some(bytes).filter(|bytes| syntax::cost(bytes) < limits::SHELL_STEPS);
    let parsed = parsed.and_then(|bytes| syntax::parse(bytes, Dialect::Other));
    let mut comments = parsed.into_iter().flat_map(|parsed| parsed.comments);
    comments
        .any(|comment| bytes.get(comment.start).is_some_and(|first| first.at as usize == offset))
}

/// Reads text in which `§` is a hole, with no assumptions.
#[cfg(test)]
pub fn read_plain(text: &str) -> Script {
    read(&Source::with_holes(text), Assumptions::NONE, &Session::default())
}

#[cfg(test)]
mod tests;
