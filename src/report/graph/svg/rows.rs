//! Where things are from top to bottom.
//!
//! Nodes, groups and the lanes of long arrows are all rectangles that span some columns. In each
//! round, each wants to be level with its neighbours, and those of one group are stacked in the
//! order of their wishes.

use super::columns::{Columns, JUNCTION, PADDING};
use crate::report::graph::picture::{Frame, Group, Node};

pub const TITLE: f64 = 24.0;
pub const SPACING: f64 = 12.0;
/// Past this many cells, long arrows get no lanes and are drawn straight, under the boxes.
const MOST_LANE_CELLS: usize = 50_000;
/// Cells to place in all attempts at one frame, of which the one with the fewest crossings is kept.
const EFFORT: usize = 12_000;
const MOST_ATTEMPTS: usize = 48;

#[derive(Clone, Copy, Default)]
pub struct Item {
    pub first: usize,
    pub last: usize,
    pub middle: f64,
    pub height: f64,
}

/// Items are the frame's nodes, then its groups, then the lanes.
pub struct Rows {
    pub items: Vec<Item>,
    /// The lane of each arrow that passes a column.
    pub lanes: Vec<Option<usize>>,
    first_group: usize,
    /// The items directly inside each group.
    pub members: Vec<Vec<usize>>,
    /// The item of the group that each item is directly inside.
    pub holders: Vec<Option<usize>>,
    /// Pairs of items that an arrow joins, the left one first.
    pub joints: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
enum Pull {
    Left,
    Right,
    Both,
}

fn height_of(node: &Node) -> f64 {
    if node.is_junction {
        JUNCTION
    } else if node.note.is_empty() {
        30.0
    } else {
        42.0
    }
}

impl Item {
    fn new((first, last): (usize, usize), height: f64) -> Self {
        Self { first, last, middle: 0.0, height }
    }

    pub fn top(&self) -> f64 {
        self.middle - self.height / 2.0
    }

    pub fn bottom(&self) -> f64 {
        self.middle + self.height / 2.0
    }
}

impl Rows {
    pub fn new(frame: &Frame, columns: &Columns, is_grid: bool) -> Self {
        let mut rows = Self::unplaced(frame, columns);
        if is_grid {
            rows.pack(0);
        } else {
            rows.arrange();
        }
        rows
    }

    pub fn group(&self, index: usize) -> &Item {
        &self.items[self.first_group + index]
    }

    fn unplaced(frame: &Frame, columns: &Columns) -> Self {
        let first_group = frame.nodes.len();
        let nodes = frame.nodes.iter().zip(&columns.of_node);
        let nodes = nodes.map(|(node, &column)| Item::new((column, column), height_of(node)));
        let groups = columns.of_group.iter().map(|&span| Item::new(span, 0.0));

        let inside = |group: &Group| {
            let groups = group.groups.iter().map(|inner| first_group + inner);
            group.nodes.iter().copied().chain(groups).collect()
        };
        let mut rows = Self {
            items: nodes.chain(groups).collect(),
            lanes: Vec::new(),
            first_group,
            members: frame.groups.iter().map(inside).collect(),
            holders: Vec::new(),
            joints: Vec::new(),
        };
        rows.add_arrows(frame, columns);

        rows.holders = vec![None; rows.items.len()];
        for (group, members) in rows.members.iter().enumerate() {
            for &member in members {
                rows.holders[member] = Some(first_group + group);
            }
        }
        rows
    }

    /// Joins the ends of each arrow, by way of a lane if there are columns between them.
    fn add_arrows(&mut self, frame: &Frame, columns: &Columns) {
        let span = |from: usize, to: usize| columns.of_node[from].abs_diff(columns.of_node[to]);
        let cells: usize =
            columns.anchors.iter().map(|&[from, to]| span(from, to).saturating_sub(1)).sum();

        // Arrows of one kind that leave one node share a lane as far as they go together.
        let mut shared = rustc_hash::FxHashMap::default();
        for (arrow, &[from, to]) in frame.arrows.iter().zip(&columns.anchors) {
            let mut ends = [from, to];
            ends.sort_by_key(|&node| columns.of_node[node]);
            let [left, right] = ends;

            if cells > MOST_LANE_CELLS || span(left, right) <= 1 {
                self.joints.push((left, right));
                self.lanes.push(None);
                continue;
            }

            let group = frame.common_group(frame.nodes[left].group, frame.nodes[right].group);
            let passed = (columns.of_node[left] + 1, columns.of_node[right] - 1);
            let kind = (left, left == from, arrow.from, group, &arrow.style);
            let lane = *shared.entry(kind).or_insert_with(|| self.add_lane(group, left, passed));

            self.items[lane].last = self.items[lane].last.max(passed.1);
            self.joints.push((lane, right));
            self.lanes.push(Some(lane));
        }
    }

    fn add_lane(&mut self, group: usize, left: usize, passed: (usize, usize)) -> usize {
        let lane = self.items.len();
        self.items.push(Item::new(passed, 0.0));
        self.members[group].push(lane);
        self.joints.push((left, lane));
        lane
    }

    /// Tries several first orders, and keeps the layout that costs least.
    fn arrange(&mut self) {
        let cells = self.items.iter().map(|item| item.last - item.first + 1).sum::<usize>()
            + self.joints.len();
        let attempts = (EFFORT / cells).clamp(1, MOST_ATTEMPTS.min(self.items.len()));
        let repeats = if cells > MOST_LANE_CELLS { 1 } else { 4 };
        let levellings = if attempts > 1 { 3 } else { 0 };

        let mut best: Option<(f64, Vec<Item>)> = None;
        for attempt in 0..attempts {
            for (index, item) in self.items.iter_mut().enumerate() {
                // The first attempt is in the order of addresses. A fixed hash shuffles the others.
                let shuffled =
                    ((attempt * 7919 + index) as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                        >> 54;
                item.middle = if attempt == 0 { index as f64 } else { shuffled as f64 };
            }

            self.stack(0);
            for pull in [Pull::Left, Pull::Right, Pull::Left, Pull::Right, Pull::Both, Pull::Both] {
                for _ in 0..repeats {
                    self.follow(pull);
                    self.stack(0);
                }
            }

            self.close_bands(0);
            self.stack(0);
            for _ in 0..levellings {
                self.level();
                self.stack(0);
            }

            let cost = if attempts > 1 { self.cost() } else { 0.0 };
            if best.as_ref().is_none_or(|(least, _)| cost < *least - 1.0) {
                best = Some((cost, self.items.clone()));
            }
        }
        self.items = best.map(|(_, items)| items).unwrap_or_default();
    }

    /// Moves each item to the mean of its neighbours on one side or on both.
    fn follow(&mut self, pull: Pull) {
        let mut sums = vec![[(0.0, 0.0); 2]; self.items.len()];
        for &(left, right) in &self.joints {
            for (item, side, other) in [(right, 0, left), (left, 1, right)] {
                sums[item][side] =
                    (sums[item][side].0 + self.items[other].middle, sums[item][side].1 + 1.0);
            }
        }

        for (item, [left, right]) in self.items.iter_mut().zip(sums) {
            let (sum, count) = match pull {
                Pull::Left => left,
                Pull::Right => right,
                // Its own place counts too, or two neighbours would only swap.
                Pull::Both => (left.0 + right.0 + item.middle, left.1 + right.1 + 1.0),
            };
            if count > 0.0 {
                // Items with the same neighbours keep their order.
                item.middle = sum / count + item.middle * 1e-6;
            }
        }
    }

    /// Moves the members of a group apart, as little as their order allows, and fits the group
    /// around them.
    fn stack(&mut self, group: usize) {
        let mut members = self.members[group].clone();
        for &member in &members {
            if let Some(inner) = self.as_group(member) {
                self.stack(inner);
            }
        }

        members.sort_by(|&one, &other| self.items[one].middle.total_cmp(&self.items[other].middle));
        let downwards = self.sweep(group, members.iter(), 1.0);
        let upwards = self.sweep(group, members.iter().rev(), -1.0);
        for ((&member, down), up) in members.iter().zip(downwards).zip(upwards.into_iter().rev()) {
            // Both sweeps keep the items apart, and so does their mean.
            self.shift(member, (down + up) / 2.0 - self.items[member].middle);
        }
        self.fit(group);
    }

    /// Sets the members of a group as high as they go, in the order of their nodes. Returns the
    /// first node.
    fn pack(&mut self, group: usize) -> usize {
        let mut members = self.members[group].clone();
        let mut firsts = Vec::new();
        for &member in &members {
            firsts.push((self.as_group(member).map_or(member, |inner| self.pack(inner)), member));
            self.shift(member, -self.items[member].top());
        }

        firsts.sort_unstable();
        members = firsts.iter().map(|&(_, member)| member).collect();
        for (&member, middle) in members.iter().zip(self.sweep(group, members.iter(), 1.0)) {
            self.shift(member, middle - self.items[member].middle);
        }
        self.fit(group);
        firsts.first().map_or(0, |&(node, _)| node)
    }

    fn fit(&mut self, group: usize) {
        let members = self.members[group].iter().map(|&member| &self.items[member]);
        let top = members.clone().map(Item::top).fold(f64::INFINITY, f64::min) - TITLE;
        let bottom = members.map(Item::bottom).fold(f64::NEG_INFINITY, f64::max) + PADDING;

        let outline = &mut self.items[self.first_group + group];
        outline.middle = (top + bottom) / 2.0;
        outline.height = bottom - top;
    }

    fn as_group(&self, item: usize) -> Option<usize> {
        item.checked_sub(self.first_group).filter(|&group| group < self.members.len())
    }

    /// The middles of items that give way in one direction only.
    fn sweep<'a>(
        &self,
        group: usize,
        members: impl Iterator<Item = &'a usize>,
        direction: f64,
    ) -> Vec<f64> {
        let outline = self.group(group);
        let mut skyline = vec![f64::NEG_INFINITY; outline.last - outline.first + 1];
        let place = |&member: &usize| {
            let item = &self.items[member];
            let under = &mut skyline[item.first - outline.first..=item.last - outline.first];
            let middle = under
                .iter()
                .fold(item.middle * direction, |middle, edge| middle.max(edge + item.height / 2.0));
            under.fill(middle + item.height / 2.0 + SPACING);
            middle * direction
        };
        members.map(place).collect()
    }

    pub fn shift(&mut self, item: usize, distance: f64) {
        self.items[item].middle += distance;

        let Some(group) = self.as_group(item) else { return };
        for member in self.members[group].clone() {
            self.shift(member, distance);
        }
    }
}
