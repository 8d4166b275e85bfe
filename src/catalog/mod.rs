//! Facts about the modules of the Coder registry. Knows nothing of rules.

use crate::source::Sources;
use crate::terraform::{Catalog, Constraint, Release};

#[derive(Default)]
pub struct BuiltIn;

impl Catalog for BuiltIn {
    fn find(&self, _: &Sources, _: &str, _: &Constraint) -> Option<Result<Release, String>> {
        None
    }
}
