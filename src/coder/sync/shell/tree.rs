//! The part of the shell's syntax that decides which commands run, and with which words.

use std::ops::Range;
use std::rc::Rc;

use super::Byte;

pub enum Statement {
    Command(Command),
    Assignment {
        name: String,
        value: Word,
        is_local: bool,
    },
    Sequence(Vec<Statement>),
    Subshell(Box<Statement>),
    Background(Box<Statement>),
    Pipeline(Vec<Statement>),
    /// `&&` if the flag is true, and `||` if it is false.
    Either(Box<Statement>, bool, Box<Statement>),
    Not(Box<Statement>),
    /// Conditions with their bodies. An `else` has an empty condition.
    If(Vec<(Statement, Statement)>),
    /// The arms of a `case`.
    OneOf(Vec<Statement>),
    For(String, Vec<Word>, Box<Statement>),
    Loop(Box<Statement>),
    Function(String, Rc<Statement>),
    /// Its output goes to a file or to another command.
    Captured(Box<Statement>),
    /// Words that are expanded and not run.
    Words(Vec<Word>),
    Unreadable(Vec<Byte>),
}

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    /// A heredoc or a here-string.
    pub input: Option<Word>,
}

pub struct Word {
    pub parts: Vec<Part>,
    pub at: Range<usize>,
}

pub enum Part {
    Text(Vec<Byte>),
    /// With the value that `${name:-default}` gives to an empty variable.
    Variable {
        name: String,
        default: Option<Word>,
        is_quoted: bool,
    },
    /// `$(...)`
    Output(Statement),
    Unknown,
}

impl Statement {
    pub fn nothing() -> Self {
        Self::Sequence(Vec::new())
    }

    /// The statement that a redirection after this one belongs to.
    pub fn last(&mut self) -> &mut Statement {
        let has_parts = match self {
            Self::Sequence(all) | Self::Pipeline(all) => {
                matches!(all.last(), Some(Self::Command(_) | Self::Captured(_)))
            }
            _ => matches!(self, Self::Either(..) | Self::Not(_) | Self::Captured(_)),
        };
        match (has_parts, self) {
            (true, Self::Sequence(all) | Self::Pipeline(all)) => {
                let last = all.len() - 1;
                all[last].last()
            }
            (true, Self::Either(_, _, last) | Self::Not(last) | Self::Captured(last)) => {
                last.last()
            }
            (_, whole) => whole,
        }
    }
}
