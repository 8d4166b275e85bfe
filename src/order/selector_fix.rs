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
    let Kind::String(string) = &written.value.kind else { return None };
    let text = string.string.as_str();
    let file = sources.get(written.span.file);
    let source = file.text.get(written.span.range()).unwrap_or_default();

    let fix = if source == words::quote(text) {
        let text = words::quote(&[&text[..part.start], right, &text[part.end..]].concat());
        Fix::safe(format!("Write {text}"), vec![Edit { span: written.span, text }])
    } else {
        // The stretch before the first mark is the whole of a plain string, or the start of the
        // layout of `format`.
        let unmarked = 0..string.marks.first().map_or(text.len(), |first| first.range.start);
        let first = Mark { range: unmarked, span: written.span, is_inserted: false };
        let stretches = [&first].into_iter().chain(&string.marks[..]);
        only(stretches.filter_map(|stretch| replace_in(sources, stretch, text, &part, right)))?
    };

    // Text that spells out a selector is good for nothing else. A bare name may be.
    let is_spelled_out = source.contains("coder_script.") || source.contains("module.");
    Some(Fix {
        is_only_for_rules: is_spelled_out && written.span.contains(fix.edits[0].span),
        rests_on_build: text[..part.start].contains('[') && !right.is_empty(),
        ..fix
    })
}

/// The fix, if all that has to change lies in this stretch of `text`.
fn replace_in(
    sources: &Sources,
    stretch: &Mark,
    text: &str,
    part: &Range<usize>,
    right: &str,
) -> Option<Fix> {
    let piece = part.start.max(stretch.range.start)..part.end.min(stretch.range.end);
    let wrong = text.get(piece.clone()).filter(|wrong| !wrong.is_empty())?;
    let right = right.strip_prefix(&text[part.start..piece.start])?;
    let right = right.strip_suffix(&text[piece.end..part.end])?;
    let span = locate(sources, stretch, &text[stretch.range.start..piece.end], wrong)?;

    let title = if right.is_empty() {
        format!("Remove `{wrong}`")
    } else {
        format!("Change `{wrong}` to `{right}`")
    };
    Some(Fix::safe(title, vec![Edit { span, text: right.into() }]))
}

/// Where `wrong` is in the source of a stretch. `leading` is the stretch's text up to its end.
fn locate(sources: &Sources, stretch: &Mark, leading: &str, wrong: &str) -> Option<Span> {
    let file = sources.get(stretch.span.file);
    let source = file.text.get(stretch.span.range())?;

    // A value that was computed, and not written as a string, only happens to have the name in its
    // source.
    let is_yaml = file.path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    if stretch.is_inserted && !source.starts_with('"') && !is_yaml {
        return None;
    }

    let escaped = leading.replace('"', "\\\"");
    let needle = if source.contains(&escaped) { &escaped } else { leading };
    let is_whole_words = |found: &Range<usize>| {
        !source[..found.start].ends_with(is_name_character)
            && !source[found.end..].starts_with(is_name_character)
    };
    let matches = source.match_indices(needle).map(|(at, _)| at..at + needle.len());
    let found = only(matches.filter(is_whole_words))?;
    if !source[..found.end].ends_with(wrong) {
        return None;
    }

    let end = stretch.span.start as usize + found.end;
    Some(file.span(end - wrong.len()..end))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    if items.next().is_none() { Some(first) } else { None }
}
