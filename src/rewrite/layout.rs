//! Reads how a file is laid out, and lays out new text to match, as `terraform fmt` would.

use std::ops::Range;

use crate::diagnostic::{Edit, words};
use crate::source::{SourceFile, Span};
use crate::syntax::{Attribute, Block, ExprKind, Part};
use crate::terraform::{FileRole, file_role};

/// Comments are wrapped, and lists broken, to stay within this many columns.
pub(super) const WIDTH: usize = 100;

#[derive(Clone)]
pub(super) struct Style {
    /// One level of indentation.
    pub indent: String,
    pub line_end: &'static str,
}

/// An argument to write.
pub(super) struct Argument {
    /// Whole lines to stand above it.
    pub comments: String,
    pub name: &'static str,
    pub value: String,
    /// Whether its `=` lines up with those of its neighbours.
    pub is_aligned: bool,
}

impl Argument {
    pub fn new(name: &'static str, value: String) -> Self {
        Self { comments: String::new(), name, is_aligned: !value.contains('\n'), value }
    }
}

impl Style {
    /// `block` is at the top level of `file`.
    pub fn of(file: &SourceFile, block: &Block) -> Self {
        let attributes = block.body.attributes.iter().map(|attribute| attribute.name_span);
        let mut items = attributes.chain(block.body.blocks.iter().map(|inner| inner.header));
        let first = items.find(|item| block.span.contains(*item));

        let indent = first.and_then(|item| indentation_at(file, item.start));
        Self { indent: indent.unwrap_or("  ").to_owned(), line_end: file.line_end() }
    }

    pub fn line(&self, depth: usize, text: &str) -> String {
        [&self.indent.repeat(depth), text, self.line_end].concat()
    }

    pub fn comment(&self, depth: usize, sentence: &str) -> String {
        let room = WIDTH.saturating_sub(self.indent.len() * depth);
        let sentence = sentence.replace(words::is_invisible, " ");

        let mut text = String::new();
        let mut line = String::from("#");
        for word in sentence.split_whitespace() {
            if line.len() > 1 && line.len() + 1 + word.len() > room {
                text += &self.line(depth, &line);
                line.truncate(1);
            }
            line.push(' ');
            line += word;
        }
        text + &self.line(depth, &line)
    }

    pub fn arguments(&self, depth: usize, arguments: &[Argument]) -> String {
        let lines_up = |above: &Argument, below: &Argument| {
            above.is_aligned && below.is_aligned && below.comments.is_empty()
        };

        let mut text = String::new();
        for run in arguments.chunk_by(lines_up) {
            let width = run.iter().map(|argument| argument.name.len()).max().unwrap_or(0);
            for Argument { comments, name, value, .. } in run {
                text += comments;
                text += &self.line(depth, &format!("{name:width$} = {value}"));
            }
        }
        text
    }
}

/// Whether new blocks may go into the file. What a link leads to belongs to other folders too.
pub(super) fn takes_blocks(file: &SourceFile) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    file.real == file.path
        && name.ends_with(".tf")
        && file_role(&name) == Some(FileRole::Configuration)
}

/// Whether all of a block is written in one place, and not partly in an override file.
pub(super) fn is_in_one_piece(block: &Block) -> bool {
    block.body.attributes.iter().all(|attribute| block.span.contains(attribute.name_span))
        && block.body.blocks.iter().all(|inner| block.span.contains(inner.header))
}

/// The line that has the byte at `offset`, without its line end.
pub(super) fn line_at(file: &SourceFile, offset: usize) -> Range<usize> {
    file.line_range(file.position(offset as u32).line)
}

/// Where the line after the one that has the byte at `offset` starts.
pub(super) fn next_line(file: &SourceFile, offset: usize) -> usize {
    file.line_range(file.position(offset as u32).line + 1).start
}

/// What stands before `offset` on its line, if that is only white space.
pub(super) fn indentation_at(file: &SourceFile, offset: u32) -> Option<&str> {
    let before = &file.text[line_at(file, offset as usize).start..offset as usize];
    if before.trim().is_empty() { Some(before) } else { None }
}

/// Where the line ends on which something ends at `end`, past any comment that runs on from there.
pub(super) fn end_of_line_after(file: &SourceFile, mut end: usize) -> usize {
    while let Some(comment) = file.text[end..].trim_start_matches([' ', '\t']).strip_prefix("/*")
        && let Some((_, rest)) = comment.split_once("*/")
    {
        end = file.text.len() - rest.len();
    }
    line_at(file, end).end
}

/// Puts whole lines after the block at `span`, with a blank line between.
pub(super) fn insert_after(file: &SourceFile, span: Span, lines: &str) -> Edit {
    // They go before the block's own line end, so a file that lacks its last one stays so.
    let at = end_of_line_after(file, span.end as usize);
    let line_end = file.line_end();
    let text = [line_end, line_end, lines.trim_end_matches(['\r', '\n'])].concat();
    Edit { span: file.span(at..at), text }
}

/// An argument's value as it is written, with any parentheses around it, which its span leaves out.
pub(super) fn value_range(file: &SourceFile, attribute: &Attribute) -> Range<usize> {
    let Range { start, mut end } = attribute.value.span.range();
    let lead = &file.text[attribute.name_span.end as usize..start];

    for _ in lead.matches('(') {
        end += file.text[end..].find(')').map_or(0, |at| at + 1);
    }
    let start = lead.find('(').map_or(start, |at| attribute.name_span.end as usize + at);
    start..start + file.text[start..end].trim_end().len()
}

/// `terraform fmt` lines up the `=` of a value that takes one line, and counts a heredoc as one
/// unless an expression in it takes more.
pub(super) fn is_aligned(file: &SourceFile, attribute: &Attribute) -> bool {
    let written = &file.text[value_range(file, attribute)];
    if !written.starts_with("<<") {
        return !written.contains('\n');
    }

    let ExprKind::Template(parts) = &attribute.value.kind else { return true };
    !parts.iter().any(|part| match part {
        Part::Value(expr) => file.text[expr.span.range()].contains('\n'),
        _ => false,
    })
}
