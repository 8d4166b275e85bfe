//! Limits on the search for races.

/// Bytes of a path, or of another word of a command. A longer one is unknown text.
pub const WORD_BYTES: usize = 512;
/// Scripts or modules on one agent that take one lock and are compared with each other.
pub const LOCK_TAKERS: usize = 200;
/// Names in a path. Of a deeper one only that many are known.
pub const PATH_DEPTH: usize = 24;
/// Scripts that a rule waits for, that poll without end, and that are checked for a deadlock.
pub const POLLERS: usize = 100;
/// Programs that a script has looked for on its way to a command, and that are remembered there.
pub const LOOKUPS: usize = 8;
/// Files that one script may run from its image, and that are looked for in the build's context.
pub const IMAGE_FILES: usize = 200;
/// Stages of a Dockerfile. Later ones are read as a part of the last of these.
pub const IMAGE_STAGES: usize = 100;
