//! What an expression comes to in terms of a module's inputs, and how the catalogue writes that.

use crate::eval::{Kind, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Null,
    Bool(bool),
    Number(String),
    Text(Vec<Piece>),
    List(Vec<Term>),
    Input(String),
    /// An input with stretches taken out, each of which starts with neither a letter nor a digit.
    Shortened(String),
    /// An input, split at each `/`.
    Segments(String),
    /// The length of an input or of its segments, less a number.
    Length(Box<Term>, usize),
    /// A wrapped module's output, as `call.output`.
    Output(String),
    /// In a list: all the elements of such an output.
    Elements(String),
    /// An element of an output or a segment of an input, as the catalogue writes it between braces.
    Element(String),
    Unknown,
    /// Unknown, and made of text that has sync calls.
    Hiding,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Written(String),
    /// As the catalogue writes it between braces.
    Slot(String),
    Unknown,
    Hiding,
}

impl Term {
    pub fn written(text: &str) -> Self {
        Self::Text(if text.is_empty() { Vec::new() } else { vec![Piece::Written(text.into())] })
    }

    pub fn constant(value: &Value) -> Option<Self> {
        Some(match &value.kind {
            Kind::Null => Self::Null,
            Kind::Bool(value) => Self::Bool(*value),
            Kind::Number(number) => Self::Number(number.to_string()),
            Kind::String(text) => Self::written(&text.string),
            Kind::Sequence(_, items) => {
                Self::List(items.iter().map(Self::constant).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub fn as_written(&self) -> Option<&str> {
        match self {
            Self::Text(pieces) => match &pieces[..] {
                [] => Some(""),
                [Piece::Written(text)] => Some(text),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn as_whole(&self) -> Option<usize> {
        match self {
            Self::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Null | Self::Bool(_) | Self::Number(_)) || self.as_written().is_some()
    }

    pub fn is_never_null(&self) -> bool {
        matches!(
            self,
            Self::Bool(_) | Self::Number(_) | Self::Text(_) | Self::List(_) | Self::Shortened(_)
        )
    }

    /// The term as part of a string.
    pub fn pieces(&self) -> Vec<Piece> {
        match self {
            Self::Text(pieces) => pieces.clone(),
            Self::Bool(value) => vec![Piece::Written(value.to_string())],
            Self::Number(digits) => vec![Piece::Written(digits.clone())],
            Self::Input(slot) | Self::Element(slot) => vec![Piece::Slot(slot.clone())],
            Self::Hiding => vec![Piece::Hiding],
            _ => vec![Piece::Unknown],
        }
    }

    pub fn followed_by(&self, next: &Self) -> Self {
        let mut pieces = self.pieces();
        for piece in next.pieces() {
            match (pieces.last_mut(), piece) {
                (Some(Piece::Written(text)), Piece::Written(more)) => text.push_str(&more),
                (_, piece) => pieces.push(piece),
            }
        }
        Self::Text(pieces)
    }

    /// The term as one word of the catalogue, if it is short and plain enough to be one.
    pub fn word(&self) -> Option<String> {
        Some(match self {
            Self::Null => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(digits) => digits.clone(),
            Self::Input(slot) | Self::Output(slot) | Self::Element(slot) => format!("{{{slot}}}"),
            Self::Text(pieces) => format!("\"{}\"", spell(pieces, " (),'!")?),
            _ => return None,
        })
    }
}

pub fn bare_word(pieces: &[Piece]) -> Option<String> {
    spell(pieces, "")
}

/// Names and paths are facts. Longer or richer text is a module's source, which the catalogue does
/// not hold. `signs` may stand in the text, beside those of any name.
fn spell(pieces: &[Piece], signs: &str) -> Option<String> {
    let is_plain = |text: &str| {
        text.len() <= 100
            && !text.ends_with('$')
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "$-_./:@+~".contains(c) || signs.contains(c))
    };
    let written = |piece: &Piece| match piece {
        Piece::Written(text) if is_plain(text) => Some(text.clone()),
        Piece::Slot(slot) => Some(format!("{{{slot}}}")),
        _ => None,
    };
    pieces.iter().map(written).collect()
}
