//! The calls of texts, each read once for all starts of a template.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Calls;
use super::mention::encoded_scripts;
use super::shell::{
    Byte, Run, {self},
};
use crate::eval::Text;

#[derive(Default)]
pub struct Readings {
    /// Most scripts are the same in every start.
    known: RefCell<FxHashMap<Vec<u8>, Rc<Calls>>>,
    /// The steps of all scripts so far.
    spent: Cell<usize>,
}

impl Readings {
    pub fn of_script(&self, source: &[Byte]) -> Rc<Calls> {
        self.read(source, Run::AsScript)
    }

    /// Adds the calls of the scripts that `text` carries as Base64.
    pub fn with_encoded(&self, plain: &Calls, text: &Text, is_secret: bool) -> Calls {
        let mut calls = plain.clone();
        let scripts = encoded_scripts(text);
        calls.is_open |= !text.holes.is_empty() && scripts.is_empty();
        for script in scripts {
            calls.append_possible(&self.read(&shell::placeless(&script, is_secret), Run::Possibly));
        }
        calls
    }

    fn read(&self, source: &[Byte], run: Run) -> Rc<Calls> {
        let read = || Rc::new(shell::read(source, run, &self.spent));
        self.known.borrow_mut().entry(shell::fingerprint(source, run)).or_insert_with(read).clone()
    }
}
