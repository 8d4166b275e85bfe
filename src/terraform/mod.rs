//! A folder as a Terraform module, and a template as a tree of modules. Knows nothing of values.

mod address;
mod installed;
mod json;
mod loader;
mod module;
mod owners;
mod remote;
mod tree;
mod values;
mod version;

pub use address::{Key, Mode};
pub use loader::*;
pub use module::*;
pub use owners::Owners;
pub use remote::{Catalog, ModulePath, Release, Remotes};
pub use tree::{Content, NodeId, Opaque, Provenance, Tree};
pub use values::*;
pub use version::{Constraint, Version};
