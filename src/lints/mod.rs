//! The checks, and the one list of them. Knows nothing of files or terminals.

mod advice;
mod driver;
mod findings;
mod invalid_script;
mod module_inputs;
mod opentofu;
mod phase_fix;
mod races;
mod references;
mod rules;
mod survey;
mod sync;

pub use driver::run;
pub use findings::Findings;
pub use races::{Race, Thing, races};
pub use rules::{Analysis, analyse};
pub use survey::{Ordered, Survey};

use crate::diagnostic::{Code, Found};

/// A check. It runs if one of its codes is shown.
struct Lint {
    codes: &'static [Code],
    check: fn(&Survey) -> Found,
}

/// Every check beyond Coder's own, which `rules` makes while it resolves the rules.
const LINTS: &[Lint] = &[
    Lint { codes: &[Code::InvalidScript], check: invalid_script::check },
    Lint { codes: sync::CODES, check: sync::check_sync },
    Lint { codes: &[Code::NeverEnds], check: races::never_ends::check },
    Lint { codes: &[Code::BackgroundOutput], check: races::background_output::check },
    Lint { codes: &[Code::PollDeadlock], check: races::poll_deadlock::check },
    Lint { codes: &[Code::LockContention], check: races::lock_contention::check },
    Lint { codes: &[Code::PreferRule], check: sync::prefer_rule },
    Lint { codes: &[Code::NoTimeout], check: advice::prerequisite::no_timeout },
    Lint { codes: &[Code::DelaysLogin], check: advice::prerequisite::delays_login },
    Lint { codes: &[Code::GracePeriod], check: advice::grace::check },
    Lint { codes: &[Code::ImplicitPhase], check: advice::implicit_phase::check },
    Lint { codes: &[Code::MissingOrder], check: advice::missing_order::check },
    Lint { codes: &[Code::Unchecked], check: opentofu::check },
    Lint { codes: module_inputs::CODES, check: module_inputs::check },
];
