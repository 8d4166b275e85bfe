//! Tokens of half-typed HCL or JSON. Where the parser must refuse, this makes a guess and goes on.

use std::ops::Range;

use crate::syntax::is_name_character;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A quoted string. One that is not closed ends with its line.
    Quoted {
        is_closed: bool,
    },
    /// A comment or a heredoc.
    Prose,
    LineEnd,
    Mark(u8),
    /// An operator of several characters, or a character that means nothing.
    Other,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub range: Range<usize>,
}

impl<'a> Token<'a> {
    /// A name, or what is between a string's quotes.
    pub fn word(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Name => Some(self.text),
            Kind::Quoted { is_closed } => {
                Some(&self.text[1..self.text.len() - usize::from(is_closed)])
            }
            _ => None,
        }
    }
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    // Looking for an end that is not there reads the whole file, so that is done only a few times.
    let mut patience = 16_usize;
    let mut prose = |end: &dyn Fn() -> Option<usize>| {
        let end = (patience > 0).then(end).flatten();
        patience = patience.saturating_sub(usize::from(end.is_none()));
        end.map_or((Kind::Other, 2), |length| (Kind::Prose, length))
    };
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = match rest.as_bytes() {
            [b' ' | b'\t' | b'\r', ..] => {
                at += 1;
                continue;
            }
            [b'\n', ..] => (Kind::LineEnd, 1),
            [b'"', ..] => quoted(rest),
            [b'#', ..] | [b'/', b'/', ..] => {
                (Kind::Prose, rest.find(['\r', '\n']).unwrap_or(rest.len()))
            }
            [b'/', b'*', ..] => prose(&|| Some(rest[2..].find("*/")? + 4)),
            [b'<', b'<', ..] => prose(&|| heredoc(rest)),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] => (Kind::Other, 2),
            _ if is_name_character(first) => {
                (Kind::Name, rest.find(|c| !is_name_character(c)).unwrap_or(rest.len()))
            }
            _ if first.is_ascii() => (Kind::Mark(first as u8), 1),
            _ => (Kind::Other, first.len_utf8()),
        };
        tokens.push(Token { kind, text: &rest[..length], range: at..at + length });
        at += length;
    }
    tokens
}

fn quoted(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let (mut at, mut open_braces) = (1, 0_usize);
    loop {
        at += match &bytes[at..] {
            [] | [b'\r' | b'\n', ..] => return (Kind::Quoted { is_closed: false }, at),
            [b'"', ..] if open_braces == 0 => return (Kind::Quoted { is_closed: true }, at + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'$' | b'%', b'{', ..] => {
                open_braces += 1;
                2
            }
            [byte, ..] => {
                open_braces += usize::from(*byte == b'{' && open_braces > 0);
                open_braces = open_braces.saturating_sub(usize::from(*byte == b'}'));
                1
            }
        };
    }
}

/// The length of the heredoc that `text` starts with, up to the end of its closing marker.
fn heredoc(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let marker = first[2..].trim_start_matches('-').trim_end();
    let mut length = first.len();
    for line in lines {
        if !marker.is_empty() && line.trim() == marker {
            return Some(length + line.trim_end().len());
        }
        length += line.len();
    }
    None
}

/// Whether a line that starts with these tokens opens one of Terraform's top-level blocks.
pub fn opens_top_level_block(line: &[Token]) -> bool {
    let [first, second, ..] = line else { return false };
    match first.text {
        "resource" | "data" | "module" | "variable" | "output" | "provider" => {
            matches!(second.kind, Kind::Quoted { .. })
        }
        "locals" | "terraform" => second.kind == Kind::Mark(b'{'),
        _ => false,
    }
}

/// Whether a line that starts with these tokens opens an argument or a nested block.
pub fn opens_item(line: &[Token]) -> bool {
    match line {
        [first, second, ..] if first.kind == Kind::Name => {
            second.kind == Kind::Mark(b'=')
                || matches!((first.text, second.kind), ("dynamic", Kind::Quoted { .. }))
                || (second.kind == Kind::Mark(b'{') && !matches!(first.text, "in" | "if"))
        }
        _ => false,
    }
}
