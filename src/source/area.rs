//! The part of the disk that a template may make us read.

use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Area {
    /// The real path of the template's git repository. Without one, everything is readable.
    repository: Option<PathBuf>,
    /// Real paths that the user named in flags.
    named: Vec<PathBuf>,
}

impl Area {
    pub fn new(repository: Option<PathBuf>, named: Vec<PathBuf>) -> Self {
        Self { repository, named }
    }

    /// One folder, by its real path, and nothing else.
    pub fn only(folder: &Path) -> Self {
        Self::new(Some(folder.to_owned()), Vec::new())
    }

    pub fn repository(&self) -> Option<&Path> {
        self.repository.as_deref()
    }

    /// Makes one more real path readable.
    pub fn include(&mut self, real: &Path) {
        if !self.allows(real) {
            self.named.push(real.to_owned());
        }
    }

    /// Whether a real path may be read.
    pub fn allows(&self, real: &Path) -> bool {
        let Some(repository) = &self.repository else { return true };
        let is_git = |part: Component| part.as_os_str().eq_ignore_ascii_case(".git");
        let within = |root: &PathBuf| {
            real.strip_prefix(root).is_ok_and(|rest| !rest.components().any(is_git))
        };
        within(repository) || self.named.iter().any(within)
    }
}
