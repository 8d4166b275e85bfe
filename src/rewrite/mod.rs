//! The edits that write a rule, and what has to change with it: an agent's own script moves into a
//! `coder_script`, and the provider's lower bound is raised. Knows no particular code.
//!
//! A check asks a [`Writer`] to turn a proposal into a [`NewRule`], and some of those into a fix,
//! which is whole on its own. `--fix` makes many at once, so it has a [`Joint`] derive their edits
//! again, with one block for all and the rules merged.

mod agent;
mod align;
mod calls;
mod floor;
mod home;
mod joint;
mod layout;
mod merge;
mod place;
mod refusal;
mod rule;
mod writer;

pub use calls::{Needed, TextId, call_span, removal, text_id, tidied};
pub use joint::Joint;
pub use refusal::Refusal;
pub use rule::{NewRule, rule_text};
pub use writer::Writer;
