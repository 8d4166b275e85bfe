//! The part of a file that a comment speaks for.

use std::ops::Range;

use crate::source::{SourceFile, Span};
use crate::syntax::{Body, Document, Expr, ExprKind};

pub struct Layout<'a> {
    file: &'a SourceFile,
    document: &'a Document,
    /// Blocks, attributes and expressions, by their start.
    items: Vec<Span>,
    /// For each comment, the offset of the next thing that is neither white space nor a comment.
    next_code: Vec<u32>,
    /// For each comment, whether code stands before it on its line.
    is_trailing: Vec<bool>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a SourceFile, document: &'a Document) -> Self {
        let comments = &document.comments;
        let (mut next_code, mut is_trailing) =
            (vec![0; comments.len()], vec![false; comments.len()]);
        for (index, comment) in comments.iter().enumerate().rev() {
            let next =
                (file.text.len() - file.text[comment.range().end..].trim_start().len()) as u32;
            let is_comment =
                comments.get(index + 1).is_some_and(|following| following.start == next);
            next_code[index] = if is_comment { next_code[index + 1] } else { next };
        }
        for (index, comment) in comments.iter().enumerate() {
            let before = file.text[..comment.range().start].trim_end_matches([' ', '\t']);
            is_trailing[index] = match index.checked_sub(1) {
                _ if before.is_empty() || before.ends_with('\n') => false,
                Some(previous) if comments[previous].range().end == before.len() => {
                    is_trailing[previous]
                }
                _ => true,
            };
        }
        let mut layout = Self { file, document, items: Vec::new(), next_code, is_trailing };
        layout.add_body(&document.body);
        layout.items.sort_by_key(|item| item.start);
        layout
    }

    /// The line of code that the comment with this index trails or precedes, with all that opens on that line.
    pub fn reach(&self, index: usize) -> Range<u32> {
        let at = if self.is_trailing[index] {
            self.document.comments[index].start
        } else {
            self.next_code[index]
        };
        let line = self.file.line_range(self.file.position(at).line);
        let (start, end) = (line.start as u32, line.end as u32);
        let first = self.items.partition_point(|item| item.start < start);
        let opening = self.items[first..].iter().take_while(|item| item.start < end);
        start..opening.map(|item| item.end).fold(end, u32::max)
    }

    /// The headers of the blocks that hold `comment`.
    pub fn headers_around(&self, comment: Span) -> Vec<Span> {
        let holder = |body: &'a Body| {
            let block = body
                .blocks
                .get(body.blocks.partition_point(|block| block.span.end <= comment.start));
            block.filter(|block| block.span.contains(comment))
        };
        std::iter::successors(holder(&self.document.body), |block| holder(&block.body))
            .map(|block| block.header)
            .collect()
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
        inner.into_iter().for_each(|expr| self.add_expr(expr));
    }
}
