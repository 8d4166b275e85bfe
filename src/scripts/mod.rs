//! One inventory of a build's scripts: their text, their sync calls and what they do.
//!
//! A [`Library`] lasts as long as its template, and reads each distinct text once. An [`Inventory`]
//! lists the [`Script`]s of one build. Nothing of a script is evaluated until it is asked for, so
//! exploration varies only the inputs that a check has used.

pub mod calls;
mod coverage;
mod inventory;
mod library;
mod script;
pub mod sync;
mod text;

pub use coverage::{Coverage, Uncovered, cause_and_remedy};
pub use inventory::{Inventory, Listing, Slot, is_hook, slots};
pub use library::Library;
pub use script::{Form, Script};
pub use text::ScriptText;
