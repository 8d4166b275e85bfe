//! Lines up the arguments that stay in a block when others are taken out.

use std::ops::Range;

use super::layout::{is_aligned, line_at, next_line, value_range};
use crate::diagnostic::Edit;
use crate::source::SourceFile;
use crate::syntax::{Attribute, Block};

/// The lines of one argument.
struct Row {
    lines: Range<usize>,
    name_width: usize,
    /// The spaces before its `=`.
    gap: Range<usize>,
    is_aligned: bool,
    /// If it has one line that ends in a comment: the spaces before that, and the width of what
    /// stands between the two gaps.
    comment: Option<(Range<usize>, usize)>,
}

/// `removed` are whole lines, in order, and none touches another. A block that was not laid out as
/// by `terraform fmt` is left as it is.
pub(super) fn realign(file: &SourceFile, block: &Block, removed: &[Range<usize>]) -> Vec<Edit> {
    let rows = block.body.attributes.iter().map(|attribute| Row::new(file, attribute));
    let Some(mut rows) = rows.collect::<Option<Vec<Row>>>() else { return Vec::new() };
    rows.sort_by_key(|row| row.lines.start);
    if !format(file, &rows, &[]).is_empty() {
        return Vec::new();
    }

    rows.retain(|row| !removed.iter().any(|range| range.contains(&row.lines.start)));
    format(file, &rows, removed)
}

fn format(file: &SourceFile, rows: &[Row], removed: &[Range<usize>]) -> Vec<Edit> {
    let are_neighbours = |above: &Row, below: &Row| {
        let between = above.lines.end..below.lines.start;
        between.is_empty() || removed.contains(&between)
    };
    let mut edits = Vec::new();
    let mut set_width = |gap: &Range<usize>, width: usize| {
        if gap.len() != width {
            edits.push(Edit { span: file.span(gap.clone()), text: " ".repeat(width) });
        }
    };

    for run in rows.chunk_by(|a, b| a.is_aligned && b.is_aligned && are_neighbours(a, b)) {
        let widest = run.iter().map(|row| row.name_width).max().unwrap_or(0);
        for row in run {
            set_width(&row.gap, widest - row.name_width + 1);
        }

        for commented in run.chunk_by(|a, b| a.comment.is_some() && b.comment.is_some()) {
            let comments = commented.iter().filter_map(|row| row.comment.as_ref());
            let widest = comments.clone().map(|&(_, width)| width).max().unwrap_or(0);
            for (gap, width) in comments {
                set_width(gap, widest - width + 1);
            }
        }
    }
    edits
}

impl Row {
    /// `None` if something other than spaces stands before its `=`.
    fn new(file: &SourceFile, attribute: &Attribute) -> Option<Self> {
        let spaces_at = |start: usize| {
            let rest = &file.text[start..];
            start..start + rest.len() - rest.trim_start_matches(' ').len()
        };
        let gap = spaces_at(attribute.name_span.end as usize);
        if !file.text[gap.end..].starts_with('=') {
            return None;
        }

        let first_line = line_at(file, gap.start);
        let value = value_range(file, attribute);
        let mut comment = None;
        if value.end <= first_line.end {
            let spaces = spaces_at(value.end);
            let rest = &file.text[spaces.end..];
            if rest.starts_with('#') || rest.starts_with("//") {
                comment = Some((spaces, file.text[gap.end..value.end].chars().count()));
            }
        }

        Some(Self {
            lines: first_line.start..next_line(file, value.end),
            name_width: attribute.name.chars().count(),
            gap,
            is_aligned: is_aligned(file, attribute),
            comment,
        })
    }
}
