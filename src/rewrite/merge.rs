//! Merges rules that share a side: new ones with each other, and a new one into one that is
//! written.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::NewRule;
use super::layout::{Style, indentation_at, line_at};
use crate::coder::{Requires, SCRIPT};
use crate::diagnostic::{Edit, words};
use crate::source::SourceFile;
use crate::syntax::{Block, Expr, ExprKind};

const RUN: usize = 0;
const AFTER: usize = 1;

/// Merging by one side can spoil a better merge by the other, so both orders are tried.
pub(super) fn merged(rules: Vec<NewRule>) -> Vec<NewRule> {
    let run_first = by_side(by_side(rules.clone(), RUN), AFTER);
    let after_first = by_side(by_side(rules, AFTER), RUN);
    if after_first.len() < run_first.len() { after_first } else { run_first }
}

fn by_side(rules: Vec<NewRule>, shared: usize) -> Vec<NewRule> {
    let mut merged = IndexMap::new();

    for rule in rules {
        let folder = rule.home.module.folder.clone();
        match merged.entry((folder, rule.phase, rule.requires, rule.sides[shared].clone())) {
            Entry::Vacant(vacant) => _ = vacant.insert(rule),
            Entry::Occupied(mut known) => known.get_mut().take_in(rule),
        }
    }
    merged.into_values().collect()
}

impl NewRule {
    fn take_in(&mut self, other: NewRule) {
        for (side, more) in self.sides.iter_mut().zip(other.sides) {
            side.extend(more);
        }
        for reason in other.reasons {
            if !self.reasons.contains(&reason) {
                self.reasons.push(reason);
            }
        }
        self.states_phase |= other.states_phase;
        self.moves.extend(other.moves);
    }
}

/// A written rule that is all literals, so that what it does is plain from its text.
pub(super) struct PlainRule<'a> {
    block: &'a Block,
    sides: [Side<'a>; 2],
    requires: Requires,
    phase: Option<&'a str>,
}

struct Side<'a> {
    selectors: BTreeSet<String>,
    last: &'a Expr,
}

impl<'a> PlainRule<'a> {
    pub fn new(file: &SourceFile, block: &'a Block) -> Option<Self> {
        // A comment inside it may speak of exactly the scripts that it has.
        let text = &file.text[block.span.range()];
        if block.kind != "rule" || ["#", "//", "/*"].iter().any(|mark| text.contains(mark)) {
            return None;
        }
        indentation_at(file, block.header.start)?;

        let word = |name: &str| match block.body.value(name) {
            Some(expr) => expr.as_str().map(Some),
            None => Some(None),
        };
        let requires = match word("requires")? {
            None | Some("success") => Requires::Success,
            Some("completion") => Requires::Completion,
            Some(_) => return None,
        };
        let sides = [Side::new(block.body.value("run")?)?, Side::new(block.body.value("after")?)?];
        Some(Self { block, sides, requires, phase: word("phase")? })
    }

    /// The edits that make this rule do what `new` does too, if the two share a side.
    pub fn extend(&self, file: &SourceFile, style: &Style, new: &NewRule) -> Option<Vec<Edit>> {
        let shared = [RUN, AFTER].into_iter().find(|&i| self.sides[i].selectors == new.sides[i])?;
        let has_same_phase = match self.phase {
            Some(phase) => phase == new.phase.name(),
            None => {
                !new.states_phase
                    && new.sides[shared].iter().any(|selector| selector.starts_with(SCRIPT))
            }
        };
        if self.requires != new.requires || !has_same_phase {
            return None;
        }

        let other = &self.sides[1 - shared];
        let separator = match indentation_at(file, other.last.span.start) {
            Some(indentation) => [",", style.line_end, indentation].concat(),
            None => ", ".to_owned(),
        };
        let added = new.sides[1 - shared].difference(&other.selectors);
        let added = added.map(|selector| separator.clone() + &words::quote(selector));

        let insert = |at: usize, text: String| Edit { span: file.span(at..at), text };
        Some(vec![
            insert(line_at(file, self.block.header.start as usize).start, new.comment(style)),
            insert(other.last.span.end as usize, added.collect()),
        ])
    }
}

impl<'a> Side<'a> {
    fn new(list: &'a Expr) -> Option<Self> {
        let ExprKind::Tuple(items) = &list.kind else { return None };
        let selectors = items.iter().map(|item| item.as_str().map(str::to_owned));
        Some(Self { selectors: selectors.collect::<Option<_>>()?, last: items.last()? })
    }
}
