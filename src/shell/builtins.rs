//! The builtins that change the shell: its flow, its options, its folder and its variables.
//! <https://www.gnu.org/software/bash/manual/html_node/Shell-Builtin-Commands.html>

use std::ops::Range;
use std::rc::Rc;

use super::expand::split;
use super::flags::{Flags, is_listed};
use super::paths::{Answer, Jump, Outcome};
use super::programs::UNMODELLED_OPTIONS;
use super::reader::Reader;
use super::source::{Byte, Kind};
use super::{Blocked, Word};

/// The flags of `set`, and of a shell, that take a value.
pub const SET_VALUE_FLAGS: &str = "-o +o -O +O --rcfile --init-file";

impl Reader<'_> {
    /// `None` if the command is none of these builtins.
    pub fn builtin(&mut self, name: &str, arguments: &[Word], index: usize) -> Option<Outcome> {
        let at = &self.script.commands[index].at.clone();
        let answer = match name {
            ":" | "true" => Answer::Yes,
            "exit" | "return" => return Some(self.exit_or_return(name, arguments.first(), at)),
            "break" | "continue" => {
                return Some(self.break_or_continue(name, arguments.first(), at));
            }
            "wait" => return Some(self.wait(arguments, at)),
            "eval" => return Some(self.eval(arguments, index)),
            "source" | "." => return Some(self.source(name, arguments, index)),
            "shift" => self.shift(arguments),
            "read" => self.read_line(arguments),
            "getopts" | "let" => {
                self.forget_named(arguments);
                Answer::Unknown
            }
            // The parser knows these, unless an expansion or `command` hides them.
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                self.forget_named(arguments);
                Answer::Assumed
            }
            "trap" | "set" => {
                if name == "set" {
                    self.set(arguments)
                } else {
                    self.trap(arguments)
                }
                Answer::Yes
            }
            _ => {
                match name {
                    "cd" | "pushd" => return Some(self.enter(name, arguments, at)),
                    "popd" => self.forget("PWD"),
                    "shopt"
                        if texts(arguments)
                            .iter()
                            .any(|name| is_listed(UNMODELLED_OPTIONS, name)) =>
                    {
                        self.may_exit()
                    }
                    "unset" => self.unset(arguments),
                    "disown" => self.state().endless_jobs.clear(),
                    "mapfile" | "readarray" => self.read_lines(arguments),
                    "printf" if arguments.first().is_some_and(|flag| flag.is("-v")) => {
                        self.forget_named(&arguments[1..arguments.len().min(2)]);
                    }
                    _ => return None,
                }
                self.usual_answer(name)
            }
        };
        Some(self.answer(answer, at))
    }

    fn exit_or_return(&mut self, name: &str, status: Option<&Word>, at: &Range<usize>) -> Outcome {
        let succeeds = match status.map(|word| (&word.bytes[..], word.short_text().parse::<i64>()))
        {
            None => self.path.status,
            Some(([Byte { kind: Kind::Failure, .. }], _)) => Some(false),
            Some((_, number)) => number.ok().map(|number| number % 256 == 0),
        };

        // Outside a function, bash only complains of a `return`, and dash exits.
        let is_return = name == "return";
        if is_return && self.running.is_empty() && !self.context.is_in_function {
            self.may_exit();
            return self.answer(Answer::No, at);
        }

        let jump = if is_return { Jump::Return } else { Jump::Exit };
        let is_fatal = is_return && succeeds != Some(true) && self.context.return_is_fatal;
        let leaving = if is_fatal { Jump::Exit(false) } else { jump(succeeds == Some(true)) };
        self.leave_loops(leaving, usize::MAX);

        let answer = succeeds.map_or(Answer::Unknown, |succeeds| Some(succeeds).into());
        let failure = self.answer(answer, at).failure;
        let success = self.leave(Blocked::Jump, at);
        self.path = failure.blocked(Blocked::Jump, at);
        if succeeds == Some(true) {
            self.path = success.blocked(Blocked::Jump, at);
        }

        self.jump(jump(true), success);
        match is_return && self.context.is_in_function {
            true if self.context.return_is_fatal => self.drop_path(failure),
            true => self.jump(jump(false), failure),
            false => self.exit(failure, false),
        }
        self.succeed()
    }

    fn break_or_continue(
        &mut self,
        name: &str,
        count: Option<&Word>,
        at: &Range<usize>,
    ) -> Outcome {
        let loops = self.context.loops;
        let count = count.map_or(Some(1), |count| count.short_text().parse::<usize>().ok());
        let Some(count) = count.filter(|count| *count > 0 && loops > 0) else {
            // Shells differ in what it leaves, in a function or a subshell of the loop.
            self.leave_loops(Jump::Exit(true), usize::MAX);
            return self.run_anything(at);
        };

        let is_break = name == "break";
        let depth = loops + 1 - count.min(loops);
        let jump = if is_break { Jump::Break(depth) } else { Jump::Continue(depth) };
        self.leave_loops(jump, count.min(loops) - usize::from(!is_break));

        self.path.status = Some(true);
        let path = self.leave(Blocked::Jump, at);
        self.jump(jump, path);
        self.succeed()
    }

    pub fn set(&mut self, arguments: &[Word]) {
        let texts = texts(arguments);
        let flags = Flags::leading(&texts, SET_VALUE_FLAGS);
        self.set_options(&flags);

        let first = flags.first_operand().unwrap_or(arguments.len());
        let has_dashes = first > 0 && texts[first - 1] == "--";
        if first < arguments.len() || has_dashes {
            self.state().arguments = Some(arguments[first..].into());
        }
        if !has_dashes && arguments.get(first).is_some_and(|word| !word.is_known()) {
            self.state().options.errexit = None;
            self.state().arguments = None;
        }
    }

    pub fn set_options(&mut self, flags: &Flags) {
        for flag in &flags.all {
            let options = &mut self.state().options;
            let option = match (flag.name.get(1..), flag.value) {
                (Some("e"), _) | (Some("o"), Some("errexit")) => &mut options.errexit,
                (Some("a"), _) | (Some("o"), Some("allexport")) => &mut options.allexport,
                (Some("o"), Some("pipefail")) => &mut options.pipefail,
                _ => continue,
            };
            *option = Some(flag.name.starts_with('-'));
        }
    }

    fn shift(&mut self, arguments: &[Word]) -> Answer {
        let count = arguments.first().map_or(Some(1), |count| count.short_text().parse().ok());
        let Some((old, count)) = self.state().arguments.take().zip(count) else {
            return Answer::Unknown;
        };
        if !self.spend(old.len()) || !old.iter().take(count).all(|word| word.is_one_field) {
            return Answer::Unknown;
        }

        let rest = old.get(count..).map(Rc::from);
        let answer = if rest.is_some() { Answer::Yes } else { Answer::No };
        self.state().arguments = rest.or(Some(old));
        answer
    }

    /// Where it fails, the rest of the script is in no folder that its author meant. So it counts
    /// as done on both paths.
    fn enter(&mut self, name: &str, arguments: &[Word], at: &Range<usize>) -> Outcome {
        let target = arguments.iter().find(|word| word.is("-") || !word.starts_with("-"));
        let path = match target {
            None => self.scalar("HOME", at.start),
            Some(target) if target.is("-") => vec![Byte::unknown(at.start)],
            Some(target) => self.path_from_here(target),
        };
        self.assign(&"PWD".into(), vec![Word::new(path, at.start..at.start)]);
        self.answer(self.usual_answer(name), at)
    }

    fn unset(&mut self, arguments: &[Word]) {
        let texts = texts(arguments);
        let flags = Flags::leading(&texts, "");

        for (index, name) in &flags.operands {
            let is_function = !flags.has("-v") && self.path.state.functions.contains_key(*name);
            if flags.has("-f") || (is_function && !self.path.state.variables.contains_key(*name)) {
                self.spend(self.path.state.functions.len() / 8);
                Rc::make_mut(&mut self.state().functions).remove(*name);
            } else if arguments[*index].is_known() && !name.contains('[') {
                self.unset_variable(&(*name).into());
            } else {
                self.forget_named(&arguments[*index..=*index]);
            }
        }
    }

    /// `read`. It succeeds if it gets a whole line.
    fn read_line(&mut self, arguments: &[Word]) -> Answer {
        let texts = texts(arguments);
        let flags = Flags::leading(&texts, "-a -d -i -n -N -p -t -u");
        let array = flags.value("-a");
        let names: Vec<&str> = flags.operands.iter().map(|(_, name)| *name).chain(array).collect();

        let is_followed = flags.all.iter().all(|flag| flag.name == "-r" || flag.name == "-a");
        let line = if is_followed { self.take_line() } else { None };
        let line = line.filter(|line| flags.has("-r") || !line.iter().any(|byte| byte.is(b'\\')));
        let (Some(mut line), Some(separators)) = (line, self.separators()) else {
            self.state().input = None;
            names.iter().chain(&["REPLY"]).for_each(|name| self.forget(name));
            return Answer::Unknown;
        };

        let is_known = line.iter().all(|byte| byte.is_known());
        let is_whole = line.pop_if(|last| last.is(b'\n')).is_some();
        let mut fields: Vec<Word> =
            split(&line, &separators).iter().map(|field| Word::of(field)).collect();
        match array {
            Some(array) => {
                fields.iter_mut().for_each(|field| field.is_one_field = field.is_known());
                self.assign(&array.into(), fields);
            }
            None if is_known && !names.is_empty() && fields.len() <= names.len() => {
                fields.resize(names.len(), Word::of(&[]));
                for (name, field) in names.iter().zip(fields) {
                    self.assign_first(&(*name).into(), field);
                }
            }
            None if is_known && names.len() == 1 => {
                let is_blank = |byte: &&Byte| {
                    byte.value.is_ascii_whitespace() && separators.contains(&byte.value)
                };
                line.truncate(line.len() - line.iter().rev().take_while(is_blank).count());
                let value = Word::of(&line[line.iter().take_while(is_blank).count()..]);
                self.assign_first(&names[0].into(), value);
            }
            None => names.iter().chain(&["REPLY"]).for_each(|name| self.forget(name)),
        }
        if is_known { Some(is_whole).into() } else { Answer::Unknown }
    }

    /// `mapfile -t`.
    fn read_lines(&mut self, arguments: &[Word]) {
        let texts = texts(arguments);
        let flags = Flags::leading(&texts, "-d -n -O -s -u -C -c");
        let name = flags.operands.first().map_or("MAPFILE", |(_, name)| name);

        let is_followed = matches!(&flags.all[..], [only] if only.name == "-t");
        let Some(text) = self.take_input().filter(|_| is_followed) else {
            return self.forget(name);
        };

        let line = |line: &[Byte]| Word {
            is_one_field: line.iter().all(|byte| byte.is_known()),
            ..Word::of(line)
        };
        let mut lines: Vec<Word> = text.split(|byte| byte.is(b'\n')).map(line).collect();
        lines.pop_if(|last| last.is(""));
        self.assign(&name.into(), lines);
    }

    /// Forgets each variable that the words may name.
    pub fn forget_named(&mut self, words: &[Word]) {
        for word in words {
            if !word.bytes.first().is_none_or(|first| first.is_known()) {
                return self.forget_variables(|name, _| is_listed("HOME PWD IFS", name));
            }
            let text = word.short_text();
            let names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            names.filter(|name| !name.is_empty()).for_each(|name| self.forget(name));
        }
    }
}

pub fn texts(words: &[Word]) -> Vec<String> {
    words.iter().map(Word::short_text).collect()
}
