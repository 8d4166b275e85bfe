//! The edit that changes one name in a selector, wherever that part of the selector was written.

use std::ops::Range;

use crate::coder::Written;
use crate::diagnostic::{Edit, Fix, words};
use crate::eval::{Kind, Mark};
use crate::source::{Sources, Span};
use crate::syntax::is_name_character;

/// Puts `right` in place of `part` of the selector. `None` unless the place to edit is certain.
pub(super) fn replace_in_selector(
    sources: &Sources,
    written: &Written,
    part: Range<usize>,
    right: &str,
) -> Option<Fix> {
    let Kind::String(text) = &written.value.kind else { return None };
    let (marks, text) = (&text.marks[..], text.string.as_str());
    let whole = words::quote(text);
    if sources.get(written.span.file).text.get(written.span.range()) == Some(&whole) {
        return Some(Fix::replace(
            written.span,
            words::quote(&[&text[..part.start], right, &text[part.end..]].concat()),
        ));
    }
    // The stretch before the first mark is the whole of a plain string, or the start of the layout of `format`.
    let unmarked = 0..marks.first().map_or(text.len(), |first| first.range.start);
    let first = Mark { range: unmarked, span: written.span, is_inserted: false };
    let mut fixes = [&first].into_iter().chain(marks).filter_map(|stretch| {
        let piece = part.start.max(stretch.range.start)..part.end.min(stretch.range.end);
        let wrong = text.get(piece.clone()).filter(|wrong| !wrong.is_empty())?;
        let right = right
            .strip_prefix(&text[part.start..piece.start])?
            .strip_suffix(&text[piece.end..part.end])?;
        let span = locate(sources, stretch, &text[stretch.range.start..piece.end], wrong)?;
        let title = if right.is_empty() {
            format!("Remove `{wrong}`")
        } else {
            format!("Change `{wrong}` to `{right}`")
        };
        Some(Fix::safe(title, vec![Edit { span, text: right.into() }]))
    });
    fixes.next().filter(|_| fixes.next().is_none())
}

/// Where `wrong` is in the source of a stretch. `leading` is the stretch's text up to and including it.
fn locate(sources: &Sources, stretch: &Mark, leading: &str, wrong: &str) -> Option<Span> {
    let file = sources.get(stretch.span.file);
    let source = file.text.get(stretch.span.range())?;
    // A value that was computed, and not written as a string, only happens to have the name in its source.
    let is_data =
        file.path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    if stretch.is_inserted && !source.starts_with('"') && !is_data {
        return None;
    }
    let escaped = leading.replace('"', "\\\"");
    let needle = if source.contains(&escaped) { &escaped } else { leading };
    let mut ends = source.match_indices(needle).filter_map(|(at, _)| {
        let end = at + needle.len();
        (!source[..at].ends_with(is_name_character)
            && !source[end..].starts_with(is_name_character))
        .then_some(end)
    });
    let end = ends.next().filter(|&end| ends.next().is_none() && source[..end].ends_with(wrong))?;
    let end = stretch.span.start as usize + end;
    Some(file.span(end - wrong.len()..end))
}
