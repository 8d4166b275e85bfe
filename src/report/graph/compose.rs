//! From a graph to a picture that stays small enough to read.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::picture::{Arrow, Frame, Group, Line, Node, Picture, Style, Tone};
use super::{doubts, fate_name, requirement, title};
use crate::query::{Edge, Fate, Form, Graph, Means, Outcome, Phase, Requires};
use crate::report::text::clean;

/// With more scripts than this, instances of one block that are ordered alike share a box.
const MOST_UNFOLDED: usize = 100;
const LONGEST_LABEL: usize = 60;
const LONGEST_TOOLTIP: usize = 1_000;

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

impl Picture {
    pub fn new(graph: &Graph, outcomes: Option<&[Outcome]>) -> Self {
        let mut frames = Vec::new();
        for stage in graph.stages() {
            let composer = Composer { graph, outcomes, phase: stage.phase };
            let mut ordered = stage.waves.concat();
            ordered.sort_unstable();
            if !ordered.is_empty() {
                frames.push(composer.frame(title(&stage), &ordered));
            }
            if !stage.unordered.is_empty() {
                let kind = if stage.phase.is_some() { ", unordered" } else { "" };
                let mut frame =
                    composer.frame(format!("{}{kind}", title(&stage)), &stage.unordered);
                frame.set_in_rows();
                frames.push(frame);
            }
        }
        let caption = match (graph.omissions.is_empty(), frames.is_empty()) {
            (false, _) => Some("Incomplete: scripts or dependencies may be missing"),
            (true, true) => Some("This start has no scripts"),
            (true, false) => None,
        };
        Self { frames, caption }
    }
}

struct Composer<'a> {
    graph: &'a Graph,
    outcomes: Option<&'a [Outcome<'a>]>,
    phase: Option<Phase>,
}

impl Composer<'_> {
    fn waits(&self, script: usize) -> impl Iterator<Item = &Edge> {
        self.graph.waits_of(script).iter().filter(|edge| Some(edge.phase) == self.phase)
    }

    /// A rule that selects a whole module has an edge for each of its scripts. Of `a → b → c` and `a → c`, the last is
    /// left out if it comes from the same rule as one of the others and adds nothing to them.
    fn drawn_waits(&self, script: usize) -> impl Iterator<Item = &Edge> {
        let direct: FxHashMap<usize, &Edge> =
            self.waits(script).map(|edge| (edge.after, edge)).collect();
        let is_firm = |edge: &&Edge| edge.doubt.is_none() && !edge.is_cyclic;
        let mut implied = FxHashSet::default();
        for near in self
            .waits(script)
            .filter(is_firm)
            .filter(|near| self.graph.plan.scripts[near.after].is_sure())
        {
            for far in self.waits(near.after).filter(is_firm) {
                let Some(edge) = direct.get(&far.after).filter(|edge| is_firm(edge)) else {
                    continue;
                };
                let covers = |part: &Edge| {
                    part.means == edge.means || part.means == Means::Rule(Some(Requires::Success))
                };
                if matches!(edge.means, Means::Rule(_))
                    && [near.link, far.link].contains(&edge.link)
                    && covers(near)
                    && covers(far)
                {
                    implied.insert((edge.after, edge.link));
                }
            }
        }
        self.waits(script).filter(move |edge| !implied.contains(&(edge.after, edge.link)))
    }

    fn frame(&self, title: String, scripts: &[usize]) -> Frame {
        let groups = vec![Group { label: fit(&title, 2 * LONGEST_LABEL), ..Group::default() }];
        let mut frame = Frame { groups, nodes: Vec::new(), arrows: Vec::new() };
        let (mut group_of, mut node_of) = (FxHashMap::default(), FxHashMap::default());
        let boxes = self.fold(scripts);
        for twins in &boxes {
            let mut group = 0;
            for &module in self.graph.plan.modules[self.graph.plan.scripts[twins[0]].module]
                .lineage
                .iter()
                .skip(1)
            {
                let step = self.graph.plan.modules[module].steps.last();
                let label =
                    step.map(|step| format!("{}{}", step.block(), step.key)).unwrap_or_default();
                group = *group_of
                    .entry(module)
                    .or_insert_with(|| frame.add_group(group, fit(&label, LONGEST_LABEL)));
            }
            let node = frame.add_node(Node { group, ..self.node(twins) });
            node_of.extend(twins.iter().map(|&script| (script, node)));
        }
        let mut arrows = Vec::new();
        for (to, twins) in boxes.iter().enumerate() {
            let each = self.drawn_waits(twins[0]).filter_map(|edge| {
                Some(((*node_of.get(&edge.after)?, self.style(edge)), edge.link))
            });
            let distinct: Ordered<_, _> = each.collect();
            arrows.extend(
                distinct
                    .into_iter()
                    .map(|((from, style), source)| (Arrow { from, to, style }, source)),
            );
        }
        let arrows = frame.bundle(arrows, |_| ());
        let arrows = frame.bundle(arrows, |source| source);
        frame.arrows.extend(arrows.into_iter().map(|(arrow, _)| arrow));
        frame
    }

    /// The scripts of each box.
    fn fold(&self, scripts: &[usize]) -> Vec<Vec<usize>> {
        if self.graph.plan.scripts.len() <= MOST_UNFOLDED {
            return scripts.iter().map(|&script| vec![script]).collect();
        }
        let mut edges: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        for edge in scripts.iter().flat_map(|&script| self.waits(script)) {
            let kind = (&edge.means, edge.doubt.is_some());
            edges.entry(edge.run).or_default().push((true, edge.after, kind));
            edges.entry(edge.after).or_default().push((false, edge.run, kind));
        }
        let mut boxes: Ordered<_, Vec<usize>> = Ordered::default();
        for &index in scripts {
            let script = &self.graph.plan.scripts[index];
            let block = (script.module, &script.step.kind, &script.step.name);
            boxes
                .entry((block, script.runs_on, self.fate(index) as u8, edges.get(&index)))
                .or_default()
                .push(index);
        }
        boxes.into_values().collect()
    }

    fn fate(&self, script: usize) -> Fate {
        self.outcomes.map_or(Fate::Runs, |outcomes| outcomes[script].fate)
    }

    fn node(&self, twins: &[usize]) -> Node {
        let (script, fate) = (&self.graph.plan.scripts[twins[0]], self.fate(twins[0]));
        let name = match script.form {
            Form::Resource => script.step.name.clone(),
            Form::Opaque(_) => script.step.block(),
            Form::Agent => script.address.rsplit('.').next().unwrap_or_default().into(),
        };
        let label = match twins.len() {
            _ if script.form == Form::Agent => name,
            1 => format!("{name}{}", script.step.key),
            count => format!("{name} × {count}"),
        };
        let is_cyclic = self.waits(twins[0]).any(|edge| edge.is_cyclic);
        let is_phase_unknown = !script.is_opaque()
            && self.phase.is_some_and(|phase| script.runs_on[phase as usize].is_none());
        let notes = [
            (fate != Fate::Runs, fate_name(fate)),
            (is_cyclic, "in a cycle"),
            (script.is_opaque(), "opaque"),
            (script.doubt().is_some(), "may not exist"),
            (is_phase_unknown, "phase not known"),
            (script.assumed().is_some(), "version assumed"),
        ];
        let notes: Vec<_> =
            notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect();
        let addresses = crate::diagnostic::words::some_of(
            twins.iter().map(|&twin| super::address(self.graph, twin)),
        );
        Node {
            label: fit(&label, LONGEST_LABEL),
            note: notes.join(", "),
            tooltip: fit(&[vec![addresses], doubts(script)].concat().join("; "), LONGEST_TOOLTIP),
            tone: match fate {
                _ if is_cyclic || fate == Fate::Fails => Tone::Fault,
                Fate::Runs if script.is_opaque() => Tone::Opaque,
                Fate::Runs => Tone::Plain,
                _ => Tone::Affected,
            },
            is_doubtful: !script.is_sure() || is_phase_unknown,
            ..Node::default()
        }
    }

    fn style(&self, edge: &Edge) -> Style {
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
}

/// Printable text that XML allows, with its middle cut out if it is long.
fn fit(text: &str, longest: usize) -> String {
    let text = clean(text).replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff");
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= longest {
        return text;
    }
    characters[..longest / 2]
        .iter()
        .chain(&['…'])
        .chain(&characters[characters.len() - longest / 2 + 1..])
        .collect()
}
