//! Lists of patterns in the syntax of `.gitignore`, which `exclude` in the settings uses too.
//!
//! <https://git-scm.com/docs/gitignore#_pattern_format>

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error("{0}")]
    Malformed(#[from] ignore::Error),
    #[error("there are more than {} patterns", limits::PATTERNS)]
    TooMany,
    #[error("the patterns are too long to match")]
    TooLong,
}

pub struct PatternList {
    builder: GitignoreBuilder,
    count: usize,
    bytes: usize,
}

impl PatternList {
    /// The patterns are relative to `folder`.
    pub fn new(folder: &Path) -> Self {
        Self { builder: GitignoreBuilder::new(folder), count: 0, bytes: 0 }
    }

    /// Adds a line of an ignore file.
    pub fn add(&mut self, line: &str) -> Result<(), PatternError> {
        if !line.is_empty() && !line.starts_with('#') {
            self.count += 1;
            self.bytes += line.len();
        }
        self.check_size()?;
        self.builder.add_line(None, line)?;
        Ok(())
    }

    pub fn compile(self) -> Result<Gitignore, PatternError> {
        self.check_size()?;
        self.builder.build().map_err(|_| PatternError::TooLong)
    }

    fn check_size(&self) -> Result<(), PatternError> {
        if self.count > limits::PATTERNS {
            return Err(PatternError::TooMany);
        }
        if self.bytes > limits::PATTERN_BYTES { Err(PatternError::TooLong) } else { Ok(()) }
    }
}
