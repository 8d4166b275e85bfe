//! The templates that read an edited file, and that the run was not asked to check.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::check::{Subject, check_template};
use crate::source::git;
use crate::workspace::{Configs, Levels, Selection, Settings, Target, Workspace, in_parallel};

/// For a file that has hard links, the real paths of all its other names.
pub(super) type OtherNames = BTreeMap<PathBuf, Vec<PathBuf>>;

/// The folders that each repository tracks, by its root.
type Tracked = BTreeMap<PathBuf, FxHashSet<PathBuf>>;

#[derive(Default)]
pub(super) struct Readers {
    pub subjects: Vec<Subject>,
    pub other_names: OtherNames,
}

/// `edited` has the real path of each file, with the folder of the template whose fix edits it.
/// Templates that the settings exclude count too, since a fix would break them all the same.
pub(super) fn beyond(
    workspace: &Workspace,
    checked: &[Subject],
    edited: &BTreeSet<(PathBuf, &Path)>,
) -> Readers {
    let mut tracked = Tracked::new();
    let tops: BTreeSet<PathBuf> = edited
        .iter()
        .filter_map(|(file, template)| top(workspace, file, template, &mut tracked))
        .collect();
    let Some(first) = checked.first().filter(|_| !tops.is_empty()) else {
        return Readers::default();
    };

    let mut files: BTreeSet<PathBuf> = edited.iter().map(|(file, _)| file.clone()).collect();
    let other_names = other_names(&tops, &files);
    files.extend(other_names.values().flatten().cloned());

    let folders: BTreeSet<PathBuf> =
        tops.iter().flat_map(|top| workspace.search(top, &mut Vec::new())).collect();
    let files = workspace.named_files(files.into_iter().collect(), &BTreeSet::new());
    let selection = Selection { files, ..Selection::default() };

    let flags = shared_flags(&first.settings);
    let configs = Configs::new(workspace, &flags);
    let known: BTreeSet<&PathBuf> = checked.iter().map(|subject| &subject.folder).collect();
    let mut others = workspace.templates_among(folders, &configs, &flags);
    others.retain(|folder| !known.contains(folder));

    let subjects = in_parallel(&others, |folder| {
        let target = Target { folder: folder.clone(), is_conditional: true };
        let settings = configs.settings_or_flags(folder);
        Some(check_template(workspace, &target, &selection, &settings)?.subject)
    });
    let subjects: Vec<Subject> = subjects.into_iter().flatten().collect();
    log::debug!("{} of {} other templates read a file with a fix", subjects.len(), others.len());
    Readers { subjects, other_names }
}

/// The folder under which other readers of a file are looked for.
fn top(
    workspace: &Workspace,
    file: &Path,
    template: &Path,
    tracked: &mut Tracked,
) -> Option<PathBuf> {
    // A repository far above, such as a home folder's, may have nothing to do with the file.
    let mut has_file = |root: &PathBuf| {
        let Ok(inner) = file.strip_prefix(root) else { return false };
        if root.starts_with(&workspace.directory) || file.parent() == Some(root) {
            return true;
        }
        let folders = tracked.entry(root.clone()).or_insert_with(|| git::tracked_folders(root));
        inner.iter().next().is_some_and(|outermost| folders.contains(&root.join(outermost)))
    };

    // The template may be in a submodule of the repository that the user works in.
    let repositories = [&workspace.directory, template].map(|folder| workspace.repository(folder));
    let holders = repositories.into_iter().flatten().filter(|root| has_file(root));

    // Without a repository the working directory may be vast, so there must be a sign of sharing.
    let is_shared = !file.starts_with(template) && file.starts_with(&workspace.directory);
    holders.min().or_else(|| is_shared.then(|| workspace.directory.clone()))
}

/// The flags that say where things are, and not what values the checked templates have.
fn shared_flags(settings: &Settings) -> Settings {
    let mut module_paths = settings.module_paths.clone();
    module_paths.retain(|path| settings.named_paths.contains(&path.folder));

    Settings {
        module_paths,
        named_paths: settings.named_paths.clone(),
        data_folder: settings.data_folder.clone(),
        levels: Levels { allowed: settings.levels.allowed.clone(), ..Levels::default() },
        ..Settings::default()
    }
}

#[cfg(unix)]
fn other_names(tops: &BTreeSet<PathBuf>, files: &BTreeSet<PathBuf>) -> OtherNames {
    use std::os::unix::fs::MetadataExt;

    use walkdir::WalkDir;

    let identity = |path: &Path| {
        let facts = path.symlink_metadata().ok().filter(|facts| facts.nlink() > 1)?;
        facts.is_file().then(|| (facts.dev(), facts.ino()))
    };
    let linked: BTreeMap<&PathBuf, _> =
        files.iter().filter_map(|file| Some((file, identity(file)?))).collect();
    if linked.is_empty() {
        return OtherNames::new();
    }

    let mut names: BTreeMap<_, Vec<PathBuf>> = BTreeMap::new();
    for top in tops {
        let entries =
            WalkDir::new(top).into_iter().filter_entry(|entry| entry.file_name() != ".git");
        for entry in entries.flatten() {
            if let Some(identity) = identity(entry.path()) {
                names.entry(identity).or_default().push(entry.into_path());
            }
        }
    }

    let others = |(file, identity): (&PathBuf, _)| {
        let all = names.get(&identity).into_iter().flatten();
        (file.clone(), all.filter(|name| *name != file).cloned().collect())
    };
    linked.into_iter().map(others).collect()
}

#[cfg(not(unix))]
fn other_names(_: &BTreeSet<PathBuf>, _: &BTreeSet<PathBuf>) -> OtherNames {
    OtherNames::new()
}
