//! Which modules a template needs that the cache cannot give yet.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Refresh;
use super::error::Error;
use crate::limits;
use crate::modules::{Cache, Installed, Mapped};
use crate::terraform::{
    Answer, Constraint, ModuleProvider, Package, RemoteSource, Request, Tree, Version,
};
use crate::workspace::{Settings, Workspace};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wanted {
    pub package: Package,
    /// It allows every version unless the package is a registry's.
    pub constraint: Constraint,
}

/// A module call, as a failure names it.
#[derive(Clone)]
pub struct Caller {
    /// The names of the calls from the template down, joined by dots.
    pub key: String,
    /// The template's folder, as reports show it.
    pub template: String,
}

impl Caller {
    /// Says that the module could not be had, with its address if that is known.
    pub fn failure(&self, wanted: Option<&Wanted>, error: Error) -> String {
        let mut module = format!("module.{}", self.key.replace('.', ".module."));
        if self.template != "." {
            module += &format!(" of {}", self.template);
        }
        if let Some(Wanted { package, constraint }) = wanted {
            module += &format!(" ({})", format!("{package} {constraint}").trim_end());
        }
        format!("cannot fetch {module}: {error}")
    }
}

#[derive(Default)]
pub struct Needs {
    /// What is to be downloaded or resolved again, each with its first call.
    pub missing: BTreeMap<Wanted, Caller>,
    /// The releases that the cache has given.
    pub cached: BTreeSet<(Package, Option<Version>)>,
    /// The calls that no download can help.
    pub failures: Vec<String>,
    pub notices: Vec<String>,
}

impl Needs {
    /// What is in `tried` is not asked for again, whether or not it could be had.
    pub fn of_template(
        workspace: &Workspace,
        folder: &Path,
        settings: &Settings,
        refresh: Refresh,
        tried: &BTreeSet<Wanted>,
    ) -> Self {
        let recorder = Recorder {
            cache: &workspace.modules.cache,
            installed: Installed::new(folder, &settings.data_folder),
            template: workspace.shown(folder),
            refresh,
            tried,
            needs: RefCell::default(),
        };
        let mapped = Mapped(&settings.module_paths);
        let tree = workspace.load_tree_from(&[&mapped, &recorder], folder, settings);

        let mut needs = recorder.needs.take();
        for key in unknown_sources(&tree) {
            needs.failures.push(recorder.caller(&key).failure(None, Error::UnknownSource));
        }
        if tree.problems.iter().any(|problem| problem.code.leaves_unread()) {
            needs.notices.push(format!(
                "the template in {} cannot be read in full, so it may call more modules",
                recorder.template
            ));
        }
        needs
    }

    pub fn merge(&mut self, other: Needs) {
        for (wanted, caller) in other.missing {
            self.missing.entry(wanted).or_insert(caller);
        }
        self.cached.extend(other.cached);
        self.failures.extend(other.failures);
        self.notices.extend(other.notices);
    }
}

/// The keys of the calls that no provider was asked about, because their `source` has no value.
fn unknown_sources(tree: &Tree) -> Vec<String> {
    let unknown = tree.nodes().filter(|(_, node)| node.has_unknown_source);
    let names = |id| tree.calls_to(id).iter().map(|call| &*call.name).collect::<Vec<_>>().join(".");
    unknown.map(|(id, _)| names(id)).collect()
}

/// Answers from the cache where that is current, and writes down the other requests.
///
/// An install or the catalogue is no reason to leave a module out: Coder uses neither.
struct Recorder<'a> {
    cache: &'a Cache,
    installed: Installed<'a>,
    template: String,
    refresh: Refresh,
    tried: &'a BTreeSet<Wanted>,
    needs: RefCell<Needs>,
}

impl ModuleProvider for Recorder<'_> {
    fn find(&self, request: &Request) -> Answer {
        let Some(constraint) = request.constraint else {
            return self.fail(request, None, Error::UnknownVersion);
        };
        let package = match RemoteSource::parse(request.source) {
            Ok(source) => source.package,
            Err(error) => {
                return match self.installed.find(request) {
                    Answer::Found(release) => Answer::Found(release),
                    _ => self.fail(request, None, Error::Source(error)),
                };
            }
        };

        let is_registry = matches!(package, Package::Registry(_));
        let constraint = if is_registry { constraint.clone() } else { Constraint::default() };
        let wanted = Wanted { package, constraint };

        // What an outdated release calls is of no interest, so the tree ends here for this round.
        if !self.tried.contains(&wanted) && !self.is_current(&wanted) {
            let caller = self.caller(request.key);
            self.needs.borrow_mut().missing.entry(wanted).or_insert(caller);
            return Answer::Pass;
        }

        match self.cache.find(request) {
            Answer::Found(release) => {
                let version = self.cache.best_version(&wanted.package, &wanted.constraint);
                self.needs.borrow_mut().cached.insert((wanted.package, version));
                Answer::Found(release)
            }
            Answer::Mistaken(reason) => self.fail(request, Some(&wanted), Error::NoModule(reason)),
            // Its download has failed, and that is reported.
            Answer::Pass | Answer::Lacks(_) => Answer::Pass,
        }
    }
}

impl Recorder<'_> {
    fn caller(&self, key: &str) -> Caller {
        Caller { key: key.into(), template: self.template.clone() }
    }

    fn fail(&self, request: &Request, wanted: Option<&Wanted>, error: Error) -> Answer {
        let failure = self.caller(request.key).failure(wanted, error);
        self.needs.borrow_mut().failures.push(failure);
        Answer::Pass
    }

    fn is_current(&self, Wanted { package, constraint }: &Wanted) -> bool {
        let Some(layout) = self.cache.layout() else { return false };
        let is_whole = |version| self.cache.entry(package, version).is_ok();

        if !matches!(package, Package::Registry(_)) {
            let Ok(entry) = self.cache.entry(package, None) else { return false };
            let is_fixed = match package {
                Package::Git { .. } => entry.record.is_pinned == Some(true),
                _ => package.is_fixed(),
            };
            return is_fixed || self.is_recent(&layout.record(package, None));
        }
        if let Some(version) = constraint.exact() {
            return constraint.allows(version) && is_whole(Some(version));
        }

        let offered = self.cache.offered(package).unwrap_or_default();
        self.is_recent(&layout.offered(package))
            && constraint.newest_of(&offered).is_some_and(|version| is_whole(Some(version)))
    }

    /// Whether this file of the cache was written lately enough to go by.
    fn is_recent(&self, file: &Path) -> bool {
        let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
        self.refresh == Refresh::Daily && age().is_some_and(|age| age < limits::FLOATING_AGE)
    }
}
