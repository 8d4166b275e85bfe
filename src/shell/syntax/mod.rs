//! Shell text as one typed tree, which serves both reading and editing.
//!
//! shuck parses the text. Its tree covers four shells and has loose spans, so it is lowered to a
//! small one whose bytes keep their places.

mod command;
mod expansion;
mod mask;
mod parse;
mod refusal;
mod statement;
mod tree;
mod word;

pub use parse::{Parsed, cost, parse};
pub use tree::*;
