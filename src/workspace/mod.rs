//! Finding templates, their settings, and opening one. Knows nothing of checks.

mod config;
mod discover;
mod open;
mod search;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use config::idle::{IdleNames, idle_name_notices};
pub use config::{CONFIG_FILE, Configs};
pub use discover::{Selection, Target};
pub use search::is_module_file;
pub use settings::{ConfiguredNames, Levels, Settings};

use crate::modules::Store;
use crate::source::{Area, Sources, lock, relative};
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
}

impl Workspace {
    pub fn new(directory: &Path) -> std::io::Result<Self> {
        let directory = dunce::canonicalize(directory)?;
        Ok(Self {
            loader: Loader::default(),
            directory,
            progress: Progress::default(),
            modules: Store::default(),
            repositories: Mutex::default(),
        })
    }

    pub fn sources(&self) -> &Sources {
        &self.loader.reader.sources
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
        let found = if folder.join(".git").exists() {
            Some(folder.to_owned())
        } else {
            folder.parent().and_then(|above| self.repository(above))
        };
        lock(&self.repositories).insert(folder.to_owned(), found.clone());
        found
    }
}

/// Starting threads costs more than one template does, so a single item gets none. Items differ so much in
/// cost that each is a job of its own.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Send + Sync) -> Vec<R> {
    if items.len() < 2 {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_max_len(1).map(work).collect()
    }
}
