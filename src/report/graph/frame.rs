//! Filling and tidying one frame of a picture.

use std::hash::Hash;

use indexmap::IndexMap;

use super::picture::{Arrow, Frame, Group, Line, Node, Style};

/// An arrow, and the number of the rule that it comes from.
type Sourced = (Arrow, Option<usize>);

impl Frame {
    pub(super) fn add_group(&mut self, parent: usize, label: String) -> usize {
        let index = self.groups.len();
        self.groups[parent].groups.push(index);
        self.groups.push(Group { label, parent, ..Group::default() });
        index
    }

    pub(super) fn add_node(&mut self, node: Node) -> usize {
        self.groups[node.group].nodes.push(self.nodes.len());
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// The innermost group that holds both.
    pub(super) fn common_group(&self, mut one: usize, mut other: usize) -> usize {
        while one != other {
            (one, other) = (self.groups[one.max(other)].parent, one.min(other));
        }
        one
    }

    /// Where many nodes each wait for the same many, draws their sum of arrows through a junction and not their
    /// product. A node's arrows are compared apart for each `part` of their sources. Returns the others.
    pub(super) fn bundle<K: Hash + Eq>(
        &mut self,
        arrows: Vec<Sourced>,
        part: impl Fn(Option<usize>) -> K,
    ) -> Vec<Sourced> {
        let mut fans: IndexMap<(usize, Style, K), Vec<Sourced>> = IndexMap::new();
        for (arrow, source) in arrows {
            fans.entry((arrow.to, arrow.style.clone(), part(source)))
                .or_default()
                .push((arrow, source));
        }
        let mut bundles: IndexMap<(Vec<usize>, Style), Vec<Vec<Sourced>>> = IndexMap::new();
        for ((_, style, _), fan) in fans {
            bundles
                .entry((fan.iter().map(|(arrow, _)| arrow.from).collect(), style))
                .or_default()
                .push(fan);
        }
        let mut others = Vec::new();
        for ((froms, style), fans) in bundles {
            if froms.len() * fans.len() <= froms.len() + fans.len() + 2 {
                others.extend(fans.into_iter().flatten());
                continue;
            }
            let tos: Vec<usize> = fans.iter().map(|fan| fan[0].0.to).collect();
            let groups = froms.iter().chain(&tos).map(|&node| self.nodes[node].group);
            let group = groups.reduce(|one, other| self.common_group(one, other)).unwrap_or(0);
            let tooltip = format!("each of {} waits for each of {}", tos.len(), froms.len());
            let junction =
                self.add_node(Node { group, tooltip, is_junction: true, ..Node::default() });
            let ends = froms
                .iter()
                .map(|&from| (from, junction))
                .chain(tos.iter().map(|&to| (junction, to)));
            self.arrows.extend(ends.map(|(from, to)| Arrow { from, to, style: style.clone() }));
        }
        others
    }

    /// Joins nodes that have no arrows by hidden ones, so that they make a grid and not one tall column.
    pub(super) fn set_in_rows(&mut self) {
        let columns = (self.nodes.len() / 3).isqrt().max(4);
        let outermost = |mut group: usize| {
            while self.groups[group].parent != 0 {
                group = self.groups[group].parent;
            }
            group
        };
        let nodes: Vec<(usize, usize)> =
            self.nodes.iter().map(|node| outermost(node.group)).enumerate().collect();
        let style = Style {
            line: Line::Hidden,
            label: String::new(),
            is_doubtful: false,
            is_cyclic: false,
        };
        let mut filled = 0;
        for module in nodes.chunk_by(|(_, one), (_, other)| one == other && *one != 0) {
            // A module that does not fit in the row starts the next.
            if filled + module.len() > columns {
                filled = 0;
            }
            for &(node, _) in module {
                self.arrows.extend((filled > 0).then(|| Arrow {
                    from: node - 1,
                    to: node,
                    style: style.clone(),
                }));
                filled = (filled + 1) % columns;
            }
            if module.len() > columns {
                filled = 0;
            }
        }
    }
}
