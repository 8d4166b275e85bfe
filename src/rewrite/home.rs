//! The module that a rule is written in, and where in it rules go.

use std::sync::Arc;

use super::layout::{is_in_one_piece, line_at, takes_blocks};
use crate::coder::Phase;
use crate::source::Sources;
use crate::syntax::Block;
use crate::terraform::{Declaration, Mode, Module, nested_kind};

pub(super) const ORDER: &str = "coder_script_order";

pub(super) struct Home {
    pub module: Arc<Module>,
    /// For each phase, the block that its rules join, if there is one.
    pub blocks: [Option<Arc<Declaration>>; 2],
    /// A new block follows this one, if it can follow none of those that its rules name. Without
    /// one, the module has no file that takes rules.
    pub last: Option<Arc<Declaration>>,
    /// tflint checks the module, and takes a `coder_script_order` for unused.
    pub is_linted: bool,
}

impl Home {
    pub fn new(sources: &Sources, module: &Arc<Module>, is_linted: bool) -> Self {
        let mut declarations = module.declarations.values().rev();
        let last = declarations.find(|block| can_be_followed(sources, block)).cloned();

        let mut open: Vec<_> = module.of_kind(Mode::Data, ORDER).collect();
        open.retain(|order| takes_rules(sources, order));
        let blocks = Phase::BOTH.map(|phase| {
            let named_for = |wanted| open.iter().find(|order| phase_in(&order.name) == wanted);
            named_for(Some(phase)).or(named_for(None)).map(|&order| order.clone())
        });
        Self { module: module.clone(), blocks, last, is_linted }
    }
}

/// Whether a new block can be written right after this one.
pub(super) fn can_be_followed(sources: &Sources, declaration: &Declaration) -> bool {
    takes_blocks(&sources.get(declaration.block.header.file)) && !declaration.is_in_check
}

pub(super) fn last_rule(order: &Block) -> Option<&Block> {
    order.body.blocks.iter().rfind(|block| nested_kind(block) == "rule")
}

/// The word that names a phase's block of rules, and an agent's script for it.
pub(super) fn name_for(phase: Phase) -> &'static str {
    match phase {
        Phase::Start => "startup",
        Phase::Stop => "shutdown",
    }
}

/// `stem`, with a number if the module has an address of `prefix` and that name.
pub(super) fn unused_name(module: &Module, prefix: &str, stem: &str) -> String {
    let mut name = stem.to_owned();
    let mut number = 1;
    while module.declarations.contains_key(&format!("{prefix}.{name}")) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

/// Whether a rule that joins this block holds in every start, and once.
fn takes_rules(sources: &Sources, order: &Declaration) -> bool {
    let block = &order.block;
    if !can_be_followed(sources, order) || !is_in_one_piece(block) {
        return false;
    }

    // Rules of both phases are resolved at start.
    let exists_at_start = order.value("count").is_none_or(|count| {
        let last_step = count.as_reference().and_then(|reference| reference.steps.last());
        last_step.is_some_and(|step| step.attribute() == Some("start_count"))
    });
    let file = sources.get(block.span.file);
    let closing_line = line_at(&file, block.span.end as usize);

    exists_at_start
        && order.value("for_each").is_none()
        && last_rule(block).is_some_and(|rule| rule.span.end as usize <= closing_line.start)
}

/// The phase that a block's name says it is for.
fn phase_in(name: &str) -> Option<Phase> {
    if ["stop", "shutdown", "teardown"].iter().any(|word| name.contains(word)) {
        Some(Phase::Stop)
    } else if name.contains("start") {
        Some(Phase::Start)
    } else {
        None
    }
}
