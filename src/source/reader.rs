//! The only way to a template's files: regular files, of limited size, inside the readable area.
//! They come from an editor's buffers, else from a snapshot, else from the disk.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::git::IgnoreFiles;
use super::storage::Storage;
use super::{Area, EntryKind, ReadError, Snapshot, SourceFile, Sources};
use crate::limits;

#[derive(Default)]
pub struct Reader {
    pub sources: Sources,
    pub(super) ignore_files: IgnoreFiles,
    storage: Storage,
    /// Unsaved content, by real folder and then by name.
    buffers: FxHashMap<PathBuf, BTreeMap<OsString, Vec<u8>>>,
}

/// Something in a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub kind: EntryKind,
}

impl Reader {
    pub fn with_snapshot(snapshot: Snapshot) -> Self {
        Self { storage: Storage { snapshot: Some(snapshot) }, ..Self::default() }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.storage.snapshot.as_ref()
    }

    /// Sets or, with `None`, drops the unsaved content of a file that need not exist. Returns its
    /// real path.
    pub fn set_buffer(&mut self, path: &Path, content: Option<Vec<u8>>) -> PathBuf {
        let real = self.real_path(path).unwrap_or_else(|_| self.in_real_folder(path));

        if let (Some(folder), Some(name)) = (real.parent(), real.file_name()) {
            let buffers = self.buffers.entry(folder.to_owned()).or_default();
            match content {
                Some(content) => buffers.insert(name.to_owned(), content),
                None => buffers.remove(name),
            };
        }
        real
    }

    /// The path of something saved, without links, `.` and `..`. No area is asked.
    pub fn real_path(&self, path: &Path) -> Result<PathBuf, ReadError> {
        Ok(self.storage.real_path(path)?)
    }

    /// Follows links, and refuses what they lead to if that is outside `area`.
    pub fn resolve(&self, path: &Path, area: &Area) -> Result<PathBuf, ReadError> {
        let real = match self.real_path(path) {
            Ok(real) => real,
            Err(error) => {
                // Whether something exists outside the area is not to be learned either.
                let nearest = path.ancestors().skip(1).find_map(|above| self.real_path(above).ok());
                if nearest.is_some_and(|nearest| !area.allows(&nearest)) {
                    return Err(ReadError::Outside);
                }

                let unsaved = self.in_real_folder(path);
                if !self.is_unsaved(&unsaved) {
                    return Err(error);
                }
                unsaved
            }
        };

        if area.allows(&real) { Ok(real) } else { Err(ReadError::Outside) }
    }

    pub fn is_unsaved(&self, real: &Path) -> bool {
        self.buffer(real).is_some()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.is_unsaved(path) || matches!(self.storage.target_kind(path), Ok(EntryKind::File))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        matches!(self.storage.target_kind(path), Ok(EntryKind::Folder))
    }

    /// What stands at a path whose folder is real. A link is not followed.
    pub fn kind(&self, path: &Path) -> Result<EntryKind, ReadError> {
        if self.is_unsaved(path) {
            return Ok(EntryKind::File);
        }
        Ok(self.storage.kind(path)?)
    }

    pub fn read(&self, path: &Path, area: &Area) -> Result<Arc<SourceFile>, ReadError> {
        self.read_resolved(path, &self.resolve(path, area)?)
    }

    /// `real` is what `resolve` gave for `path`.
    pub fn read_resolved(&self, path: &Path, real: &Path) -> Result<Arc<SourceFile>, ReadError> {
        if !self.is_file(real) {
            return Err(ReadError::NotRegular);
        }
        Ok(self.sources.add(path, real, self.content(real)?))
    }

    /// Reads an entry that `list` gave. A plain file in a real folder needs no more resolving.
    pub fn read_entry(&self, entry: &Entry, area: &Area) -> Result<Arc<SourceFile>, ReadError> {
        if entry.kind != EntryKind::File || !area.allows(&entry.path) {
            return self.read(&entry.path, area);
        }
        Ok(self.sources.add(&entry.path, &entry.path, self.content(&entry.path)?))
    }

    /// The entries of a real folder that `is_wanted` picks by name and kind, in name order.
    pub fn list(
        &self,
        folder: &Path,
        is_wanted: impl Fn(&str, EntryKind) -> bool,
    ) -> Result<Vec<Entry>, ReadError> {
        let mut names = self.storage.list(folder)?;
        if let Some(buffers) = self.buffers.get(folder) {
            names.retain(|(name, _)| !buffers.contains_key(name));
            names.extend(buffers.keys().map(|name| (name.clone(), EntryKind::File)));
        }

        let mut entries = Vec::new();
        for (name, kind) in names {
            let text = name.to_string_lossy();
            if is_wanted(&text, kind) {
                entries.push(Entry { name: text.into(), path: child(folder, &name), kind });
            }
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// Everything in a real folder and in `area`, down to `depth` levels, each with its level.
    /// Links are not followed. A folder is listed only when the walk gets to it.
    pub fn walk(
        &self,
        top: &Path,
        depth: usize,
        area: &Area,
    ) -> impl Iterator<Item = Result<(Entry, usize), ReadError>> {
        let mut folders = Vec::from_iter(self.is_folder(top).then(|| (top.to_owned(), 0)));
        let mut entries = Vec::<Entry>::new().into_iter();
        let mut level = 0;

        std::iter::from_fn(move || {
            loop {
                if let Some(entry) = entries.find(|entry| area.allows(&entry.path)) {
                    if entry.kind == EntryKind::Folder && level < depth {
                        folders.push((entry.path.clone(), level));
                    }
                    return Some(Ok((entry, level)));
                }

                let (folder, above) = folders.pop()?;
                level = above + 1;
                match self.list(&folder, |_, _| true) {
                    Ok(listed) => entries = listed.into_iter(),
                    Err(error) => return Some(Err(error)),
                }
            }
        })
    }

    /// The bytes at a real path that has been resolved.
    pub fn content(&self, real: &Path) -> Result<Vec<u8>, ReadError> {
        let bytes = match self.buffer(real) {
            Some(buffer) => buffer.clone(),
            None => self.storage.content(real)?,
        };

        if bytes.len() > limits::FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
    }

    fn buffer(&self, real: &Path) -> Option<&Vec<u8>> {
        if self.buffers.is_empty() {
            return None;
        }
        self.buffers.get(real.parent()?)?.get(real.file_name()?)
    }

    fn in_real_folder(&self, path: &Path) -> PathBuf {
        let join = || Some(self.real_path(path.parent()?).ok()?.join(path.file_name()?));
        join().unwrap_or_else(|| path.to_owned())
    }
}

/// `Path::join` allocates twice.
fn child(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
    path.push(folder);
    path.push(name);
    path
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A reader of a snapshot over a folder with other files.
    fn over(root: &Path) -> Reader {
        for name in ["web/main.tf", "web/new.tf", "web/.terraform/kept", "vendor/kept"] {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), "disk").unwrap();
        }

        let mut snapshot = Snapshot::new(root.to_owned());
        for (name, kind, content) in [
            ("web/main.tf", EntryKind::File, "old"),
            ("gone/deep/a.tf", EntryKind::File, "shared"),
            ("web/a.tf", EntryKind::Link, "../alias/a.tf"),
            ("alias", EntryKind::Link, "gone/deep"),
            ("loop", EntryKind::Link, "loop"),
            ("out", EntryKind::Link, ".."),
        ] {
            snapshot.add_changed(&root.join(name), kind, move || Ok(content.into()));
        }
        snapshot.fill_from_disk(&root.join("vendor"));
        Reader::with_snapshot(snapshot)
    }

    #[test]
    fn a_snapshot_stands_in_for_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let reader = over(&root);
        let area = Area::new(Some(root.clone()), Vec::new());
        let read = |name| reader.read(&root.join(name), &area).map(|file| file.text.clone());

        assert_eq!(read("web/main.tf").unwrap(), "old");
        assert_eq!(read("web/a.tf").unwrap(), "shared");
        assert_eq!(read("web/.terraform/kept").unwrap(), "disk");
        assert_eq!(read("vendor/kept").unwrap(), "disk");
        assert_eq!(read("web/new.tf"), Err(ReadError::Missing));
        assert_eq!(read("gone"), Err(ReadError::NotRegular));
        assert_eq!(read("out"), Err(ReadError::Outside));
        assert!(matches!(read("loop"), Err(ReadError::Failed(_))));

        let entries = reader.list(&root.join("web"), |_, _| true).unwrap();
        let listed: Vec<_> = entries.iter().map(|entry| (&*entry.name, entry.kind)).collect();
        assert_eq!(listed, [("a.tf", EntryKind::Link), ("main.tf", EntryKind::File)]);
    }
}
