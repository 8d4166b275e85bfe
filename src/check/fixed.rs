//! The account that a report gives of the fixes that were made.

use std::ops::Range;
use std::path::PathBuf;

use indexmap::IndexSet;

use crate::diagnostic::Code;

/// What a run has fixed.
#[derive(Default)]
pub struct Fixed {
    pub applied: Vec<Applied>,
    /// By path.
    pub changes: Vec<Change>,
    /// What the user should know of the fixes, each once.
    pub cautions: IndexSet<String>,
    /// They are only shown, and not made.
    pub is_preview: bool,
}

#[derive(Clone)]
pub struct Applied {
    pub path: PathBuf,
    pub line: usize,
    pub code: Code,
    pub title: String,
}

pub struct Change {
    pub real: PathBuf,
    pub before: Version,
    pub after: Version,
}

pub struct Version {
    pub bytes: Vec<u8>,
    /// The parts of `bytes` that must not be shown.
    pub secrets: Vec<Range<usize>>,
}
