//! Files, spans and positions, and the one way to read them. Knows nothing of HCL.

mod area;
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

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use area::Area;
pub use error::ReadError;
pub use file::{Position, SourceFile};
pub use path::{in_uri, normalize, relative};
pub use reader::{Entry, Reader};
pub use registry::Sources;
pub use snapshot::{Snapshot, UNVERSIONED};
pub use span::{FileId, Span};
pub use storage::EntryKind;

/// Locks a cache. Its entries are whole even if another thread died, so poison is ignored.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
