//! A position in a list of tokens, and the errors that can be said of it.

use std::ops::Range;

use super::error::Sighting;
use super::token::{Token, TokenKind, Unclosed, outermost};
use super::{Placement, SyntaxError, is_name_character};
use crate::limits;
use crate::source::Span;

pub(super) type Parsed<T> = Result<T, SyntaxError>;

/// `body`, `value`, `template` and `mask` each add the methods that read their part of the grammar.
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    placement: Placement,
    /// The tokens that are left.
    pub tokens: &'a [Token],
    /// The offset at which they end.
    end: usize,
    /// How many brackets, blocks and sequences are open.
    pub depth: usize,
    /// The height of the tallest expression read since this was last reset.
    pub tallest: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, placement: Placement, tokens: &'a [Token], end: usize) -> Self {
        Self { text, placement, tokens, end, depth: 0, tallest: 0 }
    }

    /// Reads other tokens, which end at the offset `end`, and then comes back.
    pub fn aside<T>(
        &mut self,
        tokens: &'a [Token],
        end: usize,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let own_tokens = std::mem::replace(&mut self.tokens, tokens);
        let own_end = std::mem::replace(&mut self.end, end);

        let result = read(self);
        self.tokens = own_tokens;
        self.end = own_end;
        result
    }

    pub fn peek(&self) -> Token {
        match self.tokens.first() {
            Some(token) => *token,
            None => Token::new(TokenKind::End, self.end..self.end),
        }
    }

    /// Passes one token, with all that lies inside it.
    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        self.tokens = self.tokens.get(1 + token.inner as usize..).unwrap_or_default();
        token
    }

    /// The tokens inside the next one.
    pub fn inner_tokens(&self) -> &'a [Token] {
        self.tokens.get(1..=self.peek().inner as usize).unwrap_or_default()
    }

    pub fn take(&mut self, kind: TokenKind) -> Option<Token> {
        if self.peek().kind == kind { Some(self.advance()) } else { None }
    }

    pub fn expect(&mut self, kind: TokenKind, in_words: &str) -> Parsed<Token> {
        self.take(kind).ok_or_else(|| self.expected(in_words))
    }

    pub fn is_at(&self, word: &str) -> bool {
        self.peek().kind == TokenKind::Name && self.peek().text(self.text) == word
    }

    pub fn skip_line_ends(&mut self) {
        while self.take(TokenKind::LineEnd).is_some() {}
    }

    /// Goes one level deeper, at `opening`. Only a reader that succeeds needs to `leave` again.
    pub fn enter(&mut self, opening: Token) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let start = opening.range().start;
            return Err(SyntaxError::too_deep(self.span(start..start + 1)));
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        self.placement.span(range)
    }

    /// From the start of one token to the end of another.
    pub fn span_of(&self, first: Token, last: Token) -> Span {
        self.span(first.range().start..last.range().end)
    }

    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.span(range), message)
    }

    /// Says that the next token is not `what`, unless that token is itself the fault.
    pub fn expected(&self, what: &str) -> SyntaxError {
        let token = self.peek();
        if let TokenKind::Unclosed(unclosed) = token.kind {
            // An inner token is the sequence that took the end of its string.
            return match self.inner_tokens().first() {
                Some(sequence) => self.unclosed(Unclosed::Sequence, *sequence),
                None => self.unclosed(unclosed, token),
            };
        }
        self.expected_at(token.range().start, what)
    }

    pub fn expected_at(&self, at: usize, what: &str) -> SyntaxError {
        let rest = &self.text[at..];
        if rest.starts_with("<<")
            && !rest.starts_with("<<<")
            && self.peek().kind != TokenKind::Heredoc
        {
            let message = "a heredoc's marker must be a name, and must end its line";
            return self.error(at..at + 2, message).help("remove what follows it, spaces too");
        }

        let (found, length) = Sighting::at_start_of(rest);
        let span = self.span(at..at + length);
        let error = match found {
            Sighting::Kind(found) => {
                SyntaxError::new(span, format!("expected {what}, found {found}"))
            }
            Sighting::Character(found) => {
                let message = format!("expected {what}, found {found}");
                SyntaxError::quoting(span, message, &format!("expected {what} here"))
            }
        };

        if rest.starts_with(['\'', '“', '”', '‘', '’']) {
            error.help("strings go in straight double quotes")
        } else if self.text[..at].ends_with("[\"") && rest.starts_with(is_name_character) {
            error.help(r#"a quote in a string needs a backslash, as in "coder_script.a[\"key\"]""#)
        } else {
            error
        }
    }

    /// `tokens` start with a bracket that has no partner.
    pub fn unclosed_bracket(&self, tokens: &[Token]) -> SyntaxError {
        let opening = outdented_brace(tokens).unwrap_or(tokens[0]);
        let help = match opening.kind {
            TokenKind::Mark(b'(') => "add the missing `)`",
            TokenKind::Mark(b'[') => "add the missing `]`",
            _ => "add the missing `}`",
        };

        let message = format!("this `{}` is never closed", opening.text(self.text));
        SyntaxError::quoting(self.span(opening.range()), message, "this bracket is never closed")
            .help(help)
    }

    fn unclosed(&self, what: Unclosed, token: Token) -> SyntaxError {
        let text = token.text(self.text);
        let (length, message, help) = match what {
            Unclosed::Quoted => (
                1,
                "this string is not closed on its line",
                "add the closing quote; for text of several lines, use a heredoc",
            ),
            Unclosed::Heredoc => (
                text.find(['\r', '\n']).unwrap_or(text.len()),
                "this heredoc is never closed",
                "end it with a line that has only its marker",
            ),
            Unclosed::Sequence if text.starts_with('%') => (
                2,
                "this directive is never closed",
                "add the missing `}` or quote, or write `%%{` for a literal `%{`",
            ),
            Unclosed::Sequence => (
                2,
                "this interpolation is never closed",
                "add the missing `}` or quote, or write `$${` for a literal `${`",
            ),
            Unclosed::Comment => (2, "this comment is never closed", "add the missing `*/`"),
        };

        let start = token.range().start;
        self.error(start..start + length, message).help(help)
    }
}

/// A brace that lacks its partner takes that of the brace around it, and so on outwards. The one
/// to blame is the first whose partner stands further left than the line that it opens on.
fn outdented_brace(tokens: &[Token]) -> Option<Token> {
    if tokens.first()?.kind != TokenKind::Mark(b'{') {
        return None;
    }

    let mut open: Vec<(Token, u32)> = Vec::new();
    let mut indent = 0;
    let mut line_start = None;
    for (_, token) in outermost(tokens) {
        if let Some(start) = line_start.take() {
            indent = token.start - start;
        }

        match token.kind {
            TokenKind::LineEnd => line_start = Some(token.end),
            TokenKind::Mark(b'{') => open.push((token, indent)),
            TokenKind::Mark(b'}') => {
                let (opening, own_indent) = open.pop()?;
                if indent < own_indent {
                    return Some(opening);
                }
            }
            _ => {}
        }
    }
    None
}
