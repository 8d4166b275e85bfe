//! Positions as the protocol counts them.

use std::ops::Range;

use super::protocol::{self, Position};

/// The unit of columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

/// A file as the client sees it. Offsets, like spans, start after any byte order mark.
pub struct Text {
    content: String,
    encoding: Encoding,
    /// The length of the byte order mark, which has a column if the client sent it.
    skipped: usize,
    line_starts: Vec<usize>,
    /// The units before each `STRIDE` of bytes, so that a column on a huge line is cheap.
    units: Vec<usize>,
}

const STRIDE: usize = 256;

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.name() == name)
    }

    fn units(self, bytes: &[u8]) -> usize {
        let of_byte = |byte: &u8| match (self, byte) {
            (Self::Utf8, _) => 1,
            (_, 0x80..0xC0) => 0,
            (Self::Utf16, 0xF0..) => 2,
            _ => 1,
        };
        bytes.iter().map(of_byte).sum()
    }
}

impl Text {
    pub fn new(content: String, encoding: Encoding) -> Self {
        let bytes = content.as_bytes();
        let mut line_starts = vec![0];
        for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if !bytes[at..].starts_with(b"\r\n") {
                line_starts.push(at + 1);
            }
        }

        let mut units = vec![0];
        for chunk in bytes.chunks(STRIDE) {
            units.push(units[units.len() - 1] + encoding.units(chunk));
        }

        let skipped = if content.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { content, encoding, skipped, line_starts, units }
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    pub fn range(&self, offsets: Range<usize>) -> protocol::Range {
        protocol::Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }

    /// A position past the end of its line, or of the file, means that end.
    pub fn offset(&self, position: Position) -> usize {
        self.index(position).saturating_sub(self.skipped)
    }

    pub fn edited(&self, range: protocol::Range, text: &str) -> Self {
        let start = self.index(range.start);
        let end = self.index(range.end);
        let content = [&self.content[..start.min(end)], text, &self.content[start.max(end)..]];
        Self::new(content.concat(), self.encoding)
    }

    fn position(&self, offset: usize) -> Position {
        let index = self.content.floor_char_boundary(offset + self.skipped);
        let line = self.line_starts.partition_point(|&start| start <= index) - 1;
        let character = self.units_before(index) - self.units_before(self.line_starts[line]);
        Position { line: line as u32, character: character as u32 }
    }

    fn index(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else {
            return self.content.len();
        };

        let mut units = 0;
        let length = self.content[start..].find(|character: char| {
            units += self.encoding.units(character.encode_utf8(&mut [0; 4]).as_bytes());
            units > position.character as usize || matches!(character, '\r' | '\n')
        });
        length.map_or(self.content.len(), |length| start + length)
    }

    fn units_before(&self, index: usize) -> usize {
        self.units[index / STRIDE]
            + self.encoding.units(&self.content.as_bytes()[index / STRIDE * STRIDE..index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, character: u32) -> Position {
        Position { line, character }
    }

    #[test]
    fn columns_are_counted_in_the_agreed_unit() {
        for (encoding, column) in
            [(Encoding::Utf8, 600), (Encoding::Utf16, 300), (Encoding::Utf32, 200)]
        {
            let text = Text::new(format!("a\r\nb\r{}x", "é🚀".repeat(100)), encoding);
            assert_eq!(text.position(605), at(2, column));
            assert_eq!(text.offset(at(2, column)), 605);
        }
    }

    #[test]
    fn positions_that_do_not_exist_are_moved_back() {
        let text = Text::new("a🚀\r\nb".into(), Encoding::Utf16);
        assert_eq!(
            [at(0, 2), at(0, 99), at(1, 99), at(u32::MAX, u32::MAX)].map(|at| text.offset(at)),
            [1, 5, 8, 8]
        );
        assert_eq!([3, 99].map(|offset| text.position(offset)), [at(0, 1), at(1, 1)]);
    }
}
