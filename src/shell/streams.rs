//! Redirections, and the text that flows through pipes and into files.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::reader::{Branch, Reader};
use super::source::{Byte, Kind};
use super::status::Status;
use super::syntax::{Part, Redirect, Statement};
use super::{Access, Construct, Redirection, Sink, Word};

pub type FileKey = Vec<(u8, u32)>;

#[derive(Default)]
pub struct Streams {
    input: Option<Input>,
    /// What has been printed into each pipe or substitution that is open, innermost last.
    pipes: Vec<Content>,
    /// What the script has written, by the name that it used.
    files: FxHashMap<FileKey, Content>,
    /// How many times `read` has been given known text.
    pub lines_read: usize,
}

/// Standard input, where it is text that the script made.
struct Input {
    text: Rc<[Byte]>,
    /// Where the part starts that has not been read.
    position: usize,
    branch: Option<Branch>,
}

struct Content {
    text: Vec<Byte>,
    /// The branch in which it was opened. What a deeper one adds may or may not be there.
    branch: Option<Branch>,
}

/// What a command's redirections come to.
#[derive(Default)]
pub struct Opened {
    pub files: Vec<Redirection>,
    pub input: Option<Vec<Byte>>,
}

/// Equal names are one file. Unknown values are equal if they come from one place, and holes are
/// taken to be equal.
fn key(name: &[Byte]) -> FileKey {
    let name = match name {
        [dot, slash, rest @ ..] if dot.is(b'.') && slash.is(b'/') => rest,
        _ => name,
    };
    let identity = |byte: &Byte| if byte.kind == Kind::Unknown { byte.at + 1 } else { 0 };
    name.iter().map(|byte| (byte.value, identity(byte))).collect()
}

impl Streams {
    pub fn has_input(&self) -> bool {
        self.input.is_some()
    }
}

impl Reader<'_> {
    /// Applies redirections to the process. The caller brings back its sinks.
    pub fn open(&mut self, redirects: &[Redirect]) -> Opened {
        let mut opened = Opened::default();
        for redirect in redirects {
            match redirect {
                Redirect::Input(text) => opened.input = Some(self.unsplit(text)),
                Redirect::Copy { descriptor, from } => {
                    let sink = match from {
                        None => Sink::Closed,
                        Some(from @ (1 | 2)) => self.process.sinks[usize::from(from - 1)].clone(),
                        Some(_) => Sink::Unknown,
                    };
                    self.set_sinks(&[*descriptor], &sink);
                }
                Redirect::File { access, descriptors, target: written } => {
                    let target = Word::new(self.unsplit(written), written.at.clone());
                    if *access != Access::Read {
                        let is_process = matches!(written.parts[..], [Part::Process(_)]);
                        let sink = self.open_for_writing(&target, *access, is_process);
                        self.set_sinks(descriptors, &sink);
                    } else if descriptors.contains(&0) {
                        let unknown = || vec![Byte::unknown(target.at.start)];
                        opened.input = Some(self.file(&target).unwrap_or_else(unknown));
                    }
                    opened.files.push(Redirection { kind: *access, target });
                }
            }
        }
        opened
    }

    pub fn open_for_writing(&mut self, name: &Word, access: Access, is_process: bool) -> Sink {
        if is_process {
            return Sink::Pipe;
        }
        if let Some(index) = ["/dev/stdout", "/dev/stderr"].iter().position(|it| name.is(it)) {
            return self.process.sinks[index].clone();
        }

        // A file that is only added to has a start that we do not know.
        if access == Access::Write && !name.starts_with("/dev/") {
            let content = Content { text: Vec::new(), branch: self.branches.last().copied() };
            self.streams.files.insert(key(&name.bytes), content);
        }
        Sink::File(name.clone())
    }

    fn set_sinks(&mut self, descriptors: &[u8], sink: &Sink) {
        for descriptor in descriptors {
            if let 1 | 2 = descriptor {
                self.process.sinks[usize::from(descriptor - 1)] = sink.clone();
            }
        }
    }

    /// A group, a loop or the like, with its redirections.
    pub fn redirected(&mut self, inner: &Statement, all: &[Redirect], at: &Range<usize>) -> Status {
        let outer = self.process.sinks.clone();
        let opened = self.open(all);
        if !opened.files.is_empty() {
            self.record(Vec::new(), Vec::new(), opened.files, at.clone());
        }

        let status = self.with_input(opened.input, |reader| reader.run(inner));
        self.process.sinks = outer;
        status
    }

    /// The text of a file that the script has written.
    pub fn file(&mut self, name: &Word) -> Option<Vec<Byte>> {
        let content = self.streams.files.get(&key(&name.bytes))?;
        if !self.is_inside(content.branch) {
            return None;
        }
        let text = content.text.clone();
        if self.spend_on_bytes(text.len()) { Some(text) } else { None }
    }

    /// Notes what the file that stands for a `<(...)` holds.
    pub fn add_pipe_file(&mut self, name: &[Byte], text: Vec<Byte>) {
        let content = Content { text, branch: self.branches.last().copied() };
        self.streams.files.insert(key(name), content);
    }

    /// Runs something in a process of its own, and returns what it prints.
    pub fn capture(
        &mut self,
        construct: Construct,
        run: impl FnOnce(&mut Self) -> Status,
    ) -> Vec<Byte> {
        self.streams
            .pipes
            .push(Content { text: Vec::new(), branch: self.branches.last().copied() });
        self.fork(construct, |reader| {
            reader.process.sinks[0] = Sink::Pipe;
            run(reader)
        });
        self.streams.pipes.pop().map(|pipe| pipe.text).unwrap_or_default()
    }

    /// Runs something that has no part in the present streams and files.
    pub fn detached(&mut self, run: impl FnOnce(&mut Self) -> Status) {
        let streams = std::mem::take(&mut self.streams);
        let sinks = std::mem::replace(&mut self.process.sinks, [Sink::Inherited, Sink::Inherited]);
        run(self);
        self.streams = streams;
        self.process.sinks = sinks;
    }

    pub fn print(&mut self, text: &[Byte]) {
        self.write(&self.process.sinks[0].clone(), text);
    }

    pub fn write(&mut self, sink: &Sink, text: &[Byte]) {
        let Some(first) = text.first() else { return };
        let here = self.branches.last().copied();
        let content = match sink {
            Sink::Pipe => self.streams.pipes.last_mut(),
            Sink::File(name) if !name.starts_with("/dev/") => {
                self.streams.files.get_mut(&key(&name.bytes))
            }
            _ => return,
        };

        let mut is_followed = false;
        match content {
            Some(content) if content.branch == here => {
                content.text.extend(text);
                is_followed = matches!(sink, Sink::Pipe);
            }
            Some(content) => content.text.push(Byte::unknown(first.at as usize)),
            None => {}
        }
        if !self.spend_on_bytes(text.len()) || is_followed {
            return;
        }
        match sink {
            Sink::File(name) => self.unrun.entry(key(&name.bytes)).or_default().push(text.into()),
            _ => self.hand_over(text),
        }
    }

    /// The text of a file that the script has written, and now runs.
    pub fn file_to_run(&mut self, name: &Word) -> Option<Vec<Byte>> {
        let text = self.file(name)?;
        if let Some(written) = self.unrun.get_mut(&key(&name.bytes)) {
            written.pop_if(|last| *last == text);
        }
        Some(text)
    }

    /// What was written to a file that we did not see run may be run by something else.
    pub fn hand_over_files(&mut self) {
        while self.steps_left > 0 && !self.unrun.is_empty() {
            for text in std::mem::take(&mut self.unrun).into_values().flatten() {
                self.hand_over(&text);
            }
        }
    }

    /// Runs something with text as its standard input. Without any, it keeps the present one.
    pub fn with_input<T>(
        &mut self,
        text: Option<Vec<Byte>>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(text) = text else { return run(self) };
        let input = Input { text: text.into(), position: 0, branch: self.branches.last().copied() };
        let outer = self.streams.input.replace(input);

        let result = run(self);

        // No command that we know has read it, so any of the others may have run it.
        if let Some(input) = std::mem::replace(&mut self.streams.input, outer)
            && input.position == 0
        {
            self.hand_over(&input.text);
        }
        result
    }

    /// The rest of standard input, if it is text that the script made.
    pub fn take_input(&mut self) -> Option<Vec<Byte>> {
        let input = self.streams.input.as_mut()?;
        let rest = input.text[input.position..].to_vec();
        input.position = input.text.len();
        if self.spend_on_bytes(rest.len()) { Some(rest) } else { None }
    }

    /// The next line of standard input, with its line break if it has one.
    pub fn take_line(&mut self) -> Option<Vec<Byte>> {
        let here = self.branches.last().copied();
        let input = self.streams.input.as_mut().filter(|input| input.branch == here)?;
        let rest = &input.text[input.position..];
        let end = rest.iter().position(|byte| byte.is(b'\n')).map_or(rest.len(), |at| at + 1);
        let line = rest[..end].to_vec();

        input.position += end;
        if line.iter().all(|byte| byte.is_known()) {
            self.streams.lines_read += 1;
        } else {
            // What is unknown may be any number of lines.
            input.text = [Byte::unknown(line[0].at as usize)].into();
            input.position = 0;
        }
        Some(line)
    }
}
