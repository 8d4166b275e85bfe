//! Which templates each open file concerns. Finding out means reading the whole workspace, so it is
//! a job with a workspace of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::documents::Documents;
use super::job::Job;
use crate::ide;
use crate::terraform::file_role;
use crate::workspace::{Settings, Workspace};

/// The folders of the templates that each file concerns, by the file's path.
pub type Concerned = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// Looks for templates under `roots`. Shown paths are relative to `directory`.
pub fn start(
    directory: &Path,
    roots: Vec<PathBuf>,
    documents: &Documents,
    settings: &Settings,
) -> Job<Concerned> {
    let directory = directory.to_owned();
    let settings = settings.clone();
    let files: Vec<PathBuf> = documents.open.iter().map(|document| document.path.clone()).collect();
    let buffers = documents.buffers();

    Job::start(move || {
        let mut concerned = Vec::new();
        if let Some(workspace) = workspace_with(&directory, buffers) {
            concerned = ide::templates_of(&workspace, &roots, &files, &settings);
        }
        concerned.resize(files.len(), BTreeSet::new());
        files.into_iter().zip(concerned).collect()
    })
}

/// A workspace that has read nothing, in which unsaved texts stand in for their files. If
/// `directory` is gone, the nearest folder above it takes its place.
pub fn workspace_with(directory: &Path, buffers: Vec<(PathBuf, Vec<u8>)>) -> Option<Workspace> {
    let mut workspace = directory.ancestors().find_map(|folder| Workspace::new(folder).ok())?;
    for (real, text) in buffers {
        workspace.loader.set_buffer(&real, Some(text));
    }
    Some(workspace)
}

/// What the search will almost surely find, from the folders at and above the file alone: one that
/// has an agent is a template, and is seldom called as a module. `None` if it takes the search.
pub fn foresee(
    workspace: &Workspace,
    roots: &[PathBuf],
    file: &Path,
    settings: &Settings,
) -> Option<BTreeSet<PathBuf>> {
    file_role(file.file_name()?.to_str()?)?;

    // Naming a file in a folder has that folder looked at, whether or not the file exists.
    let mut files = vec![file.to_owned()];
    for folder in file.ancestors().skip(2) {
        if roots.iter().any(|root| folder.starts_with(root)) {
            files.push(folder.join("main.tf"));
        }
    }
    let templates = ide::templates_of(workspace, &[], &files, settings).swap_remove(0);

    let folder = templates.first()?;
    let settings = workspace.settings_for(folder, settings).ok()?;
    let tree = workspace.load_tree(folder, &settings);
    let (template, _) = workspace.open(&tree, &settings);
    if template.is_lone_module() { None } else { Some(templates) }
}
