//! Whether a script ends, and whether it leaves a job that keeps its output open.
//!
//! Both give warnings, so any doubt gives no answer. Only [`likely_stay`] answers in doubt.

use std::ops::Range;

use super::arguments::has_any;
use super::flow::{Flow, Step};
use super::server::{Stay, may_stay, stay};
use super::server_table;
use crate::shell::{Certainty, Construct, Sink};

/// Coder gives a script's output this long to close once the script has ended.
const OUTPUT_GRACE_SECONDS: f64 = 10.0;

#[derive(Debug)]
pub struct Endless {
    pub cause: Cause,
    pub at: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Server,
    /// A command such as `sleep infinity` or `tail -f`.
    Idles,
    Loop,
    /// `wait`, for a job that is one of the others.
    WaitsForJob,
}

/// A job that outlives its script.
#[derive(Debug)]
pub struct Job {
    pub at: Range<usize>,
    /// It is a known server, or never ends for another reason. Any other is only not known to be
    /// brief.
    pub is_endless: bool,
}

pub fn endless(flow: &Flow) -> Option<Endless> {
    if has_unread_commands(flow) {
        return None;
    }

    let mut has_endless_job = false;
    let mut jobs = 0;
    let mut last_loop = None;
    for step in flow.steps.iter().filter(|step| step.may_run()) {
        let setting = step.setting;

        // What we cannot see may exit, and a job that kills may be there to end the script.
        if step.may_be_anything() || (step.is_kill() && (setting.is_background || jobs > 0)) {
            return None;
        }

        let mut found = None;
        if setting.in_loop != last_loop {
            found = endless_loop(flow, step);
            last_loop = setting.in_loop;
        }
        let found = found.or_else(|| endless_command(flow, step));

        if setting.is_background {
            has_endless_job |= found.is_some() && step.is_sure() && !setting.may_be_ended;
            jobs += usize::from(!step.is_shell && !is_brief(step));
            continue;
        }
        if !step.surely_blocks() {
            continue;
        }

        if found.is_some() {
            return found;
        }
        if has_endless_job && waits_for_every_job(step, jobs) {
            return Some(Endless { cause: Cause::WaitsForJob, at: step.command.at.clone() });
        }
        if !step.command.words.is_empty() && !step.is_shell && step.command.is_wrapped_by("exec") {
            return None;
        }
    }
    None
}

/// A program that stays in the foreground if a condition holds, or that usually does.
pub fn likely_stay(flow: &Flow) -> Option<String> {
    let stays = |step: &&Step| {
        let setting = step.setting;
        step.may_run()
            && !setting.is_background
            && !setting.may_be_ended
            && may_stay(&step.invocation)
    };
    flow.steps.iter().find(stays).map(|step| step.invocation.program.clone())
}

pub fn held_output(flow: &Flow) -> Option<Job> {
    if has_unread_commands(flow) {
        return None;
    }

    // A script may wait for its jobs or end them, so only those after the last such command count.
    let may_collect = |step: &Step| {
        let is_waited = step.invocation.program == "wait" && !step.setting.is_background;
        let is_stopped = has_any(&step.invocation.words, server_table::STOP_ARGUMENTS);
        is_waited || is_stopped || step.is_kill() || step.may_be_anything()
    };
    let first = flow.steps.iter().rposition(may_collect).map_or(0, |last| last + 1);

    let holder = flow.steps[first..].iter().find(|step| holds_output(flow, step))?;
    let is_endless = matches!(stay(&holder.invocation), Stay::Forever(_));
    Some(Job { at: holder.command.at.clone(), is_endless })
}

fn has_unread_commands(flow: &Flow) -> bool {
    flow.script.unread.iter().any(|unread| unread.certainty != Certainty::Possible)
}

/// The loop around a step, if nothing ends it.
fn endless_loop(flow: &Flow, step: &Step) -> Option<Endless> {
    let scope = step.setting.in_loop?;
    if !flow.is_endless(scope) || flow.settings[scope].may_be_ended {
        return None;
    }
    Some(Endless { cause: Cause::Loop, at: flow.loop_at(scope)?.at.clone() })
}

fn endless_command(flow: &Flow, step: &Step) -> Option<Endless> {
    // At the end of a pipeline a command may end with its input, and `setsid` may fork.
    let scope = flow.script.enclosing(step.command).next();
    let is_fed = scope.is_some_and(|it| matches!(it.construct, Construct::Stage { is_last: true }));
    if is_fed || step.command.is_wrapped_by("setsid") {
        return None;
    }

    match stay(&step.invocation) {
        Stay::Forever(cause) => Some(Endless { cause, at: step.command.at.clone() }),
        Stay::Ends | Stay::Unknown => None,
    }
}

/// `wait`, or `wait $!` after a single job.
fn waits_for_every_job(step: &Step, jobs: usize) -> bool {
    let words = &step.invocation.words;
    step.invocation.program == "wait"
        && (words.is_empty() || (jobs == 1 && words.iter().all(|word| !word.starts_with('-'))))
}

fn holds_output(flow: &Flow, step: &Step) -> bool {
    let command = step.command;
    let is_inherited = |sink: &Sink| matches!(sink, Sink::Inherited);
    if !step.setting.is_background || command.words.is_empty() || step.is_shell {
        return false;
    }
    if !is_inherited(&command.stdout) && !is_inherited(&command.stderr) {
        return false;
    }
    if command.is_wrapped_by("timeout") || !(step.is_sure() || starts_unless_running(flow, step)) {
        return false;
    }

    let repeats = |scope| flow.loop_at(scope).is_some_and(|it| it.is_endless && !it.can_be_left);
    let is_job_loop = |scope: usize| flow.settings[scope].is_background && repeats(scope);
    step.setting.in_loop.is_some_and(is_job_loop) || !is_brief(step) || logs_a_job(flow, step)
}

/// `pgrep server || server &`, which does start it in a new workspace.
fn starts_unless_running(flow: &Flow, step: &Step) -> bool {
    let mut guards = flow.script.guards(step.command).peekable();
    step.may_run()
        && guards.peek().is_some()
        && guards
            .all(|(test, succeeded)| !succeeded && ["pgrep", "pidof"].contains(&&*test.program()))
}

/// The `tee` of `server 2>&1 | tee log &`, which lasts as long as the server.
fn logs_a_job(flow: &Flow, step: &Step) -> bool {
    let Some(scope) = flow.script.enclosing(step.command).next() else { return false };
    let feeder = scope.commands.start.checked_sub(1).map(|index| &flow.steps[index]);

    matches!(scope.construct, Construct::Stage { is_last: true })
        && step.invocation.is_one_of(server_table::LOGGERS)
        && feeder.is_some_and(|feeder| !is_brief(feeder))
}

fn is_brief(step: &Step) -> bool {
    let invocation = &step.invocation;
    match stay(invocation) {
        Stay::Forever(_) => false,
        Stay::Ends => true,
        Stay::Unknown if invocation.program == "sleep" => {
            let time = invocation.words.first().map_or("", |time| time.trim_end_matches('s'));
            let is_long = time.parse().is_ok_and(|seconds: f64| seconds > OUTPUT_GRACE_SECONDS);
            !is_long && !time.ends_with(['m', 'h', 'd'])
        }
        Stay::Unknown => {
            invocation.is_one_of(server_table::BRIEF_PROGRAMS)
                || has_any(&invocation.words, "--daemon --daemonize --detach")
        }
    }
}
