//! The expansion of written words into a command's fields:
//! <https://www.gnu.org/software/bash/manual/html_node/Shell-Expansions.html>.

use std::ops::Range;

use super::Word;
use super::pattern::{is_empty, replace, trim};
use super::reader::Reader;
use super::source::{Byte, Kind, made_up, with_patterns};
use super::syntax::{Arithmetic, Expansion, Operation, Part, Subscript, Written};
use crate::limits;

/// What a word is expanded for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Fields,
    /// One field, as in an assignment.
    Text,
    /// One field, in which the wildcards of values outside quotes count.
    Pattern,
}

/// The fields of one word, while it is being expanded. Each comes with whether it is surely one.
#[derive(Default)]
struct Fields {
    closed: Vec<(Vec<Byte>, bool)>,
    open: Option<(Vec<Byte>, bool)>,
}

impl Fields {
    fn add(&mut self, bytes: &[Byte], is_one_field: bool) {
        let (field, is_one) = self.open.get_or_insert((Vec::new(), true));
        field.extend(bytes);
        *is_one &= is_one_field;
    }

    fn close(&mut self) {
        self.closed.extend(self.open.take());
    }

    /// Blanks only part fields. Any other separator ends one, even if that leaves it empty.
    fn add_split(&mut self, bytes: &[Byte], separators: &[u8]) {
        let mut follows_blank = false;
        for byte in bytes {
            if !separators.iter().any(|separator| byte.is(*separator)) {
                self.add(&[*byte], stays_in_its_field(*byte));
                follows_blank = false;
            } else if byte.value.is_ascii_whitespace() {
                follows_blank |= self.open.is_some();
                self.close();
            } else if !std::mem::take(&mut follows_blank) {
                self.add(&[], true);
                self.close();
            }
        }
    }

    fn finish(mut self) -> impl Iterator<Item = (Vec<Byte>, bool)> {
        self.close();
        self.closed.into_iter()
    }
}

/// Outside quotes, what is unknown may be any number of fields. We take the home folder to be one.
fn stays_in_its_field(byte: Byte) -> bool {
    byte.is_known()
        || matches!(byte.kind, Kind::Encoded | Kind::Failure)
        || b"~!".contains(&byte.value)
}

/// Splits a text as the shell does at the characters of `IFS`.
pub fn split(bytes: &[Byte], separators: &[u8]) -> Vec<Vec<Byte>> {
    let mut fields = Fields::default();
    fields.add_split(bytes, separators);
    fields.finish().map(|(field, _)| field).collect()
}

impl Reader<'_> {
    /// The value of a word where the shell does not split it.
    pub fn unsplit(&mut self, word: &Written) -> Vec<Byte> {
        self.joined_fields(word, Mode::Text)
    }

    pub fn one_field(&mut self, word: &Written) -> Word {
        match &word.parts[..] {
            [Part::Text { bytes, .. }] => Word::new(bytes.clone(), word.at.clone()),
            _ => Word::new(self.unsplit(word), word.at.clone()),
        }
    }

    pub fn pattern(&mut self, word: &Written) -> Vec<Byte> {
        self.joined_fields(word, Mode::Pattern)
    }

    fn joined_fields(&mut self, word: &Written, mode: Mode) -> Vec<Byte> {
        let mut fields = Fields::default();
        self.expand(&word.parts, &word.at, mode, &mut fields);

        let mut all = fields.finish().map(|(field, _)| field);
        let mut text = all.next().unwrap_or_default();
        all.for_each(|field| text.extend([Byte::plain(b' ', word.at.start)].iter().chain(&field)));
        text
    }

    pub fn fields(&mut self, words: &[Written]) -> Vec<Word> {
        let mut all = Vec::with_capacity(words.len());
        words.iter().for_each(|word| self.add_fields(word, &mut all));
        all
    }

    pub fn add_fields(&mut self, word: &Written, all: &mut Vec<Word>) {
        if let [Part::Text { bytes, is_quoted }] = &word.parts[..] {
            self.spend(1 + bytes.len() / 64);
            if *is_quoted || is_one_written_field(bytes) {
                return all.push(Word::new(bytes.clone(), word.at.clone()));
            }
        }

        let mut fields = Fields::default();
        self.expand(&word.parts, &word.at, Mode::Fields, &mut fields);
        for (mut bytes, is_one_field) in fields.finish() {
            self.spend(1);
            if !is_one_field {
                forget_braces(&mut bytes);
            }
            all.push(Word { is_one_field, ..Word::new(bytes, word.at.clone()) });
        }
    }

    fn expand(&mut self, parts: &[Part], at: &Range<usize>, mode: Mode, fields: &mut Fields) {
        let unknown = [Byte::unknown(at.start)];
        for part in parts {
            match part {
                _ if !self.spend(1) => return fields.add(&unknown, false),
                Part::Text { bytes, is_quoted } => {
                    self.spend_on_bytes(bytes.len());
                    fields.add(bytes, *is_quoted || is_one_written_field(bytes));
                }
                Part::Variable(expansion) => self.variable(expansion, at, mode, fields),
                Part::Output { statement, is_quoted } => {
                    let mut output = self.substitute(statement);
                    while output.pop_if(|last| last.is(b'\n')).is_some() {}
                    self.add(&output, mode, *is_quoted, fields);
                }
                Part::Process { statement, is_input } => {
                    fields.add(&self.substitute_process(statement, *is_input, at), true);
                }
                Part::Arithmetic(arithmetic) => {
                    self.arithmetic(arithmetic);
                    fields.add(&unknown, true);
                }
                Part::Unknown { is_quoted } => fields.add(&unknown, *is_quoted),
            }
        }
    }

    pub fn arithmetic(&mut self, arithmetic: &Arithmetic) {
        stacker::maybe_grow(256 << 10, 1 << 20, || self.fields(&arithmetic.words));
        for name in &arithmetic.assigns {
            if self.spend(1) {
                self.forget(name);
            }
        }
    }

    /// Adds the value of an expansion.
    fn add(&mut self, value: &[Byte], mode: Mode, is_quoted: bool, fields: &mut Fields) {
        if !self.spend_on_bytes(value.len()) {
            return;
        }
        if is_quoted || mode == Mode::Text {
            // A wildcard in a value stands for whichever name it has matched.
            return match value
                .iter()
                .find(|byte| mode == Mode::Pattern && byte.kind == Kind::Pattern)
            {
                Some(wildcard) => fields.add(&[Byte::unknown(wildcard.at as usize)], true),
                None => fields.add(value, true),
            };
        }

        let marked = with_patterns(value, false);
        match (self.separators(), value.first()) {
            _ if mode == Mode::Pattern => fields.add(&marked, true),
            (Some(separators), _) => fields.add_split(&marked, &separators),
            (None, Some(first)) => fields.add(&[Byte::unknown(first.at as usize)], false),
            (None, None) => {}
        }
    }

    fn variable(
        &mut self,
        expansion: &Expansion,
        at: &Range<usize>,
        mode: Mode,
        fields: &mut Fields,
    ) {
        let Expansion { name, subscript, operation, is_quoted } = expansion;
        let unknown = || vec![Word::unknown(at.clone())];

        let mut values = self.elements(name, at.start);
        if let Subscript::One(index) = *subscript {
            let is_placed = values.iter().take(index).all(|value| value.is_one_field);
            values = if is_placed { Vec::from_iter(values.get(index).cloned()) } else { unknown() };
        }

        let values = match operation {
            Operation::None => Some(values),
            Operation::Length => length(&values, *subscript, at).map(|length| vec![length]),
            Operation::Default { word, has_colon, assigns } => match is_set(&values, *has_colon) {
                Some(true) => Some(values),
                Some(false) if *assigns => {
                    let value = self.one_field(word);
                    self.assign_first(name, value.clone());
                    Some(vec![value])
                }
                Some(false) => return self.operand(word, *is_quoted, mode, fields),
                None => {
                    let default = self.perhaps_expand(word);
                    if *assigns {
                        self.forget(name);
                    }
                    overridable_path(name, &values, &default).map(|path| vec![path])
                }
            },
            Operation::Alternative { word, has_colon } => match is_set(&values, *has_colon) {
                Some(true) => return self.operand(word, *is_quoted, mode, fields),
                Some(false) => Some(Vec::new()),
                None => {
                    self.perhaps_expand(word);
                    None
                }
            },
            Operation::Trim { pattern, is_suffix, is_longest } => {
                let pattern = self.pattern(pattern);
                let is_literal = pattern.iter().all(|byte| byte.is_known());
                let cost = |length: usize| {
                    if is_literal { length } else { length * length * pattern.len() / 32 }
                };
                self.edit(&values, cost, |value| trim(value, &pattern, *is_suffix, *is_longest))
            }
            Operation::Replace { pattern, with, place } => {
                let (pattern, with) = (self.pattern(pattern), self.unsplit(with));
                let is_literal = pattern.iter().all(|byte| byte.is_known());
                let tries = |length: usize| if is_literal { 1 } else { length };
                let cost =
                    |length: usize| length * (pattern.len() * tries(length) / 4 + with.len() + 1);
                self.edit(&values, cost, |value| replace(value, &pattern, &with, *place))
            }
        };
        self.add_elements(&values.unwrap_or_else(unknown), expansion, at, mode, fields);
    }

    fn add_elements(
        &mut self,
        values: &[Word],
        of: &Expansion,
        at: &Range<usize>,
        mode: Mode,
        fields: &mut Fields,
    ) {
        let are_fields = of.subscript == Subscript::Each || (mode == Mode::Fields && !of.is_quoted);
        if !are_fields {
            fields.add(&[], true);
        }

        for (index, value) in values.iter().enumerate() {
            if index > 0 && are_fields {
                fields.close();
            } else if index > 0 {
                let first = self
                    .separators()
                    .map(|all| all.first().map(|first| Byte::plain(*first, at.start)));
                fields.add(first.unwrap_or(Some(Byte::unknown(at.start))).as_slice(), true);
            }

            self.add(&value.bytes, mode, of.is_quoted, fields);

            // A variable of the environment may be unset, and then has no element.
            let is_inherited =
                values.len() == 1 && !of.name.starts_with('@') && is_empty(&value.bytes).is_none();
            if (!value.is_one_field || is_inherited) && of.subscript == Subscript::Each {
                fields.add(&[], false);
            }
        }
    }

    /// The word of `${name:-word}` or `${name:+word}`.
    fn operand(&mut self, word: &Written, is_quoted: bool, mode: Mode, fields: &mut Fields) {
        if is_quoted {
            fields.add(&[], true);
        }
        for part in &word.parts {
            match part {
                Part::Text { bytes, is_quoted: false } => self.add(bytes, mode, is_quoted, fields),
                _ => stacker::maybe_grow(256 << 10, 1 << 20, || {
                    self.expand(std::slice::from_ref(part), &word.at, mode, fields);
                }),
            }
        }
    }

    /// Runs the substitutions of a word that the shell may or may not expand.
    fn perhaps_expand(&mut self, word: &Written) -> Word {
        let skipping = self.split(None);
        let value = stacker::maybe_grow(256 << 10, 1 << 20, || self.one_field(word));
        self.join(skipping);
        value
    }

    /// Changes each value. `None` if one of the results is not known, or costs too much.
    fn edit(
        &mut self,
        values: &[Word],
        cost: impl Fn(usize) -> usize,
        change: impl Fn(&[Byte]) -> Option<Vec<Byte>>,
    ) -> Option<Vec<Word>> {
        let mut changed = Vec::new();
        for value in values {
            if value.size() > limits::WORD_BYTES || !self.spend_on_bytes(cost(value.size())) {
                return None;
            }
            changed.push(Word { bytes: change(&value.bytes)?.into(), ..value.clone() });
        }
        Some(changed)
    }
}

/// `{a,b}` and `{1..3}` are not expanded, so what they give is unknown.
fn forget_braces(field: &mut Vec<Byte>) {
    let is_brace = |byte: &Byte, value| byte.kind == Kind::Pattern && byte.value == value;
    let first = field.iter().position(|byte| is_brace(byte, b'{'));
    let last = field.iter().rposition(|byte| is_brace(byte, b'}'));
    if let Some((first, last)) = first.zip(last).filter(|(first, last)| first < last) {
        field.splice(first..=last, [Byte::unknown(field[first].at as usize)]);
    }
}

/// Unknown text of the template is taken to be a part of the word that it stands in.
fn is_one_written_field(bytes: &[Byte]) -> bool {
    let is_hole = !bytes.is_empty() && bytes.iter().all(|byte| byte.is_hole());
    !is_hole && bytes.iter().all(|byte| byte.kind != Kind::Pattern)
}

/// `${DIR:-/srv/app}`, where only the environment can set `DIR`. It decides no test, but keeps its
/// spelling, so that two scripts can be seen to mean one path.
fn overridable_path(name: &str, values: &[Word], default: &Word) -> Option<Word> {
    let is_inherited = |byte: &Byte| byte.kind == Kind::Environment;
    let is_spelled = |byte: &Byte| {
        is_inherited(byte) || (byte.kind == Kind::Plain && !byte.value.is_ascii_whitespace())
    };

    let is_path =
        b"/~".contains(&default.bytes.first()?.value) && default.size() <= limits::WORD_BYTES;
    if !is_path
        || !default.bytes.iter().all(is_spelled)
        || !values.first()?.bytes.iter().all(is_inherited)
    {
        return None;
    }
    let spelling = format!("${{{name}:-{}}}", default.text());
    Some(Word::new(made_up(&spelling, Kind::Environment, default.at.start), default.at.clone()))
}

/// With a colon, an empty value counts as none.
fn is_set(values: &[Word], has_colon: bool) -> Option<bool> {
    match values {
        [] => Some(false),
        [only] => is_empty(&only.bytes).map(|is_empty| !(is_empty && has_colon)),
        _ => values.iter().any(|value| is_empty(&value.bytes) == Some(false)).then_some(true),
    }
}

fn length(values: &[Word], subscript: Subscript, at: &Range<usize>) -> Option<Word> {
    let is_counted = |value: &Word| {
        value.size() <= limits::WORD_BYTES
            && value.bytes.iter().all(|byte| byte.is_known() && byte.value.is_ascii())
    };
    let count = match subscript {
        Subscript::One(_) if values.iter().all(is_counted) => values.iter().map(Word::size).sum(),
        Subscript::One(_) => return None,
        // A variable of the environment may be unset.
        _ if values.iter().all(|value| value.is_one_field)
            && (values.len() != 1 || is_empty(&values[0].bytes).is_some()) =>
        {
            values.len()
        }
        _ => return None,
    };
    Some(Word::new(made_up(&count.to_string(), Kind::Plain, at.start), at.clone()))
}
