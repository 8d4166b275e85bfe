//! Tests that run the real binary, as a user would.

mod advice;
mod cases;
mod config;
mod draft;
mod explain;
mod fixed_files;
mod fixes;
mod formats;
mod graph;
mod ignores;
mod layers;
mod limits;
mod lsp;
mod modules;
mod reading;
mod saved;
mod starts;
mod stdin;
mod support;
mod sync;
mod trust;
mod unknowns;
