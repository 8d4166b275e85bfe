//! One round of fixes, as byte edits that do not overlap.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Edit, Fix};
use crate::source::{SourceFile, Sources};
use crate::syntax;

/// The edits of a round, by the real path of their file.
#[derive(Default)]
pub(super) struct Patches(pub BTreeMap<PathBuf, Patch>);

pub(super) struct Patch {
    pub file: Arc<SourceFile>,
    /// The new text, by the start and end of what it replaces.
    edits: BTreeMap<(u32, u32), String>,
}

/// Where each edit's text is once they are all made, by the start of what it replaced.
pub(super) type Places = BTreeMap<u32, Range<usize>>;

impl Patches {
    /// Takes all of a fix's edits or, if one touches an edit of another fix, none. The next round sees it again.
    pub fn add(&mut self, sources: &Sources, fix: &Fix) -> bool {
        let is_free = |edit: &Edit| {
            self.0.get(&sources.get(edit.span.file).real).is_none_or(|it| it.is_free(edit))
        };
        if !fix.edits.iter().all(is_free) {
            return false;
        }
        for edit in &fix.edits {
            let file = sources.get(edit.span.file);
            let patch = self
                .0
                .entry(file.real.clone())
                .or_insert_with(|| Patch { file, edits: BTreeMap::new() });
            patch.edits.entry((edit.span.start, edit.span.end)).or_default().push_str(&edit.text);
        }
        true
    }
}

impl Patch {
    fn is_free(&self, edit: &Edit) -> bool {
        let before = self.edits.range(..=(edit.span.end, u32::MAX)).next_back();
        before.is_none_or(|(&(_, end), _)| end < edit.span.start)
    }

    /// Whether the findings were made from exactly these bytes.
    pub fn was_read_from(&self, bytes: &[u8]) -> bool {
        let now = self.decode(bytes);
        (now.skipped, &now.text) == (self.file.skipped, &self.file.text)
    }

    pub fn apply(&self, bytes: &[u8]) -> Option<(Vec<u8>, Places)> {
        let (mark, text) = bytes.split_at_checked(self.file.skipped)?;
        let (mut edited, mut places, mut copied) = (Vec::new(), BTreeMap::new(), 0);
        for (&(start, end), new) in &self.edits {
            edited.extend(text.get(copied..start as usize)?);
            places.insert(start, edited.len()..edited.len() + new.len());
            edited.extend(new.as_bytes());
            copied = end as usize;
        }
        Some(([mark, &edited, text.get(copied..)?].concat(), places))
    }

    pub fn is_broken_by(&self, edited: &[u8]) -> bool {
        !parses(&self.decode(edited)) && parses(&self.file)
    }

    fn decode(&self, bytes: &[u8]) -> Arc<SourceFile> {
        Sources::default().add(&self.file.path, &self.file.real, bytes.to_vec())
    }
}

fn parses(file: &SourceFile) -> bool {
    match file.path.extension().is_some_and(|extension| extension == "json") {
        true => syntax::parse_json(file).is_ok(),
        false => syntax::parse_file(file).is_ok(),
    }
}

#[test]
fn a_fix_that_touches_another_waits_for_the_next_round() {
    let (sources, bytes) = (Sources::default(), b"\xEF\xBB\xBFa = 12345 # \xE9\n");
    let file = sources.add("a.tf".as_ref(), "a.tf".as_ref(), bytes.to_vec());
    let mut patches = Patches::default();
    let taken = [5..7, 6..8, 7..7, 4..9, 8..9]
        .map(|at| patches.add(&sources, &Fix::replace(file.span(at), "0".into())));
    assert_eq!(taken, [true, false, false, false, true]);
    let patch = &patches.0[&file.real];
    assert_eq!(patch.apply(bytes).unwrap().0, b"\xEF\xBB\xBFa = 1040 # \xE9\n");
    assert!(patch.was_read_from(bytes) && !patch.was_read_from(b"a = 1"));
    assert!(patch.is_broken_by(b"a = ") && !patch.is_broken_by(b"a = 1"));
}
