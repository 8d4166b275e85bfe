//! Whether a script leaves a job that keeps its output open, or may well stay itself.
//!
//! The first gives a warning, so any doubt gives no answer. Only [`likely_stay`] answers in doubt.

use std::ops::Range;

use super::arguments::has_any;
use super::flow::{Flow, Step};
use super::server::{Stay, may_stay, stay, stays, stops_others};
use super::server_table;
use super::tools::Service;
use crate::shell::flags::Flags;
use crate::shell::{Certainty, Construct, LOGGERS, Reason, Script, Word};

/// Coder gives a script's output this long to close once the script has ended. See `cmd.WaitDelay`
/// in <https://github.com/coder/coder/blob/main/agent/agentscripts/agentscripts.go>.
const OUTPUT_GRACE_SECONDS: f64 = 10.0;

/// A job that outlives its script.
#[derive(Debug)]
pub struct Job {
    pub at: Range<usize>,
    /// It is a known server, or never ends for another reason. Any other is only not known to be
    /// brief.
    pub is_endless: bool,
}

/// A program that stays in the foreground if a condition holds, or that usually does.
pub fn likely_stay(flow: &Flow) -> Option<String> {
    let last_wait = flow.steps.iter().rposition(waits_for_jobs).unwrap_or(0);
    let is_likely = |&(index, step): &(usize, &Step)| {
        let (command, invocation) = (step.command, &step.invocation);
        let listens = invocation.row.is_none()
            && Service::of_client(&invocation.program).is_none()
            && has_any(&invocation.words, "--port --listen --watch");
        step.may_run()
            && (!command.is_background || index < last_wait)
            && !command.may_be_ended
            && (listens || may_stay(invocation))
    };
    let (_, step) = flow.steps.iter().enumerate().find(is_likely)?;
    Some(step.invocation.program.clone())
}

/// The client with which a script polls for something outside the workspace.
pub fn remote_poll(flow: &Flow) -> Option<String> {
    let mut polls = flow.steps.iter().filter(|step| step.poll.is_some() && step.may_run());
    let poll = polls.find(|step| step.invocation.is_one_of(server_table::REMOTE_CLIENTS))?;
    Some(poll.invocation.program.clone())
}

/// A job that a script leaves behind with its standard output or error.
pub fn held_output(script: &Script) -> Option<Job> {
    script.commands.iter().find(|command| command.is_background && command.holds_output)?;
    let mut unread = script.unread.iter();
    if unread.any(|text| text.certainty != Certainty::Possible || text.reason == Reason::Limit) {
        return None;
    }

    // A script may wait for its jobs or end them, so only those after the last such command count.
    let flow = &Flow::of(script);
    let first = flow.steps.iter().rposition(may_collect).map_or(0, |last| last + 1);

    // A poll may well be for the end of a job that has one.
    let is_poll = |step: &Step| step.poll.is_some() && !step.command.is_background;
    let last_poll = flow.steps.iter().rposition(is_poll).unwrap_or(0);

    let job = |index| holding_job(flow, index).filter(|job| job.is_endless || index >= last_poll);
    (first..flow.steps.len()).filter_map(job).min_by_key(|job| !job.is_endless)
}

fn waits_for_jobs(step: &Step) -> bool {
    let invocation = &step.invocation;
    let follows_job = invocation.program == "tail" && has_any(&invocation.words, "--pid");
    (invocation.is_one_of(server_table::WAITERS) || follows_job) && !step.command.is_background
}

fn may_collect(step: &Step) -> bool {
    let command = step.command;
    let is_followed = command.is_followed || command.blocked_by.is_some();
    let program = step.invocation.program.as_str();

    // `while kill -0 $pid; do sleep 1; done` waits as well as `wait` does.
    let is_polled = step.setting.in_loop.is_some() && server_table::WATCHERS.contains(&program);
    let is_waited = waits_for_jobs(step) || (is_polled && !command.is_background);
    let is_unknown = command.words.first().is_some_and(Word::names_no_program);
    let is_unseen =
        step.may_be_anything() || command.is_unseen || (is_unknown && !command.is_background);
    !is_followed && (is_waited || is_unseen || stops_others(command))
}

fn holding_job(flow: &Flow, index: usize) -> Option<Job> {
    let step = &flow.steps[index];
    let command = step.command;
    if !command.is_background || !command.holds_output || command.words.is_empty() || step.is_shell
    {
        return None;
    }
    if !(step.is_sure() || starts_unless_running(flow, step))
        || is_timed(flow, step)
        || command.may_hide_syntax()
    {
        return None;
    }

    // The `tee` of `server 2>&1 | tee log &` lasts as long as the server.
    let work = feeder(flow, index).unwrap_or(step);
    let is_in_endless_loop = step.setting.in_loop.is_some_and(|scope| {
        flow.settings[scope].is_background && flow.is_endless(scope) && !command.may_be_ended
    });

    let may_be_ended = work.command.may_be_ended && !work.command.is_wrapped_by("setsid");
    let is_endless = is_in_endless_loop || (stays(work.command).is_some() && !may_be_ended);
    let lasts = is_endless || !(may_be_ended || is_brief(work));
    lasts.then(|| Job { at: command.at.clone(), is_endless })
}

fn is_timed(flow: &Flow, step: &Step) -> bool {
    let is_timed_shell = |construct: &Construct| match construct {
        Construct::Shell { by } => flow.script.commands[*by].is_wrapped_by("timeout"),
        _ => false,
    };
    step.command.is_wrapped_by("timeout") || flow.script.is_within(step.command, is_timed_shell)
}

/// `pgrep server || server &`, which does start it in a new workspace.
fn starts_unless_running(flow: &Flow, step: &Step) -> bool {
    let mut guards = flow.script.guards(step.command).peekable();
    step.may_run()
        && guards.peek().is_some()
        && guards.all(|(test, succeeded)| {
            !succeeded
                && test.certainty == Certainty::Sure
                && ["pgrep", "pidof"].contains(&&*test.program())
        })
}

/// The command whose output a step only logs.
fn feeder<'f>(flow: &'f Flow, index: usize) -> Option<&'f Step<'f>> {
    let step = &flow.steps[index];
    let scope = flow.script.enclosing(step.command).next()?;
    let is_logger = matches!(scope.construct, Construct::Stage { is_last: true })
        && step.invocation.is_one_of(LOGGERS);

    let feeder = flow.steps.get(scope.commands.start.checked_sub(1)?)?;
    (is_logger && feeder.command.certainty == step.command.certainty).then_some(feeder)
}

fn is_brief(step: &Step) -> bool {
    let invocation = &step.invocation;
    let is_short = |time: &str| {
        time.trim_end_matches('s').parse().is_ok_and(|seconds: f64| seconds <= OUTPUT_GRACE_SECONDS)
    };

    match stay(invocation) {
        Stay::Forever(_) => false,
        Stay::Ends => true,
        Stay::Unknown if invocation.program == "sleep" => {
            let is_known = step.command.arguments().iter().all(|time| time.is_known());
            !is_known || invocation.words.iter().all(|time| is_short(time))
        }
        Stay::Unknown => {
            let limits = server_table::TIME_LIMITS
                .iter()
                .find(|(program, _)| *program == invocation.program);
            let is_limited = limits.is_some_and(|(_, names)| {
                let flags = Flags::parse(&invocation.words, |flag| {
                    names.split(' ').any(|name| name == flag)
                });
                flags.value(names).is_some_and(is_short)
            });

            // What only the running script knows may be anything, and so may be brief.
            is_limited
                || step.command.words[0].pieces().iter().all(String::is_empty)
                || invocation.is_one_of(server_table::BRIEF_PROGRAMS)
                || invocation
                    .words
                    .iter()
                    .any(|word| server_table::DETACHING_FLAGS.contains(&word.as_str()))
        }
    }
}
