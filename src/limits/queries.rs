//! Limits on questions about the order.

/// Dependencies in one `graph` or `why`. Coder itself allows 100,000.
pub const GRAPH_EDGES: usize = 250_000;
