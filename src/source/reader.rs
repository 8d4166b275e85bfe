//! The only way to a template's files: regular files, of limited size, inside the readable area.

use std::fs;
use std::io::{
    Read, {self},
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Area, SourceFile, Sources};
use crate::limits;

#[derive(Default)]
pub struct Reader {
    pub sources: Sources,
    /// Unsaved content by real path, which is read in place of the disk.
    buffers: FxHashMap<PathBuf, Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    Outside,
    NotRegular,
    TooLarge,
    Failed(String),
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    /// A link, a device, a pipe or a socket.
    Other,
}

impl Reader {
    /// Sets or, with `None`, drops the unsaved content of a file that need not exist. Returns its real path.
    pub fn set_buffer(&mut self, path: &Path, content: Option<Vec<u8>>) -> PathBuf {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| in_real_folder(path));
        match content {
            Some(content) => self.buffers.insert(real.clone(), content),
            None => self.buffers.remove(&real),
        };
        real
    }

    /// Follows links, and refuses what they lead to if that is outside `area`.
    pub fn resolve(&self, path: &Path, area: &Area) -> Result<PathBuf, ReadError> {
        let real = match dunce::canonicalize(path) {
            Ok(real) => real,
            Err(error) => {
                // Whether something exists outside the area is not to be learned either.
                let nearest =
                    path.ancestors().skip(1).find_map(|above| dunce::canonicalize(above).ok());
                if nearest.is_some_and(|nearest| !area.allows(&nearest)) {
                    return Err(ReadError::Outside);
                }
                Some(in_real_folder(path)).filter(|real| self.is_unsaved(real)).ok_or(error)?
            }
        };
        if area.allows(&real) { Ok(real) } else { Err(ReadError::Outside) }
    }

    pub fn is_unsaved(&self, real: &Path) -> bool {
        self.buffers.contains_key(real)
    }

    pub fn is_file(&self, real: &Path) -> bool {
        self.is_unsaved(real) || real.is_file()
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

    /// The entries of a folder, given by its real path, in name order.
    pub fn list(&self, folder: &Path) -> Result<Vec<Entry>, ReadError> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_file() => EntryKind::File,
                kind if kind.is_dir() => EntryKind::Folder,
                _ => EntryKind::Other,
            };
            entries.push(Entry {
                name: entry.file_name().to_string_lossy().into(),
                path: entry.path(),
                kind,
            });
        }
        for path in self.buffers.keys().filter(|path| path.parent() == Some(folder)) {
            if entries.iter().all(|entry| entry.path != *path) {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into();
                entries.push(Entry { name, path: path.clone(), kind: EntryKind::File });
            }
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// The bytes at a real path that has been resolved.
    pub fn content(&self, real: &Path) -> Result<Vec<u8>, ReadError> {
        let bytes = match self.buffers.get(real) {
            Some(buffer) => buffer.clone(),
            None => {
                let file = fs::File::open(real)?;
                let most = limits::FILE_BYTES as u64 + 1;
                let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize + 1);
                file.take(most).read_to_end(&mut bytes)?;
                bytes
            }
        };
        if bytes.len() > limits::FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
    }
}

fn in_real_folder(path: &Path) -> PathBuf {
    match (path.parent().and_then(|folder| dunce::canonicalize(folder).ok()), path.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => path.to_owned(),
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => {
                let text = error.to_string();
                Self::Failed(text.split(" (os error").next().unwrap_or_default().to_lowercase())
            }
        }
    }
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Missing => f.write_str("it does not exist"),
            Self::Outside => f.write_str("it lies outside the readable part of the repository"),
            Self::NotRegular => f.write_str("it is not a regular file"),
            Self::TooLarge => write!(f, "it is larger than {} MiB", limits::FILE_BYTES >> 20),
            Self::Failed(reason) => f.write_str(reason),
        }
    }
}
