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
    /// Stands for an exit status that is not 0.
    Failure,
    /// Part of `~` or of `${NAME}`, which stand for a variable of the environment.
    Environment,
    /// A wildcard, bracket or brace outside quotes.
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
    /// What is known of the environment that the script starts in.
    variables: Vec<(String, String)>,
}

/// A part of a text that is not what it seems.
#[derive(Debug)]
pub enum Stretch {
    /// Unknown text stands at this offset.
    Hole(usize),
    /// The value of this variable of the environment stands at this offset.
    Named(usize, &'static str),
    /// The text with this index stands here, as Base64.
    Encoded(Range<usize>, usize),
}

impl Stretch {
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Hole(at) | Self::Named(at, _) => *at..*at,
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

    pub fn is_hole(self) -> bool {
        self.kind == Kind::Hole
    }

    /// Whether it stands for the same text, wherever that is written.
    pub fn equals(self, other: Self) -> bool {
        let is_spelled =
            matches!(self.kind, Kind::Plain | Kind::Secret | Kind::Environment | Kind::Pattern);
        self.value == other.value && self.kind == other.kind && (is_spelled || self.at == other.at)
    }

    pub fn without_pattern(self) -> Self {
        if self.kind == Kind::Pattern { Self { kind: Kind::Plain, ..self } } else { self }
    }

    pub fn is(self, value: u8) -> bool {
        self.value == value && self.is_known()
    }
}

impl Source {
    /// The offset at which a text starts, if the one before it ends at `end`.
    pub fn start_after(end: usize) -> usize {
        end + 1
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
            copy(text, copied..range.start, secrets, base, &mut bytes);

            let at = base + range.start;
            match stretch {
                Stretch::Hole(_) => bytes.push(Byte::of_kind(Kind::Hole, at)),
                Stretch::Named(_, name) => bytes.extend(environment(name, at)),
                Stretch::Encoded(_, index) => {
                    self.encoded.push((at as u32, *index));
                    bytes.push(Byte::of_kind(Kind::Encoded, at));
                }
            }
            copied = copied.max(range.end);
        }
        copy(text, copied..text.len(), secrets, base, &mut bytes);

        // Whether carriage returns are a fault is for the caller to say.
        if text.contains('\r') && bytes.len() <= limits::SCRIPT_BYTES {
            bytes.retain(|byte| !byte.is(b'\r'));
        }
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

    /// Says what a variable of the environment holds. `$NAME` and `${NAME}` in the value stand for
    /// other variables, as they do for <https://pkg.go.dev/os#ExpandEnv>.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        if value.len() <= limits::WORD_BYTES {
            self.variables.push((name.into(), value.into()));
        }
    }

    pub(super) fn has_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|(known, _)| known == name)
    }

    /// `at` is where it is used.
    pub(super) fn variable(&self, name: &str, at: usize) -> Option<Vec<Byte>> {
        let (_, value) = self.variables.iter().rfind(|(known, _)| known == name)?;
        let mut pieces = value.split('$');

        let mut bytes = made_up(pieces.next()?, Kind::Plain, at);
        for piece in pieces {
            let (other, rest) = match piece.strip_prefix('{') {
                Some(inside) => inside.split_once('}')?,
                None => piece.split_at(
                    piece
                        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .unwrap_or(piece.len()),
                ),
            };
            if other.is_empty() {
                return None;
            }
            bytes.extend(environment(other, at).into_iter().chain(made_up(rest, Kind::Plain, at)));
        }
        Some(bytes)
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

fn copy(
    text: &str,
    range: Range<usize>,
    secrets: &[Range<usize>],
    base: usize,
    to: &mut Vec<Byte>,
) {
    // One byte past the limit is enough to refuse the text.
    let room = (limits::SCRIPT_BYTES + 1).saturating_sub(to.len());
    let values = text.as_bytes().get(range.clone()).unwrap_or_default().iter().take(room);
    let first = to.len();
    to.extend(values.zip(base + range.start..).map(|(value, at)| Byte::plain(*value, at)));

    let later = &secrets[secrets.partition_point(|secret| secret.end <= range.start)..];
    for secret in later.iter().take_while(|secret| secret.start < range.end) {
        let inside = to[first..].iter_mut().take(secret.end - range.start);
        inside
            .skip(secret.start.saturating_sub(range.start))
            .for_each(|byte| byte.kind = Kind::Secret);
    }
}

/// The bytes as text. What is not known becomes U+FFFD.
pub(super) fn spell(bytes: &[Byte]) -> String {
    let is_spelled = |byte: &Byte| {
        !matches!(byte.kind, Kind::Hole | Kind::Encoded | Kind::Unknown | Kind::Failure)
    };

    let mut text = Vec::with_capacity(bytes.len());
    for (index, run) in bytes.split(|byte| !is_spelled(byte)).enumerate() {
        if index > 0 {
            text.extend("\u{fffd}".bytes());
        }
        text.extend(run.iter().map(|byte| byte.value));
    }
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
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

/// What stands for a variable of the environment.
pub(super) fn environment(name: &str, at: usize) -> Vec<Byte> {
    let spelling = if name == "HOME" { "~".into() } else { format!("${{{name}}}") };
    made_up(&spelling, Kind::Environment, at)
}

/// Marks the wildcards of text outside quotes. Braces expand only where they `are_written`.
pub(super) fn with_patterns(bytes: &[Byte], are_written: bool) -> Vec<Byte> {
    let has = |value: u8| bytes.iter().any(|byte| byte.is(value));
    let has_class = has(b'[') && has(b']') && bytes.len() > 2;
    let has_braces = are_written && !(bytes.len() == 2 && has(b'{') && has(b'}'));

    let mark = |byte: &Byte| {
        let is_special = match byte.value {
            b'*' | b'?' => true,
            b'[' | b']' => has_class,
            b'{' | b'}' => has_braces,
            b'(' => are_written,
            _ => false,
        };
        if is_special && byte.kind == Kind::Plain {
            Byte { kind: Kind::Pattern, ..*byte }
        } else {
            *byte
        }
    };
    bytes.iter().map(mark).collect()
}

pub(super) fn are_equal(first: &[Byte], second: &[Byte]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a.equals(*b))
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
