//! Limits on the language server.

/// Bytes in one message to the language server.
pub const MESSAGE_BYTES: usize = 64 << 20;
