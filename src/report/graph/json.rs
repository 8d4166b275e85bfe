//! The graph as JSON. Its types are the public format: fields may be added, never changed.

use std::io::{
    Write, {self},
};

use serde::Serialize;

use super::fate_name;
use crate::query;
use crate::query::{Edge, Form, Graph, Means, Phase};
use crate::report::Place;
use crate::report::json::{VERSION, write_document};
use crate::workspace::Workspace;

#[derive(Default, Serialize)]
struct Document<'a> {
    version: u32,
    scripts: Vec<Script<'a>>,
    dependencies: Vec<Dependency<'a>>,
    sync_dependencies: Vec<SyncDependency<'a>>,
    possible_scripts: Vec<Script<'a>>,
    possible_dependencies: Vec<Dependency<'a>>,
    opaque_modules: Vec<OpaqueModule<'a>>,
    gaps: Vec<Omission<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcomes: Option<Vec<Outcome<'a>>>,
}

#[derive(Serialize)]
struct Script<'a> {
    address: &'a str,
    runtime: Option<&'a str>,
    phases: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possible_phases: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumed: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
}

#[derive(Serialize)]
struct Dependency<'a> {
    run: &'a str,
    after: &'a str,
    requires: Option<&'a str>,
    runtime: Option<&'a str>,
    phase: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cycle: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
}

#[derive(Serialize)]
struct SyncDependency<'a> {
    run: &'a str,
    after: &'a str,
    unit: &'a str,
    runtime: Option<&'a str>,
    phase: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cycle: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
}

#[derive(Serialize)]
struct OpaqueModule<'a> {
    address: &'a str,
    runtime: Option<&'a str>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Omission<'a> {
    message: &'a str,
    file: Option<String>,
    line: Option<usize>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    address: &'a str,
    outcome: String,
    after: Option<&'a str>,
}

pub fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    graph: &Graph,
    outcomes: Option<&[query::Outcome]>,
) -> io::Result<()> {
    let mut document = Document { version: VERSION, ..Document::default() };
    graph.plan.scripts.iter().for_each(|script| document.add_script(script));
    graph.edges.iter().for_each(|edge| document.add_edge(graph, edge));
    for gap in &graph.omissions {
        let (line, file) = gap
            .span
            .map(|span| Place::of(workspace, span))
            .map(|at| (at.start.line, at.file))
            .unzip();
        document.gaps.push(Omission { message: &gap.reason, file, line });
    }
    document.outcomes = outcomes.map(|outcomes| {
        let each = graph.plan.scripts.iter().zip(outcomes).map(|(script, outcome)| Outcome {
            address: &script.address,
            outcome: fate_name(outcome.fate).replace(' ', "-"),
            after: outcome.cause.map(|edge| &*graph.plan.scripts[edge.after].address),
        });
        each.collect()
    });
    write_document(out, &document)
}

impl<'a> Document<'a> {
    fn add_script(&mut self, script: &'a query::Script) {
        let (address, runtime) = (&*script.address, script.runtime.as_deref());
        let phases = |runs| {
            Phase::BOTH
                .into_iter()
                .filter(|&phase| script.runs_on[phase as usize] == runs)
                .map(Phase::name)
                .collect()
        };
        let list = match &script.form {
            Form::Agent => return,
            Form::Opaque(reason) => {
                return self.opaque_modules.push(OpaqueModule { address, runtime, reason });
            }
            Form::Resource if script.is_sure() => &mut self.scripts,
            Form::Resource => &mut self.possible_scripts,
        };
        let (assumed, unknown) = (script.assumed(), script.doubt());
        list.push(Script {
            address,
            runtime,
            phases: phases(Some(true)),
            possible_phases: phases(None),
            assumed,
            unknown,
        });
    }

    fn add_edge(&mut self, graph: &'a Graph, edge: &'a Edge) {
        let ends = [&graph.plan.scripts[edge.run], &graph.plan.scripts[edge.after]];
        let (run, after, runtime) =
            (&*ends[0].address, &*ends[1].address, ends[0].runtime.as_deref());
        let opacity =
            ends.iter().any(|end| end.is_opaque()).then_some("an opaque module may have no script");
        let unknown = edge.doubt.as_deref().or(ends.iter().find_map(|end| end.doubt())).or(opacity);
        let (phase, cycle) = (edge.phase.name(), edge.is_cyclic);
        match &edge.means {
            Means::Sync { unit, .. } => self.sync_dependencies.push(SyncDependency {
                run,
                after,
                unit,
                runtime,
                phase,
                cycle,
                unknown,
            }),
            Means::Rule(requires) => {
                let list = if unknown.is_none() {
                    &mut self.dependencies
                } else {
                    &mut self.possible_dependencies
                };
                let requires = requires.map(|requires| requires.name());
                list.push(Dependency { run, after, requires, runtime, phase, cycle, unknown });
            }
        }
    }
}
