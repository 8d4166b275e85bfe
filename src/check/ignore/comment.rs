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
    let text = file.text.get(comment.range())?.trim_end();
    let span_of = |part: &str| file.span(range_in(&file.text, part));
    let body = match text.strip_prefix("/*") {
        Some(body) => body.trim_start_matches(|c: char| c == '*' || c.is_whitespace()),
        None => text.trim_start_matches(['#', '/']).trim_start(),
    };
    let (name, rest) =
        body.split_at_checked(NAME.len()).filter(|(name, _)| name.eq_ignore_ascii_case(NAME))?;
    let mistake = |message: &str| {
        let mistakes = vec![Diagnostic::new(Code::UnusedIgnore, span_of(text), message).help(FORM)];
        Wording { mistakes, ..Wording::default() }
    };
    let directive = rest.trim_start().strip_prefix(':').filter(|_| name == NAME);
    let argument = directive
        .and_then(|directive| directive.trim_start().strip_prefix("ignore"))
        .map(str::trim_start);
    let Some((list, _)) = argument.and_then(|argument| argument.strip_prefix('[')?.split_once(']'))
    else {
        return is_an_attempt(rest)
            .then(|| mistake("this comment is malformed, so it silences nothing"));
    };
    let mut wording = Wording::default();
    for name in list.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty())
    {
        match name.parse::<Code>() {
            Ok(code) => wording.codes.push((code, span_of(name))),
            Err(error) => {
                let message = error.to_string();
                wording.mistakes.push(Diagnostic::new(Code::UnusedIgnore, span_of(name), message))
            }
        }
    }
    let is_empty = wording.codes.is_empty() && wording.mistakes.is_empty();
    Some(if is_empty {
        mistake("this comment names no code, so it silences nothing")
    } else {
        wording
    })
}

/// Tells a directive that went wrong from a sentence that starts with our name, which `rest` follows.
fn is_an_attempt(rest: &str) -> bool {
    let is_joined = rest.starts_with('-') || rest.trim_start().starts_with(':');
    let rest = rest.trim_start_matches([':', '-', ' ', '\t']);
    let (word, after) =
        rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let is_known = nearest(word, SYNONYMS).is_some_and(|near| near.is_clear);
    (is_joined && is_known) || word == "ignore" || (!word.is_empty() && after.starts_with('['))
}

fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
