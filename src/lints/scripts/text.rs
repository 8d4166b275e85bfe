//! `script-syntax` and `doubled-dollar`: text that the shell does not read as it was meant.

use super::Subject;
use crate::diagnostic::{Code, Diagnostic};
use crate::shell::Reason;
use crate::source::Span;

/// A heredoc keeps the line ends of its file, and so does `file()`.
pub fn carriage_returns(subject: &Subject) -> Option<Diagnostic> {
    let text = subject.text.strings().next()?;
    let end = text.find("\r\n")?;
    let is_first_line = !text[..end].contains('\n');

    // Further down, an escape in a quoted string may have put it there on purpose.
    let written = subject.build.template.sources().text(subject.span(&(end..end + 1)));
    let is_line_end = &*written == "\r" || (is_first_line && !written.contains("\\r"));
    if !is_line_end || !is_own_shell_text(subject) {
        return None;
    }

    let word = text[..end].trim_end().rsplit([' ', '\t', '\n', '\u{feff}']).next()?;
    let word_end = text[..end].trim_end().len();
    let at = if word.is_empty() { end..end + 1 } else { word_end - word.len()..word_end };

    // It is one fault for all the scripts of a file.
    let mut warning = subject.warning(Code::ScriptSyntax, &at, "");
    warning.message = "script text has Windows line ends, which a Unix shell does not take".into();
    let file = Span::new(warning.span.file, 0..0);
    Some(warning.about(file).label("a carriage return becomes part of this word").help(
        "save the file with LF line ends; `* text=auto eol=lf` in .gitattributes keeps git from \
         converting them",
    ))
}

/// The catalogue's text is not what runs, and the hooks in it are checked by themselves.
fn is_own_shell_text(subject: &Subject) -> bool {
    let Subject { build, script, text, .. } = *subject;
    let mut unread = text.shell.script().unread.iter();
    !script.is_catalogued(build.template.tree())
        && script.is_surely_shell(build, text)
        && !unread.any(|part| part.reason == Reason::OtherLanguage && part.text.at.start == 0)
}
