//! The part of the shell's syntax that decides which commands run, and with which words.

mod lower;
mod lower_command;
mod lower_expansion;
mod lower_word;
mod parse;
mod tree;

pub use lower::{children, field};
pub use parse::{parse, syntax_tree};
pub use tree::{
    Assigned, Assignment, Expansion, Operation, Part, Redirect, Simple, Statement, Subscript,
    Written,
};
