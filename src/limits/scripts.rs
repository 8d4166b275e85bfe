//! Limits on reading scripts.

/// Bytes of one script that are read.
pub const SCRIPT_BYTES: usize = 1 << 20;
/// Texts that one script carries as Base64, at any depth, and that keep their places.
pub const CARRIED_TEXTS: usize = 64;
/// Levels of shell syntax and of shell functions. Each `&&` or `||` in a row is a level.
pub const SHELL_NESTING: usize = 256;
/// Steps of parsing and following one script, and all scripts of a template. A word takes about 5.
pub const SHELL_STEPS: usize = 400_000;
pub const TEMPLATE_SHELL_STEPS: usize = 1_000_000;
/// Times that the sync calls of one start name a unit.
pub const SYNC_NAMES: usize = 20_000;
/// Sync calls in one start whose own unit is not wholly known.
pub const SYNC_VAGUE_NAMES: usize = 500;
/// Sync waits of one start for which rules are proposed. The note on each may hold the fix for all.
pub const REPLACED_WAITS: usize = 200;
/// Times that the removal of sync calls is worked out again, because a script could not be edited.
pub const REMOVAL_ROUNDS: usize = 8;
