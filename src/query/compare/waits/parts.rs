//! Dividing the waits into parts that can be compared one by one.
//!
//! All rules together may read a dozen checkboxes, and so have thousands of starts. The rules that
//! make one script wait read few, and those behind them matter only if the former have changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::coder::{Build, Site};
use crate::explore::{Builds, Effort, Explorer};
use crate::order::Selector;
use crate::order::plan::Plan;
use crate::query::compare::families::families;
use crate::query::compare::renames::Renames;

/// With no more inputs than this, trying every start costs less than dividing.
const FEW_INPUTS: usize = 6;

/// The rules of one side.
#[derive(Default)]
pub struct Rules {
    pub sites: Vec<Site>,
    /// By top-level block, the sites that can make its scripts wait.
    by_block: BTreeMap<String, BTreeSet<usize>>,
    /// The sites that count in every part.
    shared: BTreeSet<usize>,
}

/// The scripts whose waits one question is about.
pub struct Part {
    /// Top-level blocks.
    pub blocks: BTreeSet<String>,
    /// It has the scripts of all blocks but these.
    pub is_rest: bool,
}

impl Rules {
    pub fn whole(sites: Vec<Site>) -> Self {
        Self { shared: (0..sites.len()).collect(), sites, by_block: BTreeMap::new() }
    }

    pub fn read_many_inputs(&self, explorer: &Explorer) -> bool {
        let plan =
            |build: &Build| drop(Plan::between(explorer.scripts.inventory(build), &self.sites));
        let trial = explorer.ask(explorer.base_when.clone(), plan);
        trial.readings.iter().map(|reading| &reading.input).collect::<BTreeSet<_>>().len()
            > FEW_INPUTS
    }

    /// Files each site under its blocks, if those can be told in every start.
    pub fn divide(&mut self, explorer: &Explorer) {
        for (index, site) in self.sites.iter().enumerate() {
            let explored = explorer
                .search(Builds::Running, Effort::Thorough, |build| waiting_blocks(build, site));
            let blocks: Option<Vec<_>> =
                explored.trials.iter().map(|trial| trial.answer.as_ref()).collect();
            let Some(blocks) = blocks.filter(|_| explorer.is_exhaustive(&explored)) else {
                continue;
            };

            for block in blocks.into_iter().flatten() {
                self.shared.remove(&index);
                self.by_block.entry(block.clone()).or_default().insert(index);
            }
        }
    }

    /// The sites to begin with for a part.
    pub fn of_part(&self, part: &Part) -> BTreeSet<usize> {
        let own =
            part.blocks.iter().filter(|_| !part.is_rest).flat_map(|block| self.of_block(block));
        own.chain(self.shared.iter().copied()).collect()
    }

    pub fn of_block(&self, block: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_block.get(block).into_iter().flatten().copied()
    }
}

impl Part {
    /// No site and no renamed script is in two parts.
    pub fn all(sides: &[Rules; 2], renames: &Renames) -> Vec<Self> {
        let mut pairs: Vec<[&str; 2]> = renames.blocks().collect();
        for rules in sides {
            let mut first_blocks = BTreeMap::new();
            for (block, sites) in &rules.by_block {
                pairs.extend(
                    sites.iter().map(|site| [*first_blocks.entry(site).or_insert(&**block), block]),
                );
            }
        }

        let has_sites =
            |block: &String| sides.iter().any(|rules| rules.by_block.contains_key(block));
        let families =
            families([], pairs).into_iter().filter(|family| family.iter().any(has_sites));
        let mut parts: Vec<Self> = families
            .map(|family| Self { blocks: family.into_iter().collect(), is_rest: false })
            .collect();

        let blocks = parts.iter().flat_map(|part| part.blocks.clone()).collect();
        parts.push(Self { blocks, is_rest: true });
        parts
    }

    pub fn has(&self, block: &str) -> bool {
        self.blocks.contains(block) != self.is_rest
    }
}

/// The top-level blocks that `run` names, if that is known. No `count` of theirs is read.
fn waiting_blocks(build: &Build, site: &Site) -> Option<Vec<String>> {
    if let Some(call) = build.template.tree().calls_to(site.node).first() {
        return Some(vec![call.address.to_string()]);
    }

    let (rules, faults) = build.rules(site);
    if !faults.is_empty() || rules.iter().any(|rule| rule.run.unknown.is_some()) {
        return None;
    }
    let selectors = rules.iter().flat_map(|rule| &rule.run.selectors);
    selectors
        .map(|written| Some(Selector::parse(written.value.as_str()?, written.span)?.address()))
        .collect()
}
