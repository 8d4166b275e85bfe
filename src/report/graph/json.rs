//! The graph as JSON. Its types are the public format: fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::fate_name;
use crate::effects::Item;
use crate::query;
use crate::query::{Edge, Facts, Form, Graph, Means, Phase, Races, Suspected};
use crate::report::Place;
use crate::report::json::{VERSION, write_document};
use crate::source::Span;
use crate::workspace::Workspace;

#[derive(Default, Serialize)]
struct Document<'a> {
    version: u32,
    scripts: Vec<Script<'a>>,
    dependencies: Vec<Dependency<'a>>,
    sync_dependencies: Vec<Dependency<'a>>,
    possible_scripts: Vec<Script<'a>>,
    possible_dependencies: Vec<Dependency<'a>>,
    opaque_modules: Vec<OpaqueModule<'a>>,
    agent_scripts: Vec<Script<'a>>,
    gaps: Vec<Placed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcomes: Option<Vec<Outcome<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suspected_waits: Option<Vec<SuspectedWait<'a>>>,
}

#[derive(Serialize)]
struct Script<'a> {
    address: &'a str,
    runtime: Option<&'a str>,
    phases: Vec<&'a str>,
    display_name: Option<&'a str>,
    timeout: Option<u64>,
    blocks_login: Option<bool>,
    #[serde(flatten)]
    place: Line,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possible_phases: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumed: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    makes: Option<Vec<Effect<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    needs: Option<Vec<Effect<'a>>>,
}

#[derive(Serialize)]
struct Effect<'a> {
    kind: &'a str,
    name: &'a str,
    how: &'a str,
    #[serde(flatten)]
    place: Line,
}

#[derive(Serialize)]
struct Dependency<'a> {
    run: &'a str,
    after: &'a str,
    #[serde(flatten)]
    means: RequiresOrUnit<'a>,
    runtime: Option<&'a str>,
    phase: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cycle: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum RequiresOrUnit<'a> {
    Requires(Option<&'a str>),
    Unit(&'a str),
}

#[derive(Serialize)]
struct OpaqueModule<'a> {
    address: &'a str,
    runtime: Option<&'a str>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Outcome<'a> {
    address: &'a str,
    outcome: String,
    after: Option<&'a str>,
}

#[derive(Serialize)]
pub(in crate::report) struct SuspectedWait<'a> {
    run: &'a str,
    after: &'a str,
    runtime: Option<&'a str>,
    phase: &'a str,
    reason: String,
    needs: Placed<'a>,
    makes: Placed<'a>,
}

/// Something that is said of a line.
#[derive(Serialize)]
pub(in crate::report) struct Placed<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Line,
}

#[derive(Serialize)]
pub(in crate::report) struct Line {
    file: String,
    line: usize,
}

pub fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    graph: &Graph,
    outcomes: Option<&[query::Outcome]>,
    races: Races,
) -> io::Result<()> {
    let mut document = Document { version: VERSION, ..Document::default() };

    for (script, facts) in graph.plan.scripts.iter().zip(&graph.facts) {
        document.add_script(workspace, script, facts, races);
    }
    for edge in &graph.edges {
        document.add_edge(graph, edge);
    }
    for gap in graph.all_gaps() {
        document.gaps.push(Placed::new(workspace, gap.span, &gap.message));
    }

    document.outcomes = outcomes.map(|outcomes| outcomes_of(graph, outcomes));
    if races == Races::Find {
        let waits = graph.suspected.iter().map(|wait| SuspectedWait::new(workspace, graph, wait));
        document.suspected_waits = Some(waits.collect());
    }
    write_document(out, &document)
}

fn outcomes_of<'a>(graph: &'a Graph, outcomes: &[query::Outcome]) -> Vec<Outcome<'a>> {
    let scripts = &graph.plan.scripts;
    let each = scripts.iter().zip(outcomes).map(|(script, outcome)| Outcome {
        address: &script.address,
        outcome: fate_name(outcome.fate).replace(' ', "-"),
        after: outcome.cause.map(|edge| &*scripts[edge.after].address),
    });
    each.collect()
}

impl Line {
    pub fn of(workspace: &Workspace, span: Span) -> Self {
        let Place { file, start, .. } = Place::of(workspace, span);
        Self { file, line: start.line }
    }
}

impl<'a> Placed<'a> {
    pub fn new(workspace: &Workspace, span: Span, message: &'a str) -> Self {
        Self { message, place: Line::of(workspace, span) }
    }
}

impl<'a> SuspectedWait<'a> {
    pub fn new(workspace: &Workspace, graph: &'a Graph, wait: &Suspected) -> Self {
        let (run, race) = (&graph.plan.scripts[wait.run], &graph.races[wait.race]);
        Self {
            run: &run.address,
            after: &graph.plan.scripts[wait.after].address,
            runtime: run.runtime.as_deref(),
            phase: race.phase.name(),
            reason: race.reason(),
            needs: Placed::new(workspace, race.need.span, &race.need.message),
            makes: Placed::new(workspace, race.make.span, &race.make.message),
        }
    }
}

impl<'a> Document<'a> {
    fn add_script(
        &mut self,
        workspace: &Workspace,
        script: &'a query::Script,
        facts: &'a Facts,
        races: Races,
    ) {
        let (address, runtime) = (&*script.address, script.runtime.as_deref());
        let list = match &script.form {
            Form::Agent => &mut self.agent_scripts,
            Form::Opaque(reason) => {
                return self.opaque_modules.push(OpaqueModule { address, runtime, reason });
            }
            Form::Resource if script.is_sure() => &mut self.scripts,
            _ => &mut self.possible_scripts,
        };

        let phases = |runs| {
            let phases = Phase::BOTH.into_iter();
            phases
                .filter(|&phase| script.runs_on[phase as usize] == runs)
                .map(Phase::name)
                .collect()
        };
        let effect = |item: &'a Item, how, span| Effect {
            kind: item.kind.word(),
            name: &item.name,
            how,
            place: Line::of(workspace, span),
        };
        let makes = facts.makes.iter().map(|(item, how, span)| effect(item, how.word(), *span));
        let needs = facts.needs.iter().map(|(item, how, span)| effect(item, how.word(), *span));

        list.push(Script {
            address,
            runtime,
            phases: phases(Some(true)),
            display_name: facts.display_name.as_deref(),
            timeout: facts.timeout.filter(|&seconds| seconds > 0),
            blocks_login: facts.blocks_login,
            place: Line::of(workspace, facts.span),
            possible_phases: phases(None),
            assumed: script.assumed(),
            unknown: script.doubt(),
            makes: (races == Races::Find).then(|| makes.collect()),
            needs: (races == Races::Find).then(|| needs.collect()),
        });
    }

    fn add_edge(&mut self, graph: &'a Graph, edge: &'a Edge) {
        let ends = [&graph.plan.scripts[edge.run], &graph.plan.scripts[edge.after]];
        let [run, after] = ends.map(|end| &*end.address);
        let runtime = ends[0].runtime.as_deref();
        let (phase, cycle) = (edge.phase.name(), edge.is_cyclic);

        let mut unknown = edge.doubt.as_deref().or(ends.iter().find_map(|end| end.doubt()));
        if unknown.is_none() && ends.iter().any(|end| end.is_opaque()) {
            unknown = Some("an opaque module may have no script");
        }

        let list = match edge.means {
            Means::Sync { .. } => &mut self.sync_dependencies,
            Means::Rule(_) if unknown.is_none() => &mut self.dependencies,
            Means::Rule(_) => &mut self.possible_dependencies,
        };
        let means = match &edge.means {
            Means::Sync { unit, .. } => RequiresOrUnit::Unit(unit),
            Means::Rule(requires) => {
                RequiresOrUnit::Requires(requires.map(|requires| requires.name()))
            }
        };
        list.push(Dependency { run, after, means, runtime, phase, cycle, unknown });
    }
}
