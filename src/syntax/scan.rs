//! The one scanner of HCL, for the parser, for error recovery and for the editor. It takes any
//! text: what is wrong becomes a token too, and it is for the parser to refuse it.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem};

use super::token::{
    Token, TokenKind, Unclosed, is_name, is_name_byte, is_name_character, outermost,
};
use crate::limits;

#[derive(Default)]
pub struct Scan {
    pub(super) tokens: Vec<Token>,
    /// A comment to the end of a line does not include the line end.
    pub comments: Vec<Range<usize>>,
    /// Where strings are first nested past the limit.
    pub(super) too_deep: Option<usize>,
}

impl Scan {
    /// Scans a file or an expression.
    pub fn of_code(text: &str) -> Self {
        Scanner::new(text).all_code()
    }

    /// Scans half-typed JSON, which to a scanner is HCL whose strings have no sequences.
    pub fn of_json(text: &str) -> Self {
        Scanner { has_sequences: false, ..Scanner::new(text) }.all_code()
    }

    /// Scans a template file. The outermost tokens are its sequences.
    pub(super) fn of_template(text: &str) -> Self {
        let mut scanner = Scanner::new(text);
        while scanner.at < text.len() {
            if !scanner.template_line() {
                scanner.leave_unclosed_sequence();
            }
        }
        scanner.found
    }

    /// The tokens that lie in no string or heredoc.
    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        outermost(&self.tokens).map(|(_, token)| token)
    }
}

/// The methods that return a `bool` say whether they found the end of what they scan.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    found: Scan,
    has_sequences: bool,
    /// How many sequences are open.
    depth: usize,
    /// Looking for an end that is missing may read all the rest, which is then read again.
    rescan_bytes_left: usize,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            found: Scan::default(),
            has_sequences: true,
            depth: 0,
            rescan_bytes_left: limits::RESCAN_BYTES,
        }
    }

    fn all_code(mut self) -> Scan {
        // Templates have about one token in six bytes.
        self.found.tokens.reserve(self.text.len() / 5);
        self.code();
        self.found
    }

    /// Scans to the end of the text, or up to the brace that closes the open sequence.
    fn code(&mut self) -> bool {
        let mut open_braces = 0_usize;
        loop {
            self.at += count(self.rest(), |byte| byte == b' ' || byte == b'\t');

            let is_whole = match self.rest() {
                [] => return false,
                [b'}', ..] | [b'~', b'}', ..] if self.depth > 0 && open_braces == 0 => return true,
                [b'"', ..] => self.quoted(),
                [b'<', b'<', ..] if self.heredoc_marker().is_some() => self.heredoc(),
                [b'#', ..] | [b'/', b'/', ..] => self.line_comment(),
                [b'/', b'*', ..] => self.block_comment(),
                _ => {
                    let (kind, length) = self.simple_token();
                    match kind {
                        TokenKind::Mark(b'{') => open_braces += 1,
                        TokenKind::Mark(b'}') => open_braces = open_braces.saturating_sub(1),
                        _ => {}
                    }
                    self.found.tokens.push(Token::new(kind, self.at..self.at + length));
                    self.at += length;
                    true
                }
            };

            // It is for the outermost string to decide where to go on.
            if !is_whole && self.depth > 0 {
                return false;
            }
        }
    }

    /// The kind and length of the next token, which holds no text or other tokens.
    fn simple_token(&self) -> (TokenKind, usize) {
        match self.rest() {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Name, self.name_length(self.at)),
            [b'\n', ..] => (TokenKind::LineEnd, 1),
            [b'\r', b'\n', ..] => (TokenKind::LineEnd, 2),
            number @ [b'0'..=b'9', ..] => (TokenKind::Number, number_length(number)),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => {
                (TokenKind::Operator, 2)
            }
            [b'=', b'>', ..] => (TokenKind::Arrow, 2),
            [b':', b':', ..] => (TokenKind::Colons, 2),
            [b'.', b'.', b'.', ..] => (TokenKind::Ellipsis, 3),
            [byte, ..] if byte.is_ascii() => (TokenKind::Mark(*byte), 1),
            _ => {
                let character = &self.text[self.at..self.text.ceil_char_boundary(self.at + 1)];
                if is_name(character) {
                    return (TokenKind::Name, self.name_length(self.at));
                }
                (TokenKind::Stray, character.len())
            }
        }
    }

    fn name_length(&self, start: usize) -> usize {
        let bytes = &self.text.as_bytes()[start..];
        let ascii = count(bytes, is_name_byte);
        if bytes.get(ascii).is_none_or(u8::is_ascii) {
            return ascii;
        }

        let rest = &self.text[start..];
        rest.find(|character| !is_name_character(character)).unwrap_or(rest.len())
    }

    fn line_comment(&mut self) -> bool {
        let end = self.line_end(self.at);
        self.found.comments.push(self.at..end);
        self.at = end;
        true
    }

    fn block_comment(&mut self) -> bool {
        let start = self.at;
        let Some(length) = memmem::find(&self.rest()[2..], b"*/") else {
            let index = self.open(TokenKind::Stray);
            return self.give_up(index, Unclosed::Comment, |_| start + 2);
        };

        self.at += length + 4;
        self.found.comments.push(start..self.at);
        true
    }

    fn quoted(&mut self) -> bool {
        let start = self.at;
        let index = self.open(TokenKind::Quoted);
        self.at += 1;

        loop {
            let is_text = |byte| !matches!(byte, b'"' | b'\\' | b'$' | b'%' | b'\n');
            self.at += count(self.rest(), is_text);

            match self.rest() {
                [b'"', ..] => return self.close(index, self.at + 1),
                [b'\\', b'"' | b'\\', ..] => self.at += 2,
                [] | [b'\n', ..] => break,
                _ if self.text_or_sequence() => {}
                _ => break,
            }
        }
        self.give_up(index, Unclosed::Quoted, |scanner| scanner.line_end(start))
    }

    /// The marker of the heredoc that starts here, and where its first line starts.
    fn heredoc_marker(&self) -> Option<(&'a str, usize)> {
        let start = self.at + if self.rest().starts_with(b"<<-") { 3 } else { 2 };
        let end = start + self.name_length(start);

        let line_end = match &self.text.as_bytes()[end..] {
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        let marker = &self.text[start..end];
        if is_name(marker) { Some((marker, end + line_end)) } else { None }
    }

    fn heredoc(&mut self) -> bool {
        let Some((marker, first_line)) = self.heredoc_marker() else { return false };
        let start = self.at;
        let index = self.open(TokenKind::Heredoc);

        self.at = first_line;
        while self.at < self.text.len() {
            if let Some(end) = self.closing_marker(self.at, marker) {
                self.close(index, end);
                self.at = self.line_end(end);
                return true;
            }
            if !self.template_line() {
                break;
            }
        }

        // If a sequence has run over the marker, that is where to go on. Without a marker, the
        // text may well be code, so it is scanned as that.
        self.give_up(index, Unclosed::Heredoc, |scanner| {
            let line_ends = memchr::memchr_iter(b'\n', &scanner.text.as_bytes()[start..]);
            let mut lines = line_ends.map(|at| start + at + 1);
            let closing = lines.find_map(|line| scanner.closing_marker(line, marker));
            closing.unwrap_or_else(|| scanner.line_end(start))
        })
    }

    /// Where the marker ends, if the line that starts at `line` has nothing else.
    fn closing_marker(&self, line: usize, marker: &str) -> Option<usize> {
        let is_space = |character: char| character != '\n' && character.is_whitespace();
        let indent = count(&self.text.as_bytes()[line..], |byte| byte == b' ');
        let after = self.text[line + indent..].trim_start_matches(is_space).strip_prefix(marker)?;

        match after.trim_start_matches(is_space).as_bytes() {
            [] | [b'\n', ..] => Some(self.text.len() - after.len()),
            _ => None,
        }
    }

    /// Scans the text of a heredoc or a template file, through the next line end.
    fn template_line(&mut self) -> bool {
        while let Some(length) = memchr3(b'$', b'%', b'\n', self.rest()) {
            self.at += length;
            if self.rest()[0] == b'\n' {
                self.at += 1;
                return true;
            }
            if !self.text_or_sequence() {
                return false;
            }
        }

        self.at = self.text.len();
        true
    }

    /// Passes a sequence if one starts here, and otherwise a byte or an escaped `$${`.
    fn text_or_sequence(&mut self) -> bool {
        match self.rest() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.at += 3,
            [b'$' | b'%', b'{', ..] if self.has_sequences => return self.sequence(),
            _ => self.at += 1,
        }
        true
    }

    fn sequence(&mut self) -> bool {
        if self.depth >= limits::NESTING {
            self.found.too_deep.get_or_insert(self.at);
            return false;
        }

        let index = self.open(TokenKind::Sequence);
        self.at += if self.rest()[2..].starts_with(b"~") { 3 } else { 2 };

        self.depth += 1;
        let is_closed = self.code();
        self.depth -= 1;

        is_closed && self.close(index, self.at + if self.rest()[0] == b'~' { 2 } else { 1 })
    }

    /// Starts a token that others may lie inside. Until it is closed, it has no end.
    fn open(&mut self, kind: TokenKind) -> usize {
        self.found.tokens.push(Token::new(kind, self.at..u32::MAX as usize));
        self.found.tokens.len() - 1
    }

    fn close(&mut self, index: usize, end: usize) -> bool {
        let inner = self.found.tokens.len() - index - 1;
        let token = &mut self.found.tokens[index];
        token.end = end as u32;
        token.inner = inner as u32;

        self.at = end;
        true
    }

    /// Makes the token at `index` an unclosed one, and goes back to its likely end. If a sequence
    /// in it runs past that end, the sequence is at fault, and is kept as its one inner token.
    fn give_up(&mut self, index: usize, what: Unclosed, end: impl Fn(&Self) -> usize) -> bool {
        if self.depth > 0 {
            return false;
        }

        let start = self.found.tokens[index].range().start;
        self.rescan_bytes_left = self.rescan_bytes_left.saturating_sub(self.text.len() - start);
        let end = if self.rescan_bytes_left > 0 { end(self) } else { self.text.len() };

        let runs_over = |token: &Token| token.range().start < end && token.range().end > end;
        let sequence = self.found.tokens.drain(index + 1..).find(runs_over);
        self.found.tokens.extend(sequence.map(unclosed_sequence));
        while self.found.comments.pop_if(|comment| comment.start > start).is_some() {}

        self.found.tokens[index].kind = TokenKind::Unclosed(what);
        self.close(index, end);
        false
    }

    /// Ends the scan of a template file at its first sequence that has no end.
    fn leave_unclosed_sequence(&mut self) {
        let tokens = &mut self.found.tokens;
        if let Some(index) = tokens.iter().position(|token| token.end == u32::MAX) {
            tokens.truncate(index + 1);
            tokens[index] = unclosed_sequence(tokens[index]);
        }
        self.at = self.text.len();
    }

    /// Where the line that holds `at` ends, before its `\n` or `\r\n`.
    fn line_end(&self, at: usize) -> usize {
        let rest = &self.text.as_bytes()[at..];
        match memchr(b'\n', rest) {
            Some(length) => at + length - usize::from(rest[..length].ends_with(b"\r")),
            None => self.text.len(),
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

fn unclosed_sequence(sequence: Token) -> Token {
    let start = sequence.range().start;
    Token::new(TokenKind::Unclosed(Unclosed::Sequence), start..start + 2)
}

/// To Terraform, digits, dots and exponents in any order are one number if they end in a digit.
fn number_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += count(&bytes[length..], |byte| byte.is_ascii_digit());

        let dots = count(&bytes[length..], |byte| byte == b'.');
        length += match bytes[length + dots..] {
            [b'0'..=b'9', ..] => dots,
            [b'e' | b'E', b'0'..=b'9', ..] => dots + 1,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => dots + 2,
            _ => return length,
        };
    }
}

/// How many bytes at the start pass `test`.
fn count(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}
