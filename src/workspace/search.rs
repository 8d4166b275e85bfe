//! The folders of Terraform files under a directory.
//!
//! `walkdir` and `ignore` walk only the disk. This walk also goes through a git revision and an
//! editor's unsaved files, and leaves each listing for the loader, so no folder is listed twice.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::{Workspace, in_parallel};
use crate::source::{Entry, EntryKind, Reader, UNVERSIONED, git};
use crate::terraform::{FileRole, file_role};

/// Fewer folders than this are not worth starting threads for.
const WIDE: usize = 16;

/// A folder that is still to be entered.
#[derive(Clone)]
struct Branch {
    folder: PathBuf,
    repository: Option<Arc<Repository>>,
}

/// What one folder comes to.
#[derive(Default)]
struct Entered {
    has_module_files: bool,
    branches: Vec<Branch>,
    notice: Option<String>,
}

impl Workspace {
    /// Skips linked folders, and hidden or git-ignored ones that hold nothing that git tracks. `top`
    /// and the results are real paths.
    pub fn search(&self, top: &Path, notices: &mut Vec<String>) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::new();
        let repository = self.repository(top).as_deref().map(Repository::new);
        let mut level = vec![Branch { folder: top.to_owned(), repository }];

        while !level.is_empty() {
            let entered = if level.len() < WIDE {
                level.iter().map(|branch| self.enter(top, branch)).collect()
            } else {
                in_parallel(&level, |branch| self.enter(top, branch))
            };
            for (branch, entered) in std::mem::take(&mut level).into_iter().zip(entered) {
                folders.extend(entered.has_module_files.then_some(branch.folder));
                notices.extend(entered.notice);
                level.extend(entered.branches);
            }
        }
        folders
    }

    pub fn has_module_files(&self, folder: &Path) -> bool {
        self.loader.listing(folder).is_ok_and(|entries| entries.iter().any(is_module_entry))
    }

    fn enter(&self, top: &Path, branch: &Branch) -> Entered {
        let entries = match self.loader.listing(&branch.folder) {
            Ok(entries) => entries,
            Err(error) => {
                let notice = format!("{} is not searched: {error}", self.shown(&branch.folder));
                return Entered { notice: Some(notice), ..Entered::default() };
            }
        };
        let has_module_files = entries.iter().any(is_module_entry);
        self.progress.folders_found.fetch_add(has_module_files.into(), Ordering::Relaxed);

        let mut here = branch.clone();
        if entries.iter().any(|entry| entry.name == ".git") {
            here.repository = Some(Repository::new(&here.folder));
        }

        let mut branches = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind == EntryKind::Folder) {
            if here.leads_into(self.reader(), top, entry) {
                branches.push(Branch { folder: entry.path.clone(), ..here.clone() });
            } else {
                log::debug!("not searching {}", self.shown(&entry.path));
            }
        }
        Entered { has_module_files, branches, notice: None }
    }
}

impl Branch {
    /// The index is asked first, since compiling patterns costs more than checking a template.
    fn leads_into(&self, reader: &Reader, top: &Path, entry: &Entry) -> bool {
        let repository = self.repository.as_deref();
        let is_tracked = |folder: &Path| repository.is_some_and(|git| git.tracks(reader, folder));
        if UNVERSIONED.contains(&&*entry.name) {
            return false;
        }
        if is_tracked(&entry.path) {
            return true;
        }

        // A folder above it may be ignored, and have been entered only for what git tracks there.
        let above = self.folder.ancestors().take_while(|above| *above != top && is_tracked(above));
        let root = repository.map_or(top, |git| &git.root);
        let is_ignored = |folder| reader.matches_ignore_pattern(root, folder, true);
        !entry.name.starts_with('.') && ![&*entry.path].into_iter().chain(above).any(is_ignored)
    }
}

pub fn is_module_file(path: &Path) -> bool {
    role_of(path).is_some_and(FileRole::is_module_file)
}

pub(super) fn role_of(path: &Path) -> Option<FileRole> {
    file_role(&path.file_name()?.to_string_lossy())
}

pub(super) fn is_module_entry(entry: &Entry) -> bool {
    entry.kind != EntryKind::Folder && file_role(&entry.name).is_some_and(FileRole::is_module_file)
}

/// A work tree, whose index is read only when a folder in it is met.
struct Repository {
    root: PathBuf,
    tracked: OnceLock<FxHashSet<PathBuf>>,
}

impl Repository {
    fn new(root: &Path) -> Arc<Self> {
        Arc::new(Self { root: root.to_owned(), tracked: OnceLock::new() })
    }

    fn tracks(&self, reader: &Reader, folder: &Path) -> bool {
        match reader.snapshot() {
            Some(snapshot) => snapshot.is_versioned(folder),
            None => self.tracked.get_or_init(|| git::tracked_folders(&self.root)).contains(folder),
        }
    }
}
