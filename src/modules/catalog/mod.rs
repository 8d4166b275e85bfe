//! Facts about the modules of the Coder registry. Knows nothing of rules.
//!
//! `modules.txt` holds the facts, and `docs/development.md` describes its format. The facts of a
//! release become a small module when a template first calls it, so that it is evaluated like any
//! other.

mod address;
mod expression;
mod index;
mod render;

use std::path::Path;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

pub use address::module_name;
#[cfg(feature = "dev")]
pub use render::UNSTATED_SCRIPT;
pub use render::{EFFECTS, HOOKS};

use crate::source::{Sources, lock};
use crate::syntax;
use crate::terraform::{
    Answer, Constraint, Module, ModuleProvider, Origin, Release, Request, Version,
};
use index::Index;

const FACTS: &str = include_str!("modules.txt");

pub struct BuiltIn {
    index: Index,
    /// By module and version.
    modules: Mutex<FxHashMap<String, Option<Arc<Module>>>>,
}

/// What the catalogue lacks, as the rest of a sentence about it.
#[derive(Debug, thiserror::Error)]
pub enum Lack {
    #[error("has no module {0}")]
    Module(String),
    #[error("has no {wanted} (its newest is {newest})")]
    Release { wanted: String, newest: Version },
    #[error("has a damaged entry for {0}")]
    Damaged(String),
}

/// The day of the newest release that the catalogue holds.
pub fn date() -> &'static str {
    Index(FACTS).date()
}

impl Default for BuiltIn {
    fn default() -> Self {
        Self::new(FACTS)
    }
}

impl BuiltIn {
    pub fn new(facts: &'static str) -> Self {
        Self { index: Index(facts), modules: Mutex::default() }
    }

    /// `name` is `NAMESPACE/NAME`.
    pub fn release(
        &self,
        sources: &Sources,
        name: &str,
        constraint: &Constraint,
    ) -> Result<Release, Lack> {
        let short = name.strip_prefix("coder/").unwrap_or(name);
        let entry = self.index.entry(name);
        let newest = entry.versions.iter().max().ok_or_else(|| Lack::Module(name.into()))?;

        let Some(version) = constraint.newest_of(&entry.versions) else {
            let wanted = constraint.exact().map_or_else(|| "that fits".into(), ToString::to_string);
            return Err(Lack::Release {
                wanted: format!("{short} {wanted}"),
                newest: newest.clone(),
            });
        };

        let title = format!("{short} {version}");
        let module = lock(&self.modules)
            .entry(title.clone())
            .or_insert_with(|| build(sources, &title, &entry.facts(version)).map(Arc::new))
            .clone();
        match module {
            Some(module) => Ok(Release { module, title, origin: Origin::Catalogued }),
            None => Err(Lack::Damaged(title)),
        }
    }

    /// The newest release that is no newer than the one that a `version` argument names.
    pub fn nearest(&self, sources: &Sources, name: &str, version: &str) -> Option<Release> {
        let wanted = version.trim_start_matches(|c: char| !c.is_ascii_digit());
        let newest =
            |constraint: &str| self.release(sources, name, &Constraint::parse(constraint)?).ok();
        newest(version).or_else(|| newest(&format!("<= {wanted}"))).or_else(|| newest(">= 0"))
    }
}

impl ModuleProvider for BuiltIn {
    fn find(&self, request: &Request) -> Answer {
        let (Some(name), Some(constraint)) =
            (address::module_name(request.source), request.constraint)
        else {
            return Answer::Pass;
        };

        match self.release(&request.loader.reader.sources, &name, constraint) {
            Ok(release) => Answer::Found(release),
            Err(lack) => {
                Answer::Lacks(format!("the built-in catalogue of {} {lack}", self.index.date()))
            }
        }
    }

    fn is_catalogue(&self) -> bool {
        true
    }
}

fn build(sources: &Sources, title: &str, facts: &[&str]) -> Option<Module> {
    // Real files have absolute paths, so this one stands for none of them.
    let path = Path::new("catalogue").join(title);
    let file = sources.add(&path, &path, render::module(title, facts)?.into_bytes());
    let mut module = Module::new(path);
    module.files.push(file.id);
    module.add(syntax::parse_file(&file).ok()?.body, false);
    Some(module)
}

#[test]
fn every_entry_becomes_a_module() {
    let (catalog, sources) = (BuiltIn::default(), Sources::default());
    let mut releases = 0;
    for name in FACTS.lines().filter_map(|line| line.strip_prefix("module ")?.split(' ').next()) {
        for version in catalog.index.entry(name).versions {
            let exactly = Constraint::parse(&version.to_string()).unwrap();
            let release = catalog.release(&sources, name, &exactly).unwrap();
            for call in release.module.calls() {
                let text = |name| call.value(name).and_then(|expr| expr.as_str());
                let constraint = text("version").and_then(Constraint::parse).unwrap_or_default();
                let wrapped = address::module_name(text("source").unwrap());
                assert!(
                    wrapped
                        .is_none_or(|name| catalog.release(&sources, &name, &constraint).is_ok()),
                    "{} wraps an unknown release",
                    release.title
                );
            }
            releases += 1;
        }
    }
    assert!(releases > 1000, "only {releases} releases");
}
