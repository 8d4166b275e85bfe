//! The language server, as an editor talks to it.

mod actions;
mod diagnostics;
pub mod editor;
mod protocol;
mod queries;
mod rename;
mod settings;
mod task;
