//! A recorded start as JSON. Its types are the public format: fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::{View, seconds};
use crate::diagnostic::When;
use crate::query::timeline::{self, Row};
use crate::report::graph::json::{Line, Placed, SuspectedWait};
use crate::report::json::{VERSION, write_document};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    agents: Vec<Agent<'a>>,
    unmatched: Vec<&'a str>,
    unreported: Vec<Unreported<'a>>,
    better_flags: Vec<String>,
    gaps: Vec<Placed<'a>>,
}

#[derive(Serialize)]
struct Agent<'a> {
    name: &'a str,
    login: f64,
    ready: f64,
    predicted: Option<Milestones>,
    prediction_caveats: Vec<String>,
    costliest_wait: Option<Saving<'a>>,
    critical_path: Vec<&'a str>,
    scripts: Vec<Script<'a>>,
    unmatched_rows: Vec<Unmatched<'a>>,
    races: Vec<SuspectedWait<'a>>,
}

#[derive(Serialize)]
struct Milestones {
    login: f64,
    ready: f64,
}

#[derive(Serialize)]
struct Saving<'a> {
    run: &'a str,
    after: &'a str,
    saves: f64,
    #[serde(flatten)]
    place: Line,
}

#[derive(Serialize)]
struct Script<'a> {
    address: &'a str,
    #[serde(flatten)]
    run: Run<'a>,
    skipped_by: Vec<&'a str>,
    blocks_login: bool,
    predicted: Option<Interval>,
}

#[derive(Serialize)]
struct Interval {
    start: f64,
    end: f64,
}

#[derive(Serialize)]
struct Unmatched<'a> {
    #[serde(flatten)]
    run: Run<'a>,
    candidates: Vec<&'a str>,
}

#[derive(Serialize)]
struct Run<'a> {
    display_name: &'a str,
    start: f64,
    end: f64,
    status: &'a str,
    exit_code: Option<i64>,
}

#[derive(Serialize)]
struct Unreported<'a> {
    address: &'a str,
    agent: Option<&'a str>,
    blocks_login: Option<bool>,
    reason: String,
}

pub fn write(out: &mut dyn Write, view: &View) -> io::Result<()> {
    let graph = view.timeline.graph;
    let agents = Vec::from_iter(view.timeline.agents.iter().map(|one| agent(view, one)));
    let rows = agents.iter().flat_map(|agent| &agent.unmatched_rows);

    let unreported = view.timeline.unreported.iter().map(|one| Unreported {
        address: &graph.plan.scripts[one.script].address,
        agent: one.agent,
        blocks_login: graph.facts[one.script].blocks_login,
        reason: view.absence(one),
    });
    let gaps = graph.all_gaps();

    let document = Document {
        version: VERSION,
        unmatched: rows.map(|row| row.run.display_name).collect(),
        agents,
        unreported: unreported.collect(),
        better_flags: view.better_values.map(When::flags).unwrap_or_default(),
        gaps: gaps.map(|gap| Placed::new(view.workspace, gap.span, &gap.message)).collect(),
    };
    write_document(out, &document)
}

fn agent<'a>(view: &View<'a>, agent: &timeline::Agent<'a>) -> Agent<'a> {
    let graph = view.timeline.graph;
    let address = |script: usize| &*graph.plan.scripts[script].address;
    let address_of = |run: usize| agent.runs[run].script.map(address);
    let prediction = agent.prediction.as_ref();

    let mut scripts = Vec::new();
    let mut unmatched_rows = Vec::new();
    for run in &agent.runs {
        let Some(script) = run.script else {
            let candidates = agent.candidates(run).map(address).collect();
            unmatched_rows.push(Unmatched { run: Run::new(run.row), candidates });
            continue;
        };

        let times = prediction.and_then(|prediction| prediction.times.get(&script));
        scripts.push(Script {
            address: address(script),
            run: Run::new(run.row),
            skipped_by: run.skipped_by.iter().copied().filter_map(address_of).collect(),
            blocks_login: run.blocks_login,
            predicted: times
                .map(|&(start, end)| Interval { start: seconds(start), end: seconds(end) }),
        });
    }

    let saving = prediction.and_then(|prediction| prediction.saving.as_ref()).map(|saving| {
        let [run, after] = graph.sides(saving.edge).map(|side| graph.address(side));
        let place = Line::of(view.workspace, saving.edge.span);
        Saving { run, after, saves: seconds(saving.time), place }
    });
    Agent {
        name: agent.name,
        login: seconds(agent.login.unwrap_or(0)),
        ready: seconds(agent.ready),
        predicted: prediction.map(|prediction| Milestones {
            login: seconds(prediction.login.unwrap_or(0)),
            ready: seconds(prediction.ready),
        }),
        prediction_caveats: view.prediction_caveats(agent),
        costliest_wait: saving,
        critical_path: agent.critical_path.iter().filter_map(|&(run, _)| address_of(run)).collect(),
        scripts,
        unmatched_rows,
        races: agent
            .races
            .iter()
            .map(|wait| SuspectedWait::new(view.workspace, graph, wait))
            .collect(),
    }
}

impl<'a> Run<'a> {
    fn new(row: &'a Row) -> Self {
        Self {
            display_name: &row.display_name,
            start: seconds(row.start),
            end: seconds(row.end),
            status: &row.status,
            exit_code: row.exit_code,
        }
    }
}
