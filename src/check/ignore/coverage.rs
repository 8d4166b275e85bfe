//! The part of a file that a comment speaks for.

use std::ops::Range;

use crate::source::{SourceFile, Span};
use crate::syntax::{Body, Document, Expr, ExprKind};

pub struct Layout<'a> {
    file: &'a SourceFile,
    body: &'a Body,
    /// Blocks, attributes and expressions, by their start.
    items: Vec<Span>,
    /// For each comment, an offset on the line of code that it trails or precedes.
    anchors: Vec<u32>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a SourceFile, document: &'a Document) -> Self {
        let anchors = anchors(&file.text, &document.comments);
        let mut layout = Self { file, body: &document.body, items: Vec::new(), anchors };

        layout.add_body(&document.body);
        layout.items.sort_by_key(|item| item.start);
        layout
    }

    /// The line of code that the comment with this index trails or precedes, with all that opens on
    /// that line.
    pub fn reach(&self, index: usize) -> Range<u32> {
        let line =
            self.file.span(self.file.line_range(self.file.position(self.anchors[index]).line));

        let first = self.items.partition_point(|item| item.start < line.start);
        let opening = self.items[first..].iter().take_while(|item| item.start < line.end);
        line.start..opening.map(|item| item.end).fold(line.end, u32::max)
    }

    /// The headers of the blocks that hold `comment`.
    pub fn headers_around(&self, comment: Span) -> Vec<Span> {
        let mut headers = Vec::new();
        let mut blocks = &self.body.blocks;
        loop {
            let next = blocks.partition_point(|block| block.span.end <= comment.start);
            match blocks.get(next) {
                Some(block) if block.span.contains(comment) => {
                    headers.push(block.header);
                    blocks = &block.body.blocks;
                }
                _ => return headers,
            }
        }
    }

    fn add_body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            self.items.push(attribute.name_span.to(attribute.value.span));
            self.add_expr(&attribute.value);
        }
        for block in &body.blocks {
            self.items.push(block.span);
            self.add_body(&block.body);
        }
    }

    fn add_expr(&mut self, expr: &Expr) {
        self.items.push(expr.span);
        let inner: Vec<&Expr> = match &expr.kind {
            ExprKind::Tuple(items) => items.iter().collect(),
            ExprKind::Object(pairs) => pairs.iter().map(|(_, value)| value).collect(),
            ExprKind::Call(call) => call.arguments.iter().collect(),
            ExprKind::Conditional(operands) => operands.iter().collect(),
            ExprKind::Traversal(root, _) => vec![root],
            ExprKind::For(each) => vec![&each.head.collection, &each.value],
            _ => Vec::new(),
        };
        for expr in inner {
            self.add_expr(expr);
        }
    }
}

/// A comment with code before it on its line speaks for that line. Any other speaks for the next
/// code, whatever comments come between.
fn anchors(text: &str, comments: &[Span]) -> Vec<u32> {
    let between = |a: &Span, b: &Span| &text[a.range().end..b.range().start];

    let mut anchors = Vec::with_capacity(comments.len());
    for run in comments.chunk_by(|a, b| between(a, b).trim_start().is_empty()) {
        let next_code = text.len() - text[run[run.len() - 1].range().end..].trim_start().len();
        let before = text[..run[0].range().start].trim_end_matches([' ', '\t']);
        let mut is_trailing = !before.is_empty() && !before.ends_with('\n');

        for on_one_line in run.chunk_by(|a, b| !between(a, b).contains('\n')) {
            for comment in on_one_line {
                anchors.push(if is_trailing { comment.start } else { next_code as u32 });
            }
            is_trailing = false;
        }
    }
    anchors
}
