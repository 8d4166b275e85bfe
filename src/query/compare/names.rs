//! The names under which the scripts of two builds are matched.
//!
//! That is a script's address, unless either side cannot list the scripts of its block: a module
//! is opaque, or a `count` is unknown. Then both sides call all of them by the block's address, so
//! what is merely unseen is never taken for removed.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::coder::{Build, SCRIPT, Script};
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

        for script in scripts.filter(|it| it.opaque.is_some() || it.instance.condition.is_some()) {
            let mut blocks = blocks(&script.instance);
            let outermost_unknown = blocks.iter().position(|(_, it)| it.condition.is_some());
            if let Some(index) = outermost_unknown {
                blocks.truncate(index + 1);
            }
            names.unlisted.extend(blocks.pop().map(|(block, _)| block));
        }
        names
    }

    /// The block that stands for an instance, if its scripts cannot be listed.
    pub fn block_of(&self, instance: &Instance) -> Option<String> {
        if self.unlisted.is_empty() {
            return None;
        }
        blocks(instance).into_iter().map(|(block, _)| block).find(|it| self.unlisted.contains(it))
    }
}

/// The instances from the template down to `instance`, each with the address of its block.
pub(super) fn blocks(instance: &Instance) -> Vec<(String, &Instance)> {
    let mut lineage: Vec<&Instance> =
        std::iter::successors(Some(instance), |it| it.parent.as_deref()).collect();
    lineage.reverse();

    let mut blocks: Vec<(String, &Instance)> = Vec::new();
    for instance in lineage {
        let Some(declaration) = &instance.declaration else { continue };
        let above = blocks.last().map_or(String::new(), |(above, _)| format!("{above}."));
        blocks.push((above + &address(declaration), instance));
    }
    blocks
}

pub(super) fn address(declaration: &Declaration) -> String {
    format!("{}.{}", declaration.kind, declaration.name)
}

/// The script block or module call of the template itself that has this address.
pub(super) fn top_block<'t>(build: &Build<'t>, address: &str) -> Option<&'t Arc<Declaration>> {
    let declaration = build.template.tree().root().declarations.get(address)?;
    if has_scripts(declaration) { Some(declaration) } else { None }
}

pub(super) fn has_scripts(declaration: &Declaration) -> bool {
    declaration.is(Mode::Resource, SCRIPT) || declaration.mode == Mode::Module
}
