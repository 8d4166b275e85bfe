//! From a graph to a picture that stays small enough to read.

use indexmap::IndexMap;
use petgraph::Direction;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::picture::{Arrow, End, Frame, Group, Line, Node, Picture, Style, Tone};
use super::{fate_name, item_doubts, requirement, title};
use crate::diagnostic::words;
use crate::query::{Edge, Fate, Form, Graph, Item, Means, Outcome, Requires, Side, Stage, Wait};
use crate::report::text::fit;

/// With more scripts than this, instances of one block that are ordered alike share a box.
const MOST_UNFOLDED: usize = 100;
const LONGEST_LABEL: usize = 60;
const LONGEST_TOOLTIP: usize = 1_000;

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

impl Picture {
    pub fn new(graph: &Graph, outcomes: Option<&[Outcome]>) -> Self {
        let mut frames = Vec::new();
        for stage in &graph.stages(outcomes) {
            let composer = Composer { graph, outcomes, stage };

            // No arrow leaves a frame, so an item with a suspected wait joins the ordered ones.
            let mut racing = FxHashSet::default();
            for (&run, item) in &stage.items {
                racing.extend(item.suspected.iter().flat_map(|&(after, _)| [run, after]));
            }
            let (joined, apart): (Vec<&Item>, Vec<&Item>) = stage
                .items
                .values()
                .partition(|item| item.wave.is_some() || racing.contains(&item.scripts[0]));

            if !joined.is_empty() {
                frames.push(composer.frame(title(graph, stage), &joined));
            }
            if !apart.is_empty() {
                let is_alone = joined.is_empty() && apart.len() == 1;
                let kind = if stage.phase.is_some() && !is_alone { ", unordered" } else { "" };
                let mut frame = composer.frame(format!("{}{kind}", title(graph, stage)), &apart);
                frame.set_in_rows();
                frames.push(frame);
            }
        }

        let caption = match (graph.gaps.is_empty(), frames.is_empty()) {
            (false, _) => Some("Incomplete: scripts or dependencies may be missing"),
            (true, true) => Some("This start has no scripts"),
            (true, false) => None,
        };
        let title = match &graph.lone_module {
            Some(name) => format!("The order of the scripts of {}", fit(name, LONGEST_LABEL)),
            None => "The order of the workspace's scripts".into(),
        };
        Self { title, frames, caption }
    }
}

struct Composer<'a> {
    graph: &'a Graph,
    outcomes: Option<&'a [Outcome<'a>]>,
    stage: &'a Stage<'a>,
}

impl<'a> Composer<'a> {
    /// Of `a → b → c` and `a → c`, the last is left out if it comes from the same rule as one of the
    /// others and adds nothing to them.
    fn drawn_waits(&self, item: &'a Item) -> impl Iterator<Item = &'a Wait> {
        let firm = |item: &'a Item| {
            let is_between_boxes =
                |wait: &&Wait| wait.sides == [item.side, self.stage.items[&wait.edge.after].side];
            let edges = item.waits.iter().filter(is_between_boxes).map(|wait| &wait.edge);
            Vec::from_iter(edges.filter(|edge| edge.doubt.is_none() && !edge.is_cyclic))
        };
        let own = firm(item);
        let direct: FxHashMap<usize, &Edge> = own.iter().map(|&edge| (edge.after, edge)).collect();

        let mut implied = FxHashSet::default();
        for near in
            own.iter().filter(|edge| own.len() > 1 && self.graph.plan.scripts[edge.after].is_sure())
        {
            for far in firm(&self.stage.items[&near.after]) {
                let repeated =
                    direct.get(&far.after).filter(|edge| adds_nothing(edge, [near, far]));
                implied.extend(repeated.map(|edge| (edge.after, edge.link)));
            }
        }
        item.waits.iter().filter(move |wait| !implied.contains(&(wait.edge.after, wait.edge.link)))
    }

    fn frame(&self, title: String, items: &[&'a Item]) -> Frame {
        let groups = vec![Group { label: fit(&title, 2 * LONGEST_LABEL), ..Group::default() }];
        let mut frame = Frame { groups, nodes: Vec::new(), arrows: Vec::new() };
        let boxes = self.fold(items);

        let mut ends = FxHashMap::default();
        let mut groups = FxHashMap::default();
        for twins in &boxes {
            let modules = self.modules_around(twins[0]);
            let group = self.group_of(modules, &mut frame, &mut groups);
            let node = End::Node(frame.add_node(Node { group, ..self.node(twins) }));
            ends.extend(twins.iter().map(|item| (item.side, node)));

            // An arrow for a whole module meets its outline, unless there is only one box inside.
            for module in modules {
                let end = ends.entry(Side::Module(*module));
                end.and_modify(|end| *end = End::Group(groups[module])).or_insert(node);
            }
        }

        let mut distinct = Ordered::default();
        for (sides, style, link) in boxes.iter().flat_map(|twins| self.arrows_to(twins[0])) {
            if let [Some(&to), Some(&from)] = sides.map(|side| ends.get(&side)) {
                distinct.insert((from, to, style), link);
            }
        }
        let arrows =
            distinct.into_iter().map(|((from, to, style), link)| (Arrow { from, to, style }, link));

        // First what all rules together make dense, then what a single one does.
        let arrows = frame.bundle(arrows.collect(), |_| ());
        let arrows = frame.bundle(arrows, |link| link);
        frame.arrows.extend(arrows.into_iter().map(|(arrow, _)| arrow));
        frame
    }

    /// For each arrow that points at an item or at a module around it: the side that waits and the
    /// other, its style, and its link.
    fn arrows_to(&self, item: &'a Item) -> impl Iterator<Item = ([Side; 2], Style, Option<usize>)> {
        let real =
            self.drawn_waits(item).map(|wait| (wait.sides, style(&wait.edge), wait.edge.link));
        let suspected = item.suspected.iter().filter_map(|(after, race)| {
            let label = fit(&format!("race: {}", race.thing), LONGEST_LABEL);
            let sides = [item.side, self.stage.items.get(after)?.side];
            Some((sides, Style::new(Line::Suspected, label), None))
        });
        real.chain(suspected)
    }

    /// Outermost first, and without the template itself, which is the frame.
    fn modules_around(&self, item: &Item) -> &'a [usize] {
        let plan = &self.graph.plan;
        let lineage = match item.side {
            Side::Script(script) => &plan.modules[plan.scripts[script].module].lineage[..],
            Side::Module(module) => {
                plan.modules[module].lineage.split_last().map_or(&[][..], |(_, outer)| outer)
            }
        };
        lineage.get(1..).unwrap_or_default()
    }

    /// The group of the innermost of `modules`. `known` has those that the frame has, by module.
    fn group_of(
        &self,
        modules: &[usize],
        frame: &mut Frame,
        known: &mut FxHashMap<usize, usize>,
    ) -> usize {
        let mut group = 0;
        for &module in modules {
            group = *known.entry(module).or_insert_with(|| {
                let (name, key) = self.name(Side::Module(module));
                frame.add_group(group, fit(&(name + &key), LONGEST_LABEL))
            });
        }
        group
    }

    /// What a box is called within its module, and its instance's key.
    fn name(&self, side: Side) -> (String, String) {
        let plan = &self.graph.plan;
        let script = match side {
            Side::Script(script) => &plan.scripts[script],
            Side::Module(module) => {
                let step = plan.modules[module].steps.last();
                return step.map(|step| (step.block(), step.key.to_string())).unwrap_or_default();
            }
        };

        match script.form {
            Form::Agent => {
                (script.address.rsplit('.').next().unwrap_or_default().into(), String::new())
            }
            Form::Opaque(_) => (script.step.block(), script.step.key.to_string()),
            _ => (script.step.name.clone(), script.step.key.to_string()),
        }
    }

    /// The items of each box.
    fn fold(&self, items: &[&'a Item<'a>]) -> Vec<Vec<&'a Item<'a>>> {
        if self.graph.plan.scripts.len() <= MOST_UNFOLDED {
            return items.iter().map(|&item| vec![item]).collect();
        }

        // Items are ordered alike if they have the same arrows, in and out.
        let mut arrows: FxHashMap<Side, Vec<_>> = FxHashMap::default();
        for item in items {
            let real = item
                .waits
                .iter()
                .map(|Wait { edge, sides }| (sides[1], Some((&edge.means, edge.doubt.is_some()))));
            let suspected = item
                .suspected
                .iter()
                .filter_map(|(after, _)| Some((self.stage.items.get(after)?.side, None)));

            for (after, kind) in real.chain(suspected) {
                arrows.entry(item.side).or_default().push((Direction::Incoming, after, kind));
                arrows.entry(after).or_default().push((Direction::Outgoing, item.side, kind));
            }
        }

        let mut boxes: Ordered<_, Vec<&Item>> = Ordered::default();
        for &item in items {
            let first = item.scripts[0];
            let block = (self.modules_around(item).last(), self.name(item.side).0);
            let marks =
                (self.graph.plan.scripts[first].runs_on, self.fate(item) as u8, item.blocks_login);
            boxes.entry((block, marks, arrows.get(&item.side))).or_default().push(item);
        }
        boxes.into_values().collect()
    }

    fn fate(&self, item: &Item) -> Fate {
        self.outcomes.map_or(Fate::Runs, |outcomes| outcomes[item.scripts[0]].fate)
    }

    fn node(&self, twins: &[&Item]) -> Node {
        let (item, graph) = (twins[0], self.graph);
        let script = &graph.plan.scripts[item.scripts[0]];
        let fate = self.fate(item);

        let (name, key) = self.name(item.side);
        let label =
            if twins.len() == 1 { name + &key } else { format!("{name} × {}", twins.len()) };

        let is_cyclic = item.waits.iter().any(|wait| wait.edge.is_cyclic);
        let is_phase_unknown = !script.is_opaque()
            && self.stage.phase.is_some_and(|phase| script.runs_on[phase as usize].is_none());
        let count = words::count(item.scripts.len(), "script");
        let notes = [
            (item.scripts.len() > 1, &*count),
            (item.blocks_login, "blocks login"),
            (fate != Fate::Runs, fate_name(fate)),
            (is_cyclic, "in a cycle"),
            (script.is_opaque(), "opaque"),
            (script.doubt().is_some(), "may not exist"),
            (is_phase_unknown, "phase not known"),
            (script.assumed().is_some(), "version assumed"),
        ];
        let notes: Vec<_> =
            notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect();

        let mut tooltip =
            vec![words::some_of(twins.iter().map(|twin| graph.address(twin.side).into()))];
        let names =
            item.scripts.iter().filter_map(|&script| graph.facts[script].display_name.as_deref());
        let names = Vec::from_iter(names.map(words::quote));
        tooltip.extend((!names.is_empty()).then(|| words::some_of(names.into_iter())));
        tooltip.extend(item_doubts(graph, item));

        Node {
            label: fit(&label, LONGEST_LABEL),
            note: notes.join(", "),
            tooltip: fit(&tooltip.join("; "), LONGEST_TOOLTIP),
            span: Some(graph.facts[item.scripts[0]].span),
            tone: match fate {
                _ if is_cyclic || fate == Fate::Fails => Tone::Fault,
                Fate::Runs if script.is_opaque() => Tone::Opaque,
                Fate::Runs => Tone::Plain,
                _ => Tone::Affected,
            },
            blocks_login: item.blocks_login,
            is_doubtful: !script.is_sure() || is_phase_unknown,
            ..Node::default()
        }
    }
}

/// Whether `edge` only repeats a `path` of two edges, one of which comes from the same rule.
fn adds_nothing(edge: &Edge, path: [&Edge; 2]) -> bool {
    let is_as_strict = |part: &&Edge| {
        part.means == edge.means || part.means == Means::Rule(Some(Requires::Success))
    };

    matches!(edge.means, Means::Rule(_))
        && path.iter().any(|part| part.link == edge.link)
        && path.iter().all(is_as_strict)
}

fn style(edge: &Edge) -> Style {
    let line = match edge.means {
        Means::Rule(Some(Requires::Success)) => Line::Success,
        Means::Rule(Some(Requires::Completion)) => Line::Completion,
        Means::Rule(Some(Requires::Start)) => Line::Start,
        Means::Rule(None) => Line::Unknown,
        Means::Sync { .. } => Line::Sync,
    };
    let label = fit(&requirement(&edge.means), LONGEST_LABEL);
    Style { line, label, is_doubtful: edge.doubt.is_some(), is_cyclic: edge.is_cyclic }
}
