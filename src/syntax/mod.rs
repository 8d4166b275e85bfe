//! HCL and JSON, read into a small tree with spans. Knows nothing of Terraform.

mod json;
mod lower;
mod mask;
mod plain;
mod problem;
mod template;
mod tree;

use std::ops::Range;

use hcl::edit::parser;

pub use json::{Json, JsonKind, parse_json};
pub use mask::{is_name, is_name_character};
pub use problem::{SyntaxError, runaway_comment};
pub use tree::*;

use crate::source::{SourceFile, Span};
use lower::Lowering;
use mask::Masked;
use problem::Problem;

pub struct Document {
    pub body: Body,
    pub comments: Vec<Span>,
}

/// Where some text stands in its file.
#[derive(Clone, Copy)]
pub enum Placement {
    /// Byte for byte, from the start of this span.
    Exact(Span),
    /// Somewhere in this span: it was decoded, or it came from elsewhere.
    Within(Span),
}

pub fn parse_file(file: &SourceFile) -> Result<Document, SyntaxError> {
    parse_body(file, |lowering, masked| {
        let (abridged, lines) = plain::abridge(&file.text, masked);
        match parser::parse_body(&abridged) {
            Ok(parsed) => lowering.body(&parsed, &mut &lines[..], usize::MAX),
            // An error is to be placed by all that stands around it.
            Err(_) => unabridged(lowering, masked),
        }
    })
}

/// Panics if hiding the plain lines from the parser changes what a file means, or whether it is valid.
#[cfg(any(test, feature = "dev"))]
pub fn assert_plain_lines_change_nothing(file: &SourceFile) {
    let [quick, whole] = [parse_file(file), parse_body(file, unabridged)];
    if !whole.as_ref().is_err_and(|error| error.is_limit) {
        let shown = |parsed: Result<Document, _>| {
            parsed.ok().map(|document| format!("{:?}", document.body))
        };
        assert_eq!(shown(quick), shown(whole), "{}", file.text);
    }
}

fn unabridged(lowering: &Lowering, masked: &Masked) -> Result<Body, Problem> {
    let parsed = parser::parse_body(&masked.text)
        .map_err(|error| Problem::from_parser(lowering.text, &error))?;
    lowering.body(&parsed, &mut &[][..], usize::MAX)
}

fn parse_body(
    file: &SourceFile,
    lower: impl FnOnce(&Lowering, &Masked) -> Result<Body, Problem>,
) -> Result<Document, SyntaxError> {
    let placement = Placement::Exact(file.span(0..0));
    let masked = mask::file(&file.text);
    // Terraform lets any bytes stand in a comment.
    let comments = masked.as_ref().map_or(&[][..], |masked| &masked.comments);
    problem::check_encoding(file, |at| {
        comments
            .get(comments.partition_point(|comment| comment.end <= at))
            .is_some_and(|comment| comment.contains(&at))
    })?;
    parse(&file.text, placement, 0..file.text.len(), masked, |lowering, masked| {
        let comments = masked.comments.iter().map(|range| file.span(range.clone())).collect();
        Ok(Document { body: lower(lowering, masked)?, comments })
    })
}

pub fn parse_expression(text: &str, placement: Placement) -> Result<Expr, SyntaxError> {
    let wrapped = format!("({text}\n)");
    parse_wrapped(&wrapped, text.len(), placement, mask::expression(&wrapped))
}

/// Reads text with `${...}` and `%{...}` in it, as `templatefile` does.
pub fn parse_template(text: &str, placement: Placement) -> Result<Expr, SyntaxError> {
    let wrapped = format!("[{text}]");
    parse_wrapped(&wrapped, text.len(), placement, mask::bare_template(&wrapped))
}

/// Refuses a file that is not UTF-8.
pub fn require_utf8(file: &SourceFile) -> Result<(), SyntaxError> {
    problem::check_encoding(file, |_| false)
}

/// `length` is that of the text inside the wrapping.
fn parse_wrapped(
    wrapped: &str,
    length: usize,
    placement: Placement,
    masked: Result<Masked, Problem>,
) -> Result<Expr, SyntaxError> {
    parse(wrapped, placement, 1..1 + length, masked, |lowering, masked| {
        lowering.expr(
            &parser::parse_expr(&masked.text)
                .map_err(|error| Problem::from_parser(wrapped, &error))?,
        )
    })
}

/// `placed` is the part of `text` that `placement` places.
fn parse<T>(
    text: &str,
    placement: Placement,
    placed: Range<usize>,
    masked: Result<Masked, Problem>,
    lower: impl FnOnce(&Lowering, &Masked) -> Result<T, Problem>,
) -> Result<T, SyntaxError> {
    let locate = move |range: Range<usize>| match placement {
        Placement::Within(span) => span,
        Placement::Exact(span) => {
            let offset =
                |at: usize| span.start as usize + at.clamp(placed.start, placed.end) - placed.start;
            Span::new(span.file, offset(range.start)..offset(range.end))
        }
    };
    with_stack(|| {
        let masked = masked?;
        lower(&Lowering { text, templates: &masked.templates, locate: &locate }, &masked)
    })
    .map_err(|problem| problem.located(locate))
}

/// The parsers recurse once for each level of nesting, with large frames unless they are optimised.
fn with_stack<T>(parse: impl FnOnce() -> T) -> T {
    let needed = if cfg!(debug_assertions) { 4 << 20 } else { 3 << 19 };
    stacker::maybe_grow(needed, 2 * needed, parse)
}

#[cfg(test)]
mod tests;
