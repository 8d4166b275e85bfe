//! Joins the deletions in a file, and takes with them what they would leave behind.

use std::ops::Range;

use crate::diagnostic::Edit;
use crate::source::Sources;

/// Each round takes one more directive or blank line around a deletion.
const MOST_ROUNDS: usize = 8;

/// Equal edits count once. `None` if two of them disagree about some text.
pub fn tidied(sources: &Sources, edits: Vec<Edit>) -> Option<Vec<Edit>> {
    let mut edits = joined(edits)?;

    for _ in 0..MOST_ROUNDS {
        let mut wider = edits.clone();
        for edit in wider.iter_mut().filter(|edit| edit.text.is_empty()) {
            let file = sources.get(edit.span.file);
            edit.span = file.span(widened(&file.text, edit.span.range()));
        }

        let wider = joined(wider)?;
        if wider == edits {
            break;
        }
        edits = wider;
    }
    Some(edits)
}

fn joined(mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
    edits.sort_by_key(|edit| (edit.span.file, edit.span.start, edit.span.end));
    edits.dedup();

    let mut all: Vec<Edit> = Vec::new();
    for edit in edits {
        let touches =
            |last: &&mut Edit| last.span.file == edit.span.file && edit.span.start <= last.span.end;
        match all.last_mut().filter(touches) {
            Some(last) if last.text.is_empty() && edit.text.is_empty() => {
                last.span.end = last.span.end.max(edit.span.end);
            }
            Some(last) if edit.span.start < last.span.end => return None,
            _ => all.push(edit),
        }
    }
    Some(all)
}

/// A deletion of whole lines, with a directive that it empties or a blank line that it doubles.
fn widened(text: &str, range: Range<usize>) -> Range<usize> {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let starts_line = before.is_empty() || before.ends_with('\n');
    if !starts_line || !text[range.clone()].ends_with('\n') {
        return range;
    }

    let above = before.split_inclusive('\n').next_back().unwrap_or_default();
    let below = after.split_inclusive('\n').next().unwrap_or_default();
    let (start, end) = (range.start - above.len(), range.end + below.len());

    if matches!(
        (directive(above), directive(below)),
        (Some("if"), Some("endif")) | (Some("for"), Some("endfor"))
    ) {
        return start..end;
    }

    let is_blank = |line: &str| line.trim().is_empty();
    let opens_heredoc = above.contains('=') && above.contains("<<");
    let closes_heredoc = below.trim().starts_with("EO") && !below.trim().contains([' ', '=']);
    if !below.is_empty() && is_blank(below) && (is_blank(above) || opens_heredoc) {
        range.start..end
    } else if is_blank(above) && (below.is_empty() || closes_heredoc) {
        start..range.end
    } else {
        range
    }
}

/// The keyword of a line that is one template directive and nothing else.
fn directive(line: &str) -> Option<&str> {
    let inside = line.trim().strip_prefix("%{")?.strip_suffix('}')?;
    if inside.contains('}') {
        return None;
    }
    inside.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty())
}
