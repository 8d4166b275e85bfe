//! The wording of an ignore comment: `orderlint: ignore[code, ...] reason`.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::{SourceFile, Span};

const NAME: &str = "orderlint";
const FORM: &str = "write `# orderlint: ignore[CODE, ...] reason`";
/// What other linters call it.
const SYNONYMS: [&str; 6] = ["ignore", "disable", "allow", "skip", "noqa", "nolint"];

#[derive(Default)]
pub struct Wording {
    /// Each with the place of its name.
    pub codes: Vec<(Code, Span)>,
    pub mistakes: Vec<Diagnostic>,
}

/// `None` for a comment that is not addressed to us.
pub fn read(file: &SourceFile, comment: Span) -> Option<Wording> {
    let text = file.text.get(comment.range())?;
    let body = match text.strip_prefix("/*") {
        Some(body) => body.trim_start_matches(|c: char| c == '*' || c.is_whitespace()),
        None => text.trim_start_matches(['#', '/']).trim_start(),
    };
    let (name, rest) = body.split_at_checked(NAME.len())?;
    if !name.eq_ignore_ascii_case(NAME) {
        return None;
    }

    let span_of = |part: &str| file.span(range_in(&file.text, part));
    let mistake = |message: &str| {
        let mistake = Diagnostic::new(Code::UnusedIgnore, span_of(text.trim_end()), message);
        Some(Wording { codes: Vec::new(), mistakes: vec![mistake.help(FORM)] })
    };
    let list = match list_of_codes(rest) {
        Some(list) if name == NAME => list,
        _ if is_an_attempt(rest) => {
            return mistake("this comment is malformed, so it silences nothing");
        }
        _ => return None,
    };

    let mut wording = Wording::default();
    let names = list.split(|c: char| c == ',' || c.is_whitespace());
    for name in names.filter(|name| !name.is_empty()) {
        match name.parse::<Code>() {
            Ok(code) => wording.codes.push((code, span_of(name))),
            Err(error) => {
                let unknown = Diagnostic::new(Code::UnusedIgnore, span_of(name), error.to_string());
                wording.mistakes.push(unknown);
            }
        }
    }

    if wording.codes.is_empty() && wording.mistakes.is_empty() {
        return mistake("this comment names no code, so it silences nothing");
    }
    Some(wording)
}

/// What stands between the brackets of `: ignore[...]`.
fn list_of_codes(mut rest: &str) -> Option<&str> {
    for word in [":", "ignore", "["] {
        rest = rest.trim_start().strip_prefix(word)?;
    }
    Some(rest.split_once(']')?.0)
}

/// Tells a directive that went wrong from a sentence that starts with our name. `rest` follows that
/// name.
fn is_an_attempt(rest: &str) -> bool {
    let is_joined = rest.starts_with('-') || rest.trim_start().starts_with(':');
    let rest = rest.trim_start_matches([':', '-', ' ', '\t']);
    let (word, after) =
        rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));

    let is_known = nearest(word, SYNONYMS).is_some_and(|near| near.is_clear);
    (is_joined && is_known) || word == "ignore" || (!word.is_empty() && after.starts_with('['))
}

/// `part` is a slice of `whole`.
fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
