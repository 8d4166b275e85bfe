//! Two scripts that can run together take one lock, or clone into one folder.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::side::Action;
use super::{Evidence, Group, Order, Side};
use crate::diagnostic::Gap;
use crate::effects::{Item, Making, Needing};
use crate::limits;
use crate::order::plan::Ordered;

pub struct Contention {
    /// A lock or a folder.
    pub item: Item,
    /// The two sides by address, in the order of the plan unless only one can fail.
    pub names: [Rc<str>; 2],
    pub places: [Evidence; 2],
    /// The first would wait for the lock, so only the second can fail.
    pub is_one_sided: bool,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Copy)]
enum Taking<'a> {
    Lock(&'a Action<Needing>),
    Clone(&'a Action<Making>),
}

impl Taking<'_> {
    fn waits(self) -> bool {
        matches!(self, Self::Lock(lock) if lock.how == Needing::Queues)
    }
}

type Taker<'a> = (&'a Side, Taking<'a>);

pub fn search(group: &Group, order: &Order, gaps: &mut Vec<Gap>) -> Vec<Contention> {
    let ordered = group.ordered;
    let mut contentions = Vec::new();
    let mut reported = FxHashSet::default();

    for (item, mut takers) in takers(group) {
        if let Some(&next) = takers.get(limits::LOCK_TAKERS) {
            let message = format!(
                "only the first {} scripts that take this lock are compared",
                limits::LOCK_TAKERS
            );
            gaps.push(Gap::new(evidence(ordered, next).label.span, message));
            takers.truncate(limits::LOCK_TAKERS);
        }

        for mut pair in rivals(group, order, &takers) {
            // Most scripts that run apt take both of its locks.
            if reported.insert((item.to_string(), pair[1].0.name.clone())) {
                pair.sort_by_key(|(_, taking)| !taking.waits());
                contentions.push(Contention {
                    item: item.clone(),
                    names: pair.map(|(side, _)| side.name.clone()),
                    is_one_sided: pair[0].1.waits(),
                    places: pair.map(|taker| evidence(ordered, taker)),
                    assumptions: pair
                        .iter()
                        .filter_map(|(side, _)| side.assumption.clone())
                        .collect(),
                });
            }
        }
    }
    contentions
}

fn evidence(ordered: &Ordered, (side, taking): Taker) -> Evidence {
    match taking {
        Taking::Lock(lock) => side.evidence(ordered, lock),
        Taking::Clone(clone) => side.evidence(ordered, clone),
    }
}

/// What several sides take. Each side is listed once for an item.
fn takers<'a>(group: &'a Group) -> IndexMap<&'a Item, Vec<Taker<'a>>, FxBuildHasher> {
    let mut takers: IndexMap<&Item, Vec<Taker>, FxBuildHasher> = IndexMap::default();
    for side in &group.sides {
        // One place that does not wait is enough for a side to fail.
        let locks = |how| side.needs.iter().filter(move |need| need.how == how);
        for lock in locks(Needing::Locks).chain(locks(Needing::Queues)) {
            takers.entry(&lock.item).or_default().push((side, Taking::Lock(lock)));
        }
        for clone in side.makes.iter().filter(|make| make.how == Making::Clones) {
            takers.entry(&clone.item).or_default().push((side, Taking::Clone(clone)));
        }
    }

    let are_several = |all: &[Taker]| all.iter().any(|(side, _)| side.name != all[0].0.name);
    takers.retain(|_, all| {
        if are_several(all) {
            all.retain(|(_, taking)| match taking {
                Taking::Lock(lock) => {
                    group.is_effective(lock) && (lock.place.is_foreign || !group.is_fallback(lock))
                }
                Taking::Clone(clone) => group.is_effective(clone),
            });
        }
        all.dedup_by(|later, earlier| later.0.name == earlier.0.name);
        all.len() > 1
    });
    takers
}

/// Each taker with the first earlier one that it may meet.
fn rivals<'a>(group: &Group, order: &Order, takers: &[Taker<'a>]) -> Vec<[Taker<'a>; 2]> {
    let mut taker_of = FxHashMap::default();
    for (index, (side, _)) in takers.iter().enumerate() {
        taker_of.extend(side.scripts.iter().map(|&script| (script, index)));
    }

    // `None` for one that may wait for any other.
    let awaited = |(side, _): &Taker| -> Option<FxHashSet<usize>> {
        let reach = order.prerequisites(group.phase, &side.scripts)?;
        Some(reach.scripts().filter_map(|script| taker_of.get(&script).copied()).collect())
    };
    let awaited: Vec<_> = takers.iter().map(awaited).collect();

    // To poll for what the other makes is a wait too, which has a race of its own.
    let polls_for = |one: &Side, other: &Side| {
        let mut polls = one.needs.iter().filter(|need| need.how.is_poll());
        polls.any(|poll| {
            group.ordered.plan.charge(other.makes.len()).is_err()
                || other.makes.iter().any(|make| make.item == poll.item && !make.timing.is_early)
        })
    };
    let may_wait = |one: usize, other: usize| {
        awaited[one].as_ref().is_none_or(|all| all.contains(&other))
            || polls_for(takers[one].0, takers[other].0)
    };

    let mut pairs = Vec::new();
    for second in 1..takers.len() {
        let may_meet = |&first: &usize| {
            let may_fail = !takers[first].1.waits() || !takers[second].1.waits();
            may_fail
                && !may_wait(first, second)
                && !may_wait(second, first)
                && !takers[first].0.may_exclude(takers[second].0, group.ordered)
        };
        if let Some(first) = (0..second).find(may_meet) {
            pairs.push([takers[first], takers[second]]);
        }
    }
    pairs
}
