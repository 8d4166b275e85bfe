//! Which templates each open file concerns, found once so that an edit need not search.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::check::{self, Report, check_template};
use crate::workspace::{
    CONFIG_FILE, Configs, Selection, Settings, Target, Workspace, in_parallel, is_downloaded,
    is_module_file,
};

/// The names, sources and versions of a folder's module calls. While these stay, so does what each
/// file concerns.
#[derive(PartialEq, Eq)]
pub struct Calls(Vec<(String, [Option<String>; 2])>);

/// For each file, the templates that contain it, call its module, read it or are configured by
/// it. Those under `roots` and in the files' own folders are looked at. All folders are real
/// paths.
pub fn templates_of(
    workspace: &Workspace,
    roots: &[PathBuf],
    files: &[PathBuf],
    flags: &Settings,
) -> Vec<BTreeSet<PathBuf>> {
    let configs = Configs::new(workspace, flags);
    let mut folders: BTreeSet<PathBuf> =
        files.iter().filter_map(|file| own_folder(workspace, file)).collect();
    for root in roots {
        folders.extend(workspace.search(root, &mut Vec::new()));
    }
    workspace.take_excluded(&mut folders, &configs);

    let named: Vec<_> =
        files.iter().map(|file| workspace.named_files(vec![file.clone()], &folders)).collect();
    let may_be_read = named.iter().any(|file| file.may_be_read);
    let concerned_files = |folder: &PathBuf| {
        let settings = configs.settings_or_flags(folder);
        let tree = workspace.load_tree(folder, &settings);

        let mut read = FxHashSet::from_iter(settings.variable_files.iter().cloned());
        if may_be_read
            && let Some(checked) =
                check_template(workspace, &Target::new(folder), &Selection::default(), &settings)
        {
            read.extend(checked.subject.files(workspace.sources()));
        }

        let concerns = |&index: &usize| {
            named[index].are_part_of(workspace, &tree)
                || !named[index].paths.is_disjoint(&read)
                || configures(&files[index], folder)
        };
        (0..files.len()).filter(concerns).collect::<Vec<_>>()
    };

    let templates = workspace.templates_among(folders, &configs, flags);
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
    workspace: &Workspace,
    folders: &BTreeSet<PathBuf>,
    files: Vec<PathBuf>,
    flags: &Settings,
) -> Report {
    let templates = folders.iter().map(|folder| Target::new(folder)).collect();
    let files = workspace.named_files(files, folders);
    check::run(workspace, &Selection { templates, files, ..Selection::default() }, flags)
}

/// The calls of the module that has `file`. `None` unless it is a module's file, and the module
/// can be read.
pub fn calls_beside(workspace: &Workspace, file: &Path, flags: &Settings) -> Option<Calls> {
    if !is_module_file(file) {
        return None;
    }
    let folder = file.parent()?;
    let module = workspace.loader.module(folder, &workspace.area(folder, flags));
    if module.is_partial && !module.problems.is_empty() {
        return None;
    }

    let mut calls = Vec::new();
    for call in module.calls() {
        let written = |name| call.value(name).map(|value| workspace.sources().text(value.span));
        calls.push((call.name.clone(), ["source", "version"].map(written)));
    }
    Some(Calls(calls))
}

/// The folder of a file, if that holds Terraform files of the user's own.
fn own_folder(workspace: &Workspace, file: &Path) -> Option<PathBuf> {
    let folder = file.parent()?;
    if is_downloaded(file) || !workspace.has_module_files(folder) {
        return None;
    }
    Some(folder.to_owned())
}

fn configures(file: &Path, template: &Path) -> bool {
    file.ends_with(CONFIG_FILE) && file.parent().is_some_and(|folder| template.starts_with(folder))
}
