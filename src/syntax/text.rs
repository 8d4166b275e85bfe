//! The text of a template: its escapes, and the white space that `~` and `<<-` take away.

use std::borrow::Cow;
use std::ops::Range;

use super::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Quoted,
    /// `<<NAME`
    Heredoc,
    /// `<<-NAME`
    Indented,
    File,
}

/// A template is a row of these.
pub(super) enum Piece<'a> {
    /// At most one line, because that is as far as `~` strips.
    Text(Range<usize>),
    /// A sequence, and the tokens in it.
    Sequence(Token, &'a [Token]),
}

/// What is wrong in a template's text, and at which offset in it.
pub(super) enum Flaw {
    Escape(usize),
    CarriageReturn(usize),
}

/// Takes from each text the white space that the `~` of a sequence beside it asks for.
pub(super) fn strip(source: &str, pieces: &mut [Piece], form: Form) {
    for index in 0..pieces.len() {
        let Piece::Sequence(sequence, _) = pieces[index] else { continue };
        let written = sequence.text(source);

        if written[2..].starts_with('~')
            && let Some(Piece::Text(before)) = pieces[..index].last_mut()
        {
            before.end = before.start + trim_end(&source[before.clone()], form).len();
        }
        if written.ends_with("~}")
            && let Some(Piece::Text(after)) = pieces.get_mut(index + 1)
        {
            after.start = after.end - trim_start(&source[after.clone()], form).len();
        }
    }
}

/// Removes the indentation that all lines share. As in Terraform, this comes after stripping, blank
/// lines keep theirs, and a line that starts with a sequence has none.
pub(super) fn dedent(source: &str, pieces: &mut [Piece]) {
    let mut shared = usize::MAX;
    let mut indented = Vec::with_capacity(pieces.len());

    let mut starts_line = true;
    for piece in pieces {
        let Piece::Text(range) = piece else {
            if starts_line {
                return;
            }
            continue;
        };

        let text = &source[range.clone()];
        let ends_line = text.ends_with('\n');
        let indent = &text[..text.len() - text.trim_start().len()];
        let is_blank = ends_line && indent.len() == text.len();
        if starts_line && !is_blank {
            shared = shared.min(indent.chars().count());
            indented.push((indent, range));
        }
        starts_line = ends_line;
    }

    for (indent, range) in indented {
        range.start += indent.char_indices().nth(shared).map_or(indent.len(), |(at, _)| at);
    }
}

/// What some text of a template stands for.
pub(super) fn decode(raw: &str, form: Form) -> Result<Cow<'_, str>, Flaw> {
    let mut decoded = String::new();
    // Everything before this offset is in `decoded`.
    let mut done = 0;

    // The brace of `$${` is far rarer in a script than its dollar sign.
    for at in memchr::memchr3_iter(b'\\', b'{', b'\r', raw.as_bytes()) {
        if at < done {
            continue;
        }

        let before = &raw[done..at];
        let rest = &raw[at + 1..];
        match raw.as_bytes()[at] {
            b'\\' if form == Form::Quoted => {
                let (character, length) = escape(rest).ok_or(Flaw::Escape(at))?;
                decoded.push_str(before);
                decoded.push(character);
                done = at + 1 + length;
            }
            b'{' if before.ends_with("$$") || before.ends_with("%%") => {
                decoded.push_str(&before[..before.len() - 1]);
                done = at;
            }
            b'\r' if form != Form::File && !rest.starts_with('\n') => {
                return Err(Flaw::CarriageReturn(at));
            }
            _ => {}
        }
    }

    if done == 0 {
        return Ok(Cow::Borrowed(raw));
    }
    Ok(Cow::Owned(decoded + &raw[done..]))
}

/// The character that the escape after a backslash stands for, and the escape's length.
fn escape(rest: &str) -> Option<(char, usize)> {
    let hex = |digits: usize| {
        let text = rest.get(1..=digits)?;
        if !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        Some((char::from_u32(u32::from_str_radix(text, 16).ok()?)?, digits + 1))
    };

    match rest.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        same @ ('"' | '\\') => Some((same, 1)),
        'u' => hex(4),
        'U' => hex(8),
        _ => None,
    }
}

/// In quotes, white space may be written as an escape, and `~` strips that too.
fn trim_start(text: &str, form: Form) -> &str {
    let mut text = text.trim_start();
    while let Some(length) = escaped_space(text, form) {
        text = text[length..].trim_start();
    }
    text
}

fn trim_end(text: &str, form: Form) -> &str {
    let mut text = text.trim_end();
    while let Some(at) = text.rfind('\\') {
        let is_itself_escaped = (at - text[..at].trim_end_matches('\\').len()) % 2 == 1;
        if is_itself_escaped || escaped_space(&text[at..], form) != Some(text.len() - at) {
            break;
        }
        text = text[..at].trim_end();
    }
    text
}

/// The length of the escape that starts `text`, if it stands for white space.
fn escaped_space(text: &str, form: Form) -> Option<usize> {
    if form != Form::Quoted {
        return None;
    }
    let (character, length) = escape(text.strip_prefix('\\')?)?;
    if character.is_whitespace() { Some(1 + length) } else { None }
}
