//! The folders of Terraform files under a directory.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::{Workspace, in_parallel};
use crate::source::{ReadError, lock};
use crate::terraform::{FileRole, file_role};

/// Fewer branches than this are not worth starting threads for.
const WIDE: usize = 16;

/// What a walk from one folder comes to.
#[derive(Default)]
struct Walked {
    folders: BTreeSet<PathBuf>,
    notices: Vec<String>,
    /// The folders that are still to be entered.
    branches: Vec<PathBuf>,
}

impl Workspace {
    /// Skips hidden, git-ignored and linked folders. `top` and the results are real paths.
    pub fn search(&self, top: &Path, notices: &mut Vec<String>) -> BTreeSet<PathBuf> {
        let ignores = Ignores {
            top: self.repository(top).unwrap_or_else(|| top.to_owned()),
            rules: Mutex::default(),
        };
        let (mut folders, mut branches) = (BTreeSet::new(), vec![top.to_owned()]);
        while !branches.is_empty() {
            let walks = match std::mem::take(&mut branches) {
                few if few.len() < WIDE => {
                    few.iter().map(|branch| self.walk(branch, &ignores, false)).collect()
                }
                many => in_parallel(&many, |branch| self.walk(branch, &ignores, true)),
            };
            for walked in walks {
                folders.extend(walked.folders);
                notices.extend(walked.notices);
                branches.extend(walked.branches);
            }
        }
        folders
    }

    fn walk(&self, from: &Path, ignores: &Ignores, goes_down: bool) -> Walked {
        let mut walked = Walked::default();
        let is_kept = |entry: &walkdir::DirEntry| {
            let is_hidden = || entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !(is_hidden() || ignores.covers(entry.path()))
        };
        let depth = if goes_down { usize::MAX } else { 1 };
        for entry in WalkDir::new(from).max_depth(depth).into_iter().filter_entry(is_kept) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    walked.branches.extend((entry.depth() == depth).then(|| entry.into_path()));
                }
                Ok(entry) if is_module_file(entry.path()) => {
                    let is_new = entry
                        .path()
                        .parent()
                        .is_some_and(|folder| walked.folders.insert(folder.to_owned()));
                    self.progress.folders_found.fetch_add(usize::from(is_new), Ordering::Relaxed);
                }
                Ok(_) => {}
                Err(error) => {
                    let path = self.shown(error.path().unwrap_or(from));
                    let cause =
                        error.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into());
                    walked
                        .notices
                        .push(format!("{path} is not searched: {}", ReadError::from(cause)));
                }
            }
        }
        walked
    }
}

pub fn is_module_file(path: &Path) -> bool {
    path.file_name()
        .and_then(|name| file_role(&name.to_string_lossy()))
        .is_some_and(FileRole::is_module_file)
}

/// Git's ignore rules. Compiling them takes longer than checking a template, so a file is read only when a folder
/// below it is met.
struct Ignores {
    /// The highest folder whose rules count.
    top: PathBuf,
    rules: Mutex<FxHashMap<OsString, Option<Arc<Gitignore>>>>,
}

impl Ignores {
    fn covers(&self, folder: &Path) -> bool {
        let length = |path: &Path| path.as_os_str().len();
        let above =
            folder.ancestors().skip(1).take_while(|above| length(above) >= length(&self.top));
        let verdict = |rules: Arc<Gitignore>| {
            Some(rules.matched(folder, true))
                .filter(|found| !found.is_none())
                .map(|found| found.is_ignore())
        };
        above.filter_map(|above| self.rules_in(above)).find_map(verdict).unwrap_or(false)
    }

    fn rules_in(&self, folder: &Path) -> Option<Arc<Gitignore>> {
        if let Some(known) = lock(&self.rules).get(folder.as_os_str()) {
            return known.clone();
        }
        let rules = read_rules(folder, folder == self.top).map(Arc::new);
        lock(&self.rules).insert(folder.into(), rules.clone());
        rules
    }
}

fn read_rules(folder: &Path, is_top: bool) -> Option<Gitignore> {
    let names = is_top.then_some(".git/info/exclude").into_iter().chain([".gitignore"]);
    // Like git, we follow no link here.
    let is_plain = |path: &PathBuf| {
        path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= 1 << 20)
    };
    let mut builder = None;
    for path in names.map(|name| folder.join(name)).filter(is_plain) {
        builder.get_or_insert_with(|| GitignoreBuilder::new(folder)).add(path);
    }
    builder?.build().ok()
}
