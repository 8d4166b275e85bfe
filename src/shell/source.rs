//! Script text as the reader takes it: bytes that remember their places.

use std::ops::Range;

use crate::limits;

/// A byte of text, which keeps its place through quotes, variables and `eval`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Byte {
    pub value: u8,
    pub kind: Kind,
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Plain,
    /// Known, and never to be printed.
    Secret,
    /// Stands for text that is missing from the source.
    Hole,
    /// Stands for one of the source's texts as Base64.
    Encoded,
    /// Stands for a value that only the running shell knows.
    Unknown,
    /// Part of `~` or of `${NAME}`, which stand for a variable of the environment.
    Environment,
    /// A `*`, `?` or brace outside quotes.
    Pattern,
}

/// A script's text, with the texts that it carries as Base64. All share one range of offsets.
#[derive(Default)]
pub struct Source {
    /// The first is the script itself.
    texts: Vec<Vec<Byte>>,
    /// The offsets of the `Encoded` bytes, each with the index of the text that it stands for.
    encoded: Vec<(u32, usize)>,
    next_start: usize,
}

/// A part of a text that is not what it seems.
#[derive(Debug)]
pub enum Stretch {
    /// Unknown text stands at this offset.
    Hole(usize),
    /// The text with this index stands here, as Base64.
    Encoded(Range<usize>, usize),
}

impl Stretch {
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Hole(at) => *at..*at,
            Self::Encoded(range, _) => range.clone(),
        }
    }
}

impl Byte {
    pub fn plain(value: u8, at: usize) -> Self {
        Self { value, kind: Kind::Plain, at: at as u32 }
    }

    /// A stand-in. Its value is a letter, so that it is part of a word wherever it is parsed.
    pub fn of_kind(kind: Kind, at: usize) -> Self {
        Self { value: b'x', kind, at: at as u32 }
    }

    pub fn unknown(at: usize) -> Self {
        Self::of_kind(Kind::Unknown, at)
    }

    pub fn is_known(self) -> bool {
        matches!(self.kind, Kind::Plain | Kind::Secret)
    }

    pub fn is(self, value: u8) -> bool {
        self.value == value && self.is_known()
    }
}

impl Source {
    /// The offset at which a text starts, if the one before it ends at `end`. It is a round number,
    /// so that a text keeps its places, and need not be parsed again, when another changes a
    /// little.
    pub fn start_after(end: usize) -> usize {
        (end + 1).next_multiple_of(1 << 12)
    }

    /// Adds a text. The first is the script itself, and starts at 0.
    /// `stretches` and `secrets` are in order.
    pub fn push(&mut self, text: &str, stretches: &[Stretch], secrets: &[Range<usize>]) {
        let base = self.next_start;
        self.next_start = Self::start_after(base + text.len());

        let mut bytes = Vec::with_capacity(text.len().min(limits::SCRIPT_BYTES));
        let mut copied = text.len() - text.trim_start_matches('\u{feff}').len();
        for stretch in stretches {
            let range = stretch.range();
            let kind = match stretch {
                Stretch::Hole(_) => Kind::Hole,
                Stretch::Encoded(_, index) => {
                    self.encoded.push(((base + range.start) as u32, *index));
                    Kind::Encoded
                }
            };
            copy(text, copied..range.start, secrets, base, &mut bytes);
            bytes.push(Byte::of_kind(kind, base + range.start));
            copied = copied.max(range.end);
        }
        copy(text, copied..text.len(), secrets, base, &mut bytes);

        self.texts.push(bytes);
    }

    /// One text, in which `§` is a hole.
    #[cfg(test)]
    pub fn with_holes(text: &str) -> Self {
        let marks = text.match_indices('§').enumerate();
        let holes: Vec<_> =
            marks.map(|(n, (at, mark))| Stretch::Hole(at - n * mark.len())).collect();

        let mut source = Self::default();
        source.push(&text.replace('§', ""), &holes, &[]);
        source
    }

    pub(super) fn texts(&self) -> &[Vec<Byte>] {
        &self.texts
    }

    /// The index of the text that a byte stands for.
    pub(super) fn decoded(&self, byte: Byte) -> Option<usize> {
        if byte.kind != Kind::Encoded {
            return None;
        }
        let found = self.encoded.binary_search_by_key(&byte.at, |(at, _)| *at).ok()?;
        Some(self.encoded[found].1).filter(|index| *index < self.texts.len())
    }
}

/// Copies a range of a text without its carriage returns.
fn copy(
    text: &str,
    range: Range<usize>,
    secrets: &[Range<usize>],
    base: usize,
    to: &mut Vec<Byte>,
) {
    for at in range {
        // One byte past the limit is enough to refuse the text.
        if to.len() > limits::SCRIPT_BYTES {
            return;
        }
        let value = text.as_bytes()[at];
        if value == b'\r' {
            continue;
        }
        let secret = secrets.get(secrets.partition_point(|secret| secret.end <= at));
        let is_secret = secret.is_some_and(|secret| secret.contains(&at));
        let kind = if is_secret { Kind::Secret } else { Kind::Plain };
        to.push(Byte { value, kind, at: (base + at) as u32 });
    }
}

/// The bytes as text. What is not known becomes U+FFFD.
pub(super) fn spell(bytes: &[Byte]) -> String {
    let value = |byte: &Byte| match byte.kind {
        Kind::Hole | Kind::Encoded | Kind::Unknown => 0xFF,
        _ => byte.value,
    };
    match String::from_utf8(bytes.iter().map(value).collect()) {
        Ok(text) => text,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
    }
}

/// From the first byte's place to the last one's.
pub(super) fn place(bytes: &[Byte]) -> Range<usize> {
    match (bytes.first(), bytes.last()) {
        (Some(first), Some(last)) => first.at as usize..first.at.max(last.at) as usize + 1,
        _ => 0..0,
    }
}

/// Text that is written nowhere, and is put down to the offset `at`.
pub(super) fn made_up(text: &str, kind: Kind, at: usize) -> Vec<Byte> {
    text.bytes().map(|value| Byte { value, kind, at: at as u32 }).collect()
}

/// Reads backslashes as `printf` and `$'...'` do. A rare escape gives an unknown byte.
pub(super) fn with_escapes(bytes: &[Byte]) -> Vec<Byte> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut rest = bytes.iter().copied();
    while let Some(byte) = rest.next() {
        if !byte.is(b'\\') {
            text.push(byte);
            continue;
        }
        let next = rest.next().unwrap_or(byte);
        text.push(match next.value {
            b'n' => Byte { value: b'\n', ..next },
            b't' => Byte { value: b'\t', ..next },
            b'\\' | b'\'' | b'"' => next,
            _ => Byte::unknown(byte.at as usize),
        });
    }
    text
}
