//! Which templates each open file concerns, found once so that an edit need not search.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::check::Report;
use crate::explore::Explorer;
use crate::lints::{Findings, analyse};
use crate::terraform::Tree;
use crate::workspace::{
    CONFIG_FILE, Configs, Selection, Settings, Target, Workspace, in_parallel, is_module_file,
};

/// The names, sources and versions of a folder's module calls. While these stay, so does what each file concerns.
#[derive(PartialEq, Eq)]
pub struct Calls(Vec<(String, [Option<String>; 2])>);

impl Workspace {
    /// For each file, the templates that contain it, call its module, read it or are configured by it. Those under
    /// `roots` and in the files' own folders are looked at. All folders are real paths.
    pub fn templates_of(
        &self,
        roots: &[PathBuf],
        files: &[PathBuf],
        flags: &Settings,
    ) -> Vec<BTreeSet<PathBuf>> {
        let configs = Configs::new(self, flags);
        let mut folders: BTreeSet<_> =
            roots.iter().flat_map(|root| self.search(root, &mut Vec::new())).collect();
        let is_own =
            |file: &&PathBuf| !file.components().any(|part| part.as_os_str() == ".terraform");
        let homes = files.iter().filter(is_own).filter_map(|file| file.parent());
        folders.extend(homes.filter(|folder| self.has_module_files(folder)).map(Path::to_owned));
        self.take_excluded(&mut folders, &configs);
        let named: Vec<_> =
            files.iter().map(|file| self.named_files(vec![file.clone()], &folders)).collect();
        let may_be_read = named.iter().any(|file| file.may_be_read);
        let templates = self.templates_among(folders, &configs, flags);
        let verdicts = in_parallel(&templates, |folder| {
            let settings = configs.settings_for(folder).unwrap_or_else(|_| flags.clone());
            let tree = self.load_tree(folder, &settings);
            let mut read =
                if may_be_read { self.files_read(&tree, &settings) } else { FxHashSet::default() };
            read.extend(settings.variable_files);
            let configures =
                |file: &Path| folder.ancestors().any(|above| above.join(CONFIG_FILE) == file);
            let each = files.iter().zip(&named).map(|(file, named)| {
                named.are_part_of(self, &tree)
                    || !named.paths.is_disjoint(&read)
                    || configures(file)
            });
            each.collect::<Vec<_>>()
        });
        let of_file = |file: usize| {
            templates.iter().zip(&verdicts).filter(move |(_, concerns)| concerns[file])
        };
        (0..files.len())
            .map(|file| of_file(file).map(|(folder, _)| folder.clone()).collect())
            .collect()
    }

    /// `folders` has all the templates of `files`, so a comment in those that silences nothing is surely unused.
    pub fn check_templates(
        &self,
        folders: &BTreeSet<PathBuf>,
        files: Vec<PathBuf>,
        flags: &Settings,
    ) -> Report {
        let templates = folders
            .iter()
            .map(|folder| Target { folder: folder.clone(), is_conditional: false })
            .collect();
        let files = self.named_files(files, folders);
        self.check_selection(Selection { templates, files, ..Selection::default() }, flags)
    }

    /// The calls of the module that has `file`. `None` unless it is a module's file, and the module can be read.
    pub fn calls_beside(&self, file: &Path, flags: &Settings) -> Option<Calls> {
        let folder = file.parent().filter(|_| is_module_file(file))?;
        let module = Some(self.loader.module(folder, &self.area(folder, flags)))
            .filter(|module| !module.is_partial)?;
        let calls = module.calls().map(|call| {
            (
                call.name.clone(),
                ["source", "version"].map(|name| Some(call.value(name)?.as_str()?.to_owned())),
            )
        });
        Some(Calls(calls.collect()))
    }

    fn files_read(&self, tree: &Tree, settings: &Settings) -> FxHashSet<PathBuf> {
        let (template, _) = self.open(tree, settings);
        analyse(&Explorer::new(&template, settings.exploration()), &mut Findings::default());
        template.context.consulted()
    }
}
