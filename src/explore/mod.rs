//! Which builds to try, and whether that was all of them. Knows nothing of particular checks.

mod explorer;

pub use explorer::{Explored, Explorer, Options, Trial};
