//! Tests that run the real binary, as a user would.

mod cases;
mod explain;
mod support;
