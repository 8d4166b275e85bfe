//! Advice on valid templates that could start or stop badly.

pub mod grace;
mod host;
pub mod implicit_phase;
pub mod missing_order;
pub mod prerequisite;
mod proposal;

use super::{Lint, Ordered, races, sync};
use crate::coder::Script;
use crate::diagnostic::Code;
use crate::eval::{Kind, Type, Value};

pub(super) const LINTS: &[Lint] = &[
    Lint { codes: &[Code::PollDeadlock], check: races::poll_deadlock::check },
    Lint { codes: &[Code::LockContention], check: races::lock_contention::check },
    Lint { codes: &[Code::PreferRule], check: sync::prefer_rule },
    Lint { codes: &[Code::NoTimeout], check: prerequisite::no_timeout },
    Lint { codes: &[Code::DelaysLogin], check: prerequisite::delays_login },
    Lint { codes: &[Code::GracePeriod], check: grace::check },
    Lint { codes: &[Code::ImplicitPhase], check: implicit_phase::check },
    Lint { codes: &[Code::MissingOrder], check: missing_order::check },
];

impl Ordered<'_> {
    /// An argument of a script. `None` if we do not know it, or must not tell.
    fn argument(&self, script: &Script, name: &str) -> Option<Value> {
        if script.opaque.is_some() {
            return None;
        }

        let value = self.build.evaluator.argument(&script.instance, name).ok()?;
        if value.as_unknown().is_some() || value.is_secret {
            return None;
        }
        Some(value)
    }

    /// In seconds, where 0 is no timeout.
    pub(super) fn timeout(&self, script: &Script) -> Option<u64> {
        let value = self.argument(script, "timeout")?;
        if value.is_null() { Some(0) } else { seconds(&value) }
    }

    fn blocks_login(&self, script: &Script) -> Option<bool> {
        let value = self.argument(script, "start_blocks_login")?.convert(&Type::Bool).ok()?;
        Some(matches!(value.kind, Kind::Bool(true)))
    }
}

fn seconds(value: &Value) -> Option<u64> {
    match value.convert(&Type::Number).ok()?.kind {
        Kind::Number(number) if !value.is_secret => number.to_whole()?.try_into().ok(),
        _ => None,
    }
}
