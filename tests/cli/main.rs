//! Tests that run the real binary, as a user would.

mod cases;
mod config;
mod explain;
mod formats;
mod ignores;
mod limits;
mod lsp;
mod modules;
mod reading;
mod starts;
mod support;
mod sync;
mod trust;
