//! Limits on questions about the order.

/// Dependencies in one `graph` or `why`. Coder itself allows 100,000.
pub const GRAPH_EDGES: usize = 250_000;

/// Bytes of the addresses in one `graph` or `why`, counted again for each edge.
pub const GRAPH_BYTES: usize = 100 << 20;

/// Waits that all questions to one plan may follow, such as those of `why` or of the advice.
pub const PLAN_STEPS: usize = 8_000_000;

/// Bytes of the record that `timeline` reads.
pub const TIMINGS_BYTES: usize = 32 << 20;

/// Scripts that `timeline` names for one row: as the failures at the root of its skip, of which the
/// earliest are kept, or as those that it may be.
pub const NAMED_SCRIPTS: usize = 20;
