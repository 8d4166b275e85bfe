//! The names under which the scripts of two builds are matched.
//!
//! That is a script's address, unless either side cannot list the scripts of its block: a module
//! is opaque, or a `count` is unknown. Then both sides call all of them by the block's address, so
//! what is merely unseen is never taken for removed.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::coder::{SCRIPT, Script};
use crate::eval::Instance;
use crate::terraform::{Declaration, Mode};

#[derive(Default)]
pub(super) struct Names {
    /// Addresses without keys, such as `module.a.module.b`.
    unlisted: FxHashSet<String>,
}

impl Names {
    pub fn new<'s>(scripts: impl Iterator<Item = &'s Rc<Script>>) -> Self {
        let mut names = Self::default();

        for script in
            scripts.filter(|script| script.opaque.is_some() || script.instance.condition.is_some())
        {
            let mut blocks = blocks(&script.instance);
            let outermost_unknown = blocks.iter().position(|(_, step)| step.condition.is_some());
            if let Some(index) = outermost_unknown {
                blocks.truncate(index + 1);
            }
            names.unlisted.extend(blocks.pop().map(|(block, _)| block));
        }
        names
    }

    pub fn of(&self, instance: &Instance) -> String {
        self.block_of(instance).unwrap_or_else(|| instance.address.to_string())
    }

    /// The block that stands for an instance, if its scripts cannot be listed.
    pub fn block_of(&self, instance: &Instance) -> Option<String> {
        if self.unlisted.is_empty() {
            return None;
        }
        blocks(instance)
            .into_iter()
            .map(|(block, _)| block)
            .find(|block| self.unlisted.contains(block))
    }
}

/// The instances from the template down to `instance`, each with the address of its block.
fn blocks(instance: &Instance) -> Vec<(String, &Instance)> {
    let mut lineage: Vec<&Instance> =
        std::iter::successors(Some(instance), |inner| inner.parent.as_deref()).collect();
    lineage.reverse();

    let mut blocks: Vec<(String, &Instance)> = Vec::new();
    for instance in lineage {
        let Some(declaration) = &instance.declaration else { continue };
        let above = blocks.last().map_or(String::new(), |(above, _)| format!("{above}."));
        blocks.push((above + &declaration.address, instance));
    }
    blocks
}

pub(super) fn has_scripts(declaration: &Declaration) -> bool {
    declaration.is(Mode::Resource, SCRIPT) || declaration.mode == Mode::Module
}
