//! One file's text, and the lines and columns in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{FileId, Span};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    /// Absolute, and as Terraform names it: the last component may be a link.
    pub path: PathBuf,
    pub real: PathBuf,
    /// The content after any byte order mark. Each byte that is not UTF-8 is a `?`, so offsets
    /// match the disk.
    pub text: String,
    /// The length of the byte order mark.
    pub skipped: usize,
    /// Offsets of the bytes that are not UTF-8.
    pub invalid: Vec<usize>,
    pub is_utf16: bool,
    lines: OnceLock<Lines>,
}

#[derive(Debug)]
struct Lines {
    starts: Vec<usize>,
    /// How many characters come before each `STRIDE` of bytes, so that a column on a huge line is
    /// cheap.
    characters: Vec<usize>,
    is_ascii: bool,
}

const STRIDE: usize = 256;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl SourceFile {
    pub(super) fn decode(id: FileId, path: &Path, real: &Path, mut bytes: Vec<u8>) -> Self {
        // Without a byte order mark, UTF-16 shows in the zero bytes between ASCII letters.
        let is_utf16 = matches!(
            bytes[..],
            [0xFF, 0xFE, ..]
                | [0xFE, 0xFF, ..]
                | [1..=255, 0, 1..=255, 0, ..]
                | [0, 1..=255, 0, 1..=255, ..]
        );

        let skipped = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        bytes.drain(..skipped);

        let mut invalid = Vec::new();
        let text = String::from_utf8(bytes).unwrap_or_else(|error| {
            let mut text = String::new();
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                for _ in chunk.invalid() {
                    invalid.push(text.len());
                    text.push('?');
                }
            }
            text
        });

        let path = path.to_owned();
        let real = real.to_owned();
        Self { id, path, real, text, skipped, invalid, is_utf16, lines: OnceLock::new() }
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own == extension)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = (offset as usize).min(self.text.len());
        let starts = &self.lines().starts;
        let line = starts.partition_point(|&start| start <= offset);

        let column = self.characters_before(offset) - self.characters_before(starts[line - 1]) + 1;
        Position { line, column }
    }

    /// The bytes of a line, counted from 1, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = &self.lines().starts;
        let start = starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        let end = starts.get(line).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// The line end that new lines in this file should have.
    pub fn line_end(&self) -> &'static str {
        if self.text[self.line_range(1).end..].starts_with('\r') { "\r\n" } else { "\n" }
    }

    fn characters_before(&self, offset: usize) -> usize {
        if self.lines().is_ascii {
            return offset;
        }
        let stride = offset / STRIDE;
        self.lines().characters[stride]
            + characters_in(&self.text.as_bytes()[stride * STRIDE..offset])
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let mut starts = vec![0];
            starts.extend(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1));

            let mut characters = vec![0];
            for chunk in self.text.as_bytes().chunks(STRIDE) {
                characters.push(characters[characters.len() - 1] + characters_in(chunk));
            }
            Lines { starts, characters, is_ascii: self.text.is_ascii() }
        })
    }
}

/// Counts the bytes that continue no character.
fn characters_in(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(bytes: &[u8]) -> SourceFile {
        SourceFile::decode(FileId(0), Path::new("a"), Path::new("a"), bytes.to_vec())
    }

    #[test]
    fn columns_count_characters_after_the_byte_order_mark() {
        let file = file(format!("\u{feff}é=\r\n{}x", "🚀".repeat(100)).as_bytes());
        assert_eq!(file.position(2), Position { line: 1, column: 2 });
        assert_eq!(file.position(405), Position { line: 2, column: 101 });
        assert_eq!(&file.text[file.line_range(1)], "é=");
        assert_eq!(file.line_end(), "\r\n");
    }

    #[test]
    fn bytes_that_are_not_utf8_keep_their_offsets() {
        let file = file(b"caf\xe9 x");
        assert_eq!((file.text.as_str(), file.invalid), ("caf? x", vec![3]));
    }
}
