//! The folders of Terraform files under a directory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use super::patterns::Patterns;
use super::{Workspace, in_parallel};
use crate::limits;
use crate::source::{Entry, EntryKind, Reader};
use crate::terraform::{FileRole, file_role};

/// Fewer branches than this are not worth starting threads for.
const WIDE: usize = 16;
const IGNORE_FILE: &str = ".gitignore";

/// A folder that is still to be entered.
struct Branch {
    folder: PathBuf,
    /// The ignore files above it, the one with the last word last.
    ignore_files: Arc<Vec<Arc<IgnoreFile>>>,
}

/// What a part of the search comes to.
#[derive(Default)]
struct Walked {
    folders: Vec<PathBuf>,
    notices: Vec<String>,
}

impl Workspace {
    /// Skips hidden, git-ignored and linked folders. `top` and the results are real paths.
    pub fn search(&self, top: &Path, notices: &mut Vec<String>) -> BTreeSet<PathBuf> {
        let ignore_files = Arc::new(self.ignore_files_above(top));
        let mut branches = vec![Branch { folder: top.to_owned(), ignore_files }];

        // This thread goes down level by level, until there are enough branches to share out.
        let mut walked = Walked::default();
        while (1..WIDE).contains(&branches.len()) {
            for branch in std::mem::take(&mut branches) {
                self.enter(&branch, &mut walked, &mut branches);
            }
        }
        for below in in_parallel(&branches, |branch| self.walk(branch)) {
            walked.folders.extend(below.folders);
            walked.notices.extend(below.notices);
        }

        notices.extend(walked.notices);
        walked.folders.into_iter().collect()
    }

    pub fn has_module_files(&self, folder: &Path) -> bool {
        self.loader.listing(folder).is_ok_and(|entries| entries.iter().any(is_module_entry))
    }

    fn walk(&self, top: &Branch) -> Walked {
        let mut walked = Walked::default();
        let mut pending = Vec::new();

        self.enter(top, &mut walked, &mut pending);
        while let Some(branch) = pending.pop() {
            self.enter(&branch, &mut walked, &mut pending);
        }
        walked
    }

    /// Looks at one folder, and adds the folders in it to `pending`.
    fn enter(&self, branch: &Branch, walked: &mut Walked, pending: &mut Vec<Branch>) {
        let folder = &branch.folder;
        let entries = match self.loader.listing(folder) {
            Ok(entries) => entries,
            Err(error) => {
                walked.notices.push(format!("{} is not searched: {error}", self.shown(folder)));
                return;
            }
        };

        if entries.iter().any(is_module_entry) {
            walked.folders.push(folder.clone());
            self.progress.folders_found.fetch_add(1, Ordering::Relaxed);
        }

        let mut ignore_files = branch.ignore_files.clone();
        if entries.iter().any(|entry| entry.name == IGNORE_FILE) {
            Arc::make_mut(&mut ignore_files).push(IgnoreFile::new(folder, IGNORE_FILE));
        }

        for entry in entries.iter().filter(|entry| entry.kind == EntryKind::Folder) {
            let verdict = |file: &Arc<IgnoreFile>| file.ignores(self.reader(), &entry.path);
            let is_skipped = entry.name.starts_with('.')
                || ignore_files.iter().rev().find_map(verdict) == Some(true);
            if !is_skipped {
                let folder = entry.path.clone();
                pending.push(Branch { folder, ignore_files: ignore_files.clone() });
            }
        }
    }

    fn ignore_files_above(&self, top: &Path) -> Vec<Arc<IgnoreFile>> {
        let Some(repository) = self.repository(top) else { return Vec::new() };

        let above = top.ancestors().skip(1).take_while(|above| above.starts_with(&repository));
        let mut files: Vec<_> = above.map(|folder| IgnoreFile::new(folder, IGNORE_FILE)).collect();
        files.push(IgnoreFile::new(&repository, ".git/info/exclude"));
        files.reverse();
        files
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

/// One of git's ignore files. It need not exist, and is read only when a folder below it is met.
struct IgnoreFile {
    /// What its patterns are relative to.
    folder: PathBuf,
    name: &'static str,
    patterns: OnceLock<Option<Patterns>>,
}

impl IgnoreFile {
    fn new(folder: &Path, name: &'static str) -> Arc<Self> {
        Arc::new(Self { folder: folder.to_owned(), name, patterns: OnceLock::new() })
    }

    /// `None` if it has no pattern for the folder.
    fn ignores(&self, reader: &Reader, folder: &Path) -> Option<bool> {
        let patterns = self.patterns.get_or_init(|| self.read(reader)).as_ref()?;
        patterns.ignores(folder.strip_prefix(&self.folder).ok()?, true)
    }

    fn read(&self, reader: &Reader) -> Option<Patterns> {
        // Like git, we follow no link here.
        let path = self.folder.join(self.name);
        if reader.kind(&path) != Ok(EntryKind::File) {
            return None;
        }

        let bytes = reader.content(&path).ok()?;
        if bytes.len() > limits::IGNORE_FILE_BYTES {
            return None;
        }

        let mut patterns = Patterns::default();
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // To git, a malformed pattern is one that matches nothing.
            _ = patterns.add(line);
        }
        Some(patterns)
    }
}
