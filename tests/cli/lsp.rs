//! The language server, as an editor talks to it.

mod diagnostics;
mod editor;
mod protocol;
mod queries;
mod task;
