//! Entry points for the project's own tools, behind the `dev` feature. Nothing here is a promise.

pub mod catalog;
pub mod claims;
pub mod fuzz;
