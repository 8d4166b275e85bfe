//! The part of a graph that comes from `coder exp sync` calls.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{Builder, reason, step};
use super::{Edge, Form, Script, Wait};
use crate::coder::Build;
use crate::coder::sync::{Certainty, Name, Participant, Role, Verb};
use crate::diagnostic::words;
use crate::eval::Kind;
use crate::order;
use crate::terraform::Mode;

impl Builder<'_> {
    /// An agent's own scripts run beside the others, and may wait for units or complete them.
    pub(super) fn add_agent_scripts(&mut self, build: &Build) {
        for agent in build.instances_of(Mode::Resource, "coder_agent") {
            let (Some(parent), Some(declaration)) = (&agent.parent, &agent.declaration) else {
                continue;
            };
            for (argument, starts) in [("startup_script", true), ("shutdown_script", false)] {
                let is_empty = |text: crate::eval::Value| {
                    matches!(text.kind, Kind::Null) || text.as_str() == Some("")
                };
                if declaration.value(argument).is_none()
                    || build.evaluator.argument(&agent, argument).is_ok_and(is_empty)
                {
                    continue;
                }
                let module = self.module(parent);
                self.graph.scripts.push(Script {
                    address: format!("{}.{argument}", agent.address).into(),
                    step: step(declaration, agent.key.clone()),
                    module,
                    form: Form::Agent,
                    runtime: Some(agent.address.clone()),
                    runs_on: [Some(starts), Some(!starts)],
                    doubt: agent.condition.as_ref().map(|condition| reason(&condition.unknown)),
                    assumed: None,
                    unseen_waits: None,
                });
            }
        }
    }

    /// `source` is a number that no rule has.
    pub(super) fn add_sync_edges(&mut self, build: &Build, source: usize) {
        let addresses = self.graph.scripts.iter().map(|script| script.address.clone());
        let indexes: FxHashMap<Rc<str>, usize> = addresses.zip(0..).collect();
        let edges = order::plan::edges(build);
        let mut providers: FxHashMap<_, usize> = FxHashMap::default();
        for edge in &edges {
            *providers.entry((&edge.run.address, edge.unit.as_str())).or_default() += 1;
        }
        for edge in &edges {
            let (Some(&run), Some(&after)) =
                (indexes.get(&edge.run.address), indexes.get(&edge.after.address))
            else {
                continue;
            };
            let doubt = match providers[&(&edge.run.address, edge.unit.as_str())] {
                _ if !edge.is_sure => Some("the sync call depends on a condition"),
                1 => None,
                _ => Some(
                    "several scripts provide the unit, and the first to complete it ends the wait",
                ),
            };
            let is_trapped = edge.after.calls.all.iter().any(|call| {
                let is_sure = call.is_trapped && call.certainty == Certainty::Sure;
                is_sure && call.verb == Verb::Complete && call.unit.shown() == edge.unit
            });
            let (span, is_remote) = self.in_own_files(edge.span);
            self.graph.edges.push(Edge {
                run,
                after,
                phase: edge.phase,
                wait: Wait::Sync { unit: edge.unit.as_str().into(), is_trapped },
                doubt: doubt.map(Into::into),
                span,
                is_remote,
                source,
                is_cyclic: false,
            });
        }

        let participants = build.participants();
        for failure in participants.failures.iter().map(|failure| failure.diagnostic()) {
            self.add_gap(failure.span, &format!("sync calls may be missing: {}", failure.message));
        }
        let drawn: FxHashSet<&str> = edges.iter().map(|edge| edge.unit.as_str()).collect();
        for participant in &participants.all {
            let Some(reason) = unseen_waits(build, participant, &drawn) else { continue };
            let inside = format!("{}.", participant.instance.address);
            let scripts = match indexes.get(&participant.address) {
                Some(&script) => &mut self.graph.scripts[script..=script],
                None => &mut self.graph.scripts[..],
            };
            for script in scripts.iter_mut().filter(|one| {
                one.address == participant.address || one.address.starts_with(&inside)
            }) {
                script.unseen_waits.get_or_insert_with(|| reason.clone());
            }
        }
    }
}

/// Why a text may wait for more than the edges of the `drawn` units say.
fn unseen_waits(
    build: &Build,
    participant: &Participant,
    drawn: &FxHashSet<&str>,
) -> Option<String> {
    let calls = &participant.calls;
    let mut wants = calls.all.iter().filter(|call| call.verb == Verb::Want);
    if participant.role == Role::Input {
        return wants.next().map(|_| {
            format!(
                "{} has sync calls, and we cannot tell which script runs them",
                participant.address
            )
        });
    }
    let is_vague = |name: &Name| name.known().is_none();
    let mut wanted = wants.clone().flat_map(|call| &call.wanted);
    let reason = if calls.gap.is_some() {
        "its sync calls cannot be read"
    } else if wants.clone().any(|call| is_vague(&call.unit) || call.wanted.iter().any(is_vague)) {
        "the name of a sync unit is not known"
    } else if let Some(unit) = wanted.find(|name| !drawn.contains(name.shown().as_str())) {
        return Some(format!(
            "it wants sync unit {}, and no script is seen to provide it",
            words::quote(&unit.shown())
        ));
    } else if wants.any(|call| call.certainty == Certainty::Possible) {
        "it has sync calls that may or may not be run"
    } else if build.may_hide_calls(participant) {
        "part of its text is not known"
    } else {
        return None;
    };
    Some(reason.into())
}
