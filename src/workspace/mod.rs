//! Finding templates, their settings, and opening one. Knows nothing of checks.

mod config;
mod named;
mod open;
mod parallel;
mod renamed;
mod search;
mod select;
mod settings;
mod templates;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;

use rustc_hash::FxHashMap;

pub use config::{CONFIG_FILE, Configs};
pub use named::is_downloaded;
pub use parallel::{in_parallel, on_threads};
pub use renamed::{OneSided, renamed};
pub use search::is_module_file;
pub use select::{Selection, Target};
pub use settings::{ConfiguredNames, Levels, Settings, SettingsError};

use crate::modules::Store;
use crate::source::git::{self, GitError};
use crate::source::{Area, Reader, Sources, Span, lock, relative};
use crate::terraform::Loader;

/// A working directory, and everything read from it so far.
pub struct Workspace {
    pub loader: Loader,
    /// A real path, which shown paths are relative to.
    pub directory: PathBuf,
    pub progress: Progress,
    pub modules: Store,
    repositories: Mutex<FxHashMap<PathBuf, Option<PathBuf>>>,
}

/// Counts that another thread may show while a run goes on.
#[derive(Default)]
pub struct Progress {
    pub folders_found: AtomicUsize,
    pub templates_checked: AtomicUsize,
    pub templates: AtomicUsize,
    pub packages_fetched: AtomicUsize,
    pub packages: AtomicUsize,
}

impl Workspace {
    pub fn new(directory: &Path) -> io::Result<Self> {
        Ok(Self::with_reader(dunce::canonicalize(directory)?, Reader::default()))
    }

    /// The same working directory as it was at a git revision, which need not have had it.
    pub fn at_revision(&self, revision: &str, flags: &Settings) -> Result<Self, GitError> {
        let root = self.repository(&self.directory);
        let root = root.ok_or_else(|| GitError::NoRepository(revision.into()))?;
        let mut snapshot = git::snapshot(&root, revision)?;

        // Flags apply to both sides, so what they name must be there on both.
        for path in &flags.named_paths {
            snapshot.fill_from_disk(path);
        }
        Ok(Self::with_reader(self.directory.clone(), Reader::with_snapshot(snapshot)))
    }

    fn with_reader(directory: PathBuf, reader: Reader) -> Self {
        Self {
            loader: Loader::new(reader),
            directory,
            progress: Progress::default(),
            modules: Store::default(),
            repositories: Mutex::default(),
        }
    }

    pub fn reader(&self) -> &Reader {
        &self.loader.reader
    }

    pub fn sources(&self) -> &Sources {
        &self.reader().sources
    }

    /// A path as reports show it.
    pub fn shown(&self, path: &Path) -> String {
        relative(path, &self.directory)
    }

    /// What a template in `folder`, a real path, may read.
    pub fn area(&self, folder: &Path, settings: &Settings) -> Area {
        Area::new(self.repository(folder), settings.named_paths.clone())
    }

    /// The nearest folder at or above `folder` that is a git work tree.
    pub fn repository(&self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = lock(&self.repositories).get(folder) {
            return known.clone();
        }

        let found = if self.loader.has_hidden_entry(folder, ".git") {
            Some(folder.to_owned())
        } else {
            folder.parent().and_then(|above| self.repository(above))
        };
        lock(&self.repositories).insert(folder.to_owned(), found.clone());
        found
    }

    /// The start of a span as `file:line:column`.
    fn place(&self, span: Span) -> String {
        let file = self.sources().get(span.file);
        let position = file.position(span.start);
        format!("{}:{}:{}", self.shown(&file.path), position.line, position.column)
    }
}
