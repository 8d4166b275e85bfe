//! Syntax errors, and the words for what was found in place of what was expected.

use super::is_name_character;
use crate::diagnostic::{Code, Diagnostic, Severity, words};
use crate::limits;
use crate::source::{SourceFile, Span};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub help: Option<&'static str>,
    /// The text may be valid, but it is past one of our limits.
    pub is_limit: bool,
    /// If `message` quotes some of the text, the same without that.
    discreet_message: Option<Box<str>>,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, is_limit: false, discreet_message: None }
    }

    /// An error whose `message` quotes some of the text, and what to say where that is a secret.
    pub fn quoting(span: Span, message: String, discreet_message: &str) -> Self {
        Self { discreet_message: Some(discreet_message.into()), ..Self::new(span, message) }
    }

    pub fn set_twice(name: &str, span: Span) -> Self {
        let message = format!("`{}` is set twice in this block", words::clip(name));
        Self::quoting(span, message, "this name is set twice").help("remove one of them")
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    /// The error without a character of the text that it is about.
    pub fn discreet(mut self) -> Self {
        if let Some(message) = self.discreet_message.take() {
            self.message = message.into();
        }
        self
    }

    pub(super) fn limit(span: Span, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(span, message).help("move the inner part to a local") }
    }

    pub(super) fn too_deep(span: Span) -> Self {
        Self::limit(span, format!("this is nested more than {} levels deep", limits::NESTING))
    }

    pub(super) fn too_long(span: Span) -> Self {
        let most = limits::TOKENS;
        Self::limit(span, format!("the text has more than {most} names, values and brackets"))
            .help("split it into several files")
    }
}

impl From<SyntaxError> for Diagnostic {
    fn from(error: SyntaxError) -> Self {
        let code = if error.is_limit { Code::LimitExceeded } else { Code::SyntaxError };
        let help = error.help.map(String::from);
        Diagnostic { help, ..Diagnostic::new(code, error.span, error.message) }
    }
}

/// What a text starts with, for a message.
pub(super) enum Sighting {
    /// Words that show nothing of a secret. Names and strings get only these.
    Kind(String),
    /// Words that quote a character.
    Character(String),
}

impl Sighting {
    /// Also returns its length.
    pub fn at_start_of(text: &str) -> (Self, usize) {
        let kind = |words: &str, length| (Self::Kind(words.into()), length);
        let Some(first) = text.chars().next() else { return kind("the end of the file", 0) };
        let word = text.find(|character| !is_name_character(character)).unwrap_or(text.len());

        let number = u32::from(first);
        if let Some(name) = lookalike(first) {
            return kind(&format!("{name} (U+{number:04X})"), first.len_utf8());
        }

        match first {
            '\r' if !text.starts_with("\r\n") => kind("a carriage return without a line feed", 1),
            '\n' | '\r' => kind("the end of the line", 0),
            '"' => kind("a string", 1),
            '0'..='9' => kind("a number", word),
            _ if word > 0 && first != '-' => kind("a name", word),
            _ if first.is_ascii_graphic() => (Self::Character(format!("`{first}`")), 1),
            _ => (Self::Character(format!("a stray character (U+{number:04X})")), first.len_utf8()),
        }
    }
}

/// Text that is pasted from a web page or a chat brings these, and they look like what they stand
/// for.
fn lookalike(character: char) -> Option<&'static str> {
    match character {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '\u{200b}'..='\u{200d}' | '\u{2060}' => Some("an invisible character"),
        '\u{feff}' => Some("a byte order mark"),
        '“' | '”' | '‘' | '’' => Some("a curly quote"),
        '–' | '—' => Some("a long dash"),
        _ => None,
    }
}

/// A warning, as Terraform accepts the file: it too takes all that follows for a comment.
pub fn runaway_comment(file: &SourceFile, comments: &[Span]) -> Option<Diagnostic> {
    for comment in comments {
        let text = file.text[comment.range()].trim_end();
        if text.starts_with("/*") {
            continue;
        }
        let Some(offset) = memchr::memchr(b'\r', text.as_bytes()) else { continue };

        let at = comment.range().start + offset;
        let message = "a carriage return without a line feed ends no comment, \
                       so Terraform ignores the text after it";
        let found = Diagnostic::new(Code::SyntaxError, file.span(at..at + 1), message)
            .help("save the file with LF or CRLF line ends");
        return Some(Diagnostic { severity: Severity::Warning, ..found });
    }
    None
}

/// Refuses a file that is not UTF-8, other than at the offsets that `is_excused` picks.
pub(super) fn check_encoding(
    file: &SourceFile,
    is_excused: impl Fn(usize) -> bool,
) -> Result<(), SyntaxError> {
    let refuse = |range, message| {
        Err(SyntaxError::new(file.span(range), message).help("save the file as UTF-8"))
    };

    if file.is_utf16 {
        return refuse(0..0, "the file is saved as UTF-16, and Terraform reads only UTF-8");
    }
    if let Some(&at) = file.invalid.iter().find(|&&at| !is_excused(at)) {
        return refuse(
            at..at + 1,
            "this byte is not UTF-8, the only encoding that Terraform reads",
        );
    }
    Ok(())
}
