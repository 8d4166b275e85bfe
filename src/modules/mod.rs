//! Where modules that are not local come from. Knows nothing of rules.
//!
//! Each place is a `ModuleProvider`. A template asks mapped folders, then what `terraform init`
//! installed, and then the cache and the catalogue, of which the newer release wins.

pub mod cache;
pub mod catalog;
mod installed;
mod mapped;

pub use cache::Cache;
pub use installed::Installed;
pub use mapped::Mapped;

use crate::terraform::{Answer, ModuleProvider, Request, Version};

/// The providers that all templates of a run share.
#[derive(Default)]
pub struct Store {
    pub cache: Cache,
    pub catalog: catalog::BuiltIn,
}

/// The cache, but for the calls that the catalogue has a newer release for.
pub struct Fetched<'a>(pub &'a Store);

impl ModuleProvider for Fetched<'_> {
    fn find(&self, request: &Request) -> Answer {
        let Store { cache, catalog } = self.0;
        let is_outdated = || {
            let (package, constraint) = (&request.parsed?.package, request.constraint?);
            let cached = cache.best_version(package, constraint)?;
            let Answer::Found(release) = catalog.find(request) else { return None };
            let known = Version::parse(release.title.rsplit(' ').next()?)?;

            // A registry that has later releases, and not this one, has withdrawn it.
            let offered = cache.offered(package).unwrap_or_default();
            let is_withdrawn =
                !offered.contains(&known) && offered.iter().any(|later| *later > known);
            Some(known > cached && !is_withdrawn)
        };

        if is_outdated() == Some(true) { Answer::Pass } else { cache.find(request) }
    }
}
