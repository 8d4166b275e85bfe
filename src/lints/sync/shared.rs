//! Two scripts that start the same unit.

use indexmap::IndexMap;

use super::{assuming, context, quoted};
use crate::coder::sync::{Units, Use, Verb};
use crate::coder::{Build, Phase};
use crate::diagnostic::{Code, Diagnostic, Label, words};

const LABELLED_SCRIPTS: usize = 8;

pub fn check(build: &Build, units: &Units) -> Vec<Diagnostic> {
    let mut starters: IndexMap<(Phase, &str, &str), Vec<Use>> = IndexMap::new();
    for used in units.uses().filter(|used| used.call.verb == Verb::Start && used.is_sure()) {
        let (Some(agent), Some(unit)) = (&used.by.agent, used.call.unit.known()) else { continue };
        for phase in Phase::BOTH.into_iter().filter(|phase| used.by.runs_in(*phase)) {
            let known = starters.entry((phase, agent, unit)).or_default();
            known.extend(known.last().is_none_or(|last| last.id.0 != used.id.0).then_some(used));
        }
    }
    starters.values().filter(|uses| uses.len() > 1).map(|uses| finding(build, uses)).collect()
}

fn finding(build: &Build, uses: &[Use]) -> Diagnostic {
    let span = |used: &Use| used.by.name_span(build.template.sources(), used.call, &used.call.unit);
    let (first, second) = (&uses[0], &uses[1]);
    let scripts = words::some_of(uses.iter().map(|used| used.by.address.to_string()));
    let each = if uses.len() == 2 { "both" } else { "all" };
    // If any of them has it from a secret, the name is one.
    let name = uses
        .iter()
        .map(|used| &used.call.unit)
        .max_by_key(|name| name.is_secret)
        .unwrap_or(&first.call.unit);
    let message = format!("{scripts} {each} start the unit {}", quoted(name));
    let remedy = match span(first) == span(second) {
        true => "give each instance a name of its own",
        false => "give each a unit of its own",
    };
    let help = format!(
        "a unit that is running cannot be started again, and the first to end completes it; {remedy}"
    );
    let shown = || [second, first].into_iter().chain(&uses[2..]).take(LABELLED_SCRIPTS);
    let finding = Diagnostic::new(Code::SyncSharedUnit, span(second), message)
        .label("started here")
        .help(help)
        .labels(
            shown()
                .map(|used| Label::new(span(used), format!("{} starts it too", used.by.address))),
        )
        .labels(shown().flat_map(|used| context(build, used.by, used.call, &used.call.unit)));
    assuming(finding, uses.iter().filter_map(|used| used.by.assumed.as_ref()))
}
