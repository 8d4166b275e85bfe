//! Small pieces of English for messages.

use crate::source::secrets;

/// `a`, `a and b`, `a, b and c`.
pub fn join(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}

/// Like `join` with "and", but a long list ends in a count.
pub fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;

    let more = items.len().saturating_sub(SHOWN);
    let mut shown: Vec<_> = items.take(SHOWN).collect();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    join(&shown, "and")
}

/// `1 rule`, `2 rules`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text as a Terraform string literal, which is also how Terraform spells an instance key.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '"' | '\\' => quoted.extend(['\\', character]),
            '$' | '%' if characters.peek() == Some(&'{') => quoted.extend([character, character]),
            _ if is_invisible(character) => {
                quoted.push_str(&format!("\\u{:04x}", character as u32))
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// Control characters, odd spaces, and the marks that reorder or hide text.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{feff}')
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// Users' text, cut to a length that fits in a message.
pub fn clip(text: &str) -> String {
    const CHARACTERS: usize = 200;
    if text.len() <= CHARACTERS {
        return text.to_owned();
    }

    // What is left of a secret that is cut in two would no longer be recognised.
    let text = secrets::hide(&text[..text.floor_char_boundary(CHARACTERS * 8)]);
    match text.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

/// A command-line argument as a POSIX shell needs it.
pub fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=./:,+@".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A flag and its value as arguments. A value that looks like a flag has to be joined to it.
pub fn flag_with_value(flag: &str, value: String) -> Vec<String> {
    if value.starts_with('-') { vec![format!("{flag}={value}")] } else { vec![flag.into(), value] }
}
