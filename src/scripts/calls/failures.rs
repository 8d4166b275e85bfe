//! Whether a failure can end a script before it makes a call.

use super::is_work;
use crate::shell::{Certainty, Command, Construct, Script, Word};

/// Goes through a script's commands once, for calls that are asked about in order.
///
/// A failure ends only its own shell, so each is kept as the index at which that shell's commands
/// end. It can keep a later call from being made if the call stands before that index.
#[derive(Default)]
pub struct Failures {
    commands_seen: usize,
    reach: usize,
    /// Like `reach`, without the failures of bookkeeping, such as the `start` before a trap is set.
    reach_of_work: usize,
    traps: Vec<ExitTrap>,
}

struct ExitTrap {
    shell_end: usize,
    /// The `reach_of_work` when it was set. Only a failure before that goes unnoticed.
    unguarded_reach: usize,
}

impl Failures {
    /// Whether a failure can keep the command at `index` from running.
    pub fn can_skip(&mut self, script: &Script, index: usize, is_trapped: bool) -> bool {
        for command in &script.commands[self.commands_seen..index] {
            self.add(script, command);
        }
        self.commands_seen = index;

        if !is_trapped {
            return index < self.reach;
        }

        while self.traps.pop_if(|trap| trap.shell_end <= index).is_some() {}
        self.traps.last().is_some_and(|trap| index < trap.unguarded_reach)
    }

    fn add(&mut self, script: &Script, command: &Command) {
        let program = command.program();
        let shell_end = script.end_of_shell(command);

        if program == "trap" && command.arguments().iter().any(names_exit) {
            self.traps.push(ExitTrap { shell_end, unguarded_reach: self.reach_of_work });
        }

        let is_failing_return = program == "return"
            && command.arguments().first().is_some_and(|status| !status.is("0"));
        if is_failing_return && command.certainty != Certainty::Possible {
            let mut around = script.enclosing(command);
            let function = around.find(|scope| matches!(scope.construct, Construct::Function));
            self.reach = self.reach.max(function.map_or(0, |function| function.commands.end));
        }

        let is_exit = program == "exit";
        if may_end_shell(script, command, is_exit) {
            self.reach = self.reach.max(shell_end);
            if is_exit || is_work(command) {
                self.reach_of_work = self.reach_of_work.max(shell_end);
            }
        }
    }
}

fn names_exit(signal: &Word) -> bool {
    signal.is("0") || signal.text().eq_ignore_ascii_case("exit")
}

fn may_end_shell(script: &Script, command: &Command, is_exit: bool) -> bool {
    if command.certainty != Certainty::Possible {
        return is_exit || command.stops_on_failure;
    }

    // The reader takes these two to succeed, and their author does not.
    let is_doubted =
        |(test, _): (&Command, bool)| matches!(test.program().as_str(), "cd" | "mkdir");
    let is_handler = |around: &Construct| matches!(around, Construct::Trap { is_exit: false });
    let handles_errors = command.blocked_by.is_none() && script.is_within(command, is_handler);
    is_exit && (handles_errors || script.guards(command).any(is_doubted))
}
