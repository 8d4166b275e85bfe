//! What may hide scripts or edges of a plan.

use crate::coder::Site;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::order::MOST_DEPENDENCIES;
use crate::order::plan::Plan;
use crate::source::Span;

pub struct Omission {
    pub span: Option<Span>,
    pub reason: String,
}

/// `sites` are those that the plan was made of.
pub(super) fn of_plan(plan: &Plan, sites: &[Site]) -> Vec<Omission> {
    let mut omissions = Vec::new();
    let mut omit = |span, reason| omissions.push(Omission { span, reason });

    for failure in plan.script_failures.iter().map(|failure| failure.diagnostic()) {
        omit(Some(failure.span), format!("scripts may be missing: {}", failure.message));
    }

    let refuses =
        |fault: &Diagnostic| fault.severity == Severity::Error && fault.code != Code::LimitExceeded;
    for (site, resolved) in sites.iter().zip(&plan.rules).filter(|(_, it)| it.is_partial) {
        let is_refused = resolved.found.faults.iter().any(refuses);
        let state = if is_refused { "refused" } else { "not fully known" };
        omit(
            Some(site.header()),
            format!("this rule is {state}, so its dependencies may be missing"),
        );
    }

    for failure in plan.sync_failures.iter().map(|failure| failure.diagnostic()) {
        omit(Some(failure.span), format!("sync calls may be missing: {}", failure.message));
    }
    if plan.lacks_sync_waits {
        omit(None, format!("only the first {MOST_DEPENDENCIES} sync waits are shown"));
    }
    omissions
}
