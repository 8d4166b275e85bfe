//! Output formats, one a file. Knows nothing of evaluation.

pub mod concise;
mod excerpt;
pub mod explanation;
pub mod graph;
pub mod human;
pub mod json;
mod summary;
pub mod text;

use crate::check::Workspace;
use crate::source::{Position, Span};

/// Where a span is, as reports give it.
pub struct Place {
    pub file: String,
    pub start: Position,
    pub end: Position,
}

impl Place {
    pub fn of(workspace: &Workspace, span: Span) -> Self {
        let file = workspace.sources().get(span.file);
        Self { file: workspace.shown(&file.path), start: file.position(span.start), end: file.position(span.end) }
    }
}

impl std::fmt::Display for Place {
    /// `file:line:column`, safe for a terminal.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", text::clean(&self.file), self.start.line, self.start.column)
    }
}
