//! The checks, and the one list of them. Knows nothing of files or terminals.

mod advice;
mod driver;
mod expressions;
mod findings;
mod module_inputs;
mod opentofu;
mod phase_fix;
mod races;
mod rules;
mod scripts;
mod survey;
mod sync;
mod template;

pub use driver::run;
pub use findings::Findings;
pub use rules::{Analysis, analyse};
pub use survey::Survey;

use crate::diagnostic::{Code, Found};

/// A check. It runs if one of its codes is shown.
struct Lint {
    codes: &'static [Code],
    check: fn(&Survey) -> Found,
    /// It also applies to a stop build, in which Coder resolves no rule and no script runs.
    runs_at_stop: bool,
}

/// Every check beyond Coder's own, which `rules` makes while it resolves the rules.
const LINTS: &[Lint] = &[
    lint(
        &[Code::InvalidScript, Code::InvalidName, Code::InvalidParameter],
        template::refused::check,
    )
    .also_at_stop(),
    lint(&[Code::DuplicateName], template::duplicate_name::check).also_at_stop(),
    lint(&[Code::UnknownArgument], template::misplaced_rule::check).also_at_stop(),
    lint(&[Code::UnusedAgent], template::unused_agent::check).also_at_stop(),
    lint(&[Code::NotUploaded], template::not_uploaded::check).also_at_stop(),
    lint(sync::CODES, sync::check_sync),
    // It also counts the scripts, which every report says.
    lint(scripts::CODES, scripts::check),
    lint(&[Code::Unchecked], opentofu::check),
    lint(&[Code::MissingOrder, Code::LockContention], scripts::unread),
    lint(&[Code::PollDeadlock], races::poll_deadlock::check),
    lint(&[Code::MissingOrder, Code::LockContention], races::check),
    lint(&[Code::PreferRule], sync::prefer_rule),
    lint(&[Code::NoTimeout], advice::prerequisite::no_timeout),
    lint(&[Code::DelaysLogin], advice::prerequisite::delays_login),
    lint(&[Code::GracePeriod], advice::grace::check),
    lint(&[Code::ImplicitPhase], advice::implicit_phase::check),
    lint(module_inputs::CODES, module_inputs::check),
    // It comes last, since what it spends of a build's budget is lost to the other checks.
    lint(&[Code::InvalidExpression], expressions::check).also_at_stop(),
];

const fn lint(codes: &'static [Code], check: fn(&Survey) -> Found) -> Lint {
    Lint { codes, check, runs_at_stop: false }
}

impl Lint {
    const fn also_at_stop(self) -> Self {
        Self { runs_at_stop: true, ..self }
    }
}
