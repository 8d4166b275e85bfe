//! Runs the parser within a budget.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::lower::Lowering;
use super::tree::Statement;
use crate::shell::source::Byte;

/// The parser gets the text in pieces of this size, so that we can count how often it reads each.
const CHUNK: usize = 64;
/// It reports progress once in this many operations.
const OPERATIONS: usize = 100;
/// An operation of its error recovery costs about this many ordinary ones.
const RECOVERY_COST: usize = 4;
const SETUP_STEPS: usize = 20;

/// `None` if the text takes more steps than are left, or is nested too deeply.
pub fn parse(source: &[Byte], steps_left: &mut usize) -> Option<Statement> {
    Lowering::program(source, syntax_tree(source, steps_left)?.root_node())
}

/// The parser's own tree. Its offsets are indexes in `source`.
pub fn syntax_tree(source: &[Byte], steps_left: &mut usize) -> Option<Tree> {
    let text: Vec<u8> = source.iter().map(|byte| for_parser(*byte)).chain([b'\n']).collect();

    let left = Cell::new(steps_left.saturating_sub(SETUP_STEPS));
    let spend = |steps: usize| {
        left.set(left.get().saturating_sub(steps));
        left.get() > 0
    };
    let mut chunk = |at: usize, _| {
        if spend(1) { text.get(at..text.len().min(at + CHUNK)).unwrap_or(&[]) } else { &[] }
    };
    let mut progress = |state: &ParseState| {
        let cost = if state.has_error() { RECOVERY_COST } else { 1 };
        if spend(OPERATIONS * cost) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };

    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut chunk, None, Some(options));

    *steps_left = left.get();
    if *steps_left == 0 { None } else { tree }
}

/// All that is special to a shell is ASCII, and the grammar's scanner is not safe with every other
/// character. What is not known is a letter too.
fn for_parser(byte: Byte) -> u8 {
    if byte.is_known() && byte.value.is_ascii() && byte.value != 0 { byte.value } else { b'x' }
}
