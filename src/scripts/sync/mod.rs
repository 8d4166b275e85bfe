//! The `coder exp sync` calls of a template: who starts, wants and completes which unit.
//!
//! <https://coder.com/docs/admin/templates/startup-coordination>

mod participant;
mod passed;
mod trace;
mod units;
mod unseen;

pub use super::calls::*;
pub use participant::{Participant, Participants};
pub(super) use trace::Traced;
pub use units::{Units, Use, Wait, may_reach};
pub use unseen::Unseen;
pub(super) use unseen::is_given_an_agent;
