//! Puts the new rules of one module and phase into its block, or into a new one.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::NewRule;
use super::home::{Home, ORDER, can_be_followed, last_rule, name_for, unused_name};
use super::layout::{Style, insert_after};
use super::merge::PlainRule;
use super::rule::{block_of, data_source};
use crate::coder::Phase;
use crate::diagnostic::Edit;
use crate::source::Sources;
use crate::syntax::Block;
use crate::terraform::Declaration;

/// It counts only on the first line of a file.
const TFLINT_FILE_COMMENT: &str = "# tflint-ignore-file:";

pub(super) fn edits(sources: &Sources, home: &Home, rules: &[NewRule]) -> Vec<Edit> {
    let mut edits = Vec::new();

    for phase in Phase::BOTH {
        let rules: Vec<&NewRule> = rules.iter().filter(|rule| rule.phase == phase).collect();
        if rules.is_empty() {
            continue;
        }

        match &home.blocks[phase as usize] {
            Some(order) => edits.extend(join_block(sources, &order.block, &rules)),
            None => edits.extend(new_block(sources, home, phase, &rules)),
        }
    }

    // Both phases may ask for the same comment.
    let mut seen = FxHashSet::default();
    edits.retain(|edit| seen.insert(edit.clone()));
    edits
}

fn join_block(sources: &Sources, order: &Block, rules: &[&NewRule]) -> Vec<Edit> {
    let file = sources.get(order.span.file);
    let style = Style::of(&file, order);
    let mut written: Vec<PlainRule> =
        order.body.blocks.iter().filter_map(|block| PlainRule::new(&file, block)).collect();

    let mut edits = Vec::new();
    let mut appended = Vec::new();
    for rule in rules {
        let mut offers = written.iter().map(|plain| plain.extend(&file, &style, rule)).enumerate();
        match offers.find_map(|(index, offer)| Some((index, offer?))) {
            Some((index, extension)) => {
                // With both its sides longer, it would order pairs that nobody asked for.
                written.remove(index);
                edits.extend(extension);
            }
            None => appended.push(rule.comment(&style) + &rule.text(&style)),
        }
    }

    if !appended.is_empty()
        && let Some(last) = last_rule(order)
    {
        edits.push(insert_after(&file, last.span, &appended.join(style.line_end)));
    }
    edits
}

fn new_block(sources: &Sources, home: &Home, phase: Phase, rules: &[&NewRule]) -> Vec<Edit> {
    let Some(above) = last_named(sources, home, rules).or(home.last.as_ref()) else {
        return Vec::new();
    };
    let above = &above.block;
    let file = sources.get(above.span.file);
    let style = Style::of(&file, above);

    let name = unused_name(&home.module, &format!("data.{ORDER}"), name_for(phase));
    let blocks: Vec<String> =
        rules.iter().map(|rule| rule.comment(&style) + &rule.text(&style)).collect();
    let mut edits =
        vec![insert_after(&file, above.span, &data_source(&style, home, &name, &blocks))];

    // tflint loses track of the block's own comment once it has removed a declaration above it.
    if home.is_linted && !file.text.contains(TFLINT_FILE_COMMENT) {
        let start = file.text.len() - file.text.trim_start_matches('\u{feff}').len();
        let text = style.line(0, &format!("{TFLINT_FILE_COMMENT} terraform_unused_declarations"));
        edits.push(Edit { span: file.span(start..start), text });
    }
    edits
}

/// The last of the blocks that the rules name, so that a reader has met them all.
fn last_named<'h>(
    sources: &Sources,
    home: &'h Home,
    rules: &[&NewRule],
) -> Option<&'h Arc<Declaration>> {
    let selectors = rules.iter().flat_map(|rule| rule.sides.iter().flatten());
    let blocks = selectors.map(|selector| block_of(selector));
    let moves = rules.iter().flat_map(|rule| &rule.moves);
    let agents = moves.filter(|moved| moved.module.folder == home.module.folder);

    let addresses = blocks.chain(agents.map(|moved| moved.agent.address.as_str()));
    let named = addresses.filter_map(|address| home.module.declarations.get_full(address));
    named
        .filter(|(_, _, declaration)| can_be_followed(sources, declaration))
        .max_by_key(|&(index, _, _)| index)
        .map(|(_, _, declaration)| declaration)
}
