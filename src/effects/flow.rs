//! How each command of a script is run: in the background, under a time limit, or as a poll.

use super::arguments::Invocation;
use super::known::{self, Role};
use super::server::stops_others;
use crate::shell::{Certainty, Command, Construct, Guard, Loop, LoopKind, QUESTIONS, Script};

/// The reader goes through a loop twice, so a way out is listed a few times. Among this many, a
/// second way out would show.
const MOST_COPIES: usize = 16;

/// A script, with what we have worked out about each of its commands.
pub struct Flow<'s> {
    pub script: &'s Script,
    /// In the order of the script's commands.
    pub steps: Vec<Step<'s>>,
    /// In the order of the script's scopes.
    pub settings: Vec<Setting>,
    /// The steps that may end a loop around them, in order.
    ways_out: Vec<usize>,
    /// A job kills a process, which may be the script.
    has_watchdog: bool,
}

pub struct Step<'s> {
    pub command: &'s Command,
    pub invocation: Invocation,
    pub setting: Setting,
    pub poll: Option<Poll>,
    /// The commands that it runs are steps too, as with `bash -c`.
    pub is_shell: bool,
}

/// What the scopes around a command come to.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub is_background: bool,
    /// The innermost loop, by the index of its scope.
    pub in_loop: Option<usize>,
    /// It is a part of what that loop tests.
    pub is_condition: bool,
    /// In that loop, its status is tested or its output is taken.
    is_asked: bool,
    /// That loop sleeps.
    pub is_repeated_slowly: bool,
    /// That loop runs more than its tests, its sleep and its messages.
    has_work: bool,
}

/// A loop runs a command again and again until it comes out one way.
#[derive(Clone, Copy)]
pub struct Poll {
    pub awaits_success: bool,
    /// The script surely stays in that loop until then.
    pub is_endless: bool,
}

impl<'s> Flow<'s> {
    pub fn of(script: &'s Script) -> Self {
        let step = |command| Step {
            command,
            invocation: Invocation::of(command),
            setting: Setting::default(),
            poll: None,
            is_shell: false,
        };
        let steps: Vec<Step> = script.commands.iter().map(step).collect();
        let ways_out = (0..steps.len()).filter(|&index| steps[index].may_end_a_loop()).collect();

        let has_watchdog =
            script.commands.iter().any(|command| command.is_background && stops_others(command));

        let mut flow = Self { script, steps, settings: Vec::new(), ways_out, has_watchdog };
        flow.find_settings();
        flow.find_polled_conditions();
        flow.find_polls_in_bodies();
        flow.find_feeders();
        flow
    }

    pub fn loop_at(&self, scope: usize) -> Option<&'s Loop> {
        match &self.script.scopes[scope].construct {
            Construct::Loop(found) => Some(found),
            _ => None,
        }
    }

    /// Whether nothing ends the loop at this scope.
    pub fn is_endless(&self, scope: usize) -> bool {
        self.loop_at(scope).is_some_and(|found| found.is_endless && !found.can_be_left)
    }

    fn ways_out_of(&self, scope: usize) -> impl Iterator<Item = &Step<'s>> {
        let range = &self.script.scopes[scope].commands;
        let first = self.ways_out.partition_point(|&index| index < range.start);
        let inside = self.ways_out[first..].iter().take_while(|&&index| index < range.end);
        inside.map(|&index| &self.steps[index])
    }

    /// Whether a loop does no work, which might bring about what it waits for, and no job of the
    /// script may end it.
    fn only_waits(&self, scope: usize) -> bool {
        !self.settings[scope].has_work && !self.has_watchdog
    }

    /// A scope comes after its parent, so one pass is enough.
    fn find_settings(&mut self) {
        for (index, scope) in self.script.scopes.iter().enumerate() {
            let mut setting = scope.parent.map(|parent| self.settings[parent]).unwrap_or_default();
            match scope.construct {
                Construct::Background => setting.is_background = true,
                Construct::Shell { by } => {
                    self.steps[by].is_shell = true;
                    setting.is_background |= self.steps[by].command.is_background;
                }
                Construct::Loop(_) => {
                    setting.in_loop = Some(index);
                    (setting.is_condition, setting.is_asked) = (false, false);
                }
                Construct::LoopCondition => setting.is_condition = true,
                Construct::Condition | Construct::Substitution => setting.is_asked = true,
                _ => {}
            }
            self.settings.push(setting);
        }

        let mut sleeps = vec![false; self.settings.len()];
        for step in &mut self.steps {
            step.setting = step.command.scope.map(|scope| self.settings[scope]).unwrap_or_default();
            step.setting.is_background = step.command.is_background;
            if let Some(scope) = step.setting.in_loop {
                sleeps[scope] |= step.invocation.program == "sleep";
                self.settings[scope].has_work |= step.is_work() && !step.setting.is_asked;
            }
        }
        for step in &mut self.steps {
            step.setting.is_repeated_slowly =
                step.setting.in_loop.is_some_and(|scope| sleeps[scope]);
        }
    }

    /// `until TEST; do ...` and `while ! TEST; do ...`.
    fn find_polled_conditions(&mut self) {
        for (index, scope) in self.script.scopes.iter().enumerate() {
            let (Construct::LoopCondition, Some(parent)) = (&scope.construct, scope.parent) else {
                continue;
            };
            let Some(last) = scope.commands.clone().last() else { continue };

            // In `while ! A || ! B`, the loop gets to B once A is as it should be.
            let guards = self.guards_inside(parent, self.steps[last].command);
            let is_until = self.loop_at(parent).is_some_and(|found| found.kind == LoopKind::Until);
            let awaits_success = guards.last().map_or(is_until, |guard| guard.succeeded);

            let steps = self.steps[scope.commands.clone()].iter_mut();
            for step in steps.filter(|step| step.setting.in_loop == self.settings[index].in_loop) {
                step.poll = Some(Poll { awaits_success, is_endless: false });
            }
            for guard in guards.iter().filter(|guard| scope.commands.contains(&guard.command)) {
                let poll = Poll { awaits_success: guard.succeeded, is_endless: false };
                self.steps[guard.command].poll = Some(poll);
            }
        }

        // The guards of a loop's body say better which outcome makes it go on.
        for scope in &self.script.scopes {
            let (Construct::Branch(guards), Some(parent)) = (&scope.construct, scope.parent) else {
                continue;
            };
            let Some(found) = self.loop_at(parent) else { continue };
            let inside = &self.script.scopes[parent].commands;

            for guard in guards {
                let step = &self.steps[guard.command];
                if step.poll.is_none() || step.setting.in_loop != Some(parent) {
                    continue;
                }

                let is_whole_test =
                    guard.command == inside.start && guard.command + 1 == scope.commands.start;
                let is_endless = is_whole_test
                    && step.surely_blocks()
                    && !found.can_be_left
                    && self.only_waits(parent)
                    && self.ways_out_of(parent).next().is_none();
                self.steps[guard.command].poll =
                    Some(Poll { awaits_success: !guard.succeeded, is_endless });
            }
        }
    }

    /// `TEST && break`, in a loop that sleeps.
    fn find_polls_in_bodies(&mut self) {
        let mut can_be_left = vec![false; self.settings.len()];
        for index in self.ways_out.clone() {
            let jump = &self.steps[index];
            let Some(scope) = jump.setting.in_loop else { continue };
            if !jump.is_jump() || !jump.setting.is_repeated_slowly {
                continue;
            }

            can_be_left[scope] = true;

            let mut guards = self.guards_inside(scope, jump.command);
            guards.retain(|guard| !self.steps[guard.command].setting.is_condition);
            let is_only_way_out = guards.len() == 1
                && self.loop_at(scope).is_some_and(|found| found.is_endless)
                && self.only_waits(scope)
                && self
                    .ways_out_of(scope)
                    .take(MOST_COPIES)
                    .all(|other| other.command.at == jump.command.at);

            for guard in guards {
                let step = &mut self.steps[guard.command];
                let is_endless = is_only_way_out && step.surely_blocks();
                step.poll.get_or_insert(Poll { awaits_success: guard.succeeded, is_endless });
            }
        }

        // No one test leads to the way out of `if A || B; then break; fi`.
        for step in self.steps.iter_mut().filter(|step| step.setting.is_asked) {
            if step.setting.in_loop.is_some_and(|scope| can_be_left[scope]) {
                step.poll.get_or_insert(Poll { awaits_success: true, is_endless: false });
            }
        }
    }

    /// A poll may test only what a command prints, as in `curl URL | grep ok` or `[ "$(curl URL)" ]`.
    fn find_feeders(&mut self) {
        for index in (1..self.steps.len()).rev() {
            let ([.., step], [next, ..]) = self.steps.split_at_mut(index) else { continue };
            let (Some(poll), Some(scope)) = (&mut step.poll, step.command.scope) else { continue };

            match self.script.scopes[scope].construct {
                Construct::Stage { is_last: false } => {
                    poll.awaits_success = next.poll.is_some_and(|next| next.awaits_success);
                }
                Construct::Substitution if !step.invocation.is_one_of("pgrep pidof") => {
                    poll.awaits_success = true;
                }
                _ => {}
            }
        }
    }

    /// The tests in a loop that lead to a command.
    fn guards_inside(&self, scope: usize, command: &Command) -> Vec<Guard> {
        let mut found = Vec::new();
        for around in self.script.enclosing(command) {
            match &around.construct {
                Construct::Loop(_) => break,
                Construct::Branch(guards) => found.extend(
                    guards
                        .iter()
                        .filter(|guard| self.steps[guard.command].setting.in_loop == Some(scope)),
                ),
                _ => {}
            }
        }
        found
    }
}

impl Step<'_> {
    pub fn is_sure(&self) -> bool {
        self.command.certainty == Certainty::Sure
    }

    /// Whether we see it run, if only under a condition.
    pub fn may_run(&self) -> bool {
        self.command.certainty != Certainty::Possible
    }

    /// Whether it may take long.
    pub fn is_work(&self) -> bool {
        self.may_run() && !self.is_idle() && !self.invocation.is_one_of(known::QUICK_PROGRAMS)
    }

    /// Whether it only prints, tests, sleeps or gives up.
    pub fn is_idle(&self) -> bool {
        self.command.words.is_empty()
            || matches!(
                self.invocation.role(),
                Some(Role::Ignores | Role::Tests | Role::LooksUp | Role::FindsProcess)
            )
    }

    /// Whether the script surely gets here, and then waits for as long as it takes.
    pub fn surely_blocks(&self) -> bool {
        self.is_sure() && !self.command.is_background && !self.command.may_be_ended
    }

    /// Whether the template leaves open what stands here.
    pub fn may_be_anything(&self) -> bool {
        self.command.words.first().is_some_and(|first| first.may_be_any_command())
    }

    fn is_jump(&self) -> bool {
        self.invocation.is_one_of("break exit return")
    }

    fn may_end_a_loop(&self) -> bool {
        let is_assertion = self.command.stops_on_failure && self.invocation.is_one_of(QUESTIONS);
        let is_replaced = !self.command.words.is_empty() && self.command.is_wrapped_by("exec");

        self.command.blocked_by.is_none()
            && (self.is_jump()
                || stops_others(self.command)
                || self.may_be_anything()
                || self.invocation.is_one_of("source . eval")
                || is_assertion
                || is_replaced)
    }
}
