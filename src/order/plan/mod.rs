//! The one model of what waits for what in a build.
//!
//! A plan is a graph of [moments](moments): a script begins, one of its sync calls returns, it
//! ends. That is finer than "this script waits for that one", and it has to be, because a script
//! may complete a unit early and only then wait for another. Waits between whole scripts are a view
//! of the moments, and so are cycles, waves and chains.

mod blocks;
mod chains;
mod edges;
pub(in crate::order) mod moments;
mod propose;
mod reach;
mod scripts;
mod stall;
mod units;
mod waves;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub use crate::scripts::Form;
pub use chains::Chain;
pub use edges::{Edge, Means};
pub use moments::CallId;
pub use propose::{Draft, Obstacle, Precision, Proposal};
pub use reach::{Follow, Reach, TooMuchWork};
pub use scripts::{Module, Script, Step};
pub use stall::{Stall, Stuck};
pub use units::SyncWait;
pub use waves::waves;

use super::{Link, Member, Resolved, resolve};
use crate::coder::{Build, Phase, Site};
use crate::eval::Failure;
use crate::scripts::sync::Participant;
use crate::scripts::{Inventory, Library, Listing};
use crate::terraform::{NodeId, Tree};
use moments::Moments;
use scripts::Numbering;
use units::Unit;

/// Scripts, modules, links and waits refer to each other by index.
pub struct Plan {
    /// By address, with indexes in the order of their numbers; then the agents' own.
    pub scripts: Vec<Script>,
    /// The template, then the module instances that have scripts, callers first.
    pub modules: Vec<Module>,
    /// What each site came to, in the order of the sites.
    pub rules: Vec<Resolved>,
    /// The links of all rules.
    pub links: Vec<Rc<Link>>,
    /// The texts that may have sync calls.
    pub participants: Vec<Rc<Participant>>,
    pub sync_waits: Vec<SyncWait>,
    /// What could not be evaluated, which may hide scripts.
    pub script_failures: Vec<Failure>,
    /// What could not be evaluated, which may hide sync calls.
    pub sync_failures: Vec<Failure>,
    /// There were too many sync waits to keep them all.
    pub lacks_sync_waits: bool,

    units: Vec<Unit>,
    indexes: scripts::Indexes,
    library: Rc<Library>,
    /// For each phase.
    moments: [Moments; 2],
    blocks: OnceCell<blocks::Blocks>,
    /// For each script, the links that wait for it, each with its place on their `after` side.
    awaited: OnceCell<Vec<Vec<(usize, usize)>>>,
    /// The work that questions have cost so far.
    steps: Cell<usize>,
}

/// One build, with all its waits resolved.
pub struct Ordered<'a> {
    pub build: &'a Build<'a>,
    pub tree: &'a Tree,
    /// In the order of `plan.rules`.
    pub sites: &'a [Site],
    pub plan: &'a Plan,
}

impl<'a> Ordered<'a> {
    pub fn inventory(&self) -> Inventory<'a> {
        self.plan.library.inventory(self.build)
    }

    pub fn is_remote(&self, node: NodeId) -> bool {
        self.tree.node(node).provenance.remote_call.is_some()
    }
}

impl Plan {
    /// The plan of a whole build, whose rules are at `sites`.
    pub fn of<'s>(inventory: Inventory, sites: impl IntoIterator<Item = &'s Site>) -> Self {
        Self::with(inventory.scripts(), inventory, sites)
    }

    /// A plan of only the scripts that `sites` order or that have sync calls. It evaluates no
    /// other, so exploration need not vary what those read.
    pub fn between<'s>(inventory: Inventory, sites: impl IntoIterator<Item = &'s Site>) -> Self {
        Self::with(Listing::default(), inventory, sites)
    }

    fn with<'s>(
        listing: Listing,
        inventory: Inventory,
        sites: impl IntoIterator<Item = &'s Site>,
    ) -> Self {
        let build = inventory.build;
        let mut numbering = Numbering::new(inventory);
        numbering.add_in_order(listing.all);

        let rules: Vec<Resolved> = sites.into_iter().map(|site| resolve(build, site)).collect();
        let links: Vec<Rc<Link>> = rules.iter().flat_map(|rule| rule.links.clone()).collect();

        let mut moments = [Moments::default(), Moments::default()];
        for (index, link) in links.iter().enumerate() {
            moments[link.phase as usize]
                .add_link(index, link, |member| numbering.add_resource(&member.script));
        }

        let participants = inventory.participants();
        let sync = units::add(build, &participants.all, &mut numbering, &mut moments);

        let (scripts, modules, indexes) = numbering.finish();
        Self {
            scripts,
            modules,
            rules,
            links,
            participants: participants.all,
            sync_waits: sync.waits,
            script_failures: listing.failures,
            sync_failures: participants.failures,
            lacks_sync_waits: sync.is_cut,
            units: sync.units,
            indexes,
            library: inventory.library.clone(),
            moments,
            blocks: OnceCell::new(),
            awaited: OnceCell::new(),
            steps: Cell::new(0),
        }
    }

    /// The script with this address. An agent's own is `coder_agent.NAME.startup_script`.
    pub fn script_at(&self, address: &str) -> Option<usize> {
        self.indexes.by_address.get(address).copied()
    }

    /// The index of a script of the build that this plan is of.
    pub fn index_of(&self, script: &crate::coder::Script) -> Option<usize> {
        self.indexes.by_instance.get(&script.instance.id).copied()
    }

    /// The links that wait for a script, each with the script as it selects it.
    pub fn waits_for(&self, script: usize) -> impl Iterator<Item = (&Link, &Member)> {
        let awaited = self.awaited.get_or_init(|| {
            let mut awaited = vec![Vec::new(); self.scripts.len()];
            for (link, sides) in self.links.iter().enumerate() {
                for (place, member) in sides.after.iter().enumerate() {
                    if let Some(script) = self.index_of(&member.script) {
                        awaited[script].push((link, place));
                    }
                }
            }
            awaited
        });

        let places = awaited[script].iter();
        places.map(|&(link, place)| (&*self.links[link], &self.links[link].after[place]))
    }

    /// The parts of a script's address.
    pub fn path(&self, script: usize) -> impl Iterator<Item = &Step> {
        let script = &self.scripts[script];
        self.modules[script.module].steps.iter().chain([&script.step])
    }

    /// How many pairs of `run` and `after` the rules come to.
    pub fn pairs(&self) -> usize {
        let each = self.links.iter().map(|link| link.run.len().saturating_mul(link.after.len()));
        each.fold(0, usize::saturating_add)
    }

    fn moments(&self, phase: Phase) -> &Moments {
        &self.moments[phase as usize]
    }
}
