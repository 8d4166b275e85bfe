//! The `orderlint` command, which checks the script ordering rules of Coder workspace templates.
//!
//! The command line and its output formats are the interface. This library offers only [`run`].

mod check;
mod cli;
mod coder;
#[cfg(feature = "dev")]
#[doc(hidden)]
pub mod dev;
mod diagnostic;
mod effects;
mod eval;
mod explore;
mod fetch;
mod fix;
mod ide;
mod limits;
mod lints;
mod lsp;
mod modules;
mod order;
mod query;
mod races;
mod report;
mod rewrite;
mod scripts;
mod shell;
mod source;
mod syntax;
mod terraform;
mod workspace;

/// Runs the command. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::run(arguments)
}
