//! Whether text is worth giving to the shell reader.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::Verb;
use crate::limits;
use crate::scripts::ScriptText;
use crate::shell::after_word;

/// Whether `sync` is a word of the text, together with `exp` or just before a verb.
pub fn mentions_sync(text: &str) -> bool {
    let starts_with_verb = |rest: &str| {
        let next = rest.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty());
        next.and_then(Verb::parse).is_some()
    };

    // `contains` is quick to start, and nearly all text ends there.
    if !text.contains("sync") || after_word(text, "sync").next().is_none() {
        return false;
    }
    after_word(text, "exp").next().is_some() || after_word(text, "sync").any(starts_with_verb)
}

/// Whether a line that is no comment mentions sync, other than to ask about it.
pub fn names_a_call(text: &str) -> bool {
    let asks = |line: &str| {
        ["sync ping", "sync status", "sync list"].iter().any(|query| line.contains(query))
    };
    let mut code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.any(|line| mentions_sync(line) && !asks(line))
}

/// Where a text has Base64 whose source we have lost, as from `filebase64`, and that mentions sync.
pub fn encoded_mentions(text: &ScriptText) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (start, run) in text.plain_runs() {
        let run = &run[..run.floor_char_boundary(limits::SCRIPT_BYTES)];
        found.extend(encoded_in(run).map(|digits| start + digits.start..start + digits.end));
    }
    found
}

fn encoded_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');

    let mut next = 0;
    text.as_bytes().split(move |byte| !is_digit(byte)).filter_map(move |digits| {
        let range = next..next + digits.len();
        next = range.end + 1;
        if decodes_to_mention(digits) { Some(range) } else { None }
    })
}

fn decodes_to_mention(digits: &[u8]) -> bool {
    if digits.len() < "coder exp sync start".len() {
        return false;
    }
    let decoded =
        STANDARD_NO_PAD.decode(digits).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    decoded.is_some_and(|text| mentions_sync(&text) || encoded_in(&text).next().is_some())
}
