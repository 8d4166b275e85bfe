//! What all builds of a template share. Most scripts are the same in every build.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::calls::Verb;
use super::sync::Traced;
use super::text::{Environment, ShellText};
use super::{Coverage, Inventory};
use crate::coder::{Build, Template};
use crate::shell::Session;

pub struct Library {
    pub(super) session: Rc<Session>,
    texts: RefCell<FxHashSet<Rc<ShellText>>>,
    pub(super) traced: OnceCell<Traced>,
    pub(super) environment: Environment,
    coverage: RefCell<Coverage>,
}

impl Library {
    pub fn of(template: &Template) -> Rc<Self> {
        Rc::new(Self {
            session: Rc::default(),
            texts: RefCell::default(),
            traced: OnceCell::new(),
            environment: Environment::of(template.tree()),
            coverage: RefCell::default(),
        })
    }

    pub fn inventory<'b>(self: &'b Rc<Self>, build: &'b Build<'b>) -> Inventory<'b> {
        Inventory { build, library: self }
    }

    /// Notes that the checks have been through some scripts.
    pub fn cover(&self, coverage: Coverage) {
        for unread in &coverage.unread {
            log::debug!("{} is not read: {}", unread.address, unread.cause);
        }
        self.coverage.borrow_mut().append(coverage);
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage.borrow().clone()
    }

    /// Whether a script that has been read so far waits for a unit.
    pub fn has_seen_a_want(&self) -> bool {
        let texts = self.texts.borrow();
        let mut calls = texts.iter().filter_map(|text| text.calls_if_read());
        calls.any(|calls| calls.all.iter().any(|call| call.verb == Verb::Want))
    }

    /// The one copy of `text`, with whatever has been worked out for it.
    pub(super) fn share(&self, text: ShellText) -> Rc<ShellText> {
        let mut texts = self.texts.borrow_mut();
        if let Some(known) = texts.get(&text) {
            return known.clone();
        }

        let text = Rc::new(text);
        texts.insert(text.clone());
        text
    }
}
