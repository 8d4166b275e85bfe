//! Follows statements in order, keeping track of how sure we are that each runs.

use super::pattern::matches;
use super::reader::Reader;
use super::source::Byte;
use super::status::{Status, any, certainty_of};
use super::syntax::{Statement, Written};
use super::{Certainty, Construct, Reason, Word};
use crate::limits;

/// A long chain of `elif`s keeps only this many of the tests that have failed.
const MOST_GUARDS: usize = 16;

impl Reader<'_> {
    pub fn run(&mut self, statement: &Statement) -> Status {
        if self.depth >= limits::SHELL_NESTING {
            self.meet_limit();
            return Status::unknown();
        }
        if !self.spend(1) {
            return Status::unknown();
        }

        self.depth += 1;
        let status = stacker::maybe_grow(256 << 10, 1 << 20, || self.step(statement));
        self.depth -= 1;
        status
    }

    fn step(&mut self, statement: &Statement) -> Status {
        match statement {
            Statement::Command(command) => return self.command(command),
            Statement::Sequence(all) => {
                return all.iter().fold(Status::success(), |_, statement| self.run(statement));
            }
            Statement::Group(inner) => return self.run(inner),
            Statement::Subshell(inner) => {
                return self.fork(Construct::Subshell, |reader| reader.run(inner));
            }
            Statement::Background(inner) => {
                self.fork(Construct::Background, |reader| reader.run(inner));
                return Status::success();
            }
            Statement::Pipeline(stages) => return self.pipeline(stages),
            Statement::Not(inner) => return self.condition(inner).negated(),
            Statement::Either { first, is_and, second } => {
                let first = self.condition(first);
                let (certainty, guards) = (first.certainty_of(*is_and), first.guards(*is_and));
                let second = self.branch(certainty, guards, |reader| reader.run(second));
                return first.followed_by(*is_and, second);
            }
            Statement::Redirected { inner, redirects, at } => {
                return self.redirected(inner, redirects, at);
            }
            Statement::Assignment(assignment) => self.assignment(assignment),
            Statement::If(arms) => self.choose(arms),
            Statement::Case { subject, arms } => self.case(subject, arms),
            Statement::For { at, name, values, body } => self.for_each(at, name, values, body),
            Statement::Loop { at, kind, condition, body } => {
                self.repeat(at, *kind, condition, body)
            }
            Statement::Function(name, body) => {
                _ = self.functions.insert(name.clone(), body.clone())
            }
            Statement::Words(words) => _ = self.fields(words),
            Statement::Arithmetic(names) => names.iter().for_each(|name| self.forget(name, 0)),
            Statement::Unreadable(bytes) => {
                self.spend_on_bytes(bytes.len());
                self.leave_unread(Reason::Syntax, Word::of(bytes));
            }
        }
        Status::unknown()
    }

    fn condition(&mut self, statement: &Statement) -> Status {
        self.tested(Construct::Condition, |reader| reader.run(statement))
    }

    fn pipeline(&mut self, stages: &[Statement]) -> Status {
        let Some((last, earlier)) = stages.split_last() else { return Status::success() };

        let mut piped = None;
        for stage in earlier {
            let run = |reader: &mut Self| {
                reader.process.is_tested |= !reader.process.pipes_fail;
                reader.run(stage)
            };
            let construct = Construct::Stage { is_last: false };
            piped = Some(self.with_input(piped, |reader| reader.capture(construct, run)));
        }

        let construct = Construct::Stage { is_last: true };
        self.with_input(piped, |reader| reader.fork(construct, |reader| reader.run(last)))
    }

    fn choose(&mut self, arms: &[(Statement, Statement)]) {
        let mut reached = Certainty::Sure;
        let mut failed = Vec::new();
        for (condition, body) in arms {
            let status = self.branch(reached, failed.clone(), |reader| reader.condition(condition));

            let guards = [failed.clone(), status.guards(true)].concat();
            self.branch(reached.max(status.certainty_of(true)), guards, |reader| reader.run(body));

            reached = reached.max(status.certainty_of(false));
            failed.extend(status.guards(false));
            failed.truncate(MOST_GUARDS);
        }
    }

    fn case(&mut self, subject: &[Written], arms: &[(Vec<Written>, Statement)]) {
        let subject: Vec<Byte> = subject.iter().flat_map(|word| self.unsplit(word)).collect();

        let mut reached = Certainty::Sure;
        for (patterns, body) in arms {
            let outcomes = patterns.iter().map(|pattern| {
                let pattern = self.unsplit(pattern);
                if self.spend_on_bytes(subject.len()) { matches(&pattern, &subject) } else { None }
            });
            let is_taken = if patterns.is_empty() { None } else { any(outcomes) };

            self.branch(reached.max(certainty_of(is_taken)), Vec::new(), |reader| reader.run(body));
            reached = reached.max(certainty_of(is_taken.map(|is_taken| !is_taken)));
        }
    }
}
