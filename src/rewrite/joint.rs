//! The edits of several fixes that write rules, derived as one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::agent::{self, Move};
use super::{NewRule, merge, place};
use crate::coder::Phase;
use crate::diagnostic::{Edit, Fix};
use crate::source::Sources;

/// What one fix is to do.
pub(super) struct Rewrite {
    pub rules: Vec<NewRule>,
    /// What it changes besides: the text of scripts, and the provider's lower bound.
    pub edits: Vec<Edit>,
}

#[derive(Default)]
pub struct Joint<'f> {
    /// By the folder of their module.
    rules: BTreeMap<&'f Path, Vec<NewRule>>,
    /// By the real path of their file, and then by start and end.
    edits: BTreeMap<PathBuf, BTreeMap<(u32, u32), &'f Edit>>,
}

impl<'f> Joint<'f> {
    /// Takes a fix, unless it writes no rule or edits text that another edits differently.
    pub fn add(&mut self, sources: &Sources, fix: &'f Fix) -> bool {
        let rewrite = fix.intent.as_ref().and_then(|intent| intent.0.downcast_ref::<Rewrite>());
        let Some(rewrite) = rewrite else { return false };
        if !rewrite.edits.iter().all(|edit| self.has_room_for(sources, edit)) {
            return false;
        }

        self.take(sources, rewrite);
        true
    }

    pub(super) fn take(&mut self, sources: &Sources, rewrite: &'f Rewrite) {
        for rule in &rewrite.rules {
            self.rules.entry(&rule.home.module.folder).or_default().push(rule.clone());
        }
        for edit in &rewrite.edits {
            let in_file = self.edits.entry(sources.get(edit.span.file).real.clone()).or_default();
            in_file.insert((edit.span.start, edit.span.end), edit);
        }
    }

    fn has_room_for(&self, sources: &Sources, edit: &Edit) -> bool {
        let Some(in_file) = self.edits.get(&sources.get(edit.span.file).real) else { return true };
        let (start, end) = (edit.span.start, edit.span.end);

        match in_file.get(&(start, end)) {
            Some(same) => same.text == edit.text,
            None => in_file.range(..(end, 0)).next_back().is_none_or(|(&(_, to), _)| to <= start),
        }
    }

    /// In order within each file. Edits at one place are to be made in this order too.
    pub fn edits(self, sources: &Sources) -> Vec<Edit> {
        let mut edits: Vec<Edit> =
            self.edits.into_values().flat_map(BTreeMap::into_values).cloned().collect();

        let mut moves: BTreeMap<(&Path, &str), BTreeMap<Phase, &Move>> = BTreeMap::new();
        for moved in self.rules.values().flatten().flat_map(|rule| &rule.moves) {
            let of_agent = moves.entry((&moved.module.folder, &moved.agent.name)).or_default();
            of_agent.insert(moved.phase, moved);
        }

        let mut blocks = Vec::new();
        for of_agent in moves.into_values() {
            let of_agent: Vec<&Move> = of_agent.into_values().collect();
            blocks.extend(agent::edits(sources, &of_agent, &mut edits));
        }
        for rules in self.rules.into_values() {
            let home = Arc::clone(&rules[0].home);
            blocks.extend(place::edits(sources, &home, &merge::merged(rules)));
        }

        edits.extend(blocks);
        edits.sort_by_cached_key(|edit| (sources.order(edit.span), edit.span.end));
        edits
    }
}
