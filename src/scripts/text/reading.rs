//! A text as the shell takes it, and all that follows from the text alone.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::Part;
use super::environment::Variables;
use crate::effects::Effects;
use crate::scripts::calls::{ASSUMPTIONS, Calls, calls_in, mentions_sync};
use crate::shell::{self, Reason, Session, Source};

/// Two are equal if the shell reader could not tell them apart, wherever they are written. Each
/// answer is worked out when it is first asked for.
pub struct ShellText {
    parts: Rc<[Part]>,
    variables: Variables,
    /// It is for a Windows agent, so it has no commands that we could read.
    is_powershell: bool,
    session: Rc<Session>,
    script: OnceCell<shell::Script>,
    calls: OnceCell<Rc<Calls>>,
    effects: OnceCell<Rc<Effects>>,
}

impl ShellText {
    pub(super) fn new(parts: Rc<[Part]>, is_powershell: bool, session: Rc<Session>) -> Self {
        let (variables, script, calls, effects) = Default::default();
        Self { parts, variables, is_powershell, session, script, calls, effects }
    }

    /// The same text in another environment.
    pub(super) fn with(&self, variables: Variables) -> Self {
        Self {
            variables,
            ..Self::new(self.parts.clone(), self.is_powershell, self.session.clone())
        }
    }

    /// Its commands.
    pub fn script(&self) -> &shell::Script {
        self.script.get_or_init(|| {
            if self.is_powershell {
                return shell::Script::default();
            }
            let bytes: usize = self.parts.iter().map(|part| part.text.string.len()).sum();
            log::debug!("reading a script of {bytes} bytes");
            shell::read(&self.source(), ASSUMPTIONS, &self.session)
        })
    }

    pub fn calls(&self) -> &Rc<Calls> {
        self.calls.get_or_init(|| {
            let mut calls = calls_in(self.script());
            if self.is_powershell && self.parts.iter().any(|part| mentions_sync(&part.text.string))
            {
                calls.is_open = true;
                calls.gap = Some((Reason::OtherLanguage, 0));
            }
            Rc::new(calls)
        })
    }

    pub(in crate::scripts) fn calls_if_read(&self) -> Option<&Rc<Calls>> {
        self.calls.get()
    }

    /// What its commands make and need, and whether they end.
    pub fn effects(&self) -> &Rc<Effects> {
        self.effects.get_or_init(|| Rc::new(Effects::of(self.script())))
    }

    pub fn source(&self) -> Source {
        let mut source = Source::default();
        for part in self.parts.iter() {
            source.push(&part.text.string, &part.stretches(), &part.secrets);
        }
        for (name, value) in &self.variables {
            source.set_variable(name, value);
        }
        source
    }

    fn key(&self) -> impl Iterator<Item = impl Eq + Hash> {
        self.parts.iter().map(|part| {
            let encoded: Vec<_> = part.text.encoded.iter().map(|text| &text.range).collect();
            (&part.text.string, &part.text.holes, &part.text.hole_variables, encoded, &part.secrets)
        })
    }
}

impl PartialEq for ShellText {
    fn eq(&self, other: &Self) -> bool {
        self.is_powershell == other.is_powershell
            && self.variables == other.variables
            && self.key().eq(other.key())
    }
}

impl Eq for ShellText {}

impl Hash for ShellText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().for_each(|part| part.hash(state));
        self.variables.hash(state);
    }
}
