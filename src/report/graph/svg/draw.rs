//! One frame as SVG elements.

use std::fmt::Write;

use super::columns::{Columns, FONT, JUNCTION, PADDING, text_width};
use super::escape;
use super::rows::Rows;
use crate::report::graph::picture::{End, Frame, Line};

const HEAD_LENGTH: f64 = 7.0;
/// Room in a frame, beyond that of any group.
const INSET: f64 = 5.0;

type Point = (f64, f64);

pub struct Drawing<'a> {
    frame: &'a Frame,
    columns: Columns,
    rows: Rows,
}

/// An arrowhead that points right, or with a direction of -1, left.
pub fn head((x, y): Point, direction: f64) -> String {
    let base = x - direction * HEAD_LENGTH;
    format!("<polygon points=\"{x:.1},{y:.1} {base:.1},{:.1} {base:.1},{:.1}\"/>", y - 3.5, y + 3.5)
}

impl<'a> Drawing<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let is_grid = frame.arrows.iter().all(|arrow| arrow.style.line == Line::Hidden);
        let columns = Columns::new(frame, is_grid);
        Self { frame, rows: Rows::new(frame, &columns, is_grid), columns }
    }

    pub fn width(&self) -> f64 {
        let (left, right) = self.columns.group_sides[0];
        (right - left).max(text_width(&self.frame.groups[0].label, FONT) + 2.0 * PADDING)
            + 2.0 * INSET
    }

    pub fn height(&self) -> f64 {
        self.rows.group(0).height + 3.0 * INSET
    }

    /// All frames of a picture are drawn in one `width`. `boxes` counts those drawn so far.
    pub fn elements(&self, width: f64, boxes: &mut usize) -> String {
        let mut svg = format!(
            "<rect class=\"frame\" width=\"{width}\" height=\"{}\" rx=\"6\"/>\n<text class=\"title\" x=\"{}\" y=\"22\">{}</text>\n",
            self.height().ceil(),
            INSET + PADDING,
            escape(&self.frame.groups[0].label)
        );
        for group in 1..self.frame.groups.len() {
            self.group(&mut svg, group);
        }

        let ports = self.ports();
        for (index, arrow) in self.frame.arrows.iter().enumerate() {
            if arrow.style.line != Line::Hidden {
                self.arrow(&mut svg, index, ports[index]);
            }
        }

        for node in 0..self.frame.nodes.len() {
            self.node(&mut svg, node, boxes);
        }
        svg
    }

    fn x(&self, x: f64) -> f64 {
        x - self.columns.group_sides[0].0 + INSET
    }

    fn y(&self, y: f64) -> f64 {
        (y - self.rows.group(0).top() + 2.0 * INSET).round()
    }

    fn sides(&self, column: usize) -> (f64, f64) {
        let (left, right) = self.columns.sides[column];
        (self.x(left), self.x(right))
    }

    /// Where arrows meet a node: at its sides, or at the middle of a junction.
    fn edges(&self, node: usize) -> (f64, f64) {
        let (left, right) = self.sides(self.columns.of_node[node]);
        if self.frame.nodes[node].is_junction {
            ((left + right) / 2.0, (left + right) / 2.0)
        } else {
            (left, right)
        }
    }

    fn group(&self, svg: &mut String, index: usize) {
        let (left, right) = self.columns.group_sides[index];
        let item = self.rows.group(index);

        let (x, y) = (self.x(left), self.y(item.top()));
        let (width, height) = (right - left, item.height);
        _ = writeln!(
            svg,
            "<rect class=\"module\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height:.0}\" rx=\"6\"/>"
        );

        let label = escape(&self.frame.groups[index].label);
        _ = writeln!(
            svg,
            "<text class=\"small\" x=\"{}\" y=\"{}\">{label}</text>",
            x + PADDING,
            y + 16.0
        );
    }

    fn node(&self, svg: &mut String, index: usize, boxes: &mut usize) {
        let node = &self.frame.nodes[index];
        let item = &self.rows.items[index];
        let (left, right) = self.edges(index);
        let (x, middle) = ((left + right) / 2.0, self.y(item.middle));
        let tooltip = escape(&node.tooltip);

        if node.is_junction {
            let radius = JUNCTION / 2.0;
            _ = writeln!(
                svg,
                "<circle class=\"junction\" cx=\"{x}\" cy=\"{middle}\" r=\"{radius}\"><title>{tooltip}</title></circle>"
            );
            return;
        }

        let (width, height) = (right - left, item.height);
        let top = middle - height / 2.0;
        let blocking = if node.blocks_login { " blocking" } else { "" };
        let doubtful = if node.is_doubtful { " doubtful" } else { "" };
        _ = write!(
            svg,
            "<g class=\"node {}{doubtful}{blocking}\" data-box=\"{boxes}\"><title>{tooltip}</title>",
            node.tone.name()
        );
        *boxes += 1;
        _ = write!(
            svg,
            "<rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>"
        );
        _ = write!(svg, "<text x=\"{x}\" y=\"{}\">{}</text>", top + 19.0, escape(&node.label));
        if !node.note.is_empty() {
            _ = write!(
                svg,
                "<text class=\"small\" x=\"{x}\" y=\"{}\">{}</text>",
                top + 34.0,
                node.note
            );
        }
        svg.push_str("</g>\n");
    }

    /// The ends of an arrow as they stand, the left one first.
    fn ends(&self, arrow: usize) -> [usize; 2] {
        let mut ends = self.columns.anchors[arrow];
        ends.sort_by_key(|&node| self.columns.of_node[node]);
        ends
    }

    /// How high each arrow meets its two ends. Kinds of arrow on one side of a node are spread, so
    /// each shows.
    fn ports(&self) -> Vec<[f64; 2]> {
        let mut sides = vec![Vec::new(); 2 * self.frame.nodes.len()];
        for (index, arrow) in self.frame.arrows.iter().enumerate() {
            let ends = self.ends(index);
            for side in 0..2 {
                let towards =
                    self.rows.items[self.rows.lanes[index].unwrap_or(ends[1 - side])].middle;
                let kind = (
                    arrow.style.line,
                    arrow.style.is_doubtful,
                    arrow.style.is_cyclic,
                    ends == self.columns.anchors[index],
                    [arrow.from, arrow.to][side] == End::Node(ends[side]),
                );
                sides[2 * ends[side] + side].push((towards, kind, index));
            }
        }

        let mut ports = vec![[0.0; 2]; self.frame.arrows.len()];
        let is_alone: Vec<bool> = sides.iter().map(|arrows| arrows.len() == 1).collect();
        for (slot, mut arrows) in sides.into_iter().enumerate() {
            arrows.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
            let kinds: indexmap::IndexSet<_> = arrows.iter().map(|arrow| arrow.1).collect();
            let node = &self.rows.items[slot / 2];
            let step = ((node.height - JUNCTION) / kinds.len() as f64).min(10.0);
            for (_, kind, arrow) in arrows {
                let rank =
                    kinds.get_index_of(&kind).unwrap_or(0) as f64 - (kinds.len() - 1) as f64 / 2.0;
                ports[arrow][slot % 2] = self.y(node.middle) + rank * step;
            }
        }

        // An arrow that has a side to itself need not meet it in the middle, if that makes it
        // level.
        for (arrow, ports) in ports.iter_mut().enumerate() {
            for (side, node) in self.ends(arrow).into_iter().enumerate() {
                let level = self.rows.lanes[arrow]
                    .map_or(ports[1 - side], |lane| self.y(self.rows.items[lane].middle));
                let room = (self.rows.items[node].height - JUNCTION) / 3.0;
                if is_alone[2 * node + side] && (level - ports[side]).abs() <= room {
                    ports[side] = level;
                }
            }
        }
        ports
    }

    fn arrow(&self, svg: &mut String, index: usize, ports: [f64; 2]) {
        let arrow = &self.frame.arrows[index];
        let [left, right] = self.ends(index);
        let mut start = (self.edges(left).1, ports[0]);
        let mut end = (self.edges(right).0, ports[1]);

        let is_forward = [left, right] == self.columns.anchors[index];
        if let (true, End::Group(group)) = (is_forward, arrow.from) {
            start.0 = self.x(self.columns.group_sides[group].1);
        }
        if let (true, End::Group(group)) = (is_forward, arrow.to) {
            end.0 = self.x(self.columns.group_sides[group].0);
        }

        // The line stops where its head begins.
        let mut tip = String::new();
        if !self.frame.is_junction(arrow.to) {
            if is_forward {
                tip = head(end, 1.0);
                end.0 -= HEAD_LENGTH;
            } else {
                tip = head(start, -1.0);
                start.0 += HEAD_LENGTH;
            }
        }

        // An arrow bends only between columns, where there is no box.
        let (first, last) = (self.columns.of_node[left], self.columns.of_node[right]);
        let mut bends = vec![(start.0.max(self.sides(first).1), start.1)];
        if let Some(lane) = self.rows.lanes[index] {
            let y = self.y(self.rows.items[lane].middle);
            bends.extend([(self.sides(first + 1).0, y), (self.sides(last - 1).1, y)]);
        }
        bends.push((end.0.min(self.sides(last).0), end.1));

        let mut path = format!("M{:.1} {:.1}", start.0, start.1);
        for bend in bends.chunks_exact(2) {
            let (from, to) = (bend[0], bend[1]);
            let half = (from.0 + to.0) / 2.0;
            _ = write!(
                path,
                "H{:.1}C{half:.1} {:.1} {half:.1} {:.1} {:.1} {:.1}",
                from.0, from.1, to.1, to.0, to.1
            );
        }

        let style = &arrow.style;
        let cycle = if style.is_cyclic { " cycle" } else { "" };
        let maybe = if style.is_doubtful { " maybe" } else { "" };
        let (line, tooltip) = (style.line.name(), escape(&style.label));
        _ = writeln!(
            svg,
            "<g class=\"arrow {line}{cycle}{maybe}\"><title>{tooltip}</title><path d=\"{path}H{:.1}\"/>{tip}</g>",
            end.0
        );
    }
}
