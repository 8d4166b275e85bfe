//! A folder as a Terraform module, and a template as a tree of modules. Knows nothing of values.

mod address;
mod json;
mod loader;
mod module;
mod owners;
pub mod references;
mod remote;
mod role;
mod secrets;
mod source;
mod tree;
mod values;
mod version;

pub use address::{Key, Mode};
pub use loader::*;
pub use module::*;
pub use owners::Owners;
pub use remote::*;
pub use role::{FileRole, file_role};
pub use source::*;
pub use tree::{Content, NodeId, Opaque, Provenance, Tree};
pub use values::*;
pub use version::{Constraint, Version};
