//! Output formats, one a file. Knows nothing of evaluation.

pub mod compare;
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
mod reproduce;
pub mod sarif;
pub mod summary;
pub mod text;
pub mod timeline;

use std::path::{Path, PathBuf};

use crate::check::Report;
use crate::diagnostic::{Diagnostic, Edit, Fix, Safety};
use crate::source::{Position, Span, relative, secrets};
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
        let root = repository_root(workspace, &file.path);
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

/// The working directory's repository comes first, since the file's own may be a submodule.
fn repository_root(workspace: &Workspace, file: &Path) -> PathBuf {
    if let Some(root) = workspace.repository(&workspace.directory)
        && file.starts_with(&root)
    {
        return root;
    }
    if let Some(folder) = file.parent()
        && folder.is_absolute()
        && let Some(root) = workspace.repository(folder)
    {
        return root;
    }
    workspace.directory.clone()
}

/// The fix for a format that programs apply unread. One that writes a secret, as by moving a
/// script, can be neither shown nor masked.
fn applicable_fix<'a>(report: &Report, diagnostic: &'a Diagnostic) -> Option<&'a Fix> {
    if has_unsafe_fix(diagnostic) && !report.takes_unsafe_fixes {
        return None;
    }
    let is_public = |edit: &Edit| secrets::hide(&edit.text) == edit.text;
    diagnostic.fix.as_ref().filter(|fix| fix.edits.iter().all(is_public))
}

fn has_unsafe_fix(diagnostic: &Diagnostic) -> bool {
    diagnostic.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Unsafe)
}

fn safety_name(fix: &Fix) -> &'static str {
    match fix.safety {
        Safety::Safe => "safe",
        Safety::Unsafe => "unsafe",
    }
}
