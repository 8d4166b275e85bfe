//! Where a comment could stand that silences a finding.

use std::ops::Range;
use std::path::Path;

use crate::diagnostic::Code;
use crate::syntax::TokenKind::{Heredoc, LineEnd, Mark};
use crate::syntax::{Scan, Token};

/// An edit that adds the comment.
pub struct Comment {
    pub range: Range<usize>,
    pub text: String,
    /// Where the finding starts after the edit.
    pub moved_offset: usize,
}

struct Writer<'a> {
    text: &'a str,
    /// Where the finding starts.
    offset: usize,
    comment: String,
    line_end: &'static str,
}

/// The edits to try for a finding that starts at `offset` of a file, the plainest first.
pub fn ignore_comments(path: &Path, text: &str, offset: usize, code: Code) -> Vec<Comment> {
    let extension = path.extension().unwrap_or_default();
    if extension == "json" || !code.is_worth_ignoring() {
        return Vec::new();
    }

    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let writer = Writer { text, offset, comment: format!("# orderlint: ignore[{code}]"), line_end };
    if extension != "tf" && extension != "tfvars" {
        return writer.above_command(0).into_iter().collect();
    }

    let tokens: Vec<Token> = Scan::of_code(text).tokens().collect();
    let (before, after) =
        tokens.split_at(tokens.partition_point(|token| token.range().end <= offset));
    let first = before.iter().rposition(|token| token.kind == LineEnd).map_or(0, |end| end + 1);
    let length = after.iter().take_while(|token| token.kind != LineEnd).count();
    let line = &tokens[first..before.len() + length];

    let mut comments = Vec::new();
    if let Some(heredoc) = after.first().filter(|token| token.kind == Heredoc)
        && let Some(marker) = text[heredoc.range().start.min(offset)..offset].find('\n')
    {
        comments.extend(writer.above_command(heredoc.range().start + marker + 1));
    }
    comments.push(writer.above(before[..first].last().map_or(0, |end| end.range().end)));
    comments.extend(writer.in_list(line));

    // Above a block it speaks for all in the block, and inside it for the block itself.
    if line.last().is_some_and(|last| last.kind == Mark(b'{')) {
        comments.extend(after.get(length).map(|end| writer.above(end.range().end)));
    }
    comments
}

impl Writer<'_> {
    fn above(&self, line_start: usize) -> Comment {
        let text = [self.indentation(line_start), &self.comment, self.line_end].concat();
        let shift = if line_start <= self.offset { text.len() } else { 0 };
        Comment { range: line_start..line_start, text, moved_offset: self.offset + shift }
    }

    /// In a script that starts at `top`. A comment would cut a command that a backslash continues,
    /// and push a shebang off the first line.
    fn above_command(&self, top: usize) -> Option<Comment> {
        let mut start = self.line_start(self.offset);
        while start > top && self.text[..start].trim_end_matches(['\r', '\n']).ends_with('\\') {
            start = self.line_start(start - 1);
        }
        (!self.text[start..].trim_start().starts_with("#!")).then(|| self.above(start))
    }

    /// Gives each item of a list that takes one line a line of its own.
    fn in_list(&self, line: &[Token]) -> Option<Comment> {
        let marks = list_around(line, self.offset)?;
        let range = marks.first()? + 1..*marks.last()?;
        let indentation = self.indentation(self.line_start(range.start));
        let new_line = [self.line_end, indentation, "  "].concat();

        let mut text = String::new();
        let mut moved_offset = self.offset;
        for pair in marks.windows(2) {
            let item = self.text[pair[0] + 1..pair[1]].trim_start();
            let start = pair[1] - item.len();
            if (start..pair[1]).contains(&self.offset) {
                text += &[new_line.as_str(), &self.comment].concat();
                moved_offset = range.start + text.len() + new_line.len() + self.offset - start;
            }
            if !item.is_empty() {
                text += &[&new_line, item.trim_end(), ","].concat();
            }
        }
        Some(Comment { range, text: text + self.line_end + indentation, moved_offset })
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    fn indentation(&self, line_start: usize) -> &str {
        let line = &self.text[line_start..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}

/// The offsets of the brackets and commas of the innermost list of several items around `offset`.
fn list_around(line: &[Token], offset: usize) -> Option<Vec<usize>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    for token in line {
        let at = token.range().start;
        match (token.kind, open.last_mut()) {
            (Mark(b'[' | b'(' | b'{'), _) => open.push(vec![at]),
            (Mark(b','), Some(marks)) => marks.push(at),
            (Mark(closing @ (b']' | b')' | b'}')), Some(_)) => {
                let mut marks = open.pop()?;
                if closing == b']' && marks.len() > 1 && (marks[0]..at).contains(&offset) {
                    marks.push(at);
                    return Some(marks);
                }
            }
            _ => {}
        }
    }
    None
}
