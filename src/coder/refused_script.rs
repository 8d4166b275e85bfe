//! The provider's own checks on a `coder_script`.

use std::rc::Rc;
use std::sync::Arc;

use super::Build;
use crate::eval::{Instance, Kind, Type, Value};
use crate::source::Span;
use crate::syntax::ExprKind;
use crate::terraform::{Declaration, NodeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// Its `timeout` is below 1. The provider sees this when Terraform plans, and the last two
    /// only when it creates the script.
    Timeout,
    /// Its `timeout` is no number. Terraform sees this when it plans.
    TimeoutType,
    /// It has `start_blocks_login` without `run_on_start`.
    BlocksLogin,
    /// It has none of `run_on_start`, `run_on_stop` and `cron`.
    NeverRuns,
}

pub struct RefusedScript {
    pub instance: Rc<Instance>,
    pub refusal: Refusal,
    /// The argument at fault, or the header if one is missing.
    pub span: Span,
    /// Where that argument's value is written.
    pub origin: Option<Span>,
}

/// Whether its literals leave room for a refusal. Those of most scripts do not.
pub fn may_be_refused(script: &Declaration) -> bool {
    let kind = |name| script.value(name).map(|expr| &expr.kind);
    let is_true = |name| matches!(kind(name), Some(ExprKind::Bool(true)));

    let has_sound_timeout = match kind("timeout") {
        Some(ExprKind::Number(digits)) => digits.parse().is_ok_and(|seconds: f64| seconds >= 1.0),
        other => other.is_none(),
    };
    let has_sound_flags =
        is_true("run_on_start") || (is_true("run_on_stop") && kind("start_blocks_login").is_none());
    !has_sound_timeout || !has_sound_flags
}

impl Build<'_> {
    /// What the provider surely refuses in the instances of one block.
    pub fn refused_scripts(&self, node: NodeId, script: &Arc<Declaration>) -> Vec<RefusedScript> {
        let mut refused = Vec::new();
        for instance in self.instances(node, script) {
            for (refusal, name) in self.refusals(&instance) {
                if refused.iter().any(|known: &RefusedScript| known.refusal == refusal) {
                    continue;
                }
                let span = script.value(name).map_or(script.block.header, |expr| expr.span);
                let origin = self.evaluator.argument(&instance, name).ok().and_then(|it| it.origin);
                refused.push(RefusedScript { instance: instance.clone(), refusal, span, origin });
            }
        }
        refused
    }

    /// Each with the argument to blame.
    fn refusals(&self, script: &Instance) -> Vec<(Refusal, &'static str)> {
        let mut refusals = Vec::new();

        let one = Value::from(1);
        if let Some(Kind::Number(seconds)) = self.tested(script, "timeout", &Type::Number, &one)
            && *seconds.decimal() < 1
        {
            refusals.push((Refusal::Timeout, "timeout"));
        }

        let timeout = self.evaluator.argument(script, "timeout");
        if timeout.is_ok_and(|it| it.as_str().is_some() && it.convert(&Type::Number).is_err()) {
            refusals.push((Refusal::TimeoutType, "timeout"));
        }

        let flag = |name| match self.tested(script, name, &Type::Bool, &true.into())? {
            Kind::Bool(flag) => Some(flag),
            Kind::Null => Some(false),
            _ => None,
        };
        if flag("run_on_start") != Some(false) {
            return refusals;
        }

        let lacks_cron = || self.evaluator.argument(script, "cron").is_ok_and(|it| it.is_null());
        if flag("run_on_stop") == Some(false) && lacks_cron() {
            refusals.push((Refusal::NeverRuns, "run_on_start"));
        } else if flag("start_blocks_login") == Some(true) {
            refusals.push((Refusal::BlocksLogin, "start_blocks_login"));
        }
        refusals
    }

    /// An argument as the provider gets it, which compares it with `constant`.
    fn tested(&self, script: &Instance, name: &str, kind: &Type, constant: &Value) -> Option<Kind> {
        let Some(expr) = script.body()?.value(name) else { return Some(Kind::Null) };

        let value = self.evaluator.argument(script, name).ok()?;
        self.compare(&value, constant, expr.span);
        Some(value.convert(kind).ok()?.kind)
    }
}
