//! What may hide scripts or edges of a plan.

use crate::coder::Site;
use crate::diagnostic::{Code, Diagnostic, Gap, Severity};
use crate::order::MOST_DEPENDENCIES;
use crate::order::plan::Plan;

/// `sites` are those that the plan was made of.
pub(super) fn of_plan<'s>(plan: &Plan, sites: impl IntoIterator<Item = &'s Site>) -> Vec<Gap> {
    let mut gaps = Vec::new();

    for failure in plan.script_failures.iter().map(|failure| failure.diagnostic()) {
        gaps.push(Gap::new(failure.span, format!("scripts may be missing: {}", failure.message)));
    }

    let refuses =
        |fault: &Diagnostic| fault.severity == Severity::Error && fault.code != Code::LimitExceeded;
    for (site, rule) in sites.into_iter().zip(&plan.rules).filter(|(_, rule)| rule.is_partial) {
        let is_refused = rule.found.faults.iter().any(refuses);
        let state = if is_refused { "refused" } else { "not fully known" };
        let message = format!("this rule is {state}, so its dependencies may be missing");
        gaps.push(Gap::new(site.header(), message));
    }

    for failure in plan.sync_failures.iter().map(|failure| failure.diagnostic()) {
        gaps.push(Gap::new(
            failure.span,
            format!("sync calls may be missing: {}", failure.message),
        ));
    }
    if let (true, Some(last)) = (plan.lacks_sync_waits, plan.sync_waits.last()) {
        let message = format!("only the first {MOST_DEPENDENCIES} sync waits are shown");
        gaps.push(Gap::new(last.span, message));
    }
    gaps
}
