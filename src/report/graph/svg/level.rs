//! The last touches to a stacked frame: closing empty bands, and making arrows level.

use super::rows::{Rows, SPACING, TITLE};
use crate::report::graph::svg::columns::PADDING;

impl Rows {
    /// Closes each band of a group that has nothing in any column, as between parts that no arrow
    /// joins.
    pub(super) fn close_bands(&mut self, group: usize) {
        let mut members = self.members[group].clone();
        members.sort_by(|&one, &other| self.items[one].top().total_cmp(&self.items[other].top()));

        let mut closed = 0.0;
        let mut bottom = members.first().map_or(0.0, |&first| self.items[first].top());
        for member in members {
            closed += (self.items[member].top() - closed - bottom - SPACING).max(0.0);
            self.shift(member, -closed);
            bottom = bottom.max(self.items[member].bottom());
        }
    }

    /// Moves each item to where its arrows are flattest, if there is room.
    pub(super) fn level(&mut self) {
        let mut neighbours = vec![Vec::new(); self.items.len()];
        for &(left, right) in &self.joints {
            for (own, other) in [(left, right), (right, left)] {
                // A group moves with all that it holds, so only the arrows that leave it count.
                let holders = std::iter::successors(Some(own), |&item| self.holders[item]);
                let others: Vec<_> =
                    std::iter::successors(Some(other), |&item| self.holders[item]).collect();
                for item in holders.take_while(|item| !others.contains(item)) {
                    neighbours[item].push((own, other));
                }
            }
        }

        for group in (0..self.members.len()).rev() {
            for member in self.members[group].clone() {
                self.level_one(group, member, &neighbours[member]);
            }
        }
    }

    fn level_one(&mut self, group: usize, member: usize, neighbours: &[(usize, usize)]) {
        let item = self.items[member];
        let slopes: Vec<f64> = neighbours
            .iter()
            .map(|&(own, other)| self.items[other].middle - self.items[own].middle)
            .collect();

        let beside = self.members[group]
            .iter()
            .filter(|&&other| other != member)
            .map(|&other| &self.items[other]);
        let beside: Vec<_> =
            beside.filter(|other| other.first <= item.last && item.first <= other.last).collect();

        // It stays between the items above and below it, which keeps crossings as they are.
        let above = beside
            .iter()
            .filter(|other| other.middle < item.middle)
            .map(|other| other.bottom() + SPACING);
        let below = beside
            .iter()
            .filter(|other| other.middle > item.middle)
            .map(|other| other.top() - SPACING);
        let least = (above.fold(self.group(group).top() + TITLE, f64::max) - item.top()).min(0.0);
        let most =
            (below.fold(self.group(group).bottom() - PADDING, f64::min) - item.bottom()).max(0.0);

        // With the root of each slope, one level arrow is better than two that are half as steep.
        let cost =
            |distance: f64| slopes.iter().map(|slope| (slope - distance).abs().sqrt()).sum::<f64>();
        let distances =
            [0.0].into_iter().chain(slopes.iter().map(|slope| slope.clamp(least, most)));
        let best =
            distances.min_by(|&one, &other| cost(one).total_cmp(&cost(other))).unwrap_or(0.0);
        self.shift(member, best);
    }

    /// Crossings count most, then the height of the frame and the slopes of the arrows.
    pub(super) fn cost(&self) -> f64 {
        let line = |&(left, right): &(usize, usize)| {
            (self.items[right].first, self.items[left].middle, self.items[right].middle)
        };
        let mut lines: Vec<_> = self.joints.iter().map(line).collect();
        lines.sort_by_key(|line| line.0);

        let mut cost = 3.0 * self.group(0).height;
        for gap in lines.chunk_by(|one, other| one.0 == other.0) {
            let groups = (1..self.members.len()).map(|group| self.group(group));
            let groups: Vec<_> =
                groups.filter(|group| group.first < gap[0].0 && gap[0].0 <= group.last).collect();

            for (index, &(_, left, right)) in gap.iter().enumerate() {
                let crossed = gap[..index]
                    .iter()
                    .filter(|other| (left - other.1) * (right - other.2) < 0.0)
                    .count();
                let cut = groups.iter().filter(|group| {
                    left.min(right) < group.top() && group.bottom() < left.max(right)
                });
                let slope = (left - right).abs();
                cost += 120.0 * (crossed + 2 * cut.count()) as f64 + slope + 4.0 * slope.sqrt();
            }
        }
        cost
    }
}
