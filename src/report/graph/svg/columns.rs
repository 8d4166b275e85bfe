//! Where things are from left to right.

use unicode_width::UnicodeWidthStr;

use crate::report::graph::picture::{Frame, Node};

/// The advance of a character of a monospace font, for each unit of its size.
const ADVANCE: f64 = 0.61;
pub const FONT: f64 = 13.0;
pub const SMALL_FONT: f64 = 11.0;
/// Between a group's outline and what it holds.
pub const PADDING: f64 = 9.0;
pub const JUNCTION: f64 = 8.0;
const GAP: f64 = 46.0;
const GRID_GAP: f64 = 12.0;

pub struct Columns {
    pub of_node: Vec<usize>,
    /// The nodes that each arrow leads from and to.
    pub anchors: Vec<[usize; 2]>,
    /// The first and last column of each group.
    pub of_group: Vec<(usize, usize)>,
    /// The left and right edge of each column, and of each group.
    pub sides: Vec<(f64, f64)>,
    pub group_sides: Vec<(f64, f64)>,
}

pub fn text_width(text: &str, font: f64) -> f64 {
    (text.width() as f64 * font * ADVANCE).ceil()
}

fn node_width(node: &Node) -> f64 {
    if node.is_junction {
        JUNCTION
    } else {
        text_width(&node.label, FONT).max(text_width(&node.note, SMALL_FONT)) + 22.0
    }
}

impl Columns {
    pub fn new(frame: &Frame, is_grid: bool) -> Self {
        let of_node = frame.columns();
        let anchors = frame.anchors(&of_node);
        let count = of_node.iter().max().map_or(1, |last| last + 1);

        let mut widths = vec![0.0_f64; count];
        let mut of_group = vec![(usize::MAX, 0); frame.groups.len()];
        let widen = |span: &mut (usize, usize), (first, last): (usize, usize)| {
            *span = (span.0.min(first), span.1.max(last))
        };
        for (node, &column) in frame.nodes.iter().zip(&of_node) {
            widths[column] = widths[column].max(node_width(node));
            widen(&mut of_group[node.group], (column, column));
        }

        // How far each group's outline lies outside its columns, and the farthest at each side of
        // each column.
        let mut reach = vec![PADDING; frame.groups.len()];
        let mut margins = vec![(0.0_f64, 0.0_f64); count];
        for (index, group) in frame.groups.iter().enumerate().skip(1).rev() {
            let (first, last) = of_group[index];
            widen(&mut of_group[group.parent], (first, last));
            reach[group.parent] = reach[group.parent].max(reach[index] + PADDING);
            margins[first].0 = margins[first].0.max(reach[index]);
            margins[last].1 = margins[last].1.max(reach[index]);

            // The last column grows until the label fits. No label is wider than 64 columns.
            let room: f64 = widths[first..=last].iter().take(64).sum();
            widths[last] += (text_width(&group.label, SMALL_FONT) - room).max(0.0);
        }

        // Many arrows between two columns need more room to fan out.
        let mut fans = vec![0_usize; count];
        for &[from, to] in &anchors {
            fans[of_node[from].min(of_node[to])] += 1;
        }

        let mut sides = Vec::new();
        let mut x = 0.0;
        for column in 0..count {
            let left = x + margins[column].0;
            sides.push((left, left + widths[column]));
            let gap = if is_grid {
                GRID_GAP
            } else {
                GAP + (fans[column].saturating_sub(4) as f64 * 3.0).min(150.0)
            };
            x = left + widths[column] + margins[column].1 + gap;
        }

        let outline = |(&(first, last), reach): (&(usize, usize), &f64)| {
            (sides[first].0 - reach, sides[last].1 + reach)
        };
        let group_sides = of_group.iter().zip(&reach).map(outline).collect();
        Self { of_node, anchors, of_group, sides, group_sides }
    }
}
