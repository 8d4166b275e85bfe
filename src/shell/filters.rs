//! What the few programs print that scripts use to carry text and to split lists.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::flags::is_listed;
use super::programs::{SETTING_PRINTERS, SILENT};
use super::reader::Reader;
use super::source::{Byte, Kind, made_up, spell, with_escapes};
use super::state::Sink;
use super::{Access, Dialect, Word};

impl Reader<'_> {
    /// Prints what a program prints.
    pub fn follow_output(&mut self, program: &str, arguments: &[Word], at: usize) {
        let output = &self.path.state.descriptors[1];
        let is_shown = matches!(output.sink, Sink::Inherited);
        let is_unseen =
            output.file.is_none() && (is_shown || !(self.is_of_interest || self.has_holes));
        if is_listed(SILENT, program) || (is_unseen && is_listed("echo printf", program)) {
            return;
        }

        if !self.spend_on_bytes(arguments.iter().map(Word::size).sum()) {
            return;
        }
        if let Some(text) = self.output(program, arguments, at) {
            return self.print(&text);
        }
        self.print(&[Byte::unknown(at)]);
        arguments.iter().for_each(|argument| self.hand_over(&argument.bytes));
    }

    /// `None` for another program, or a use that we do not follow. `at` is where the command is.
    fn output(&mut self, program: &str, arguments: &[Word], at: usize) -> Option<Vec<Byte>> {
        let line_break = Byte::plain(b'\n', at);
        let (flags, operands): (Vec<&Word>, Vec<&Word>) =
            arguments.iter().partition(|word| word.starts_with("-"));

        match (program, &flags[..], &operands[..]) {
            ("echo", ..) => Some(echo(arguments, self.context.dialect, at)),
            _ if is_listed(SETTING_PRINTERS, program) => {
                Some([&made_up("PATH=", Kind::Plain, at)[..], &[Byte::unknown(at)]].concat())
            }
            ("printf", ..) => self.printf(arguments),
            ("cat", [], []) => self.take_input(),
            ("cat", [], [name]) => self.file_to_read(name),
            ("command" | "which", ..) => {
                let folder = [Byte::unknown(at), Byte::plain(b'/', at)];
                Some([&folder[..], &self.assumed_program(arguments)?.bytes].concat())
            }
            ("tee", ..) => {
                let text = self.take_input()?;
                let access = if !flags.iter().any(|flag| flag.is("-a") || flag.is("--append")) {
                    Access::Write
                } else {
                    Access::Append
                };
                for name in operands {
                    let file = self.open_for_writing(name, access);
                    self.write(&file, &text);
                }
                Some(text)
            }
            ("base64", [flag], []) if ["-d", "-D", "--decode"].iter().any(|name| flag.is(name)) => {
                let text = self.take_input()?;
                Some(self.decode(&text).unwrap_or_else(|| vec![Byte::unknown(at)]))
            }
            ("tr", [], [from, to]) => {
                let (from, to) = (character(from)?, character(to)?);
                let change =
                    |byte: Byte| if byte.is(from) { Byte { value: to, ..byte } } else { byte };
                Some(self.take_input()?.into_iter().map(change).collect())
            }
            ("tr", [flag], [unwanted]) if flag.is("-d") => {
                let unwanted = character(unwanted)?;
                Some(self.take_input()?.into_iter().filter(|byte| !byte.is(unwanted)).collect())
            }
            ("basename", [], [path, suffix @ ..]) if path.is_known() => {
                let mut segments = path.bytes.rsplit(|byte| byte.is(b'/'));
                let mut name = segments.find(|segment| !segment.is_empty())?;
                if let [suffix] = suffix
                    && spell(name).ends_with(&suffix.known()?)
                {
                    name = name.get(..name.len().checked_sub(suffix.bytes.len())?)?;
                }
                Some([name, &[line_break]].concat())
            }
            ("dirname", [], [path]) if !path.bytes.last()?.is(b'/') => {
                let slash = path.bytes.iter().rposition(|byte| byte.is(b'/'))?;
                let is_named = path.bytes[slash..].iter().all(|byte| byte.is_known());
                is_named.then(|| [&path.bytes[..slash.max(1)], &[line_break]].concat())
            }
            ("realpath", _, [path])
                if path.starts_with("/") || path.bytes.first()?.value == b'~' =>
            {
                Some([&path.bytes[..], &[line_break]].concat())
            }
            ("pwd", [], []) => Some([&self.scalar("PWD", at)[..], &[line_break]].concat()),
            _ => None,
        }
    }

    /// It follows `%s` and `%b`, and uses its format again for as long as there are values.
    fn printf(&mut self, arguments: &[Word]) -> Option<Vec<Byte>> {
        let (format, values) = arguments.split_first()?;
        if format.starts_with("-") {
            return None;
        }
        let format = with_escapes(&format.bytes);

        let mut text = Vec::new();
        let mut values = values.iter();
        loop {
            let left = values.len();
            let mut rest = format.iter().copied();
            while let Some(byte) = rest.next() {
                if !byte.is(b'%') {
                    text.push(byte);
                    continue;
                }
                match rest.next()?.value {
                    b'%' => text.push(byte),
                    b's' => text.extend(values.next().iter().flat_map(|value| value.bytes.iter())),
                    b'b' => text
                        .extend(values.next().iter().flat_map(|value| with_escapes(&value.bytes))),
                    _ => return None,
                }
            }
            if values.len() == 0 || values.len() == left || !self.spend_on_bytes(format.len()) {
                return Some(text);
            }
        }
    }

    fn decode(&mut self, text: &[Byte]) -> Option<Vec<Byte>> {
        let digits: Vec<Byte> = text.iter().copied().filter(|byte| !byte.is(b'\n')).collect();
        let Some(first) = digits.first() else { return Some(Vec::new()) };

        if let [only] = digits[..]
            && let Some(index) = self.source.decoded(only)
        {
            self.is_decoded[index] = true;
            let text = &self.source.texts()[index];
            return if self.spend_on_bytes(text.len()) { Some(text.clone()) } else { None };
        }
        if let Some(hole) = digits.iter().find(|byte| byte.kind == Kind::Hole) {
            return Some(vec![*hole]);
        }

        // Digits that are written out decode to text that has no place of its own.
        let decoded = String::from_utf8(STANDARD.decode(spell(&digits)).ok()?).ok()?;
        let is_secret = digits.iter().any(|byte| byte.kind == Kind::Secret);
        let kind = if is_secret { Kind::Secret } else { Kind::Plain };
        Some(made_up(&decoded.replace('\r', ""), kind, first.at as usize))
    }
}

/// dash's `echo` always reads escapes, and has no flag to say so.
fn echo(arguments: &[Word], dialect: Dialect, at: usize) -> Vec<Byte> {
    let flags = if dialect == Dialect::Dash { "-n" } else { "-n -e -E -ne -en" };
    let is_flag = |word: &&Word| word.size() <= 3 && is_listed(flags, &word.text());
    let (flags, words) = arguments.split_at(arguments.iter().take_while(is_flag).count());
    let has = |letter: u8| flags.iter().any(|flag| flag.bytes.iter().any(|byte| byte.is(letter)));

    let mut text = joined(words);
    if has(b'e') || dialect == Dialect::Dash {
        text = with_escapes(&text);
    }
    if !has(b'n') {
        text.push(Byte::plain(b'\n', words.last().map_or(at, |last| last.at.end)));
    }
    text
}

/// The words with a space between each two.
pub fn joined(words: &[Word]) -> Vec<Byte> {
    let mut text = Vec::new();
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            text.push(Byte::plain(b' ', word.at.start));
        }
        text.extend(word.bytes.iter());
    }
    text
}

/// A set of `tr` that has one character.
fn character(word: &Word) -> Option<u8> {
    match with_escapes(&word.bytes)[..] {
        [only] if only.is_known() => Some(only.value),
        _ => None,
    }
}
