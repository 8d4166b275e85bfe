//! Processes: subshells, pipelines and jobs, and how each of them ends or stays.

use std::ops::Range;
use std::rc::Rc;

use super::flags::is_listed;
use super::paths::{Answer, Jump, Outcome, Path, Reach};
use super::programs::LOGGERS;
use super::reader::{Context, Reader};
use super::source::Kind;
use super::state::State;
use super::syntax::{Form, Statement};
use super::{Blocked, Cause, Construct, Dialect, Endless, Word};

impl Reader<'_> {
    /// The context of a process that this shell starts, and waits for.
    pub fn child_context(&self) -> Context {
        Context {
            exit_is_fatal: self.is_failure_fatal(),
            is_last: true,
            may_exec: true,
            is_held: self.is_held(),
            is_in_function: false,
            loops: 0,
            least_rank: self.path.rank(),
            ..self.context
        }
    }

    /// Whether a shell of the current job keeps the script's output open while its next command
    /// runs. A shell that has nothing more to do may `exec` that command instead.
    pub fn is_held(&self) -> bool {
        let Context { is_held, is_background, may_exec, .. } = self.context;
        is_held || (is_background && !may_exec && self.path.state.holds_output())
    }

    pub fn subshell(&mut self, inner: &Statement) -> Outcome {
        self.fork(Construct::Subshell, self.child_context(), |reader| reader.run(inner))
    }

    /// Runs something in a process of its own, and waits for it.
    /// <https://www.gnu.org/software/bash/manual/html_node/Command-Execution-Environment.html>
    pub fn fork(
        &mut self,
        construct: Construct,
        context: Context,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let parent = self.path.state.clone();
        if !parent.exit_traps.is_empty() || !parent.endless_jobs.is_empty() {
            self.state().exit_traps.clear();
            self.state().endless_jobs.clear();
        }

        let mut outcome = self.catching(|reader| {
            reader.with(context, |reader| {
                reader.within(construct, |reader| {
                    let outcome = run(reader);
                    reader.end_process(outcome)
                })
            })
        });

        let is_shared = Rc::ptr_eq(&self.path.state, &outcome.failure.state);
        self.path.state = after_child(&parent, &self.path.state);
        outcome.failure.state = match is_shared {
            true => self.path.state.clone(),
            false => after_child(&parent, &outcome.failure.state),
        };
        outcome
    }

    /// Gathers the paths on which the process ends, and runs its `EXIT` trap on them.
    pub fn end_process(&mut self, mut outcome: Outcome) -> Outcome {
        // A `return` in a subshell of a function ends that subshell.
        for jump in [Jump::Exit(true), Jump::Return(true), Jump::Exit(false), Jump::Return(false)] {
            let Some(path) = self.catch(jump) else { continue };
            outcome.implies = Default::default();
            match jump {
                Jump::Exit(true) | Jump::Return(true) => self.join(path),
                _ => outcome.failure = self.joined(outcome.failure, path),
            }
        }
        self.run_exit_traps(outcome)
    }

    pub fn exit(&mut self, mut path: Path, succeeds: bool) {
        path.status = Some(succeeds);
        if !succeeds && self.context.exit_is_fatal {
            self.drop_path(path);
        } else {
            self.jump(Jump::Exit(succeeds), path);
        }
    }

    /// The current path never ends, unless something ends it from outside.
    pub fn stay(&mut self, cause: Cause, at: &Range<usize>) {
        if self.context.may_be_ended || self.has_stopping_job {
            self.may_stay();

            // Its process is then killed, which is a failure that someone may well expect.
            let killed = Path { status: Some(false), ..self.leave(Blocked::Stay, at) };
            return self.jump(Jump::Exit(false), killed);
        }

        if self.path.is_live() {
            self.stay.get_or_insert(Endless { cause, at: at.clone() });
        }
        let staying = self.leave(Blocked::Stay, at);
        self.jump(Jump::Stay, staying);
    }

    /// The current path may never end, so nothing after it is sure.
    pub fn may_stay(&mut self) {
        if !self.context.is_timed {
            let staying = self.split(None);
            self.jump(Jump::Stay, staying);
        }
    }

    /// <https://www.gnu.org/software/bash/manual/html_node/Pipelines.html>
    pub fn pipeline(&mut self, stages: &[Statement]) -> Outcome {
        let Some((last, earlier)) = stages.split_last() else { return self.succeed() };
        let pipefail = self.path.state.options.pipefail;

        let context = self.child_context();
        let is_logger = |stage: &Statement| match &stage.form {
            Form::Command(command) => command.name().is_some_and(|name| is_listed(LOGGERS, &name)),
            _ => false,
        };
        let first_logger =
            stages.iter().rposition(|stage| !is_logger(stage)).map_or(0, |at| at + 1);

        let mut piped = None;
        let mut may_fail = false;
        let mut staying = Vec::new();
        for (index, stage) in earlier.iter().enumerate() {
            // A stage ends when the next one stops reading, and may end with its own input.
            let may_be_ended = context.may_be_ended || index + 1 < first_logger || index > 0;
            let exit_is_fatal = context.exit_is_fatal && pipefail == Some(true);
            let context = Context { may_be_ended, exit_is_fatal, is_handled: false, ..context };

            let mut text = Vec::new();
            let outcome = self.with_input(piped.take(), |reader| {
                reader.capture(&mut text, Construct::Stage { is_last: false }, context, stage)
            });
            may_fail |= outcome.failure.is_live() && pipefail != Some(false);
            self.join(outcome.failure);
            piped = Some(text);

            // The stages run side by side, so the next one starts even if this one stays or fails.
            if self.path.rank() < context.least_rank {
                staying.push(self.path.clone());
                self.path = match self.catch(Jump::Stay) {
                    Some(stayed) => stayed,
                    None => Path { reach: Reach::Doubted, ..self.path.clone() },
                };
            }
        }

        let context = Context { may_be_ended: true, least_rank: self.path.rank(), ..context };
        let mut outcome = self.with_input(piped, |reader| {
            reader.fork(Construct::Stage { is_last: true }, context, |reader| reader.run(last))
        });

        if let Some(blocked) = staying.pop() {
            self.join(outcome.failure);
            let stayed = std::mem::replace(&mut self.path, blocked);
            self.jump(Jump::Stay, stayed);
            return self.succeed();
        }
        if may_fail {
            let failed = self.answer(Answer::Unknown, &(0..0)).failure;
            outcome.failure = self.joined(outcome.failure, failed);
            outcome.implies[0].clear();
        }
        outcome
    }

    pub fn start_job(&mut self, job: &Statement) -> Outcome {
        // bash stays around a list or a group, though it gives way to a lone command.
        let inner = if let Form::Redirected { inner, .. } = &job.form { inner } else { job };
        let may_exec = self.context.dialect != Dialect::Bash
            || matches!(inner.form, Form::Command(_) | Form::Subshell(_) | Form::Pipeline(_));

        let first = self.script.commands.len();
        let context = Context { may_exec, ..self.child_context() };
        let is_endless = self.in_background(context, |reader| reader.run(job));

        let place = self.script.commands.get(first).map(|command| command.at.start);
        let state = self.state();
        state.last_job = place;

        // One line can start many jobs, and then its place does not say which `$!` means.
        if !is_endless {
            state.endless_jobs.retain(|job| Some(*job) != place);
        } else if let Some(place) = place.filter(|place| !state.endless_jobs.contains(place)) {
            state.endless_jobs.push(place);
        }
        self.succeed()
    }

    /// Runs something that this shell does not wait for. Returns whether it surely never ends.
    pub fn in_background(
        &mut self,
        context: Context,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> bool {
        let (before, live) = (self.path.clone(), self.live.clone());
        let outer = (std::mem::take(&mut self.jumps), self.stay.take());
        self.spend(live.len() / 8);

        let context = Context {
            is_background: true,
            is_held: false,
            exit_is_fatal: false,
            is_handled: false,
            ..context
        };
        let outcome = self.fork(Construct::Background, context, |reader| {
            reader.state().input = None;
            run(reader)
        });
        self.join(outcome.failure);

        let stayed = self.catch(Jump::Stay);
        let may_stay = stayed.as_ref().is_some_and(Path::is_live);
        let is_endless = may_stay && !self.path.is_live() && self.stay.is_some();
        self.has_staying_job |= may_stay;
        if let Some(stayed) = stayed {
            self.join(stayed);
        }

        // What the job writes may or may not be there yet.
        let after = std::mem::replace(&mut self.path, before);
        self.live = live;
        (self.jumps, self.stay) = outer;
        self.state().join_files(&after.state);
        self.state().fresh_file = None;
        if after.is_live() {
            self.state().passed = after.state.passed.clone();
        }
        is_endless
    }

    /// <https://www.gnu.org/software/bash/manual/html_node/Job-Control-Builtins.html>
    pub fn wait(&mut self, arguments: &[Word], at: &Range<usize>) -> Outcome {
        if self.has_stopping_job {
            self.state().endless_jobs.clear();
        }
        let jobs = &self.path.state.endless_jobs;
        let names_endless_job = |word: &Word| match &word.bytes[..] {
            [only] => {
                only.kind == Kind::Unknown
                    && only.value == b'!'
                    && jobs.contains(&(only.at as usize))
            }
            _ => false,
        };

        let has_flags = arguments.iter().any(|word| word.starts_with("-"));
        if (arguments.is_empty() && !jobs.is_empty())
            || (!has_flags && arguments.iter().any(names_endless_job))
        {
            self.stay(Cause::WaitsForJob, at);
        } else if self.has_staying_job {
            self.may_stay();
        }
        self.answer(if arguments.is_empty() { Answer::Yes } else { Answer::Unknown }, at)
    }
}

/// A process changes nothing of its parent's but files, the input that they share, and what has run.
fn after_child(parent: &Rc<State>, child: &Rc<State>) -> Rc<State> {
    if Rc::ptr_eq(parent, child) {
        return parent.clone();
    }
    let (files, passed) = (child.files.clone(), child.passed.clone());
    let input = child.input.clone().filter(|_| parent.input.is_some());
    let fresh_file = child.fresh_file.clone();
    Rc::new(State { files, fresh_file, passed, input, ..State::clone(parent) })
}
