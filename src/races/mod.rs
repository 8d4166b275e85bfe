//! Who needs what another makes, given a plan.
//!
//! The scripts of one runtime and one phase are a [`Group`], and may run at the same time. Each
//! [`Side`] of a group is a script or a whole downloaded module. Any doubt gives no race.

mod contention;
mod deadlock;
mod group;
mod host;
mod image;
mod needs;
mod order;
mod race;
mod registry;
mod reliance;
mod side;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

pub use contention::Contention;
pub use deadlock::{Deadlock, deadlocks};
pub use group::effects_of;
pub use host::agents_run_by;
pub use needs::Slip;
pub use race::{Evidence, Race, Thing, Waiting};

use crate::diagnostic::Gap;
use crate::order::plan::Ordered;
use group::Group;
use order::Order;
use registry::Registry;
#[cfg(feature = "dev")]
pub use registry::add_statements;
use side::Side;

/// To search this many bytes of text for a name is one step of the plan.
const BYTES_A_STEP: usize = 256;

/// The races of one build, and what was not searched for them.
#[derive(Default)]
pub struct Races {
    /// One for each two blocks that a rule would name. Whether Coder would take that rule is not
    /// asked here.
    pub all: Vec<Race>,
    pub contentions: Vec<Contention>,
    pub slips: Vec<Slip>,
    pub gaps: Vec<Gap>,
}

/// What has been read of the images and modules around a template. All its builds may share this.
#[derive(Default)]
pub struct Surroundings {
    images: image::Images,
    registry: Registry,
}

pub fn find(ordered: &Ordered, Surroundings { images, registry }: &Surroundings) -> Races {
    let mut races = Races::default();
    if ordered.plan.scripts.len() < 2 {
        return races;
    }
    let Some(order) = Order::new(ordered) else {
        log::debug!("races are not searched: a rule that cannot be read may order any scripts");
        return races;
    };

    let mut found = Vec::new();
    for mut group in Group::all(ordered, images, &mut races.gaps) {
        group.add_likely_effects(registry);
        needs::search(&group, &order, &mut found, &mut races.slips);
        races.contentions.extend(contention::search(&group, &order, &mut races.gaps));
    }
    found.extend(reliance::races(ordered, &order));

    let mut by_blocks: IndexMap<_, Race, FxBuildHasher> = IndexMap::default();
    for race in found {
        match by_blocks.entry((race.blocks, race.phase)) {
            Entry::Vacant(vacant) => _ = vacant.insert(race),
            Entry::Occupied(known) => known.into_mut().absorb(race),
        }
    }

    races.all = by_blocks.into_values().collect();
    for scripts in races.all.iter_mut().flat_map(|race| [&mut race.needers, &mut race.makers]) {
        scripts.sort_unstable();
        scripts.dedup();
    }
    races.gaps.extend(order.gap());
    races
}
