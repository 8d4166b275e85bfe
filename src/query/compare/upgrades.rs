//! Which changes come from calling another release of a module.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Difference, Upgrade};
use crate::query::address::{of_module, steps};
use crate::terraform::{NodeId, RemoteSource, Tree};

#[derive(Default)]
pub(super) struct Upgrades {
    /// By the address of the call, without keys.
    calls: BTreeMap<String, Arc<Upgrade>>,
    /// The scripts that only one side has.
    one_sided: FxHashSet<Arc<str>>,
}

impl Upgrades {
    pub fn new<'d>(trees: [&Tree; 2], all: impl Iterator<Item = &'d Difference>) -> Self {
        let [old, new] = trees.map(releases);
        let mut upgrades = Self::default();
        for (module, to) in new {
            if let Some(from) = old.get(&module).filter(|from| **from != to).cloned() {
                upgrades.calls.insert(module.clone(), Arc::new(Upgrade { module, from, to }));
            }
        }

        for difference in all {
            if let Difference::ScriptAdded(script) | Difference::ScriptRemoved(script) = difference
            {
                upgrades.one_sided.insert(script.clone());
            }
        }
        upgrades
    }

    /// `is_written_inside` says that a remote module's own text has the rule or the sync call.
    pub fn cause_of(
        &self,
        difference: &Difference,
        is_written_inside: bool,
    ) -> Option<Arc<Upgrade>> {
        let Some(wait) = difference.wait() else { return self.around(difference.script()?) };

        let [run, after] = [&wait.run, &wait.after].map(|end| self.around(end));
        if run.is_some() && (run == after || is_written_inside) {
            return run;
        }

        // The user's own rule selects a script that has come or gone with the release.
        let scripts = [&wait.run, &wait.after].into_iter().chain(&wait.through);
        scripts
            .filter(|script| self.one_sided.contains(*script))
            .find_map(|script| self.around(script))
    }

    /// The outermost upgraded call that a script is in.
    fn around(&self, script: &str) -> Option<Arc<Upgrade>> {
        let blocks: Vec<&str> = steps(script).iter().map(|[block, _]| *block).collect();
        (1..=blocks.len()).find_map(|depth| self.calls.get(&blocks[..depth].join("."))).cloned()
    }
}

/// What each module call leads to, by its address.
fn releases(tree: &Tree) -> BTreeMap<String, String> {
    let entry = |node| Some((of_module(tree, node), release(tree, node)?));
    tree.nodes().filter_map(|(node, _)| entry(node)).collect()
}

fn release(tree: &Tree, node: NodeId) -> Option<String> {
    let (_, call) = tree.node(node).caller.as_ref()?;
    if let Some(release) = &tree.node(node).provenance.release {
        return Some(release.clone());
    }

    let written = |name| call.value(name)?.as_str();
    let source = written("source")?;
    Some(match (RemoteSource::parse(source), written("version")) {
        (Ok(source), Some(version)) => format!("{} {version}", source.name()),
        (Ok(source), None) => source.package.to_string(),
        (Err(_), _) => source.into(),
    })
}
