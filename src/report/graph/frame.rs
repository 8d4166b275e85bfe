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
        // A group comes after the one that holds it, so the later of the two cannot hold the other.
        while one != other {
            if one > other {
                one = self.groups[one].parent;
            } else {
                other = self.groups[other].parent;
            }
        }
        one
    }

    /// Where many nodes each wait for the same many, draws their sum of arrows through a junction
    /// and not their product. A node's arrows are compared apart for each `part` of their sources.
    /// Returns the other arrows.
    pub(super) fn bundle<K: Hash + Eq>(
        &mut self,
        arrows: Vec<Sourced>,
        part: impl Fn(Option<usize>) -> K,
    ) -> Vec<Sourced> {
        // A fan is the arrows of one kind that point at one node.
        let mut fans: IndexMap<(usize, Style, K), Vec<Sourced>> = IndexMap::new();
        for (arrow, source) in arrows {
            let key = (arrow.to, arrow.style.clone(), part(source));
            fans.entry(key).or_default().push((arrow, source));
        }

        let mut bundles: IndexMap<(Vec<usize>, Style), Vec<Vec<Sourced>>> = IndexMap::new();
        for ((_, style, _), fan) in fans {
            let froms = fan.iter().map(|(arrow, _)| arrow.from).collect();
            bundles.entry((froms, style)).or_default().push(fan);
        }

        let mut others = Vec::new();
        for ((froms, style), fans) in bundles {
            let is_worth_it = froms.len() * fans.len() > froms.len() + fans.len() + 2;
            if is_worth_it {
                let tos: Vec<usize> = fans.iter().map(|fan| fan[0].0.to).collect();
                self.add_junction(&froms, &tos, &style);
            } else {
                others.extend(fans.into_iter().flatten());
            }
        }
        others
    }

    fn add_junction(&mut self, froms: &[usize], tos: &[usize], style: &Style) {
        let groups = froms.iter().chain(tos).map(|&node| self.nodes[node].group);
        let group = groups.reduce(|one, other| self.common_group(one, other)).unwrap_or(0);

        let verb = if style.line == Line::Suspected { "should wait" } else { "waits" };
        let tooltip = format!("each of {} {verb} for each of {}", tos.len(), froms.len());
        let junction = self.add_node(Node { group, tooltip, is_junction: true, ..Node::default() });

        for &from in froms {
            self.arrows.push(Arrow { from, to: junction, style: style.clone() });
        }
        for &to in tos {
            self.arrows.push(Arrow { from: junction, to, style: style.clone() });
        }
    }

    /// Joins nodes that have no arrows by hidden ones, so that they make a grid and not one tall
    /// column.
    pub(super) fn set_in_rows(&mut self) {
        let columns = (self.nodes.len() / 3).isqrt().max(4);
        let nodes: Vec<(usize, usize)> =
            self.nodes.iter().map(|node| self.outermost_group(node.group)).enumerate().collect();

        let mut filled = 0;
        for module in nodes.chunk_by(|(_, one), (_, other)| one == other && *one != 0) {
            // A module that does not fit in the row starts the next.
            if filled + module.len() > columns {
                filled = 0;
            }

            for &(node, _) in module {
                if filled > 0 {
                    let style = Style::new(Line::Hidden, String::new());
                    self.arrows.push(Arrow { from: node - 1, to: node, style });
                }
                filled = (filled + 1) % columns;
            }
            if module.len() > columns {
                filled = 0;
            }
        }
    }

    fn outermost_group(&self, mut group: usize) -> usize {
        while self.groups[group].parent != 0 {
            group = self.groups[group].parent;
        }
        group
    }
}
