//! The `coder exp sync` calls of a template: from script text to who starts, wants and completes
//! which unit.

mod participant;
mod passed;
mod trace;
mod units;
mod unseen;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use super::calls::*;
pub use participant::{Participant, Participants, Role};
pub use units::{Units, Use, Wait, may_reach};
pub use unseen::{Hidden, Unseen};

use super::ScriptText;
use super::text::Fingerprint;
use crate::coder::Template;
use crate::source::Span;

/// What all builds of a template share.
#[derive(Default)]
pub struct Shared {
    slots: OnceCell<Vec<trace::Slot>>,
    elsewhere: OnceCell<Option<Span>>,
    calls: RefCell<FxHashMap<Fingerprint, Rc<Calls>>>,
    /// For each abridged text that was asked about, whether the whole of it is open.
    open_texts: RefCell<FxHashMap<Fingerprint, bool>>,
}

impl Template<'_> {
    /// Whether a script that has been read so far waits for a unit.
    pub fn has_seen_a_want(&self) -> bool {
        let texts = self.sync.calls.borrow();
        texts.values().flat_map(|calls| &calls.all).any(|call| call.verb == Verb::Want)
    }

    pub fn calls_of(&self, text: &ScriptText) -> Rc<Calls> {
        let read = || Rc::new(calls_in(&text.read(self)));
        self.sync.calls.borrow_mut().entry(text.fingerprint()).or_insert_with(read).clone()
    }

    /// Whether an unknown or unread part of a text may make calls. This reads all of it.
    pub fn is_open(&self, text: &ScriptText) -> bool {
        let calls = self.calls_of(text);
        if calls.is_open || !calls.is_abridged {
            return calls.is_open;
        }

        let read = || calls_in(&text.read_whole(self)).is_open;
        *self.sync.open_texts.borrow_mut().entry(text.fingerprint()).or_insert_with(read)
    }
}
