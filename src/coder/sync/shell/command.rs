//! What one command does: make a call, run more text, or change the flow.

use std::rc::Rc;

use super::expand::Field;
use super::flow::{Jump, Shell, Status};
use super::invocation::{Invocation, invocation, unwrapped};
use super::tree::Command;
use super::{Byte, HOLE, SHELLS, UNKNOWN, mentions_sync, status, string};
use crate::coder::sync::{Call, Certainty, LostTrap, Verb};

impl Shell<'_> {
    pub fn command(&mut self, command: &Command) -> Status {
        let fields = self.fields(&command.words);
        let input = command.input.as_ref().map(|word| self.unsplit(word));
        let status = self.execute(&fields, input.as_deref());
        let is_replaced = fields.first().is_some_and(|first| first.is("exec"))
            && unwrapped(&fields).first().is_some_and(Field::is_known);
        if is_replaced && self.certainty() == Certainty::Sure {
            self.lose_traps(LostTrap::Exec);
        }
        status
    }

    fn lose_traps(&mut self, why: LostTrap) {
        if !std::mem::take(&mut self.process.traps).is_empty() {
            self.calls.lost_trap = Some(why);
        }
    }

    fn execute(&mut self, fields: &[Field], input: Option<&[Byte]>) -> Status {
        let fields = unwrapped(fields);
        let (first, arguments) = fields.split_first()?;
        if let Some(invocation) = invocation(fields) {
            self.record(invocation);
            return Some(true);
        }
        let program = string(first.program());
        if first.program().iter().any(|byte| byte.value == HOLE) && is_all_unknown(first.program())
        {
            self.calls.is_open = true;
        }
        match program.as_str() {
            _ if self.functions.contains_key(&program) => {
                return self.call_function(&program, Some(arguments.into()));
            }
            "trap" => self.trap(arguments),
            "eval" => return self.run_if_relevant(&joined(arguments)),
            "exit" => self.jump(Jump::Exit, arguments),
            "return" => self.jump(Jump::Return, arguments),
            "break" | "continue" => self.jump(Jump::Break, &[]),
            "shift" => self.shift(arguments),
            "set"
                if arguments
                    .first()
                    .is_some_and(|it| it.is("--") || !it.text().starts_with(['-', '+'])) =>
            {
                self.process.arguments = None;
            }
            "read" | "getopts" | "mapfile" | "readarray" | "let" => self.forget(arguments),
            "printf" if arguments.first().is_some_and(|flag| flag.is("-v")) => {
                self.forget(arguments)
            }
            "echo" | "printf" | "cat" | ":" if !self.is_captured => {}
            _ => match script_of(&program, arguments, input) {
                Some((script, arguments)) => {
                    return self.subshell(|shell| {
                        shell.process.arguments = arguments.map(Into::into);
                        shell.run_if_relevant(script)
                    });
                }
                None => self.hand_over(arguments, input),
            },
        }
        status::of(&program, arguments)
    }

    fn record(&mut self, invocation: Invocation) {
        let Invocation::Call { verb, at, names, is_doubtful } = invocation else {
            self.calls.is_open |= matches!(invocation, Invocation::Unknown);
            return;
        };
        let mut names = names.into_iter().map(Field::name);
        let Some(unit) = names.next() else {
            return self.calls.is_open |= self.certainty() == Certainty::Possible;
        };
        let certainty = if is_doubtful { Certainty::Possible } else { self.certainty() };
        let wanted = names.filter(|name| verb == Verb::Want && name.known() != Some("")).collect();
        self.calls.all.push(Call {
            verb,
            unit,
            wanted,
            at,
            after: self.calls.ends_after,
            certainty,
            is_trapped: false,
        });
        if verb == Verb::Start && certainty != Certainty::Possible {
            self.calls.ends_after = Some(self.calls.all.len() - 1);
        }
    }

    /// Text that is given to a program that we do not know may be run by it, now or later.
    fn hand_over(&mut self, arguments: &[Field], input: Option<&[Byte]>) {
        let is_coder = |field: &Field| string(field.program()) == "coder";
        if let Some(wrapped) =
            arguments.iter().position(is_coder).and_then(|at| invocation(&arguments[at..]))
        {
            self.branch(Certainty::Possible, |shell| {
                shell.record(wrapped);
                None
            });
        }
        for text in arguments.iter().map(|argument| &argument.bytes[..]).chain(input) {
            let spelled = string(text);
            if mentions_sync(&spelled) {
                let known = self.calls.all.len();
                self.run_possibly(&with_line_breaks(text));
                // It may be a unit file, an alias or another language, with calls that a shell would not make.
                self.calls.is_open |= self.calls.all.len() == known && names_a_call(&spelled);
            }
        }
        let is_hole = |line: &[Byte]| {
            line.iter().any(|byte| byte.value == HOLE) && string(line).trim().chars().count() == 1
        };
        self.calls.is_open |=
            input.is_some_and(|text| text.split(|byte| byte.value == b'\n').any(is_hole));
    }

    fn run_if_relevant(&mut self, text: &[Byte]) -> Status {
        if text.iter().all(|byte| byte.value == UNKNOWN) { None } else { self.run_text(text) }
    }

    pub fn call_function(&mut self, name: &str, arguments: Option<Rc<[Field]>>) -> Status {
        let body = self.functions.get(name)?.clone();
        self.called.insert(name.into());
        // A function that calls itself is read once more, with unknown arguments.
        let arguments = match self.running.iter().filter(|running| *running == name).count() {
            0 => arguments,
            1 => None,
            _ => return None,
        };
        let arguments = std::mem::replace(&mut self.process.arguments, arguments);
        let (hidden, goes_on) =
            (self.process.hidden.len(), self.process.goes_on[Jump::Return as usize]);
        self.running.push(name.into());
        let status =
            self.run(&body).filter(|_| self.process.goes_on[Jump::Return as usize] == goes_on);
        self.running.pop();
        (self.process.arguments, self.process.goes_on[Jump::Return as usize]) =
            (arguments, goes_on);
        for (name, old) in self.process.hidden.split_off(hidden).into_iter().rev() {
            let variables = Rc::make_mut(&mut self.process.variables);
            variables.remove(&name);
            variables.extend(old.map(|old| (name, old)));
        }
        status
    }

    fn trap(&mut self, arguments: &[Field]) {
        // A script that prints its traps is about to set them again, in text that only the running shell has.
        if arguments.first().is_none_or(|first| first.is("-p")) {
            self.calls.is_open = true;
            return;
        }
        let arguments =
            &arguments[usize::from(arguments.first().is_some_and(|first| first.is("--")))..];
        let Some((action, signals)) = arguments.split_first() else { return };
        let is_exit = |signal: &Field| signal.is("0") || signal.text().eq_ignore_ascii_case("exit");
        if !signals.iter().any(is_exit) {
            return self.run_possibly(&action.bytes);
        }
        // A shell has one `EXIT` trap, so a later one replaces it.
        let certainty = self.certainty();
        if certainty == Certainty::Sure {
            self.lose_traps(LostTrap::Replaced);
        }
        self.process.traps.push((action.bytes.as_slice().into(), certainty));
    }

    fn jump(&mut self, jump: Jump, arguments: &[Field]) {
        // A way out for failures leaves the ordinary way as sure as it was.
        let is_failure = arguments
            .first()
            .is_some_and(|status| status.text().parse::<u8>().is_ok_and(|code| code > 0));
        let rest = match self.branch_certainty() {
            Certainty::Sure => Certainty::Possible,
            Certainty::Conditional if !is_failure => Certainty::Conditional,
            _ => return,
        };
        if matches!(jump, Jump::Exit) && rest == Certainty::Conditional {
            let traps = std::mem::take(&mut self.process.traps);
            traps.iter().for_each(|(trap, _)| self.run_possibly(trap));
            self.process.traps = traps;
        }
        self.process.goes_on[jump as usize] = self.process.goes_on[jump as usize].max(rest);
    }

    fn shift(&mut self, arguments: &[Field]) {
        let count = arguments.first().map_or(Some(1), |count| count.text().parse().ok());
        let old = self.process.arguments.take().filter(|_| self.branches.is_empty());
        self.spend(
            old.iter().flat_map(|old| old.iter()).map(|field| 1 + field.bytes.len() / 16).sum(),
        );
        self.process.arguments =
            old.zip(count).and_then(|(old, count)| Some(old.get(count..)?.into()));
    }

    fn forget(&mut self, arguments: &[Field]) {
        for argument in arguments {
            let name: String =
                argument.text().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
            self.assign(&name, vec![Byte::new(UNKNOWN, argument.at.start)], false);
        }
    }
}

/// Whether a line that is no comment mentions sync, other than to ask about it.
fn names_a_call(text: &str) -> bool {
    let asks = |line: &str| {
        ["sync ping", "sync status", "sync list"].iter().any(|query| line.contains(query))
    };
    text.lines()
        .any(|line| !line.trim_start().starts_with('#') && mentions_sync(line) && !asks(line))
}

/// Whether a command's name starts with what we do not know, unlike `tool-${version}`.
fn is_all_unknown(program: &[Byte]) -> bool {
    program.first().is_some_and(|byte| !byte.is_known())
}

/// The text that `bash -c`, `su -c` or a shell with a heredoc runs, and its arguments if they are known.
fn script_of<'f>(
    program: &str,
    arguments: &'f [Field],
    input: Option<&'f [Byte]>,
) -> Option<(&'f [Byte], Option<&'f [Field]>)> {
    if !SHELLS.contains(&program) && !matches!(program, "su" | "runuser" | "flock") {
        return None;
    }
    let is_c = |flag: &Field| {
        flag.text().strip_prefix('-').is_some_and(|it| it.contains('c') && !it.starts_with('-'))
    };
    match arguments.iter().position(is_c) {
        Some(flag) => Some((&arguments.get(flag + 1)?.bytes, arguments.get(flag + 3..))),
        None if arguments.iter().all(|argument| argument.text().starts_with('-')) => {
            Some((input?, None))
        }
        None => None,
    }
}

fn joined(fields: &[Field]) -> Vec<Byte> {
    let spaced = fields
        .iter()
        .flat_map(|field| field.bytes.iter().copied().chain([Byte::new(b' ', field.at.end)]));
    spaced.collect()
}

/// Reads `\n` as `printf` does.
fn with_line_breaks(text: &[Byte]) -> Vec<Byte> {
    let mut text = text.to_vec();
    for at in 1..text.len() {
        if (text[at - 1].value, text[at].value) == (b'\\', b'n') {
            (text[at - 1].value, text[at].value) = (b' ', b'\n');
        }
    }
    text
}
