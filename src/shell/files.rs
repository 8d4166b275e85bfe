//! The files that a script writes, by their resolved paths, for as long as their text is known.

use std::fmt::Write;
use std::rc::Rc;

use super::builtins::texts;
use super::flags::{Flags, is_listed};
use super::programs::{PATH_FOLDERS, READING, UNPACKING};
use super::reader::Reader;
use super::source::{Byte, Kind};
use super::state::{Descriptor, FileKey, Sink};
use super::{Access, Word};
use crate::limits;

impl Reader<'_> {
    /// A path that does not depend on the current folder, as far as `cd` has told us that.
    pub fn path_from_here(&mut self, path: &Word) -> Vec<Byte> {
        let is_relative =
            path.bytes.first().is_some_and(|first| first.is_known() && !first.is(b'/'));
        if !self.spend_on_bytes(path.size())
            || !is_relative
            || !self.path.state.variables.contains_key("PWD")
        {
            return path.bytes.to_vec();
        }

        let mut whole = self.scalar("PWD", path.at.start);
        whole.push(Byte::plain(b'/', path.at.start));
        whole.extend(path.bytes.iter());
        whole
    }

    /// Unknown values are equal if they come from one place, and holes are taken to be equal.
    pub fn file_key(&mut self, name: &Word) -> FileKey {
        let bytes = self.path_from_here(name);
        let mut path = String::with_capacity(bytes.len().min(limits::WORD_BYTES));
        for byte in bytes.iter().take(limits::WORD_BYTES) {
            match byte.kind {
                Kind::Unknown => _ = write!(path, "\u{fffd}{};", byte.at),
                Kind::Hole => path.push('\u{fffd}'),
                _ => path.push(char::from(byte.value)),
            }
        }

        if !path.contains("./") && !path.contains("//") && !path.ends_with(['/', '.']) {
            return path.into();
        }
        let mut segments: Vec<&str> = Vec::new();
        for segment in path.split('/').filter(|segment| !segment.is_empty() && *segment != ".") {
            if segment != ".." || segments.pop().is_none() {
                segments.push(segment);
            }
        }
        (if path.starts_with('/') { "/" } else { "" }.to_owned() + &segments.join("/")).into()
    }

    pub fn set_file(&mut self, key: &FileKey, text: Option<Rc<Vec<Byte>>>) {
        self.spend(1 + (self.path.state.files.len() + key.len() / 4) / 4);
        let state = self.state();
        if !key.starts_with('|') {
            state.fresh_file = Some(key.clone());
        }
        let files = Rc::make_mut(&mut state.files);
        match text {
            Some(text) => files.insert(key.clone(), text),
            None => files.remove(key),
        };
    }

    pub fn open_for_writing(&mut self, name: &Word, access: Access) -> Descriptor {
        if let Some(index) =
            ["/dev/stdout", "/dev/stderr"].iter().position(|device| name.is(device))
        {
            return self.path.state.descriptors[1 + index].clone();
        }
        let sink = Sink::File;
        if name.starts_with("/dev/") {
            return Descriptor { sink, ..Descriptor::default() };
        }

        // A file that is only added to has a start that we do not know.
        let key = self.file_key(name);
        if access == Access::Write {
            self.set_file(&key, Some(Rc::default()));
        }
        Descriptor { sink, file: Some(key), ..Descriptor::default() }
    }

    pub fn write(&mut self, to: &Descriptor, text: &[Byte]) {
        let Some(key) = to.file.as_ref().filter(|_| !text.is_empty()) else {
            if matches!(to.sink, Sink::Pipe | Sink::Unknown) {
                self.hand_over(text);
            }
            return;
        };

        if self.path.is_blocked() && !key.starts_with('|') {
            return self.hand_over(text);
        }
        if self.is_worth_keeping(text) && self.spend_on_bytes(text.len() + key.len()) {
            self.unrun.entry(key.clone()).or_default().push(text.into());
        }

        let state = &self.path.state;
        let Some(old) = state.files.get(key) else { return };
        let is_shared = Rc::strong_count(state) > 1 || Rc::strong_count(&state.files) > 1;
        let copied = if is_shared || Rc::strong_count(old) > 1 {
            old.len() + 4 * state.files.len()
        } else {
            0
        };
        if self.spend_on_bytes(text.len() + key.len() + copied)
            && let Some(old) = Rc::make_mut(&mut self.state().files).get_mut(key)
        {
            Rc::make_mut(old).extend(text);
        }
    }

    /// Whether the text of any file is known, pipes aside.
    fn has_files(&self) -> bool {
        self.path.state.files.keys().any(|key| !key.starts_with('|'))
    }

    /// The text of a file that the script has just written. Scripts read such a file later to learn
    /// what another process has put there.
    pub fn file_to_read(&mut self, name: &Word) -> Option<Vec<Byte>> {
        let key = self.path.state.fresh_file.clone()?;
        if key == self.file_key(name) { self.file(&key) } else { None }
    }

    fn file(&mut self, key: &FileKey) -> Option<Vec<Byte>> {
        let text = self.path.state.files.get(key)?.clone();
        self.spend_on_bytes(text.len()).then(|| text.to_vec())
    }

    /// The text of a file that the script has written, and now runs.
    pub fn file_to_run(&mut self, name: &Word) -> Option<Vec<Byte>> {
        let key = self.has_files().then(|| self.file_key(name))?;
        self.text_to_run(&key)
    }

    /// The same for a bare name, which is looked up in the `PATH` and not in the current folder.
    pub fn program_to_run(&mut self, name: &str) -> Option<Vec<Byte>> {
        let is_it = |key: &&FileKey| {
            key.rsplit_once('/')
                .is_some_and(|(folder, file)| file == name && is_listed(PATH_FOLDERS, folder))
        };
        let key = self.path.state.files.keys().filter(is_it).min()?.clone();
        self.text_to_run(&key)
    }

    fn text_to_run(&mut self, key: &FileKey) -> Option<Vec<Byte>> {
        let text = self.file(key)?;

        // What the file held before it was last emptied may have been run in another way.
        if let Some(written) = self.unrun.get_mut(key).filter(|_| !self.path.is_blocked()) {
            let mut rest = &text[..];
            while let Some(last) = written.pop_if(|last| rest.ends_with(last)) {
                rest = &rest[..rest.len() - last.len()];
            }
        }
        Some(text)
    }

    /// What a program does to the files that it is given. Unless we know, it may change them.
    pub fn follow_files(&mut self, program: &str, arguments: &[Word]) {
        if !self.has_files() || is_listed(READING, program) {
            return;
        }
        if program == "tee" && self.path.state.input.is_some() {
            return;
        }
        if self.path.state.fresh_file.is_some() {
            self.state().fresh_file = None;
        }

        let texts = texts(arguments);
        let flags = Flags::parse(&texts, |flag| is_listed("-m -o -g -t", flag));
        let copy = match flags.operands[..] {
            [(from, _), (to, _)]
                if is_listed("mv cp install", program) && !flags.has("-n -t -u") =>
            {
                self.file_to_run(&arguments[from])
                    .map(|text| (&arguments[from], &arguments[to], text))
            }
            _ => None,
        };

        let kept = copy.as_ref().filter(|_| program != "mv").map(|(from, ..)| from.at.clone());
        for argument in arguments.iter().filter(|argument| Some(&argument.at) != kept.as_ref()) {
            // The path may follow a flag in the same word, as in `--output=PATH` and `-oPATH`.
            let equals = argument.bytes.iter().position(|byte| byte.is(b'='));
            let value = equals.map_or(if argument.starts_with("-") { 2 } else { 0 }, |at| at + 1);
            if value >= argument.size() {
                continue;
            }
            let key = self.file_key(&argument.after(value));
            let is_any = is_listed(UNPACKING, program)
                || argument.bytes.iter().any(|byte| byte.kind == Kind::Pattern);
            let is_inside = |file: &str| {
                file.strip_prefix(&*key)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            self.forget_files(|file| is_any || is_inside(file));
        }

        if let Some((_, to, text)) = copy {
            let to = self.open_for_writing(to, Access::Write);
            self.write(&to, &text);
        }
    }

    fn forget_files(&mut self, is_changed: impl Fn(&str) -> bool) {
        let is_changed = |key: &FileKey| !key.starts_with('|') && is_changed(key);
        if self.spend(self.path.state.files.len()) && self.path.state.files.keys().any(is_changed) {
            Rc::make_mut(&mut self.state().files).retain(|key, _| !is_changed(key));
        }
    }
}
