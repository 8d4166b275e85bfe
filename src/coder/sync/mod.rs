//! The `coder exp sync` calls of a template: from script text to who starts, wants and completes which unit.

mod call;
mod mention;
mod participant;
mod passed;
mod place;
mod shell;
mod trace;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use call::{Call, Calls, Certainty, Gap, Name, Verb};
pub use participant::{Participant, Participants, Role};

/// What all builds of a template share.
#[derive(Default)]
pub(super) struct Shared {
    slots: OnceCell<Vec<trace::Slot>>,
    /// By the text and its holes. Most scripts are the same in every start.
    read: RefCell<FxHashMap<Vec<u8>, Rc<Calls>>>,
    steps: Cell<usize>,
}

/// The calls of one text, with those that it carries as Base64.
#[cfg(feature = "dev")]
pub fn calls_in(text: &crate::eval::Text) -> Calls {
    shell::read(&shell::source(text, &[]), true, &Cell::new(0))
}
