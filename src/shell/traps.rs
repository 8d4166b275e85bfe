//! Traps: <https://www.gnu.org/software/bash/manual/html_node/Bourne-Shell-Builtins.html>.

use std::rc::Rc;

use super::flags::is_listed;
use super::paths::{Answer, Jump, Outcome, Reach};
use super::reader::{Context, Reader};
use super::source::Byte;
use super::{Blocked, Certainty, Construct, LostTrap, Word};

/// Only the end of the workspace sends these to a script.
const ENDING_SIGNALS: &str = "HUP INT QUIT TERM 1 2 3 15";

impl Reader<'_> {
    pub fn trap(&mut self, arguments: &[Word]) {
        let skipped = usize::from(arguments.first().is_some_and(|first| first.is("--")));
        let Some((action, signals)) = arguments[skipped..].split_first() else { return };
        if action.is("-p") || action.is("-l") {
            return self.print(&[Byte::unknown(action.at.start)]);
        }

        // `trap EXIT` resets that trap, as `trap - EXIT` does.
        let is_reset = signals.is_empty() || action.is("-");
        let signals = if signals.is_empty() { std::slice::from_ref(action) } else { signals };
        let name = |signal: &Word| signal.short_text().to_uppercase().replace("SIG", "");
        let names: Vec<String> = signals.iter().map(name).collect();

        let is_for_exit = names.iter().any(|name| name == "EXIT" || name == "0");
        let may_come = names
            .iter()
            .any(|name| !is_listed(ENDING_SIGNALS, name) && name != "EXIT" && name != "0");
        if may_come && !is_reset {
            self.read_handler(action);
        } else if !is_for_exit && !is_reset {
            let blocked = self.path.blocked(Blocked::Signal, &signals[0].at);
            self.aside(blocked, Construct::Trap { is_exit: false }, |reader| {
                reader.run_text(&action.bytes)
            });
        }
        if !is_for_exit {
            return;
        }

        // A path that is not live is lost at the next join, and its trap with it.
        if !self.path.is_live() {
            let construct = Construct::Trap { is_exit: true };
            if !is_reset {
                self.aside(self.path.clone(), construct, |reader| reader.run_text(&action.bytes));
            }
            return;
        }

        // A shell has one `EXIT` trap, so a later one replaces it.
        self.lose_traps(LostTrap::Replaced);
        if !is_reset {
            self.state().exit_traps.push(Some(action.clone()));
            if self.may_skip_exit_trap() {
                self.state().exit_traps.push(None);
            }
        }
    }

    /// bash 5.2 does not always run the trap of a compound command that is a stage of a pipeline, or a job.
    fn may_skip_exit_trap(&self) -> bool {
        let scopes = &self.script.scopes;
        let mut is_compound = false;
        for index in std::iter::successors(self.scope, |index| scopes[*index].parent) {
            match scopes[index].construct {
                Construct::Stage { .. } | Construct::Background => return is_compound,
                Construct::Subshell | Construct::Substitution => return false,
                Construct::Loop(_) | Construct::Branch(_) | Construct::Function => {
                    is_compound = true
                }
                _ => {}
            }
        }
        false
    }

    /// A trap for `ERR` or for a signal may run between any two commands from here on.
    fn read_handler(&mut self, action: &Word) {
        let first = self.script.commands.len();
        let mut assigns = false;
        self.aside(self.path.doubted(), Construct::Trap { is_exit: false }, |reader| {
            let before = reader.path.state.variables.clone();
            let outcome = reader.run_text(&action.bytes);

            let after = reader.path.state.variables.iter();
            assigns = after.into_iter().any(|(name, variable)| {
                before.get(name).is_some_and(|old| !Rc::ptr_eq(&old.elements, &variable.elements))
            });
            outcome
        });
        self.state().has_aliased_variables |= assigns;

        // An `exit 1` makes the run a failed one. Any other may end it at a point of its choice.
        let mut exits =
            self.script.commands[first..].iter().filter(|command| command.program() == "exit");
        let is_success = |status: &Word| status.is("0");
        if exits.any(|exit| {
            exit.arguments().first().is_some_and(is_success) || !self.context.exit_is_fatal
        }) {
            self.may_exit();
        }
    }

    pub fn lose_traps(&mut self, why: LostTrap) {
        if self.path.state.exit_traps.is_empty() {
            return;
        }
        let lost = std::mem::take(&mut self.state().exit_traps);
        if self.certainty() == Certainty::Sure {
            // That a lost trap names a function is no sign that anything calls it.
            for text in lost.iter().flatten() {
                self.idle_functions.remove(text.short_text().as_str());
            }
            self.script.lost_traps.extend(lost.into_iter().flatten().map(|text| (text, why)));
        }
    }

    /// `outcome` is how the process has ended so far.
    pub fn run_exit_traps(&mut self, outcome: Outcome) -> Outcome {
        if self.path.state.exit_traps.is_empty() && outcome.failure.state.exit_traps.is_empty() {
            return outcome;
        }
        self.join(outcome.failure);

        // Where every run fails, the trap does run, though we claim nothing of such runs.
        let reach = self.path.reach.clone();
        let is_failed = self.path.rank() < self.context.least_rank && self.stay.is_none();
        if is_failed {
            self.path.reach = Reach::Doubted;
        }

        let status = self.path.status;
        let traps = std::mem::take(&mut self.state().exit_traps);
        let context = Context {
            is_tested: false,
            least_rank: self.path.rank(),
            ..self.context.before_others()
        };
        let outcome = self.with(context, |reader| {
            reader.either(&traps, |reader, trap| match trap {
                Some(text) => reader.within(Construct::Trap { is_exit: true }, |reader| {
                    reader.run_text(&text.bytes)
                }),
                None => reader.succeed(),
            })
        });
        self.join(outcome.failure);

        // The status stays what it was, unless the trap exits.
        self.path.status = status;
        for succeeds in [true, false] {
            if let Some(exited) = self.catch(Jump::Exit(succeeds)) {
                self.join(exited);
            }
        }
        if is_failed {
            self.path.reach = reach;
        }
        let answer = self.path.status.map_or(Answer::Unknown, |succeeds| Some(succeeds).into());
        self.answer(answer, &(0..0))
    }
}
