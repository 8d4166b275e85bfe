//! Advice on valid templates that could start or stop badly.

pub mod grace;
pub mod implicit_phase;
pub mod prerequisite;
