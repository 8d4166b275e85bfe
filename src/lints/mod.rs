//! The checks. Knows nothing of files or terminals.

mod advice;
mod findings;
mod rules;
mod sync;

pub use advice::advise;
pub use findings::Findings;
pub use rules::{Analysis, analyse};
pub use sync::check_sync;
