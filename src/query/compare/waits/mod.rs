//! Which waits differ between two builds.

mod differ;
mod lost;
mod order;
mod parts;

use std::cell::Cell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::renames::Renames;
use super::template::{Answer, Builds, Explorers};
use super::{Side, scripts};
use crate::coder::Site;
use crate::limits;
use crate::order::plan::{Form, Plan, TooMuchWork};
use crate::query::address::top_block;
use crate::query::gaps;
use crate::query::size::{self, TooLarge};
use differ::Differ;
use order::{Interned, Name, Order};
use parts::{Part, Rules};

/// Compares the waits of one template, build after build.
pub(super) struct Waits<'a> {
    /// For each side.
    rules: [Rules; 2],
    renames: &'a Renames,
    /// The work of all builds so far.
    steps: Cell<usize>,
}

/// What some of the rules come to on each side.
struct Orders {
    sides: [Option<Order>; 2],
    names: Names,
    interned: Interned,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Size(#[from] TooLarge),
    #[error("following them takes more than {} steps", limits::PLAN_STEPS)]
    Work,
}

impl From<TooMuchWork> for Refusal {
    fn from(_: TooMuchWork) -> Self {
        Self::Work
    }
}

impl<'a> Waits<'a> {
    pub fn new(explorers: &Explorers, sites: [Vec<Site>; 2], renames: &'a Renames) -> Self {
        let mut rules = sites.map(Rules::whole);
        let sides = || Side::each(explorers.each_ref().map(Option::as_ref));

        if sides().any(|(side, explorer)| rules[side as usize].read_many_inputs(explorer)) {
            sides().for_each(|(side, explorer)| rules[side as usize].divide(explorer));
        }
        Self { rules, renames, steps: Cell::new(0) }
    }

    pub fn parts(&self) -> Vec<Part> {
        Part::all(&self.rules, self.renames)
    }

    pub fn compare(&self, builds: Builds, part: &Part) -> Answer {
        let mut answer = Answer::default();
        if let Err(refusal) = self.compare_into(&mut answer, builds, part) {
            answer.found.clear();
            answer.gaps.push((None, format!("the waits are too many to compare: {refusal}")));
        }
        answer
    }

    fn compare_into(
        &self,
        answer: &mut Answer,
        builds: Builds,
        part: &Part,
    ) -> Result<(), Refusal> {
        let mut chosen = self.rules.each_ref().map(|rules| rules.of_part(part));
        let mut orders = self.orders(answer, builds, &chosen)?;

        let is_own = |name: Name| part.has(top_block(&orders.interned[name]));
        let [before, now] =
            orders.sides.each_ref().map(|side| Some(side.as_ref()?.outline(is_own)));
        // The waits of a removed template go with its scripts.
        if before == now || now.is_none() {
            return Ok(());
        }

        // A direct wait that differs may be implied by those behind it.
        while before.is_some() && self.choose_behind(&orders, &mut chosen) {
            orders = self.orders(answer, builds, &chosen)?;
        }

        let Orders { sides: [old, Some(new)], names, interned } = &orders else { return Ok(()) };
        let gone =
            old.as_ref().map(|old| gone(old, new, builds, names, interned)).unwrap_or_default();
        let result = Differ { old: old.as_ref(), new, interned, answer }.run(&gone);
        answer.found.retain(|found| {
            found.difference.wait().is_some_and(|wait| part.has(top_block(&wait.run)))
        });

        self.charge(orders.sides.iter().flatten().map(|order| order.plan.steps()).sum())?;
        Ok(result?)
    }

    /// Adds the sites that can make an awaited script wait, and says whether there were any.
    fn choose_behind(&self, orders: &Orders, chosen: &mut [BTreeSet<usize>; 2]) -> bool {
        let mut has_grown = false;
        for (side, order) in Side::each(orders.sides.each_ref().map(Option::as_ref)) {
            let awaited = order.edges.iter().map(|edge| &order.plan.scripts[edge.after].address);
            for block in awaited.map(|address| top_block(address)).collect::<FxHashSet<_>>() {
                for site in self.rules[side as usize].of_block(block) {
                    has_grown |= chosen[side as usize].insert(site);
                }
            }
        }
        has_grown
    }

    /// `chosen` are the indexes of the sites of each side.
    fn orders(
        &self,
        answer: &mut Answer,
        builds: Builds,
        chosen: &[BTreeSet<usize>; 2],
    ) -> Result<Orders, Refusal> {
        self.charge(0)?;
        let mut plans = Vec::new();
        for (side, inventory) in Side::each(builds) {
            let all = &self.rules[side as usize].sites;
            let sites: Vec<&Site> =
                chosen[side as usize].iter().map(|&index| &all[index]).collect();
            let plan = Plan::between(inventory, sites.iter().copied());

            size::check_edges(&plan)?;
            self.charge(plan.pairs() + plan.scripts.len() + sites.len())?;
            plans.push((side, inventory.build.template.tree(), sites, plan));
        }

        let scripts = plans.iter().flat_map(|(.., plan)| &plan.scripts);
        let names = Names::new(scripts.filter_map(|script| script.resource.as_ref()));
        let mut interned = Interned::default();
        let mut sides = [None, None];

        for (side, tree, sites, plan) in plans {
            let order = Order::new(tree, &sites, plan, |script| {
                let block = names.block_of(&script.instance);
                let own = block.as_deref().unwrap_or(&script.address);
                let current = if side == Side::Old { self.renames.current(own) } else { own };
                interned.insert_full(current.into()).0
            });

            size::check_text(&order.plan, &order.edges, &[])?;
            add_gaps(answer, side, &sites, &order);
            sides[side as usize] = Some(order);
        }
        Ok(Orders { sides, names, interned })
    }

    fn charge(&self, steps: usize) -> Result<(), Refusal> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::PLAN_STEPS { Err(Refusal::Work) } else { Ok(()) }
    }
}

fn add_gaps(answer: &mut Answer, side: Side, sites: &[&Site], order: &Order) {
    for gap in gaps::of_plan(&order.plan, sites.iter().copied()) {
        answer.add_gap(side, gap.span, gap.message);
    }

    // Two such rules look alike, whatever their conditions or requirements are.
    for link in &order.plan.links {
        if let Some(condition) = &link.condition {
            let reason = format!("this rule may not hold: {}", condition.unknown.cause.reason);
            answer.add_gap(side, link.header, reason);
        } else if link.requires.is_none() {
            answer.add_gap(side, link.header, "what this rule requires is not known".into());
        }
    }

    for (index, script) in order.plan.scripts.iter().enumerate() {
        if let Some(reason) = order.unseen_waits.get(&index)
            && let Some(declaration) = &script.instance.declaration
        {
            let reason = format!("{} may wait for more: {reason}", script.address);
            answer.add_gap(side, declaration.block.header, reason);
        }
    }
}

/// The names of the old scripts that the new build does not have at all. Its plan has only those
/// that are ordered, so the others are looked up.
fn gone(
    old: &Order,
    new: &Order,
    builds: Builds,
    names: &Names,
    interned: &Interned,
) -> FxHashSet<Name> {
    let mut addresses_by_block: FxHashMap<&str, FxHashSet<_>> = FxHashMap::default();
    let mut gone = FxHashSet::default();

    for (script, &name) in old.plan.scripts.iter().zip(&old.names) {
        let is_listed = script.form == Form::Resource && names.block_of(&script.instance).is_none();
        if new.scripts.contains_key(&name) || !is_listed {
            continue;
        }

        let addresses =
            addresses_by_block.entry(top_block(&interned[name])).or_insert_with_key(|block| {
                let selection = scripts::select(builds[1], block);
                selection.scripts.iter().map(|script| script.instance.address.clone()).collect()
            });
        if !addresses.contains(&*interned[name]) {
            gone.insert(name);
        }
    }
    gone
}
