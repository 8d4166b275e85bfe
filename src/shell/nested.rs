//! Text that is run as a script: the source itself, and what it gives to `eval`, to another shell,
//! or to a program that may run it.

use std::rc::Rc;

use super::filters::joined;
use super::reader::Reader;
use super::source::{Byte, Kind, spell};
use super::status::Status;
use super::syntax::{Statement, parse};
use super::{Certainty, Construct, Reason, Word, after_word};
use crate::limits;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ash", "ksh", "zsh", "busybox"];
/// Other programs that give the value of their `-c` to a shell.
const SHELL_STARTERS: [&str; 4] = ["su", "runuser", "flock", "sg"];

impl Reader<'_> {
    pub fn read_script(&mut self) {
        let texts = self.source.texts();
        if texts.iter().any(|text| text.len() > limits::SCRIPT_BYTES) {
            return self.meet_limit();
        }
        let Some(script) = texts.first() else { return };

        self.run_file(script);
        self.process.goes_on.fill(Certainty::Sure);
        self.read_idle_functions(&spell(script));
        self.run_exit_traps();
        self.hand_over_files();

        // It may be decoded and run in a way that we do not follow.
        for (index, text) in texts.iter().enumerate().skip(1) {
            if !self.is_decoded[index] {
                self.hand_over(text);
                self.hand_over_files();
            }
        }
    }

    /// A function that is named somewhere may be called in a way that we do not follow.
    fn read_idle_functions(&mut self, text: &str) {
        let mut idle: Vec<String> = self.functions.keys().cloned().collect();
        idle.retain(|name| !name.is_empty() && !self.called.contains(name));
        idle.sort();

        for name in idle {
            if !self.spend(self.process.traps.len() + text.len() / 256) {
                return;
            }
            let is_trap = self.process.traps.iter().any(|(trap, _)| trap.text().contains(&name));
            if !is_trap && after_word(text, &name).nth(1).is_some() {
                self.possibly(Construct::Subshell, |reader| reader.call_function(&name, None));
            }
        }
    }

    /// Runs text in the current shell, as `eval` does.
    pub fn run_text(&mut self, text: &[Byte]) -> Status {
        if text.iter().all(|byte| !byte.is_known() && byte.kind != Kind::Hole) {
            return Status::unknown();
        }
        let Some(program) = self.parsed(text) else {
            self.meet_limit();
            return Status::unknown();
        };
        self.run(&program)
    }

    fn parsed(&mut self, text: &[Byte]) -> Option<Rc<Statement>> {
        let known = self.session.parsed.borrow().get(text).cloned();
        if known.is_some() {
            self.spend_on_bytes(text.len());
            return known;
        }

        let program = Rc::new(parse(text, &mut self.steps_left)?);
        self.session.parsed.borrow_mut().insert(text.into(), program.clone());
        Some(program)
    }

    /// Runs text as its first line says.
    fn run_file(&mut self, text: &[Byte]) -> Status {
        let start = text.iter().take_while(|byte| byte.value.is_ascii_whitespace()).count();
        let line = text[start..].split(|byte| byte.is(b'\n')).next().unwrap_or_default();
        let [hash, bang, interpreter @ ..] = line else { return self.run_text(text) };
        if !hash.is(b'#') || !bang.is(b'!') {
            return self.run_text(text);
        }

        let words: Vec<Word> = interpreter.split(|byte| byte.is(b' ')).map(Word::of).collect();
        let Some(shell) = words.iter().position(|word| SHELLS.contains(&word.program().trim()))
        else {
            self.leave_unread(Reason::OtherLanguage, Word::of(text));
            return Status::unknown();
        };
        self.set(leading_flags(&words[shell + 1..]));
        self.run_text(text)
    }

    /// Whether the command succeeds, or `None` if it runs no text that we have.
    pub fn nested(&mut self, program: &str, words: &[Word], by: usize) -> Option<Option<bool>> {
        let (first, arguments) = words.split_first()?;
        let unread = self.script.unread.len();
        let status = match program {
            "eval" => self.within(Construct::Shell { by }, |it| it.run_text(&joined(arguments))),
            "source" | "." => {
                let text = self.file_to_run(arguments.first()?)?;
                self.returning(Construct::Shell { by }, |reader| reader.run_text(&text))
            }
            _ if SHELLS.contains(&program) || SHELL_STARTERS.contains(&program) => {
                let (text, given) = self.text_for_shell(program, arguments)?;
                if self.skips(&text, arguments) {
                    return None;
                }
                self.new_shell(by, given, |reader| {
                    reader.set(leading_flags(arguments));
                    reader.run_text(&text)
                })
            }
            _ => {
                // A bare name is looked up in `PATH`, and is no file of this folder.
                if first.is_known() && !first.text().contains('/') {
                    return None;
                }
                let text = self.file_to_run(first)?;
                if self.skips(&text, arguments) {
                    return None;
                }
                self.new_shell(by, Some(arguments), |reader| reader.run_file(&text))
            }
        };

        let script = &mut self.script;
        script.commands[by].is_followed =
            script.unread.len() == unread && script.commands.len() > by + 1;
        Some(status.succeeds)
    }

    /// Whether to leave out what another shell runs. A module's script is often a few lines around
    /// a long one, in which there is nothing of interest.
    fn skips(&mut self, text: &[Byte], arguments: &[Word]) -> bool {
        // Functions, stored text and standard input could bring something of interest into it.
        if self.assumptions.follows_all
            || !self.functions.is_empty()
            || self.has_stored_text
            || self.streams.has_input()
        {
            return false;
        }

        let files = self.unrun.values().flatten().map(Vec::as_slice);
        let words = arguments.iter().map(|word| &*word.bytes);
        let mut within_reach: Vec<&[Byte]> = files.chain(words).chain([text]).collect();
        if within_reach.iter().copied().flatten().any(|byte| byte.kind == Kind::Encoded) {
            within_reach.extend(self.source.texts()[1..].iter().map(Vec::as_slice));
        }

        let size = within_reach.iter().map(|text| text.len()).sum();
        let is_of_interest = self.assumptions.is_of_interest;
        let is_skipped = !within_reach.iter().any(|text| is_of_interest(&spell(text)));

        self.spend_on_bytes(size);
        self.script.is_abridged |= is_skipped;
        is_skipped
    }

    /// What `bash -c`, `sh FILE` or a shell with a heredoc runs, and its arguments.
    fn text_for_shell<'w>(
        &mut self,
        program: &str,
        arguments: &'w [Word],
    ) -> Option<(Vec<Byte>, Option<&'w [Word]>)> {
        let is_shell = SHELLS.contains(&program);
        let flags = if is_shell { leading_flags(arguments) } else { arguments };
        let is_c = |flag: &Word| {
            flag.starts_with("-") && !flag.starts_with("--") && flag.text().contains('c')
        };

        if let Some(flag) = flags.iter().position(is_c) {
            let at = if is_shell { flags.len() } else { flag + 1 };
            return Some((arguments.get(at)?.bytes.to_vec(), arguments.get(at + 2..)));
        }
        match arguments[flags.len()..].split_first() {
            // With `-n`, a shell only checks the syntax.
            _ if !is_shell || flags.iter().any(|flag| flag.is("-n")) => None,
            Some((name, given)) if !flags.iter().any(|flag| flag.is("-s")) => {
                Some((self.file_to_run(name)?, Some(given)))
            }
            _ => Some((self.take_input()?, None)),
        }
    }

    fn new_shell(
        &mut self,
        by: usize,
        arguments: Option<&[Word]>,
        run: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        self.fork(Construct::Shell { by }, |reader| {
            let process = &mut reader.process;
            process.arguments = arguments.map(Rc::from);
            process.branches_at_call = reader.branches.len();
            process.exits_on_error = false;
            process.pipes_fail = false;
            process.is_tested = false;
            if process.variables.contains_key("IFS") {
                reader.assign("IFS", Vec::new(), false);
            }
            run(reader)
        })
    }

    /// Text that is stored, or given to a program that we do not know, may be run now or later.
    pub fn hand_over(&mut self, text: &[Byte]) {
        if !text.iter().any(|byte| byte.value.is_ascii_whitespace()) {
            return;
        }
        let spelled = spell(text);
        let is_open = text.iter().any(|byte| byte.kind == Kind::Hole) && has_line_of_holes(text);
        let is_of_interest = (self.assumptions.is_of_interest)(&spelled);

        // Reading an assignment hands its value over again, which must get shorter each time.
        if (is_open || is_of_interest) && text.len() < self.handed_over {
            self.has_stored_text = true;
            let outer = std::mem::replace(&mut self.handed_over, text.len());
            let text = with_line_breaks(text);
            self.run_possibly(Construct::Stored(Word::of(&text)), &text);
            self.handed_over = outer;
        }
    }

    /// Reads text that something else may run.
    pub fn run_possibly(&mut self, construct: Construct, text: &[Byte]) {
        self.possibly(construct, |reader| reader.run_text(text));
    }

    fn possibly(&mut self, construct: Construct, run: impl FnOnce(&mut Self) -> Status) {
        self.branch(Certainty::Possible, Vec::new(), |reader| {
            reader.detached(|reader| reader.fork(construct, run));
        });
    }
}

/// The flags of a shell, which come before its script.
fn leading_flags(words: &[Word]) -> &[Word] {
    let mut count = 0;
    while let Some(word) = words.get(count)
        && (word.starts_with("-") || word.starts_with("+"))
        && !word.is("--")
    {
        let takes_value = !word.starts_with("--") && word.text().ends_with('o');
        count += 1 + usize::from(takes_value);
    }
    &words[..count.min(words.len())]
}

/// Whether a text of several lines has one that is unknown as a whole, and so may be a command.
fn has_line_of_holes(text: &[Byte]) -> bool {
    let is_hole = |line: &[Byte]| {
        let mut visible = line.iter().filter(|byte| !byte.value.is_ascii_whitespace());
        visible.next().is_some_and(|first| first.kind == Kind::Hole) && visible.next().is_none()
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
