//! What the tree asks of others: where a remote module is, and what a computed `source` comes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Constraint, Loader, Module, NodeId, RemoteSource, Tree};
use crate::source::Area;
use crate::syntax::Expr;

#[derive(Clone, Copy, Default)]
pub struct Remotes<'a> {
    /// They are asked in this order, and the first to have a module wins.
    pub providers: &'a [&'a dyn ModuleProvider],
    /// Without one, a `source` or `version` that is not a plain string is unknown.
    pub resolver: Option<&'a dyn Resolver>,
}

/// One place that remote modules come from.
pub trait ModuleProvider {
    fn find(&self, request: &Request) -> Answer;

    /// Whether it gives facts about modules, and not their source.
    fn is_catalogue(&self) -> bool {
        false
    }
}

/// A call whose `source` is not a local path.
pub struct Request<'a> {
    pub source: &'a str,
    /// What `source` means, if it is of a kind that can be fetched.
    pub parsed: Option<&'a RemoteSource>,
    /// `None` if the call's `version` is unknown or is no constraint.
    pub constraint: Option<&'a Constraint>,
    /// The names of the calls from the template down to this one, joined by dots.
    pub key: &'a str,
    pub loader: &'a Loader,
    /// What the template may read.
    pub area: &'a Area,
}

pub enum Answer {
    Found(Release),
    /// The module is not this provider's to know.
    Pass,
    /// Why the provider lacks a module that it might have had, as a clause for the user.
    Lacks(String),
    /// The provider has what the source names, and this is why there is no module in it.
    Mistaken(String),
}

pub struct Release {
    pub module: Arc<Module>,
    /// Such as `git-clone 2.0.3`.
    pub title: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The user says that this folder is the module, so its version is not in doubt.
    Mapped,
    Installed,
    Cached {
        /// A real path, outside which the module has no files.
        package: Arc<Path>,
        /// What git has said of the source's `ref`, which beats a guess from its name.
        is_pinned: Option<bool>,
    },
    Catalogued,
}

impl Origin {
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Mapped => "from a mapped folder",
            Self::Installed => "installed",
            Self::Cached { .. } => "from the cache",
            Self::Catalogued => "from the catalogue",
        }
    }
}

/// Evaluates a `source` or `version` that is not a plain string, as Terraform does from 1.15 on.
pub trait Resolver {
    /// `expr` stands in the module `node`. The tree is complete only from its root down to there.
    fn resolve(&self, tree: &Tree, node: NodeId, expr: &Expr) -> Constant;
}

pub enum Constant {
    Text(String),
    Null,
    Unknown,
}

/// Says that sources which start with `prefix` are checked out in `folder`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModulePath {
    pub prefix: String,
    pub folder: PathBuf,
}

impl ModulePath {
    /// The folders that `source` may be in, those of longer prefixes first.
    pub fn mapped(paths: &[Self], source: &str) -> Vec<PathBuf> {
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
        let mut folder = self.folder.clone();
        for part in rest.split('/').filter(|part| !part.is_empty()) {
            folder.push(part.trim_end_matches(".git"));
        }

        // A registry address ends in its provider, which a checkout has no folder for.
        let mut folders = vec![folder.clone()];
        let is_registry = !source.contains(':') && !source.contains("//");
        if is_registry && rest.trim_matches('/').contains('/') && folder.pop() {
            folders.push(folder);
        }
        folders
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
