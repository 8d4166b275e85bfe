//! What a script's own tests say: what it polls for, insists on, or gets for itself.

use std::ops::Range;
use std::rc::Rc;

use super::{LOOKAHEAD, Recorder};
use crate::effects::arguments::{has_any, is_listed};
use crate::effects::flow::{Flow, Step};
use crate::effects::known::{PROGRAM_FOLDERS, Role};
use crate::effects::{Making, Needing, image, path};
use crate::limits;
use crate::shell::{Construct, Guard, Scope};

/// The flags by which `test` asks whether a path exists.
const FILE_TESTS: &str = "-e -f -d -x -s -r -w -S -L -h -p";

/// To run these is not to get anything. What they write is noted by itself.
const REPORTERS: &str = "cat cd date hostname id ls mkdir tee tput whoami";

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
    // For each scope, and first for the script, the commands of the test that its branches follow.
    let mut conditions = vec![0..0; scopes.len() + 1];
    for scope in scopes {
        let mut presence = scope.parent.map(|parent| of_scopes[parent].clone()).unwrap_or_default();
        let mut is_told = false;
        for (name, is_found) in guards(scope).iter().filter_map(|guard| outcome(flow, guard)) {
            presence.add(name, is_found);
            is_told = true;
        }

        let condition = &mut conditions[scope.parent.map_or(0, |parent| parent + 1)];
        match scope.construct {
            Construct::Condition => *condition = scope.commands.clone(),
            Construct::Branch(_) if !is_told => {
                if let Some(name) = lacked_in(flow, condition.clone(), scope) {
                    presence.add(name, false);
                }
            }
            _ => {}
        }
        of_scopes.push(presence);
    }

    // After `command -v tool && exit`, the tool is missing for as long as that shell, function or loop runs.
    let mut left_if_found: Vec<(&str, usize)> = Vec::new();
    let mut of_steps = Vec::with_capacity(flow.steps.len());
    for (index, step) in flow.steps.iter().enumerate() {
        let scope = step.command.scope;
        let mut presence = scope.map(|scope| of_scopes[scope].clone()).unwrap_or_default();
        left_if_found.retain(|(_, end)| index < *end);
        left_if_found.iter().for_each(|(name, _)| presence.add(name, false));
        of_steps.push(presence);

        if step.invocation.is_one_of("break exit return")
            && left_if_found.len() < limits::LOOKUPS
            && let Some([guard]) = scope.map(|scope| guards(&scopes[scope]))
            && let Some((name, true)) = outcome(flow, guard)
        {
            let mut around = flow.script.enclosing(step.command);
            let function = around.find(|scope| matches!(scope.construct, Construct::Function));
            let end = match function {
                _ if step.invocation.program == "break" => {
                    step.setting.in_loop.map_or(index, |scope| scopes[scope].commands.end)
                }
                Some(function) if step.invocation.program == "return" => function.commands.end,
                _ => flow.script.end_of_shell(step.command),
            };
            left_if_found.push((name, end));
        }
    }
    of_steps
}

/// The program that a branch lacks, where no single test says so: after `! have a || ! have b`, or
/// `[ -z "$(which a)" ]`. It is taken to lack one if it installs something before any use of that.
fn lacked_in<'s>(flow: &'s Flow, condition: Range<usize>, branch: &Scope) -> Option<&'s str> {
    let tests = flow.steps[condition].iter().take(LOOKAHEAD);
    let names = tests.filter_map(looked_up).map(|(name, _)| name);
    // To lack any is enough, so the one that an image is least likely to have decides.
    let name = names.min_by_key(|name| {
        [image::is_in_all, image::is_taken_for_granted, image::is_in_most].map(|has| has(name))
    })?;

    let steps = flow.steps[branch.commands.clone()].iter().take(LOOKAHEAD);
    let mut before_use = steps
        .take_while(|step| step.invocation.program != name && !step.command.is_wrapped_by(name));
    let installs = |step: &Step| {
        matches!(step.invocation.role(), Some(Role::Installs(_) | Role::Downloads(_)))
    };
    before_use.any(installs).then_some(name)
}

fn guards(scope: &Scope) -> &[Guard] {
    match &scope.construct {
        Construct::Branch(guards) => guards,
        _ => &[],
    }
}

/// The program that a guard has looked for, and whether it has found it.
fn outcome<'s>(flow: &'s Flow, guard: &Guard) -> Option<(&'s str, bool)> {
    let (name, succeeds_if_found) = looked_up(&flow.steps[guard.command])?;
    Some((name, succeeds_if_found == guard.succeeded))
}

/// The one program that a step looks for once, and whether the step succeeds if it is there.
fn looked_up<'s>(step: &'s Step) -> Option<(&'s str, bool)> {
    let invocation = &step.invocation;
    let operands = Vec::from_iter(invocation.words.iter().filter(|word| !word.starts_with('-')));
    let asks_for_package =
        || invocation.is_one_of("dpkg dpkg-query rpm") && has_any(&invocation.words, "-s -l -W -q");

    match (invocation.role(), &operands[..]) {
        _ if step.poll.is_some() => None,
        (Some(Role::LooksUp), [name]) => Some((name, true)),
        (Some(Role::Tests), _) => {
            let (file, holds_if_present) = file_tests(step).next()?;
            let is_program = is_listed(PROGRAM_FOLDERS, path::parent(file)?);
            is_program.then(|| (path::name(file), holds_if_present))
        }
        (_, [package]) if asks_for_package() => Some((package, true)),
        (_, []) if invocation.words == ["--version"] => Some((&invocation.program, true)),
        _ => None,
    }
}

impl Recorder<'_> {
    pub(super) fn test(&mut self) {
        let step = self.step();
        let words = &step.invocation.words;
        // `-s` and `-w` ask for more than that the path is made.
        let is_alone = words.iter().filter(|word| !is_listed("! ] ]]", word)).count() == 2
            && !has_any(words, "-s -w");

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
    /// if we cannot tell how, and one that only removes what it finds wants none. One that gives up
    /// instead needs it.
    pub(super) fn fallbacks(&mut self) {
        let flow = self.flow;

        let mut work_before = vec![0];
        for step in &flow.steps {
            let is_work = step.command.blocked_by.is_none()
                && !step.is_idle()
                && !step.invocation.is_one_of(REPORTERS);
            work_before.push(work_before[work_before.len() - 1] + usize::from(is_work));
        }

        for scope in flow.script.scopes.iter().filter(|scope| !scope.commands.is_empty()) {
            let last = scope.commands.end - 1;
            let does_work = work_before[last + 1] > work_before[scope.commands.start];
            let gives_up = flow.steps[last].invocation.program == "exit";
            let skips_work = flow.steps[last].invocation.is_one_of("exit return")
                && work_before[flow.steps.len()] > work_before[last];
            let mut first_steps = flow.steps[scope.commands.clone()].iter().take(LOOKAHEAD);
            let cleans_up = first_steps.any(|step| step.invocation.program == "rm");

            for guard in
                guards(scope).iter().filter(|guard| flow.steps[guard.command].poll.is_none())
            {
                self.go_to(guard.command);
                let is_for_paths = self.step().invocation.role() == Some(Role::Tests);
                if does_work {
                    self.ensure_what_is_missing(guard.succeeded);
                } else if gives_up && matches!(outcome(flow, guard), Some((_, false))) {
                    self.insist(last);
                } else if is_for_paths && cleans_up {
                    self.ensure_what_is_missing(true);
                    self.ensure_what_is_missing(false);
                } else if is_for_paths && skips_work {
                    self.ensure_what_is_missing(!guard.succeeded);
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
