//! How a `complete` relates to the end of its script.

use std::ops::Range;

use super::invocation::{Invocation, invocation};
use super::{Call, Verb};
use crate::scripts::ScriptText;
use crate::shell::flags::is_listed;
use crate::shell::{Certainty, Command, Construct, Script, Word};

/// What scripts do around their work. None of it takes long, or is what another script waits for.
const BOOKKEEPING: [&str; 24] = [
    "", ":", "true", "echo", "printf", "date", "tee", "base64", "set", "trap", "exit", "return",
    "shift", "cd", "pushd", "popd", "mkdir", "chmod", "[", "[[", "test", "command", "source", ".",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Completion {
    /// The unit is complete when the script ends, however it ends.
    Always,
    /// The unit is complete when the script ends, unless it has failed.
    OnSuccess,
    /// The script goes on, with this command.
    Early(Range<usize>),
    InBackground,
    Conditional,
}

/// Whether a command is part of what its script is for.
pub fn is_work(command: &Command) -> bool {
    if command.certainty == Certainty::Possible || command.is_followed {
        return false;
    }

    let program = command.program();
    let is_recursive = |flag: String| flag.starts_with('-') && flag.contains(['r', 'R']);
    if program == "rm" {
        return command.arguments().iter().map(Word::text).any(is_recursive);
    }
    !BOOKKEEPING.contains(&program.as_str()) && invocation(&command.words).is_none()
}

/// `call` is a `complete` of `script`, which was read from `text`.
pub fn completion(text: &ScriptText, script: &Script, call: &Call) -> Completion {
    let command = &script.commands[call.command];
    if script.is_within(command, |scope| matches!(scope, Construct::Background)) {
        return Completion::InBackground;
    }

    let is_exit_trap = |scope: &Construct| matches!(scope, Construct::Trap { is_exit: true });
    let mut later = script.commands[call.command + 1..].iter();
    if call.certainty != Certainty::Sure {
        let is_last = later.all(|next| script.is_within(next, is_exit_trap));
        let is_on_success = is_last && ends_a_chain(text, script, command);
        return if is_on_success { Completion::OnSuccess } else { Completion::Conditional };
    }

    // A call is sure if every run that succeeds makes it, but a trap may ask how the run has ended.
    let is_in_trap = |other: &Command| script.is_within(other, is_exit_trap);
    let is_asked = |test: &Command| is_in_trap(test) && is_listed("[ [[ test", &test.program());
    let earlier =
        script.commands[..call.command].iter().rev().take_while(|other| is_in_trap(other));
    let jumps = earlier.filter(|other| is_listed("exit return", &other.program()));
    if jumps.chain([command]).any(|guarded| script.guards(guarded).any(|(test, _)| is_asked(test)))
    {
        return Completion::Conditional;
    }

    // What a trap does is cleaning up. `success` would also be lost to a failure after the call.
    let goes_on = |other: &&Command| {
        (is_work(other) || blocks(other) || (call.can_be_missed && may_fail(other)))
            && !is_in_trap(other)
    };
    if let Some(next) = later.find(goes_on) {
        return Completion::Early(next.at.clone());
    }

    if call.can_be_missed { Completion::OnSuccess } else { Completion::Always }
}

/// Whether a piece of bookkeeping may well give its script a status that is not 0.
fn may_fail(command: &Command) -> bool {
    let is_known_status = || command.arguments().iter().all(|status| status.is("0"));
    command.certainty != Certainty::Possible
        && match command.program().as_str() {
            "exit" | "return" => !is_known_status(),
            "rm" => !command.arguments().iter().any(|flag| flag.is("-f")),
            program => is_listed("[ [[ test", program),
        }
}

fn blocks(command: &Command) -> bool {
    let Some(Invocation::Call(call)) = invocation(&command.words) else { return false };
    call.verb == Verb::Start && command.certainty != Certainty::Possible
}

/// Whether a command is the end of `make && coder exp sync complete ...`, which always runs.
fn ends_a_chain(text: &ScriptText, script: &Script, command: &Command) -> bool {
    let before = text.strings().next().and_then(|text| text.get(..command.at.start));
    let follows_and = before
        .is_some_and(|text| text.trim_end_matches([' ', '\t', '\r', '\n', '\\']).ends_with("&&"));

    let first = script.guards(command).next();
    follows_and
        && script.enclosing(command).count() == 1
        && first.is_some_and(|(first, _)| first.certainty == Certainty::Sure)
}
