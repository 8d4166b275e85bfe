//! The `coder exp sync` calls of one script, from its commands.

mod call;
mod completion;
mod failures;
mod invocation;
mod mention;
mod reading;

pub use crate::shell::{Certainty, LostTrap};
pub use call::{Call, Calls, InvalidCall, Name, Refusal, Verb};
pub use completion::{Completion, completion, is_work};
pub use mention::{encoded_mentions, mentions_sync};
pub use reading::{ASSUMPTIONS, calls_in};

#[cfg(test)]
mod tests;
