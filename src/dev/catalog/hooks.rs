//! Which of a module's inputs each script runs, and where among its own calls and its own work.
//!
//! This is found by experiment. Each input whose name ends in `script` is given a sync call that
//! names it, and the module's real scripts are read as a check would read them.

use std::collections::BTreeMap;

use crate::coder::{Build, SCRIPT};
use crate::scripts::sync::{self, Call, Verb};
use crate::scripts::{Library, is_hook};
use crate::shell::{Certainty, Command, Construct, Script};
use crate::terraform::{Given, Mode, Module, Tree};

const UNIT_PREFIX: &str = "the-hook-";
const WORKS: &str = "works";
const WORKS_OR_EXITS: &str = "works or-exits";

/// By the name of a script.
pub type Steps = BTreeMap<String, Vec<Step>>;

/// A line of the catalogue that stands among a script's sync calls.
pub struct Step {
    /// How many of the script's own `start`s and `complete`s come before it.
    position: usize,
    line: String,
}

/// `with` gives the [`steps_in`] a build that has these values, and the module as its template.
pub fn steps(module: &Module, with: impl Fn(&[(String, Given)]) -> Steps) -> Steps {
    let hooks = module.variables.keys().filter(|name| is_hook(name));
    let marker = |name: &String| format!("#!/bin/sh\ncoder exp sync start {UNIT_PREFIX}{name}\n");
    let markers: Vec<_> = hooks.map(|name| (name.clone(), Given::Text(marker(name)))).collect();
    let mut steps = with(&markers);

    // A script may give up before its hooks if an input that it must be given is blank.
    let required =
        module.variables.values().filter(|input| input.block.body.value("default").is_none());
    for input in required.filter(|input| !markers.is_empty() && !is_hook(&input.name)) {
        let blank = (input.name.clone(), Given::Text(String::new()));
        for (script, left) in with(&[&markers[..], &[blank]].concat()) {
            for step in steps.get_mut(&script).into_iter().flatten() {
                let Some(hook) = step.line.split(['{', '}']).nth(1).map(String::from) else {
                    continue;
                };
                if !left.iter().any(|other| other.line.contains(&format!("{{{hook}}}"))) {
                    // The input is read only where there is a hook, so no other template has it varied.
                    if !step.line.contains(" if ") {
                        step.line += &format!(" if {hook} is not null");
                    }
                    step.line += &format!(" and {} is not blank", input.name);
                }
            }
        }
    }
    steps
}

pub fn steps_in(build: &Build) -> Steps {
    let (library, mut steps) = (Library::of(build.template), Steps::new());
    for instance in build.instances_of(Mode::Resource, SCRIPT) {
        let texts = library.inventory(build).texts(&instance, "script").unwrap_or_default();
        let (Some(text), Some(block)) = (texts.first(), &instance.declaration) else { continue };

        if instance.node == Tree::ROOT && text.strings().any(sync::mentions_sync) {
            let script = text.shell.script();
            steps.insert(block.name.clone(), of_script(script, &text.shell.calls().all));
        }
    }
    steps
}

fn of_script(script: &Script, calls: &[Call]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut position = 0;

    for (index, command) in script.commands.iter().enumerate() {
        let call = calls
            .iter()
            .find(|call| call.command == index && call.certainty != Certainty::Possible);
        let hook = call.and_then(|call| call.unit.known()?.strip_prefix(UNIT_PREFIX));

        if let Some(input) = hook {
            steps.push(Step { position, line: hook_line(script, command, input) });
        } else if let Some(call) = call {
            position += usize::from(call.verb != Verb::Want);
        } else if sync::is_work(command) {
            // A stretch of work is one line.
            let last =
                steps.pop_if(|step| step.position == position && step.line.starts_with(WORKS));
            let exits =
                command.stops_on_failure || last.is_some_and(|step| step.line == WORKS_OR_EXITS);
            steps.push(Step { position, line: if exits { WORKS_OR_EXITS } else { WORKS }.into() });
        }
    }

    // A script whose calls are not understood has no use for its steps.
    if position == 0 && steps.iter().all(|step| step.line.starts_with(WORKS)) {
        steps.clear();
    }
    steps
}

fn hook_line(script: &Script, command: &Command, input: &str) -> String {
    let verb = if command.certainty == Certainty::Sure { "runs" } else { "may-run" };
    let is_detached =
        script.is_within(command, |construct| matches!(construct, Construct::Background));
    format!("{verb} {{{input}}}{}", if is_detached { " detached" } else { "" })
}

/// The lines of a script's sync calls, with its steps among them.
pub fn interleave(calls: Vec<String>, steps: &[Step]) -> Vec<String> {
    let mut steps = steps.iter().peekable();
    let mut lines = Vec::new();
    let mut position = 0;

    for call in calls {
        while let Some(step) = steps.next_if(|step| step.position <= position) {
            lines.push(step.line.clone());
        }
        position += usize::from(!call.contains("sync want "));
        lines.push(call);
    }
    lines.extend(steps.map(|step| step.line.clone()));
    lines
}
