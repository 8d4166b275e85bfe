//! Byte edits that do not overlap, by file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::Edit;
use crate::source::{SourceFile, Sources};
use crate::syntax;

/// By the real path of their file, since several links may lead to one.
#[derive(Default)]
pub(super) struct Patches(pub BTreeMap<PathBuf, Patch>);

pub(super) struct Patch {
    pub file: Arc<SourceFile>,
    /// The new text, by the start and end of what it replaces.
    edits: BTreeMap<(u32, u32), String>,
}

impl Patches {
    /// Takes all the edits of one fix or, if one touches an edit of another fix, none.
    pub fn add(&mut self, sources: &Sources, edits: &[Edit]) -> bool {
        let is_free = |edit: &Edit| {
            self.0.get(&sources.get(edit.span.file).real).is_none_or(|patch| patch.is_free(edit))
        };
        if !edits.iter().all(is_free) {
            return false;
        }

        for edit in edits {
            let file = sources.get(edit.span.file);
            let entry = self.0.entry(file.real.clone());
            let patch = entry.or_insert_with(|| Patch { file, edits: BTreeMap::new() });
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
        now.skipped == self.file.skipped && now.text == self.file.text
    }

    /// The edited bytes. `None` if they would not parse, though `bytes` do.
    pub fn apply(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (byte_order_mark, text) = bytes.split_at_checked(self.file.skipped)?;

        let mut edited = byte_order_mark.to_vec();
        let mut copied = 0;
        for (&(start, end), new) in &self.edits {
            edited.extend(text.get(copied..start as usize)?);
            edited.extend(new.as_bytes());
            copied = end as usize;
        }
        edited.extend(text.get(copied..)?);

        if !parses(&self.decode(&edited)) && parses(&self.file) {
            return None;
        }
        Some(edited)
    }

    fn decode(&self, bytes: &[u8]) -> Arc<SourceFile> {
        Sources::default().add(&self.file.path, &self.file.real, bytes.to_vec())
    }
}

fn parses(file: &SourceFile) -> bool {
    if file.path.extension().is_some_and(|extension| extension == "json") {
        syntax::parse_json(file).is_ok()
    } else {
        syntax::parse_file(file).is_ok()
    }
}

#[test]
fn a_fix_that_touches_another_waits_for_the_next_round() {
    let sources = Sources::default();
    let bytes = b"\xEF\xBB\xBFa = 12345 # \xE9\n";
    let file = sources.add("a.tf".as_ref(), "a.tf".as_ref(), bytes.to_vec());
    let mut patches = Patches::default();

    let taken = [5..7, 6..8, 7..7, 4..9, 8..9]
        .map(|at| patches.add(&sources, &[Edit { span: file.span(at), text: "0".into() }]));

    assert_eq!(taken, [true, false, false, false, true]);
    let patch = &patches.0[&file.real];
    assert_eq!(patch.apply(bytes).unwrap(), b"\xEF\xBB\xBFa = 1040 # \xE9\n");
    assert!(patch.was_read_from(bytes) && !patch.was_read_from(b"a = 1"));
}
