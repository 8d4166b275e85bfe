//! What scripts do when they run, and what goes wrong when they run together or wait in vain.

pub(super) mod actor;
mod crowd;
mod inputs;
pub(super) mod lock_contention;
mod needs;
mod order;
pub(super) mod poll_deadlock;
mod race;
mod registry;
mod reliance;
pub(super) mod surroundings;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

pub use race::{Race, Thing};

use super::Ordered;
use crate::diagnostic::Gap;
use order::Order;

/// The races of one build, and what was not searched for them.
#[derive(Default)]
pub struct Races {
    pub all: Vec<Race>,
    pub gaps: Vec<Gap>,
}

/// Finds each script or module that needs what another makes and does not wait for it. There is
/// one race for each two blocks that a rule would name. Whether Coder would take that rule is not
/// asked here.
pub fn races(ordered: &Ordered) -> Races {
    if ordered.plan.scripts.len() < 2 {
        return Races::default();
    }
    let Some(order) = Order::new(ordered) else { return Races::default() };

    let mut gaps = Vec::new();
    let mut found = reliance::races(ordered, &order);
    for crowd in crowd::crowds(ordered, &mut gaps) {
        found.extend(needs::races(ordered, &order, &crowd));
    }

    let mut by_sides: IndexMap<_, Race, FxBuildHasher> = IndexMap::default();
    for race in found {
        match by_sides.entry((race.sides, race.phase)) {
            Entry::Vacant(vacant) => _ = vacant.insert(race),
            Entry::Occupied(known) => known.into_mut().absorb(race),
        }
    }

    let mut all: Vec<Race> = by_sides.into_values().collect();
    for side in all.iter_mut().flat_map(|race| [&mut race.needers, &mut race.makers]) {
        side.sort_unstable();
        side.dedup();
    }

    gaps.extend(order.gap());
    Races { all, gaps }
}
