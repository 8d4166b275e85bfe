//! The modules that `terraform init` left on disk.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::terraform::{Answer, ModuleProvider, Origin, Release, RemoteSource, Request, Version};

/// The installs of one template.
pub struct Installed<'a> {
    /// The real path of the template's folder.
    template: &'a Path,
    /// `.terraform`, or what `TF_DATA_DIR` names, from the template's folder.
    data_folder: &'a Path,
    manifest: OnceCell<Manifest>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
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

impl<'a> Installed<'a> {
    pub fn new(template: &'a Path, data_folder: &'a Path) -> Self {
        Self { template, data_folder, manifest: OnceCell::new() }
    }

    fn read_manifest(&self, request: &Request) -> Option<Manifest> {
        let reader = &request.loader.reader;
        let path = self.template.join(self.data_folder).join("modules/modules.json");

        // Most templates have none, which is far cheaper to learn than why a path does not resolve.
        if !reader.is_file(&path) {
            return None;
        }
        serde_json::from_str(&reader.read(&path, request.area).ok()?.text).ok()
    }
}

impl ModuleProvider for Installed<'_> {
    fn find(&self, request: &Request) -> Answer {
        let Some(constraint) = request.constraint else { return Answer::Pass };

        // A missing or damaged manifest installs nothing.
        let manifest =
            self.manifest.get_or_init(|| self.read_manifest(request).unwrap_or_default());
        let Some(record) = manifest.modules.iter().find(|record| record.key == request.key) else {
            return Answer::Lacks("it is not installed".into());
        };

        let version = Version::parse(&record.version);
        if canonical(&record.source) != canonical(request.source) {
            return Answer::Lacks("the installed copy is from another source".into());
        }
        if version.as_ref().is_some_and(|version| !constraint.allows(version)) {
            return Answer::Lacks("the installed version no longer fits".into());
        }

        let name =
            request.parsed.map_or_else(|| format!("module {}", record.key), RemoteSource::name);
        let title = match version {
            Some(version) => format!("{name} {version}"),
            None => format!("{name} as installed"),
        };
        let folder = self.template.join(record.dir.replace('\\', "/"));
        match request.loader.called_module(&folder, request.area) {
            Ok(module) => Answer::Found(Release { module, title, origin: Origin::Installed }),
            Err(error) => Answer::Lacks(format!("the installed copy cannot be read: {error}")),
        }
    }
}

/// Terraform records a source in its long form, with its query sorted and escaped, so both are
/// brought to one form. Go's `url.Values.Encode` does that: <https://pkg.go.dev/net/url#Values.Encode>
fn canonical(source: &str) -> (String, BTreeSet<(String, String)>) {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (mut address, query) = source.split_once('?').unwrap_or((source, ""));
    address = address.split_once("::").map_or(address, |(_, rest)| rest);
    for prefix in ["https://", "ssh://", "file://", "git@", "registry.terraform.io/"] {
        address = address.strip_prefix(prefix).unwrap_or(address);
    }

    let parts = address.split(['/', ':']).filter(|part| !matches!(*part, "" | "."));
    let parts: Vec<_> = parts.map(|part| part.trim_end_matches(".git")).collect();

    let query = query.replace('+', " ");
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let pairs = pairs.map(|(name, value)| (decode(name), decode(value)));
    (decode(&parts.join("/")).to_lowercase(), pairs.collect())
}

#[test]
fn shorthand_sources_match_what_terraform_records() {
    assert_eq!(canonical("acme/a/aws//sub"), canonical("registry.terraform.io/acme/a/aws//sub"));
    assert_eq!(
        canonical("github.com/a/b//c?ref=v1"),
        canonical("git::https://github.com/a/b.git//c?ref=v1")
    );
    assert_eq!(canonical("git@github.com:a/b.git"), canonical("git::ssh://git@github.com/a/b.git"));
    assert_eq!(
        canonical("git@h.io:kit.git//a b?ref=release/v1%2B2&depth=1&"),
        canonical("git::ssh://git@h.io/kit.git//a%20b?depth=1&ref=release%2Fv1%2B2")
    );
    assert_ne!(canonical("github.com/a/b?ref=v1"), canonical("github.com/a/b?ref=v2"));
}
