//! What the scanner finds.

use std::ops::Range;

use hcl::edit::Ident;

/// A stretch of text. A string is one token, and the tokens of its sequences follow it in the list.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub(super) start: u32,
    pub(super) end: u32,
    /// How many of the tokens after it lie inside it.
    pub(super) inner: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    Quoted,
    Heredoc,
    /// `${...}` or `%{...}`, inside a string or a heredoc.
    Sequence,
    /// Something whose end is missing. It is given a likely end, so that scanning can go on.
    Unclosed(Unclosed),
    LineEnd,
    /// One ASCII character, such as a bracket.
    Mark(u8),
    /// `==`, `!=`, `<=`, `>=`, `&&` or `||`.
    Operator,
    /// `=>`
    Arrow,
    /// `...`
    Ellipsis,
    /// `::`
    Colons,
    /// Any other character.
    Stray,
    /// What the parser sees after the last token.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unclosed {
    Quoted,
    Heredoc,
    Sequence,
    Comment,
}

impl Token {
    pub(super) fn new(kind: TokenKind, range: Range<usize>) -> Self {
        Self { kind, start: range.start as u32, end: range.end as u32, inner: 0 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.range()]
    }

    /// Whether it is a string in quotes, closed or not.
    pub fn is_quoted(self) -> bool {
        matches!(self.kind, TokenKind::Quoted | TokenKind::Unclosed(Unclosed::Quoted))
    }

    /// A name, or what is written between a string's quotes.
    pub fn word(self, source: &str) -> Option<&str> {
        let text = self.text(source);
        match self.kind {
            TokenKind::Name => Some(text),
            TokenKind::Quoted => Some(&text[1..text.len() - 1]),
            TokenKind::Unclosed(Unclosed::Quoted) => Some(&text[1..]),
            _ => None,
        }
    }
}

/// The tokens that lie inside no other, each with its index.
pub(super) fn outermost(tokens: &[Token]) -> impl Iterator<Item = (usize, Token)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let index = next;
        let token = *tokens.get(index)?;
        next += 1 + token.inner as usize;
        Some((index, token))
    })
}

/// How a line starts, as far as its first two tokens tell. Where brackets cannot be trusted, this
/// is the best sign of where an argument or a block begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening<'a> {
    Argument,
    Block { kind: &'a str, has_label: bool },
}

impl<'a> Opening<'a> {
    pub fn of(line: &[Token], source: &'a str) -> Option<Self> {
        let [first, second, ..] = line else { return None };
        if first.kind != TokenKind::Name {
            return None;
        }

        match (first.text(source), second.kind) {
            (_, TokenKind::Mark(b'=')) => Some(Self::Argument),
            // These go on with a `for` expression.
            ("in" | "if", _) => None,
            (kind, TokenKind::Mark(b'{')) => Some(Self::Block { kind, has_label: false }),
            (kind, _) if second.is_quoted() => Some(Self::Block { kind, has_label: true }),
            _ => None,
        }
    }
}

/// Whether the text is an HCL identifier.
pub fn is_name(text: &str) -> bool {
    match text.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', rest @ ..] if rest.is_ascii() => {
            rest.iter().all(|&byte| is_name_byte(byte))
        }
        _ => Ident::try_new(text).is_ok(),
    }
}

/// Whether the character can stand in an identifier, other than first.
pub fn is_name_character(character: char) -> bool {
    if character.is_ascii() {
        return is_name_byte(character as u8);
    }

    // The parser keeps its table of Unicode to itself, and answers only for whole names.
    let mut bytes = [b'_'; 5];
    let length = 1 + character.encode_utf8(&mut bytes[1..]).len();
    str::from_utf8(&bytes[..length]).is_ok_and(is_name)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
