//! `sync-idle-want`: a `want` that holds nothing, because only `start` waits.

use super::{SyncCalls, as_argument, assuming, quoted};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Found, Gap};
use crate::scripts::sync::{Use, Verb};

pub fn check(sync: &SyncCalls) -> Found {
    let mut found = Found::default();

    for want in sync.units.wants() {
        let Some(unit) = want.call.unit.known() else { continue };
        // A script can also wait by polling the unit's `status`.
        let is_polled = want.by.calls.queried.iter().any(|name| name.may_be(unit));
        if is_polled || sync.units.matching(Verb::Start, unit).any(|start| want.may_precede(&start))
        {
            continue;
        }

        // A unit that is running cannot be started again, whatever else is on the agent.
        let starts = sync.units.named(Verb::Start, unit);
        if let Some(earlier) = starts.iter().find(|start| start.id.0 == want.id.0) {
            found.faults.push(too_late(sync, want, *earlier));
            continue;
        }

        let Some(hidden) = sync.hidden_beside(want.by, Phase::Stop) else {
            found.faults.push(never_started(sync, want));
            continue;
        };
        if hidden.remedy.is_some() {
            let (script, unit) = (&want.by.address, quoted(&want.call.unit));
            let message = format!(
                "{script} has a `want` for the unit {unit}, which only {} could start",
                hidden.message
            );
            let gap = Gap { remedy: hidden.remedy, ..Gap::new(sync.unit_span(want), message) };
            found.gaps.push(gap.labels(sync.context(want, &want.call.unit)));
        }
    }
    found
}

fn too_late(sync: &SyncCalls, want: Use, start: Use) -> Diagnostic {
    finding(sync, want, "after it has started")
        .related(sync.unit_span(start), "started here, without waiting")
        .help("move the `want` before the `start`")
}

fn never_started(sync: &SyncCalls, want: Use) -> Diagnostic {
    let unit = as_argument(&want.call.unit);
    finding(sync, want, "and nothing starts")
        .help(format!("only `start` waits; add `coder exp sync start {unit}` after the `want`"))
}

fn finding(sync: &SyncCalls, want: Use, clause: &str) -> Diagnostic {
    let (script, unit) = (&want.by.address, quoted(&want.call.unit));
    let message = format!("{script} declares a wait {clause} the unit {unit}, so nothing waits");

    let finding = Diagnostic::new(Code::SyncIdleWant, sync.unit_span(want), message)
        .label("no `start` of this unit follows")
        .labels(sync.context(want, &want.call.unit));
    assuming(finding, &want.by.assumed)
}
