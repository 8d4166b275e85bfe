//! The scripts that may wait for more sync units than a graph shows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, Form};
use crate::diagnostic::words;
use crate::order::plan::Plan;
use crate::scripts::sync::{Certainty, Name, Participant, Verb};

/// By script, why it may wait for more than `edges` say.
pub(super) fn unseen_waits(plan: &Plan, edges: &[Edge]) -> FxHashMap<usize, String> {
    let drawn: FxHashSet<&str> =
        edges.iter().filter_map(|edge| Some(&**edge.means.unit()?)).collect();

    let mut by_script = FxHashMap::default();
    // Text that is passed to a module may be run by any of its scripts.
    let mut by_module = FxHashMap::default();
    for participant in &plan.participants {
        let Some(reason) = reason(participant, &drawn) else { continue };
        match plan.script_at(&participant.address) {
            Some(script) => by_script.entry(script).or_insert(reason),
            None => by_module.entry(participant.instance.id).or_insert(reason),
        };
    }

    for (index, script) in plan.scripts.iter().enumerate() {
        let lineage = &plan.modules[script.module].lineage;
        let mut around = lineage.iter().map(|&module| plan.modules[module].instance.id);
        if let Some(reason) = around.find_map(|module| by_module.get(&module)) {
            by_script.entry(index).or_insert_with(|| reason.clone());
        }
    }
    by_script
}

/// Why a text may wait for more than the edges of the `drawn` units say.
fn reason(participant: &Participant, drawn: &FxHashSet<&str>) -> Option<String> {
    let calls = &participant.calls;
    let wants: Vec<_> = calls.all.iter().filter(|call| call.verb == Verb::Want).collect();

    if participant.form == Form::Hook {
        let address = &participant.address;
        let reason = format!("{address} has sync calls, and we cannot tell which script runs them");
        return (!wants.is_empty()).then_some(reason);
    }

    let is_vague = |name: &Name| name.known().is_none();
    let mut wanted = wants.iter().flat_map(|call| &call.wanted);
    let reason = if calls.gap.is_some() {
        "its sync calls cannot be read"
    } else if wants.iter().any(|call| is_vague(&call.unit) || call.wanted.iter().any(is_vague)) {
        "the name of a sync unit is not known"
    } else if let Some(unit) = wanted.find(|name| !drawn.contains(name.shown().as_str())) {
        let unit = words::quote(&unit.shown());
        return Some(format!("it wants sync unit {unit}, and no script is seen to provide it"));
    } else if wants.iter().any(|call| call.certainty == Certainty::Possible) {
        "it has sync calls that may or may not be run"
    } else if participant.may_hide_calls() {
        "part of its text is not known"
    } else {
        return None;
    };
    Some(reason.into())
}
