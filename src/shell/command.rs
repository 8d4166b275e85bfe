//! One command: its words, its redirections, and what running it does to the shell.

use std::ops::Range;
use std::rc::Rc;

use super::reader::{Jump, Reader};
use super::source::Byte;
use super::status::{Status, succeeds};
use super::syntax::Simple;
use super::wrappers::wrapper_words;
use super::{Certainty, Command, Construct, LostTrap, Redirection, Sink, Word};

impl Reader<'_> {
    pub fn command(&mut self, command: &Simple) -> Status {
        let (mut words, has_empty_expansion) = self.words_of(command);
        let wrappers: Vec<Word> = words.drain(..wrapper_words(&words)).collect();
        let is_exec = wrappers.first().is_some_and(|first| first.is("exec"));
        let is_replaced = is_exec && words.first().is_some_and(Word::is_known);
        let keeps_sinks = is_exec && words.is_empty();

        let outer_sinks = self.process.sinks.clone();
        let opened = self.open(&command.redirects);
        let hidden = self.process.hidden.len();
        command.assignments.iter().for_each(|assignment| self.assignment(assignment));

        let function = words.first().map(Word::text).filter(|it| self.functions.contains_key(it));
        let status = match function {
            Some(name) if wrappers.is_empty() => {
                if !opened.files.is_empty() {
                    self.record(Vec::new(), Vec::new(), opened.files, command.at.clone());
                }
                let arguments = Some(words[1..].into());
                self.with_input(opened.input, |reader| reader.call_function(&name, arguments))
            }
            _ => {
                let index = self.record(words.clone(), wrappers, opened.files, command.at.clone());
                self.script.commands[index].has_empty_expansion = has_empty_expansion;
                let succeeds = self.with_input(opened.input, |it| it.execute(&words, index));
                Status::of_command(index, succeeds)
            }
        };

        if !command.assignments.is_empty() {
            self.unhide(hidden);
        }
        if !keeps_sinks || self.certainty() == Certainty::Possible {
            self.process.sinks = outer_sinks;
        }
        if is_replaced && self.certainty() == Certainty::Sure {
            self.lose_traps(LostTrap::Exec);
        }
        status
    }

    /// The expanded words of a command, and whether an expansion among them came to nothing.
    fn words_of(&mut self, command: &Simple) -> (Vec<Word>, bool) {
        let mut words = Vec::with_capacity(command.words.len());
        let mut has_empty_expansion = false;

        for written in &command.words {
            let first = words.len();
            if command.is_unsplit {
                words.push(Word::new(self.unsplit(written), written.at.clone()));
            } else {
                words.extend(self.fields(std::slice::from_ref(written)));
            }
            has_empty_expansion |=
                !written.is_literal() && words[first..].iter().all(|word| word.is(""));
        }
        (words, has_empty_expansion)
    }

    /// Adds a command to the script, and returns its index.
    pub fn record(
        &mut self,
        words: Vec<Word>,
        wrappers: Vec<Word>,
        redirections: Vec<Redirection>,
        at: Range<usize>,
    ) -> usize {
        let [stdout, stderr] = self.process.sinks.clone();
        let command = Command {
            words,
            wrappers,
            redirections,
            stdout,
            stderr,
            directory: self.directory(at.start),
            certainty: self.certainty(),
            stops_on_failure: self.process.exits_on_error && !self.process.is_tested,
            is_strict: self.process.exits_on_error,
            is_followed: false,
            has_empty_expansion: false,
            at,
            scope: self.scope,
        };
        self.script.commands.push(command);
        self.script.commands.len() - 1
    }

    /// Returns whether the command succeeds.
    fn execute(&mut self, words: &[Word], index: usize) -> Option<bool> {
        let (first, arguments) = words.split_first()?;
        if (self.assumptions.succeeds)(words) {
            return Some(true);
        }

        let program = first.program();
        if let Some(succeeds) = self.builtin(&program, arguments, index) {
            return succeeds;
        }
        if let Some(succeeds) = self.nested(&program, words, index) {
            return succeeds;
        }

        let is_shown = matches!(self.process.sinks[0], Sink::Inherited);
        match self.output(&program, arguments, first.at.start) {
            Some(text) => self.print(&text),
            None if is_shown && program == "printf" => {}
            None => {
                self.print(&[Byte::unknown(first.at.start)]);
                arguments.iter().for_each(|argument| self.hand_over(&argument.bytes));
            }
        }
        succeeds(&program, arguments, &self.assumptions)
    }

    /// Without `arguments`, they are unknown.
    pub fn call_function(&mut self, name: &str, arguments: Option<Rc<[Word]>>) -> Status {
        let Some(body) = self.functions.get(name).cloned() else { return Status::unknown() };
        self.called.insert(name.into());

        // A function that calls itself is read once more, with unknown arguments.
        let arguments = match self.running.iter().filter(|running| *running == name).count() {
            0 => arguments,
            1 => None,
            _ => return Status::unknown(),
        };

        let outer_arguments = std::mem::replace(&mut self.process.arguments, arguments);
        let branches = std::mem::replace(&mut self.process.branches_at_call, self.branches.len());
        let hidden = self.process.hidden.len();
        self.running.push(name.into());

        let status = self.returning(Construct::Function, |reader| reader.run(&body));

        self.running.pop();
        self.unhide(hidden);
        self.process.arguments = outer_arguments;
        self.process.branches_at_call = branches;
        status
    }

    /// Runs something that a `return` ends.
    pub fn returning(&mut self, it: Construct, run: impl FnOnce(&mut Self) -> Status) -> Status {
        let before = self.process.goes_on[Jump::Return as usize];
        let returns = self.returns;

        let status = self.within(it, run);

        self.process.goes_on[Jump::Return as usize] = before;
        if std::mem::replace(&mut self.returns, returns) > returns {
            Status::unknown()
        } else {
            status
        }
    }
}
