//! A tree of files that stands in for a folder of the disk, such as a git revision of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::EntryKind;

/// No revision holds these, so they are read from the disk wherever they stand.
const UNVERSIONED: [&str; 2] = [".git", ".terraform"];

type Load = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

pub struct Snapshot {
    /// The real path of the folder that it stands in for.
    root: PathBuf,
    /// What each folder holds, by the folder's path from `root`.
    folders: FxHashMap<PathBuf, BTreeMap<OsString, Node>>,
    /// The paths from `root` of what is read from the disk after all.
    on_disk: FxHashSet<PathBuf>,
    load: Box<Load>,
}

struct Node {
    kind: EntryKind,
    /// What `load` is asked for. A folder has none.
    key: String,
}

impl Snapshot {
    /// `load` gives the content for a key, and is called only for the files that are read.
    pub fn new(
        root: PathBuf,
        load: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let folders = FxHashMap::from_iter([(PathBuf::new(), BTreeMap::new())]);
        Self { root, folders, on_disk: FxHashSet::default(), load: Box::new(load) }
    }

    /// Adds a file by its path from the root, with the folders that lead to it.
    pub fn add_file(&mut self, relative: &Path, key: String) {
        self.add(relative, Node { kind: EntryKind::File, key });
    }

    /// Adds a symbolic link. The content for `key` is the link's target.
    pub fn add_link(&mut self, relative: &Path, key: String) {
        self.add(relative, Node { kind: EntryKind::Link, key });
    }

    /// Adds a folder whose content is that on the disk, as for a git submodule.
    pub fn add_from_disk(&mut self, relative: &Path) {
        self.add(relative, Node::FOLDER);
        self.on_disk.insert(relative.to_owned());
    }

    /// Lets the disk answer for a file or folder that the snapshot does not have.
    pub fn fill_from_disk(&mut self, relative: &Path) {
        let Ok(facts) = self.root.join(relative).symlink_metadata() else { return };

        if self.kind(relative).is_err() {
            self.add(relative, Node { kind: facts.file_type().into(), key: String::new() });
            self.on_disk.insert(relative.to_owned());
        }
    }

    fn add(&mut self, relative: &Path, mut node: Node) {
        for path in relative.ancestors() {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
            let entries = self.folders.entry(folder.to_owned()).or_default();
            if entries.insert(name.to_owned(), node).is_some() {
                return;
            }
            node = Node::FOLDER;
        }
    }

    /// The path from the root, if the snapshot and not the disk answers for `path`.
    pub(super) fn claim<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let relative = path.strip_prefix(&self.root).ok()?;
        let is_unversioned = relative.iter().any(|part| UNVERSIONED.iter().any(|it| part == *it));
        if is_unversioned || relative.ancestors().any(|above| self.on_disk.contains(above)) {
            return None;
        }
        Some(relative)
    }

    pub(super) fn kind(&self, relative: &Path) -> io::Result<EntryKind> {
        if self.folders.contains_key(relative) {
            return Ok(EntryKind::Folder);
        }
        Ok(self.node(relative)?.kind)
    }

    pub(super) fn list(&self, relative: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        let entries = self.folders.get(relative).ok_or(io::ErrorKind::NotFound)?;
        Ok(entries.iter().map(|(name, node)| (name.clone(), node.kind)).collect())
    }

    /// A file's bytes, or a link's target.
    pub(super) fn content(&self, relative: &Path) -> io::Result<Vec<u8>> {
        let node = self.node(relative)?;
        if node.kind == EntryKind::Folder {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        (self.load)(&node.key)
    }

    fn node(&self, relative: &Path) -> io::Result<&Node> {
        let find = || self.folders.get(relative.parent()?)?.get(relative.file_name()?);
        Ok(find().ok_or(io::ErrorKind::NotFound)?)
    }
}

impl Node {
    const FOLDER: Self = Self { kind: EntryKind::Folder, key: String::new() };
}
