//! Redirections, and the text that flows through pipes and substitutions.

use std::ops::Range;
use std::rc::Rc;

use super::flags::is_listed;
use super::paths::{Answer, Outcome};
use super::programs::LOGGERS;
use super::reader::{Context, Reader};
use super::source::Byte;
use super::state::{DESCRIPTORS, Descriptor, FileKey, Sink};
use super::syntax::{Part, Redirect, Statement, Written};
use super::{Access, Construct, Dialect, Redirection, Word};

/// What a command's redirections come to.
#[derive(Default)]
pub struct Opened {
    pub files: Vec<Redirection>,
    pub input: Option<Vec<Byte>>,
    /// One of them copies a descriptor that may be closed.
    pub may_fail: bool,
}

impl Reader<'_> {
    /// Runs something under redirections, and gives it the files that they open.
    pub fn with_redirects(
        &mut self,
        redirects: &[Redirect],
        run: impl FnOnce(&mut Self, Vec<Redirection>) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return run(self, Vec::new());
        }

        let outer = self.path.state.descriptors.clone();
        let Opened { files, input, may_fail } = self.open(redirects);
        let inner = self.path.state.descriptors.clone();

        // What `exec` changes meanwhile lasts, unless it is one of these.
        let is_changed = |index: &usize| !outer[*index].is_like(&inner[*index]);
        let changed: Vec<usize> = (0..DESCRIPTORS).filter(is_changed).collect();
        self.undoing(
            |reader| {
                let failed = may_fail.then(|| reader.answer(Answer::Unknown, &(0..0)).failure);
                let outcome = reader.with_input(input, |reader| run(reader, files));
                match failed {
                    Some(failed) => reader.joined(outcome.failure, failed).into(),
                    None => outcome,
                }
            },
            |state| match Rc::ptr_eq(&state.descriptors, &inner) {
                true => state.descriptors = outer.clone(),
                false => {
                    for index in &changed {
                        Rc::make_mut(&mut state.descriptors)[*index] = outer[*index].clone();
                    }
                }
            },
        )
    }

    /// A group, a loop or the like, with its redirections.
    pub fn redirected(
        &mut self,
        inner: &Statement,
        all: &[Redirect],
        at: &Range<usize>,
    ) -> Outcome {
        self.with_redirects(all, |reader, files| {
            reader.note_redirections(files, at);
            reader.run(inner)
        })
    }

    /// Applies redirections to the shell. We take each file to open.
    pub fn open(&mut self, redirects: &[Redirect]) -> Opened {
        let mut opened = Opened::default();
        for redirect in redirects {
            self.spend(2);
            match redirect {
                Redirect::Input(text) => opened.input = Some(self.unsplit(text)),
                Redirect::File { access, descriptor, target } => {
                    self.open_file(*access, *descriptor, target, &mut opened);
                }
                Redirect::Copy { descriptor, from: written } => {
                    let from = self.one_field(written);
                    let copy = match from.short_text().parse::<usize>() {
                        Ok(from) => {
                            let copy = &self.path.state.descriptors[from.min(DESCRIPTORS - 1)];
                            opened.may_fail |= copy.may_be_closed;
                            copy.clone()
                        }
                        Err(_) if from.is("-") => Descriptor {
                            sink: Sink::File,
                            may_be_closed: true,
                            ..Descriptor::default()
                        },
                        Err(_) if *descriptor != 1 => Descriptor::default(),
                        // For bash, `>&FILE` is `&>FILE`.
                        Err(_) => {
                            let both = if from.is_known() {
                                self.open_for_writing(&from, Access::Write)
                            } else {
                                Descriptor::default()
                            };
                            self.set_descriptor(2, both.clone());
                            opened.files.extend(
                                from.is_known()
                                    .then_some(Redirection { kind: Access::Write, target: from }),
                            );
                            both
                        }
                    };
                    if *descriptor == 0 {
                        opened.input = Some(vec![Byte::unknown(written.at.start)]);
                    }
                    self.set_descriptor(*descriptor, copy);
                }
            }
        }
        opened
    }

    fn open_file(
        &mut self,
        access: Access,
        descriptor: usize,
        written: &Written,
        opened: &mut Opened,
    ) {
        let first = self.script.commands.len();
        let target = self.one_field(written);

        let new = match (access, &written.parts[..]) {
            (Access::Read, _) => Descriptor::default(),
            // The `tee` of `> >(tee log)` keeps the output open for as long as it has input.
            (_, [Part::Process { .. }]) => {
                let last = self.script.commands[first..].last();
                let holds_output = last
                    .is_some_and(|last| last.holds_output && is_listed(LOGGERS, &last.program()));
                Descriptor { sink: Sink::Pipe, holds_output, ..Descriptor::default() }
            }
            _ => self.open_for_writing(&target, access),
        };
        self.set_descriptor(descriptor, new);

        if access == Access::Read && descriptor == 0 {
            let unknown = || vec![Byte::unknown(target.at.start)];
            opened.input = Some(self.file_to_read(&target).unwrap_or_else(unknown));
        }
        opened.files.push(Redirection { kind: access, target });
    }

    fn set_descriptor(&mut self, number: usize, descriptor: Descriptor) {
        Rc::make_mut(&mut self.state().descriptors)[number.min(DESCRIPTORS - 1)] = descriptor;
    }

    /// Runs a statement in a process of its own, and puts what it prints into `text`.
    pub fn capture(
        &mut self,
        text: &mut Vec<Byte>,
        construct: Construct,
        context: Context,
        inner: &Statement,
    ) -> Outcome {
        let first = self.script.commands.len();
        let pipe: FileKey = format!("|{}", self.next_number()).into();
        let had_staying_job = std::mem::take(&mut self.has_staying_job);
        let is_substitution = matches!(construct, Construct::Substitution);

        let mut outcome = self.fork(construct, context, |reader| {
            reader.set_file(&pipe, Some(Rc::default()));
            reader.set_descriptor(
                1,
                Descriptor { sink: Sink::Pipe, file: Some(pipe.clone()), ..Descriptor::default() },
            );

            // Whether `$(...)` inherits `set -e` depends on the shell and its options.
            if is_substitution && reader.path.state.options.errexit == Some(true) {
                reader.state().options.errexit = None;
            }
            reader.run(inner)
        });

        // A job that it leaves may keep the pipe open, and its reader waiting.
        if self.has_staying_job {
            self.may_stay();
        }
        self.has_staying_job |= had_staying_job;

        // Only what it prints on every path is known.
        let ends = [&self.path, &outcome.failure];
        let best = ends.iter().map(|end| end.rank()).max();
        let mut printed = ends
            .iter()
            .filter(|end| Some(end.rank()) == best)
            .map(|end| end.state.files.get(&pipe));
        let known = printed
            .next()
            .flatten()
            .filter(|first| printed.all(|other| other == Some(*first)))
            .cloned();

        match known.filter(|known| self.spend_on_bytes(known.len())) {
            Some(known) => {
                self.unrun.remove(&pipe);
                text.extend(known.iter());
            }
            None => text.push(Byte::unknown(
                self.script.commands.get(first).map_or(0, |first| first.at.start),
            )),
        }
        self.change_both(&mut outcome, |state| _ = Rc::make_mut(&mut state.files).remove(&pipe));
        outcome
    }

    /// `$(...)`
    pub fn substitute(&mut self, inner: &Statement) -> Vec<Byte> {
        self.substitutions += 1;
        let status = self.path.status;

        // Its reader may stop reading, and its status is mostly dropped.
        let is_held =
            self.context.is_held || (self.context.is_background && self.path.state.holds_output());
        let context = Context {
            exit_is_fatal: false,
            may_be_ended: true,
            is_handled: false,
            is_held,
            ..self.child_context()
        };

        let mut text = Vec::new();
        let outcome = self.capture(&mut text, Construct::Substitution, context, inner);
        self.join(outcome.failure);
        self.path.status = status.filter(|_| self.context.dialect != Dialect::Bash);
        text
    }

    /// `<(...)` or `>(...)`. Returns the name of the file that stands for it.
    pub fn substitute_process(
        &mut self,
        inner: &Statement,
        is_input: bool,
        at: &Range<usize>,
    ) -> Vec<Byte> {
        let name = Word::new([Byte::unknown(at.start)], at.clone());
        if is_input {
            let text = self.substitute(inner);
            let key = self.file_key(&name);
            self.set_file(&key, Some(Rc::new(text)));
        } else {
            let context =
                Context { exit_is_fatal: false, may_be_ended: true, ..self.child_context() };
            let outcome = self.fork(Construct::Substitution, context, |reader| reader.run(inner));
            self.join(outcome.failure);
        }
        name.bytes.to_vec()
    }

    pub fn print(&mut self, text: &[Byte]) {
        let output = self.path.state.descriptors[1].clone();
        self.write(&output, text);
    }

    /// Runs something with text as its standard input. Without any, it keeps the present one.
    pub fn with_input(
        &mut self,
        text: Option<Vec<Byte>>,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let Some(text) = text.map(Rc::<[Byte]>::from) else { return run(self) };
        let outer = self.state().input.replace((text.clone(), 0));
        let (inputs_read, before) = (self.inputs_read, self.path.doubted());

        let outcome = self.undoing(run, |state| state.input = outer.clone());

        // No command that we know has read it, so any of the others may have run it.
        if self.inputs_read == inputs_read {
            self.hand_over_on(&before, &text);
        }
        outcome
    }

    /// The rest of standard input, if it is text that the script made.
    pub fn take_input(&mut self) -> Option<Vec<Byte>> {
        let (text, position) = self.path.state.input.clone()?;
        self.inputs_read += 1;
        self.state().input = Some((text.clone(), text.len()));
        self.spend_on_bytes(text.len() - position).then(|| text[position..].to_vec())
    }

    /// The next line of standard input, with its line break if it has one.
    pub fn take_line(&mut self) -> Option<Vec<Byte>> {
        let (text, position) = self.path.state.input.clone()?;
        let rest = &text[position..];
        let line = rest.split_inclusive(|byte| byte.is(b'\n')).next().unwrap_or_default();
        self.inputs_read += 1;

        // What is unknown may be any number of lines.
        let is_known = line.iter().all(|byte| byte.is_known());
        self.state().input = is_known.then(|| (text.clone(), position + line.len()));
        self.spend_on_bytes(line.len()).then(|| line.to_vec())
    }
}
