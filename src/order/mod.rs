//! Coder's ordering: from selectors to edges, and what can be wrong with them. Knows nothing of
//! files.

mod conflict;
mod cycle;
mod effect;
mod link;
mod member;
mod phase;
pub mod plan;
mod resolve;
mod runtime;
mod select;
mod select_faults;
mod selector;
mod selector_fix;
mod selector_help;
mod shortest;
mod size;

pub use conflict::{conflicts, contested_edges};
pub use cycle::{Component, cycles, cyclic_groups, in_a_ring};
pub use link::{Link, Member};
pub use resolve::{Effect, Resolved, provider_findings, resolve};
pub use selector::Selector;
pub use size::{MOST_DEPENDENCIES, Size, too_many};
