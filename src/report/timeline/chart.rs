//! What both pictures of an agent's start show: a bar for each script, on a time axis.

use super::{SECOND, View, length, outcome, quoted};
use crate::query::timeline::{Absence, Agent, Microseconds};
use crate::query::{Form, Graph};
use crate::report::text::clean;

pub struct Chart {
    pub bars: Vec<Bar>,
    pub login: Option<Microseconds>,
    /// Where the axis ends. It is never 0.
    pub end: Microseconds,
}

pub struct Bar {
    /// The script's address without the kinds of its blocks, or else the row's display name.
    pub label: String,
    /// The script's full address and display name.
    pub tooltip: String,
    /// `None` if it reported no end.
    pub interval: Option<(Microseconds, Microseconds)>,
    pub tone: Tone,
    pub is_critical: bool,
    /// The bar before it on the critical path.
    pub previous: Option<usize>,
    pub blocks_login: bool,
    /// How long it took, and how it ended.
    pub note: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Ran,
    Failed,
    /// It was skipped, or canceled before it began.
    Skipped,
    Unreported,
}

impl Chart {
    pub fn new(view: &View, agent: &Agent) -> Self {
        let graph = view.timeline.graph;
        let mut bars = Vec::new();

        for (index, run) in agent.runs.iter().enumerate() {
            let row = run.row;
            let tone = match (row.has_run(), row.has_failed()) {
                (false, _) => Tone::Skipped,
                (true, true) => Tone::Failed,
                (true, false) => Tone::Ran,
            };
            let duration = row.has_run().then(|| length(row.duration()));
            let name = quoted(&row.display_name);
            bars.push(Bar {
                label: run.script.map_or(name.clone(), |script| label(graph, script)),
                tooltip: match run.script {
                    Some(_) => format!("{}; {name}", view.name(agent, index)),
                    None => format!("{name}; not matched to a script"),
                },
                interval: Some((row.start, row.end)),
                tone,
                is_critical: run.is_critical,
                previous: None,
                blocks_login: run.blocks_login,
                note: Vec::from_iter(duration.into_iter().chain(outcome(row))).join(", "),
            });
        }
        for pair in agent.critical_path.windows(2) {
            bars[pair[1].0].previous = Some(pair[0].0);
        }

        for &script in &agent.scripts {
            if view.timeline.absence(script).is_some_and(|reason| reason != Absence::Unidentified) {
                bars.push(Bar {
                    label: label(graph, script),
                    tooltip: clean(&graph.plan.scripts[script].address).into(),
                    interval: None,
                    tone: Tone::Unreported,
                    is_critical: false,
                    previous: None,
                    blocks_login: graph.blocks_login(script),
                    note: "no end".into(),
                });
            }
        }

        let login = agent.login.filter(|_| !agent.may_log_in_later());
        Self { bars, login, end: agent.ready.max(1) }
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

/// Such as `git[0].clone`, which `why` takes too.
fn label(graph: &Graph, script: usize) -> String {
    let mut steps =
        Vec::from_iter(graph.plan.path(script).map(|step| format!("{}{}", step.name, step.key)));
    if graph.plan.scripts[script].form == Form::Agent {
        steps.push("startup_script".into());
    }
    clean(&steps.join(".")).into()
}
