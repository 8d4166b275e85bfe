//! Which folders of Terraform files are templates, and which are only parts of others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Configs;
use super::{Settings, Workspace, in_parallel};
use crate::source::{Area, normalize};

/// The folders in question, each with its position among them.
type Index<'a> = FxHashMap<&'a Path, usize>;

/// What a folder makes use of.
#[derive(Default)]
struct Uses {
    /// The folders in question that it calls, or takes its files from.
    folders: Vec<usize>,
    /// A computed `source` may lead to more.
    has_computed_source: bool,
    /// The real paths of its files that are links.
    linked_files: Vec<PathBuf>,
}

impl Workspace {
    /// The folders that no other calls as a module or takes all files from by links.
    pub fn templates_among(
        &self,
        folders: BTreeSet<PathBuf>,
        configs: &Configs,
        flags: &Settings,
    ) -> Vec<PathBuf> {
        let folders: Vec<PathBuf> = folders.into_iter().collect();
        if folders.len() < 2 {
            return folders;
        }

        let index: Index = folders.iter().map(PathBuf::as_path).zip(0..).collect();
        let mut uses = in_parallel(&folders, |folder| {
            self.uses(folder, &index, &configs.settings_or_flags(folder))
        });

        // A computed `source` may rest on what any caller passes, which only a whole tree tells.
        if uses.iter().any(|uses| uses.has_computed_source) {
            let in_trees = in_parallel(&folders, |folder| {
                let tree = self.load_tree(folder, &configs.settings_or_flags(folder));
                let called = tree.modules().filter_map(|(_, module)| index.get(&*module.folder));
                called.copied().collect::<Vec<_>>()
            });
            for (uses, called) in uses.iter_mut().zip(in_trees) {
                uses.folders.extend(called);
            }
        }
        self.add_linked_folders(&mut uses, &index, flags);

        unused(&uses).into_iter().map(|at| folders[at].clone()).collect()
    }

    /// Follows calls also through folders that the search skipped.
    fn uses(&self, folder: &Path, index: &Index, settings: &Settings) -> Uses {
        let area = self.area(folder, settings);
        let mut uses = Uses::default();

        let own = self.loader.module(folder, &area);
        let files = own.files.iter().map(|&id| self.sources().get(id));
        let links = files.filter(|file| file.real.as_os_str() != file.path.as_os_str());
        uses.linked_files = links.map(|file| file.real.clone()).collect();

        let mut seen = FxHashSet::default();
        let mut pending = vec![own];
        while let Some(caller) = pending.pop() {
            uses.has_computed_source |= caller.has_computed_source();
            for candidates in caller.called_folders(&settings.module_paths) {
                let Some(callee) = self.first_module(&candidates, index, &area) else { continue };
                if let Some(&known) = index.get(&*callee) {
                    uses.folders.push(known);
                } else if seen.insert(callee.clone()) {
                    pending.push(self.loader.module(&callee, &area));
                }
            }
        }
        uses
    }

    /// The real path of the first candidate that holds a module.
    fn first_module(&self, candidates: &[PathBuf], index: &Index, area: &Area) -> Option<PathBuf> {
        for candidate in candidates {
            // The folders in question are known to be real, which spares asking the disk.
            if index.contains_key(&**candidate) && area.allows(candidate) {
                return Some(normalize(candidate));
            }
            if let Ok(real) = self.reader().resolve(candidate, area)
                && self.has_module_files(&real)
            {
                return Some(real);
            }
        }
        None
    }

    /// A folder whose files are all linked into others is a store of fragments. Like a module, it
    /// is checked as a part of those that use it.
    fn add_linked_folders(&self, uses: &mut [Uses], index: &Index, flags: &Settings) {
        let mut linkers: FxHashMap<PathBuf, Vec<usize>> = FxHashMap::default();
        for (linker, uses) in uses.iter_mut().enumerate() {
            for real in uses.linked_files.drain(..) {
                linkers.entry(real).or_default().push(linker);
            }
        }

        let homes: FxHashSet<&Path> = linkers.keys().filter_map(|real| real.parent()).collect();
        for home in homes {
            let Some(&store) = index.get(home) else { continue };
            let module = self.loader.module(home, &self.area(home, flags));

            let mut takers: Vec<usize> = Vec::new();
            let is_all_taken = module.files.iter().all(|&id| {
                let before = takers.len();
                let all = linkers.get(&self.sources().get(id).real).into_iter().flatten();
                takers.extend(all.filter(|&&linker| linker != store));
                takers.len() > before
            });

            if is_all_taken {
                for taker in takers {
                    uses[taker].folders.push(store);
                }
            }
        }
    }
}

/// The folders that no other uses. Folders that only use each other would never be looked at, so
/// the first of each such group is added.
fn unused(uses: &[Uses]) -> Vec<usize> {
    let mut is_used = vec![false; uses.len()];
    for (user, uses) in uses.iter().enumerate() {
        for &folder in uses.folders.iter().filter(|&&folder| folder != user) {
            is_used[folder] = true;
        }
    }

    let mut candidates: Vec<usize> = (0..uses.len()).collect();
    candidates.sort_by_key(|&folder| is_used[folder]);

    let mut templates = Vec::new();
    let mut is_reached = vec![false; uses.len()];
    for candidate in candidates {
        if is_reached[candidate] {
            continue;
        }
        templates.push(candidate);

        let mut pending = vec![candidate];
        while let Some(folder) = pending.pop() {
            if !is_reached[folder] {
                is_reached[folder] = true;
                pending.extend(&uses[folder].folders);
            }
        }
    }
    templates
}
