//! A finding as plain data. Knows nothing of how it is shown.

mod code;
mod fix;
mod gap;
mod nearest;
mod when;
pub mod words;

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

pub use code::{Code, Level};
pub use fix::*;
pub use gap::{Found, Gap};
pub use nearest::{NameIndex, Near, nearest};
pub use when::{BuildKind, SOME_TEXT, When};

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    /// The fault alone. [`Diagnostic::full_message`] adds `assumptions` and `when`.
    pub message: String,
    /// `message` with no release that it or an assumption has already named, if that is shorter.
    pub headline: Option<String>,
    /// What the finding rests on. Each reads well after the word "assuming".
    pub assumptions: Vec<String>,
    /// Where the user must edit.
    pub span: Span,
    /// A few words under `span`, or none.
    pub label: String,
    pub related: Vec<Label>,
    pub help: Option<String>,
    /// `None` if the default start shows the fault.
    pub when: Option<When>,
    pub fix: Option<Fix>,
    /// What is at fault, if that is not `span`. Findings with one code and one subject are one
    /// fault.
    pub subject: Option<Span>,
    /// The addresses of a race's sides: the one that should wait, and the one to wait for.
    pub race: Option<Box<[String; 2]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
    /// It marks the block that declares what the finding speaks of.
    pub is_declaration: bool,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Label {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), is_declaration: false }
    }

    pub fn declaration(header: Span) -> Self {
        Self { is_declaration: true, ..Self::new(header, "declared here") }
    }
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: message.into(),
            headline: None,
            assumptions: Vec::new(),
            span,
            label: String::new(),
            related: Vec::new(),
            help: None,
            when: None,
            fix: None,
            subject: None,
            race: None,
        }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    pub fn about(self, subject: Span) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn race(self, run: impl Into<String>, after: impl Into<String>) -> Self {
        Self { race: Some(Box::new([run.into(), after.into()])), ..self }
    }

    pub fn related(self, span: Span, message: impl Into<String>) -> Self {
        self.labels([Label::new(span, message)])
    }

    /// Adds related places. A place is labelled once, by the first label that names it.
    pub fn labels(mut self, labels: impl IntoIterator<Item = Label>) -> Self {
        let mut labelled: FxHashSet<Span> =
            self.related.iter().map(|label| label.span).chain([self.span]).collect();
        self.related.extend(labels.into_iter().filter(|label| labelled.insert(label.span)));
        self
    }

    /// What findings of the same fault have in common.
    pub fn identity(&self) -> (Code, Span) {
        (self.code, self.subject.unwrap_or(self.span))
    }

    /// The message with its assumptions and values, for formats that have one line for all three.
    pub fn full_message(&self) -> String {
        let mut message = self.message.clone();
        for assumption in &self.assumptions {
            message += &format!(" (assuming {assumption})");
        }
        if let Some(when) = &self.when {
            message += &format!(" ({})", when.in_words());
        }
        message
    }

    /// Of several accounts of one fault, the one of highest rank is shown: the gravest, and then
    /// the one that takes the fewest values to see.
    pub fn rank(&self) -> (Severity, Reverse<usize>) {
        (self.severity, Reverse(self.when.as_ref().map_or(0, When::size)))
    }

    /// Lowers an error to a warning.
    pub fn at_most_warning(self) -> Self {
        Self { severity: self.severity.min(Severity::Warning), ..self }
    }

    /// Says that the finding rests on an assumption, so it proves nothing.
    pub fn assuming(mut self, assumption: &str) -> Self {
        self.assumptions.push(assumption.into());
        self.at_most_warning()
    }
}
