//! What a check gives up on, and the one place that turns it into an `unchecked` note.

use super::{Code, Diagnostic, Label, When};
use crate::source::Span;

/// Something that could not be checked.
#[derive(Clone, Debug)]
pub struct Gap {
    pub span: Span,
    /// What is not checked, and why.
    pub message: String,
    /// What the user can do to have it checked.
    pub remedy: Option<String>,
    pub related: Vec<Label>,
    /// What is not known, if that is not `span`. Gaps with one subject give one note.
    pub subject: Option<Span>,
    /// `None` if the default build has the gap.
    pub when: Option<When>,
}

/// What a check comes to. It is a clean result only if both lists are empty.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Found {
    pub faults: Vec<Diagnostic>,
    pub gaps: Vec<Gap>,
}

impl Gap {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { span, message, remedy: None, related: Vec::new(), subject: None, when: None }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub fn about(self, subject: Span) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn related(self, span: Span, message: impl Into<String>) -> Self {
        self.labels([Label::new(span, message)])
    }

    pub fn labels(mut self, labels: impl IntoIterator<Item = Label>) -> Self {
        self.related.extend(labels);
        self
    }

    pub fn into_note(self) -> Diagnostic {
        let note = Diagnostic::new(Code::Unchecked, self.span, self.message).labels(self.related);
        Diagnostic { help: self.remedy, subject: self.subject, when: self.when, ..note }
    }
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.faults.is_empty() && self.gaps.is_empty()
    }

    pub fn append(&mut self, other: Found) {
        self.faults.extend(other.faults);
        self.gaps.extend(other.gaps);
    }

    /// Adds the same related places to every fault and gap.
    pub fn labels(self, labels: &[Label]) -> Self {
        let faults = self.faults.into_iter().map(|fault| fault.labels(labels.iter().cloned()));
        let gaps = self.gaps.into_iter().map(|gap| gap.labels(labels.iter().cloned()));
        Self { faults: faults.collect(), gaps: gaps.collect() }
    }

    pub fn into_diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        self.faults.into_iter().chain(self.gaps.into_iter().map(Gap::into_note))
    }
}

impl From<Vec<Diagnostic>> for Found {
    fn from(faults: Vec<Diagnostic>) -> Self {
        Self { faults, gaps: Vec::new() }
    }
}

impl From<Gap> for Found {
    fn from(gap: Gap) -> Self {
        Self { faults: Vec::new(), gaps: vec![gap] }
    }
}
