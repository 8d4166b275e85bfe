//! Which templates the paths on a command line stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{CONFIG_FILE, Configs};
use super::search::is_module_file;
use super::{Settings, Workspace, in_parallel};
use crate::source::{EntryKind, ReadError, normalize};
use crate::terraform::{Tree, file_role};

#[derive(Clone, Default)]
pub struct Selection {
    pub templates: Vec<Target>,
    pub files: NamedFiles,
    pub failures: Vec<String>,
    pub notices: Vec<String>,
    /// How many of the folders and files that were asked for are excluded.
    pub excluded: usize,
    /// The real paths of the folders whose templates are all selected.
    pub searched: Vec<PathBuf>,
}

impl Selection {
    pub fn has_searched(&self, folder: &Path) -> bool {
        self.searched.iter().any(|top| folder.starts_with(top))
    }

    /// Whether the templates that call the module in `folder` are all selected, as far as a search can tell.
    pub fn has_all_callers(&self, folder: &Path) -> bool {
        // `orderlint web modules` has searched the module, and not its callers.
        let holds =
            |top: &PathBuf| self.templates.iter().all(|target| target.folder.starts_with(top));
        self.files.homes.contains(folder)
            || self.searched.iter().any(|top| folder.starts_with(top) && holds(top))
    }
}

#[derive(Clone)]
pub struct Target {
    /// A real path.
    pub folder: PathBuf,
    /// It is checked only if one of the named files turns out to concern it.
    pub is_conditional: bool,
}

/// The file arguments that lie under the working directory, by real path.
#[derive(Clone, Default)]
pub struct NamedFiles {
    pub paths: FxHashSet<PathBuf>,
    /// The nearest folder of Terraform files at or above each.
    homes: FxHashSet<PathBuf>,
    /// Some are no Terraform files, so only evaluation can tell which templates read them.
    pub may_be_read: bool,
}

impl NamedFiles {
    /// Whether the template contains one of the files, or calls a module that does.
    pub fn are_part_of(&self, workspace: &Workspace, tree: &Tree) -> bool {
        let links_to_one = |entry: &crate::source::Entry| {
            dunce::canonicalize(&entry.path).is_ok_and(|real| self.paths.contains(&real))
        };
        let has_one = |module: &crate::terraform::Module| {
            self.homes.contains(&module.folder)
                || module
                    .files
                    .iter()
                    .any(|&id| self.paths.contains(&workspace.sources().get(id).real))
        };
        has_one(tree.root())
            || tree.modules().any(|(_, module)| has_one(module))
            || tree.root().root_files.iter().any(links_to_one)
    }
}

impl Workspace {
    pub fn select(&self, paths: &[PathBuf], settings: &Settings) -> Selection {
        let mut selection = Selection::default();
        let configs = Configs::new(self, settings);
        let (mut named, mut files, mut reconfigured) = (BTreeSet::new(), Vec::new(), Vec::new());
        let mut searched = None;
        for path in paths {
            let shown = path.display();
            match self.locate(path) {
                Err(error) => selection.failures.push(format!("cannot check {shown}: {error}")),
                Ok(folder) if folder.is_dir() => {
                    let found = self.search(&folder, &mut selection.notices);
                    selection.failures.extend(found.is_empty().then(|| {
                        format!("there is no template in {shown}: it has no .tf or .tf.json file")
                    }));
                    searched = searched.or((!found.is_empty()).then_some(shown));
                    named.extend(found);
                    selection.searched.push(folder);
                }
                Ok(file) if file.ends_with(CONFIG_FILE) => {
                    let folder = file.parent().unwrap_or(&file);
                    selection.failures.extend(configs.settings_for(folder).err());
                    match folder.starts_with(&self.directory) {
                        true => reconfigured.push(folder.to_owned()),
                        false => named.extend(self.search(folder, &mut selection.notices)),
                    }
                }
                Ok(file) if configs.excludes(&file, false) => selection.excluded += 1,
                Ok(file) if file.starts_with(&self.directory) => files.push(file),
                Ok(file) => named.extend(
                    file.parent()
                        .filter(|folder| self.has_module_files(folder))
                        .map(Path::to_owned),
                ),
            }
        }
        let mut targets: BTreeMap<PathBuf, bool> = BTreeMap::new();
        selection.excluded += self.take_excluded(&mut named, &configs).len();
        if let Some(shown) =
            searched.filter(|_| named.is_empty() && files.is_empty() && reconfigured.is_empty())
        {
            selection.failures.push(format!(
                "nothing was checked: {CONFIG_FILE} excludes every template in {shown}"
            ));
        }
        if !files.is_empty() || !reconfigured.is_empty() {
            let mut around = self.search(&self.directory, &mut selection.notices);
            // A named Terraform file counts even in a folder that a search skips, unless it was downloaded.
            let own = files.iter().filter(|file| {
                is_module_file(file)
                    && !file.components().any(|part| part.as_os_str() == ".terraform")
            });
            around.extend(own.filter_map(|file| file.parent().map(Path::to_owned)));
            let is_a_value_file = files.iter().any(|file| {
                dunce::canonicalize(file).is_ok_and(|real| settings.named_paths.contains(&real))
            });
            selection.files = self.named_files(files, &around);
            let is_reconfigured =
                |folder: &PathBuf| reconfigured.iter().any(|above| folder.starts_with(above));
            selection.excluded += self
                .take_excluded(&mut around, &configs)
                .into_iter()
                .filter(is_reconfigured)
                .count();
            for folder in self.templates_among(around, &configs, settings) {
                let is_conditional = !is_a_value_file && !is_reconfigured(&folder);
                targets.insert(folder, is_conditional);
            }
        }
        targets.extend(
            self.templates_among(named, &configs, settings)
                .into_iter()
                .map(|folder| (folder, false)),
        );
        selection.templates = targets
            .into_iter()
            .map(|(folder, is_conditional)| Target { folder, is_conditional })
            .collect();
        selection
    }

    /// The real path of a folder; for a file, its real folder and its own name.
    pub fn locate(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let path = self.directory.join(path);
        let real_folder = |folder: &Path| {
            let real = dunce::canonicalize(folder)?;
            // A link in a pull request must not lead `orderlint templates/*` out of the repository.
            let is_escape =
                |home: PathBuf| normalize(folder).starts_with(&home) && !real.starts_with(&home);
            if self.repository(&self.directory).is_some_and(is_escape) {
                Err(ReadError::Outside)
            } else {
                Ok(real)
            }
        };
        if path.is_dir() {
            return real_folder(&path);
        }
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ReadError::Missing)?;
        let file = real_folder(folder)?.join(name);
        if !self.loader.reader.is_file(&file) {
            file.symlink_metadata()?;
        }
        Ok(file)
    }

    pub fn take_excluded(
        &self,
        folders: &mut BTreeSet<PathBuf>,
        configs: &Configs,
    ) -> Vec<PathBuf> {
        let all: Vec<&PathBuf> = folders.iter().collect();
        let mut verdicts =
            in_parallel(&all, |folder| self.is_excluded(folder, configs)).into_iter();
        folders.extract_if(.., |_| verdicts.next() == Some(true)).collect()
    }

    /// A pattern such as `old/*` leaves the folder itself alone, and nothing in it to check.
    fn is_excluded(&self, folder: &Path, configs: &Configs) -> bool {
        let is_left = |entry: &crate::source::Entry| {
            is_module_file(&entry.path) && !configs.excludes(&entry.path, false)
        };
        configs.excludes(folder, true)
            || (configs.may_exclude_in(folder)
                && self
                    .loader
                    .reader
                    .list(folder)
                    .is_ok_and(|entries| !entries.iter().any(is_left)))
    }

    pub fn has_module_files(&self, folder: &Path) -> bool {
        self.loader.reader.list(folder).is_ok_and(|entries| {
            entries
                .iter()
                .any(|entry| entry.kind != EntryKind::Folder && is_module_file(&entry.path))
        })
    }

    pub fn named_files(&self, files: Vec<PathBuf>, folders: &BTreeSet<PathBuf>) -> NamedFiles {
        let mut named = NamedFiles::default();
        for file in files {
            let is_terraform =
                file.file_name().is_some_and(|name| file_role(&name.to_string_lossy()).is_some());
            let mut above = file.ancestors().skip(1);
            named.homes.extend(
                if is_terraform {
                    above.next()
                } else {
                    above.find(|folder| folders.contains(*folder))
                }
                .map(Path::to_owned),
            );
            named.may_be_read |= !is_terraform;
            named.paths.insert(dunce::canonicalize(&file).unwrap_or(file));
        }
        named
    }

    /// The folders that no other calls as a module.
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
        let index: FxHashMap<&PathBuf, usize> = folders.iter().zip(0..).collect();
        let find_callees = |by_tree: bool| {
            in_parallel(&folders, |folder| {
                let settings = configs.settings_for(folder);
                let settings = settings.as_ref().unwrap_or(flags);
                if by_tree {
                    let tree = self.load_tree(folder, settings);
                    let called = tree.modules().filter_map(|(_, it)| index.get(&it.folder));
                    return (called.copied().collect(), false);
                }
                self.callees(folder, &index, settings)
            })
        };

        // A computed `source` may rest on what any caller passes, which only a whole tree tells.
        let mut callees = find_callees(false);
        if callees.iter().any(|(_, has_computed_source)| *has_computed_source) {
            callees = find_callees(true);
        }
        let callees: Vec<Vec<usize>> = callees.into_iter().map(|(called, _)| called).collect();
        let called: FxHashSet<usize> = callees
            .iter()
            .enumerate()
            .flat_map(|(caller, all)| all.iter().copied().filter(move |&callee| callee != caller))
            .collect();
        // Modules that only call each other would never be looked at, so the first of them stands as a template.
        let (uncalled, rest): (Vec<usize>, Vec<usize>) =
            (0..folders.len()).partition(|folder| !called.contains(folder));
        let (mut templates, mut is_reached) = (Vec::new(), vec![false; folders.len()]);
        for first in uncalled.into_iter().chain(rest) {
            templates.extend((!is_reached[first]).then(|| folders[first].clone()));
            let mut pending = vec![first];
            while let Some(folder) = pending.pop() {
                if !std::mem::replace(&mut is_reached[folder], true) {
                    pending.extend(&callees[folder]);
                }
            }
        }
        templates
    }

    /// Which of the indexed folders a folder calls, directly or by way of folders that the search skipped;
    /// and whether a computed `source` may lead to more.
    fn callees(
        &self,
        folder: &Path,
        index: &FxHashMap<&PathBuf, usize>,
        settings: &Settings,
    ) -> (Vec<usize>, bool) {
        let mut has_computed_source = false;
        let area = self.area(folder, settings);
        let (mut found, mut seen, mut pending) =
            (Vec::new(), FxHashSet::default(), vec![folder.to_owned()]);
        let first_module = |paths: Vec<PathBuf>| {
            let mut real =
                paths.iter().filter_map(|path| self.loader.reader.resolve(path, &area).ok());
            real.find(|real| index.contains_key(real) || self.has_module_files(real))
        };
        while let Some(caller) = pending.pop() {
            let module = self.loader.module(&caller, &area);
            has_computed_source |= module.has_computed_source();
            for callee in module.called_folders(&settings.module_paths).filter_map(first_module) {
                match index.get(&callee) {
                    Some(&known) => found.push(known),
                    None if seen.insert(callee.clone()) => pending.push(callee),
                    None => {}
                }
            }
        }
        (found, has_computed_source)
    }
}
