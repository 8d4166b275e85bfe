//! The folders of Terraform files under a directory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::Workspace;
use crate::source::ReadError;
use crate::terraform::{FileRole, file_role};

impl Workspace {
    /// Skips hidden, git-ignored and linked folders. `top` and the results are real paths.
    pub(super) fn search(&self, top: &Path, notices: &mut Vec<String>) -> BTreeSet<PathBuf> {
        let mut ignores = Ignores { workspace: self, top, rules: FxHashMap::default() };
        let is_entered = |entry: &walkdir::DirEntry| {
            let is_hidden = || entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !entry.file_type().is_dir() || !(is_hidden() || ignores.covers(entry.path()))
        };
        let mut folders = BTreeSet::new();
        for entry in WalkDir::new(top).into_iter().filter_entry(is_entered) {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() && is_module_file(entry.path()) => {
                    let is_new = entry.path().parent().is_some_and(|folder| folders.insert(folder.to_owned()));
                    self.progress.folders_found.fetch_add(usize::from(is_new), Ordering::Relaxed);
                }
                Ok(_) => {}
                Err(error) => {
                    let path = self.shown(error.path().unwrap_or(top));
                    notices.push(format!(
                        "{path} is not searched: {}",
                        ReadError::from(error.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into()))
                    ));
                }
            }
        }
        folders
    }
}

pub(super) fn is_module_file(path: &Path) -> bool {
    path.file_name().and_then(|name| file_role(&name.to_string_lossy())).is_some_and(FileRole::is_module_file)
}

/// Git's ignore rules. Compiling them takes longer than checking a template, so a file is read only when a folder
/// below it is met.
struct Ignores<'a> {
    workspace: &'a Workspace,
    top: &'a Path,
    rules: FxHashMap<PathBuf, Option<Gitignore>>,
}

impl Ignores<'_> {
    fn covers(&mut self, folder: &Path) -> bool {
        let last = self.workspace.repository(self.top).unwrap_or_else(|| self.top.to_owned());
        for above in folder.ancestors().skip(1).take_while(|above| above.starts_with(&last)) {
            if !self.rules.contains_key(above) {
                self.rules.insert(above.to_owned(), read_rules(above, above == last));
            }
            match self.rules[above].as_ref().map(|rules| rules.matched(folder, true)) {
                Some(verdict) if !verdict.is_none() => return verdict.is_ignore(),
                _ => {}
            }
        }
        false
    }
}

fn read_rules(folder: &Path, is_top: bool) -> Option<Gitignore> {
    let names = is_top.then_some(".git/info/exclude").into_iter().chain([".gitignore"]);
    // Like git, we follow no link here.
    let is_plain = |path: &PathBuf| path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= 1 << 20);
    let mut builder = None;
    for path in names.map(|name| folder.join(name)).filter(is_plain) {
        builder.get_or_insert_with(|| GitignoreBuilder::new(folder)).add(path);
    }
    builder?.build().ok()
}
