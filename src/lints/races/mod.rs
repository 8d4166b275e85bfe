//! What scripts do when they run, and what goes wrong when they run together or wait in vain.

mod order;
mod race;
mod registry;
mod reliance;

use indexmap::IndexMap;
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

    let mut by_sides: IndexMap<_, Race, FxBuildHasher> = IndexMap::default();
    for race in reliance::races(ordered, &order) {
        by_sides.entry((race.sides, race.phase)).or_insert(race);
    }

    Races { all: by_sides.into_values().collect(), gaps: order.into_gaps() }
}
