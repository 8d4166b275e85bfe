//! Limits on modules.

/// Module calls on the way from a template to its deepest module.
pub const MODULE_DEPTH: usize = 32;
/// Module calls in a template, counting a shared module's calls once for each caller.
pub const MODULE_CALLS: usize = 10_000;
