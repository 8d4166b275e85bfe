//! Facts about the modules of the Coder registry. Knows nothing of rules.
//!
//! `modules.txt` holds the facts, and `docs/modules.md` describes its format. The facts of a release become a small
//! module when a template first calls it, so that it is evaluated like any other.

mod address;
mod expression;
mod index;
mod render;

use std::path::Path;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

#[cfg(feature = "dev")]
pub use address::module_name;
#[cfg(feature = "dev")]
pub use render::UNSTATED_SCRIPT;

use crate::source::{Sources, lock};
use crate::syntax;
use crate::terraform::{Catalog, Constraint, Module, Release};
use index::Index;

const FACTS: &str = include_str!("modules.txt");

pub struct BuiltIn {
    index: Index,
    /// By module and version.
    modules: Mutex<FxHashMap<String, Option<Arc<Module>>>>,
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

    fn release(
        &self,
        sources: &Sources,
        name: &str,
        constraint: &Constraint,
    ) -> Result<Release, String> {
        let catalogue = || format!("the built-in catalogue of {}", self.index.date());
        let entries = self.index.entries(name);
        let newest = entries.iter().map(|entry| &entry.version).max();
        let newest = newest.ok_or_else(|| format!("{} has no module {name}", catalogue()))?;
        let short = name.strip_prefix("coder/").unwrap_or(name);
        let fitting = entries.iter().filter(|entry| constraint.allows(&entry.version));
        let entry = fitting.max_by_key(|entry| &entry.version).ok_or_else(|| {
            let wanted = constraint.exact().map_or_else(|| "that fits".into(), ToString::to_string);
            format!("{} has no {short} {wanted} (its newest is {newest})", catalogue())
        })?;
        let title = format!("{short} {}", entry.version);
        let module = lock(&self.modules)
            .entry(title.clone())
            .or_insert_with(|| build(sources, &title, &entry.facts).map(Arc::new))
            .clone();
        let module =
            module.ok_or_else(|| format!("the entry for {title} in {} is damaged", catalogue()))?;
        Ok(Release { module, title, floats: constraint.exact().is_none() })
    }
}

impl Catalog for BuiltIn {
    fn find(
        &self,
        sources: &Sources,
        source: &str,
        constraint: &Constraint,
    ) -> Option<Result<Release, String>> {
        Some(self.release(sources, &address::module_name(source)?, constraint))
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
    for name in FACTS.lines().filter_map(|line| line.strip_prefix("module ")) {
        for entry in catalog.index.entries(name) {
            let exactly = Constraint::parse(&entry.version.to_string()).unwrap();
            let release = catalog.release(&sources, name, &exactly).unwrap();
            for call in release.module.calls() {
                let text = |name| call.value(name).and_then(|expr| expr.as_str());
                let constraint = text("version").and_then(Constraint::parse).unwrap_or_default();
                let wrapped = catalog.find(&sources, text("source").unwrap(), &constraint);
                assert!(
                    wrapped.is_none_or(|found| found.is_ok()),
                    "{} wraps an unknown release",
                    release.title
                );
            }
            releases += 1;
        }
    }
    assert!(releases > 1000, "only {releases} releases");
}
