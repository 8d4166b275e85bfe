//! Syntax errors, and their wording.

use std::ops::Range;

use super::is_name_character;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::limits;
use crate::source::{SourceFile, Span};

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub help: Option<&'static str>,
    /// The text may be valid, but it is past one of our limits.
    pub is_limit: bool,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, is_limit: false }
    }
}

impl From<SyntaxError> for Diagnostic {
    fn from(error: SyntaxError) -> Self {
        let code = if error.is_limit { Code::LimitExceeded } else { Code::SyntaxError };
        Diagnostic {
            help: error.help.map(String::from),
            ..Diagnostic::new(code, error.span, error.message)
        }
    }
}

/// A `SyntaxError` whose text has no place in a file yet.
pub(super) struct Problem {
    range: Range<usize>,
    message: String,
    help: Option<&'static str>,
    is_limit: bool,
}

impl Problem {
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: None, is_limit: false }
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub fn limit(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(range, message).help("move the inner part to a local") }
    }

    pub fn too_deep(at: usize) -> Self {
        Self::limit(at..at + 1, format!("this is nested more than {} levels deep", limits::NESTING))
    }

    pub fn too_long(at: usize) -> Self {
        Self::limit(
            at..at,
            format!("the text has more than {} names, values and brackets", limits::TOKENS),
        )
        .help("split it into several files")
    }

    pub fn set_twice(text: &str, name: Range<usize>) -> Self {
        Self::new(name.clone(), format!("`{}` is set twice in this block", &text[name]))
    }

    /// The parser saw the masked copy, so only its position and the kind of its error carry over.
    pub fn from_parser(text: &str, error: &hcl::edit::parser::Error) -> Self {
        let at = text.floor_char_boundary(error.location().offset());
        let (range, found) = token_at(text, at);
        match error.message() {
            said if said.contains("nesting depth") => Self { range, ..Self::too_deep(at) },
            said if said.contains("binary operation") => {
                Self::limit(range, "over 128 operators are chained here")
            }
            said if said.contains("redefined attribute") => Self::set_twice(text, range),
            said if said.contains("invalid expression") => {
                let problem = Self::new(range, format!("expected a value, found {found}"));
                if text[at..].starts_with(['\'', '“', '”', '‘', '’']) {
                    return problem.help("strings go in straight double quotes");
                }
                problem
            }
            said if said.contains("invalid structure") => {
                Self::new(range, format!("expected `=` or `{{`, found {found}"))
            }
            said if said.contains("newline") => {
                Self::new(range, format!("expected the end of the line, found {found}"))
            }
            said if said.ends_with("expected `:`") => {
                Self::new(range, format!("expected `:`, found {found}"))
            }
            said if said.contains("`]`") || said.contains("`)`") => {
                Self::new(range, format!("did not expect {found} here"))
                    .help("is a comma or a closing bracket missing before it?")
            }
            _ => Self::new(range, format!("did not expect {found} here")),
        }
    }

    pub fn located(self, locate: impl Fn(Range<usize>) -> Span) -> SyntaxError {
        SyntaxError {
            span: locate(self.range),
            message: self.message,
            help: self.help,
            is_limit: self.is_limit,
        }
    }
}

/// The token at an offset, and words for it. Names and strings are not quoted, as they may be secret values.
pub(super) fn token_at(text: &str, at: usize) -> (Range<usize>, String) {
    let rest = text.get(at..).unwrap_or_default();
    let (length, words) = match rest.chars().next() {
        None => (0, "the end of the file".into()),
        Some('\r') if !rest.starts_with("\r\n") => {
            (1, "a carriage return without a line feed".into())
        }
        Some('\n' | '\r') => (0, "the end of the line".into()),
        Some('"') => (1, "a string".into()),
        Some(first) if first.is_alphanumeric() || first == '_' => {
            let words = if first.is_ascii_digit() { "a number" } else { "a name" };
            (rest.find(|c| !is_name_character(c)).unwrap_or(rest.len()), words.into())
        }
        Some(first) if first.is_ascii_graphic() => (1, format!("`{first}`")),
        Some(first) => {
            (first.len_utf8(), format!("{} (U+{:04X})", stray_name(first), first as u32))
        }
    };
    (at..at + length, words)
}

/// Text that is pasted from a web page or a chat brings these, and they look like what they stand for.
fn stray_name(character: char) -> &'static str {
    match character {
        '\u{a0}' | '\u{202f}' => "a no-break space",
        '\u{200b}'..='\u{200d}' | '\u{2060}' => "an invisible character",
        '\u{feff}' => "a byte order mark",
        '“' | '”' | '‘' | '’' => "a curly quote",
        '–' | '—' => "a long dash",
        _ => "a stray character",
    }
}

/// A warning, as Terraform accepts the file: it too takes all that follows for a comment.
pub fn runaway_comment(file: &SourceFile, comments: &[Span]) -> Option<Diagnostic> {
    let span = comments.iter().find_map(|comment| {
        let text = file.text[comment.range()].trim_end();
        let at = comment.start as usize + text.find('\r').filter(|_| !text.starts_with("/*"))?;
        Some(file.span(at..at + 1))
    })?;
    let message = "a carriage return without a line feed ends no comment, so Terraform ignores the text after it";
    let found = Diagnostic::new(Code::SyntaxError, span, message)
        .help("save the file with LF or CRLF line ends");
    Some(Diagnostic { severity: Severity::Warning, ..found })
}

pub(super) fn check_encoding(
    file: &SourceFile,
    is_excused: impl Fn(usize) -> bool,
) -> Result<(), SyntaxError> {
    let (range, message) = match file.invalid.iter().find(|&&at| !is_excused(at)) {
        _ if file.is_utf16 => (0..0, "the file is saved as UTF-16, and Terraform reads only UTF-8"),
        Some(&at) => (at..at + 1, "this byte is not UTF-8, the only encoding that Terraform reads"),
        None => return Ok(()),
    };
    Err(SyntaxError {
        help: Some("save the file as UTF-8"),
        ..SyntaxError::new(file.span(range), message)
    })
}
