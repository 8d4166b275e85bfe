//! A folder as a Terraform module, and a template as a tree of modules. Knows nothing of values.

mod address;
mod installed;
mod json;
mod loader;
mod module;
mod remote;
mod tree;
mod values;
mod version;

pub use address::{Key, Mode};
pub use loader::{FileRole, Loader, file_role};
pub use module::{Declaration, Module, Variable, nested_kind};
pub use remote::{Catalog, ModulePath, Release, Remotes};
pub use tree::{Content, NodeId, Opaque, Provenance, Tree};
pub use values::{Given, RootValues, read_values_file};
pub use version::{Constraint, Version};
