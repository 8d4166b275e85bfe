//! The shell's patterns, as `case`, `[[` and `${name#pattern}` use them:
//! <https://www.gnu.org/software/bash/manual/html_node/Pattern-Matching.html>.

use super::source::{Byte, Kind};
use super::syntax::Place;

/// Whether a pattern matches all of a text, if that is known.
pub fn matches(pattern: &[Byte], text: &[Byte]) -> Option<bool> {
    if !pattern.is_empty() && pattern.iter().all(|byte| is_star(*byte)) {
        return Some(true);
    }
    if pattern.is_empty() {
        return is_empty(text);
    }
    let is_decided = is_followed(pattern, text) && text.iter().all(|byte| byte.is_known());
    if is_decided { Some(glob(pattern, text)) } else { None }
}

/// Whether a text is empty, if that is known.
pub fn is_empty(text: &[Byte]) -> Option<bool> {
    let is_something = |byte: &Byte| {
        byte.is_known() || matches!(byte.kind, Kind::Encoded | Kind::Failure) || byte.value == b'~'
    };
    if text.iter().any(is_something) {
        return Some(false);
    }
    if text.is_empty() { Some(true) } else { None }
}

/// `${text#pattern}` and its kin.
pub fn trim(
    text: &[Byte],
    pattern: &[Byte],
    is_suffix: bool,
    is_longest: bool,
) -> Option<Vec<Byte>> {
    let length = matched_end(text, pattern, is_suffix, is_longest)?.unwrap_or(0);
    Some(if is_suffix { &text[..text.len() - length] } else { &text[length..] }.to_vec())
}

/// `${text/pattern/with}` and its kin.
pub fn replace(text: &[Byte], pattern: &[Byte], with: &[Byte], place: Place) -> Option<Vec<Byte>> {
    // Since bash 5.2, `&` stands for what was matched.
    if with.iter().any(|byte| byte.is(b'&')) {
        return None;
    }
    if let Place::Start | Place::End = place {
        return Some(match matched_end(text, pattern, place == Place::End, true)? {
            None => text.to_vec(),
            Some(length) if place == Place::Start => [with, &text[length..]].concat(),
            Some(length) => [&text[..text.len() - length], with].concat(),
        });
    }
    if pattern.is_empty() || !is_literal(pattern) {
        return None;
    }

    // What is unknown stays so, whatever is replaced inside it.
    let mut replaced = Vec::new();
    let mut rest = text;
    while let Some((first, later)) = rest.split_first() {
        if !rest.get(..pattern.len()).is_some_and(|start| glob(pattern, start)) {
            replaced.push(*first);
            rest = later;
            continue;
        }
        replaced.extend(with);
        rest = &rest[pattern.len()..];
        if place == Place::First {
            break;
        }
    }
    Some([&replaced, rest].concat())
}

/// How much of one end of a text a pattern matches. The outer `None` means that we cannot tell.
fn matched_end(
    text: &[Byte],
    pattern: &[Byte],
    is_suffix: bool,
    is_longest: bool,
) -> Option<Option<usize>> {
    let end =
        |length: usize| if is_suffix { &text[text.len() - length..] } else { &text[..length] };

    if is_literal(pattern) {
        let end = end(pattern.len().min(text.len()));
        // The home folder starts with a slash, so it is no `~`.
        let is_decided = end.iter().all(|byte| byte.is_known() || byte.value == b'~');
        if !is_decided {
            return None;
        }
        return Some(if glob(pattern, end) { Some(pattern.len()) } else { None });
    }

    let is_known = text.iter().all(|byte| byte.is_known());
    if !is_known || !is_followed(pattern, text) {
        return None;
    }
    let mut lengths = (0..=text.len()).filter(|length| glob(pattern, end(*length)));
    Some(if is_longest { lengths.next_back() } else { lengths.next() })
}

fn is_star(byte: Byte) -> bool {
    byte.kind == Kind::Pattern && byte.value == b'*'
}

fn is_literal(pattern: &[Byte]) -> bool {
    pattern.iter().all(|byte| byte.is_known())
}

/// We follow no groups and no named classes, and we count bytes where the shell counts characters.
fn is_followed(pattern: &[Byte], text: &[Byte]) -> bool {
    let is_simple = |byte: &Byte| match byte.kind {
        Kind::Pattern => byte.value != b'(',
        _ => byte.is_known() && !byte.is(b'\\'),
    };
    let has_named_class = pattern.windows(2).any(|pair| pair[0].value == b'[' && pair[1].is(b':'));
    let counts = |byte: &Byte| byte.kind == Kind::Pattern && b"?[".contains(&byte.value);
    let is_ascii = text.iter().all(|byte| byte.value.is_ascii());

    pattern.iter().all(is_simple) && !has_named_class && (is_ascii || !pattern.iter().any(counts))
}

/// If the start of a pattern matches one byte, how long that start is.
fn matched_byte(pattern: &[Byte], value: u8) -> Option<usize> {
    let is_special = |byte: &Byte, value: u8| byte.kind == Kind::Pattern && byte.value == value;
    let (first, rest) = pattern.split_first()?;

    let is_negated = rest.first().is_some_and(|next| next.is(b'!') || next.is(b'^'));
    let class = &rest[usize::from(is_negated)..];
    if is_special(first, b'[')
        && let Some(before) = class.iter().skip(1).position(|byte| is_special(byte, b']'))
    {
        let mut members = &class[..=before];
        let mut is_member = false;
        while let [low, later @ ..] = members {
            let (high, later) = match later {
                [dash, high, later @ ..] if dash.is(b'-') => (high, later),
                _ => (low, later),
            };
            is_member |= (low.value..=high.value).contains(&value);
            members = later;
        }
        return (is_member != is_negated).then_some(3 + usize::from(is_negated) + before);
    }
    (is_special(first, b'?') || first.value == value).then_some(1)
}

/// On a mismatch, the last star takes one more byte. No earlier star ever needs to.
fn glob(pattern: &[Byte], text: &[Byte]) -> bool {
    let (mut in_pattern, mut in_text) = (0, 0);
    let mut last_star = None;
    while in_text < text.len() {
        match pattern.get(in_pattern) {
            Some(byte) if is_star(*byte) => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_text));
            }
            _ if text[in_text].is_known()
                && let Some(length) = matched_byte(&pattern[in_pattern..], text[in_text].value) =>
            {
                in_pattern += length;
                in_text += 1;
            }
            _ => {
                let Some((after_star, taken)) = last_star else { return false };
                (in_pattern, in_text) = (after_star, taken + 1);
                last_star = Some((in_pattern, in_text));
            }
        }
    }
    pattern[in_pattern..].iter().all(|byte| is_star(*byte))
}
