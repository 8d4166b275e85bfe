//! From a graph to a picture that stays small enough to read.

use indexmap::IndexMap;
use petgraph::Direction;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::picture::{Arrow, Frame, Group, Line, Node, Picture, Style, Tone};
use super::{address, doubts, fate_name, requirement, title};
use crate::diagnostic::words;
use crate::query::{Edge, Fate, Form, Graph, Means, Outcome, Phase, Race, Requires, Suspected};
use crate::report::text::clean;

/// With more scripts than this, instances of one block that are ordered alike share a box.
const MOST_UNFOLDED: usize = 100;
const LONGEST_LABEL: usize = 60;
const LONGEST_TOOLTIP: usize = 1_000;

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

impl Picture {
    pub fn new(graph: &Graph, outcomes: Option<&[Outcome]>) -> Self {
        let mut racing = FxHashSet::default();
        for wait in &graph.suspected {
            let phase = Some(graph.races[wait.race].phase);
            racing.extend([(wait.run, phase), (wait.after, phase)]);
        }

        let mut frames = Vec::new();
        for stage in graph.stages() {
            let composer = Composer { graph, outcomes, phase: stage.phase };

            // No arrow leaves a frame, so a script with a suspected wait joins the ordered ones.
            let (mut joined, apart): (Vec<usize>, Vec<usize>) = stage
                .unordered
                .iter()
                .partition(|&&script| racing.contains(&(script, stage.phase)));
            joined.extend(stage.waves.iter().flatten());
            joined.sort_unstable();

            if !joined.is_empty() {
                frames.push(composer.frame(title(&stage), &joined));
            }
            if !apart.is_empty() {
                let kind = if stage.phase.is_some() { ", unordered" } else { "" };
                let mut frame = composer.frame(format!("{}{kind}", title(&stage)), &apart);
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

    fn suspected(&self, script: usize) -> impl Iterator<Item = (&Suspected, &Race)> {
        self.graph.suspected_of(script).filter(|(_, race)| Some(race.phase) == self.phase)
    }

    /// A rule that selects a whole module has an edge for each of its scripts. Of `a → b → c` and
    /// `a → c`, the last is left out if it comes from the same rule as one of the others and adds
    /// nothing to them.
    fn drawn_waits(&self, script: usize) -> impl Iterator<Item = &Edge> {
        let is_firm = |edge: &&Edge| edge.doubt.is_none() && !edge.is_cyclic;
        let direct: FxHashMap<usize, &Edge> =
            self.waits(script).map(|edge| (edge.after, edge)).collect();

        let mut implied = FxHashSet::default();
        for near in self.waits(script).filter(is_firm) {
            if !self.graph.plan.scripts[near.after].is_sure() {
                continue;
            }

            for far in self.waits(near.after).filter(is_firm) {
                if let Some(edge) = direct.get(&far.after)
                    && is_firm(edge)
                    && adds_nothing(edge, [near, far])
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
        let boxes = self.fold(scripts);

        let mut group_of = FxHashMap::default();
        let mut node_of = FxHashMap::default();
        for twins in &boxes {
            let group = self.group_around(twins[0], &mut frame, &mut group_of);
            let node = frame.add_node(Node { group, ..self.node(twins) });
            node_of.extend(twins.iter().map(|&script| (script, node)));
        }

        let mut arrows = Vec::new();
        for (to, twins) in boxes.iter().enumerate() {
            let mut distinct = Ordered::default();
            for (after, style, link) in self.arrows_to(twins[0]) {
                if let Some(&from) = node_of.get(&after) {
                    distinct.insert((from, style), link);
                }
            }
            arrows.extend(
                distinct.into_iter().map(|((from, style), link)| (Arrow { from, to, style }, link)),
            );
        }

        // First what all rules together make dense, then what a single one does.
        let arrows = frame.bundle(arrows, |_| ());
        let arrows = frame.bundle(arrows, |link| link);
        frame.arrows.extend(arrows.into_iter().map(|(arrow, _)| arrow));
        frame
    }

    /// For each arrow that points at a script: where it comes from, its style, and its link.
    fn arrows_to(&self, script: usize) -> impl Iterator<Item = (usize, Style, Option<usize>)> {
        let real = self.drawn_waits(script).map(|edge| (edge.after, style(edge), edge.link));
        let suspected = self.suspected(script).map(|(wait, race)| {
            let label = fit(&format!("race: {}", race.thing), LONGEST_LABEL);
            (wait.after, Style::new(Line::Suspected, label), None)
        });
        real.chain(suspected)
    }

    /// The group of a script's module. `group_of` has those that the frame has, by module.
    fn group_around(
        &self,
        script: usize,
        frame: &mut Frame,
        group_of: &mut FxHashMap<usize, usize>,
    ) -> usize {
        let plan = &self.graph.plan;

        // The template itself comes first in a lineage, and is the frame.
        let mut group = 0;
        for &module in plan.modules[plan.scripts[script].module].lineage.iter().skip(1) {
            group = *group_of.entry(module).or_insert_with(|| {
                let step = plan.modules[module].steps.last();
                let label = step.map(|step| format!("{}{}", step.block(), step.key));
                frame.add_group(group, fit(&label.unwrap_or_default(), LONGEST_LABEL))
            });
        }
        group
    }

    /// The scripts of each box.
    fn fold(&self, scripts: &[usize]) -> Vec<Vec<usize>> {
        if self.graph.plan.scripts.len() <= MOST_UNFOLDED {
            return scripts.iter().map(|&script| vec![script]).collect();
        }

        // Scripts are ordered alike if they have the same arrows, in and out.
        let mut arrows: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        for &run in scripts {
            let real = self.waits(run).map(|it| (it.after, Some((&it.means, it.doubt.is_some()))));
            let suspected = self.suspected(run).map(|(wait, _)| (wait.after, None));

            for (after, kind) in real.chain(suspected) {
                arrows.entry(run).or_default().push((Direction::Incoming, after, kind));
                arrows.entry(after).or_default().push((Direction::Outgoing, run, kind));
            }
        }

        let mut boxes: Ordered<_, Vec<usize>> = Ordered::default();
        for &index in scripts {
            let script = &self.graph.plan.scripts[index];
            let block = (script.module, &script.step.kind, &script.step.name);
            let likeness = (block, script.runs_on, self.fate(index) as u8, arrows.get(&index));
            boxes.entry(likeness).or_default().push(index);
        }
        boxes.into_values().collect()
    }

    fn fate(&self, script: usize) -> Fate {
        self.outcomes.map_or(Fate::Runs, |outcomes| outcomes[script].fate)
    }

    fn node(&self, twins: &[usize]) -> Node {
        let script = &self.graph.plan.scripts[twins[0]];
        let fate = self.fate(twins[0]);

        let name = match script.form {
            Form::Opaque(_) => script.step.block(),
            Form::Agent => script.address.rsplit('.').next().unwrap_or_default().into(),
            _ => script.step.name.clone(),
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

        let addresses = words::some_of(twins.iter().map(|&twin| address(self.graph, twin)));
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

/// Printable text that XML allows, with its middle cut out if it is long.
pub(in crate::report) fn fit(text: &str, longest: usize) -> String {
    let text = clean(text).replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff");
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= longest {
        return text;
    }

    let head = &characters[..longest / 2];
    let tail = &characters[characters.len() - longest / 2 + 1..];
    head.iter().chain(&['…']).chain(tail).collect()
}
