//! The wording of an ignore comment: `orderlint: ignore[code, ...] reason`.

use std::ops::Range;

use indexmap::IndexSet;

use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::{SourceFile, Span};

pub const NAME: &str = "orderlint";
const FORM: &str = "write `# orderlint: ignore[CODE, ...] reason`";
/// What other linters call it.
const SYNONYMS: [&str; 6] = ["ignore", "disable", "allow", "skip", "noqa", "nolint"];

#[derive(Default)]
pub struct Wording {
    pub entries: Vec<Entry>,
    pub mistakes: Vec<Diagnostic>,
}

/// One item of the list: `code`, or `code(word)`.
pub struct Entry {
    pub code: Code,
    /// It then silences only the findings whose message has this word.
    pub word: Option<String>,
    pub span: Span,
}

impl Entry {
    pub fn fits(&self, finding: &Diagnostic) -> bool {
        self.word.as_ref().is_none_or(|word| words_of(finding).any(|own| own == word))
    }
}

/// The entries that silence a finding and perhaps no other of its code, the likeliest first.
pub fn narrow_ignores(finding: &Diagnostic) -> Vec<String> {
    let mut words: Vec<&str> = words_of(finding).collect::<IndexSet<_>>().into_iter().collect();
    let is_name = |word: &str| {
        word.contains(['.', '/', '_'])
            || ['"', '`'].iter().any(|quote| finding.message.contains(&format!("{quote}{word}")))
    };
    words.sort_by_cached_key(|word| !is_name(word));
    words.iter().map(|word| format!("{}({word})", finding.code)).collect()
}

fn words_of(finding: &Diagnostic) -> impl Iterator<Item = &str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_-./~".contains(character);
    let words = finding.message.split(move |character| !is_in_word(character));
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty())
}

/// The complaint about a directive in a string, where it is no comment.
pub fn in_string(file: &SourceFile, string: Span) -> Option<Wording> {
    let text = &file.text[string.range()];
    let (at, _) = text.match_indices(NAME).next()?;
    list_of_codes(&text[at + NAME.len()..])?;

    let start = string.range().start + at;
    let span = file.span(start..start + text[at..].find(']')? + 1);
    let message = "this is in a quoted string, not in a comment, so it silences nothing";
    let help = if file.has_extension("json") {
        "JSON has no comments; use `levels` or `exclude` in .orderlint.toml"
    } else {
        "put the comment on the line above the argument"
    };
    let mistake = Diagnostic::new(Code::UnusedIgnore, span, message).help(help);
    Some(Wording { entries: Vec::new(), mistakes: vec![mistake] })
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
        Some(Wording { entries: Vec::new(), mistakes: vec![mistake.help(FORM)] })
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
    for entry in names.filter(|entry| !entry.is_empty()) {
        let narrowed = entry.strip_suffix(')').and_then(|entry| entry.split_once('('));
        let (name, word) = narrowed.map_or((entry, None), |(name, word)| (name, Some(word.into())));
        match name.parse::<Code>() {
            Ok(code) => wording.entries.push(Entry { code, word, span: span_of(entry) }),
            Err(error) => {
                let unknown = Diagnostic::new(Code::UnusedIgnore, span_of(name), error.to_string());
                wording.mistakes.push(unknown);
            }
        }
    }

    if wording.entries.is_empty() && wording.mistakes.is_empty() {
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
