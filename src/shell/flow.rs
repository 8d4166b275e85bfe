//! Follows statements in order, and both ways at a test that is not decided.

use std::ops::Range;
use std::rc::Rc;

use super::paths::{Answer, Jump, Outcome};
use super::pattern::matches;
use super::reader::{Context, Reader};
use super::state::Function;
use super::syntax::{Arm, Form, Statement, Written};
use super::{Blocked, Construct, Guard, Reason, Word};
use crate::limits;

/// A long chain of tests keeps only this many of them as guards.
const MOST_GUARDS: usize = 16;

impl Reader<'_> {
    pub fn run(&mut self, statement: &Statement) -> Outcome {
        if self.context.depth >= limits::SHELL_NESTING {
            self.meet_limit();
        }
        if !self.spend(1) {
            return self.succeed();
        }
        if self.path.is_blocked() && !self.is_of_interest {
            return self.succeed();
        }

        self.context.depth += 1;
        let outcome = stacker::maybe_grow(256 << 10, 1 << 20, || self.step(statement));
        self.context.depth -= 1;
        outcome
    }

    fn step(&mut self, statement: &Statement) -> Outcome {
        let first_command = self.script.commands.len();
        let outcome = match &statement.form {
            Form::Command(command) => self.command(command),
            Form::Declaration(declaration) => self.declare(declaration),
            Form::Pipeline(stages) => self.pipeline(stages),
            Form::Subshell(inner) => self.subshell(inner),
            Form::Test(inner) => self.with(self.context.tested(false), |reader| reader.run(inner)),
            Form::Arithmetic(arithmetic) => {
                self.arithmetic(arithmetic);
                let answer = arithmetic.is_true.map_or(Answer::Unknown, |it_is| Some(it_is).into());
                self.answer(answer, &(0..0))
            }
            // `set -e` heeds only the statements above, and what is inside those below.
            _ => return self.compound(statement),
        };

        let is_question = matches!(statement.form, Form::Test(_) | Form::Arithmetic(_))
            || self.is_question(first_command);
        self.heed_errexit(outcome, is_question)
    }

    fn compound(&mut self, statement: &Statement) -> Outcome {
        match &statement.form {
            Form::Sequence(all) => self.sequence(all),
            Form::Group(inner) => self.run(inner),
            Form::Background(inner) => self.start_job(inner),
            Form::Not(inner) => {
                let outcome = self.condition(inner, true);
                self.negate(outcome)
            }
            Form::AndOr { first, is_and, second } => self.and_or(first, *is_and, second),
            Form::Redirected { inner, redirects, at } => self.redirected(inner, redirects, at),
            Form::If(arms, otherwise) => self.choose(arms, otherwise.as_deref()),
            Form::Case { subject, arms } => self.case(subject, arms),
            Form::For { keyword, name, values, body } => {
                self.for_each(keyword, name, values.as_deref(), body)
            }
            Form::Loop { keyword, kind, condition, body } => {
                self.repeat(keyword, *kind, condition, body)
            }
            Form::Function(name, body) => self.define(name, body),
            Form::Unreadable(bytes, error) => {
                self.spend_on_bytes(bytes.len());
                self.leave_unread(Reason::Syntax, Word::of(bytes));
                if let Some(error) = error {
                    self.note_syntax_error(error);
                }
                self.run_anything(&Word::of(bytes).at)
            }
            _ => self.succeed(),
        }
    }

    fn sequence(&mut self, all: &[Statement]) -> Outcome {
        let Some((last, earlier)) = all.split_last() else { return self.succeed() };

        let context = Context { is_list_tested: self.context.is_tested, ..self.context };
        for statement in earlier {
            let context = Context { is_handled: false, ..context.before_others() };
            let outcome = self.with(context, |reader| reader.run(statement));
            self.join(outcome.failure);
        }
        self.with(context, |reader| reader.run(last))
    }

    /// <https://www.gnu.org/software/bash/manual/html_node/The-Set-Builtin.html>
    fn heed_errexit(&mut self, mut outcome: Outcome, is_question: bool) -> Outcome {
        let errexit = outcome.failure.state.options.errexit;
        if errexit == Some(false) || self.context.is_tested || outcome.failure.is_blocked() {
            return outcome;
        }

        std::mem::swap(&mut self.path, &mut outcome.failure);
        if is_question {
            self.leave_loops(Jump::Exit(false), usize::MAX);
        }
        let failed = match errexit {
            Some(_) => self.leave(Blocked::Test, &(0..0)),
            None => self.split(None),
        };
        std::mem::swap(&mut self.path, &mut outcome.failure);

        // A job that fails at its work is as much a failed run as a script that does.
        if self.context.is_background && !is_question {
            self.drop_path(failed);
        } else {
            self.exit(failed, false);
        }
        outcome
    }

    fn condition(&mut self, statement: &Statement, is_handled: bool) -> Outcome {
        self.with(self.context.tested(is_handled), |reader| {
            reader.within(Construct::Condition, |reader| reader.run(statement))
        })
    }

    /// Runs what some tests lead to.
    pub fn branch(&mut self, guards: Vec<Guard>, body: &Statement) -> Outcome {
        self.spend(guards.len());
        self.within(Construct::Branch(guards), |reader| reader.run(body))
    }

    fn and_or(&mut self, first: &Statement, is_and: bool, second: &Statement) -> Outcome {
        let Outcome { failure, mut implies } = self.condition(first, !is_and);
        let mut guards = std::mem::take(&mut implies[usize::from(is_and)]);

        let skipping = if is_and { failure } else { std::mem::replace(&mut self.path, failure) };
        let mut outcome = self.branch(guards.clone(), second);

        guards.append(&mut outcome.implies[usize::from(is_and)]);
        guards.truncate(MOST_GUARDS);
        if is_and {
            let failure = self.joined(skipping, outcome.failure);
            return Outcome { failure, implies: [Vec::new(), guards] };
        }
        self.join(skipping);
        Outcome { failure: outcome.failure, implies: [guards, Vec::new()] }
    }

    fn choose(
        &mut self,
        arms: &[(Statement, Statement)],
        otherwise: Option<&Statement>,
    ) -> Outcome {
        let mut ends = Vec::new();
        let mut failed: Vec<Guard> = Vec::new();
        for (condition, body) in arms {
            let test = match failed.is_empty() {
                true => self.condition(condition, true),
                false => self.within(Construct::Branch(failed.clone()), |reader| {
                    reader.condition(condition, true)
                }),
            };
            let [if_failed, if_succeeded] = test.implies;

            let failure = self.branch([&failed[..], &if_succeeded].concat(), body).failure;
            ends.push((std::mem::replace(&mut self.path, test.failure), failure));

            failed.extend(if_failed);
            failed.truncate(MOST_GUARDS);
        }

        let last = match otherwise {
            Some(body) => self.branch(failed, body),
            None => self.succeed(),
        };
        self.join_ends(last, ends)
    }

    fn case(&mut self, subject: &Written, arms: &[Arm]) -> Outcome {
        let text = self.within(Construct::Condition, |reader| reader.unsplit(subject));
        // In an arm, `$?` may still be the status of the command before the `case`.
        let status = self.path.status.filter(|succeeded| *succeeded);

        let mut ends = Vec::new();
        let mut falling = None;
        for arm in arms {
            let mut is_taken = Some(false);
            for pattern in &arm.patterns {
                let pattern = self.pattern(pattern);
                let is_affordable = self.spend_on_bytes(pattern.len() * text.len());
                let is_match = if is_affordable { matches(&pattern, &text) } else { None };
                is_taken = super::conditions::any([is_taken, is_match].into_iter());
            }

            let rest = self.answer(is_taken.into(), &subject.at).failure;
            self.path.status = status;
            if let Some(earlier) = falling.take() {
                self.join(earlier);
            }
            let outcome = self.branch(Vec::new(), &arm.body);

            // What follows `;&` or `;;&` is rare, so it is only taken to be any of the later arms.
            if arm.goes_on {
                self.join(outcome.failure);
                falling = Some(self.split(None));
                self.join(rest);
            } else {
                ends.push((std::mem::replace(&mut self.path, rest), outcome.failure));
            }
        }

        if let Some(earlier) = falling {
            self.join(earlier);
        }
        let answer = if arms.iter().any(|arm| arm.goes_on) { Answer::Unknown } else { Answer::Yes };
        let last = self.answer(answer, &subject.at);
        self.join_ends(last, ends)
    }

    fn define(&mut self, name: &Rc<str>, body: &Rc<Statement>) -> Outcome {
        self.spend(self.path.state.functions.len() / 8);
        if self.is_of_interest && !self.path.is_blocked() {
            self.idle_functions.insert(name.clone(), body.clone());
        }

        let functions = Rc::make_mut(&mut self.state().functions);
        let is_exported = functions.get(name).is_some_and(|old| old.is_exported);
        functions.insert(name.clone(), Function { bodies: vec![Some(body.clone())], is_exported });
        self.succeed()
    }

    /// Text that we do not have runs in this shell. It may change anything, or end the shell.
    pub fn run_anything(&mut self, at: &Range<usize>) -> Outcome {
        self.forget_variables(|name, _| name == "HOME");
        self.has_stopping_job |= self.path.is_live();

        let state = self.state();
        state.options.errexit = None;
        state.files = Rc::default();
        state.input = None;
        state.endless_jobs.clear();
        state.descriptors = Rc::default();

        self.may_exit();
        self.answer(Answer::Unknown, at)
    }

    /// Something here may end the shell, in a way that is no failure.
    pub fn may_exit(&mut self) {
        self.leave_loops(Jump::Exit(true), usize::MAX);
        let exited = self.split(None);
        self.exit(exited, true);
    }
}
