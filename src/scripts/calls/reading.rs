//! From a script's commands to its sync calls.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::failures::Failures;
use super::invocation::{Arguments, Invocation, invocation, is_coder};
use super::mention::{mentions_sync, names_a_call};
use super::{Call, Calls, InvalidCall, Name, Refusal, Verb};
use crate::effects::server;
use crate::shell::{Assumptions, Certainty, Command, Construct, Reason, Script, Word};

/// An agent puts `coder` on the `PATH` of its scripts, and a sync call that fails is our subject.
pub const ASSUMPTIONS: Assumptions = Assumptions {
    programs: &["coder"],
    succeeds: |words| invocation(words).is_some(),
    is_of_interest: mentions_sync,
    stays: server::stays,
    stops_others: server::stops_others,
};

pub fn calls_in(script: &Script) -> Calls {
    let mut reading = Reading::new(script);
    for (index, command) in script.commands.iter().enumerate() {
        reading.add_command(index, command);
    }
    reading.add_stored_texts();
    reading.add_unread();

    // A script that makes calls may keep more of them in a file of helpers.
    let is_unseen = |command: &Command| command.is_unseen && command.blocked_by.is_none();
    reading.calls.is_open |= !reading.calls.all.is_empty() && script.commands.iter().any(is_unseen);

    let lost = script.lost_traps.iter().rfind(|(trap, _)| !trap.is(""));
    Calls {
        ends_after: reading.last_start(script.commands.len()),
        lost_trap: lost.map(|(_, why)| *why),
        ..reading.calls
    }
}

struct Reading<'s> {
    script: &'s Script,
    calls: Calls,
    /// The places of the commands that we see run. Text that is put in a variable and then run is
    /// read twice, and its first reading adds nothing.
    seen_to_run: FxHashSet<Range<usize>>,
    /// The commands that use `coder exp sync`, in order.
    understood: Vec<usize>,
    /// The `start`s so far, each with the command at which the job that it blocks ends.
    starts: Vec<(usize, usize)>,
    /// A test by which a run can miss the setting of a trap, or get to an `exec` that loses it.
    trap_bypass: Option<Range<usize>>,
    failures: Failures,
}

impl<'s> Reading<'s> {
    fn new(script: &'s Script) -> Self {
        let running =
            script.commands.iter().filter(|command| command.certainty != Certainty::Possible);
        Self {
            script,
            calls: Calls::default(),
            seen_to_run: running.map(|command| command.at.clone()).collect(),
            understood: Vec::new(),
            starts: Vec::new(),
            trap_bypass: None,
            failures: Failures::default(),
        }
    }

    fn add_command(&mut self, index: usize, command: &Command) {
        let sets_trap = command.words.first().is_some_and(|first| first.is("trap"));
        if self.trap_bypass.is_none() && (sets_trap || command.is_wrapped_by("exec")) {
            self.trap_bypass = command.bypass.clone();
        }

        let wrapped = wrapped_words(command);
        let (found, certainty) = match invocation(&command.words) {
            Some(found) => (found, command.certainty),
            None => match invocation(&wrapped) {
                // What such a call may want must be checked, and must not be removed as unwanted.
                Some(found @ Invocation::Call(Arguments { verb: Verb::Want, .. })) => {
                    (found, command.certainty.max(Certainty::Conditional))
                }
                Some(found) => (found, Certainty::Possible),
                None => {
                    self.calls.is_open |= may_hide_calls(command)
                        && command.blocked_by.is_none()
                        && !self.is_copy(command);
                    return;
                }
            },
        };

        self.understood.push(index);
        match found {
            _ if self.is_copy(command) => {}
            Invocation::Call(arguments) => self.add_call(index, arguments, certainty),
            Invocation::Unknown => self.calls.is_open = true,
            Invocation::Query(units) => {
                self.calls.queried.extend(units.into_iter().map(Name::from))
            }
        }
    }

    fn is_copy(&self, command: &Command) -> bool {
        self.seen_to_run.contains(&command.at) && is_stored(self.script, command)
    }

    fn add_call(&mut self, index: usize, arguments: Arguments, certainty: Certainty) {
        let script = self.script;
        let command = &script.commands[index];
        let Arguments { verb, verb_word, names, is_doubtful, refusal } = arguments;

        if let Some((refusal, word)) = refusal
            && certainty != Certainty::Possible
            && !may_be_skipped_when_empty(command, refusal)
        {
            let is_fatal = command.stops_on_failure;
            self.calls.invalid.push(InvalidCall { refusal, word: word.into(), is_fatal });
        }

        let mut names: Vec<Name> = names.into_iter().map(Name::from).collect();
        if names.is_empty() {
            // Whatever runs it may add the name.
            self.calls.is_open |= certainty == Certainty::Possible;
            return;
        }
        let wanted = if verb == Verb::Want { names.split_off(1) } else { Vec::new() };

        // A refused call still counts as possible, so that its fault leads to no second finding.
        let certainty = if is_doubtful { Certainty::Possible } else { certainty };
        let is_trap =
            |construct: &Construct| matches!(construct, Construct::Trap { is_exit: true });
        let is_trapped = script.is_within(command, is_trap);
        let can_be_missed = self.failures.can_skip(script, index, is_trapped);
        let may_lose_trap = is_trapped && certainty == Certainty::Conditional;
        let bypass = command.bypass.clone().or(self.trap_bypass.clone().filter(|_| may_lose_trap));

        // Text that is only stored may be run at any time.
        let after = if is_stored(script, command) { None } else { self.last_start(index) };
        for unit in names {
            self.calls.all.push(Call {
                verb,
                unit,
                wanted: wanted.clone(),
                at: verb_word.at.clone(),
                command: index,
                after,
                certainty,
                blocked_by: command.blocked_by.clone(),
                bypass: bypass.clone(),
                is_trapped,
                can_be_missed,
            });
        }

        if verb == Verb::Start && certainty != Certainty::Possible {
            let mut scopes = script.enclosing(command);
            let job = scopes.find(|scope| matches!(scope.construct, Construct::Background));
            let end = job.map_or(usize::MAX, |job| job.commands.end);
            self.starts.push((self.calls.all.len() - 1, end));
        }
    }

    /// The last `start` that a command waits for. One in a background job blocks only that job.
    fn last_start(&mut self, command: usize) -> Option<usize> {
        while self.starts.pop_if(|(_, end)| *end <= command).is_some() {}
        self.starts.last().map(|(start, _)| *start)
    }

    /// A unit file, an alias or another language may have calls that a shell would not make.
    fn add_stored_texts(&mut self) {
        for scope in &self.script.scopes {
            let Construct::Stored(text) = &scope.construct else { continue };
            let next = self.understood.partition_point(|&index| index < scope.commands.start);
            let has_call =
                self.understood.get(next).is_some_and(|index| scope.commands.contains(index));
            self.calls.is_open |= !has_call && names_a_call(&text.text());
        }
    }

    fn add_unread(&mut self) {
        for unread in &self.script.unread {
            let is_limit = unread.reason == Reason::Limit;
            if !is_limit && !mentions_sync(&unread.text.text()) {
                self.calls.is_open |= unread.reason == Reason::Syntax && unread.text.has_hole();
                continue;
            }

            // Text that is only stored need not be shell at all.
            self.calls.is_open = true;
            if unread.certainty != Certainty::Possible || is_limit {
                self.calls.gap.get_or_insert((unread.reason, unread.text.at.start));
            }
        }
    }
}

fn is_stored(script: &Script, command: &Command) -> bool {
    script.is_within(command, |scope| matches!(scope, Construct::Stored(_)))
}

/// The words from `coder` on in `retry 3 coder exp sync ...`, which another program may run.
fn wrapped_words(command: &Command) -> Vec<Word> {
    let arguments = command.arguments();
    let Some(first) = arguments.iter().position(is_coder) else { return Vec::new() };
    let mut words = arguments[first..].to_vec();

    match command.program().as_str() {
        "echo" | "printf" | ":" | "trap" => words.clear(),
        // What it reads follows the other words, or takes the place of `{}`.
        "xargs" => {
            let placeholder = words.iter().position(|word| word.text().contains("{}"));
            words.truncate(placeholder.unwrap_or(words.len()));
            words.push(Word::unknown(command.at.clone()));
        }
        _ => {}
    }
    words
}

/// A condition that we cannot decide may be the very test that a list of units is not empty.
fn may_be_skipped_when_empty(command: &Command, refusal: Refusal) -> bool {
    command.certainty == Certainty::Conditional
        && command.has_empty_expansion
        && matches!(refusal, Refusal::UnitCount(..) | Refusal::EmptyName(_))
}

fn may_hide_calls(command: &Command) -> bool {
    let Some((first, arguments)) = command.words.split_first() else { return false };

    // A script that prints its traps is about to set them again, from text that we do not have.
    let saves_traps = first.is("trap") && arguments.first().is_none_or(|flag| flag.is("-p"));
    saves_traps || first.may_be_any_command()
}
