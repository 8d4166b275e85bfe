//! Files, spans and positions, and the one way to read them. Knows nothing of HCL.

mod area;
mod cache;
mod error;
mod file;
pub mod git;
mod path;
mod reader;
mod registry;
pub mod secrets;
mod snapshot;
mod span;
mod storage;

pub use area::Area;
pub use cache::{OnceMap, lock};
pub use error::ReadError;
pub use file::{Position, SourceFile};
pub use path::{descend, in_uri, normalize, relative};
pub use reader::{Entry, Reader};
pub use registry::Sources;
pub use snapshot::{Snapshot, UNVERSIONED};
pub use span::{FileId, Span};
pub use storage::EntryKind;
