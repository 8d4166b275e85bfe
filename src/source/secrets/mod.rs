//! What no output may show.
//!
//! A secret is known in one of three ways: by its place, which [`Sources::conceal`] is told; by how
//! it is written, which `patterns` recognises; or by its value, which was seen in one of those
//! ways. Files are shown without [`Sources::concealed`], and all other text goes through [`hide`].
//!
//! The values are kept for the whole process, so that no output can be written without them.
//!
//! [`Sources::conceal`]: super::Sources::conceal
//! [`Sources::concealed`]: super::Sources::concealed

mod patterns;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Bound, Range};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

pub use patterns::{is_path, is_secret_name};

use super::{SourceFile, lock};

const MASK: &str = "***";
/// Of a longer value, only so many bytes are looked for. The rest of its word goes with them.
const LONGEST_VALUE: usize = 64;

static KNOWN: Mutex<Known> = Mutex::new(Known { values: BTreeSet::new(), names: BTreeSet::new() });
/// Most runs show no text of users, so files are searched only when one does. The queue has a lock
/// of its own, so that other threads go on reading files meanwhile.
static UNSEARCHED: Mutex<Vec<Weak<SourceFile>>> = Mutex::new(Vec::new());

struct Known {
    values: BTreeSet<String>,
    /// The names of blocks and files. A password that equals one is public anyway, and hiding it
    /// would spoil addresses and paths.
    names: BTreeSet<String>,
}

/// The text with `***` for each secret.
pub fn hide(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return text.into();
    }

    let mut hidden = String::new();
    let mut copied = 0;
    for secret in secrets {
        hidden.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    (hidden + &text[copied..]).into()
}

/// Has a value hidden wherever it turns up.
pub fn remember(value: &str) {
    lock(&KNOWN).add_value(value);
}

/// Where a text has secrets, in order and apart.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = patterns::find(text);
    secrets.extend(known().values_in(text));
    merged(secrets)
}

/// Changes whenever [`find`] may find more than before.
pub(super) fn revision() -> usize {
    known().values.len()
}

pub(super) fn learn_from(file: &Arc<SourceFile>) {
    let mut unsearched = lock(&UNSEARCHED);
    // An editor's session reads the same files again and again.
    if unsearched.len() == unsearched.capacity() {
        unsearched.retain(|file| file.strong_count() > 0);
    }
    unsearched.push(Arc::downgrade(file));
}

pub(super) fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

fn known() -> MutexGuard<'static, Known> {
    let mut known = lock(&KNOWN);
    let unsearched = std::mem::take(&mut *lock(&UNSEARCHED));
    for file in unsearched.iter().filter_map(Weak::upgrade) {
        known.search(&file);
    }
    known
}

impl Known {
    fn search(&mut self, file: &SourceFile) {
        let header_ends = memchr::memmem::find_iter(file.text.as_bytes(), "\" {");
        let header_ends = header_ends.filter(|end| file.text[end + 3..].starts_with(['\r', '\n']));
        let labels = header_ends.filter_map(|end| file.text[..end].rsplit('"').next());
        for name in labels.chain(file.path.iter().filter_map(|part| part.to_str())) {
            if patterns::is_distinctive(name) {
                self.values.remove(name);
                self.names.insert(name.into());
            }
        }

        for secret in patterns::find(&file.text) {
            self.add_value(&file.text[secret]);
        }
    }

    /// A plain word is left out, since it would be hidden in every sentence that has it.
    fn add_value(&mut self, value: &str) {
        let value = value.trim();
        if patterns::is_distinctive(value) && !is_path(value) && !self.names.contains(value) {
            self.values.insert(value[..value.floor_char_boundary(LONGEST_VALUE)].into());
        }
    }

    /// The values that start where a word of the text does.
    fn values_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut at = 0;
        while at < text.len() && !self.values.is_empty() {
            let value = self.longest_value_at(&text[at..]);
            let rest = &text[at + value.len()..];
            let length = if value.len() + 4 > LONGEST_VALUE {
                rest.find(|next: char| next.is_whitespace() || next == '"')
            } else {
                rest.find(|next: char| !next.is_alphanumeric())
            };

            let end = at + value.len() + length.unwrap_or(rest.len());
            if !value.is_empty() {
                found.push(at..end);
            }
            at = text.ceil_char_boundary(end.max(at + 1));
        }
        found
    }

    fn longest_value_at(&self, mut text: &str) -> &str {
        // The last value that sorts before the text shares the longest start with it.
        let before = |text| (Bound::Unbounded, Bound::Included(text));
        while let Some(value) = self.values.range::<str, _>(before(text)).next_back() {
            if text.starts_with(value) {
                return value;
            }
            let shared = value.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
            text = &text[..text.floor_char_boundary(shared)];
        }
        ""
    }
}
