//! Strings, heredocs and template files. Their text is taken from the source; the parser sees only their expressions.

mod parts;
mod scan;

use std::ops::Range;

pub(super) struct Template {
    form: Form,
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Quoted,
    /// A template file, or a heredoc that keeps its indentation.
    Verbatim,
    Indented,
}

struct Piece {
    range: Range<usize>,
    kind: PieceKind,
    /// `~` after the opening brace, and before the closing one.
    strips: (bool, bool),
}

#[derive(PartialEq, Eq)]
enum PieceKind {
    /// At most one line, because that is as far as `~` strips.
    Text,
    Value,
    If,
    Else,
    EndIf,
    For(Option<String>, String),
    EndFor,
}

impl Template {
    pub fn is_text(&self) -> bool {
        self.pieces.iter().all(|piece| piece.kind == PieceKind::Text)
    }
}

/// The character that the escape after a backslash stands for, and the escape's length.
fn escape(rest: &str) -> Option<(char, usize)> {
    let hex = |digits: usize| {
        let text = rest
            .get(1..=digits)
            .filter(|text| text.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        Some((char::from_u32(u32::from_str_radix(text, 16).ok()?)?, digits + 1))
    };
    match rest.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        same @ ('"' | '\\') => Some((same, 1)),
        'u' => hex(4),
        'U' => hex(8),
        _ => None,
    }
}
