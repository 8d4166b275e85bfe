//! The scripts that may run at the same time: those of one runtime and one phase.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::actor::{Actor, Author};
use super::inputs;
use super::surroundings::Surroundings;
use crate::coder::{Phase, Runtime};
use crate::diagnostic::Gap;

use crate::eval::{Instance, Outcome};
use crate::lints::Ordered;
use crate::order::plan::Script;

pub struct Crowd {
    pub phase: Phase,
    /// In the order of the plan. There are two at least.
    pub actors: Vec<Actor>,
}

/// Only the texts of scripts that have company are evaluated and read.
pub fn crowds(ordered: &Ordered, gaps: &mut Vec<Gap>) -> Vec<Crowd> {
    let mut crowds = unread_crowds(ordered);

    for crowd in &mut crowds {
        let first = &ordered.plan.scripts[crowd.actors[0].scripts[0]];
        let surroundings = Surroundings::of(ordered, first);

        for actor in &mut crowd.actors {
            if let Err(failure) = read(ordered, actor, crowd.phase, &surroundings, gaps) {
                let failure = failure.diagnostic();
                gaps.push(Gap::new(
                    failure.span,
                    format!("races are not checked: {}", failure.message),
                ));
                return Vec::new();
            }

            // Once a limit is met the rest fare no better, and one note says so.
            gaps.truncate(1);
        }
    }
    crowds
}

fn unread_crowds(ordered: &Ordered) -> Vec<Crowd> {
    type Actors = IndexMap<Rc<str>, Actor, FxBuildHasher>;
    let mut groups: IndexMap<(Phase, &str), Actors, FxBuildHasher> = IndexMap::default();

    for (index, script) in ordered.plan.scripts.iter().enumerate() {
        let Some(runtime) = runtime_name(script) else { continue };
        let call = remote_call(ordered, script);
        let name = call.map_or(&script.address, |call| &call.address);

        for phase in Phase::BOTH.into_iter().filter(|&phase| runs_in(script, phase)) {
            let actors = groups.entry((phase, runtime)).or_default();
            let new = || Actor::new(name.clone(), call.cloned());
            actors.entry(name.clone()).or_insert_with(new).scripts.push(index);
        }
    }

    groups.retain(|_, actors| actors.len() > 1);
    let crowd = |((phase, _), actors): ((Phase, &str), Actors)| Crowd {
        phase,
        actors: actors.into_values().collect(),
    };
    groups.into_iter().map(crowd).collect()
}

/// An opaque module is taken to have start scripts, as most modules do.
pub fn runs_in(script: &Script, phase: Phase) -> bool {
    if script.is_opaque() {
        phase == Phase::Start
    } else {
        script.runs_on[phase as usize] == Some(true)
    }
}

/// In a module that is checked alone, the variable that stands for the runtime.
fn runtime_name(script: &Script) -> Option<&str> {
    match script.resource.as_ref().map(|resource| &resource.runtime) {
        Some(Runtime::Unknown(unknown)) if unknown.is_original => Some(&unknown.cause.name),
        _ => script.runtime.as_deref(),
    }
}

/// The outermost module around a script that the user cannot edit.
fn remote_call<'p>(ordered: &Ordered<'p>, script: &'p Script) -> Option<&'p Rc<Instance>> {
    let modules = &ordered.plan.modules;
    let mut calls = modules[script.module].lineage.iter().map(|&module| &modules[module].instance);

    match calls.find(|call| ordered.is_remote(call.node)) {
        None if script.is_opaque() => Some(&script.instance),
        found => found,
    }
}

fn read(
    ordered: &Ordered,
    actor: &mut Actor,
    phase: Phase,
    surroundings: &Surroundings,
    gaps: &mut Vec<Gap>,
) -> Outcome<()> {
    let mut author = Author::User;
    if actor.call.is_some() {
        author = Author::Module;
        if phase == Phase::Start {
            inputs::add_facts_and_hooks(ordered, actor, surroundings, gaps)?;
        }
    }

    for index in actor.scripts.clone() {
        let script = &ordered.plan.scripts[index];

        // The catalogue's text has nothing but sync calls and the hooks.
        if !ordered.tree.node(script.instance.node).provenance.is_catalogued
            && let Some(text) = script.text(ordered.build)?
        {
            gaps.extend(actor.add_text(ordered, text, author, surroundings));
        }
    }
    Ok(())
}
