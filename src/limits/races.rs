//! Limits on the search for races.

/// Bytes of a path, or of another word of a command. A longer one is unknown text.
pub const WORD_BYTES: usize = 512;
/// Scripts or modules on one agent that take one lock and are compared with each other.
pub const LOCK_TAKERS: usize = 200;
