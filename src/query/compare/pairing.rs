//! Which template of the old side stands for which of the new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Compared, History, Revision, Uncompared};
use crate::source::normalize;
use crate::workspace::{OneSided, SettingsError, Target, is_module_file, renamed};

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("cannot compare {0}: it exists on neither side")]
    Missing(PathBuf),
    #[error("cannot compare {path}: it lies outside {root}")]
    Outside { path: PathBuf, root: PathBuf },
    #[error("there is no template to compare in {0}, on either side")]
    NoTemplate(PathBuf),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

/// A template's real folder on each side that has it.
pub(super) struct Pair {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

pub(super) fn pairs(
    old: &Revision,
    new: &Revision,
    paths: &[PathBuf],
) -> Result<Vec<Pair>, CompareError> {
    let relative: Vec<PathBuf> =
        paths.iter().map(|path| from_root(old, new, path)).collect::<Result<_, _>>()?;

    let mut folders = new.templates(&relative, old);
    folders.extend(old.templates(&relative, new));

    let is_folder = |path: &&PathBuf| old.has_folder(path) || new.has_folder(path);
    if folders.is_empty()
        && let Some((path, _)) = paths.iter().zip(&relative).find(|(_, path)| is_folder(path))
    {
        return Err(CompareError::NoTemplate(path.clone()));
    }

    let (mut pairs, mut added, mut removed) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for folder in folders {
        match (old.module_at(&folder), new.module_at(&folder)) {
            (None, Some(folder)) => _ = added.insert(folder),
            (Some(folder), None) => _ = removed.insert(folder),
            (old, new) => pairs.push(Pair { old, new }),
        }
    }

    if !added.is_empty() {
        let folders =
            added.iter().map(|folder| new.workspace.one_sided(folder.clone(), &new.flags));
        for (origin, folder) in renamed(&all_gone(old, new), &Vec::from_iter(folders)) {
            removed.remove(&origin);
            added.remove(&folder);
            pairs.push(Pair { old: Some(origin), new: Some(folder) });
        }
    }
    pairs.extend(added.into_iter().map(|folder| Pair { old: None, new: Some(folder) }));
    pairs.extend(removed.into_iter().map(|folder| Pair { old: Some(folder), new: None }));

    pairs.sort_by_cached_key(|pair| pair.folder_now(old, new));
    Ok(pairs)
}

/// The folders under the paths that differ, may hold a template, and are not there to be read.
pub(super) fn outside_checkout(old: &Revision, new: &Revision, paths: &[PathBuf]) -> Vec<Compared> {
    let tops = old.paths_like(new, paths);
    let mut folders = BTreeMap::new();
    for (path, reason) in
        old.unread().iter().filter(|(path, _)| tops.iter().any(|top| path.starts_with(top)))
    {
        if is_module_file(path) {
            folders.extend(path.parent().map(|folder| (folder, reason)));
        } else if new.workspace.reader().is_folder(path) {
            folders.insert(path, reason);
        }
    }
    folders.retain(|folder, _| !new.workspace.has_module_files(folder));

    let unread = |(folder, reason): (&Path, &&str)| Compared {
        name: new.workspace.shown(folder),
        history: History::Kept,
        changes: Vec::new(),
        context: Vec::new(),
        uncompared: vec![Uncompared { reason: reason.to_string(), place: None }],
    };
    folders.into_iter().map(unread).collect()
}

impl Pair {
    /// Its folder on the new side, or where that would be.
    pub fn folder_now(&self, old: &Revision, new: &Revision) -> PathBuf {
        match (&self.new, &self.old) {
            (Some(folder), _) => folder.clone(),
            (None, Some(folder)) => new.root.join(old.relative(folder)),
            (None, None) => new.root.clone(),
        }
    }
}

/// A path argument, from the root of either side.
fn from_root(old: &Revision, new: &Revision, path: &Path) -> Result<PathBuf, CompareError> {
    // What the change has removed has no real path any more.
    let workspace = new.workspace;
    let real =
        workspace.locate(path).unwrap_or_else(|_| normalize(&workspace.directory.join(path)));

    let Ok(relative) = real.strip_prefix(&new.root) else {
        return Err(CompareError::Outside { path: path.into(), root: new.root.clone() });
    };
    if !old.has(relative) && !new.has(relative) {
        return Err(CompareError::Missing(path.into()));
    }
    Ok(relative.to_owned())
}

/// Every old template that the new side lacks. One may have been moved in from outside the paths.
fn all_gone(old: &Revision, new: &Revision) -> Vec<OneSided<PathBuf>> {
    let all = old.templates(&[PathBuf::new()], new);
    let gone = all.iter().filter(|folder| new.module_at(folder).is_none());
    gone.map(|folder| old.workspace.one_sided(old.root.join(folder), &old.flags)).collect()
}

impl Revision<'_> {
    /// What the path arguments of the `new` side stand for on this one.
    pub fn paths_like(&self, new: &Revision, paths: &[PathBuf]) -> Vec<PathBuf> {
        let relative = paths.iter().filter_map(|path| from_root(self, new, path).ok());
        relative.map(|path| self.root.join(path)).collect()
    }

    /// What git says has changed and we cannot read, each with why.
    pub(super) fn unread(&self) -> &[(PathBuf, &'static str)] {
        self.workspace.reader().snapshot().map_or(&[], |snapshot| &snapshot.unread)
    }

    pub(super) fn relative<'p>(&self, real: &'p Path) -> &'p Path {
        real.strip_prefix(&self.root).unwrap_or(real)
    }

    fn has(&self, relative: &Path) -> bool {
        self.workspace.reader().kind(&self.root.join(relative)).is_ok()
    }

    fn has_folder(&self, relative: &Path) -> bool {
        self.workspace.reader().is_folder(&self.root.join(relative))
    }

    fn module_at(&self, relative: &Path) -> Option<PathBuf> {
        let folder = normalize(&self.root.join(relative));
        if self.workspace.has_module_files(&folder) { Some(folder) } else { None }
    }

    /// The templates that `check` would take for those of the paths that exist here. All paths are
    /// from the root.
    fn templates(&self, paths: &[PathBuf], other: &Revision) -> BTreeSet<PathBuf> {
        let present = paths.iter().filter(|path| self.has(path));
        let present: Vec<PathBuf> = present.map(|path| self.root.join(path)).collect();
        let selection = self.workspace.select(&present, &self.flags);

        // The folder to compare with may lie inside this one, as in `orderlint compare old`.
        let holds_other = other.root != self.root && other.root.starts_with(&self.root);

        let is_own = |target: &&Target| {
            target.folder.starts_with(&self.root)
                && !(holds_other && target.folder.starts_with(&other.root))
                && selection.may_concern(self.workspace, target, &self.flags)
        };
        let targets = selection.templates.iter().filter(is_own);
        targets.map(|target| self.relative(&target.folder).to_owned()).collect()
    }
}
