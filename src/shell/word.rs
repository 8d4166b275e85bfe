//! A word of a command, after expansion.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::source::{Byte, Kind, place, spell};
use crate::limits;

#[derive(Clone)]
pub struct Word {
    pub(super) bytes: Rc<[Byte]>,
    /// Where it is written, with its quotes. The fields that one word is split into share this.
    pub at: Range<usize>,
    /// It is surely one argument. A pattern, or what is unknown outside quotes, may be any number.
    pub is_one_field: bool,
}

impl Word {
    pub(super) fn new(bytes: impl Into<Rc<[Byte]>>, at: Range<usize>) -> Self {
        Self { bytes: bytes.into(), at, is_one_field: true }
    }

    /// Text that is no word of a command, at the place of its own bytes.
    pub(super) fn of(bytes: &[Byte]) -> Self {
        Self::new(bytes, place(bytes))
    }

    /// Any number of arguments.
    pub fn unknown(at: Range<usize>) -> Self {
        Self { is_one_field: false, ..Self::new([Byte::unknown(at.start)], at) }
    }

    /// Its text, with `~` for the home folder, `${NAME}` for another variable of the environment,
    /// patterns as they are written, and U+FFFD for whatever else is not known.
    pub fn text(&self) -> String {
        spell(&self.bytes)
    }

    /// The length of its text in bytes, more or less.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_known(&self) -> bool {
        self.bytes.iter().all(|byte| byte.is_known())
    }

    pub fn known(&self) -> Option<String> {
        if self.is_known() { Some(self.text()) } else { None }
    }

    pub fn is(&self, text: &str) -> bool {
        self.bytes.len() == text.len() && self.starts_with(text)
    }

    pub fn starts_with(&self, text: &str) -> bool {
        self.bytes.len() >= text.len()
            && self.bytes.iter().zip(text.bytes()).all(|(byte, value)| byte.is(value))
    }

    /// Whether it must never be printed.
    pub fn is_secret(&self) -> bool {
        self.bytes.iter().any(|byte| byte.kind == Kind::Secret)
    }

    /// Whether some of it is missing from the source.
    pub fn has_hole(&self) -> bool {
        self.bytes.iter().any(|byte| byte.is_hole())
    }

    /// What follows its last slash.
    pub fn program(&self) -> String {
        spell(self.last_segment())
    }

    pub fn is_program(&self, name: &str) -> bool {
        let Some(start) = self.bytes.len().checked_sub(name.len()) else { return false };
        let (folder, end) = self.bytes.split_at(start);
        folder.last().is_none_or(|last| last.is(b'/'))
            && end.iter().zip(name.bytes()).all(|(byte, value)| byte.is(value))
    }

    /// Whether, as the first word of a command, it leaves open which program or function runs.
    pub fn names_no_program(&self) -> bool {
        self.last_segment().iter().any(|byte| !byte.is_known())
    }

    /// Whether, as the first word of a command, it may stand for any commands at all. `tool-§`
    /// does not, where `§` is a hole.
    pub fn may_be_any_command(&self) -> bool {
        let name = self.last_segment();
        name.first().is_some_and(|byte| !byte.is_known()) && name.iter().any(|byte| byte.is_hole())
    }

    /// Its known stretches. Unknown text stands between each two.
    pub fn pieces(&self) -> Vec<String> {
        let mut pieces = vec![String::new()];
        for run in self.bytes.chunk_by(|a, b| a.is_known() == b.is_known()) {
            if run[0].is_known() {
                pieces.pop();
                pieces.push(spell(run));
            } else {
                pieces.push(String::new());
            }
        }
        pieces
    }

    /// Where its text comes from, which for a variable is the assignment.
    pub fn origin(&self) -> Range<usize> {
        if self.bytes.is_empty() { self.at.clone() } else { place(&self.bytes) }
    }

    /// Its text, if that is short and may be printed, and else U+FFFD.
    pub fn short_text(&self) -> String {
        if self.size() > limits::WORD_BYTES || self.is_secret() {
            '\u{fffd}'.into()
        } else {
            self.text()
        }
    }

    /// What is left without its first bytes.
    pub(super) fn after(&self, count: usize) -> Self {
        Self { bytes: self.bytes.get(count..).unwrap_or_default().into(), ..self.clone() }
    }

    fn last_segment(&self) -> &[Byte] {
        self.bytes.rsplit(|byte| byte.is(b'/')).next().unwrap_or_default()
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_secret() { f.write_str("(sensitive)") } else { self.text().fmt(f) }
    }
}

/// What follows each occurrence of a whole word in a text.
pub fn after_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let continues = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let sides = memchr::memmem::find_iter(text.as_bytes(), word)
        .map(move |at| (&text[..at], &text[at + word.len()..]));
    sides
        .filter(move |(before, after)| {
            !before.ends_with(continues) && !after.starts_with(continues)
        })
        .map(|(_, after)| after)
}
