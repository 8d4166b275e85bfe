//! Statements and words, as they are written.
//!
//! A `span` is a range of indexes in the text that was parsed. An `at` is a range of offsets in the
//! [`crate::shell::Source`], which differs for text that a script has put together itself.

use std::ops::Range;
use std::rc::Rc;

use crate::shell::source::Byte;
use crate::shell::{Access, LoopKind, SyntaxError};

pub struct Statement {
    pub form: Form,
    /// Without the `;` or `&` that ends it.
    pub span: Range<usize>,
}

pub enum Form {
    Command(Simple),
    /// `export`, `local` and their kin.
    Declaration(Declaration),
    Sequence(Vec<Statement>),
    /// `{ ...; }`
    Group(Box<Statement>),
    Subshell(Box<Statement>),
    Background(Box<Statement>),
    Pipeline(Vec<Statement>),
    /// `second` runs if `first` succeeds (`&&`), or if it fails (`||`).
    AndOr {
        first: Box<Statement>,
        is_and: bool,
        second: Box<Statement>,
    },
    Not(Box<Statement>),
    /// `[[ ... ]]`, as a list of `[[` commands with one test each.
    Test(Box<Statement>),
    /// Conditions with their bodies, and the `else`.
    If(Vec<(Statement, Statement)>, Option<Box<Statement>>),
    Case {
        subject: Written,
        arms: Vec<Arm>,
    },
    /// Without `values`, it goes through the arguments.
    For {
        keyword: Range<usize>,
        name: Rc<str>,
        values: Option<Vec<Written>>,
        body: Box<Statement>,
    },
    /// `while`, `until` and `for ((...))`.
    Loop {
        keyword: Range<usize>,
        kind: LoopKind,
        condition: Box<Statement>,
        body: Box<Statement>,
    },
    Function(Rc<str>, Rc<Statement>),
    /// A compound statement with its redirections.
    Redirected {
        inner: Box<Statement>,
        redirects: Vec<Redirect>,
        at: Range<usize>,
    },
    /// `((...))`
    Arithmetic(Arithmetic),
    /// What the parser refuses, and all that follows it, with the error if that is the shell's too.
    Unreadable(Vec<Byte>, Option<SyntaxError>),
}

#[derive(Default)]
pub struct Simple {
    /// With words, they hold for this command alone.
    pub assignments: Vec<Assignment>,
    pub words: Vec<Written>,
    pub redirects: Vec<Redirect>,
    /// As in `[[ ... ]]`, each word makes one field.
    pub is_unsplit: bool,
    pub at: Range<usize>,
}

pub struct Declaration {
    pub builtin: Rc<str>,
    /// Its flags, and the operands that are known only when they are expanded.
    pub words: Vec<Written>,
    pub assignments: Vec<Assignment>,
}

pub struct Arm {
    pub patterns: Vec<Written>,
    pub body: Statement,
    /// It ends in `;&` or `;;&`, so later arms may run too.
    pub goes_on: bool,
}

pub struct Assignment {
    pub name: Rc<str>,
    pub value: Assigned,
    pub appends: bool,
    pub at: Range<usize>,
}

pub enum Assigned {
    /// A name that is only declared.
    Nothing,
    Scalar(Written),
    Array(Vec<Written>),
    /// Elements with subscripts, which we do not follow. The words are expanded all the same.
    Elements(Vec<Written>),
}

pub enum Redirect {
    File {
        access: Access,
        descriptor: usize,
        target: Written,
    },
    /// `2>&1`, `>&-`, or bash's `>&FILE`.
    Copy {
        descriptor: usize,
        from: Written,
    },
    /// A heredoc or a here-string.
    Input(Written),
}

/// A word before it is expanded.
pub struct Written {
    pub parts: Vec<Part>,
    pub at: Range<usize>,
}

pub enum Part {
    /// Without its quotes and escapes.
    Text {
        bytes: Rc<[Byte]>,
        is_quoted: bool,
    },
    Variable(Box<Expansion>),
    /// `$(...)`
    Output {
        statement: Statement,
        is_quoted: bool,
    },
    /// `<(...)` or `>(...)`
    Process {
        statement: Statement,
        is_input: bool,
    },
    Arithmetic(Arithmetic),
    Unknown {
        is_quoted: bool,
    },
}

#[derive(Default)]
pub struct Arithmetic {
    /// The variables that it may change.
    pub assigns: Vec<Rc<str>>,
    /// The expansions in it.
    pub words: Vec<Written>,
    /// Whether it is other than 0, if it is a plain number.
    pub is_true: Option<bool>,
}

pub struct Expansion {
    pub name: Rc<str>,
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

/// <https://www.gnu.org/software/bash/manual/html_node/Shell-Parameter-Expansion.html>
pub enum Operation {
    None,
    /// `${#name}`
    Length,
    /// `${name:-word}` and `${name:=word}`. Without the colon, an empty value counts as one.
    Default {
        word: Written,
        has_colon: bool,
        assigns: bool,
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
    /// `${name/pattern/with}`
    Replace {
        pattern: Written,
        with: Written,
        place: Place,
    },
}

/// Which matches of a pattern are replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    First,
    All,
    Start,
    End,
}

impl Statement {
    /// The statements of a sequence, or else itself.
    pub fn listed(&self) -> &[Statement] {
        match &self.form {
            Form::Sequence(all) => all,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Simple {
    /// Its first word, if that needs no expansion.
    pub fn name(&self) -> Option<String> {
        self.words.first()?.literal()
    }
}

impl Written {
    pub fn text(bytes: impl Into<Rc<[Byte]>>, at: Range<usize>) -> Self {
        Self { parts: vec![Part::Text { bytes: bytes.into(), is_quoted: false }], at }
    }

    pub fn is_literal(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Text { .. }))
    }

    pub fn literal(&self) -> Option<String> {
        let mut text = String::new();
        for part in &self.parts {
            let Part::Text { bytes, .. } = part else { return None };
            text += &crate::shell::source::spell(bytes);
        }
        Some(text)
    }
}
