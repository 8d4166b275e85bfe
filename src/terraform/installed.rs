//! The modules that `terraform init` left on disk.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Constraint, Version};
use crate::source::{Area, Reader};

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Installed {
    modules: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    #[serde(default)]
    version: String,
    dir: String,
}

impl Installed {
    /// A missing or damaged manifest installs nothing.
    pub fn read(reader: &Reader, data_folder: &Path, area: &Area) -> Self {
        // Most templates have none, which is far cheaper to learn than why a path does not resolve.
        let manifest =
            Some(data_folder.join("modules/modules.json")).filter(|path| reader.is_file(path));
        let file = manifest.and_then(|path| reader.read(&path, area).ok());
        file.and_then(|file| serde_json::from_str(&file.text).ok()).unwrap_or_default()
    }

    /// The folder, from the template's, of the call at `key`; or what to say if its install no longer fits.
    pub fn find(
        &self,
        key: &str,
        source: &str,
        constraint: &Constraint,
    ) -> Option<Result<PathBuf, &'static str>> {
        let record = self.modules.iter().find(|record| record.key == key)?;
        Some(if canonical(&record.source) != canonical(source) {
            Err("the installed copy is from another source")
        } else if Version::parse(&record.version)
            .is_some_and(|version| !constraint.allows(&version))
        {
            Err("the installed version no longer fits")
        } else {
            Ok(record.dir.replace('\\', "/").into())
        })
    }
}

/// Terraform records a source in its long form, so the shorthands are taken out of both.
fn canonical(source: &str) -> String {
    let (mut address, query) = source.split_once('?').unwrap_or((source, ""));
    address = address.split_once("::").map_or(address, |(_, rest)| rest);
    for prefix in ["https://", "ssh://", "file://", "git@", "registry.terraform.io/"] {
        address = address.strip_prefix(prefix).unwrap_or(address);
    }
    let parts = address.split(['/', ':']).filter(|part| !matches!(*part, "" | "."));
    let parts: Vec<_> = parts.map(|part| part.trim_end_matches(".git")).collect();
    format!("{}?{query}", parts.join("/").to_lowercase())
}

#[test]
fn shorthand_sources_match_what_terraform_records() {
    assert_eq!(canonical("acme/a/aws//sub"), canonical("registry.terraform.io/acme/a/aws//sub"));
    assert_eq!(
        canonical("github.com/a/b//c?ref=v1"),
        canonical("git::https://github.com/a/b.git//c?ref=v1")
    );
    assert_eq!(canonical("git@github.com:a/b.git"), canonical("git::ssh://git@github.com/a/b.git"));
    assert_ne!(canonical("github.com/a/b?ref=v1"), canonical("github.com/a/b?ref=v2"));
}
