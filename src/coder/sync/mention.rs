//! Whether text is worth giving to the shell parser.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::Verb;
use crate::eval::Text;
use crate::limits;

/// Whether `sync` is a word of the text, together with `exp` or just before a verb.
pub fn mentions_sync(text: &str) -> bool {
    let is_verb = |rest: &str| {
        let next = rest.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty());
        next.is_some_and(|word| Verb::parse(word.as_bytes()).is_some())
    };
    after_word(text, "sync").next().is_some()
        && (after_word(text, "exp").next().is_some() || after_word(text, "sync").any(is_verb))
}

/// What follows each occurrence of a whole word.
pub fn after_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let continues = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    // `contains` is quick to start, and nearly all text ends there.
    let found = text.contains(word).then(|| memchr::memmem::find_iter(text.as_bytes(), word));
    found
        .into_iter()
        .flatten()
        .map(move |at| (&text[..at], &text[at + word.len()..]))
        .filter(move |(before, after)| {
            !before.ends_with(continues) && !after.starts_with(continues)
        })
        .map(|(_, after)| after)
}

/// The texts that mention sync and stand in `text` as Base64, which is how modules carry their callers' scripts.
pub fn encoded_scripts(text: &Text) -> Vec<String> {
    let end = text.string.floor_char_boundary(limits::SCRIPT_BYTES);
    let cuts: Vec<usize> =
        [0].into_iter().chain(text.holes.iter().map(|&at| at.min(end))).chain([end]).collect();
    cuts.windows(2)
        .filter_map(|ends| text.string.get(ends[0]..ends[1]))
        .flat_map(decoded_scripts)
        .collect()
}

fn decoded_scripts(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let runs = text
        .as_bytes()
        .split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'+' && byte != b'/');
    for run in runs.filter(|run| run.len() >= "coder exp sync start".len()) {
        let Some(decoded) =
            STANDARD_NO_PAD.decode(run).ok().and_then(|bytes| String::from_utf8(bytes).ok())
        else {
            continue;
        };
        found.extend(decoded_scripts(&decoded));
        found.extend(mentions_sync(&decoded).then_some(decoded));
    }
    found
}
