//! The `orderlint` command, which checks the script ordering rules of Coder workspace templates.
//!
//! The command line and its output formats are the interface. This library offers only [`run`].

mod catalog;
mod check;
mod cli;
mod coder;
#[cfg(feature = "dev")]
#[doc(hidden)]
pub mod dev;
mod diagnostic;
mod eval;
mod limits;
mod lsp;
mod order;
mod report;
mod source;
mod syntax;
mod terraform;

/// Runs the command. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::run(arguments)
}
