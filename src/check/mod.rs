//! From paths to findings: discovery, settings, exploration and merging. Knows nothing of terminals.

mod advice;
mod config;
mod discover;
mod explore;
mod findings;
mod fix;
mod foreign;
pub mod graph;
mod ignore;
pub mod inspect;
mod search;
mod settings;
mod sync;
mod template;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use config::CONFIG_FILE;
pub use discover::Selection;
pub use findings::Finding;
pub use fix::{Change, Check, Fixed, Version};
pub use settings::{Levels, Settings};

use crate::catalog;
use crate::diagnostic::Severity;
use crate::source::{Area, Sources, lock, relative};
use crate::terraform::Loader;

/// A working directory, and everything read from it so far.
pub struct Workspace {
    pub loader: Loader,
    /// A real path, which shown paths are relative to.
    pub directory: PathBuf,
    pub progress: Progress,
    catalog: catalog::BuiltIn,
    repositories: Mutex<FxHashMap<PathBuf, Option<PathBuf>>>,
}

/// Counts that another thread may show while a run goes on.
#[derive(Default)]
pub struct Progress {
    pub folders_found: AtomicUsize,
    pub templates_checked: AtomicUsize,
    pub templates: AtomicUsize,
}

#[derive(Default)]
pub struct Report {
    /// By file and position.
    pub findings: Vec<Finding>,
    pub summary: Summary,
    /// What was asked for and could not be done, such as checking a path that does not exist.
    pub failures: Vec<String>,
    /// What the user should hear of the run itself, such as a flag that nothing took.
    pub notices: Vec<String>,
    /// The names of the variables whose values must not be printed.
    pub sensitive_variables: BTreeSet<String>,
    /// Present if fixes were asked for. `findings` are then what remains.
    pub fixed: Option<Fixed>,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub templates: usize,
    /// `rule` blocks, counted once for each template that has them.
    pub rules: usize,
    /// Those of `rules` that could not be checked in full.
    pub unchecked_rules: usize,
    /// Templates with a file that could not be read, or past a limit.
    pub unread_templates: usize,
    /// Folders and file arguments that `.orderlint.toml` excludes.
    pub excluded_paths: usize,
    /// Findings that a comment silences, or that lie in an excluded file.
    pub ignored: usize,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

impl Workspace {
    pub fn new(directory: &Path) -> std::io::Result<Self> {
        let directory = dunce::canonicalize(directory)?;
        Ok(Self {
            loader: Loader::default(),
            directory,
            progress: Progress::default(),
            catalog: Default::default(),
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

    pub fn check(&self, paths: &[PathBuf], settings: &Settings) -> Report {
        self.check_selection(self.select(paths, settings), settings)
    }

    /// `settings` are the flags, which each template lays over its own `.orderlint.toml`.
    pub fn check_selection(&self, selection: Selection, settings: &Settings) -> Report {
        self.progress.templates_checked.store(0, Ordering::Relaxed);
        self.progress.templates.store(selection.templates.len(), Ordering::Relaxed);
        let configs = config::Configs::new(self, settings);
        let outcomes = in_parallel(&selection.templates, |target| {
            let checked = self.check_configured(target, &selection, &configs, settings);
            self.progress.templates_checked.fetch_add(1, Ordering::Relaxed);
            checked
        });
        let mut report = Report {
            failures: selection.failures.clone(),
            notices: selection.notices.clone(),
            ..Report::default()
        };
        report.summary.excluded_paths = selection.excluded;
        let mut checked = Vec::new();
        for outcome in outcomes.into_iter().flatten() {
            match outcome {
                Ok(template) => checked.push(template),
                Err(failure) if report.failures.contains(&failure) => {}
                Err(failure) => report.failures.push(failure),
            }
        }
        let mut idle_flags: Option<BTreeSet<String>> = None;
        for template in &checked {
            report.summary.templates += 1;
            report.sensitive_variables.extend(template.sensitive_variables.iter().cloned());
            let placed = |refusal| format!("in {}, {refusal}", self.shown(&template.folder));
            report.notices.extend(template.forbidden_values.iter().map(placed));
            report.summary.rules += template.rules;
            report.summary.unchecked_rules += template.unchecked_rules;
            report.summary.unread_templates += usize::from(template.is_partly_unread);
            idle_flags
                .get_or_insert_with(|| template.idle_flags.clone())
                .retain(|flag| template.idle_flags.contains(flag));
        }
        report.notices.extend(
            idle_flags
                .into_iter()
                .flatten()
                .map(|flag| format!("{flag} names nothing in the templates that were checked")),
        );
        let idle_names = checked.iter().filter_map(|template| template.idle_names.as_ref());
        report.notices.extend(config::idle::notices(self, &selection, idle_names));
        let silenced = findings::count_silenced(self.sources(), &checked);
        report.findings = findings::across_templates(self.sources(), checked);
        let found = report.findings.len();
        configs.hide_excluded(&mut report.findings);
        report.summary.ignored = silenced + found - report.findings.len();
        report
    }

    /// What a template in `folder`, a real path, may read.
    fn area(&self, folder: &Path, settings: &Settings) -> Area {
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
fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Send + Sync) -> Vec<R> {
    if items.len() < 2 {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_max_len(1).map(work).collect()
    }
}
