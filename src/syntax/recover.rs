//! What can be read of a file that has errors.
//!
//! Brackets cannot be trusted in such a file, so it is cut at the lines that look like the start of
//! a top-level block, and each part is parsed alone. A broken part is cut again, at its items.

use super::cursor::Cursor;
use super::token::{Opening, Token, TokenKind, outermost};
use super::{Block, Body, Placement, SyntaxError};
use crate::limits;
use crate::source::{SourceFile, Span};

/// A part of a file that was not read.
#[derive(Debug)]
pub struct Broken {
    pub error: SyntaxError,
    pub span: Span,
    /// The block that it starts with, and those of the block's items that can be read alone.
    pub remains: Option<Block>,
}

impl Broken {
    pub fn whole(file: &SourceFile, error: SyntaxError) -> Self {
        Self { error, span: file.span(0..file.text.len()), remains: None }
    }
}

/// `error` is why the file as a whole does not parse.
pub(super) fn recover(
    file: &SourceFile,
    tokens: &[Token],
    error: SyntaxError,
    opens_block: fn(Opening) -> bool,
) -> (Body, Vec<Broken>) {
    // Neither side of a conflict is what the file means.
    if let Some(conflict) = merge_conflict(file, tokens) {
        return (Body::default(), vec![Broken::whole(file, conflict)]);
    }

    let mut body = Body::default();
    let mut broken: Vec<Broken> = Vec::new();
    for part in cut(file, tokens, opens_block) {
        if let Some(last) = broken.get_mut(limits::BROKEN_BLOCKS - 1) {
            last.span.end = file.text.len() as u32;
            break;
        }

        match cursor(file, part).file() {
            Ok(read) => {
                body.attributes.extend(read.attributes);
                body.blocks.extend(read.blocks);
            }
            Err(error) => {
                let span = file.span(part[0].range().start..end_of(part));
                broken.push(Broken { error, span, remains: remains(file, part) });
            }
        }
    }

    // The parts may each be whole, and clash only together.
    if broken.is_empty() {
        return (Body::default(), vec![Broken::whole(file, error)]);
    }
    (body, broken)
}

fn remains(file: &SourceFile, part: &[Token]) -> Option<Block> {
    let mut header = cursor(file, part);
    header.skip_line_ends();
    let mut block = header.header().ok()?;
    header.take(TokenKind::Mark(b'{'))?;
    block.span.end = end_of(part) as u32;

    for item in cut(file, header.tokens, |_| true) {
        let mut cursor = cursor(file, item);
        cursor.skip_line_ends();
        // An item that does not parse is left out. The block's first error is reported already.
        _ = cursor.item(&mut block.body);
    }
    Some(block)
}

/// Cuts before each line that `starts_part` picks, unless it is indented further than the first
/// line of the part that it would end.
fn cut<'t>(
    file: &SourceFile,
    tokens: &'t [Token],
    starts_part: fn(Opening) -> bool,
) -> Vec<&'t [Token]> {
    let mut parts = Vec::new();
    let mut part_start = 0;
    let mut part_indent = None;

    for (index, indent) in lines(tokens) {
        if indent > *part_indent.get_or_insert(indent) {
            continue;
        }
        if index > 0 && Opening::of(&tokens[index..], &file.text).is_some_and(starts_part) {
            parts.push(&tokens[part_start..index]);
            part_start = index;
            part_indent = Some(indent);
        }
    }

    if part_start < tokens.len() {
        parts.push(&tokens[part_start..]);
    }
    parts
}

/// For each line that is not blank, the index of its first token and that token's indentation.
fn lines(tokens: &[Token]) -> impl Iterator<Item = (usize, u32)> {
    let mut line_start = Some(0);
    outermost(tokens).filter_map(move |(index, token)| {
        if token.kind == TokenKind::LineEnd {
            line_start = Some(token.end);
            return None;
        }
        Some((index, token.start - line_start.take()?))
    })
}

fn merge_conflict(file: &SourceFile, tokens: &[Token]) -> Option<SyntaxError> {
    const MARKER: &str = "<<<<<<<";

    let mut starts = lines(tokens).map(|(index, _)| tokens[index].range().start);
    let at = starts.find(|&at| file.text[at..].starts_with(MARKER))?;
    let message = "the file has an unresolved merge conflict";
    Some(SyntaxError::new(file.span(at..at + MARKER.len()), message))
}

fn cursor<'a>(file: &'a SourceFile, part: &'a [Token]) -> Cursor<'a> {
    Cursor::new(&file.text, Placement::Exact(file.span(0..0)), part, end_of(part))
}

fn end_of(part: &[Token]) -> usize {
    outermost(part).last().map_or(0, |(_, token)| token.range().end)
}
