//! The graph as JSON. Its types are the public format: fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::json::{VERSION, write_document};
use crate::check::graph::Graph;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    scripts: Vec<Script<'a>>,
    dependencies: Vec<Dependency<'a>>,
}

#[derive(Serialize)]
struct Script<'a> {
    address: &'a str,
    runtime: Option<&'a str>,
    phases: Vec<&'a str>,
}

#[derive(Serialize)]
struct Dependency<'a> {
    run: &'a str,
    after: &'a str,
    requires: Option<&'a str>,
    runtime: Option<&'a str>,
    phase: &'a str,
}

pub fn write_json(out: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let scripts = graph.scripts.iter().map(|script| Script {
        address: &script.address,
        runtime: script.runtime.as_deref(),
        phases: script.phases.iter().map(|phase| phase.name()).collect(),
    });
    let dependencies = graph.dependencies.iter().map(|edge| Dependency {
        run: &edge.run,
        after: &edge.after,
        requires: edge.requires.map(|requires| requires.name()),
        runtime: edge.runtime.as_deref(),
        phase: edge.phase.name(),
    });
    write_document(
        out,
        &Document { version: VERSION, scripts: scripts.collect(), dependencies: dependencies.collect() },
    )
}
