//! Builds the catalogue of registry modules from clones of their repositories, and verifies it
//! against them.

mod clones;
mod decision;
mod effects;
mod facts;
mod functions;
mod hooks;
mod inputs;
mod observe;
mod probes;
mod ranges;
mod symbolic;
mod term;
#[cfg(test)]
mod tests;
mod units;
mod verify;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use clones::Clones;
pub use verify::{Totals, verify};

use crate::coder::{Build, Template};
use crate::diagnostic::When;
use crate::eval::Context;
use crate::modules::catalog::BuiltIn;
use crate::source::Area;
use crate::terraform::{
    Constraint, Given, Loader, ModuleProvider, Remotes, RootValues, Tree, Version,
};
use clones::Releases;

const HEADING: &str =
    "# Facts about the modules of the Coder registry. Generated: see docs/development.md.\n";

pub struct Built {
    pub text: String,
    pub releases: usize,
    /// Each release that is left out, and why.
    pub left_out: Vec<String>,
}

pub fn build(clones: &Clones) -> Built {
    let builder = Builder {
        releases: &clones.releases,
        loader: Loader::default(),
        facts: RefCell::default(),
        texts: effects::Texts::default(),
    };
    let mut built = Built {
        text: format!("{HEADING}date {}\n", clones.date),
        releases: 0,
        left_out: Vec::new(),
    };

    for name in clones.names() {
        let mut releases = Vec::new();
        for version in clones.releases[name].keys() {
            match builder.release(name, version) {
                Ok(facts) => releases.push((version.to_string(), facts)),
                Err(reason) => built.left_out.push(format!("{name} {version}: {reason}")),
            }
        }

        if !releases.is_empty() {
            let versions: Vec<&str> =
                releases.iter().map(|(version, _)| version.as_str()).collect();
            built.text += &format!("\nmodule {name} {}\n", versions.join(" "));
            built.text.extend(ranges::merge(&releases).iter().map(|line| format!("  {line}\n")));
        }
        built.releases += releases.len();
    }
    built
}

/// Why a release is not in the catalogue.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
enum LeftOut {
    #[error("tag {tag}: {cause}")]
    NotUnpacked { tag: String, cause: String },
    #[error("it has no Terraform files")]
    Empty,
    #[error("{0}")]
    Unreadable(String),
    #[error("the format cannot state its `{0}`")]
    Unstatable(String),
    #[error("it wraps itself")]
    WrapsItself,
    #[error("its tags disagree")]
    TagsDisagree,
}

type Facts = Result<Vec<String>, LeftOut>;

struct Builder<'a> {
    releases: &'a Releases,
    loader: Loader,
    facts: RefCell<BTreeMap<PathBuf, Facts>>,
    texts: effects::Texts,
}

impl Builder<'_> {
    /// We cannot tell which of several tags for one version the registry serves, so they must
    /// agree.
    fn release(&self, name: &str, version: &Version) -> Facts {
        let tags = self.releases[name][version].iter().map(|folder| self.folder(&folder.clone()?));
        let mut all = tags.collect::<Result<Vec<_>, _>>()?;
        all.dedup();
        if all.len() == 1 { Ok(all.remove(0)) } else { Err(LeftOut::TagsDisagree) }
    }

    fn folder(&self, folder: &Path) -> Facts {
        if let Some(facts) = self.facts.borrow().get(folder) {
            return facts.clone();
        }
        self.facts.borrow_mut().insert(folder.into(), Err(LeftOut::WrapsItself));

        let wrapped = |name: &str, constraint: &Constraint| {
            let version =
                self.releases.get(name)?.keys().rfind(|version| constraint.allows(version))?;
            self.release(name, version).ok()
        };

        let no_catalog = BuiltIn::new("");
        let steps = hooks::steps(&self.loader.module(folder, &Area::default()), |values| {
            with_template(&self.loader, folder, &no_catalog, values, |template| {
                hooks::steps_in(&Build::new(template, When::default()))
            })
        });
        let effects = effects::of_module(&Loader::default(), folder, &self.texts);
        let facts = with_template(&self.loader, folder, &no_catalog, &[], |template| {
            let build = Build::new(template, When::default());
            facts::of_module(&symbolic::Symbolic::new(&build), &steps, &effects, &wrapped)
        });

        self.facts.borrow_mut().insert(folder.into(), facts.clone());
        facts
    }
}

fn with_template<T>(
    loader: &Loader,
    folder: &Path,
    catalog: &dyn ModuleProvider,
    values: &[(String, Given)],
    read: impl for<'t> FnOnce(&'t Template<'t>) -> T,
) -> T {
    let remotes = Remotes { providers: &[catalog], resolver: None };
    let tree = Tree::load(loader, folder, Area::default(), remotes);
    let values = RootValues::read(loader, &tree, values);
    read(&Template::new(
        Context::new(&tree, &loader.reader),
        values,
        BTreeMap::new(),
        Default::default(),
    ))
}
