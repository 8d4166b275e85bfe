//! Every file read so far, and the parts of them that must not be shown.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{FileId, SourceFile, Span, lock, secrets};

/// Ids depend on thread timing, so output is sorted by path instead.
#[derive(Default)]
pub struct Sources(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    files: Vec<Arc<SourceFile>>,
    ids: FxHashMap<PathBuf, FileId>,
    secrets: FxHashMap<FileId, Secrets>,
}

#[derive(Default)]
struct Secrets {
    claims: FxHashMap<Span, Claim>,
    /// What is concealed, and the `secrets::revision` for which that holds.
    concealed: Option<(Arc<[Span]>, usize)>,
}

/// What a template says of a value. Of several claims, the last in this list counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Suspected,
    Harmless,
    Secret,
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
        secrets::learn_from(&file);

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

    /// A file as it was last read by its real path, without asking the disk.
    pub fn last_read(&self, real: &Path) -> Option<Arc<SourceFile>> {
        let registry = lock(&self.0);
        Some(registry.files[registry.ids.get(real)?.0 as usize].clone())
    }

    pub fn text(&self, span: Span) -> String {
        self.get(span.file).text.get(span.range()).unwrap_or_default().to_owned()
    }

    /// Marks text that no output may show.
    pub fn conceal(&self, span: Span) {
        self.claim(span, Claim::Secret);
    }

    /// Conceals a value unless a template that takes it calls [`Sources::clear`].
    pub fn suspect(&self, span: Span) {
        self.claim(span, Claim::Suspected);
    }

    pub fn clear(&self, span: Span) {
        self.claim(span, Claim::Harmless);
    }

    fn claim(&self, span: Span, claim: Claim) {
        let mut registry = lock(&self.0);
        let secrets = registry.secrets.entry(span.file).or_default();
        if secrets.claims.get(&span) < Some(&claim) {
            secrets.claims.insert(span, claim);
            secrets.concealed = None;
        }
    }

    /// The concealed parts that overlap a span.
    pub fn concealed_in(&self, span: Span) -> Vec<Span> {
        let all = self.concealed(span.file);
        let later = &all[all.partition_point(|secret| secret.end <= span.start)..];
        later.iter().copied().take_while(|secret| secret.start < span.end).collect()
    }

    /// Whether a span lies wholly in a secret.
    pub fn is_concealed(&self, span: Span) -> bool {
        let all = self.concealed(span.file);
        let first = all.get(all.partition_point(|secret| secret.end < span.end));
        first.is_some_and(|secret| secret.contains(span))
    }

    /// The places in a file that are secrets by their declaration. Unlike `concealed`, this searches
    /// no text, which a run that prints nothing need not do.
    pub fn claimed(&self, id: FileId) -> Vec<Span> {
        let registry = lock(&self.0);
        let claims = registry.secrets.get(&id).into_iter().flat_map(|secrets| &secrets.claims);
        claims.filter(|(_, claim)| **claim != Claim::Harmless).map(|(span, _)| *span).collect()
    }

    /// The parts of a file that no output may show, in order and apart.
    pub fn concealed(&self, id: FileId) -> Arc<[Span]> {
        let (file, revision) = (self.get(id), secrets::revision());
        let mut registry = lock(&self.0);
        let known = registry.secrets.entry(id).or_default();
        if let Some((spans, _)) = known.concealed.as_ref().filter(|(_, old)| *old == revision) {
            return spans.clone();
        }

        let mut ranges = secrets::find(&file.text);
        let claimed = known.claims.iter().filter(|(_, claim)| **claim != Claim::Harmless);
        ranges.extend(claimed.map(|(span, _)| span.range()));
        let spans: Arc<[Span]> =
            secrets::merged(ranges).into_iter().map(|range| file.span(range)).collect();
        known.concealed = Some((spans.clone(), revision));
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
    assert_eq!(*sources.concealed(spans[1].file), spans[..1]);
}
