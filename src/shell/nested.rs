//! Text that is run as a script: the source itself, and what it gives to `eval`, `source` or
//! another shell.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::builtins::{SET_VALUE_FLAGS, texts};
use super::command::passing_key;
use super::filters::joined;
use super::flags::{Flags, is_listed};
use super::paths::{Answer, Jump, Outcome};
use super::programs::{
    MULTIPLEXERS, SETTING_FILES, SHELL_PROFILES, SHELL_STARTERS, TOOL_PROFILES, dialect_of,
};
use super::reader::{Context, Reader};
use super::source::{Byte, Kind, made_up, spell};
use super::state::{Options, Variable};
use super::wrappers::Wrapping;
use super::{Construct, Dialect, Reason, SyntaxError, Word, syntax};
use crate::limits;

/// What a new shell is started with.
struct Launch {
    text: Vec<Byte>,
    /// `None` if the text's first line says which.
    dialect: Option<Dialect>,
    /// The shell's own arguments, which start with its flags.
    flags: Vec<String>,
    arguments: Option<Rc<[Word]>>,
}

impl Launch {
    /// As `$SHELL -c TEXT`.
    fn of_command(text: &Word) -> Self {
        let (text, flags) = (text.bytes.to_vec(), vec!["-c".into()]);
        Self { text, dialect: Some(Dialect::Other), flags, arguments: Some([].into()) }
    }
}

impl Reader<'_> {
    pub fn read_script(&mut self) {
        let texts = self.source.texts();
        if texts.iter().any(|text| text.len() > limits::SCRIPT_BYTES) {
            return self.meet_limit();
        }
        let Some(script) = texts.first() else { return };
        self.is_of_interest =
            texts.iter().any(|text| (self.assumptions.is_of_interest)(&spell(text)));
        self.has_holes = texts.iter().flatten().any(|byte| byte.is_hole());
        self.script.dialect = interpreter(script).map_or(Dialect::Other, |(dialect, _)| dialect);

        let outcome = self.run_file(script);
        let last_state = self.path.state.clone();
        self.context.dialect = self.script.dialect;
        let outcome = self.end_process(outcome);
        self.join(outcome.failure);

        let is_whole = self.steps_left > 0;
        if is_whole && !self.path.is_live() {
            self.script.endless = self.stay.take();
        }
        if let Some(stayed) = self.catch(Jump::Stay) {
            self.join(stayed);
        }

        // No test passes a command by if an equal one runs in its place.
        let passed: FxHashSet<&str> = self.path.state.passed.iter().map(|key| &**key).collect();
        for command in &mut self.script.commands {
            if command.bypass.is_some()
                && !passed.is_empty()
                && passed.contains(&*passing_key(command))
            {
                command.bypass = None;
            }
            command.blocked_by.take_if(|_| !is_whole);
        }

        self.read_what_was_not_run(last_state);
    }

    /// Runs text in the current shell.
    pub fn run_text(&mut self, text: &[Byte]) -> Outcome {
        let at = Word::of(&text[..text.len().min(1)]).at;
        if !text.is_empty() && text.iter().all(|byte| !byte.is_known() && !byte.is_hole()) {
            return self.run_anything(&at);
        }

        let is_affordable = self.spend(syntax::cost(text));
        let parsed = if is_affordable { syntax::parse(text, self.context.dialect) } else { None };
        let Some(parsed) = parsed else {
            self.meet_limit();
            return self.succeed();
        };

        // In text that a script has put together, the dollars were meant for whoever it is for.
        let is_written = self.is_written(text);
        if is_written {
            let dollars = &mut self.script.doubled_dollars;
            dollars.extend(parsed.doubled_dollars);
            dollars.sort_unstable();
            dollars.dedup();
        }
        self.with(Context { is_written, ..self.context }, |reader| reader.run(&parsed.program))
    }

    /// Whether a text is one of the source's own, perhaps with a line break more or less.
    fn is_written(&self, text: &[Byte]) -> bool {
        let is_same =
            |own: &Vec<Byte>| own.first() == text.first() && own.len().abs_diff(text.len()) <= 2;
        self.source.texts().iter().any(is_same) && self.context.stored_length.is_none()
    }

    pub fn note_syntax_error(&mut self, error: &SyntaxError) {
        if self.context.is_written && self.path.is_live() {
            self.script.syntax_error.get_or_insert_with(|| error.clone());
        }
    }

    /// Runs text as its first line says.
    fn run_file(&mut self, text: &[Byte]) -> Outcome {
        let Some((dialect, flags)) = interpreter(text) else {
            self.leave_unread(Reason::OtherLanguage, Word::of(text));
            return self.answer(Answer::Unknown, &(0..0));
        };
        self.set_options(&Flags::leading(&flags, SET_VALUE_FLAGS));
        self.with(Context { dialect, ..self.context }, |reader| reader.run_text(text))
    }

    pub fn eval(&mut self, arguments: &[Word], by: usize) -> Outcome {
        self.spend_on_bytes(arguments.iter().map(Word::size).sum());
        let first = arguments.first().and_then(|word| word.bytes.first());
        self.script.commands[by].is_unseen = first.is_some_and(|byte| !byte.is_known());
        self.following(by, |reader| {
            reader.within(Construct::Shell { by }, |reader| reader.run_text(&joined(arguments)))
        })
    }

    pub fn source(&mut self, builtin: &str, arguments: &[Word], by: usize) -> Outcome {
        let at = self.script.commands[by].at.clone();
        let Some((name, given)) = arguments.split_first() else {
            return self.answer(Answer::No, &at);
        };

        let Some(text) = self.file_to_run(name) else {
            let name = name.short_text();
            let ends_in = |list: &str| list.split_ascii_whitespace().any(|end| name.ends_with(end));
            let is_own = |name: &str| is_listed("HOME PWD IFS", name);
            if ends_in(SHELL_PROFILES) {
                self.forget_variables(|name, variable| is_own(name) || variable.is_exported);
            } else if ends_in(SETTING_FILES) {
                self.forget_variables(|name, _| is_own(name));
            } else if !ends_in(TOOL_PROFILES) {
                self.script.commands[by].is_unseen = true;
                return self.run_anything(&at);
            }
            return self.answer(Answer::Unknown, &at);
        };

        // dash has no `source`, and gives a sourced file no arguments, but another `sh` may.
        let is_doubtful = self.context.dialect == Dialect::Dash && builtin == "source";
        let skipping = is_doubtful.then(|| self.split(None));
        if !given.is_empty() {
            self.state().arguments = (self.context.dialect != Dialect::Dash).then(|| given.into());
        }

        let context = Context { may_exec: false, ..self.context };
        let mut outcome = self.following(by, |reader| {
            reader.returning(Construct::Shell { by }, context, |reader| reader.run_text(&text))
        });
        if !given.is_empty() {
            self.change_both(&mut outcome, |state| state.arguments = None);
        }
        if let Some(mut skipping) = skipping {
            skipping.status = Some(false);
            outcome = self.joined(outcome.failure, skipping).into();
        }
        outcome
    }

    /// Notes whether all that a command does is to run the commands that follow it.
    fn following(&mut self, by: usize, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let unread = self.script.unread.len();
        let outcome = run(self);

        let script = &mut self.script;
        script.commands[by].is_followed =
            script.unread.len() == unread && script.commands.len() > by + 1;
        outcome
    }

    /// `None` if the command starts no shell on text that we have.
    pub fn nested(
        &mut self,
        program: &str,
        words: &[Word],
        mut wrapping: Wrapping,
        by: usize,
    ) -> Option<Outcome> {
        let (first, arguments) = words.split_first()?;
        let mut launch = match dialect_of(program) {
            Some(dialect) => self.launch_of_shell(dialect, arguments)?,
            None if is_listed(SHELL_STARTERS, program) => {
                launch_of_starter(program, arguments, &mut wrapping)?
            }
            None if is_listed(MULTIPLEXERS, program) => {
                launch_of_multiplexer(program, arguments, &mut wrapping)?
            }
            None => Launch {
                text: match first.is_known() && first.size() == program.len() {
                    true => self.program_to_run(program)?,
                    false => self.file_to_run(first)?,
                },
                dialect: None,
                flags: Vec::new(),
                arguments: Some(arguments.into()),
            },
        };
        if launch.text.iter().all(|byte| !byte.is_known() && !byte.is_hole()) {
            return None;
        }

        let context = Context {
            is_tested: false,
            is_handled: false,
            // A shell that reads a file does not know that a command is its last.
            may_exec: launch.flags.iter().any(|flag| flag.ends_with('c')),
            may_be_ended: self.context.may_be_ended || wrapping.may_end,
            is_timed: self.context.is_timed || self.script.commands[by].is_wrapped_by("timeout"),
            ..self.child_context()
        };
        let context = Context {
            exit_is_fatal: context.exit_is_fatal
                || (wrapping.is_exec && self.context.exit_is_fatal),
            ..context
        };

        let running = std::mem::take(&mut self.running);
        let mut run = |reader: &mut Self, context: Context| {
            reader.fork(Construct::Shell { by }, context, |reader| {
                reader.start_shell(launch.arguments.take(), wrapping, by);
                reader.set_options(&Flags::leading(&launch.flags, SET_VALUE_FLAGS));
                if reader.script.commands[by].is_wrapped_by("timeout") {
                    let killed = reader.split(None);
                    reader.exit(killed, false);
                }
                match launch.dialect {
                    Some(dialect) => reader.with(Context { dialect, ..reader.context }, |reader| {
                        reader.run_text(&launch.text)
                    }),
                    None => reader.run_file(&launch.text),
                }
            })
        };

        let outcome = self.following(by, |reader| {
            if !wrapping.detaches {
                return run(reader, context);
            }
            reader.in_background(context, |reader| run(reader, reader.context));
            reader.succeed()
        });
        self.running = running;
        Some(outcome)
    }

    /// What `bash -c`, `sh FILE` or a shell with a heredoc runs.
    /// <https://www.gnu.org/software/bash/manual/html_node/Invoking-Bash.html>
    fn launch_of_shell(&mut self, dialect: Dialect, arguments: &[Word]) -> Option<Launch> {
        let mut words = texts(arguments);
        let flags = Flags::leading(&words, SET_VALUE_FLAGS);
        let first = flags.first_operand().unwrap_or(arguments.len());

        let (text, given) = match &arguments[first..] {
            // With `-n`, a shell only checks the syntax.
            _ if flags.has("-n --version --help") => return None,
            [text, given @ ..] if flags.has("-c") => {
                (text.bytes.to_vec(), given.get(1..).unwrap_or_default())
            }
            [name, given @ ..] if !flags.has("-s") && !name.is("-") => {
                (self.file_to_run(name)?, given)
            }
            given => (self.take_input()?, given),
        };
        self.spend_on_bytes(text.len());

        words.truncate(first);
        Some(Launch { text, dialect: Some(dialect), flags: words, arguments: Some(given.into()) })
    }

    /// A new shell has only what is exported to it.
    fn start_shell(&mut self, arguments: Option<Rc<[Word]>>, wrapping: Wrapping, by: usize) {
        self.spend(self.path.state.size() / 2);
        self.path.status = Some(true);

        let state = self.state();
        state.arguments = arguments;
        state.options = Options::default();
        state.last_job = None;
        if wrapping.has_own_terminal {
            state.descriptors = Rc::default();
        }
        state.has_other_environment |= wrapping.changes_environment;
        Rc::make_mut(&mut state.functions)
            .retain(|_, function| function.is_exported && !wrapping.changes_environment);

        let variables = Rc::make_mut(&mut state.variables);
        variables.retain(|name, variable| {
            let is_passed =
                variable.is_exported && !wrapping.changes_environment && !variable.may_be_array;
            *variable = Variable {
                is_read_only: false,
                is_converted: false,
                hidden: None,
                ..variable.clone()
            };
            &**name == "PWD" || (is_passed && &**name != "IFS")
        });

        let at = self.script.commands[by].at.clone();
        if wrapping.is_root {
            self.assign(
                &"HOME".into(),
                vec![Word::new(made_up("/root", Kind::Plain, at.start), at.clone())],
            );
        }
        if wrapping.changes_folder {
            self.forget("PWD");
        }

        // `env NAME=value` and `sudo NAME=value`.
        for word in self.script.commands[by].wrappers.clone() {
            let Some(equals) = word.bytes.iter().position(|byte| byte.is(b'=')) else { continue };
            let name = Word::of(&word.bytes[..equals]).short_text();
            if !name.starts_with('-') {
                self.export(&name.into(), word.after(equals + 1));
            }
        }
    }
}

/// `su USER -c TEXT` and its kin.
fn launch_of_starter(program: &str, arguments: &[Word], wrapping: &mut Wrapping) -> Option<Launch> {
    let words = texts(arguments);
    let flags = Flags::parse(&words, |flag| is_listed("-c --command -s --shell -u -g -w -E", flag));
    let command = flags.named("-c --command").next().filter(|flag| flag.last_index > flag.index)?;

    // It runs nothing if the lock is taken.
    if program == "flock" && flags.has("-n --nonblock -w --timeout") {
        return None;
    }
    if program != "flock" {
        let mut operands = flags.operands.iter().map(|(_, operand)| *operand);
        let user = flags.value("-u").or(operands.clone().find(|operand| *operand != "-"));
        wrapping.changes_environment = true;
        wrapping.changes_folder |=
            flags.has("-l --login") || operands.any(|operand| operand == "-");
        wrapping.is_root = program != "sg" && user.is_none_or(|user| user == "root");
    }
    Some(Launch::of_command(&arguments[command.last_index]))
}

/// `tmux new -d TEXT` and `screen -dm bash -c TEXT`.
fn launch_of_multiplexer(
    program: &str,
    arguments: &[Word],
    wrapping: &mut Wrapping,
) -> Option<Launch> {
    let words = texts(arguments);
    let flags = Flags::parse(&words, |flag| is_listed("-c -e -n -s -S -t -x -y", flag));
    let text = match (program, &flags.operands[..]) {
        ("tmux", [(_, "new" | "new-session"), (index, _)]) => *index,
        ("screen", [(_, shell)]) if dialect_of(shell).is_some() => {
            flags.named("-c").next()?.last_index
        }
        _ => return None,
    };
    flags.named("-d").next()?;

    // A server that is running already has an environment of its own.
    (wrapping.detaches, wrapping.has_own_terminal, wrapping.changes_environment) =
        (true, true, true);
    wrapping.changes_folder |= program == "tmux" && flags.has("-c");
    Some(Launch::of_command(&arguments[text]))
}

/// The shell that a text's first line asks for, with its flags. `None` for another language.
fn interpreter(text: &[Byte]) -> Option<(Dialect, Vec<String>)> {
    // Coder trims a script before it looks for this line.
    let start = text.iter().take_while(|byte| byte.value.is_ascii_whitespace()).count();
    let line = text[start..].split(|byte| byte.is(b'\n')).next().unwrap_or_default();
    let [Byte { value: b'#', .. }, Byte { value: b'!', .. }, line @ ..] = line else {
        return Some((Dialect::Bash, Vec::new()));
    };

    let words = line.split(|byte| byte.value.is_ascii_whitespace()).filter(|word| !word.is_empty());
    let words: Vec<Word> = words.take(16).map(Word::of).collect();
    let mut shells =
        words.iter().enumerate().filter_map(|(at, word)| Some((at, dialect_of(&word.program())?)));
    shells.next().map(|(at, dialect)| (dialect, texts(&words[at + 1..])))
}
