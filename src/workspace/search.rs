//! The folders of Terraform files under a directory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use ignore::gitignore::Gitignore;
use rustc_hash::FxHashSet;

use super::patterns::PatternList;
use super::{Workspace, in_parallel};
use crate::source::{Entry, EntryKind, Reader, UNVERSIONED, git};
use crate::terraform::{FileRole, file_role};

/// Fewer folders than this are not worth starting threads for.
const WIDE: usize = 16;
const IGNORE_FILE: &str = ".gitignore";

/// A folder that is still to be entered.
#[derive(Clone)]
struct Branch {
    folder: PathBuf,
    /// The ignore files above it, the one with the last word last.
    ignore_files: Arc<Vec<Arc<IgnoreFile>>>,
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
        let mut level = vec![self.first_branch(top)];

        while !level.is_empty() {
            let entered = if level.len() < WIDE {
                level.iter().map(|branch| self.enter(branch)).collect()
            } else {
                in_parallel(&level, |branch| self.enter(branch))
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

    fn first_branch(&self, top: &Path) -> Branch {
        let root = self.repository(top);
        let mut ignore_files = Vec::new();
        if let Some(root) = &root {
            let above = top.ancestors().skip(1).take_while(|above| above.starts_with(root));
            ignore_files.extend(above.map(|folder| IgnoreFile::new(folder, IGNORE_FILE)));
            ignore_files.push(IgnoreFile::new(root, ".git/info/exclude"));
            ignore_files.reverse();
        }

        let repository = root.as_deref().map(Repository::new);
        Branch { folder: top.to_owned(), ignore_files: Arc::new(ignore_files), repository }
    }

    fn enter(&self, branch: &Branch) -> Entered {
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
        for entry in entries.iter() {
            match &*entry.name {
                ".git" => here.repository = Some(Repository::new(&here.folder)),
                IGNORE_FILE => Arc::make_mut(&mut here.ignore_files)
                    .push(IgnoreFile::new(&here.folder, IGNORE_FILE)),
                _ => {}
            }
        }

        let mut branches = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind == EntryKind::Folder) {
            if here.leads_into(self.reader(), entry) {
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
    fn leads_into(&self, reader: &Reader, entry: &Entry) -> bool {
        if UNVERSIONED.contains(&&*entry.name) {
            return false;
        }
        if self.repository.as_ref().is_some_and(|repository| repository.tracks(reader, &entry.path))
        {
            return true;
        }
        !entry.name.starts_with('.') && !self.ignores(reader, &entry.path)
    }

    /// Git ignores all that lies in an ignored folder, but for what it tracks.
    fn ignores(&self, reader: &Reader, folder: &Path) -> bool {
        let is_tracked = |above: &&Path| {
            self.repository.as_ref().is_some_and(|repository| repository.tracks(reader, above))
        };
        let entered_for_tracked = folder.ancestors().skip(1).take_while(is_tracked);

        [folder].into_iter().chain(entered_for_tracked).any(|folder| {
            let mut files = self.ignore_files.iter().rev();
            files.find_map(|file| file.ignores(reader, folder)) == Some(true)
        })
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

/// One of git's ignore files. It need not exist, and is read only when a folder below it is met.
struct IgnoreFile {
    /// What its patterns are relative to.
    folder: PathBuf,
    name: &'static str,
    patterns: OnceLock<Option<Gitignore>>,
}

impl IgnoreFile {
    fn new(folder: &Path, name: &'static str) -> Arc<Self> {
        Arc::new(Self { folder: folder.to_owned(), name, patterns: OnceLock::new() })
    }

    /// `None` if it has no pattern for the folder.
    fn ignores(&self, reader: &Reader, folder: &Path) -> Option<bool> {
        if !folder.parent()?.starts_with(&self.folder) {
            return None;
        }
        let verdict =
            self.patterns.get_or_init(|| self.read(reader)).as_ref()?.matched(folder, true);
        (!verdict.is_none()).then(|| verdict.is_ignore())
    }

    fn read(&self, reader: &Reader) -> Option<Gitignore> {
        // Like git, we follow no link here.
        let path = self.folder.join(self.name);
        if reader.kind(&path) != Ok(EntryKind::File) {
            return None;
        }
        let bytes = reader.content(&path).ok()?;

        let mut patterns = PatternList::new(&self.folder);
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // To git, a malformed pattern is one that matches nothing.
            _ = patterns.add(line);
        }
        let compiled = patterns.compile();
        compiled.inspect_err(|error| log::debug!("passing over {}: {error}", path.display())).ok()
    }
}
