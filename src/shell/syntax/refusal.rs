//! Whether what the parser refuses is a fault of the script.

use std::ops::Range;

use super::mask::ends_word;
use super::parse::Lowering;
use super::tree::{Form, Statement};
use crate::shell::flags::is_listed;
use crate::shell::{Dialect, SyntaxError};

/// The reserved words with which no command starts.
const CLOSING_WORDS: &str = "then else elif fi do done in esac }";
const OPENING_WORDS: &str = "if for while until case { [[ !";
/// The parser and bash read these in different ways. Since bash 5.3, `${ ` starts a substitution.
const DISPUTED_FORMS: [&str; 4] = ["${ ", "${\n", "! !", "[[ ]]"];

impl Lowering<'_> {
    /// A shell runs its script line by line, up to the first line that it cannot parse.
    pub fn end_at_fault(&self, statements: &mut Vec<Statement>, span: Range<usize>, message: &str) {
        let line_start = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        statements.retain(|statement| statement.span.end <= line_start);

        let start = statements.last().map_or(0, |last| last.span.end);
        let unread = &self.bytes[start..];
        let is_fault = self.is_proven(&span) && self.is_shells_too(&span, message);
        let error = is_fault.then(|| {
            // Where the text ends too early, the place to look is where the statement starts.
            let is_unclosed =
                message.starts_with("expected '") && span.end >= self.text.trim_end().len();
            let first = self.skip_blanks(start);
            let first_line = self.text[first..].find('\n').map_or(self.text.len(), |at| first + at);
            let span = if is_unclosed || span.is_empty() { first..first_line } else { span };

            let message = message.trim_start_matches("syntax error: ").into();
            SyntaxError { at: self.at(&span), message, dialect: self.dialect }
        });

        let form = Form::Unreadable(unread.into(), error);
        statements.push(Statement { form, span: start..self.bytes.len() });
    }

    /// Unknown text can bring a keyword where a command may start, and a quote anywhere.
    fn is_proven(&self, fault: &Range<usize>) -> bool {
        let lines = self.bytes.split_inclusive(|byte| byte.is(b'\n'));
        let mut line_start = 0;
        for line in lines {
            let is_at_fault = line_start <= fault.end && fault.start < line_start + line.len();
            line_start += line.len();

            let mut before = b';';
            for byte in line.iter().filter(|byte| !byte.value.is_ascii_whitespace()) {
                if byte.is_hole() && (is_at_fault || b";&|".contains(&before)) {
                    return false;
                }
                before = byte.value;
            }
        }
        self.dialect != Dialect::Other
    }

    /// The parser reserves more words than the shells do, and is stricter than they are elsewhere.
    fn is_shells_too(&self, fault: &Range<usize>, message: &str) -> bool {
        let (earlier, rest) = self.text.split_at(fault.start);
        let before = earlier.rsplit('\n').next().unwrap_or(earlier);
        let rest = rest.split('\n').next().unwrap_or(rest);
        let line = [before, rest].concat();
        if has_plain_keyword(&line, is_reserved)
            || earlier.lines().any(|line| has_plain_keyword(line, |word| word == "{"))
            || DISPUTED_FORMS.iter().any(|form| self.text.contains(form))
        {
            return false;
        }

        let word =
            rest.split(|next| u8::try_from(next).is_ok_and(ends_word)).next().unwrap_or(rest);
        let is_in_dash = self.dialect == Dialect::Dash;
        let has_test = line.contains("[[") || line.contains("]]");

        match message.trim_start_matches("syntax error: ") {
            text if text.starts_with("dash") => true,
            // For dash, `[[` is a command like any other.
            text if is_in_dash && (has_test || text.contains("conditional")) => false,
            // To the shells, a `$((` that is no arithmetic starts a command.
            _ if line.contains("$((") => false,
            // bash lets the `)` of a substitution end the heredoc in it.
            text if text.starts_with("unterminated") && rest.contains("<<") => false,
            _ if word == "]]" => false,
            _ if word.starts_with(['"', '\'', '`', '$']) => true,
            "expected command after !" => {
                is_in_dash || (is_listed(CLOSING_WORDS, word) && before.contains('!'))
            }
            "expected variable name in for loop" => is_in_dash,
            _ if word.is_empty() || word.starts_with('#') => true,
            "expected word" => false,
            "expected 'do'" => word != "{" && word != "in",
            text if text.starts_with("expected command") => {
                let starts_command =
                    before.bytes().last().is_none_or(|last| ends_word(last) && last != b')');
                is_listed(CLOSING_WORDS, word) && starts_command && !self.has_split_word()
            }
            _ => true,
        }
    }

    /// The parser does not join a reserved word that goes on in the next line.
    fn has_split_word(&self) -> bool {
        let is_letter = |next: char| next.is_ascii_lowercase();
        let mut sides = self.text.split("\\\n").zip(self.text.split("\\\n").skip(1));
        sides.any(|(first, second)| first.ends_with(is_letter) && second.starts_with(is_letter))
    }
}

fn is_reserved(word: &str) -> bool {
    is_listed(OPENING_WORDS, word) || is_listed(CLOSING_WORDS, word)
}

/// Whether a reserved word follows an assignment, or is among the values of a `for`. The shells
/// reserve it only where a command starts:
/// <https://www.gnu.org/software/bash/manual/html_node/Reserved-Words.html>.
fn has_plain_keyword(line: &str, is_keyword: fn(&str) -> bool) -> bool {
    line.split([';', '&', '|']).any(|command| {
        let mut words = command.split_ascii_whitespace();
        match words.find(|word| *word == "for" || word.contains('=')) {
            Some("for") => words.any(|word| is_listed("{ } [[", word)),
            _ => words.any(is_keyword),
        }
    })
}
