//! Where modules that are not local come from. Knows nothing of rules.

pub mod catalog;

/// The providers that all templates of a run share.
#[derive(Default)]
pub struct Store {
    pub catalog: catalog::BuiltIn,
}
