//! Where things are in the cache.
//!
//! ```text
//! modules-v1/
//!   files/zed-1.2.0-DIGEST/   A package. It is named after its content, and never changes.
//!   index/zed-DIGEST/         All that is known of one address. It is named after that.
//!     1.2.0.json              A `Record` for each version, or `current.json` without a registry.
//!     offered.json            The versions that the registry offered.
//!   partial/                  What is being written.
//!   stamp                     It changes with the cache.
//! ```
//!
//! Each of these arrives by one rename, and a package before its record, so readers need no lock.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Digest;
use crate::terraform::{Package, Version};

pub struct Layout {
    pub root: PathBuf,
}

/// Says which files an address stands for. It holds no address, which may have a password in it.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The name of the package's folder.
    pub files: String,
    /// What `seal_of` gave for that folder when it was written.
    pub seal: String,
    /// Where in the package a registry or a redirection says that the module is.
    pub folder: String,
    pub commit: Option<String>,
    /// Git has said that the `ref` is a tag or a commit, and no branch.
    pub is_pinned: Option<bool>,
}

impl Layout {
    pub(super) fn new(cache_folder: &Path) -> Self {
        Self { root: cache_folder.join("modules-v1") }
    }

    pub fn stamp(&self) -> PathBuf {
        self.root.join("stamp")
    }

    pub fn partial(&self) -> PathBuf {
        self.root.join("partial")
    }

    pub fn files(&self, name: &str) -> PathBuf {
        self.root.join("files").join(file_name(name))
    }

    pub fn record(&self, package: &Package, version: Option<&Version>) -> PathBuf {
        let name = version.map_or_else(|| "current".into(), Version::to_string);
        self.index(package).join(format!("{name}.json"))
    }

    pub fn offered(&self, package: &Package) -> PathBuf {
        self.index(package).join("offered.json")
    }

    /// The versions of a package that have a record.
    pub(super) fn versions(&self, package: &Package) -> Vec<Version> {
        let Ok(entries) = fs::read_dir(self.index(package)) else { return Vec::new() };
        let names = entries.flatten().map(|entry| entry.file_name());
        names.filter_map(|name| Version::parse(name.to_str()?.strip_suffix(".json")?)).collect()
    }

    fn index(&self, package: &Package) -> PathBuf {
        let address = match package {
            Package::Registry(_) => format!("registry\n{package}"),
            Package::Git { url, reference } => {
                format!("git\n{url}\n{}", reference.as_deref().unwrap_or_default())
            }
            Package::Archive { url, checksum, .. } => {
                format!("archive\n{url}\n{}", checksum.as_deref().unwrap_or_default())
            }
            Package::Redirection { url } => format!("redirection\n{url}"),
        };
        let mut digest = Digest::default();
        digest.add(address.as_bytes());
        let name = format!("{}-{}", package.name(), digest.finish());
        self.root.join("index").join(file_name(&name))
    }
}

/// `text` as one short name that every file system takes. Its end, with the digest, is kept.
fn file_name(text: &str) -> String {
    const LONGEST: usize = 80;

    let name = text.replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "_");
    name[name.len().saturating_sub(LONGEST)..].trim_start_matches('.').into()
}
