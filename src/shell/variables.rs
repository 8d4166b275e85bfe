//! Variables and arrays, as far as their values are constant.

use std::rc::Rc;

use super::Word;
use super::reader::{Branch, Reader};
use super::source::{Byte, Kind, made_up};
use super::syntax::{Assigned, Assignment};

/// One element of an array, or all of a plain variable.
pub type Element = Rc<[Byte]>;

#[derive(Clone)]
pub struct Variable {
    /// There are none if it is unset.
    elements: Rc<[Element]>,
    /// Outside the branch that assigned it, the value is unknown.
    branch: Option<Branch>,
}

impl Reader<'_> {
    pub fn assignment(&mut self, assignment: &Assignment) {
        let Assignment { name, appends, is_local, at, .. } = assignment;
        let mut elements = Vec::new();
        if *appends {
            elements = self.elements(name, at.start);
        }

        match &assignment.value {
            Assigned::Scalar(word) => {
                let value = self.unsplit(word);
                // A whole command in a variable may be run where we no longer know the variable.
                self.hand_over(&value);
                match elements.first_mut() {
                    Some(first) => *first = [first, &value[..]].concat().into(),
                    None => elements.push(value.into()),
                }
            }
            Assigned::Array(words) => {
                elements.extend(self.fields(words).into_iter().map(|field| field.bytes));
            }
        }
        self.assign(name, elements, *is_local);
    }

    pub fn assign(&mut self, name: &str, elements: Vec<Element>, is_local: bool) {
        if Rc::strong_count(&self.process.variables) > 1 {
            self.spend(self.process.variables.len());
        }
        self.assignments += 1;

        let variable =
            Variable { elements: elements.into(), branch: self.branches.last().copied() };
        let old = Rc::make_mut(&mut self.process.variables).insert(name.into(), variable);
        if is_local {
            self.process.hidden.push((name.into(), old));
        }
    }

    pub fn forget(&mut self, name: &str, at: usize) {
        self.assign(name, vec![[Byte::unknown(at)].into()], false);
    }

    /// Brings back the values that were hidden since there were `count` of them.
    pub fn unhide(&mut self, count: usize) {
        let count = count.min(self.process.hidden.len());
        for (name, old) in self.process.hidden.split_off(count).into_iter().rev() {
            let variables = Rc::make_mut(&mut self.process.variables);
            match old {
                Some(old) => variables.insert(name, old),
                None => variables.remove(&name),
            };
        }
    }

    /// The value of a variable. `at` is where it is used.
    pub fn elements(&mut self, name: &str, at: usize) -> Vec<Element> {
        let elements = self.lookup(name, at).unwrap_or_else(|| vec![[Byte::unknown(at)].into()]);
        self.spend_on_bytes(elements.iter().map(|element| 16 + element.len()).sum());
        elements
    }

    fn lookup(&self, name: &str, at: usize) -> Option<Vec<Element>> {
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return self.special(name, at);
        }
        match self.process.variables.get(name) {
            Some(variable) => {
                if self.is_inside(variable.branch) {
                    Some(variable.elements.to_vec())
                } else {
                    None
                }
            }
            None if name == "HOME" => Some(vec![made_up("~", Kind::Environment, at).into()]),
            None => Some(vec![made_up(&format!("${{{name}}}"), Kind::Environment, at).into()]),
        }
    }

    /// `$1`, `$@` and `$#`.
    fn special(&self, name: &str, at: usize) -> Option<Vec<Element>> {
        let arguments = self.process.arguments.as_ref()?;
        let are_counted = |arguments: &[Word]| arguments.iter().all(Word::is_one_field);
        match name {
            "@" | "*" => Some(arguments.iter().map(|word| word.bytes.clone()).collect()),
            "#" if are_counted(arguments) => {
                Some(vec![made_up(&arguments.len().to_string(), Kind::Plain, at).into()])
            }
            _ => {
                let index = name.parse::<usize>().ok()?.checked_sub(1)?;
                let (before, rest) = arguments.split_at(index.min(arguments.len()));
                let value = rest.first().map(|word| word.bytes.clone());
                if are_counted(before) { Some(Vec::from_iter(value)) } else { None }
            }
        }
    }

    /// The characters that `IFS` splits at, if they are known.
    pub fn separators(&self) -> Option<Vec<u8>> {
        let usual = || Some(b" \t\n".to_vec());
        let Some(variable) = self.process.variables.get("IFS") else { return usual() };
        let Some(value) = variable.elements.first() else { return usual() };

        // `IFS=$old` brings back what the script started with.
        if !value.is_empty() && value.iter().all(|byte| byte.kind == Kind::Environment) {
            return usual();
        }
        let is_known = self.is_inside(variable.branch) && value.iter().all(|it| it.is_known());
        if !is_known {
            return None;
        }
        Some(value.iter().take(32).map(|byte| byte.value).collect())
    }

    /// Where `cd` has led, if anywhere.
    pub fn directory(&self, at: usize) -> Option<Word> {
        let variable = self.process.variables.get("PWD")?;
        Some(match variable.elements.first() {
            Some(path) if self.is_inside(variable.branch) => Word::new(path.clone(), at..at),
            _ => Word::unknown(at..at),
        })
    }
}
