//! What waits for what in one build.

mod edges;
mod stall;

pub use edges::{SyncEdge, edges};
pub use stall::{Reason, Stall, stalls};
