//! Advice on valid templates that could start or stop badly.

pub mod grace;
pub mod implicit_phase;
pub mod prerequisite;

use super::{Lint, races, sync};
use crate::diagnostic::Code;

pub(super) const LINTS: &[Lint] = &[
    Lint { codes: &[Code::PollDeadlock], check: races::poll_deadlock::check },
    Lint { codes: &[Code::MissingOrder, Code::LockContention], check: races::check },
    Lint { codes: &[Code::PreferRule], check: sync::prefer_rule },
    Lint { codes: &[Code::NoTimeout], check: prerequisite::no_timeout },
    Lint { codes: &[Code::DelaysLogin], check: prerequisite::delays_login },
    Lint { codes: &[Code::GracePeriod], check: grace::check },
    Lint { codes: &[Code::ImplicitPhase], check: implicit_phase::check },
];
