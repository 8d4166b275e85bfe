//! What a script's own tests say: what it polls for, insists on, or gets for itself.

use std::rc::Rc;

use super::{Recorder, is_idle};
use crate::effects::arguments::is_listed;
use crate::effects::flow::{Flow, Step};
use crate::effects::known::Role;
use crate::effects::{Making, Needing};
use crate::limits;
use crate::shell::{Construct, Guard, Scope};

/// The flags by which `test` asks whether a path exists.
const FILE_TESTS: &str = "-e -f -d -x -s -r -w -S -L -h -p";

/// The programs that a script has looked for on its way to a step.
#[derive(Clone, Default)]
pub struct Presence {
    pub found: Rc<[String]>,
    pub missing: Rc<[String]>,
}

impl Presence {
    fn add(&mut self, name: &str, is_found: bool) {
        let list = if is_found { &mut self.found } else { &mut self.missing };
        if list.len() < limits::LOOKUPS && !list.iter().any(|known| known == name) {
            *list = list.iter().cloned().chain([name.to_owned()]).collect();
        }
    }
}

/// One for each step.
pub fn presence(flow: &Flow) -> Vec<Presence> {
    let scopes = &flow.script.scopes;
    let mut of_scopes: Vec<Presence> = Vec::with_capacity(scopes.len());
    for scope in scopes {
        let mut presence = scope.parent.map(|parent| of_scopes[parent].clone()).unwrap_or_default();
        for guard in guards(scope) {
            if let Some(name) = looked_up(&flow.steps[guard.command]) {
                presence.add(name, guard.succeeded);
            }
        }
        if let Some(name) = asked_for_by_function(flow, scope) {
            presence.add(name, false);
        }
        of_scopes.push(presence);
    }

    // After `command -v tool && exit`, the tool is missing for as long as that shell or function runs.
    let mut left_if_found: Vec<(&str, usize)> = Vec::new();
    let mut of_steps = Vec::with_capacity(flow.steps.len());
    for (index, step) in flow.steps.iter().enumerate() {
        let scope = step.command.scope;
        let mut presence = scope.map(|scope| of_scopes[scope].clone()).unwrap_or_default();
        left_if_found.retain(|(_, end)| index < *end);
        left_if_found.iter().for_each(|(name, _)| presence.add(name, false));
        of_steps.push(presence);

        if step.invocation.is_one_of("exit return")
            && left_if_found.len() < limits::LOOKUPS
            && let Some([guard]) = scope.map(|scope| guards(&scopes[scope]))
            && guard.succeeded
            && let Some(name) = looked_up(&flow.steps[guard.command])
        {
            let mut around = flow.script.enclosing(step.command);
            let function = around.find(|scope| matches!(scope.construct, Construct::Function));
            let end = match function {
                Some(function) if step.invocation.program == "return" => function.commands.end,
                _ => flow.script.end_of_shell(step.command),
            };
            left_if_found.push((name, end));
        }
    }
    of_steps
}

/// The program of `if ! is_installed; then`, where that function looks for it and then returns 0 or
/// 1. A branch that has no use for the program at once is taken to be the one that lacks it.
fn asked_for_by_function<'s>(flow: &'s Flow, branch: &Scope) -> Option<&'s str> {
    let last = flow.steps.get(branch.commands.start.checked_sub(1)?)?;
    if !matches!(branch.construct, Construct::Branch(_)) || last.invocation.program != "return" {
        return None;
    }

    let mut around = flow.script.enclosing(last.command);
    let function = around.find(|scope| matches!(scope.construct, Construct::Function))?;
    let name = looked_up(&flow.steps[function.commands.start])?;
    let first = flow.steps[branch.commands.clone()].iter().find(|step| !is_idle(step))?;
    (function.commands.end == branch.commands.start && first.invocation.program != name)
        .then_some(name)
}

fn guards(scope: &Scope) -> &[Guard] {
    match &scope.construct {
        Construct::Branch(guards) => guards,
        _ => &[],
    }
}

/// The one program that a step looks for once.
fn looked_up<'s>(step: &'s Step) -> Option<&'s str> {
    let mut names = step.invocation.words.iter().filter(|word| !word.starts_with('-'));
    match (names.next(), names.next()) {
        (Some(name), None) if step.invocation.role() == Some(Role::LooksUp) => {
            step.poll.is_none().then_some(name)
        }
        _ => None,
    }
}

impl Recorder<'_> {
    pub(super) fn test(&mut self) {
        let step = self.step();
        let words = &step.invocation.words;
        let is_alone = words.iter().filter(|word| !is_listed("! ] ]]", word)).count() == 2;

        for (text, holds_if_present) in file_tests(step) {
            let how = match step.poll {
                None => Needing::Tests,
                // It waits for the path to go.
                Some(poll) if poll.awaits_success != holds_if_present => continue,
                // Only the whole path ends the wait.
                Some(poll) if poll.is_endless && is_alone && self.exact(text).is_some() => {
                    Needing::PollsForever
                }
                Some(_) => Needing::Polls,
            };
            self.need_executable(text, how);
        }
    }

    /// To look for a program once is to do without it, if need be. To take its path is to use it.
    pub(super) fn look_up(&mut self, names: &[&str]) {
        let Some(poll) = self.step().poll else {
            let (script, command) = (self.flow.script, self.step().command);
            let is_used = script
                .is_within(command, |around| matches!(around, Construct::Substitution))
                && !script.is_within(command, |around| matches!(around, Construct::Condition));
            let missing = self.presence[self.index].missing.clone();
            for name in names {
                self.preferred.entry((*name).into()).or_insert_with(|| missing.clone());
                if is_used {
                    self.need_program(name, Needing::Tries);
                }
            }
            return;
        };

        let is_endless = poll.is_endless && poll.awaits_success && names.len() == 1;
        let how = if is_endless { Needing::PollsForever } else { Needing::Polls };
        names.iter().for_each(|name| self.need_executable_or_program(name, how));
    }

    /// A script that finds a thing missing and then does some work is getting it for itself, even
    /// if we cannot tell how. One that gives up instead needs it.
    pub(super) fn fallbacks(&mut self) {
        let flow = self.flow;

        let mut work_before = vec![0];
        for step in &flow.steps {
            let is_work = step.command.blocked_by.is_none()
                && !is_idle(step)
                && step.invocation.role() != Some(Role::MakesFolders);
            work_before.push(work_before[work_before.len() - 1] + usize::from(is_work));
        }

        for scope in flow.script.scopes.iter().filter(|scope| !scope.commands.is_empty()) {
            let last = scope.commands.end - 1;
            let does_work = work_before[last + 1] > work_before[scope.commands.start];
            let gives_up = flow.steps[last].invocation.program == "exit";

            for guard in
                guards(scope).iter().filter(|guard| flow.steps[guard.command].poll.is_none())
            {
                self.go_to(guard.command);
                if does_work {
                    self.ensure_what_is_missing(guard.succeeded);
                } else if gives_up && !guard.succeeded && looked_up(self.step()).is_some() {
                    self.insist(last);
                }
            }
        }
    }

    /// The script exits at this step unless it has found one of the programs that it looked for.
    fn insist(&mut self, exit: usize) {
        let missing = self.presence[exit].missing.clone();
        self.presence[self.index].missing = missing.clone();
        missing.iter().for_each(|name| self.need_program(name, Needing::Runs));
    }

    fn ensure_what_is_missing(&mut self, has_succeeded: bool) {
        let step = self.step();
        match step.invocation.role() {
            Some(Role::LooksUp) if !has_succeeded => {
                for name in step.invocation.arguments().operands {
                    self.make_program(name, Making::Ensures);
                }
            }
            Some(Role::Tests) => {
                for (text, holds_if_present) in file_tests(step) {
                    if holds_if_present != has_succeeded
                        && let Some(path) = self.exact(text)
                    {
                        self.make_file(path, Making::Ensures);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The paths that a `test` asks about, each with whether it holds if that path exists.
fn file_tests<'s>(step: &'s Step) -> impl Iterator<Item = (&'s str, bool)> {
    let words = &step.invocation.words;
    let flags = (1..words.len()).filter(|&at| is_listed(FILE_TESTS, &words[at - 1]));
    flags.map(|at| (words[at].as_str(), at < 2 || words[at - 2] != "!"))
}
