//! One command: its words, its redirections, and what runs for it.

use std::ops::Range;
use std::rc::Rc;

use super::flags::is_listed;
use super::paths::{Answer, Jump, Outcome, Reach};
use super::programs::{ASKING_ARGUMENTS, CONSUMING, QUESTIONS, SUCCEEDING, USUALLY_SUCCEEDING};
use super::reader::{Context, Reader};
use super::source::{Byte, Kind};
use super::syntax::{Part, Simple, Statement};
use super::wrappers::{Wrapping, wrapping};
use super::{Blocked, Command, Construct, Guard, LostTrap, Redirection, Word};

/// A simple command once its words are expanded.
struct Expanded {
    words: Vec<Word>,
    wrappers: Vec<Word>,
    wrapping: Wrapping,
    has_empty_expansion: bool,
    at: Range<usize>,
}

impl Reader<'_> {
    /// <https://www.gnu.org/software/bash/manual/html_node/Simple-Command-Expansion.html>
    pub fn command(&mut self, command: &Simple) -> Outcome {
        let substitutions = self.substitutions;
        let mut expanded = self.expand_command(command);

        // `exec "$@"` does nothing where there are no arguments.
        if expanded.wrapping.is_exec
            && !expanded.words.is_empty()
            && !expanded.words.iter().any(|word| word.is_one_field)
        {
            expanded.wrapping.is_exec = false;
            self.may_exit();
        }
        let is_exec = expanded.wrapping.is_exec;

        if expanded.words.is_empty() && expanded.wrappers.is_empty() {
            command.assignments.iter().for_each(|assignment| self.assignment(assignment));
            return self.with_redirects(&command.redirects, |reader, files| {
                reader.note_redirections(files, &command.at);
                let answer = if reader.substitutions > substitutions {
                    Answer::Unknown
                } else {
                    Answer::Yes
                };
                reader.answer(answer, &command.at)
            });
        }
        if expanded.words.is_empty() && is_exec {
            let opened = self.open(&command.redirects);
            if let Some(text) = opened.input {
                self.state().input = Some((text.into(), 0));
            }
            self.record(expanded, opened.files);
            return self.succeed();
        }

        let context = Context {
            is_held: self.context.is_held || (self.is_held() && !is_exec),
            ..self.context
        };
        let mut outcome = self.with(context, |reader| {
            reader.with_redirects(&command.redirects, |reader, files| {
                reader.with_assignments(&command.assignments, |reader| {
                    reader.resolve(expanded, files)
                })
            })
        });

        if is_exec {
            self.leave_loops(Jump::Exit(true), usize::MAX);
            self.change_both(&mut outcome, |state| state.exit_traps.clear());
            let success = self.leave(Blocked::Jump, &command.at);
            self.jump(Jump::Exit(true), success);
            self.jump(Jump::Exit(false), outcome.failure);
            return self.succeed();
        }
        outcome
    }

    fn expand_command(&mut self, command: &Simple) -> Expanded {
        let mut words = Vec::with_capacity(command.words.len());
        let mut has_empty_expansion = false;

        for (index, written) in command.words.iter().enumerate() {
            let first = words.len();
            match command.is_unsplit {
                true if index == 3 => {
                    words.push(Word::new(self.pattern(written), written.at.clone()))
                }
                true => words.push(Word::new(self.unsplit(written), written.at.clone())),
                false => self.add_fields(written, &mut words),
            }
            has_empty_expansion |=
                !written.is_literal() && words[first..].iter().all(|word| word.is(""));
        }

        // `$SUDO` is `sudo` or nothing, whichever the script has found that it needs.
        let is_sudo = command.words.first().is_some_and(|first| match &first.parts[..] {
            [Part::Variable(variable)] => variable.name.to_lowercase().contains("sudo"),
            _ => false,
        });
        let skipped = usize::from(is_sudo && words.len() > 1 && !words[0].is_known());

        let wrapping = wrapping(&words[skipped..]);
        let wrappers = words.drain(..skipped + wrapping.words).collect();
        Expanded { words, wrappers, wrapping, has_empty_expansion, at: command.at.clone() }
    }

    /// Runs the function that a command names, or else its builtin or program.
    fn resolve(&mut self, command: Expanded, files: Vec<Redirection>) -> Outcome {
        let functions = &self.path.state.functions;
        let name =
            command.words.first().filter(|_| command.wrappers.is_empty() && !functions.is_empty());
        let function = name.and_then(|name| functions.get_key_value(name.short_text().as_str()));
        let Some((name, bodies)) =
            function.map(|(name, found)| (name.clone(), found.bodies.clone()))
        else {
            return self.execute(command, files);
        };

        self.note_redirections(files, &command.at);
        self.idle_functions.remove(&name);
        self.either(&bodies, |reader, body| match body {
            Some(body) => reader.call(&name, body, Some(command.words[1..].into())),
            None => {
                let (words, wrappers, at) = (command.words.clone(), Vec::new(), command.at.clone());
                reader.execute(Expanded { words, wrappers, at, ..command }, Vec::new())
            }
        })
    }

    /// Redirections that belong to no program make a command without words.
    pub fn note_redirections(&mut self, files: Vec<Redirection>, at: &Range<usize>) {
        if !files.is_empty() {
            let (words, wrappers, wrapping) = Default::default();
            self.record(
                Expanded { words, wrappers, wrapping, has_empty_expansion: false, at: at.clone() },
                files,
            );
        }
    }

    /// Adds a command to the script, and returns its index.
    fn record(&mut self, command: Expanded, redirections: Vec<Redirection>) -> usize {
        let Expanded { words, wrappers, wrapping, has_empty_expansion, at } = command;

        // Whoever reads the script spells each word at least once.
        let sizes =
            words.iter().chain(&wrappers).map(|word| word.size().min(crate::limits::WORD_BYTES));
        self.spend_on_bytes(64 + sizes.sum::<usize>() / 4);

        let state = &self.path.state;
        let command = Command {
            words,
            wrappers,
            redirections,
            directory: self.directory(at.start),
            certainty: self.certainty(),
            blocked_by: if let Reach::Blocked(blocker) = &self.path.reach {
                Some(blocker.clone())
            } else {
                None
            },
            bypass: self.bypass(),
            is_background: self.context.is_background || wrapping.detaches,
            may_be_ended: self.context.may_be_ended || wrapping.may_end,
            holds_output: self.context.is_held || state.holds_output(),
            stops_on_failure: self.stops_on_failure(),
            is_strict: state.options.errexit == Some(true) && !self.context.is_list_tested,
            is_followed: false,
            is_unseen: false,
            has_empty_expansion,
            at,
            scope: self.scope,
        };
        self.script.commands.push(command);
        self.script.commands.len() - 1
    }

    fn execute(&mut self, command: Expanded, files: Vec<Redirection>) -> Outcome {
        let (words, wrapping) = (command.words.clone(), command.wrapping);
        let index = self.record(command, files);
        if wrapping.is_exec {
            self.lose_traps(LostTrap::Exec);
        }

        let mut outcome = self.perform(&words, wrapping, index);
        if self.context.is_tested {
            outcome.implies =
                [false, true].map(|succeeded| vec![Guard { command: index, succeeded }]);
        }
        outcome
    }

    fn perform(&mut self, words: &[Word], wrapping: Wrapping, index: usize) -> Outcome {
        let at = self.script.commands[index].at.clone();
        let Some((first, arguments)) = words.split_first() else {
            return self.answer(Answer::Unknown, &at);
        };

        if (self.assumptions.succeeds)(words) {
            self.note_passed(index);
            self.print(&[Byte::unknown(at.start)]);
            return self.answer(Answer::Assumed, &at);
        }
        if first.may_be_any_command() && !wrapping.is_external {
            return self.run_anything(&at);
        }

        let program = first.program();
        if !wrapping.is_external
            && let Some(outcome) = self.builtin(&program, arguments, index)
        {
            return outcome;
        }
        if let Some(outcome) = self.nested(&program, words, wrapping, index) {
            return outcome;
        }

        // What only the running script knows may be the name of a builtin, or of a function.
        match &first.bytes[..] {
            _ if wrapping.is_external => {}
            [Byte { kind: Kind::Unknown, .. }] => self.may_exit(),
            _ if first.names_no_program() => self.leave_loops(Jump::Exit(true), usize::MAX),
            _ => {}
        }

        if program == "grep"
            && let Some(is_found) = self.grep(arguments)
        {
            return self.answer(Some(is_found).into(), &at);
        }

        self.follow_output(&program, arguments, at.start);
        self.follow_files(&program, arguments);
        if self.path.state.input.is_some() && is_listed(CONSUMING, &program) {
            self.state().input = None;
        }
        self.follow_lifetime(index);

        let answer = self.answer_of(&program, arguments);
        self.answer(
            if wrapping.may_end && answer != Answer::No { Answer::Unknown } else { answer },
            &at,
        )
    }

    fn follow_lifetime(&mut self, index: usize) {
        let command = &self.script.commands[index];
        let at = command.at.clone();

        if (self.assumptions.stops_others)(command) {
            self.has_stopping_job |= command.is_background && !self.path.is_blocked();
            self.state().endless_jobs.clear();
            self.leave_loops(Jump::Exit(true), usize::MAX);
        } else if command.is_background == self.context.is_background
            && !command.is_wrapped_by("timeout")
            && let Some(cause) = (self.assumptions.stays)(command)
        {
            match command.may_be_ended || self.has_stopping_job {
                true => self.may_stay(),
                false => self.stay(cause, &at),
            }
        }
    }

    fn answer_of(&self, program: &str, arguments: &[Word]) -> Answer {
        match program {
            "true" => Answer::Yes,
            "false" => Answer::No,
            "[" | "[[" | "test" if self.tests_assumed_program(arguments) => Answer::Assumed,
            "[" | "[[" | "test" => self.test(program, arguments).into(),
            "command" | "which" | "type" | "hash" if self.assumed_program(arguments).is_some() => {
                Answer::Assumed
            }
            // Without `-p`, its failure is how scripts find a lock taken.
            "mkdir" if !arguments.iter().any(|word| word.is("-p")) => Answer::Unknown,
            _ if self.context.is_tested
                && arguments
                    .iter()
                    .any(|word| ASKING_ARGUMENTS.iter().any(|asking| word.is(asking))) =>
            {
                Answer::Open
            }
            "dpkg" if arguments.iter().any(|word| word.is("-s") || word.is("-l")) => Answer::Open,
            _ => self.usual_answer(program),
        }
    }

    /// The last argument, if it names a program that is surely installed.
    pub fn assumed_program<'w>(&self, arguments: &'w [Word]) -> Option<&'w Word> {
        arguments
            .last()
            .filter(|name| self.assumptions.programs.iter().any(|known| name.is_program(known)))
    }

    /// `[ -x "$(command -v coder)" ]`
    fn tests_assumed_program(&self, arguments: &[Word]) -> bool {
        arguments.first().is_some_and(|flag| flag.is("-x"))
            && arguments.len() <= 3
            && self.assumed_program(arguments.get(..2).unwrap_or_default()).is_some()
    }

    pub fn usual_answer(&self, program: &str) -> Answer {
        let is_usual = is_listed(USUALLY_SUCCEEDING, program) && !self.context.is_handled;
        match program {
            "echo" | "printf" if self.path.state.descriptors[1].may_be_closed => Answer::Unknown,
            _ if is_usual || is_listed(SUCCEEDING, program) => Answer::Assumed,
            _ if is_listed(QUESTIONS, program) => Answer::Open,
            _ => Answer::Unknown,
        }
    }

    /// Whether the last of the commands from this index on is one whose failure is an answer.
    pub fn is_question(&self, first: usize) -> bool {
        let is_heeded = self.path.state.options.errexit != Some(false) && !self.context.is_tested;
        let last = self.script.commands[first..].last().filter(|_| is_heeded);
        last.is_some_and(|command| is_listed(QUESTIONS, &command.program()))
    }

    fn note_passed(&mut self, index: usize) {
        self.spend(self.path.state.passed.len() / 32);
        let key = passing_key(&self.script.commands[index]);
        Rc::make_mut(&mut self.state().passed).push(key.into());
    }

    /// Without `arguments`, they are unknown.
    /// <https://www.gnu.org/software/bash/manual/html_node/Shell-Functions.html>
    pub fn call(
        &mut self,
        name: &Rc<str>,
        body: &Statement,
        arguments: Option<Rc<[Word]>>,
    ) -> Outcome {
        // A function that calls itself is read once more, with unknown arguments and variables.
        let arguments = match self.running.iter().filter(|running| *running == name).count() {
            0 => arguments,
            1 => None,
            _ => return self.run_anything(&(0..0)),
        };
        let outer = std::mem::replace(&mut self.state().arguments, arguments);

        self.running.push(name.clone());
        let context = Context { loops: 0, may_exec: false, ..self.context };
        let outcome = self.with_locals(|reader| {
            let run = |reader: &mut Self| {
                reader.returning(Construct::Function, context, |reader| reader.run(body))
            };
            reader.undoing(run, |state| state.arguments = outer.clone())
        });
        self.running.pop();
        outcome
    }

    /// Runs something that a `return` ends.
    pub fn returning(
        &mut self,
        construct: Construct,
        context: Context,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let return_is_fatal = self.is_failure_fatal();
        let context = Context { return_is_fatal, is_in_function: true, is_last: true, ..context };

        self.catching(|reader| {
            let mut outcome = reader.with(context, |reader| reader.within(construct, run));
            if let Some(returned) = reader.catch(Jump::Return(true)) {
                reader.join(returned);
                outcome.implies = Default::default();
            }
            if let Some(returned) = reader.catch(Jump::Return(false)) {
                outcome = reader.joined(outcome.failure, returned).into();
            }
            outcome
        })
    }
}

/// Equal for commands that do the same.
pub fn passing_key(command: &Command) -> String {
    command.arguments().iter().map(Word::short_text).collect::<Vec<_>>().join(" ")
}
