//! Go's regular expressions, respelled where `regex_lite` would read them differently or not at all.

/// Go's `\s` has no vertical tab.
const SPACES: &str = r"\t\n\f\r ";

/// `None` if the pattern has no equal in `regex_lite`, which folds the case of ASCII alone.
pub(super) fn respell(pattern: &str) -> Option<String> {
    let has_flag_i =
        |group: &str| group.chars().take_while(char::is_ascii_alphabetic).any(|flag| flag == 'i');
    if !pattern.is_ascii() && pattern.split("(?").skip(1).any(has_flag_i) {
        return None;
    }
    let (mut respelled, mut rest) = (String::new(), pattern);
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match next {
            '\\' => rest = escape(rest, false, &mut respelled)?,
            '[' => rest = class(rest, &mut respelled)?,
            '{' if !starts_repeat(rest) => respelled.push_str(r"\{"),
            _ => respelled.push(next),
        }
    }
    Some(respelled)
}

fn starts_repeat(after_brace: &str) -> bool {
    after_brace.starts_with(|c: char| c.is_ascii_digit())
        && after_brace.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with('}')
}

/// Takes the text after a backslash, and returns the text after the escape.
fn escape<'a>(text: &'a str, is_in_class: bool, respelled: &mut String) -> Option<&'a str> {
    let letter = text.chars().next()?;
    let length = if text.starts_with("x{") { text.find('}')? + 1 } else { letter.len_utf8() };
    match letter {
        '<' | '>' => respelled.push(letter),
        's' if is_in_class => respelled.push_str(SPACES),
        's' => respelled.extend(["[", SPACES, "]"]),
        'S' if !is_in_class => respelled.extend(["[^", SPACES, "]"]),
        _ => respelled.extend(["\\", &text[..length]]),
    }
    Some(&text[length..])
}

/// Takes the text after a `[`, and returns the text after its `]`. Go has no nested classes or set operators.
fn class<'a>(text: &'a str, respelled: &mut String) -> Option<&'a str> {
    let mut rest = text.strip_prefix('^').unwrap_or(text);
    respelled.push_str(if rest.len() < text.len() { "[^" } else { "[" });
    let (mut is_first, mut follows_class) = (true, false);
    loop {
        let next = rest.chars().next()?;
        let after = &rest[next.len_utf8()..];
        rest = match next {
            ']' if !is_first => {
                respelled.push(']');
                return Some(after);
            }
            '\\' => escape(after, true, respelled)?,
            '[' if after.starts_with(':') => {
                let (name, after) = rest.split_at(rest.find(":]")? + 2);
                respelled.push_str(name);
                after
            }
            _ => {
                let is_special =
                    matches!(next, '[' | ']' | '&' | '~') || (next == '-' && follows_class);
                respelled.extend(is_special.then_some('\\').into_iter().chain([next]));
                after
            }
        };
        is_first = false;
        follows_class = next == '\\' && after.starts_with(['d', 'D', 's', 'S', 'w', 'W']);
    }
}
