//! The exact source of a range of evaluated text, for editing it.

use std::ops::Range;

use super::{Part, ScriptText};
use crate::eval::Mark;
use crate::source::{Sources, Span};

impl ScriptText {
    /// The one stretch of a file that gives a range, with the interpolations in it. `None` if
    /// there is none: a function has made the text, or the range crosses a directive.
    pub fn exact_span(&self, sources: &Sources, range: &Range<usize>) -> Option<Span> {
        let part = self.part(range.start);
        let range = range.start - part.base..range.end - part.base;
        if part.secrets.iter().any(|secret| secret.start < range.end && range.start < secret.end) {
            return None;
        }

        // A string that was written whole has no marks.
        let length = part.text.string.len();
        let whole = part.origin.map(|span| Mark { range: 0..length, span, is_inserted: true });
        let marks = if part.text.marks.is_empty() { whole.as_slice() } else { &part.text.marks };

        let marks = &marks[marks.partition_point(|mark| mark.range.end <= range.start)..];
        let first = marks.first().filter(|mark| mark.range.contains(&range.start))?;
        let file = sources.get(first.span.file);

        let start = part.written_at(&file.text, first, range.start)?;
        let end = part.written_end(&file.text, marks, range.end)?;
        Some(file.span(start..end))
    }
}

impl Part {
    /// Follows the template of the first of `marks`, from one stretch of its text to the next,
    /// until the offset `end`.
    fn written_end(&self, file: &str, mut marks: &[Mark], end: usize) -> Option<usize> {
        let string = &self.text.string;
        let takes_hole = self.text.holes.contains(&end) && !string.get(..end)?.ends_with('\n');

        loop {
            let (mark, later) = marks.split_first()?;
            if end < mark.range.end || (end == mark.range.end && !takes_hole) {
                return self.written_at(file, mark, end);
            }
            if mark.is_inserted {
                return None;
            }

            let after = past_interpolations(file, mark.span.end as usize)?;
            let follows = |next: &Mark| {
                let gap = file.get(after..next.span.start as usize);
                next.span.file == mark.span.file && gap.is_some_and(|gap| gap.trim().is_empty())
            };
            let Some(next) = later.iter().position(follows) else {
                let ends_template = after == file.len() || file[after..].starts_with('"');
                let is_rest_inserted = later.iter().all(|mark| mark.is_inserted);
                let is_whole = end == string.len() && ends_template && is_rest_inserted;
                return if is_whole { Some(after) } else { None };
            };

            marks = &later[next..];
            if end <= marks[0].range.start {
                return if end == marks[0].range.start { Some(after) } else { None };
            }
        }
    }

    /// Where in the file an offset of a mark is.
    fn written_at(&self, file: &str, mark: &Mark, offset: usize) -> Option<usize> {
        let evaluated = self.text.string.get(mark.range.clone())?;
        let written = file.get(mark.span.range())?;
        let offset = offset - mark.range.start;

        let unquoted = || written.strip_prefix('"')?.strip_suffix('"');
        let found = if written == evaluated {
            offset
        } else {
            align(written, evaluated, offset, false)
                .or_else(|| align(written, evaluated, offset, true))
                .or_else(|| Some(1 + align(unquoted()?, evaluated, offset, true)?))?
        };
        Some(mark.span.start as usize + found)
    }
}

/// Where an offset of `evaluated` is in `written`, if escapes are all that they differ in.
/// Backslashes escape only in a string that `is_quoted`.
fn align(written: &str, evaluated: &str, offset: usize, is_quoted: bool) -> Option<usize> {
    let mut found = None;
    let mut rest = written;

    for (at, character) in evaluated.char_indices() {
        if at == offset {
            found = Some(written.len() - rest.len());
        }
        let length = match rest.as_bytes() {
            [b'\\', b'u', ..] if is_quoted => 6,
            [b'\\', b'U', ..] if is_quoted => 10,
            [b'\\', ..] if is_quoted => 2,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 2,
            _ if rest.starts_with(character) => character.len_utf8(),
            _ => return None,
        };
        rest = rest.get(length..)?;
    }
    if rest.is_empty() { Some(found.unwrap_or(written.len())) } else { None }
}

/// The end of the `${...}`s that follow an offset. The first of a line may be indented.
fn past_interpolations(file: &str, mut at: usize) -> Option<usize> {
    loop {
        let rest = file.get(at..)?.trim_start_matches([' ', '\t']);
        if !rest.starts_with("${") {
            return Some(at);
        }

        // A brace in a string of the expression makes this stop short or run on. Then no text of
        // the template follows, and the caller gives up.
        let mut depth = 0;
        let close = rest.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            byte == b'}' && depth == 0
        })?;
        at = file.len() - rest.len() + close + 1;
    }
}
