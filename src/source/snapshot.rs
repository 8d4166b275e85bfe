//! An earlier state of a folder of the disk, such as a git revision of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::EntryKind;

/// No revision holds these, so they are read from the disk wherever they stand.
pub const UNVERSIONED: [&str; 2] = [".git", ".terraform"];

type Content = LazyLock<io::Result<Vec<u8>>, Box<dyn FnOnce() -> io::Result<Vec<u8>> + Send>>;

/// All its paths are real ones, at or under `root`.
pub struct Snapshot {
    root: PathBuf,
    /// What each folder holds.
    folders: FxHashMap<PathBuf, BTreeMap<OsString, EntryKind>>,
    /// The folders that hold something of the revision's own.
    versioned: FxHashSet<PathBuf>,
    /// The files and links whose content is not that on the disk.
    changed: FxHashMap<PathBuf, Content>,
    /// What is left to the disk, with all that is in it.
    on_disk: FxHashSet<PathBuf>,
    /// The files and folders that have changed and cannot be read on both sides, each with why.
    pub unread: Vec<(PathBuf, &'static str)>,
}

impl Snapshot {
    pub fn new(root: PathBuf) -> Self {
        Self {
            folders: FxHashMap::from_iter([(root.clone(), BTreeMap::new())]),
            root,
            versioned: FxHashSet::default(),
            changed: FxHashMap::default(),
            on_disk: FxHashSet::default(),
            unread: Vec::new(),
        }
    }

    /// Adds a file or a link that is as it is on the disk.
    pub fn add_unchanged(&mut self, path: &Path, mut kind: EntryKind) {
        // Git checks a link out as a file where `core.symlinks` is false.
        if kind == EntryKind::Link && !path.is_symlink() {
            kind = EntryKind::File;
        }
        self.add_versioned(path, kind);
    }

    /// `load` gives a file's bytes or a link's target. It is called only if they are read.
    pub fn add_changed(
        &mut self,
        path: &Path,
        kind: EntryKind,
        load: impl FnOnce() -> io::Result<Vec<u8>> + Send + 'static,
    ) {
        self.add_versioned(path, kind);
        self.changed.insert(path.to_owned(), LazyLock::new(Box::new(load)));
    }

    /// Lets the disk answer for a file or folder that the snapshot does not have.
    pub fn fill_from_disk(&mut self, path: &Path) {
        if path.starts_with(&self.root)
            && self.kind(path).is_err()
            && let Ok(facts) = path.symlink_metadata()
        {
            self.add(path, facts.file_type().into());
            self.on_disk.insert(path.to_owned());
        }
    }

    pub fn is_versioned(&self, folder: &Path) -> bool {
        self.versioned.contains(folder)
    }

    fn add_versioned(&mut self, path: &Path, kind: EntryKind) {
        self.add(path, kind);
        for folder in path.ancestors().skip(1) {
            if !self.versioned.insert(folder.to_owned()) {
                return;
            }
        }
    }

    /// Adds the folders that lead to it too.
    fn add(&mut self, path: &Path, mut kind: EntryKind) {
        for path in path.ancestors().take_while(|path| *path != self.root) {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
            let entries = self.folders.entry(folder.to_owned()).or_default();
            if entries.insert(name.to_owned(), kind).is_some() {
                return;
            }
            kind = EntryKind::Folder;
        }
    }

    /// Whether the snapshot and not the disk says what stands at `path`.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.root) else { return false };
        !relative.iter().any(|part| UNVERSIONED.iter().any(|name| part == *name))
            && !path.ancestors().any(|above| self.on_disk.contains(above))
    }

    pub(super) fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        if self.folders.contains_key(path) {
            return Ok(EntryKind::Folder);
        }
        let find = || self.folders.get(path.parent()?)?.get(path.file_name()?).copied();
        Ok(find().ok_or(io::ErrorKind::NotFound)?)
    }

    pub(super) fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        let entries = self.folders.get(folder).ok_or(io::ErrorKind::NotFound)?;
        Ok(entries.iter().map(|(name, kind)| (name.clone(), *kind)).collect())
    }

    /// A file's bytes, or a link's target. `None` if they are those on the disk.
    pub(super) fn content(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        self.kind(path)?;
        match self.changed.get(path).map(LazyLock::force) {
            Some(Ok(content)) => Ok(Some(content.clone())),
            Some(Err(error)) => Err(io::Error::other(error.to_string())),
            None => Ok(None),
        }
    }
}
