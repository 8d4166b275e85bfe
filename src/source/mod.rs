//! Files, spans and positions. Knows nothing of HCL.

mod area;
mod file;
mod reader;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

pub use area::{Area, normalize};
pub use file::{Position, SourceFile};
pub use reader::{Entry, EntryKind, ReadError, Reader};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in a file's text, which starts after any byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        // Files are far smaller than 4 GiB: see `limits::FILE_BYTES`.
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// Every file read so far. Ids depend on thread timing, so output is sorted by path instead.
#[derive(Default)]
pub struct Sources(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    files: Vec<Arc<SourceFile>>,
    ids: FxHashMap<PathBuf, FileId>,
    secrets: FxHashMap<FileId, FxHashSet<Span>>,
}

impl Sources {
    /// Registers a file. A path keeps its id when it is read again, so an editor session does not grow.
    pub fn add(&self, path: &Path, real: &Path, bytes: Vec<u8>) -> Arc<SourceFile> {
        let mut file = SourceFile::decode(FileId(0), path, real, bytes);
        let mut registry = self.lock();
        let next = FileId(registry.files.len() as u32);
        file.id = *registry.ids.entry(path.to_owned()).or_insert(next);
        let file = Arc::new(file);
        match registry.files.get_mut(file.id.0 as usize) {
            Some(old) if old.text == file.text => *old = file.clone(),
            Some(old) => {
                *old = file.clone();
                registry.secrets.remove(&file.id);
            }
            None => registry.files.push(file.clone()),
        }
        file
    }

    pub fn get(&self, id: FileId) -> Arc<SourceFile> {
        self.lock().files[id.0 as usize].clone()
    }

    pub fn text(&self, span: Span) -> String {
        self.get(span.file).text.get(span.range()).unwrap_or_default().to_owned()
    }

    /// Marks text that no excerpt may show.
    pub fn conceal(&self, span: Span) {
        self.lock().secrets.entry(span.file).or_default().insert(span);
    }

    pub fn concealed(&self, file: FileId) -> Vec<Span> {
        let mut spans: Vec<_> =
            self.lock().secrets.get(&file).into_iter().flatten().copied().collect();
        spans.sort_by_key(|span| (span.start, span.end));
        spans
    }

    /// A key that sorts spans by path and then by offset.
    pub fn order(&self, span: Span) -> (PathBuf, u32) {
        (self.get(span.file).path.clone(), span.start)
    }

    fn lock(&self) -> MutexGuard<'_, Registry> {
        lock(&self.0)
    }
}

/// Locks a cache. Its entries are whole even if another thread died, so poison is ignored.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `path` as seen from `base`, with forward slashes.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    match path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/") {
        text if text.is_empty() => ".".into(),
        text => text,
    }
}

#[test]
fn reading_a_file_again_adds_nothing() {
    let sources = Sources::default();
    let read = || sources.add(Path::new("a"), Path::new("a"), b"secret".into()).span(0..6);
    let spans = [read(), read()];
    spans.iter().for_each(|&span| sources.conceal(span));
    assert_eq!(sources.concealed(spans[1].file), spans[..1]);
}
