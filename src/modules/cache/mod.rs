//! Reads the modules that `orderlint fetch` has downloaded. Nothing here writes or connects.

mod layout;
mod seal;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fs};

use etcetera::BaseStrategy;
use globset::Glob;
use rustc_hash::FxHashSet;

pub use layout::{Layout, Record};
pub use seal::{Digest, hash_stream, seal_of};

use crate::source::{Area, lock};
use crate::terraform::{
    Answer, Constraint, ModuleProvider, Origin, Package, Release, RemoteSource, Request, Version,
};

#[derive(Default)]
pub struct Cache {
    layout: OnceLock<Option<Layout>>,
    /// The packages that were found whole. Their names change with their files.
    verified: Mutex<FxHashSet<PathBuf>>,
}

/// One release of a package, whole and on disk.
pub struct Entry {
    /// The real path of its files.
    path: PathBuf,
    pub record: Record,
}

pub enum Miss {
    Absent,
    Damaged,
}

impl Cache {
    /// `None` if the system names no cache folder, and the user none either.
    pub fn layout(&self) -> Option<&Layout> {
        self.layout.get_or_init(|| Some(Layout::new(&cache_folder()?))).as_ref()
    }

    /// Text that differs after each change of the cache.
    pub fn stamp(&self) -> Option<String> {
        fs::read_to_string(self.layout()?.stamp()).ok()
    }

    /// `version` is for a registry's packages only.
    pub fn entry(&self, package: &Package, version: Option<&Version>) -> Result<Entry, Miss> {
        let layout = self.layout().ok_or(Miss::Absent)?;
        let text = fs::read(layout.record(package, version)).map_err(|_| Miss::Absent)?;
        let record: Record = serde_json::from_slice(&text).map_err(|_| Miss::Damaged)?;
        let path = dunce::canonicalize(layout.files(&record.files)).map_err(|_| Miss::Damaged)?;

        let is_verified = lock(&self.verified).contains(&path);
        if !is_verified {
            if !seal_of(&path).is_ok_and(|seal| seal == record.seal) {
                return Err(Miss::Damaged);
            }
            lock(&self.verified).insert(path.clone());
        }
        Ok(Entry { path, record })
    }

    /// The versions that a registry offered when it was last asked.
    pub fn offered(&self, package: &Package) -> Option<Vec<Version>> {
        let text = fs::read(self.layout()?.offered(package)).ok()?;
        let versions: Vec<String> = serde_json::from_slice(&text).ok()?;
        Some(versions.iter().filter_map(|version| Version::parse(version)).collect())
    }

    /// The newest version that is cached and fits. Only a registry's packages have versions.
    pub fn best_version(&self, package: &Package, constraint: &Constraint) -> Option<Version> {
        let mut cached = self.layout()?.versions(package);
        if cached.is_empty() {
            return None;
        }

        // A range does not mean a release that the registry has withdrawn.
        if constraint.exact().is_none()
            && let Some(offered) = self.offered(package)
        {
            cached.retain(|version| offered.contains(version));
        }
        constraint.newest_of(&cached).cloned()
    }
}

impl ModuleProvider for Cache {
    fn find(&self, request: &Request) -> Answer {
        let (Some(source), Some(constraint)) = (request.parsed, request.constraint) else {
            return Answer::Pass;
        };

        let mut version = None;
        if let Package::Registry(_) = source.package {
            version = self.best_version(&source.package, constraint);
            if version.is_none() {
                return Answer::Pass;
            }
        }
        match self.entry(&source.package, version.as_ref()) {
            Ok(entry) => entry.release(request, source, version.as_ref()),
            Err(Miss::Absent) => Answer::Pass,
            Err(Miss::Damaged) => Answer::Lacks("its copy in the cache is damaged".into()),
        }
    }
}

impl Entry {
    fn release(
        &self,
        request: &Request,
        source: &RemoteSource,
        version: Option<&Version>,
    ) -> Answer {
        let name = source.name();
        let title = match (version, &self.record.commit) {
            (Some(version), _) => format!("{name} {version}"),
            (None, Some(commit)) => format!("{name} at {}", commit.get(..7).unwrap_or(commit)),
            (None, None) => format!("{name} as fetched"),
        };

        let parts = self.record.folder.split('/').chain(source.folder.split('/'));
        let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
        let folder =
            parts.iter().try_fold(self.path.clone(), |above, part| only_match(&above, part));
        let module = folder
            .and_then(|folder| request.loader.called_module(&folder, &Area::only(&self.path)).ok());

        let Some(module) = module else {
            let place = match parts[..] {
                [] => "at its top".into(),
                _ => format!("in //{}", parts.join("/")),
            };
            return Answer::Mistaken(format!("its package has no Terraform files {place}"));
        };
        let is_pinned =
            self.record.is_pinned.filter(|_| matches!(source.package, Package::Git { .. }));
        let origin = Origin::Cached { package: Arc::from(self.path.as_path()), is_pinned };
        Answer::Found(Release { module, title, origin })
    }
}

/// A part of `//folder` may be a pattern that exactly one name matches. Registries use `//*` for
/// the one folder that an archive from a code host holds.
fn only_match(folder: &Path, pattern: &str) -> Option<PathBuf> {
    if !pattern.contains(['*', '[']) {
        return Some(folder.join(pattern));
    }

    let matcher = Glob::new(pattern).ok()?.compile_matcher();
    let entries = fs::read_dir(folder).ok()?.flatten();
    let mut matches = entries.filter(|entry| matcher.is_match(entry.file_name()));
    match (matches.next(), matches.next()) {
        (Some(only), None) => Some(only.path()),
        _ => None,
    }
}

fn cache_folder() -> Option<PathBuf> {
    match env::var_os("ORDERLINT_CACHE_DIR") {
        Some(folder) if !folder.is_empty() => std::path::absolute(folder).ok(),
        _ => {
            let system = etcetera::base_strategy::choose_native_strategy().ok()?;
            Some(system.cache_dir().join("orderlint"))
        }
    }
}
