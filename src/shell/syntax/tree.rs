//! Statements and words, as they are written.

use std::ops::Range;
use std::rc::Rc;

use crate::shell::source::Byte;
use crate::shell::{Access, LoopKind};

pub enum Statement {
    Command(Simple),
    Assignment(Assignment),
    Sequence(Vec<Statement>),
    /// `{ ...; }`
    Group(Box<Statement>),
    Subshell(Box<Statement>),
    Background(Box<Statement>),
    Pipeline(Vec<Statement>),
    /// `second` runs if `first` succeeds (`&&`), or if it fails (`||`).
    Either {
        first: Box<Statement>,
        is_and: bool,
        second: Box<Statement>,
    },
    Not(Box<Statement>),
    /// Conditions with their bodies. An `else` has an empty condition.
    If(Vec<(Statement, Statement)>),
    /// Each arm has its patterns. One without any may always be taken.
    Case {
        subject: Vec<Written>,
        arms: Vec<(Vec<Written>, Statement)>,
    },
    For {
        at: Range<usize>,
        name: String,
        values: Vec<Written>,
        body: Box<Statement>,
    },
    /// `while`, `until` and `for ((...))`.
    Loop {
        at: Range<usize>,
        kind: LoopKind,
        condition: Box<Statement>,
        body: Box<Statement>,
    },
    Function(String, Rc<Statement>),
    /// A compound statement with its redirections.
    Redirected {
        inner: Box<Statement>,
        redirects: Vec<Redirect>,
        at: Range<usize>,
    },
    /// Words that are expanded and not run.
    Words(Vec<Written>),
    /// Arithmetic, which may change the variables that it names.
    Arithmetic(Vec<String>),
    Unreadable(Vec<Byte>),
}

#[derive(Default)]
pub struct Simple {
    /// Those that hold for this command alone.
    pub assignments: Vec<Assignment>,
    pub words: Vec<Written>,
    pub redirects: Vec<Redirect>,
    /// As in `[[ ... ]]`, each word makes one field.
    pub is_unsplit: bool,
    pub at: Range<usize>,
}

pub struct Assignment {
    pub name: String,
    pub value: Assigned,
    pub appends: bool,
    pub is_local: bool,
    pub at: Range<usize>,
}

pub enum Assigned {
    Scalar(Written),
    Array(Vec<Written>),
}

pub enum Redirect {
    /// `descriptors` are those among the first three that it changes.
    File { access: Access, descriptors: &'static [u8], target: Written },
    /// `2>&1`. Without a source, the descriptor is closed.
    Copy { descriptor: u8, from: Option<u8> },
    /// A heredoc or a here-string.
    Input(Written),
}

/// A word before it is expanded.
pub struct Written {
    pub parts: Vec<Part>,
    pub at: Range<usize>,
}

pub enum Part {
    Text(Vec<Byte>),
    Variable(Box<Expansion>),
    /// `$(...)`
    Output {
        statement: Statement,
        is_quoted: bool,
    },
    /// `<(...)` or `>(...)`
    Process(Statement),
    /// `$((n += 1))` or `${name:=word}`, which is unknown and may change these variables.
    Assigns(Vec<String>),
    Unknown,
}

pub struct Expansion {
    pub name: String,
    pub subscript: Subscript,
    pub operation: Operation,
    pub is_quoted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subscript {
    /// `$name` is the element 0.
    One(usize),
    /// `[@]`
    Each,
    /// `[*]`
    Joined,
}

pub enum Operation {
    None,
    /// `${#name}`
    Length,
    /// `${name:-word}`. Without the colon, an empty value counts as one.
    Default {
        word: Written,
        has_colon: bool,
    },
    /// `${name:+word}`
    Alternative {
        word: Written,
        has_colon: bool,
    },
    /// `${name#pattern}`, `${name%%pattern}` and their kin.
    Trim {
        pattern: Written,
        is_suffix: bool,
        is_longest: bool,
    },
    /// `${name/pattern/with}`. `mode` is the `/`, `#` or `%` that may follow the first slash.
    Replace {
        pattern: Written,
        with: Written,
        mode: Option<u8>,
    },
}

impl Statement {
    pub fn nothing() -> Self {
        Self::Sequence(Vec::new())
    }

    /// The statement that a redirection after this one belongs to.
    pub fn last(&mut self) -> &mut Statement {
        if matches!(self, Self::Sequence(all) | Self::Pipeline(all) if all.is_empty()) {
            return self;
        }
        match self {
            Self::Sequence(all) | Self::Pipeline(all) => {
                let last = all.len() - 1;
                all[last].last()
            }
            Self::Either { second: last, .. } | Self::Not(last) => last.last(),
            whole => whole,
        }
    }
}

impl Written {
    pub fn unknown(at: Range<usize>) -> Self {
        Self { parts: vec![Part::Unknown], at }
    }

    pub fn is_literal(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Text(_)))
    }
}
