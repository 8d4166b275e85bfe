//! Fills the module cache. This is the only code that opens a connection.
