//! The `coder exp sync` calls of a template: from script text to who starts, wants and completes which unit.

mod call;
mod mention;
mod participant;
mod passed;
mod place;
mod reading;
mod shell;
mod trace;
mod units;

use std::cell::OnceCell;

pub use call::{Call, Calls, Certainty, Gap, LostTrap, Name, Verb};
pub use participant::{Participant, Participants, Role};
pub use units::{Units, Use, Wait, may_reach};

/// What all builds of a template share.
#[derive(Default)]
pub(super) struct Shared {
    slots: OnceCell<Vec<trace::Slot>>,
    is_elsewhere: OnceCell<bool>,
    readings: reading::Readings,
}

/// The calls of one text, with those that it carries as Base64.
#[cfg(feature = "dev")]
pub fn calls_in(text: &crate::eval::Text) -> Calls {
    let readings = reading::Readings::default();
    readings.with_encoded(&readings.of_script(&shell::source(text, &[])), text, false)
}
