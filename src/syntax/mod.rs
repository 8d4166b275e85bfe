//! HCL and JSON, read into a small tree with spans. Knows nothing of Terraform.
//!
//! `scan` cuts HCL into tokens. From those, `body` reads blocks and arguments, and `value` and
//! `template` read literals, names, strings and objects. An expression with operators or brackets
//! goes to hcl-rs by way of `mask`, and comes back through `lower`. If any of this fails, `recover`
//! finds the blocks that can still be read.

mod body;
mod cursor;
mod error;
mod json;
mod lower;
mod mask;
mod recover;
mod scan;
mod template;
mod text;
mod token;
mod tree;
mod value;

use std::ops::Range;

pub use error::{SyntaxError, runaway_comment};
pub use json::{Json, JsonKind, parse_json};
pub use recover::Broken;
pub use scan::Scan;
pub use token::{Opening, Token, TokenKind, is_name, is_name_character};
pub use tree::*;

use crate::limits;
use crate::source::{SourceFile, Span};
use cursor::Cursor;
use mask::LineEnds;
use text::Form;

#[derive(Debug, Default)]
pub struct Document {
    /// Everything that is in no broken part.
    pub body: Body,
    pub comments: Vec<Span>,
    pub broken: Vec<Broken>,
}

/// Where some text stands in its file.
#[derive(Clone, Copy)]
pub enum Placement {
    /// Byte for byte, from the start of this span.
    Exact(Span),
    /// Somewhere in this span: it was decoded, or it came from elsewhere.
    Within(Span),
}

impl Placement {
    /// The span for a range of the text.
    fn span(self, range: Range<usize>) -> Span {
        match self {
            Self::Within(span) => span,
            Self::Exact(Span { file, start, .. }) => {
                Span::new(file, start as usize + range.start..start as usize + range.end)
            }
        }
    }
}

/// Reads a file, or refuses it at its first error.
pub fn parse_file(file: &SourceFile) -> Result<Document, SyntaxError> {
    let scan = scan_file(file)?;
    let body = parse_body(file, &scan)?;
    Ok(Document { body, comments: comments(file, &scan), broken: Vec::new() })
}

/// Reads all of a file that can be read. `opens_block` tells the lines that start a top-level
/// block, which is where reading goes on after an error.
pub fn parse_leniently(file: &SourceFile, opens_block: fn(Opening) -> bool) -> Document {
    let scan = match scan_file(file) {
        Ok(scan) => scan,
        Err(error) => {
            return Document { broken: vec![Broken::whole(file, error)], ..Document::default() };
        }
    };

    let (body, broken) = match parse_body(file, &scan) {
        Ok(body) => (body, Vec::new()),
        Err(error) => recover::recover(file, &scan.tokens, error, opens_block),
    };
    Document { body, comments: comments(file, &scan), broken }
}

pub fn parse_expression(text: &str, placement: Placement) -> Result<Expr, SyntaxError> {
    with_stack(|| {
        let scan = within_limits(Scan::of_code(text), placement)?;
        let mut cursor = Cursor::new(text, placement, &scan.tokens, text.len());

        let expr = cursor.expression(LineEnds::MeanNothing)?;
        cursor.expect(TokenKind::End, "the end of the expression")?;
        Ok(expr)
    })
}

/// Reads text with `${...}` and `%{...}` in it, as `templatefile` does.
pub fn parse_template(text: &str, placement: Placement) -> Result<Expr, SyntaxError> {
    with_stack(|| {
        let scan = within_limits(Scan::of_template(text), placement)?;
        let mut cursor = Cursor::new(text, placement, &scan.tokens, text.len());
        while cursor.peek().kind != TokenKind::End {
            cursor.expect(TokenKind::Sequence, "a sequence")?;
        }

        let kind = cursor.template(0..text.len(), &scan.tokens, Form::File)?;
        Ok(Expr { span: placement.span(0..text.len()), kind })
    })
}

/// Refuses a file that is not UTF-8.
pub fn require_utf8(file: &SourceFile) -> Result<(), SyntaxError> {
    error::check_encoding(file, |_| false)
}

fn scan_file(file: &SourceFile) -> Result<Scan, SyntaxError> {
    let scan = Scan::of_code(&file.text);

    // Terraform lets any bytes stand in a comment.
    error::check_encoding(file, |at| {
        let next = scan.comments.partition_point(|comment| comment.end <= at);
        scan.comments.get(next).is_some_and(|comment| comment.contains(&at))
    })?;
    within_limits(scan, Placement::Exact(file.span(0..0)))
}

fn parse_body(file: &SourceFile, scan: &Scan) -> Result<Body, SyntaxError> {
    Cursor::new(&file.text, Placement::Exact(file.span(0..0)), &scan.tokens, file.text.len()).file()
}

fn comments(file: &SourceFile, scan: &Scan) -> Vec<Span> {
    scan.comments.iter().map(|comment| file.span(comment.clone())).collect()
}

fn within_limits(scan: Scan, placement: Placement) -> Result<Scan, SyntaxError> {
    if let Some(at) = scan.too_deep {
        return Err(SyntaxError::too_deep(placement.span(at..at + 1)));
    }
    if scan.tokens.len() <= limits::TOKENS {
        return Ok(scan);
    }

    // Separators and closing brackets add nothing to the tree.
    let counts = |token: &&Token| {
        !matches!(
            token.kind,
            TokenKind::LineEnd | TokenKind::Mark(b',' | b'=' | b')' | b']' | b'}')
        )
    };
    match scan.tokens.iter().filter(counts).nth(limits::TOKENS) {
        Some(token) => {
            let at = token.range().start;
            Err(SyntaxError::too_long(placement.span(at..at)))
        }
        None => Ok(scan),
    }
}

/// The parsers recurse once for each level of nesting, with large frames unless they are optimised.
fn with_stack<T>(parse: impl FnOnce() -> T) -> T {
    let needed = if cfg!(debug_assertions) { 4 << 20 } else { 3 << 19 };
    stacker::maybe_grow(needed, 2 * needed, parse)
}

#[cfg(test)]
mod tests;
