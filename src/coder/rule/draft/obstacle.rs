//! Why a draft block is not rewritten.

use crate::source::Span;

pub(super) struct Obstacle {
    /// What needs a decision.
    pub span: Span,
    pub reason: Reason,
}

/// Each reads well after "because".
#[derive(Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("an override file changes it")]
    Overridden,
    #[error("another `coder_script_order` has its name")]
    NameTaken,
    #[error("something refers to it by its address, which would change")]
    Mentioned,
    #[error("it needs one valid name")]
    InvalidName,
    #[error("a file that cannot be read may refer to it")]
    UnreadFile,
    #[error("in JSON it has to move under the key `data`")]
    Json,
    #[error("a data source has no such `lifecycle` setting")]
    Lifecycle,
    #[error("\"starts\" has no equivalent: a script can wait only for another's end")]
    Starts,
    #[error("a rule has no `{0}`")]
    Absent(&'static str),
    #[error("`{0}` is empty, which the data source refuses")]
    Empty(&'static str),
    #[error("`{0}` is computed")]
    Computed(&'static str),
    #[error("`state` is invalid")]
    InvalidState,
    #[error("a rule has `state` and `requires`")]
    StateAndRequires,
    #[error("a rule has an unknown argument")]
    UnknownArgument,
    #[error("a rule does not end in a line of its own")]
    Crowded,
}

impl Reason {
    pub fn at(self, span: Span) -> Obstacle {
        Obstacle { span, reason: self }
    }
}
