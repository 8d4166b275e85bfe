//! The expansion of written words into a command's fields.

use std::ops::Range;

use super::pattern::{is_empty, replace, trim};
use super::reader::Reader;
use super::source::{Byte, Kind, made_up};
use super::syntax::{Expansion, Operation, Part, Statement, Subscript, Written};
use super::variables::Element;
use super::{Construct, Word};

/// The fields of one word, while it is being expanded.
#[derive(Default)]
struct Fields {
    closed: Vec<Vec<Byte>>,
    open: Option<Vec<Byte>>,
}

impl Fields {
    fn add(&mut self, bytes: &[Byte]) {
        self.open.get_or_insert_default().extend(bytes);
    }

    fn close(&mut self) {
        self.closed.extend(self.open.take());
    }

    /// Blanks only part fields. Any other separator ends one, even if that leaves it empty.
    fn add_split(&mut self, bytes: &[Byte], separators: &[u8]) {
        let mut follows_blank = false;
        for byte in bytes {
            if !separators.iter().any(|separator| byte.is(*separator)) {
                self.add(&[*byte]);
                follows_blank = false;
            } else if byte.value.is_ascii_whitespace() {
                follows_blank |= self.open.is_some();
                self.close();
            } else if !std::mem::take(&mut follows_blank) {
                self.add(&[]);
                self.close();
            }
        }
    }

    fn finish(mut self) -> Vec<Vec<Byte>> {
        self.close();
        self.closed
    }
}

/// Splits a text as the shell does at the characters of `IFS`.
pub fn split(bytes: &[Byte], separators: &[u8]) -> Vec<Vec<Byte>> {
    let mut fields = Fields::default();
    fields.add_split(bytes, separators);
    fields.finish()
}

impl Reader<'_> {
    /// The value of a word where the shell does not split it.
    pub fn unsplit(&mut self, word: &Written) -> Vec<Byte> {
        let mut fields = Fields::default();
        self.expand(word, false, &mut fields);
        fields.finish().join(&Byte::plain(b' ', word.at.start))
    }

    pub fn fields(&mut self, words: &[Written]) -> Vec<Word> {
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            let mut fields = Fields::default();
            self.expand(word, true, &mut fields);
            all.extend(fields.finish().into_iter().map(|bytes| Word::new(bytes, word.at.clone())));
        }
        self.spend(all.len());
        all
    }

    fn expand(&mut self, word: &Written, splits: bool, fields: &mut Fields) {
        let unknown = [Byte::unknown(word.at.start)];
        for part in &word.parts {
            match part {
                _ if self.steps_left == 0 => return fields.add(&unknown),
                Part::Text(text) => {
                    self.spend_on_bytes(text.len());
                    fields.add(text);
                }
                Part::Variable(expansion) => self.variable(expansion, &word.at, splits, fields),
                Part::Output { statement, is_quoted } => {
                    let mut output = self.output_of(statement);
                    while output.pop_if(|last| last.is(b'\n')).is_some() {}
                    self.add(&output, splits && !is_quoted, fields);
                }
                Part::Process(statement) => {
                    let output = self.output_of(statement);
                    self.add_pipe_file(&unknown, output);
                    fields.add(&unknown);
                }
                Part::Assigns(names) => {
                    names.iter().for_each(|name| self.forget(name, word.at.start));
                    fields.add(&unknown);
                }
                Part::Unknown => fields.add(&unknown),
            }
        }
    }

    fn output_of(&mut self, statement: &Statement) -> Vec<Byte> {
        self.capture(Construct::Substitution, |reader| reader.run(statement))
    }

    fn add(&mut self, value: &[Byte], splits: bool, fields: &mut Fields) {
        if !splits {
            return fields.add(value);
        }
        match (self.separators(), value.first()) {
            (Some(separators), _) => fields.add_split(value, &separators),
            (None, Some(first)) => fields.add(&[Byte::unknown(first.at as usize)]),
            (None, None) => {}
        }
    }

    fn variable(&mut self, it: &Expansion, at: &Range<usize>, splits: bool, fields: &mut Fields) {
        let unknown = || -> Element { [Byte::unknown(at.start)].into() };
        let splits_here = splits && !it.is_quoted;

        let mut values = self.elements(&it.name, at.start);
        if let Subscript::One(index) = it.subscript {
            let is_placed = values.iter().take(index).all(|value| is_empty(value).is_some());
            values = if is_placed {
                Vec::from_iter(values.get(index).cloned())
            } else {
                vec![unknown()]
            };
        }

        let values = match &it.operation {
            Operation::None => Some(values),
            Operation::Length => length(&values, it.subscript, at.start).map(|it| vec![it]),
            Operation::Default { word, has_colon } => match is_set(&values, *has_colon) {
                Some(true) => Some(values),
                Some(false) => return self.operand(word, it.is_quoted, splits, fields),
                None => None,
            },
            Operation::Alternative { word, has_colon } => match is_set(&values, *has_colon) {
                Some(true) => return self.operand(word, it.is_quoted, splits, fields),
                Some(false) => Some(Vec::new()),
                None => None,
            },
            Operation::Trim { pattern, is_suffix, is_longest } => {
                let pattern = self.unsplit(pattern);
                self.edit(&values, |value| trim(value, &pattern, *is_suffix, *is_longest))
            }
            Operation::Replace { pattern, with, mode } => {
                let (pattern, with) = (self.unsplit(pattern), self.unsplit(with));
                self.edit(&values, |value| replace(value, &pattern, &with, *mode))
            }
        };
        let values = values.unwrap_or_else(|| vec![unknown()]);

        if it.subscript != Subscript::Each && !splits_here {
            let separator = self.separators().map_or(Some(Byte::unknown(at.start)), |all| {
                all.first().map(|first| Byte::plain(*first, at.start))
            });
            return fields.add(&values.join(separator.as_slice()));
        }
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                fields.close();
            }
            self.add(value, splits_here, fields);
        }
    }

    /// The word of `${name:-word}` or `${name:+word}`.
    fn operand(&mut self, word: &Written, is_quoted: bool, splits: bool, fields: &mut Fields) {
        match &word.parts[..] {
            [] if is_quoted => fields.add(&[]),
            [Part::Text(text)] => self.add(text, splits && !is_quoted, fields),
            _ => stacker::maybe_grow(256 << 10, 1 << 20, || self.expand(word, splits, fields)),
        }
    }

    /// Changes each value. `None` if one of the results is not known.
    fn edit(
        &mut self,
        values: &[Element],
        change: impl Fn(&[Byte]) -> Option<Vec<Byte>>,
    ) -> Option<Vec<Element>> {
        let mut changed = Vec::new();
        for value in values {
            // A search may try each stretch of the value.
            if !self.spend(1 + value.len()) {
                return None;
            }
            let new = change(value)?;
            self.spend_on_bytes(new.len());
            changed.push(new.into());
        }
        Some(changed)
    }
}

/// With a colon, an empty value counts as none.
fn is_set(values: &[Element], has_colon: bool) -> Option<bool> {
    match values {
        [] => Some(false),
        [only] => is_empty(only).map(|is_empty| !(is_empty && has_colon)),
        _ => Some(true),
    }
}

fn length(values: &[Element], subscript: Subscript, at: usize) -> Option<Element> {
    let bytes = values.concat();
    let count = match subscript {
        Subscript::One(_) if bytes.iter().all(|it| it.is_known() && it.value.is_ascii()) => {
            bytes.len()
        }
        Subscript::One(_) => return None,
        _ if values.iter().all(|value| is_empty(value).is_some()) => values.len(),
        _ => return None,
    };
    Some(made_up(&count.to_string(), Kind::Plain, at).into())
}
