//! The edits of several fixes that write rules, derived as one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::agent::{self, Move};
use super::home::Home;
use super::{NewRule, merge, place};
use crate::coder::{Phase, Requires};
use crate::diagnostic::{Edit, Fix, WantedRule};
use crate::source::Sources;
use crate::terraform::Module;

#[derive(Default)]
pub struct Joint<'f> {
    rules: Vec<&'f WantedRule>,
    /// By the real path of their file, and then by start and end.
    edits: BTreeMap<PathBuf, BTreeMap<(u32, u32), &'f Edit>>,
}

impl<'f> Joint<'f> {
    /// Takes a fix, unless it writes no rule or edits text that another edits differently.
    pub fn add(&mut self, sources: &Sources, fix: &'f Fix) -> bool {
        let Some(rewrite) = &fix.rewrite else { return false };
        if !rewrite.edits.iter().all(|edit| self.has_room_for(sources, edit)) {
            return false;
        }

        self.rules.extend(&rewrite.rules);
        for edit in &rewrite.edits {
            let in_file = self.edits.entry(sources.get(edit.span.file).real.clone()).or_default();
            in_file.insert((edit.span.start, edit.span.end), edit);
        }
        true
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
    pub fn edits_in(
        self,
        sources: &Sources,
        module_in: &dyn Fn(&Path) -> Option<Arc<Module>>,
    ) -> Vec<Edit> {
        let mut homes = BTreeMap::new();
        let mut rules = Vec::new();

        for wanted in self.rules {
            let home = homes.entry(&wanted.module).or_insert_with(|| {
                Some(Arc::new(Home::new(sources, &module_in(&wanted.module)?, wanted.is_linted)))
            });
            let phase = if wanted.is_for_stop { Phase::Stop } else { Phase::Start };
            let moves = wanted.moved_agents.iter().filter_map(|(folder, name)| {
                let module = module_in(folder)?;
                let agent = module.declarations.get(&format!("coder_agent.{name}"))?;
                Some(Arc::new(Move::new(&module, agent, phase)))
            });

            rules.extend(home.clone().map(|home| NewRule {
                home,
                sides: wanted.sides.clone(),
                phase,
                states_phase: wanted.states_phase,
                requires: if wanted.needs_success {
                    Requires::Success
                } else {
                    Requires::Completion
                },
                reasons: wanted.reasons.clone(),
                moves: moves.collect(),
            }));
        }

        let edits = self.edits.into_values().flat_map(BTreeMap::into_values).cloned();
        with_rules(sources, edits.collect(), rules)
    }
}

impl NewRule {
    pub(super) fn wanted(&self) -> WantedRule {
        let agent = |moved: &Arc<Move>| (moved.module.folder.clone(), moved.agent.name.clone());
        WantedRule {
            module: self.home.module.folder.clone(),
            sides: self.sides.clone(),
            is_for_stop: self.phase == Phase::Stop,
            states_phase: self.states_phase,
            needs_success: self.requires == Requires::Success,
            is_linted: self.home.is_linted,
            reasons: self.reasons.clone(),
            moved_agents: self.moves.iter().map(agent).collect(),
        }
    }
}

/// `edits`, and those that move scripts and write `rules`.
pub(super) fn with_rules(
    sources: &Sources,
    mut edits: Vec<Edit>,
    rules: Vec<NewRule>,
) -> Vec<Edit> {
    let mut moves: BTreeMap<(&Path, &str), BTreeMap<Phase, &Move>> = BTreeMap::new();
    for moved in rules.iter().flat_map(|rule| &rule.moves) {
        let of_agent = moves.entry((&moved.module.folder, &moved.agent.name)).or_default();
        of_agent.insert(moved.phase, moved);
    }

    let mut blocks = Vec::new();
    for of_agent in moves.into_values() {
        let of_agent: Vec<&Move> = of_agent.into_values().collect();
        blocks.extend(agent::edits(sources, &of_agent, &mut edits));
    }

    let mut by_module: BTreeMap<PathBuf, Vec<NewRule>> = BTreeMap::new();
    for rule in rules {
        by_module.entry(rule.home.module.folder.clone()).or_default().push(rule);
    }
    for rules in by_module.into_values() {
        let home = Arc::clone(&rules[0].home);
        blocks.extend(place::edits(sources, &home, &merge::merged(rules)));
    }

    edits.extend(blocks);
    edits.sort_by_cached_key(|edit| (sources.order(edit.span), edit.span.end));
    edits
}
