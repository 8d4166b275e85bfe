//! Positions as the protocol counts them.
//!
//! <https://microsoft.github.io/language-server-protocol/specifications/lsp/3.17/specification/#textDocuments>

use std::cell::OnceCell;
use std::ops::Range;

use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};

use super::protocol::{self, Position};

/// The unit of columns. `None` is bytes.
pub type Encoding = Option<WideEncoding>;

/// A file as the client sees it. Offsets, like spans, start after any byte order mark.
pub struct Text {
    content: String,
    encoding: Encoding,
    /// The length of the byte order mark, which has a column if the client sent it.
    skipped: usize,
    /// The text of an edit that a later one overtakes never needs it.
    lines: OnceCell<LineIndex>,
}

impl Text {
    pub fn new(content: String, encoding: Encoding) -> Self {
        let skipped = if content.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { content, encoding, skipped, lines: OnceCell::new() }
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    /// The content after any byte order mark.
    pub fn text(&self) -> &str {
        &self.content[self.skipped..]
    }

    pub fn range(&self, offsets: Range<usize>) -> protocol::Range {
        protocol::Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }

    /// A position past the end of its line, or of the file, means that end.
    pub fn offset(&self, position: Position) -> usize {
        self.index(position).saturating_sub(self.skipped)
    }

    pub fn edited(&self, range: protocol::Range, text: &str) -> String {
        let start = self.index(range.start);
        let end = self.index(range.end);
        [&self.content[..start.min(end)], text, &self.content[start.max(end)..]].concat()
    }

    fn lines(&self) -> &LineIndex {
        // The protocol also ends a line at a lone carriage return, and the index does not.
        let index = || LineIndex::new(&self.content.replace("\r\n", " \n").replace('\r', "\n"));
        self.lines.get_or_init(index)
    }

    fn position(&self, offset: usize) -> Position {
        let index = self.content.floor_char_boundary(offset + self.skipped);
        let place = self.lines().line_col(TextSize::new(index as u32));
        let wide = self.encoding.and_then(|encoding| self.lines().to_wide(encoding, place));
        Position { line: place.line, character: wide.map_or(place.col, |wide| wide.col) }
    }

    fn index(&self, Position { line, character }: Position) -> usize {
        let Some(range) = self.lines().line(line) else { return self.content.len() };
        let place = match self.encoding {
            Some(encoding) => self.lines().to_utf8(encoding, WideLineCol { line, col: character }),
            None => Some(LineCol { line, col: character }),
        };

        let text = self.content[range].trim_end_matches(['\r', '\n']);
        let column = place.map_or(text.len(), |place| place.col as usize);
        usize::from(range.start()) + text.floor_char_boundary(column)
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
            [(None, 600), (Some(WideEncoding::Utf16), 300), (Some(WideEncoding::Utf32), 200)]
        {
            let text = Text::new(format!("a\r\nb\r{}x", "é🚀".repeat(100)), encoding);
            assert_eq!(text.position(605), at(2, column));
            assert_eq!(text.offset(at(2, column)), 605);
        }
    }

    #[test]
    fn positions_that_do_not_exist_are_moved_back() {
        let text = Text::new("a🚀\r\nb".into(), Some(WideEncoding::Utf16));
        let positions = [at(0, 2), at(0, u32::MAX), at(1, 99), at(u32::MAX, u32::MAX)];
        assert_eq!(positions.map(|at| text.offset(at)), [1, 5, 8, 8]);
        assert_eq!([3, 99].map(|offset| text.position(offset)), [at(0, 1), at(1, 1)]);
    }
}
