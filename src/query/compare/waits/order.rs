//! The waits of one build, under the names that both builds share.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::coder::Site;
use crate::order::plan::{Edge, Follow, Plan, Reach, Script, TooMuchWork};
use crate::query::{Phase, address, sync};
use crate::terraform::Tree;

/// An index into `Interned`. Addresses may be long, so each is hashed once.
pub(super) type Name = usize;
pub(super) type Interned = IndexSet<Arc<str>, FxBuildHasher>;

pub(super) struct Order {
    pub plan: Plan,
    pub edges: Vec<Edge>,
    /// The name of each script of the plan.
    pub names: Vec<Name>,
    pub scripts: FxHashMap<Name, Vec<usize>>,
    /// By phase and the name that waits, indexes into `edges`.
    pub waits: BTreeMap<(Phase, Name), Vec<usize>>,
    /// For each link, the `coder_script_order` block that has its rule.
    pub link_blocks: Vec<String>,
    /// The blocks that have a rule which is refused or not fully known.
    pub partial_blocks: FxHashSet<String>,
    /// By script, why it may have sync waits that `edges` lack.
    pub unseen_waits: FxHashMap<usize, String>,
}

impl Order {
    /// `name_of` gives a script the name that both builds share.
    pub fn new(
        tree: &Tree,
        sites: &[&Site],
        plan: Plan,
        mut name_of: impl FnMut(&Script) -> Name,
    ) -> Self {
        let edges = plan.edges();
        let mut order = Self {
            unseen_waits: sync::unseen_waits(&plan, &edges),
            plan,
            edges,
            names: Vec::new(),
            scripts: FxHashMap::default(),
            waits: BTreeMap::new(),
            link_blocks: Vec::new(),
            partial_blocks: FxHashSet::default(),
        };

        for (index, script) in order.plan.scripts.iter().enumerate() {
            let name = name_of(script);
            order.names.push(name);
            order.scripts.entry(name).or_default().push(index);
        }

        for (index, edge) in order.edges.iter().enumerate() {
            let (run, after) = (order.names[edge.run], order.names[edge.after]);
            if run != after {
                order.waits.entry((edge.phase, run)).or_default().push(index);
            }
        }

        for (site, rule) in sites.iter().zip(&order.plan.rules) {
            let block =
                format!("{}.{}", address::of_module(tree, site.node), site.declaration.address);
            order.link_blocks.extend(std::iter::repeat_n(block.clone(), rule.links.len()));
            if rule.is_partial {
                order.partial_blocks.insert(block);
            }
        }
        order
    }

    /// The edges by which `run` waits directly, of those that `follow` takes.
    pub fn direct(&self, phase: Phase, run: Name, follow: Follow) -> impl Iterator<Item = &Edge> {
        let edges = self.waits.get(&(phase, run)).into_iter().flatten();
        let edges = edges.map(|&edge| &self.edges[edge]);
        edges.filter(move |edge| follow != Follow::Failure || edge.means.spreads_failure())
    }

    /// The direct waits of the scripts that `is_wanted` picks, as far as a comparison tells them apart.
    pub fn outline(
        &self,
        is_wanted: impl Fn(Name) -> bool,
    ) -> FxHashSet<(Phase, [Name; 2], [bool; 2])> {
        let edges = self.edges.iter().filter(|edge| is_wanted(self.names[edge.run]));
        let traits = |edge: &Edge| [edge.means.spreads_failure(), edge.doubt.is_some()];
        edges.map(|edge| (edge.phase, self.ends(edge), traits(edge))).collect()
    }

    /// The names of the script that waits, and of the one that it waits for.
    pub fn ends(&self, edge: &Edge) -> [Name; 2] {
        [self.names[edge.run], self.names[edge.after]]
    }

    /// All that any of `names` waits for, directly or not.
    pub fn awaited(
        &self,
        phase: Phase,
        names: impl IntoIterator<Item = Name>,
        follow: Follow,
    ) -> Result<FxHashSet<Name>, TooMuchWork> {
        let scripts = names.into_iter().filter_map(|name| self.scripts.get(&name));
        let scripts: Vec<usize> = scripts.flatten().copied().collect();

        let reach: Reach = self.plan.prerequisites(phase, &scripts, follow)?;
        Ok(reach.scripts().map(|script| self.names[script]).collect())
    }
}
