//! `lock-contention`: two scripts that can run together take one lock, or clone into one folder.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::actor::{Actor, Place, quoted};
use super::crowd::{Crowd, crowds};
use super::order::Order;
use crate::diagnostic::{Code, Diagnostic, Found, Gap};
use crate::effects::{Item, Making};
use crate::limits;
use crate::lints::{Ordered, Survey};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lock<'a> {
    Packages(&'static str),
    Folder(&'a Item),
}

/// An actor, and where it takes a lock.
type Taker<'a> = (&'a Actor, &'a Place);

pub fn check(survey: &Survey) -> Found {
    survey.each_plan(contentions)
}

fn contentions(ordered: &Ordered) -> Found {
    let mut found = Found::default();
    if ordered.plan.scripts.len() < 2 {
        return found;
    }
    let Some(order) = Order::new(ordered) else { return found };

    for crowd in crowds(ordered, &mut found.gaps) {
        for (lock, mut takers) in takers(&crowd) {
            if let Some((actor, place)) = takers.get(limits::LOCK_TAKERS) {
                let (label, _) = actor.labels(ordered, place, String::new());
                let message = format!(
                    "only the first {} scripts that take this lock are compared",
                    limits::LOCK_TAKERS
                );
                found.gaps.push(Gap::new(label.span, message));
                takers.truncate(limits::LOCK_TAKERS);
            }

            for (first, second) in rivals(ordered, &order, &crowd, &takers) {
                found.faults.push(contention(ordered, lock, first, second));
            }
        }
    }
    found
}

/// The locks that several actors take. Each actor is listed once for a lock.
fn takers(crowd: &Crowd) -> IndexMap<Lock<'_>, Vec<Taker<'_>>, FxBuildHasher> {
    let mut takers: IndexMap<Lock, Vec<Taker>, FxBuildHasher> = IndexMap::default();

    for actor in &crowd.actors {
        let managers = actor.locks.iter().map(|(name, place)| (Lock::Packages(name), place));
        let clones = actor.makes.iter().filter(|deed| deed.how == Making::Clones);
        let folders = clones.map(|deed| (Lock::Folder(&deed.item), &deed.place));

        for (lock, place) in managers.chain(folders) {
            let known = takers.entry(lock).or_default();
            if known.last().is_none_or(|(last, _)| last.name != actor.name) {
                known.push((actor, place));
            }
        }
    }

    takers.retain(|_, takers| takers.len() > 1);
    takers
}

/// Each taker with the first earlier one that it may meet.
fn rivals<'a>(
    ordered: &Ordered,
    order: &Order,
    crowd: &Crowd,
    takers: &[Taker<'a>],
) -> Vec<(Taker<'a>, Taker<'a>)> {
    let mut taker_of = FxHashMap::default();
    for (index, (actor, _)) in takers.iter().enumerate() {
        taker_of.extend(actor.scripts.iter().map(|&script| (script, index)));
    }

    // `None` for one that may wait for any other.
    let awaited = |(actor, _): &Taker| -> Option<FxHashSet<usize>> {
        let reach = order.prerequisites(crowd.phase, &actor.scripts)?;
        Some(reach.scripts().filter_map(|script| taker_of.get(&script).copied()).collect())
    };
    let awaited: Vec<_> = takers.iter().map(awaited).collect();
    let may_wait = |one: usize, other| awaited[one].as_ref().is_none_or(|all| all.contains(&other));

    let mut pairs = Vec::new();
    for second in 1..takers.len() {
        let may_meet = |&first: &usize| {
            !may_wait(first, second)
                && !may_wait(second, first)
                && !takers[first].0.may_exclude(takers[second].0, ordered)
        };
        if let Some(first) = (0..second).find(may_meet) {
            pairs.push((takers[first], takers[second]));
        }
    }
    pairs
}

fn contention(ordered: &Ordered, lock: Lock, first: Taker, second: Taker) -> Diagnostic {
    let (deed, label, help) = match lock {
        Lock::Packages(manager) => (
            format!("take {manager}'s lock without waiting for it"),
            format!("this takes {manager}'s lock"),
            match manager {
                "apt" => {
                    "give `apt-get` `-o DPkg::Lock::Timeout=300` in both, or order them by a rule"
                }
                "apk" => "give `apk` `--wait 300` in both, or order them by a rule",
                _ => "run both under `flock`, or order them by a rule",
            },
        ),
        Lock::Folder(folder) => (
            format!("clone into {}", quoted(folder)),
            format!("this clones into {}", quoted(folder)),
            "clone it once, and make the other script wait for that by a rule",
        ),
    };

    let (here, to_here) = second.0.labels(ordered, second.1, label);
    let (there, to_there) = first.0.labels(ordered, first.1, "so does this".into());
    let message =
        format!("{} and {} can run together, and both {deed}", first.0.name, second.0.name);

    let note = Diagnostic::new(Code::LockContention, here.span, message)
        .label(here.message)
        .labels([there])
        .labels(to_here)
        .labels(to_there)
        .help(help);
    let assumptions = [first.0, second.0].into_iter().filter_map(|it| it.assumption(ordered));
    assumptions.fold(note, |note, assumption| note.assuming(&assumption))
}
