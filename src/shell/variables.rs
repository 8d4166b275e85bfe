//! Variables and arrays, with their attributes and scopes.

use std::rc::Rc;

use super::Word;
use super::flags::is_listed;
use super::paths::{Answer, Jump, Outcome};
use super::pattern::is_empty;
use super::programs::CHANGING_VARIABLES;
use super::reader::Reader;
use super::source::{Byte, Kind, environment, made_up};
use super::state::{State, Variable};
use super::syntax::{Assigned, Assignment, Declaration};

/// Every environment has these, so an assignment changes them for other programs too.
const ALWAYS_EXPORTED: &str = "HOME PATH PWD";

impl Reader<'_> {
    pub fn assignment(&mut self, assignment: &Assignment) {
        let value = self.assigned(assignment);
        self.store(&assignment.name, value);
        if matches!(assignment.value, Assigned::Elements(_)) {
            self.variable_mut(&assignment.name).may_be_array = true;
        }
    }

    /// The elements that an assignment gives, and whether any others may follow.
    fn assigned(&mut self, assignment: &Assignment) -> Option<(Vec<Word>, bool)> {
        let Assignment { name, value, appends, at } = assignment;
        let new = match value {
            Assigned::Nothing => return None,
            Assigned::Scalar(word) => vec![self.one_field(word)],
            Assigned::Array(words) => self.fields(words),
            Assigned::Elements(words) => {
                self.fields(words);
                return Some((Vec::new(), true));
            }
        };

        // A whole command in a variable may be run where we no longer know the variable.
        if let (Assigned::Scalar(_), [value]) = (value, &new[..]) {
            self.hand_over(&value.bytes);
        }

        // A plain assignment changes only the first element of an array.
        let is_array = self.may_be_array(name);
        let is_scalar = matches!(value, Assigned::Scalar(_));
        if !(*appends || is_scalar && is_array) {
            return Some((new, false));
        }

        let mut elements = self.elements(name, at.start);

        // What is unknown may be any number of elements, and a variable of the environment none.
        let is_open = is_array && elements.first().is_some_and(|first| !first.is_one_field);
        if let [only] = &mut elements[..]
            && !is_scalar
        {
            only.is_one_field &= is_empty(&only.bytes).is_some();
        }

        match (elements.first_mut(), &new[..]) {
            (Some(first), [new]) if is_scalar && *appends => {
                self.spend_on_bytes(first.size() + new.size());
                *first = Word::new([&first.bytes[..], &new.bytes].concat(), at.clone());
            }
            (Some(first), [new]) if is_scalar => *first = new.clone(),
            _ => elements.extend(new),
        }
        Some((elements, is_open && is_scalar))
    }

    pub fn assign(&mut self, name: &Rc<str>, elements: Vec<Word>) {
        self.store(name, Some((elements, false)));
    }

    /// `read`, `for` and `${name:=word}` leave the further elements of an array as they are.
    pub fn assign_first(&mut self, name: &Rc<str>, value: Word) {
        self.store(name, Some((vec![value], self.may_be_array(name))));
    }

    fn may_be_array(&self, name: &str) -> bool {
        self.path.state.variables.get(name).is_some_and(|variable| variable.may_be_array)
    }

    pub fn export(&mut self, name: &Rc<str>, value: Word) {
        self.assign(name, vec![value]);
        self.variable_mut(name).is_exported = true;
    }

    pub fn forget(&mut self, name: &str) {
        self.store(&name.into(), Some((Vec::new(), true)));
    }

    fn store(&mut self, name: &Rc<str>, value: Option<(Vec<Word>, bool)>) {
        let Some((elements, is_open)) = value else { return };
        let exports_all = self.path.state.options.allexport == Some(true);
        self.spend(elements.len() / 4);

        let variable = self.variable_mut(name);
        variable.is_exported |= exports_all;
        variable.may_be_array |=
            elements.len() > 1 || elements.iter().any(|element| !element.is_one_field);
        if variable.is_converted {
            (variable.elements, variable.is_open) = (Rc::default(), true);
        } else if !variable.is_read_only {
            (variable.elements, variable.is_open) = (elements.into(), is_open);
        }
    }

    fn variable_mut(&mut self, name: &Rc<str>) -> &mut Variable {
        let state = &self.path.state;
        let is_shared = Rc::strong_count(state) > 1 || Rc::strong_count(&state.variables) > 1;
        self.spend(name.len() / 16 + if is_shared { 1 + state.variables.len() / 4 } else { 1 });

        let is_exported = !self.path.state.variables.contains_key(name)
            && (is_listed(ALWAYS_EXPORTED, name) || self.source.has_variable(name));
        let variables = Rc::make_mut(&mut self.state().variables);
        variables
            .entry(name.clone())
            .or_insert_with(|| Variable { is_exported, ..Variable::unknown() })
    }

    pub fn unset_variable(&mut self, name: &Rc<str>) {
        // Unsetting a caller's local brings back what that hides.
        let is_local = self.variable_mut(name).hidden.is_some();
        self.store(name, Some((Vec::new(), is_local)));
        self.variable_mut(name).is_exported = false;
    }

    /// Something that we do not see may have assigned any variable that is not kept.
    pub fn forget_variables(&mut self, is_kept: impl Fn(&str, &Variable) -> bool) {
        self.spend(self.path.state.variables.len() / 2);
        if !is_kept("PWD", &Variable::unknown()) {
            self.forget("PWD");
        }

        let state = self.state();
        state.has_other_environment = true;
        for (name, variable) in Rc::make_mut(&mut state.variables) {
            if !variable.is_read_only && !is_kept(name, variable) {
                (variable.elements, variable.is_open) = (Rc::default(), true);
            }
        }
    }

    /// `export`, `local`, `declare` and `readonly`.
    /// <https://www.gnu.org/software/bash/manual/html_node/Bash-Builtins.html>
    pub fn declare(&mut self, declaration: &Declaration) -> Outcome {
        let builtin = &*declaration.builtin;
        let (flags, others): (Vec<Word>, Vec<Word>) = self
            .fields(&declaration.words)
            .into_iter()
            .partition(|word| word.starts_with("-") || word.starts_with("+"));
        let letters: String = flags.iter().map(Word::short_text).collect();
        self.forget_named(&others);

        if letters.contains(['f', 'F', 'p']) {
            let names = declaration.assignments.iter().map(|assignment| &assignment.name);
            for name in names.filter(|_| builtin == "export" || letters.contains('x')) {
                self.spend(self.path.state.functions.len() / 8);
                let function = Rc::make_mut(&mut self.state().functions).get_mut(name);
                function.into_iter().for_each(|function| function.is_exported = true);
            }
            self.print(&[Byte::unknown(flags[0].at.start)]);
            return self.answer(Answer::Unknown, &flags[0].at);
        }

        // All values are expanded before any is assigned.
        let values: Vec<_> = declaration.assignments.iter().map(|one| self.assigned(one)).collect();
        let is_local = !is_listed("export readonly", builtin) && !letters.contains('g');
        let is_unexported =
            letters.contains("+x") || (builtin == "export" && letters.contains('n'));
        self.state().has_aliased_variables |= letters.contains('n') && builtin != "export";

        for (Assignment { name, at, .. }, value) in declaration.assignments.iter().zip(values) {
            if is_local && !self.running.is_empty() {
                self.hide(name);
            } else if value.is_none() && !self.path.state.variables.contains_key(name) {
                let inherited = self.elements(name, at.start);
                self.assign(name, inherited);
            }

            self.variable_mut(name).is_converted |= letters.contains(['i', 'l', 'u', 'A']);
            self.store(name, value);

            let variable = self.variable_mut(name);
            variable.is_exported |= builtin == "export" || letters.contains('x');
            variable.is_exported &= !is_unexported;
            variable.is_read_only |= builtin == "readonly" || letters.contains('r');
        }
        self.answer(Answer::Assumed, &(0..0))
    }

    /// Makes a variable local to the innermost call. Shells differ in what it then holds.
    fn hide(&mut self, name: &Rc<str>) {
        let call = self.locals.len();
        let old = self.path.state.variables.get(name).cloned();
        if old.as_ref().and_then(|old| old.hidden.as_ref()).is_some_and(|hidden| hidden.0 == call) {
            return;
        }

        self.locals.last_mut().into_iter().for_each(|names| names.push(name.clone()));
        let variable = self.variable_mut(name);
        let (is_exported, hidden) = (variable.is_exported, Some(Rc::new((call, old))));
        *variable = Variable { is_exported, hidden, ..Variable::unknown() };
    }

    /// Runs a call, after which the variables that it has hidden come back.
    pub fn with_locals(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.locals.push(Vec::new());
        let call = self.locals.len();

        self.catching(|reader| {
            let mut outcome = run(reader);
            let names = reader.locals.pop().unwrap_or_default();
            if names.is_empty() || !reader.spend(names.len() * (2 + reader.jumps.len())) {
                return outcome;
            }

            let reveal =
                |state: &mut State| names.iter().for_each(|name| reveal(state, name, call));
            reader.change_both(&mut outcome, reveal);
            for (jump, path) in &mut reader.jumps {
                let state = Rc::make_mut(&mut path.state);
                reveal(state);

                // The trap that an `exit` runs may still see the call's own values.
                if matches!(jump, Jump::Exit(_)) && !state.exit_traps.is_empty() {
                    let unknown = names.iter().map(|name| (name.clone(), Variable::unknown()));
                    Rc::make_mut(&mut state.variables).extend(unknown);
                }
            }
            outcome
        })
    }

    /// `NAME=value command`
    pub fn with_assignments(
        &mut self,
        all: &[Assignment],
        run: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if all.is_empty() {
            return run(self);
        }
        self.with_locals(|reader| {
            for assignment in all {
                let value = reader.assigned(assignment);
                reader.hide(&assignment.name);
                reader.store(&assignment.name, value);
                reader.variable_mut(&assignment.name).is_exported = true;
            }
            run(reader)
        })
    }

    /// The elements of a variable, of which one may stand for any number. `at` is where it is used.
    pub fn elements(&mut self, name: &str, at: usize) -> Vec<Word> {
        let unknown = || Word::unknown(at..at);
        let state = &self.path.state;
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            let elements = self.special(name, at).unwrap_or_else(|| vec![unknown()]);
            self.spend(elements.len());
            return elements;
        }

        let is_aliased = state.has_aliased_variables && name != "HOME";
        let Some(variable) = state.variables.get(name).filter(|_| !is_aliased) else {
            let known = self
                .source
                .variable(name, at)
                .filter(|_| !state.has_other_environment && !is_aliased);
            return vec![match known {
                Some(value) => Word::new(value, at..at),
                None if is_aliased || is_listed(CHANGING_VARIABLES, name) => unknown(),
                None => Word::new(environment(name, at), at..at),
            }];
        };
        if is_listed(CHANGING_VARIABLES, name) {
            return vec![unknown()];
        }

        let mut elements = variable.elements.to_vec();
        if variable.is_open {
            // From now on it is at least equal to itself, so that it can name one file twice.
            elements.push(unknown());
            let variable = self.variable_mut(&name.into());
            (variable.elements, variable.is_open) = (elements[..].into(), false);
        }
        self.spend(elements.len());
        elements
    }

    pub fn scalar(&mut self, name: &str, at: usize) -> Vec<Byte> {
        let elements = self.elements(name, at);
        let first = elements.first().filter(|first| self.spend_on_bytes(first.size()));
        first.map(|first| first.bytes.to_vec()).unwrap_or_default()
    }

    /// <https://www.gnu.org/software/bash/manual/html_node/Special-Parameters.html>
    fn special(&self, name: &str, at: usize) -> Option<Vec<Word>> {
        let word = |bytes: Vec<Byte>| Some(vec![Word::new(bytes, at..at)]);
        let arguments = || self.path.state.arguments.as_deref();
        let are_counted = |arguments: &[Word]| arguments.iter().all(|word| word.is_one_field);

        match name {
            "?" if self.path.status? => word(made_up("0", Kind::Plain, at)),
            "?" => word(vec![Byte::of_kind(Kind::Failure, at)]),
            "!" => word(vec![Byte { value: b'!', ..Byte::unknown(self.path.state.last_job?) }]),
            "$" => word(environment("$", at)),
            "@" | "*" => Some(arguments()?.to_vec()),
            "#" if are_counted(arguments()?) => {
                word(made_up(&arguments()?.len().to_string(), Kind::Plain, at))
            }
            _ => {
                let index = name.parse::<usize>().ok()?.checked_sub(1)?;
                let (before, rest) = arguments()?.split_at(index.min(arguments()?.len()));
                are_counted(before).then(|| Vec::from_iter(rest.first().cloned()))
            }
        }
    }

    /// The characters that `IFS` splits at, if they are known.
    pub fn separators(&self) -> Option<Vec<u8>> {
        let usual = || Some(b" \t\n".to_vec());
        let Some(variable) = self.path.state.variables.get("IFS") else { return usual() };
        let Some(value) = variable.elements.first() else {
            return if variable.is_open { None } else { usual() };
        };

        // `IFS=$old` brings back what the script started with.
        if value.size() > 0 && value.bytes.iter().all(|byte| byte.kind == Kind::Environment) {
            return usual();
        }
        (value.size() <= 32 && value.is_known())
            .then(|| value.bytes.iter().map(|byte| byte.value).collect())
    }

    /// Where `cd` has led, if anywhere.
    pub fn directory(&self, at: usize) -> Option<Word> {
        let variable = self.path.state.variables.get("PWD")?;
        Some(variable.elements.first().cloned().unwrap_or_else(|| Word::unknown(at..at)))
    }
}

fn reveal(state: &mut State, name: &Rc<str>, call: usize) {
    let hidden = state.variables.get(name).and_then(|variable| variable.hidden.clone());
    let Some((_, old)) = hidden.as_deref().filter(|hidden| hidden.0 == call) else { return };

    let variables = Rc::make_mut(&mut state.variables);
    match old {
        Some(old) => variables.insert(name.clone(), old.clone()),
        None => variables.remove(name),
    };
}
