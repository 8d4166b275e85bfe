//! What git ignores, and lists of such patterns, which `exclude` in the settings is too.
//!
//! <https://git-scm.com/docs/gitignore#_pattern_format>

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ::ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::limits;
use crate::source::{Area, EntryKind, OnceMap, Reader};

#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error("{0}")]
    Malformed(#[from] ::ignore::Error),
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

/// The ignore files that have been looked for, by their paths.
pub type IgnoreFiles = OnceMap<PathBuf, Option<Arc<Gitignore>>>;

impl Reader {
    /// Whether git would ignore a file, which need not exist, or a folder around it.
    pub fn is_ignored_by_git(&self, file: &Path, area: &Area) -> bool {
        let Some(root) = area.repository() else { return false };
        let mut paths = file.ancestors().take_while(|path| path.starts_with(root));
        paths.any(|path| self.matches_ignore_pattern(root, path, path != file))
    }

    /// Whether the ignore files from `top` down name this very path. The nearest has the last word.
    pub fn matches_ignore_pattern(&self, top: &Path, path: &Path, is_folder: bool) -> bool {
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let mut files =
            folders.map(|folder| (folder, ".gitignore")).chain([(top, ".git/info/exclude")]);

        let verdict = |(folder, name): (&Path, &str)| {
            let read = || self.read_patterns(folder, name).map(Arc::new);
            let patterns = self.ignore_files.get(folder.join(name), read)?;
            let verdict = patterns.matched(path, is_folder);
            (!verdict.is_none()).then(|| verdict.is_ignore())
        };
        path != top && files.find_map(verdict) == Some(true)
    }

    fn read_patterns(&self, folder: &Path, name: &str) -> Option<Gitignore> {
        // Like git, we follow no link here.
        let path = folder.join(name);
        if self.kind(&path) != Ok(EntryKind::File) {
            return None;
        }
        let bytes = self.content(&path).ok()?;

        let mut patterns = PatternList::new(folder);
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // To git, a malformed pattern is one that matches nothing.
            _ = patterns.add(line);
        }
        let compiled = patterns.compile();
        compiled.inspect_err(|error| log::debug!("passing over {}: {error}", path.display())).ok()
    }
}
