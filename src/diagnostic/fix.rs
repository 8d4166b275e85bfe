//! The edits that remedy a fault.

use crate::source::Span;

/// The one clear remedy for a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    pub safety: Safety,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// It has one reading, and changes nothing but the fault.
    Safe,
    /// Somebody should review it.
    Unsafe,
}

impl Fix {
    pub fn safe(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { title: title.into(), edits, safety: Safety::Safe }
    }

    /// A fix that is applied only with `--unsafe-fixes`.
    pub fn to_review(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { safety: Safety::Unsafe, ..Self::safe(title, edits) }
    }

    pub fn replace(span: Span, text: String) -> Self {
        Self::safe(format!("Write {text}"), vec![Edit { span, text }])
    }
}
