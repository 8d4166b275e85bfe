//! Text that we do not see run: a file that is only written, what is given to a program that we do
//! not know, or a function that is only named. Something else may run it, now or later.

use std::rc::Rc;

use super::paths::{Outcome, Path, Reach};
use super::reader::{Context, Reader};
use super::source::{Byte, spell};
use super::state::State;
use super::{Construct, Dialect, Word, after_word};

impl Reader<'_> {
    /// Whether text may have something to hand over.
    pub fn is_worth_keeping(&self, text: &[Byte]) -> bool {
        self.is_of_interest || (self.has_holes && text.iter().any(|byte| byte.is_hole()))
    }

    /// `state` is that at the end of the script.
    pub fn read_what_was_not_run(&mut self, state: Rc<State>) {
        let Some((script, carried)) = self.source.texts().split_first() else { return };
        if !self.is_of_interest && !self.has_holes {
            return;
        }
        self.path = Path { state, reach: Reach::Doubted, status: None };

        // A function may be called in a way that we do not follow: by a name that is worked out, or
        // where it is named.
        let idle = std::mem::take(&mut self.idle_functions);
        let mut programs = self.script.commands.iter().filter_map(|command| command.words.first());
        let has_unknown_call = !idle.is_empty() && programs.any(Word::names_no_program);
        let text = if idle.is_empty() { String::new() } else { spell(script) };
        for (name, body) in idle {
            if self.spend(text.len() / 256)
                && !name.is_empty()
                && (has_unknown_call || after_word(&text, &name).nth(1).is_some())
            {
                self.aside(self.path.clone(), Construct::Subshell, |reader| {
                    reader.call(&name, &body, None)
                });
            }
        }
        self.hand_over_files();

        // It may be decoded and run in a way that we do not follow.
        for (index, text) in carried.iter().enumerate() {
            if !self.is_decoded[1 + index] {
                self.hand_over(text);
                self.hand_over_files();
            }
        }
    }

    fn hand_over_files(&mut self) {
        while self.steps_left > 0 && !self.unrun.is_empty() {
            for text in std::mem::take(&mut self.unrun).into_values().flatten() {
                self.hand_over(&text);
            }
        }
    }

    pub fn hand_over(&mut self, text: &[Byte]) {
        if self.is_worth_keeping(text) {
            self.hand_over_on(&self.path.doubted(), text);
        }
    }

    pub fn hand_over_on(&mut self, path: &Path, text: &[Byte]) {
        // Reading an assignment hands its value over again, which must get shorter each time.
        let is_shorter = self.context.stored_length.is_none_or(|length| text.len() < length);
        if !self.is_worth_keeping(text) || !is_shorter || !self.spend_on_bytes(text.len()) {
            return;
        }
        if !text.iter().any(|byte| byte.value.is_ascii_whitespace()) {
            return;
        }

        if has_line_of_holes(text)
            || (self.is_of_interest && (self.assumptions.is_of_interest)(&spell(text)))
        {
            let context = Context {
                stored_length: Some(text.len()),
                dialect: Dialect::Other,
                ..self.context
            };
            let text = with_line_breaks(text);
            self.with(context, |reader| {
                reader.aside(path.clone(), Construct::Stored(Word::of(&text)), |reader| {
                    reader.state().arguments = None;
                    reader.run_text(&text)
                });
            });
        }
    }

    /// Reads something on a path that is not live, so that it changes nothing here.
    pub fn aside(
        &mut self,
        path: Path,
        construct: Construct,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) {
        let outer = (std::mem::replace(&mut self.path, path), std::mem::take(&mut self.jumps));
        let (has_stopping_job, no_state) = (self.has_stopping_job, self.no_state.clone());

        let state = self.state();
        (state.input, state.descriptors) = (None, no_state.descriptors.clone());
        self.fork(construct, self.child_context(), run);

        (self.path, self.jumps) = outer;
        self.has_stopping_job = has_stopping_job;
    }
}

/// Whether a text of several lines has one that is unknown as a whole, and so may be a command.
fn has_line_of_holes(text: &[Byte]) -> bool {
    let is_hole = |line: &[Byte]| {
        let mut visible = line.iter().filter(|byte| !byte.value.is_ascii_whitespace());
        visible.next().is_some_and(|first| first.is_hole()) && visible.next().is_none()
    };
    let lines = || text.split(|byte| byte.is(b'\n')).filter(|line| !line.is_empty());
    lines().nth(1).is_some() && lines().any(is_hole)
}

/// Reads `\n` as `printf` does, and keeps every byte in its place.
fn with_line_breaks(text: &[Byte]) -> Vec<Byte> {
    let mut text = text.to_vec();
    for at in 1..text.len() {
        if text[at - 1].is(b'\\') && text[at].is(b'n') {
            text[at - 1].value = b' ';
            text[at].value = b'\n';
        }
    }
    text
}
