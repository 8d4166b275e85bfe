//! The shell's patterns, as `case`, `[[` and `${name#pattern}` use them.

use super::source::{Byte, Kind};

/// Longer texts are not searched, since each of their stretches would be tried.
const SEARCHED_BYTES: usize = 512;

/// Whether a pattern matches all of a text, if that is known.
pub fn matches(pattern: &[Byte], text: &[Byte]) -> Option<bool> {
    if !pattern.is_empty() && pattern.iter().all(|byte| is_star(*byte)) {
        return Some(true);
    }
    if pattern.is_empty() {
        return is_empty(text);
    }
    let is_decided = is_followed(pattern) && text.iter().all(|byte| byte.is_known());
    if is_decided { Some(glob(pattern, text)) } else { None }
}

/// Whether a text is empty, if that is known.
pub fn is_empty(text: &[Byte]) -> Option<bool> {
    let is_something =
        |byte: &Byte| byte.is_known() || byte.kind == Kind::Encoded || byte.value == b'~';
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

/// `${text/pattern/with}` and its kin. `mode` is what follows the first slash.
pub fn replace(
    text: &[Byte],
    pattern: &[Byte],
    with: &[Byte],
    mode: Option<u8>,
) -> Option<Vec<Byte>> {
    if let Some(anchor @ (b'#' | b'%')) = mode {
        return Some(match matched_end(text, pattern, anchor == b'%', true)? {
            None => text.to_vec(),
            Some(length) if anchor == b'#' => [with, &text[length..]].concat(),
            Some(length) => [&text[..text.len() - length], with].concat(),
        });
    }
    if pattern.is_empty() || !is_literal(pattern) || with.len() > SEARCHED_BYTES {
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
        if mode.is_none() || replaced.len() > text.len() + SEARCHED_BYTES * 8 {
            break;
        }
    }
    if mode.is_some() && !rest.is_empty() {
        return None;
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
    if !is_known || !is_followed(pattern) || text.len() > SEARCHED_BYTES {
        return None;
    }
    let mut lengths = (0..=text.len()).filter(|length| glob(pattern, end(*length)));
    Some(if is_longest { lengths.next_back() } else { lengths.next() })
}

fn is_star(byte: Byte) -> bool {
    byte.kind == Kind::Pattern && byte.value == b'*'
}

fn is_literal(pattern: &[Byte]) -> bool {
    is_followed(pattern) && pattern.iter().all(|byte| byte.is_known())
}

/// We follow no classes, groups or braces. A plain `*` may come from a variable, and be a pattern.
fn is_followed(pattern: &[Byte]) -> bool {
    let is_simple = |byte: &Byte| match byte.kind {
        Kind::Pattern => b"*?".contains(&byte.value),
        _ => byte.is_known() && !b"*?[(|".contains(&byte.value),
    };
    pattern.len() <= SEARCHED_BYTES / 8 && pattern.iter().all(is_simple)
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
            Some(byte) if byte.kind == Kind::Pattern || text[in_text].is(byte.value) => {
                in_pattern += 1;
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
