//! Chooses the builds for every check, and says which it did not try. Knows nothing of particular
//! checks.

mod explorer;
mod fewest;
mod report;
mod sample;
mod search;
mod together;
mod trial;

pub use explorer::{Explorer, Options};
pub use report::{too_many_starts, unknown_prebuilds};
pub use search::{Builds, Effort};
pub use together::together;
pub use trial::{Explored, Trial};
