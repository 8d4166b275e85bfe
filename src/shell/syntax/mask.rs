//! The text that the parser is given, with one character for each byte of the script.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::shell::source::{Byte, Kind, spell};

/// Masks each brace that is part of a word and has no partner. `None` if there is none.
pub fn without_stray_braces(text: &str) -> Option<String> {
    let mut masked = text.as_bytes().to_vec();
    let mut open = Vec::new();
    for (index, value) in text.bytes().enumerate() {
        let (before, after) = (masked[..index].last().copied(), masked.get(index + 1).copied());
        let is_alone = before.is_none_or(ends_word) && after.is_none_or(ends_word);
        let is_quoted =
            before == Some(b'\\') || (before == after && matches!(after, Some(b'"' | b'\'')));
        match value {
            b'{' if !is_alone && !is_quoted => open.push(index),
            b'}' if !is_alone && open.is_empty() => masked[index] = b'.',
            b'}' => _ = open.pop(),
            _ => {}
        }
    }
    for index in open.into_iter().filter(|index| !text[..*index].ends_with('$')) {
        masked[index] = b'.';
    }
    String::from_utf8(masked).ok().filter(|masked| masked != text)
}

pub fn ends_word(value: u8) -> bool {
    b" \t\n;&|()<>".contains(&value)
}

/// All that is special to a shell is ASCII. What is not known is a letter, so that it is a word or
/// a part of one. So is the first dollar of `$$NAME`, which makes the parser tell us whether the
/// shell would expand the rest.
pub fn for_parser(bytes: &[Byte]) -> String {
    let character = |byte: &Byte| match byte.value {
        _ if !byte.is_known() && byte.kind != Kind::Pattern => b'x',
        0 | 0x80.. => b'.',
        value => value,
    };
    let mut text: Vec<u8> = bytes.iter().map(character).collect();

    let pairs: Vec<usize> = memchr::memmem::find_iter(&text, "$$").collect();
    let assigned = LazyCell::new(|| assigned_names(bytes));
    for index in pairs {
        // `$$_log` and `$$$NAME` are how people do use the process id, unless `_log` is a variable.
        let (before, rest) = (index.checked_sub(1).map(|at| bytes[at]), &bytes[index + 2..]);
        let is_doubled = match rest.first().filter(|next| next.is_known()).map(|next| next.value) {
            _ if before.is_some_and(|before| before.is(b'\\') || before.is(b'$')) => false,
            Some(b'_') => rest
                .split(|byte| !is_in_name(byte))
                .next()
                .is_some_and(|name| assigned.contains(&spell(name))),
            next => next.is_some_and(|next| next.is_ascii_alphabetic() || b"({".contains(&next)),
        };
        if is_doubled {
            text[index] = b'.';
        }
    }
    String::from_utf8(text).unwrap_or_default()
}

/// The words that stand before `=`.
fn assigned_names(bytes: &[Byte]) -> FxHashSet<String> {
    let words = bytes.split_inclusive(|byte| !is_in_name(byte)).filter_map(<[Byte]>::split_last);
    words.filter(|(end, _)| end.is(b'=')).map(|(_, name)| spell(name)).collect()
}

fn is_in_name(byte: &Byte) -> bool {
    byte.value.is_ascii_alphanumeric() || byte.value == b'_'
}
