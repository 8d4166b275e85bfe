//! Filling and tidying one frame of a picture, and its order from left to right.

use std::hash::Hash;

use indexmap::IndexMap;
use petgraph::graph::DiGraph;
use petgraph::visit::DfsPostOrder;

use super::picture::{Arrow, End, Frame, Group, Line, Node, Style};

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

    pub(super) fn group_around(&self, end: End) -> usize {
        match end {
            End::Node(node) => self.nodes[node].group,
            End::Group(group) => self.groups[group].parent,
        }
    }

    pub(super) fn is_junction(&self, end: End) -> bool {
        matches!(end, End::Node(node) if self.nodes[node].is_junction)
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
        let mut fans: IndexMap<(End, Style, K), Vec<Sourced>> = IndexMap::new();
        for (arrow, source) in arrows {
            let key = (arrow.to, arrow.style.clone(), part(source));
            fans.entry(key).or_default().push((arrow, source));
        }

        let mut bundles: IndexMap<(Vec<End>, Style), Vec<Vec<Sourced>>> = IndexMap::new();
        for ((_, style, _), fan) in fans {
            let froms = fan.iter().map(|(arrow, _)| arrow.from).collect();
            bundles.entry((froms, style)).or_default().push(fan);
        }

        let mut others = Vec::new();
        for ((froms, style), fans) in bundles {
            let is_worth_it = froms.len() * fans.len() > froms.len() + fans.len() + 2;
            if is_worth_it {
                let tos: Vec<End> = fans.iter().map(|fan| fan[0].0.to).collect();
                self.add_junction(&froms, &tos, &style);
            } else {
                others.extend(fans.into_iter().flatten());
            }
        }
        others
    }

    fn add_junction(&mut self, froms: &[End], tos: &[End], style: &Style) {
        let groups = froms.iter().chain(tos).map(|&end| self.group_around(end));
        let group = groups.reduce(|one, other| self.common_group(one, other)).unwrap_or(0);

        let verb = if style.line == Line::Suspected { "should wait" } else { "waits" };
        let tooltip = format!("each of {} {verb} for each of {}", tos.len(), froms.len());
        let junction =
            End::Node(self.add_node(Node { group, tooltip, is_junction: true, ..Node::default() }));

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
        let nodes: Vec<(usize, usize)> = (0..self.nodes.len())
            .map(|node| (node, self.groups_around(node).last().unwrap_or(0)))
            .collect();

        let mut filled = 0;
        for module in nodes.chunk_by(|(_, one), (_, other)| one == other && *one != 0) {
            // A module that does not fit in the row starts the next.
            if filled + module.len() > columns {
                filled = 0;
            }

            for &(node, _) in module {
                if filled > 0 {
                    let style = Style::new(Line::Hidden, String::new());
                    self.arrows.push(Arrow {
                        from: End::Node(node - 1),
                        to: End::Node(node),
                        style,
                    });
                }
                filled = (filled + 1) % columns;
            }
            if module.len() > columns {
                filled = 0;
            }
        }
    }

    /// Each node is one column after the last that it waits for. Arrows that close a cycle do not
    /// count.
    pub(super) fn columns(&self) -> Vec<usize> {
        // A group's left and right side are two more vertices, which take up no column.
        let count = self.nodes.len();
        let side = |end, offset| match end {
            End::Node(node) => node,
            End::Group(group) => count + 2 * group + offset,
        };
        let (left, right) = (|end| side(end, 0), |end| side(end, 1));

        let mut graph = DiGraph::<(), (), usize>::default();
        for inner in (0..count).map(End::Node).chain((1..self.groups.len()).map(End::Group)) {
            let outer = End::Group(self.group_around(inner));
            graph.extend_with_edges([(left(inner), left(outer)), (right(outer), right(inner))]);
        }
        graph
            .extend_with_edges(self.arrows.iter().map(|arrow| (left(arrow.to), right(arrow.from))));

        // Starting from the last nodes breaks a cycle where it is entered.
        let mut starts: Vec<_> = graph.node_indices().take(count).collect();
        starts.sort_by_key(|&node| {
            graph.neighbors_directed(node, petgraph::Incoming).nth(1).is_some()
        });

        // For each vertex, the first column that is free for what waits for it.
        let mut free = vec![0; graph.node_count()];
        let mut search = DfsPostOrder::empty(&graph);
        for start in starts {
            search.move_to(start);
            while let Some(vertex) = search.next(&graph) {
                let taken = graph.neighbors(vertex).map(|other| free[other.index()]).max();
                free[vertex.index()] = taken.unwrap_or(0) + usize::from(vertex.index() < count);
            }
        }
        free[..count].iter().map(|free| free - 1).collect()
    }

    /// The nodes that each arrow is routed between. For a group that is its node nearest to the
    /// other end.
    pub(super) fn anchors(&self, columns: &[usize]) -> Vec<[usize; 2]> {
        // For each group, its first node in its last column and in its first.
        let mut outermost: Vec<Option<[usize; 2]>> = vec![None; self.groups.len()];
        for node in 0..self.nodes.len() {
            for group in self.groups_around(node) {
                let [last, first] = outermost[group].get_or_insert([node; 2]);
                if columns[node] > columns[*last] {
                    *last = node;
                } else if columns[node] < columns[*first] {
                    *first = node;
                }
            }
        }

        let anchor = |end, side: usize| match end {
            End::Node(node) => node,
            End::Group(group) => outermost[group].unwrap_or_default()[side],
        };
        self.arrows.iter().map(|arrow| [anchor(arrow.from, 0), anchor(arrow.to, 1)]).collect()
    }

    /// The modules around a node, innermost first.
    pub(super) fn groups_around(&self, node: usize) -> impl Iterator<Item = usize> {
        let groups = std::iter::successors(Some(self.nodes[node].group), |&group| {
            Some(self.groups[group].parent)
        });
        groups.take_while(|&group| group != 0)
    }
}
