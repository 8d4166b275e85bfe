//! Why an expression has no value.

use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic, Label};
use crate::source::Span;

pub type Outcome<T = super::Value> = Result<T, Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    diagnostic: Rc<Diagnostic>,
    /// `try` and `can` recover from it, and it does not count in a branch that is not taken.
    pub is_catchable: bool,
    pub blame: Blame,
}

/// What a failure is due to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Expression,
    MissingFile,
    /// A module's `validation` refuses an input that has more values than can be tried.
    OpenInput,
}

impl Failure {
    /// A fault that depends on values.
    pub fn invalid(span: Span, message: impl Into<String>) -> Self {
        Self::catchable(Diagnostic::new(Code::InvalidExpression, span, message))
    }

    pub fn catchable(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Rc::new(diagnostic), is_catchable: true, blame: Blame::Expression }
    }

    /// A fault that Terraform finds before it evaluates anything.
    pub fn fatal(diagnostic: Diagnostic) -> Self {
        Self::catchable(diagnostic).into_fatal()
    }

    pub fn limit(span: Span, message: String) -> Self {
        let help = "this is a limit of orderlint, far above what real templates need";
        Self::fatal(Diagnostic::new(Code::LimitExceeded, span, message).help(help))
    }

    /// The same fault, in a place where nothing can recover from it.
    pub fn into_fatal(self) -> Self {
        Self { is_catchable: false, ..self }
    }

    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }

    /// About the bytes of its words.
    pub(super) fn size(&self) -> usize {
        let Diagnostic { message, help, related, .. } = &*self.diagnostic;
        message.len() + help.as_ref().map_or(0, String::len) + related.len() * size_of::<Label>()
    }

    pub fn is_limit(&self) -> bool {
        self.diagnostic.code == Code::LimitExceeded
    }

    pub fn diagnostic(&self) -> Diagnostic {
        (*self.diagnostic).clone()
    }

    /// Lets the failure through if nothing can recover from it.
    pub fn recover<T>(outcome: Outcome<T>) -> Outcome<Result<T, Failure>> {
        match outcome {
            Err(failure) if !failure.is_catchable => Err(failure),
            recoverable => Ok(recoverable),
        }
    }
}
