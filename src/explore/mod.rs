//! Which builds to try, and whether that was all of them. Knows nothing of particular checks.

mod explorer;
mod report;
mod search;
mod together;
mod trial;

pub use explorer::{Explorer, Options};
pub use report::too_many_starts;
pub use search::Depth;
pub use together::together;
pub use trial::{Explored, Trial};
