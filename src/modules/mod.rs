//! Where modules that are not local come from. Knows nothing of rules.
//!
//! Each place is a `ModuleProvider`. A template asks mapped folders, then what `terraform init`
//! installed, then the cache, and last the catalogue.

pub mod cache;
pub mod catalog;
mod installed;
mod mapped;

pub use cache::Cache;
pub use installed::Installed;
pub use mapped::Mapped;

/// The providers that all templates of a run share.
#[derive(Default)]
pub struct Store {
    pub cache: Cache,
    pub catalog: catalog::BuiltIn,
}
