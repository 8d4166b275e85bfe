//! Which templates the paths on a command line stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::config::{CONFIG_FILE, Configs};
use super::named::{NamedFiles, is_downloaded};
use super::search::{is_module_entry, is_module_file};
use super::{Settings, Workspace};
use crate::source::{EntryKind, ReadError, git, normalize};

#[derive(Clone, Default)]
pub struct Selection {
    pub templates: Vec<Target>,
    /// The file arguments that lie under the working directory.
    pub files: NamedFiles,
    /// What to tell the user about paths that cannot be checked.
    pub failures: Vec<String>,
    pub notices: Vec<String>,
    /// How many of the folders and files that were asked for are excluded.
    pub excluded: usize,
    /// The real paths of the folders whose templates are all selected.
    pub searched: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Target {
    /// A real path.
    pub folder: PathBuf,
    /// It is checked only if one of the named files turns out to concern it.
    pub is_conditional: bool,
}

impl Target {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), is_conditional: false }
    }
}

impl Selection {
    /// Whether a check may come to include the template. Only evaluation tells which files it reads.
    pub fn may_concern(&self, workspace: &Workspace, target: &Target, settings: &Settings) -> bool {
        !target.is_conditional
            || self.files.may_be_read
            || self.files.are_part_of(workspace, &workspace.load_tree(&target.folder, settings))
    }

    pub fn has_searched(&self, folder: &Path) -> bool {
        self.searched.iter().any(|top| folder.starts_with(top))
    }

    /// Whether all templates that call the module in `folder` are selected, as far as a search can
    /// tell.
    pub fn has_all_callers(&self, folder: &Path) -> bool {
        // `orderlint web modules` has searched the module, and not its callers.
        let holds_all =
            |top: &PathBuf| self.templates.iter().all(|target| target.folder.starts_with(top));

        self.files.homes.contains(folder)
            || self.searched.iter().any(|top| folder.starts_with(top) && holds_all(top))
    }
}

/// The arguments of a command line, sorted by what they mean.
struct Selecting<'a> {
    workspace: &'a Workspace,
    configs: Configs<'a>,
    flags: &'a Settings,
    selection: Selection,
    /// The folders of Terraform files that the arguments name outright.
    folders: BTreeSet<PathBuf>,
    /// The first folder argument that holds any.
    first_searched: Option<&'a Path>,
    /// Files under the working directory, which any template there may use.
    files: Vec<PathBuf>,
    /// The folders under the working directory whose settings file is named.
    reconfigured: Vec<PathBuf>,
}

impl Workspace {
    pub fn select(&self, paths: &[PathBuf], flags: &Settings) -> Selection {
        let mut selecting = Selecting {
            workspace: self,
            configs: Configs::new(self, flags),
            flags,
            selection: Selection::default(),
            folders: BTreeSet::new(),
            first_searched: None,
            files: Vec::new(),
            reconfigured: Vec::new(),
        };
        for path in paths {
            selecting.add(path);
        }
        if flags.with_deleted && !selecting.selection.has_searched(&self.directory) {
            selecting.add_deleted();
        }
        selecting.finish()
    }

    /// The real path of a folder; for a file, its real folder and its own name.
    pub fn locate(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let path = self.directory.join(path);
        if self.reader().is_folder(&path) {
            return self.real_folder(&path);
        }

        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ReadError::Missing)?;
        let file = self.real_folder(folder)?.join(name);
        self.reader().kind(&file)?;
        Ok(file)
    }

    /// Removes the folders that the settings exclude, and returns them.
    pub fn take_excluded(
        &self,
        folders: &mut BTreeSet<PathBuf>,
        configs: &Configs,
    ) -> Vec<PathBuf> {
        folders.extract_if(.., |folder| self.is_excluded(folder, configs)).collect()
    }

    fn real_folder(&self, folder: &Path) -> Result<PathBuf, ReadError> {
        if folder == self.directory {
            return Ok(self.directory.clone());
        }
        let real = self.reader().real_path(folder)?;

        // A link in a pull request must not lead `orderlint templates/*` out of the repository.
        if let Some(repository) = self.repository(&self.directory)
            && normalize(folder).starts_with(&repository)
            && !real.starts_with(&repository)
        {
            return Err(ReadError::Outside);
        }
        Ok(real)
    }

    fn is_excluded(&self, folder: &Path, configs: &Configs) -> bool {
        if !configs.may_exclude_in(folder) {
            return false;
        }
        if configs.excludes(folder, true) {
            return true;
        }

        // A pattern such as `old/*` leaves the folder itself alone, and nothing in it to check.
        let Ok(entries) = self.loader.listing(folder) else { return false };
        let mut files = entries.iter().filter(|entry| is_module_entry(entry));
        files.all(|file| configs.excludes(&file.path, false))
    }
}

impl<'a> Selecting<'a> {
    fn add(&mut self, argument: &'a Path) {
        match self.workspace.locate(argument) {
            Ok(path) if self.workspace.reader().is_folder(&path) => self.add_folder(argument, path),
            Ok(file) => self.add_file(file),
            Err(error) => {
                let failure = format!("cannot check {}: {error}", argument.display());
                self.selection.failures.push(failure);
            }
        }
    }

    fn add_folder(&mut self, argument: &'a Path, folder: PathBuf) {
        let found = self.workspace.search(&folder, &mut self.selection.notices);
        if found.is_empty() {
            self.selection.failures.push(format!(
                "there is no template in {}: it has no .tf or .tf.json file",
                argument.display()
            ));
        } else {
            self.first_searched.get_or_insert(argument);
        }

        self.folders.extend(found);
        self.selection.searched.push(folder);
    }

    fn add_file(&mut self, file: PathBuf) {
        let workspace = self.workspace;
        let Some(folder) = file.parent() else { return };
        let is_inside = folder.starts_with(&workspace.directory);

        if file.ends_with(CONFIG_FILE) {
            if let Err(error) = self.configs.settings_for(folder) {
                self.selection.failures.push(error.to_string());
            }
            if is_inside {
                self.reconfigured.push(folder.to_owned());
            } else {
                self.folders.extend(workspace.search(folder, &mut self.selection.notices));
            }
        } else if self.configs.excludes(&file, false) {
            self.selection.excluded += 1;
        } else if is_inside {
            self.files.push(file);
        } else if workspace.has_module_files(folder) {
            self.folders.insert(folder.to_owned());
        }
    }

    fn add_deleted(&mut self) {
        let directory = &self.workspace.directory;
        let Some(root) = self.workspace.repository(directory) else { return };

        let paths = git::deleted(&root).unwrap_or_else(|error| {
            self.selection.failures.push(error.to_string());
            Vec::new()
        });

        let (reader, area) = (self.workspace.reader(), self.workspace.area(&root, self.flags));
        for path in paths.into_iter().filter(|path| path.starts_with(directory)) {
            // A submodule, or a link to a folder, stands for all that is in it.
            let real = reader.resolve(&path, &area).unwrap_or_else(|_| path.clone());
            for (entry, _) in reader.walk(&real, usize::MAX, &area).flatten() {
                if entry.kind != EntryKind::Folder {
                    self.add_file(entry.path);
                }
            }
            self.add_file(path);
        }
    }

    fn finish(mut self) -> Selection {
        let workspace = self.workspace;
        self.selection.excluded += workspace.take_excluded(&mut self.folders, &self.configs).len();

        let mut targets = BTreeMap::new();
        if !self.files.is_empty() || !self.reconfigured.is_empty() {
            targets = self.targets_of_files();
        } else if self.folders.is_empty()
            && let Some(argument) = self.first_searched
        {
            self.selection.failures.push(format!(
                "nothing was checked: {CONFIG_FILE} excludes every template in {}",
                argument.display()
            ));
        }

        for folder in workspace.templates_among(self.folders, &self.configs, self.flags) {
            targets.insert(folder, false);
        }

        let target = |(folder, is_conditional)| Target { folder, is_conditional };
        Selection { templates: targets.into_iter().map(target).collect(), ..self.selection }
    }

    /// Every template under the working directory, each with whether it is conditional.
    fn targets_of_files(&mut self) -> BTreeMap<PathBuf, bool> {
        let workspace = self.workspace;
        let mut folders = workspace.search(&workspace.directory, &mut self.selection.notices);

        // A named Terraform file counts even in a folder that a search skips.
        for file in self.files.iter().filter(|file| is_module_file(file) && !is_downloaded(file)) {
            let folder = file.parent().filter(|folder| workspace.has_module_files(folder));
            folders.extend(folder.map(Path::to_owned));
        }

        // A file that a flag takes values from concerns every template.
        let files = workspace.named_files(std::mem::take(&mut self.files), &folders);
        let concerns_all = self.flags.named_paths.iter().any(|path| files.paths.contains(path));
        self.selection.files = files;

        let is_reconfigured =
            |folder: &PathBuf| self.reconfigured.iter().any(|above| folder.starts_with(above));
        let excluded = workspace.take_excluded(&mut folders, &self.configs);
        self.selection.excluded += excluded.into_iter().filter(is_reconfigured).count();

        let mut targets = BTreeMap::new();
        for folder in workspace.templates_among(folders, &self.configs, self.flags) {
            let is_conditional = !concerns_all && !is_reconfigured(&folder);
            targets.insert(folder, is_conditional);
        }
        targets
    }
}
