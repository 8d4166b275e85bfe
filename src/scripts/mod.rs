//! One inventory of a build's scripts: their text, their sync calls and what they do.

pub mod calls;
pub mod sync;
mod text;

pub use text::{Cache, ScriptText};
