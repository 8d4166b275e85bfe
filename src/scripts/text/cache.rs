//! The scripts that have been read. Most are the same in every build.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::ScriptText;
use crate::effects::Effects;
use crate::scripts::sync::ASSUMPTIONS;
use crate::shell::{self, Assumptions, Session};

/// A digest of all that reading a text depends on.
pub type Fingerprint = [u8; 32];

#[derive(Default)]
pub struct Cache {
    scripts: RefCell<FxHashMap<Fingerprint, Rc<shell::Script>>>,
    whole_scripts: RefCell<FxHashMap<Fingerprint, Rc<shell::Script>>>,
    effects: RefCell<FxHashMap<Fingerprint, Rc<Effects>>>,
    session: Session,
}

impl Cache {
    pub fn read(&self, text: &ScriptText) -> Rc<shell::Script> {
        let assumptions = Assumptions { follows_all: false, ..ASSUMPTIONS };
        let read = || Rc::new(shell::read(&text.source(), assumptions, &self.session));
        self.scripts.borrow_mut().entry(text.fingerprint()).or_insert_with(read).clone()
    }

    pub fn read_whole(&self, text: &ScriptText) -> Rc<shell::Script> {
        let read = || match self.scripts.borrow().get(&text.fingerprint()) {
            Some(script) if !script.is_abridged => script.clone(),
            _ => Rc::new(shell::read(&text.source(), ASSUMPTIONS, &self.session)),
        };
        self.whole_scripts.borrow_mut().entry(text.fingerprint()).or_insert_with(read).clone()
    }

    pub fn effects(&self, text: &ScriptText) -> Rc<Effects> {
        let find = || Rc::new(Effects::of(&self.read_whole(text)));
        self.effects.borrow_mut().entry(text.fingerprint()).or_insert_with(find).clone()
    }
}

impl ScriptText {
    /// Equal for texts that are the same, and are written in the same places.
    pub fn identity(&self) -> impl Eq + Hash + use<> {
        let marks = self.parts.iter().flat_map(|part| &part.text.marks);
        let origins: Vec<_> = self.parts.iter().map(|part| part.origin).collect();
        (self.fingerprint(), origins, marks.map(|mark| mark.span).collect::<Vec<_>>())
    }

    pub(in crate::scripts) fn fingerprint(&self) -> Fingerprint {
        *self.fingerprint.get_or_init(|| {
            let mut digest = Sha256::new();
            for part in &self.parts {
                let length = part.text.string.len();
                digest.update(format!("{length} {:?} {:?}", part.stretches(), part.secrets));
            }

            // What is encoded is another part, so it need not be read twice.
            for (_, run) in self.plain_runs() {
                digest.update(run);
            }
            digest.finalize().into()
        })
    }
}
