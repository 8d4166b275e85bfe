//! From scripts to the selectors that name them, and back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Form, Obstacle, Plan, Precision};
use crate::terraform::Key;

/// A block, and an index if it has one.
pub(super) type Selector = (String, Key);

/// What selectors select.
#[derive(Default)]
pub(super) struct Blocks {
    /// By a module and a block in it, all the scripts at any depth.
    scripts: FxHashMap<(usize, String), Vec<usize>>,
    /// The modules that are calls of one folder.
    homes: FxHashMap<PathBuf, Vec<usize>>,
}

impl Plan {
    fn blocks(&self) -> &Blocks {
        self.blocks.get_or_init(|| {
            let mut blocks = Blocks::default();
            for (index, script) in self.scripts.iter().enumerate() {
                // No module selector takes an agent's own script.
                let lineage = &self.modules[script.module].lineage;
                let skipped = if script.form == Form::Agent { lineage.len() - 1 } else { 0 };
                for &module in &lineage[skipped..] {
                    let (block, _) = self.selector_in(module, index);
                    blocks.scripts.entry((module, block)).or_default().push(index);
                }
            }

            for (index, module) in self.modules.iter().enumerate() {
                if let Some(folder) = &module.folder {
                    blocks.homes.entry(folder.clone()).or_default().push(index);
                }
            }
            blocks
        })
    }

    /// The part of a script's address that follows that of `module`, which it must be inside.
    fn selector_in(&self, module: usize, index: usize) -> Selector {
        let script = &self.scripts[index];
        let step = self.path(index).nth(self.modules[module].steps.len()).unwrap_or(&script.step);

        if script.form == Form::Agent && script.module == module {
            let argument = script.address.rsplit('.').next().unwrap_or_default();
            return (format!("{}.{argument}", step.block()), step.key.clone());
        }
        (step.block(), step.key.clone())
    }

    fn scripts_of(&self, module: usize, block: &str) -> &[usize] {
        self.blocks().scripts.get(&(module, block.to_owned())).map_or(&[], Vec::as_slice)
    }

    /// The deepest module that all of `scripts` are inside.
    pub(super) fn common_module(&self, scripts: &BTreeSet<usize>) -> usize {
        let lineage = |script: &usize| &self.modules[self.scripts[*script].module].lineage;
        let Some(first) = scripts.first().map(lineage) else { return 0 };

        let shared = |script| lineage(script).iter().zip(first).take_while(|(a, b)| a == b).count();
        first[scripts.iter().map(shared).min().unwrap_or(1) - 1]
    }

    /// A block is named without an index where that says the same, since it then holds for any
    /// `count`.
    pub(super) fn selectors(
        &self,
        module: usize,
        side: &[usize],
        precision: Precision,
    ) -> BTreeSet<Selector> {
        let mut keys: FxHashMap<String, Vec<Key>> = FxHashMap::default();
        for &script in side {
            let (block, key) = self.selector_in(module, script);
            keys.entry(block).or_default().push(key);
        }

        let mut selectors = BTreeSet::new();
        for (block, keys) in keys {
            let is_whole = precision == Precision::Blocks
                || is_module(&block)
                || keys.len() == self.scripts_of(module, &block).len();
            if is_whole {
                selectors.insert((block, Key::None));
            } else {
                selectors.extend(keys.into_iter().map(|key| (block.clone(), key)));
            }
        }
        selectors
    }

    /// The scripts that `selectors` take in `home`, in order.
    pub(super) fn select(
        &self,
        home: usize,
        selectors: &BTreeSet<Selector>,
    ) -> Result<Vec<usize>, Obstacle> {
        let mut selected = Vec::new();
        let mut found = BTreeSet::new();

        for block in selectors.iter().map(|(block, _)| block).collect::<BTreeSet<_>>() {
            let scripts = self.scripts_of(home, block);
            self.charge(scripts.len() + 1)?;
            if selectors.contains(&(block.clone(), Key::None)) {
                selected.extend(scripts);
                continue;
            }

            for &script in scripts {
                let selector = self.selector_in(home, script);
                if selectors.contains(&selector) {
                    selected.push(script);
                    found.insert(selector);
                }
            }
        }

        if let Some((block, key)) = selectors.difference(&found).find(|(_, key)| *key != Key::None)
        {
            return Err(Obstacle::NoInstance(home, format!("{block}{key}")));
        }
        selected.sort_unstable();
        Ok(selected)
    }

    /// The modules that are calls of `folder`.
    pub(super) fn calls_of(&self, folder: &Path) -> &[usize] {
        self.blocks().homes.get(folder).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn is_module(block: &str) -> bool {
    block.starts_with("module.")
}
