//! From the statements that go to the bytes that go, with their separators and their lines.

use std::ops::Range;

use super::{Cut, index_of};
use crate::shell::source::Byte;

fn is_blank(byte: &Byte) -> bool {
    byte.is(b' ') || byte.is(b'\t')
}

/// Comments stay, also those inside a statement that goes. No cut reaches past the end of a line,
/// since the lines of a script need not be neighbours where they are written.
pub fn deletions(
    text: &[Byte],
    statements: &[Range<usize>],
    comments: &[Range<usize>],
) -> Vec<Cut> {
    let mut is_deleted = vec![false; text.len()];
    for statement in statements {
        let end = end_of_separator(text, statement.end.min(text.len()));
        is_deleted[statement.start.min(end)..end].fill(true);
    }
    for comment in comments {
        is_deleted[comment.start.min(text.len())..comment.end.min(text.len())].fill(false);
    }

    let mut cuts = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive(|byte| byte.is(b'\n')) {
        let marks = &is_deleted[start..start + line.len()];
        if marks.contains(&true) {
            let shifted =
                |cut: Cut| Cut { range: start + cut.range.start..start + cut.range.end, ..cut };
            cuts.extend(line_cuts(line, marks).into_iter().map(shifted));
        }
        start += line.len();
    }
    cuts
}

/// Past the blanks and the `;` or `&` that follow a statement.
fn end_of_separator(text: &[Byte], end: usize) -> usize {
    let past_blanks =
        |from: usize| from + text[from..].iter().take_while(|byte| is_blank(byte)).count();
    let is_separator = |at: usize| text.get(at).is_some_and(|byte| byte.is(b';') || byte.is(b'&'));

    let next = past_blanks(end);
    // `;;` and `;&` end an arm of a `case`.
    if is_separator(next) && !is_separator(next + 1) { past_blanks(next + 1) } else { next }
}

fn line_cuts(line: &[Byte], is_deleted: &[bool]) -> Vec<Cut> {
    let indent = line.iter().take_while(|byte| is_blank(byte)).count();
    let end = line.len() - usize::from(line.last().is_some_and(|last| last.is(b'\n')));

    if (indent..end).all(|at| is_deleted[at] || is_blank(&line[at])) {
        let range = indent.min(line.len() - 1)..line.len();
        return vec![Cut { range, replacement: "", is_line: true }];
    }

    let mut cuts = Vec::new();
    let mut start = indent;
    for run in is_deleted[indent..end].chunk_by(|a, b| a == b) {
        let mut range = start..start + run.len();
        start = range.end;
        if !run[0] {
            continue;
        }

        // At the end of a line, the separator that goes is the one before.
        if range.end == end {
            let before = |at: usize| {
                line[..at].iter().rposition(|byte| !is_blank(byte)).map_or(0, |last| last + 1)
            };
            range.start = before(range.start);
            if line[..range.start].last().is_some_and(|last| last.is(b';')) {
                range.start = before(range.start - 1);
            }
        }
        cuts.push(Cut { range, replacement: "", is_line: false });
    }
    cuts
}

/// An argument, given by offsets, with the blanks and continuations before it.
pub fn word_cut(text: &[Byte], word: &Range<usize>) -> Option<Cut> {
    let mut start = index_of(text, word.start)?;
    let rest = &text[start..];
    // The place of a word that ends in a hole takes in the byte after it.
    let mut length = rest.iter().take_while(|byte| (byte.at as usize) < word.end).count();
    if length > 1 && !rest[length - 2].is_known() && b" \t\n;&|)".contains(&rest[length - 1].value)
    {
        length -= 1;
    }
    let end = start + length;

    loop {
        start -= match &text[..start] {
            [.., last] if is_blank(last) => 1,
            [.., slash, last] if slash.is(b'\\') && last.is(b'\n') => 2,
            _ => return Some(Cut { range: start..end, replacement: "", is_line: false }),
        };
    }
}
