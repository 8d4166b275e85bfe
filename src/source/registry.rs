//! Every file read so far, and the parts of them that must not be shown.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FileId, SourceFile, Span, lock};

/// Ids depend on thread timing, so output is sorted by path instead.
#[derive(Default)]
pub struct Sources(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    files: Vec<Arc<SourceFile>>,
    ids: FxHashMap<PathBuf, FileId>,
    secrets: FxHashMap<FileId, FxHashSet<Span>>,
}

impl Sources {
    /// Registers a file. A path keeps its id when it is read again, so an editor session does not
    /// grow.
    pub fn add(&self, path: &Path, real: &Path, bytes: Vec<u8>) -> Arc<SourceFile> {
        let mut file = SourceFile::decode(FileId(0), path, real, bytes);

        let mut registry = lock(&self.0);
        let next = FileId(registry.files.len() as u32);
        file.id = *registry.ids.entry(path.to_owned()).or_insert(next);
        let file = Arc::new(file);

        if file.id == next {
            registry.files.push(file.clone());
            return file;
        }

        let old = std::mem::replace(&mut registry.files[file.id.0 as usize], file.clone());
        if old.text != file.text {
            registry.secrets.remove(&file.id);
        }
        file
    }

    pub fn get(&self, id: FileId) -> Arc<SourceFile> {
        lock(&self.0).files[id.0 as usize].clone()
    }

    pub fn text(&self, span: Span) -> String {
        self.get(span.file).text.get(span.range()).unwrap_or_default().to_owned()
    }

    /// Marks text that no excerpt may show.
    pub fn conceal(&self, span: Span) {
        lock(&self.0).secrets.entry(span.file).or_default().insert(span);
    }

    /// The concealed parts of a file, by their start.
    pub fn concealed(&self, file: FileId) -> Vec<Span> {
        let mut spans: Vec<Span> =
            lock(&self.0).secrets.get(&file).into_iter().flatten().copied().collect();
        spans.sort_by_key(|span| (span.start, span.end));
        spans
    }

    /// A key that sorts spans by path and then by offset.
    pub fn order(&self, span: Span) -> (PathBuf, u32) {
        (self.get(span.file).path.clone(), span.start)
    }
}

#[test]
fn reading_a_file_again_adds_nothing() {
    let sources = Sources::default();
    let read = || sources.add(Path::new("a"), Path::new("a"), b"secret".into()).span(0..6);

    let spans = [read(), read()];
    for span in spans {
        sources.conceal(span);
    }
    assert_eq!(sources.concealed(spans[1].file), spans[..1]);
}
