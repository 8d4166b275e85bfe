//! Limits on exploration.

/// Starts in which one rule, or one knot of rules, is tried before we settle for pairs of values.
pub const STARTS: usize = 4_096;
/// Evaluation steps in all starts of a template other than the default one.
pub const EXPLORATION_STEPS: usize = 4_000_000;
