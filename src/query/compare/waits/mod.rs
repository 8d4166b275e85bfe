//! Which waits differ between two builds.

mod lost;
mod order;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{self, Names};
use super::template::{Answer, Builds, Found};
use super::{Difference, Requirement, Side, Wait, scripts};
use crate::coder::{Build, Site};
use crate::limits;
use crate::order::plan::{Edge, Follow, Form, Plan, TooMuchWork};
use crate::query::omissions;
use crate::query::size::{self, TooLarge};
use lost::{Lost, Search};
use order::{Interned, Name, Order};

/// How many unchanged waits are kept, to show the changed ones among.
const MOST_CONTEXT: usize = 12;

/// Compares the waits of one template, build after build.
pub(super) struct Waits {
    /// The rules of each side.
    pub sites: [Vec<Site>; 2],
    /// The work of all builds so far.
    pub steps: Cell<usize>,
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

impl Waits {
    pub fn compare(&self, builds: Builds) -> Answer {
        let mut answer = Answer::default();
        if let Err(refusal) = self.compare_into(&mut answer, builds) {
            answer.found.clear();
            answer.omissions.push((None, format!("the waits are too many to compare: {refusal}")));
        }
        answer
    }

    fn compare_into(&self, answer: &mut Answer, builds: Builds) -> Result<(), Refusal> {
        self.charge(0)?;
        let plans = Side::BOTH.map(|side| {
            builds[side as usize].map(|build| Plan::between(build, &self.sites[side as usize]))
        });
        for plan in plans.iter().flatten() {
            size::check_edges(plan)?;
            self.charge(plan.pairs() + plan.scripts.len())?;
        }

        let scripts = plans.iter().flatten().flat_map(|plan| &plan.scripts);
        let names = Names::new(scripts.filter_map(|script| script.resource.as_ref()));

        let mut interned = Interned::default();
        let mut orders = [None, None];
        for (side, plan) in Side::BOTH.into_iter().zip(plans) {
            let Some((build, plan)) = builds[side as usize].zip(plan) else { continue };
            let sites = &self.sites[side as usize];
            let order = Order::new(build, sites, plan, &names, &mut interned);

            size::check_text(&order.plan, &order.edges, &[])?;
            say_what_is_hidden(answer, side, sites, &order);
            orders[side as usize] = Some(order);
        }

        // The waits of a removed template go with its scripts.
        let [old, Some(new)] = &orders else { return Ok(()) };
        let gone = old.as_ref().map(|old| gone(old, new, builds[1], &names)).unwrap_or_default();

        let result = Differ { old: old.as_ref(), new, interned: &interned, answer }.run(&gone);
        self.charge(orders.iter().flatten().map(|order| order.plan.steps()).sum())?;
        Ok(result?)
    }

    fn charge(&self, steps: usize) -> Result<(), Refusal> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::PLAN_STEPS { Err(Refusal::Work) } else { Ok(()) }
    }
}

fn say_what_is_hidden(answer: &mut Answer, side: Side, sites: &[Site], order: &Order) {
    for omission in omissions::of_plan(&order.plan, sites) {
        answer.omissions.push((omission.span.map(|span| (side, span)), omission.reason));
    }

    // Two such rules look alike, whatever their conditions or requirements are.
    for link in &order.plan.links {
        if let Some(condition) = &link.condition {
            let reason = format!("this rule may not hold: {}", condition.unknown.cause.reason);
            answer.omit(side, link.header, reason);
        } else if link.requires.is_none() {
            answer.omit(side, link.header, "what this rule requires is not known".into());
        }
    }

    for (index, script) in order.plan.scripts.iter().enumerate() {
        if let Some(reason) = order.unseen_waits.get(&index)
            && let Some(declaration) = &script.instance.declaration
        {
            let reason = format!("{} may wait for more: {reason}", script.address);
            answer.omit(side, declaration.block.header, reason);
        }
    }
}

/// The names of the old scripts that the new build does not have at all. Its plan has only those
/// that are ordered, so the others are looked up.
fn gone(old: &Order, new: &Order, build: Option<&Build>, names: &Names) -> FxHashSet<Name> {
    let mut addresses_by_block: FxHashMap<String, FxHashSet<_>> = FxHashMap::default();
    let mut gone = FxHashSet::default();

    for (script, name) in old.plan.scripts.iter().zip(&old.names) {
        let is_listed = script.form == Form::Resource && names.block_of(&script.instance).is_none();
        if new.scripts.contains_key(name) || !is_listed {
            continue;
        }

        let Some((block, _)) = names::blocks(&script.instance).into_iter().next() else { continue };
        let addresses = addresses_by_block.entry(block).or_insert_with_key(|block| {
            let selection = scripts::select(build, block);
            selection.scripts.iter().map(|script| script.instance.address.clone()).collect()
        });
        if !addresses.contains(&script.address) {
            gone.insert(*name);
        }
    }
    gone
}

struct Differ<'a> {
    old: Option<&'a Order>,
    new: &'a Order,
    interned: &'a Interned,
    answer: &'a mut Answer,
}

impl<'a> Differ<'a> {
    fn run(mut self, gone: &FxHashSet<Name>) -> Result<(), TooMuchWork> {
        let none = FxHashSet::default();
        let search = |from, to, follow, gone| Search { from, to, follow, gone }.run();

        for added in search(self.new, self.old, Follow::Possible, &none)? {
            let wait = self.wait(self.new, &added);
            self.add(Difference::WaitAdded(wait), &added, self.new, self.old);
        }
        let Some(old) = self.old else { return Ok(()) };

        for removed in search(old, Some(self.new), Follow::Possible, gone)? {
            let wait = self.wait(old, &removed);
            self.add(Difference::WaitRemoved(wait), &removed, old, Some(self.new));
        }

        self.drop_moved();
        self.omit_doubted(Side::Old, old, self.new);
        self.omit_doubted(Side::New, self.new, old);

        // A wait that both have has changed if a failure spreads along it in only one.
        let weakened = search(old, Some(self.new), Follow::Failure, gone)?;
        self.add_changed(weakened, old, self.new, Requirement::Completion)?;
        let strengthened = search(self.new, Some(old), Follow::Failure, &none)?;
        self.add_changed(strengthened, self.new, old, Requirement::Success)?;

        self.add_context(old);
        Ok(())
    }

    /// A wait that is lost in one phase and gained in the other only follows its scripts.
    fn drop_moved(&mut self) {
        let ends = |wait: &Wait| (wait.run.clone(), wait.after.clone());

        let (mut added, mut removed) = (FxHashSet::default(), FxHashSet::default());
        for found in &self.answer.found {
            match &found.difference {
                Difference::WaitAdded(wait) => added.insert(ends(wait)),
                Difference::WaitRemoved(wait) => removed.insert(ends(wait)),
                _ => continue,
            };
        }

        let is_moved = |wait: &Wait| added.contains(&ends(wait)) && removed.contains(&ends(wait));
        self.answer.found.retain(|found| !found.difference.wait().is_some_and(is_moved));
    }

    /// Names the sync waits that are in doubt in `own`, and sure in `other`.
    fn omit_doubted(&mut self, side: Side, own: &Order, other: &Order) {
        let ends = |order: &Order, edge: &Edge| [order.names[edge.run], order.names[edge.after]];
        let sure = other.edges.iter().filter(|edge| edge.doubt.is_none());
        let sure: FxHashSet<[Name; 2]> = sure.map(|edge| ends(other, edge)).collect();

        for edge in own.edges.iter().filter(|edge| edge.link.is_none()) {
            if let Some(doubt) = &edge.doubt
                && sure.contains(&ends(own, edge))
            {
                let [run, after] = ends(own, edge).map(|name| &self.interned[name]);
                self.answer.omit(
                    side,
                    edge.span,
                    format!("{run} may not wait for {after}: {doubt}"),
                );
            }
        }
    }

    /// Adds those of `lost` for which `other` still has a wait, which now `requires` that.
    fn add_changed(
        &mut self,
        lost: Vec<Lost>,
        own: &Order,
        other: &Order,
        requires: Requirement,
    ) -> Result<(), TooMuchWork> {
        let before = match requires {
            Requirement::Success => Requirement::Completion,
            Requirement::Completion => Requirement::Success,
        };

        for of_one in lost.chunk_by(|a, b| (a.run, a.edge.phase) == (b.run, b.edge.phase)) {
            let (phase, run) = (of_one[0].edge.phase, of_one[0].run);
            let direct = other.direct(phase, run, Follow::Possible);
            let mut awaited: FxHashSet<Name> = direct.map(|it| other.names[it.after]).collect();
            if !of_one.iter().all(|lost| awaited.contains(&lost.after)) {
                awaited = other.awaited(phase, [run], Follow::Possible)?;
            }

            for lost in of_one.iter().filter(|lost| awaited.contains(&lost.after)) {
                let wait = Wait { requires, through: None, ..self.wait(own, lost) };
                self.add(Difference::WaitChanged(wait, before), lost, own, Some(other));
            }
        }
        Ok(())
    }

    fn wait(&self, own: &Order, lost: &Lost) -> Wait {
        let name = |name: Name| self.interned[name].clone();
        let last = own.names[lost.edge.run];

        Wait {
            run: name(lost.run),
            after: name(lost.after),
            phase: lost.edge.phase,
            requires: if lost.needs_success {
                Requirement::Success
            } else {
                Requirement::Completion
            },
            through: if last == lost.run { None } else { Some(name(last)) },
        }
    }

    /// `own` has the wait, and `other` seems to lack it.
    fn add(&mut self, difference: Difference, lost: &Lost, own: &Order, other: Option<&Order>) {
        let mut doubt = lost.edge.doubt.as_deref().map(String::from);

        if let Some(other) = other {
            // The same rule may well make the wait there too. That it is unknown is said already.
            let block = lost.edge.link.map(|link| &own.link_blocks[link]);
            if block.is_some_and(|block| other.partial_blocks.contains(block)) {
                return;
            }

            let mut scripts = other.scripts.get(&lost.run).into_iter().flatten();
            let has_unseen = scripts.any(|script| other.unseen_waits.contains_key(script));
            if doubt.is_none() && (has_unseen || !other.partial_blocks.is_empty()) {
                doubt = Some("what could not be compared may make this wait too".into());
            }
        }

        let side = if std::ptr::eq(own, self.new) { Side::New } else { Side::Old };
        self.answer.found.push(Found { difference, place: (side, lost.edge.span), doubt });
    }

    /// Keeps some of the waits that stay, of the scripts whose other waits have changed.
    fn add_context(&mut self, old: &Order) {
        let waits = self.answer.found.iter().filter_map(|found| found.difference.wait());
        let changed: FxHashSet<Name> = waits
            .flat_map(|wait| [&wait.run, &wait.after])
            .filter_map(|address| self.interned.get_index_of(address))
            .collect();
        if changed.is_empty() {
            return;
        }

        let ends = |order: &'_ Order| -> Vec<[Name; 2]> {
            order
                .edges
                .iter()
                .map(|edge| [order.names[edge.run], order.names[edge.after]])
                .collect()
        };
        let before: FxHashSet<[Name; 2]> = ends(old).into_iter().collect();

        let kept = ends(self.new).into_iter().filter(|ends| {
            ends[0] != ends[1]
                && before.contains(ends)
                && ends.iter().any(|it| changed.contains(it))
        });
        let kept = kept.take(MOST_CONTEXT).map(|ends| ends.map(|name| self.interned[name].clone()));
        self.answer.context.extend(kept);
    }
}
