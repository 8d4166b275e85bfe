//! `sync-idle-want`: a `want` that holds nothing, because only `start` waits.

use super::{Scene, as_argument, assuming, quoted};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Found, Gap};
use crate::scripts::sync::{Use, Verb};

pub fn check(scene: &Scene) -> Found {
    let mut found = Found::default();

    for want in scene.units.wants() {
        let Some(unit) = want.call.unit.known() else { continue };
        if scene.units.matching(Verb::Start, unit).any(|start| want.may_precede(&start)) {
            continue;
        }

        // A unit that is running cannot be started again, whatever else is on the agent.
        let starts = scene.units.named(Verb::Start, unit);
        if let Some(earlier) = starts.iter().find(|start| start.id.0 == want.id.0) {
            found.faults.push(too_late(scene, want, *earlier));
            continue;
        }

        let Some(hidden) = scene.hidden_beside(want.by, Phase::Stop) else {
            found.faults.push(never_started(scene, want));
            continue;
        };
        if hidden.remedy.is_some() {
            let (script, unit) = (&want.by.address, quoted(&want.call.unit));
            let message = format!(
                "{script} has a `want` for the unit {unit}, which only {} could start",
                hidden.message
            );
            let gap = Gap { remedy: hidden.remedy, ..Gap::new(scene.unit_span(want), message) };
            found.gaps.push(gap.labels(scene.context(want, &want.call.unit)));
        }
    }
    found
}

fn too_late(scene: &Scene, want: Use, start: Use) -> Diagnostic {
    finding(scene, want, "after it has started")
        .related(scene.unit_span(start), "started here, without waiting")
        .help("move the `want` before the `start`")
}

fn never_started(scene: &Scene, want: Use) -> Diagnostic {
    let unit = as_argument(&want.call.unit);
    finding(scene, want, "and nothing starts")
        .help(format!("only `start` waits; add `coder exp sync start {unit}` after the `want`"))
}

fn finding(scene: &Scene, want: Use, clause: &str) -> Diagnostic {
    let (script, unit) = (&want.by.address, quoted(&want.call.unit));
    let message = format!("{script} declares a wait {clause} the unit {unit}, so nothing waits");

    let finding = Diagnostic::new(Code::SyncIdleWant, scene.unit_span(want), message)
        .label("no `start` of this unit follows")
        .labels(scene.context(want, &want.call.unit));
    assuming(finding, &want.by.assumed)
}
