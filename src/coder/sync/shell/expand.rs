//! Variables, and the expansion of words into a command's fields.

use std::ops::Range;
use std::rc::Rc;

use super::flow::Shell;
use super::tree::{Part, Word};
use super::{Byte, UNKNOWN, mentions_sync, string};
use crate::coder::sync::{Certainty, Name, Verb};

/// Copying this many bytes is one step.
const BYTES_A_STEP: usize = 16;

#[derive(Clone)]
pub struct Field {
    pub bytes: Vec<Byte>,
    /// The word that it comes from.
    pub at: Range<usize>,
}

#[derive(Clone)]
pub struct Variable {
    value: Rc<[Byte]>,
    /// Outside the branch that assigned it, the value is unknown.
    branch: Option<(usize, Certainty)>,
}

impl Field {
    pub fn is_known(&self) -> bool {
        self.bytes.iter().all(|byte| byte.is_known())
    }

    pub fn text(&self) -> String {
        string(&self.bytes)
    }

    pub fn is(&self, word: &str) -> bool {
        self.bytes.iter().map(|byte| byte.value).eq(word.bytes())
    }

    /// What follows the last slash.
    pub fn program(&self) -> &[Byte] {
        self.bytes.rsplit(|byte| byte.value == b'/').next().unwrap_or_default()
    }

    pub fn name(&self) -> Name {
        let ends = self.bytes.first().zip(self.bytes.last());
        Name {
            pieces: self.bytes.split(|byte| !byte.is_known()).map(string).collect(),
            at: self.at.clone(),
            origin: ends.map_or(self.at.clone(), |(first, last)| {
                first.at as usize..first.at.max(last.at) as usize + 1
            }),
            is_secret: self.bytes.iter().any(|byte| byte.is_secret),
        }
    }
}

impl Shell<'_> {
    pub fn assign(&mut self, name: &str, value: Vec<Byte>, is_local: bool) {
        if Rc::strong_count(&self.process.variables) > 1 {
            self.spend(self.process.variables.len());
        }
        let variable = Variable { value: value.into(), branch: self.branches.last().copied() };
        let old = Rc::make_mut(&mut self.process.variables).insert(name.into(), variable);
        self.process.hidden.extend(is_local.then(|| (name.into(), old)));
    }

    pub fn assign_word(&mut self, name: &str, word: &Word, is_local: bool) {
        let value = self.unsplit(word);
        // A whole call in a variable may be run where we no longer know the variable.
        let text = string(&value);
        if mentions_sync(&text)
            && text.split_whitespace().any(|word| Verb::parse(word.as_bytes()).is_some())
        {
            self.run_possibly(&value);
        }
        self.assign(name, value, is_local);
    }

    /// The value of a word where the shell does not split it.
    pub fn unsplit(&mut self, word: &Word) -> Vec<Byte> {
        word.parts.iter().flat_map(|part| self.value(part, word)).collect()
    }

    pub fn fields(&mut self, words: &[Word]) -> Vec<Field> {
        let mut fields = Vec::new();
        for word in words {
            let field = |bytes| Field { bytes, at: word.at.clone() };
            let mut open: Option<Vec<Byte>> = None;
            for part in &word.parts {
                match (part, self.process.arguments.clone()) {
                    (Part::Variable { name, .. }, Some(arguments)) if name == "@" => {
                        self.spend(
                            arguments
                                .iter()
                                .map(|argument| 1 + argument.bytes.len() / BYTES_A_STEP)
                                .sum(),
                        );
                        for (index, argument) in arguments.iter().enumerate().take(self.steps_left)
                        {
                            fields.extend(open.take_if(|_| index > 0).map(field));
                            open.get_or_insert_default().extend(&argument.bytes);
                        }
                    }
                    (Part::Variable { is_quoted: false, .. }, _) if self.has_own_separators() => {
                        open.get_or_insert_default().push(Byte::new(UNKNOWN, word.at.start));
                    }
                    (Part::Variable { is_quoted: false, .. }, _) => {
                        for byte in self.value(part, word) {
                            match byte.value.is_ascii_whitespace() {
                                true => fields.extend(open.take().map(field)),
                                false => open.get_or_insert_default().push(byte),
                            }
                        }
                    }
                    _ => open.get_or_insert_default().extend(self.value(part, word)),
                }
            }
            fields.extend(open.map(field));
        }
        self.spend(fields.len());
        fields
    }

    /// Whether `IFS` splits at more than white space.
    fn has_own_separators(&self) -> bool {
        let is_own = |byte: &Byte| byte.is_known() && !byte.value.is_ascii_whitespace();
        self.process
            .variables
            .get("IFS")
            .is_some_and(|separators| separators.value.iter().any(is_own))
    }

    fn value(&mut self, part: &Part, word: &Word) -> Vec<Byte> {
        let value = match part {
            _ if self.steps_left == 0 => None,
            Part::Text(text) => Some(text.clone()),
            Part::Variable { name, default, .. } => match (self.lookup(name), default) {
                (Some([]), Some(default)) => Some(self.unsplit(default)),
                (value, _) => value.map(<[Byte]>::to_vec),
            },
            Part::Output(statement) => {
                self.subshell(|shell| shell.captured(|shell| shell.run(statement)));
                None
            }
            Part::Unknown => None,
        };
        let value = value.unwrap_or_else(|| vec![Byte::new(UNKNOWN, word.at.start)]);
        self.spend(1 + value.len() / BYTES_A_STEP);
        value
    }

    fn lookup(&self, name: &str) -> Option<&[Byte]> {
        if let Ok(position @ 1..) = name.parse::<usize>() {
            // An argument that is unknown may be several, or none.
            let arguments = self.process.arguments.as_ref()?;
            let is_placed = arguments.iter().take(position - 1).all(Field::is_known);
            return is_placed
                .then(|| arguments.get(position - 1).map_or(&[][..], |argument| &argument.bytes));
        }
        let variable = self.process.variables.get(name)?;
        variable
            .branch
            .is_none_or(|branch| self.branches.contains(&branch))
            .then_some(&variable.value)
    }
}
