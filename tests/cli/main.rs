//! Tests that run the real binary, as a user would.

mod cases;
mod config;
mod explain;
mod ignores;
mod limits;
mod reading;
mod starts;
mod formats;
mod support;
mod trust;
