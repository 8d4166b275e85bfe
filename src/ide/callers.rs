//! Which templates each open file concerns, found once so that an edit need not search.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::check::Report;
use crate::explore::Explorer;
use crate::lints::{self, Findings};
use crate::terraform::Tree;
use crate::workspace::{
    CONFIG_FILE, Configs, Selection, Settings, Target, Workspace, in_parallel, is_downloaded,
    is_module_file,
};

/// The names, sources and versions of a folder's module calls. While these stay, so does what each
/// file concerns.
#[derive(PartialEq, Eq)]
pub struct Calls(Vec<(String, [Option<String>; 2])>);

impl Workspace {
    /// For each file, the templates that contain it, call its module, read it or are configured by
    /// it. Those under `roots` and in the files' own folders are looked at. All folders are real
    /// paths.
    pub fn templates_of(
        &self,
        roots: &[PathBuf],
        files: &[PathBuf],
        flags: &Settings,
    ) -> Vec<BTreeSet<PathBuf>> {
        let configs = Configs::new(self, flags);
        let mut folders: BTreeSet<PathBuf> =
            files.iter().filter_map(|file| self.own_folder(file)).collect();
        for root in roots {
            folders.extend(self.search(root, &mut Vec::new()));
        }
        self.take_excluded(&mut folders, &configs);

        let named: Vec<_> =
            files.iter().map(|file| self.named_files(vec![file.clone()], &folders)).collect();
        let may_be_read = named.iter().any(|file| file.may_be_read);
        let concerned_files = |folder: &PathBuf| {
            let settings = configs.settings_or_flags(folder);
            let tree = self.load_tree(folder, &settings);

            let mut read = FxHashSet::from_iter(settings.variable_files.iter().cloned());
            if may_be_read {
                read.extend(self.files_read(&tree, &settings));
            }

            let concerns = |&index: &usize| {
                named[index].are_part_of(self, &tree)
                    || !named[index].paths.is_disjoint(&read)
                    || configures(&files[index], folder)
            };
            (0..files.len()).filter(concerns).collect::<Vec<_>>()
        };

        let templates = self.templates_among(folders, &configs, flags);
        let mut by_file = vec![BTreeSet::new(); files.len()];
        for (folder, concerned) in templates.iter().zip(in_parallel(&templates, concerned_files)) {
            for index in concerned {
                by_file[index].insert(folder.clone());
            }
        }
        by_file
    }

    /// `folders` has all the templates of `files`, so a comment in those that silences nothing is
    /// surely unused.
    pub fn check_templates(
        &self,
        folders: &BTreeSet<PathBuf>,
        files: Vec<PathBuf>,
        flags: &Settings,
    ) -> Report {
        let target = |folder: &PathBuf| Target { folder: folder.clone(), is_conditional: false };
        let templates = folders.iter().map(target).collect();
        let files = self.named_files(files, folders);
        self.check_selection(Selection { templates, files, ..Selection::default() }, flags)
    }

    /// The calls of the module that has `file`. `None` unless it is a module's file, and the module
    /// can be read.
    pub fn calls_beside(&self, file: &Path, flags: &Settings) -> Option<Calls> {
        if !is_module_file(file) {
            return None;
        }
        let folder = file.parent()?;
        let module = self.loader.module(folder, &self.area(folder, flags));
        if module.is_partial && !module.problems.is_empty() {
            return None;
        }

        let mut calls = Vec::new();
        for call in module.calls() {
            let written = |name| call.value(name).map(|value| self.sources().text(value.span));
            calls.push((call.name.clone(), ["source", "version"].map(written)));
        }
        Some(Calls(calls))
    }

    /// The folder of a file, if that holds Terraform files of the user's own.
    fn own_folder(&self, file: &Path) -> Option<PathBuf> {
        let folder = file.parent()?;
        if is_downloaded(file) || !self.has_module_files(folder) {
            return None;
        }
        Some(folder.to_owned())
    }

    fn files_read(&self, tree: &Tree, settings: &Settings) -> FxHashSet<PathBuf> {
        let (template, _) = self.open(tree, settings);
        let explorer = Explorer::new(&template, settings.exploration());
        lints::run(&explorer, &|code| settings.levels.shows(code), &mut Findings::default());
        template.context.consulted()
    }
}

fn configures(file: &Path, template: &Path) -> bool {
    file.ends_with(CONFIG_FILE) && file.parent().is_some_and(|folder| template.starts_with(folder))
}
