//! What a template means to Coder: its inputs, scripts, runtimes and rules. Knows nothing of
//! graphs.

mod build;
mod input;
mod preset;
mod provider;
mod provider_version;
pub mod resources;
mod rule;
mod schema;
mod script;
mod together;

pub use build::{Build, Template};
pub use input::{Asked, Guards, Input, Reading, Reason, Untried};
pub use preset::Preset;
pub use provider_version::{
    Barrier, FIRST_WITH_RULES, barriers_to_rules, check_provider_version, provider_constraints,
};
pub use rule::{Requires, Rule, Side, Site, Stated, Written, refuse_drafts, sites, unchecked};
pub use script::{Phase, Runtime, SCRIPT, Script, Selection, Standing};
pub use together::has_scripts_together;
