//! A start that Coder recorded, laid over the template.

mod agent;
mod matching;
mod prediction;
mod record;

use rustc_hash::FxHashMap;

pub use agent::Agent;
pub use matching::Namesakes;
pub use prediction::Prediction;
pub use record::{Microseconds, Record, Row};

use super::size::{self, TooLarge};
use super::{Graph, Phase};

pub struct Timeline<'a> {
    pub graph: &'a Graph,
    pub agents: Vec<Agent<'a>>,
    /// The start scripts that no row has the name of, in the order of the plan.
    pub unreported: Vec<Unreported<'a>>,
}

pub struct Unreported<'a> {
    pub script: usize,
    pub agent: Option<&'a str>,
    pub reason: Absence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    /// Coder adds a row only when a script ends.
    NoEnd,
    /// A rule holds it back for this script, which reported no end.
    WaitsFor(usize),
    /// It is an opaque module, or its display name or its agent is not known.
    Unidentified,
}

impl<'a> Timeline<'a> {
    pub fn new(graph: &'a Graph, record: &'a Record) -> Result<Self, TooLarge> {
        let mut by_agent: FxHashMap<Option<&str>, Vec<usize>> = FxHashMap::default();
        let mut starting = Vec::new();
        for (index, script) in graph.plan.scripts.iter().enumerate() {
            if script.may_run_in(Phase::Start) {
                let agent = record.agent_of(script);
                by_agent.entry(agent).or_default().push(index);
                starting.push((index, agent));
            }
        }

        let mut agents = Vec::new();
        let mut has_row = vec![false; graph.plan.scripts.len()];
        for (name, rows) in &record.agents {
            let scripts = by_agent.remove(&Some(name)).unwrap_or_default();
            let agent = Agent::new(graph, name, rows, scripts);
            for &script in &agent.scripts {
                has_row[script] = agent.namesakes_of(script).is_some();
            }
            agents.push(agent);
        }

        let is_named = |script: usize| graph.facts[script].display_name.is_some();
        let mut unreported = Vec::new();
        for (script, agent) in starting.into_iter().filter(|&(script, _)| !has_row[script]) {
            let mut awaited = graph.start_rules_of(script).map(|edge| edge.after);
            let reason = match awaited.find(|&after| !has_row[after] && is_named(after)) {
                _ if !is_named(script) || agent.is_none() => Absence::Unidentified,
                Some(after) => Absence::WaitsFor(after),
                None => Absence::NoEnd,
            };
            unreported.push(Unreported { script, agent, reason });
        }
        size::check_timeline(&graph.plan, &agents)?;
        Ok(Self { graph, agents, unreported })
    }

    /// Why a start script has no row, if it has none.
    pub fn absence(&self, script: usize) -> Option<Absence> {
        let index = self.unreported.binary_search_by_key(&script, |one| one.script).ok()?;
        Some(self.unreported[index].reason)
    }
}
