//! How a `complete` relates to the end of its script.

use std::ops::Range;

use super::invocation::{Invocation, invocation};
use super::{Call, Verb};
use crate::coder::ScriptText;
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
    if script.is_within(command, |it| matches!(it, Construct::Background)) {
        return Completion::InBackground;
    }

    let is_exit_trap = |it: &Construct| matches!(it, Construct::Trap { is_exit: true });
    let mut later = script.commands[call.command + 1..].iter();
    if call.certainty != Certainty::Sure {
        let is_last = later.all(|it| script.is_within(it, is_exit_trap));
        let is_on_success = is_last && ends_a_chain(text, script, command);
        return if is_on_success { Completion::OnSuccess } else { Completion::Conditional };
    }

    // What a trap does is cleaning up.
    let goes_on =
        |it: &&Command| (is_work(it) || blocks(it)) && !script.is_within(it, is_exit_trap);
    if let Some(next) = later.find(goes_on) {
        return Completion::Early(next.at.clone());
    }

    let earlier = &script.commands[..call.command];
    let is_fatal =
        |it: &Command| script.shares_shell(it, call.command) && may_end_shell(script, it);
    let can_be_missed = if call.is_trapped {
        // Only a failure before the trap is set goes unnoticed.
        let sets_trap =
            |it: &Command| it.program() == "trap" && script.shares_shell(it, call.command);
        let unguarded =
            &earlier[..earlier.iter().rposition(|it| sets_trap(it) && names_exit(it)).unwrap_or(0)];
        unguarded.iter().any(|it| is_fatal(it) && (is_work(it) || it.program() == "exit"))
    } else {
        earlier.iter().any(is_fatal)
    };
    if can_be_missed { Completion::OnSuccess } else { Completion::Always }
}

fn names_exit(trap: &Command) -> bool {
    trap.arguments().iter().any(|it| it.is("0") || it.text().eq_ignore_ascii_case("exit"))
}

fn blocks(command: &Command) -> bool {
    let Some(Invocation::Call(call)) = invocation(&command.words) else { return false };
    call.verb == Verb::Start && command.certainty != Certainty::Possible
}

fn may_end_shell(script: &Script, command: &Command) -> bool {
    let is_exit = command.program() == "exit";
    if command.certainty != Certainty::Possible {
        return is_exit || command.stops_on_failure;
    }

    // The reader takes these two to succeed, and their author does not.
    let is_doubted =
        |(test, _): (&Command, bool)| matches!(test.program().as_str(), "cd" | "mkdir");
    is_exit && script.guards(command).any(is_doubted)
}

/// Whether a command is the end of `make && coder exp sync complete ...`, which always runs.
fn ends_a_chain(text: &ScriptText, script: &Script, command: &Command) -> bool {
    let before = text.strings().next().and_then(|text| text.get(..command.at.start));
    let follows_and =
        before.is_some_and(|it| it.trim_end_matches([' ', '\t', '\r', '\n', '\\']).ends_with("&&"));

    let first = script.guards(command).next();
    follows_and
        && script.enclosing(command).count() == 1
        && first.is_some_and(|(first, _)| first.certainty == Certainty::Sure)
}
