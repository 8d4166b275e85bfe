//! The `coder exp sync` calls of a template: from script text to who starts, wants and completes
//! which unit.

mod call;
mod completion;
mod failures;
mod invocation;
mod mention;
mod participant;
mod passed;
mod reading;
mod trace;
mod units;
mod unseen;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use crate::shell::{Certainty, LostTrap};
pub use call::{Call, Calls, InvalidCall, Name, Refusal, Unreadable, Verb};
pub use completion::{Completion, completion, is_work};
#[cfg(feature = "dev")]
pub use mention::mentions_sync;
pub use participant::{Participant, Participants, Role};
pub use reading::ASSUMPTIONS;
#[cfg(feature = "dev")]
pub use reading::calls_in;
pub use units::{Units, Use, Wait, may_reach};
pub use unseen::{Hidden, Unseen};

use super::text::Fingerprint;
use crate::source::Span;

/// What all builds of a template share.
#[derive(Default)]
pub(super) struct Shared {
    slots: OnceCell<Vec<trace::Slot>>,
    elsewhere: OnceCell<Option<Span>>,
    calls: RefCell<FxHashMap<Fingerprint, Rc<Calls>>>,
    /// For each abridged text that was asked about, whether the whole of it is open.
    open_texts: RefCell<FxHashMap<Fingerprint, bool>>,
}

#[cfg(test)]
mod tests;
