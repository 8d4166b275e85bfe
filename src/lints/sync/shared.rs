//! `sync-shared-unit`: two scripts that start the same unit.

use indexmap::IndexMap;

use super::{SyncCalls, assuming, quoted};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Label, words};
use crate::scripts::sync::{Use, Verb};

const LABELLED_SCRIPTS: usize = 8;

pub fn check(sync: &SyncCalls) -> Vec<Diagnostic> {
    // By phase, agent and unit, the first `start` of each script.
    let mut starters: IndexMap<(Phase, &str, &str), Vec<Use>> = IndexMap::new();

    for used in sync.units.uses().filter(|used| used.call.verb == Verb::Start && used.is_sure()) {
        let (Some(agent), Some(unit)) = (&used.by.agent, used.call.unit.known()) else { continue };
        for phase in Phase::BOTH.into_iter().filter(|phase| used.by.runs_in(*phase)) {
            let known = starters.entry((phase, agent, unit)).or_default();
            if known.last().is_none_or(|last| last.id.0 != used.id.0) {
                known.push(used);
            }
        }
    }
    starters.values().filter_map(|starts| finding(sync, starts)).collect()
}

fn finding(sync: &SyncCalls, starts: &[Use]) -> Option<Diagnostic> {
    let &[first, second, ref others @ ..] = starts else { return None };

    // If any of them has the name from a secret, it is one.
    let name = starts.iter().map(|used| &used.call.unit).max_by_key(|name| name.is_secret)?;
    let scripts = words::some_of(starts.iter().map(|used| used.by.address.to_string()));
    let each = if others.is_empty() { "both" } else { "all" };
    let message = format!("{scripts} {each} start the unit {}", quoted(name));

    let remedy = if sync.unit_span(first) == sync.unit_span(second) {
        "give each instance a name of its own"
    } else {
        "give each a unit of its own"
    };
    let help = format!(
        "a unit that is running cannot be started again, and the first to end completes it; \
         {remedy}"
    );

    let shown = || [second, first].into_iter().chain(others.iter().copied()).take(LABELLED_SCRIPTS);
    let label =
        |used: Use| Label::new(sync.unit_span(used), format!("{} starts it too", used.by.address));
    let finding = Diagnostic::new(Code::SyncSharedUnit, sync.unit_span(second), message)
        .label("started here")
        .help(help)
        .labels(shown().map(label))
        .labels(shown().flat_map(|used| sync.context(used, &used.call.unit)));
    Some(assuming(finding, starts.iter().filter_map(|used| used.by.assumed.as_ref())))
}
