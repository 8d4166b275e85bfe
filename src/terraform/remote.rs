//! The places, other than the template's own folders, that a module can come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Constraint, Module};
use crate::source::Sources;

/// Knows some published modules without their source.
pub trait Catalog: Sync {
    /// `None` for a source that is not the catalogue's to know; else the release, or why there is none.
    fn find(
        &self,
        sources: &Sources,
        source: &str,
        constraint: &Constraint,
    ) -> Option<Result<Release, String>>;
}

pub struct Release {
    pub module: Arc<Module>,
    /// Such as `git-clone 2.0.3`.
    pub title: String,
    /// The constraint may come to mean another version.
    pub floats: bool,
}

/// Says that sources which start with `prefix` are checked out in `folder`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModulePath {
    pub prefix: String,
    pub folder: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Remotes<'a> {
    pub module_paths: &'a [ModulePath],
    /// `.terraform`, or what `TF_DATA_DIR` names. It is relative to the template unless it is absolute.
    pub data_folder: &'a Path,
    pub catalog: &'a dyn Catalog,
}

impl ModulePath {
    /// The folders that `source` may be in, those of longer prefixes first.
    pub(super) fn mapped(paths: &[Self], source: &str) -> Vec<PathBuf> {
        let mut paths: Vec<_> = paths.iter().collect();
        paths.sort_by_key(|path| std::cmp::Reverse(path.prefix.len()));
        paths.into_iter().flat_map(|path| path.folders(source)).collect()
    }

    pub fn covers(&self, source: &str) -> bool {
        !self.folders(source).is_empty()
    }

    fn folders(&self, source: &str) -> Vec<PathBuf> {
        let Some(rest) = source.strip_prefix(&self.prefix) else { return Vec::new() };
        let rest = rest.strip_prefix(".git").unwrap_or(rest);
        if !(rest.is_empty() || rest.starts_with(['/', '?']) || self.prefix.ends_with('/')) {
            return Vec::new();
        }
        let rest = rest.split('?').next().unwrap_or_default();
        let parts = rest
            .split('/')
            .filter(|part| !part.is_empty())
            .map(|part| part.trim_end_matches(".git"));
        let folder = parts.fold(self.folder.clone(), |folder, part| folder.join(part));
        // A registry address ends in its provider, which a checkout has no folder for.
        let is_registry =
            !source.contains(':') && !source.contains("//") && rest.trim_matches('/').contains('/');
        let without_provider = folder.parent().filter(|_| is_registry).map(Path::to_owned);
        [folder].into_iter().chain(without_provider).collect()
    }
}

#[test]
fn a_prefix_maps_whole_segments() {
    let folders = |prefix: &str, source| {
        ModulePath { prefix: prefix.into(), folder: "m".into() }.folders(source)
    };
    assert_eq!(
        folders("git::https://h/r.git", "git::https://h/r.git//a/b?ref=v1"),
        [Path::new("m/a/b")]
    );
    assert_eq!(
        folders("h.io/acme", "h.io/acme/a/coder"),
        [Path::new("m/a/coder"), Path::new("m/a")]
    );
    assert!(folders("h.io/acme", "h.io/acme-labs/a/coder").is_empty());
}
