//! Every limit on input, by the kind of work that it bounds. `docs/limits.md` describes them.

mod editor;
mod evaluation;
mod exploration;
mod fetching;
mod fixing;
mod modules;
mod queries;
mod races;
mod reading;
mod scripts;

pub use editor::*;
pub use evaluation::*;
pub use exploration::*;
pub use fetching::*;
pub use fixing::*;
pub use modules::*;
pub use queries::*;
pub use races::*;
pub use reading::*;
pub use scripts::*;
