//! The builtins that change the shell: its flow, its traps, its options and its variables.

use super::expand::split;
use super::reader::{Jump, Reader};
use super::source::Byte;
use super::variables::Element;
use super::{Certainty, Construct, LostTrap, Word};

/// The letters of the flags of `read` and `mapfile` that take a value, other than `read -a`.
const VALUE_FLAGS: [char; 8] = ['d', 'i', 'n', 'N', 'p', 'u', 'O', 'C'];

impl Reader<'_> {
    /// Whether the command succeeds, or `None` if it is none of these builtins.
    pub fn builtin(
        &mut self,
        name: &str,
        arguments: &[Word],
        index: usize,
    ) -> Option<Option<bool>> {
        let at = self.script.commands[index].at.start;
        match name {
            ":" | "true" => {}
            "trap" => self.trap(arguments),
            "set" => self.set(arguments),
            "shift" => self.shift(arguments),
            "cd" | "pushd" => self.enter(arguments, at),
            "popd" => self.forget("PWD", at),
            "read" => return Some(self.read_line(arguments, at)),
            "mapfile" | "readarray" => self.read_lines(arguments, at),
            "getopts" | "let" => {
                self.forget_named(arguments);
                return Some(None);
            }
            "printf" if arguments.first().is_some_and(|flag| flag.is("-v")) => {
                self.forget_named(&arguments[1..arguments.len().min(2)]);
            }
            "exit" | "return" | "break" | "continue" => {
                self.jump(name, arguments.first(), index);
                return Some(None);
            }
            _ => return None,
        }
        Some(Some(true))
    }

    fn trap(&mut self, arguments: &[Word]) {
        let skipped = usize::from(arguments.first().is_some_and(|first| first.is("--")));
        let Some((action, signals)) = arguments[skipped..].split_first() else { return };
        if action.is("-p") || action.is("-l") {
            return self.print(&[Byte::unknown(action.at.start)]);
        }

        let is_exit = |signal: &Word| signal.is("0") || signal.text().eq_ignore_ascii_case("exit");
        let is_for_exit = signals.iter().any(is_exit) || (signals.is_empty() && is_exit(action));
        if !is_for_exit {
            return self.run_possibly(Construct::Trap { is_exit: false }, &action.bytes);
        }

        // A shell has one `EXIT` trap, so a later one replaces it.
        let certainty = self.certainty();
        if certainty == Certainty::Sure {
            self.lose_traps(LostTrap::Replaced);
        }
        if !signals.is_empty() && !action.is("-") {
            self.process.traps.push((action.clone(), certainty));
        }
    }

    pub fn lose_traps(&mut self, why: LostTrap) {
        let lost = self.process.traps.drain(..).map(|(text, _)| (text, why));
        self.script.lost_traps.extend(lost);
    }

    pub fn run_exit_traps(&mut self) {
        for (trap, certainty) in std::mem::take(&mut self.process.traps) {
            self.within(Construct::Trap { is_exit: true }, |reader| {
                reader.branch(certainty, Vec::new(), |reader| reader.run_text(&trap.bytes))
            });
        }
    }

    fn jump(&mut self, name: &str, argument: Option<&Word>, index: usize) {
        let number = argument.and_then(|word| word.text().parse::<usize>().ok());
        let jump = match name {
            "exit" => Jump::Exit,
            "return" => Jump::Return,
            "break" => Jump::Break,
            _ => Jump::Continue,
        };
        match jump {
            Jump::Exit | Jump::Return => self.leave_loops(jump, usize::MAX),
            Jump::Break => self.leave_loops(jump, number.unwrap_or(1)),
            Jump::Continue => self.leave_loops(jump, number.unwrap_or(1).saturating_sub(1)),
        }
        if jump == Jump::Return && self.certainty() != Certainty::Possible {
            self.returns += 1;
        }

        // A way out for failures leaves the ordinary way as sure as it was.
        let is_failure = matches!(jump, Jump::Exit | Jump::Return)
            && number.map_or_else(|| self.follows_failure(index), |status| status > 0);
        let rest = match self.branch_certainty() {
            Certainty::Sure if self.certainty() == Certainty::Possible => return,
            Certainty::Sure => Certainty::Possible,
            Certainty::Conditional if !is_failure => Certainty::Conditional,
            _ => return,
        };

        // The traps that are set now may be replaced before the script ends in another way.
        if jump == Jump::Exit && rest == Certainty::Conditional {
            for (trap, _) in self.process.traps.clone() {
                self.run_possibly(Construct::Trap { is_exit: true }, &trap.bytes);
            }
        }
        let goes_on = &mut self.process.goes_on[jump as usize];
        *goes_on = rest.max(*goes_on);
    }

    /// Whether a command is the `exit` of `make || exit`, which passes on the failure.
    fn follows_failure(&self, index: usize) -> bool {
        let mut guards = self.script.guards(&self.script.commands[index]);
        guards.next().is_some_and(|(test, succeeded)| {
            !succeeded && !matches!(test.program().as_str(), "[" | "[[" | "test")
        })
    }

    pub fn set(&mut self, arguments: &[Word]) {
        let mut rest = arguments;
        while let Some((word, later)) = rest.split_first() {
            let is_on = word.starts_with("-");
            if word.is("--") || !(is_on || word.starts_with("+")) {
                let values = if word.is("--") { later } else { rest };
                let is_certain = self.branches.len() <= self.process.branches_at_call;
                self.process.arguments = if is_certain { Some(values.into()) } else { None };
                self.assignments += 1;
                return;
            }
            rest = later;

            let letters = word.text();
            let mut option = String::new();
            if letters.ends_with('o')
                && let Some((name, later)) = rest.split_first()
            {
                option = name.text();
                rest = later;
            }
            if self.certainty() == Certainty::Possible || letters.starts_with("--") {
                continue;
            }
            if letters.contains('e') || option == "errexit" {
                self.process.exits_on_error = is_on;
            }
            if option == "pipefail" {
                self.process.pipes_fail = is_on;
            }
        }
    }

    fn shift(&mut self, arguments: &[Word]) {
        let count = arguments.first().map_or(Some(1), |count| count.text().parse().ok());
        let Some((old, count)) = self.process.arguments.take().zip(count) else { return };

        // Like an assignment, it makes a later round of a loop differ from the first.
        self.assignments += 1;
        let is_certain = self.branches.len() <= self.process.branches_at_call;
        if self.spend(old.len()) && is_certain && old.iter().take(count).all(Word::is_one_field) {
            self.process.arguments = old.get(count..).map(Into::into);
        }
    }

    fn enter(&mut self, arguments: &[Word], at: usize) {
        let target = arguments.iter().find(|word| word.is("-") || !word.starts_with("-"));
        let path: Element = match (target, self.directory(at)) {
            (None, _) => self.elements("HOME", at).concat().into(),
            (Some(target), _) if target.is("-") => [Byte::unknown(at)].into(),
            (Some(target), Some(current)) if is_relative(target) => {
                self.spend_on_bytes(current.bytes.len());
                [&current.bytes, &[Byte::plain(b'/', at)][..], &target.bytes].concat().into()
            }
            (Some(target), _) => target.bytes.clone(),
        };
        self.assign("PWD", vec![path], false);
    }

    /// `read`. It succeeds if it gets a whole line.
    fn read_line(&mut self, arguments: &[Word], at: usize) -> Option<bool> {
        let (letters, names) = options(arguments);
        let is_followed = letters.chars().all(|letter| matches!(letter, 'r' | 'a'));
        let line = if is_followed { self.take_line() } else { None };
        let (Some(mut line), Some(separators)) = (line, self.separators()) else {
            self.forget_named(names);
            self.forget("REPLY", at);
            return None;
        };

        let is_known = line.iter().all(|byte| byte.is_known());
        let is_whole = line.pop_if(|last| last.is(b'\n')).is_some();
        let mut fields: Vec<Element> =
            split(&line, &separators).into_iter().map(Into::into).collect();
        match names {
            [name] if letters.contains('a') => self.assign(&name.text(), fields, false),
            _ if is_known && fields.len() <= names.len() => {
                fields.resize(names.len(), [].into());
                for (name, field) in names.iter().zip(fields) {
                    self.assign(&name.text(), vec![field], false);
                }
            }
            [name] if is_known => self.assign(&name.text(), vec![line.into()], false),
            _ => {
                self.forget_named(names);
                self.forget("REPLY", at);
            }
        }
        if is_known { Some(is_whole) } else { None }
    }

    /// `mapfile -t`.
    fn read_lines(&mut self, arguments: &[Word], at: usize) {
        let (letters, names) = options(arguments);
        let name = names.first().map_or_else(|| "MAPFILE".into(), Word::text);
        let text = if letters == "t" { self.take_input() } else { None };
        let Some(text) = text else { return self.forget(&name, at) };

        let mut lines: Vec<Element> = text.split(|byte| byte.is(b'\n')).map(Into::into).collect();
        lines.pop_if(|last| last.is_empty());
        self.assign(&name, lines, false);
    }

    fn forget_named(&mut self, words: &[Word]) {
        for word in words {
            let text = word.text();
            let name = text.split(|c: char| !c.is_alphanumeric() && c != '_').next();
            self.forget(name.unwrap_or_default(), word.at.start);
        }
    }
}

fn is_relative(path: &Word) -> bool {
    path.bytes.first().is_some_and(|first| first.is_known() && !b"/~".contains(&first.value))
}

/// The letters of the flags of `read` or `mapfile`, and the names that follow them.
fn options(mut words: &[Word]) -> (String, &[Word]) {
    let mut letters = String::new();
    while let Some((flag, rest)) = words.split_first()
        && flag.starts_with("-")
    {
        letters += &flag.text()[1..];
        words = if letters.ends_with(VALUE_FLAGS) { rest.get(1..).unwrap_or(rest) } else { rest };
    }
    (letters, words)
}
