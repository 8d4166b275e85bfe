//! What both pictures of an agent's start show: a bar for each script, on a time axis.

use indexmap::IndexMap;

use super::{SECOND, View, length, outcome, quoted};
use crate::query::timeline::{Absence, Agent, Microseconds};
use crate::query::{Form, Script};
use crate::report::text::clean;

pub struct Chart {
    /// In the order in which they began, but with those of one module together.
    pub bars: Vec<Bar>,
    pub login: Option<Microseconds>,
    /// Where the axis ends. It is never 0.
    pub end: Microseconds,
}

#[derive(Default)]
pub struct Bar {
    /// The address of the module whose bars begin with this one. On a line of its own, a long
    /// address takes no room from the axis.
    pub heading: Option<String>,
    pub is_in_module: bool,
    /// The script's name within its module, or else the row's display name.
    pub label: String,
    /// The script's full address and display name.
    pub tooltip: String,
    /// `None` if it reported no end.
    pub interval: Option<(Microseconds, Microseconds)>,
    pub tone: Tone,
    /// Its place on the critical path.
    pub critical_step: Option<usize>,
    pub blocks_login: bool,
    /// How long it took, and how it ended.
    pub note: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Failed,
    /// It was skipped, or canceled before it began.
    Skipped,
}

impl Chart {
    pub fn new(view: &View, agent: &Agent) -> Self {
        let graph = view.timeline.graph;
        let mut bars = Vec::from_iter(
            agent
                .runs
                .iter()
                .enumerate()
                .map(|(index, run)| (run.script, Bar::of_run(view, agent, index))),
        );
        for (step, &(run, _)) in agent.critical_path.iter().enumerate() {
            bars[run].1.critical_step = Some(step);
        }

        let has_no_end = |&&script: &&usize| {
            view.timeline.absence(script).is_some_and(|reason| reason != Absence::Unidentified)
        };
        bars.extend(agent.scripts.iter().filter(has_no_end).map(|&index| {
            let script = &graph.plan.scripts[index];
            let bar = Bar {
                label: label(script),
                tooltip: clean(&script.address).into(),
                blocks_login: graph.blocks_login(index),
                note: "no end".into(),
                ..Bar::default()
            };
            (Some(index), bar)
        }));

        // A bar that is in no module is a group of its own.
        let mut groups: IndexMap<Result<usize, usize>, Vec<Bar>> = IndexMap::new();
        for (index, (script, mut bar)) in bars.into_iter().enumerate() {
            let module = script
                .map(|script| graph.plan.scripts[script].module)
                .filter(|&module| module != 0);
            let group = groups.entry(module.ok_or(index)).or_default();
            if let Some(module) = module {
                bar.heading =
                    group.is_empty().then(|| clean(&graph.plan.modules[module].address).into());
                bar.is_in_module = true;
            }
            group.push(bar);
        }

        Self {
            bars: groups.into_values().flatten().collect(),
            login: agent.login.filter(|_| !agent.may_log_in_later()),
            end: agent.ready.max(1),
        }
    }

    /// How far along an axis of this `width` a time lies.
    pub fn position(&self, time: Microseconds, width: f64) -> f64 {
        time as f64 / self.end as f64 * width
    }

    /// Round times from 0, in at most this many steps, each with its label.
    pub fn ticks(&self, most: usize) -> Vec<(Microseconds, String)> {
        let fractions = [10_000, 20_000, 50_000, 100_000, 200_000, 500_000];
        let seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1_800].map(|count| count * SECOND);
        let hours = (0..12).map(|power| 3_600 * SECOND * 4_i64.pow(power));
        let mut steps = fractions.into_iter().chain(seconds).chain(hours);
        let step = steps.find(|step| self.end / step < most as i64).unwrap_or(self.end);

        let label = |time: Microseconds| match time / SECOND {
            _ if time == 0 => "0".into(),
            whole if step % (3_600 * SECOND) == 0 => format!("{}h", whole / 3_600),
            whole if step % (60 * SECOND) == 0 => format!("{}m", whole / 60),
            _ => format!("{}s", super::seconds(time)),
        };
        (0..=self.end / step).map(|count| (count * step, label(count * step))).collect()
    }
}

impl Bar {
    fn of_run(view: &View, agent: &Agent, index: usize) -> Self {
        let run = &agent.runs[index];
        let (row, name) = (run.row, quoted(&run.row.display_name));
        let duration = row.has_run().then(|| length(row.duration()));

        let (label, tooltip) =
            match run.script.map(|script| &view.timeline.graph.plan.scripts[script]) {
                Some(script) => (label(script), format!("{}; {name}", clean(&script.address))),
                None => (name.clone(), format!("{name}; not matched to a script")),
            };
        Self {
            label,
            tooltip,
            interval: Some((row.start, row.end)),
            tone: match (row.has_run(), row.has_failed()) {
                (false, _) => Tone::Skipped,
                (true, true) => Tone::Failed,
                (true, false) => Tone::Plain,
            },
            blocks_login: run.blocks_login,
            note: Vec::from_iter(duration.into_iter().chain(outcome(row))).join(", "),
            ..Self::default()
        }
    }
}

fn label(script: &Script) -> String {
    match script.form {
        Form::Agent => script.argument.clone(),
        _ => clean(&format!("{}{}", script.step.name, script.step.key)).into(),
    }
}
