//! Fills the module cache. It is the only code that opens a connection. Knows nothing of rules.
//!
//! A module's own calls are known only once it is here, so fetching goes in rounds: load each
//! template's tree from the cache, download all that it lacks, and load it again.

mod archive;
mod cli_config;
mod contents;
mod download;
mod error;
#[cfg(any(test, feature = "dev"))]
pub mod fuzz;
mod git;
mod http;
mod netrc;
mod proxy;
mod registry;
mod reply;
mod store;
mod wanted;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use crate::limits;
use crate::terraform::{Constraint, Package};
use crate::workspace::{Configs, Progress, Settings, Workspace, in_parallel, on_threads};
use cli_config::CliConfig;
use download::{Downloader, Obtained};
use error::Error;
use wanted::{Needs, Wanted};

/// When a floating version is resolved again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    Always,
    Daily,
}

#[derive(Default)]
pub struct Summary {
    /// The releases that are new in the cache.
    pub downloaded: Vec<String>,
    /// How many other releases are called, which the cache held already.
    pub reused: usize,
    pub failures: Vec<String>,
    /// Why some paths gave no template to fetch for.
    pub unusable_paths: Vec<String>,
    /// What may have kept a module from being noticed or reached.
    pub notices: Vec<String>,
}

/// Fetches the modules that the templates at `paths` call, at any depth.
pub fn templates(
    workspace: &Workspace,
    paths: &[PathBuf],
    flags: &Settings,
    refresh: Refresh,
) -> Summary {
    let mut summary = Summary::default();
    let templates = select(workspace, paths, flags, &mut summary);

    // With a full cache, no credentials are read and no certificates loaded.
    let downloader = LazyCell::new(|| Downloader::new(&workspace.modules.cache, CliConfig::load()));
    let mut tried = BTreeSet::new();
    let mut downloaded = BTreeSet::new();
    let needs = loop {
        let mut needs = Needs::default();
        for more in in_parallel(&templates, |(folder, settings)| {
            Needs::of_template(workspace, folder, settings, refresh, &tried)
        }) {
            needs.merge(more);
        }
        if needs.missing.is_empty() {
            break needs;
        }

        let mut jobs: BTreeMap<&Package, Vec<&Constraint>> = BTreeMap::new();
        for (wanted, caller) in &needs.missing {
            tried.insert(wanted.clone());
            if tried.len() > limits::FETCHED_MODULES {
                summary.failures.push(caller.failure(Some(wanted), Error::TooManyModules));
            } else {
                jobs.entry(&wanted.package).or_default().push(&wanted.constraint);
            }
        }
        for (wanted, outcome) in download_all(&downloader, jobs, &workspace.progress) {
            match outcome {
                Ok(Obtained::New(version)) => _ = downloaded.insert((wanted.package, version)),
                Ok(Obtained::Unchanged) => {}
                Err(error) => {
                    let caller = &needs.missing[&wanted];
                    summary.failures.push(caller.failure(Some(&wanted), error));
                }
            }
        }
    };

    if !tried.is_empty() {
        summary.notices.extend(downloader.config().problems.iter().cloned());
    }
    summary.notices.extend(needs.notices);
    summary.failures.extend(needs.failures);
    summary.reused = needs.cached.difference(&downloaded).count();
    for (package, version) in downloaded {
        let version = version.map(|version| format!(" {version}")).unwrap_or_default();
        summary.downloaded.push(format!("{package}{version}"));
    }
    summary
}

/// The real path and the settings of each template that a check of `paths` may read.
fn select(
    workspace: &Workspace,
    paths: &[PathBuf],
    flags: &Settings,
    summary: &mut Summary,
) -> Vec<(PathBuf, Settings)> {
    let selection = workspace.select(paths, flags);
    summary.unusable_paths.extend(selection.failures.iter().cloned());

    let configs = Configs::new(workspace, flags);
    let mut templates = Vec::new();
    for target in &selection.templates {
        let settings = match configs.settings_for(&target.folder) {
            Ok(settings) => settings,
            Err(failure) => {
                let failure = failure.to_string();
                if !target.is_conditional && !summary.unusable_paths.contains(&failure) {
                    summary.unusable_paths.push(failure);
                }
                continue;
            }
        };

        if selection.may_concern(workspace, target, &settings) {
            templates.push((target.folder.clone(), settings));
        }
    }
    templates
}

/// Packages go side by side. The versions of one go in turn, so that none is downloaded twice.
fn download_all(
    downloader: &Downloader,
    jobs: BTreeMap<&Package, Vec<&Constraint>>,
    progress: &Progress,
) -> Vec<(Wanted, Result<Obtained, Error>)> {
    let jobs: Vec<_> = jobs.into_iter().collect();
    progress.packages.fetch_add(jobs.len(), Ordering::Relaxed);

    let run = |(package, constraints): &(&Package, Vec<&Constraint>)| {
        let mut outcomes = Vec::new();
        for &constraint in constraints {
            let wanted =
                Wanted { package: Package::clone(package), constraint: constraint.clone() };
            let outcome = downloader.obtain(&wanted);
            outcomes.push((wanted, outcome));
        }
        progress.packages_fetched.fetch_add(1, Ordering::Relaxed);
        outcomes
    };

    on_threads(limits::PARALLEL_DOWNLOADS, &jobs, run).into_iter().flatten().collect()
}
