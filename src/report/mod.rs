//! Output formats, one a file. Knows nothing of evaluation.

pub mod concise;
pub mod diff;
mod excerpt;
pub mod explanation;
mod fingerprint;
pub mod github;
pub mod gitlab;
pub mod graph;
pub mod human;
pub mod json;
pub mod sarif;
mod summary;
pub mod text;

use crate::source::{Position, Span, relative};
use crate::workspace::Workspace;

/// Where a span is, as reports give it.
pub struct Place {
    pub file: String,
    pub start: Position,
    pub end: Position,
}

impl Place {
    pub fn of(workspace: &Workspace, span: Span) -> Self {
        let file = workspace.sources().get(span.file);
        Self {
            file: workspace.shown(&file.path),
            start: file.position(span.start),
            end: file.position(span.end),
        }
    }

    /// As a code host names it: from the root of the repository, and past any link.
    pub fn in_repository(workspace: &Workspace, span: Span) -> Self {
        let file = workspace.sources().get(span.file);
        // The working directory's repository comes first, since the file's own may be a submodule.
        let root = (workspace
            .repository(&workspace.directory)
            .filter(|root| file.path.starts_with(root)))
        .or_else(|| workspace.repository(file.path.parent().filter(|folder| folder.is_absolute())?))
        .unwrap_or_else(|| workspace.directory.clone());
        let path = if file.real.starts_with(&root) { &file.real } else { &file.path };
        Self {
            file: relative(path, &root),
            start: file.position(span.start),
            end: file.position(span.end),
        }
    }
}

impl std::fmt::Display for Place {
    /// `file:line:column`, safe for a terminal.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", text::clean(&self.file), self.start.line, self.start.column)
    }
}
