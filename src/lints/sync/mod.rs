//! Order that scripts keep among themselves with `coder exp sync`, and what can be wrong with it.

mod deadlock;
mod driver;
mod gaps;
mod missing;
mod shared;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use driver::check_sync;
pub use missing::Missing;

use crate::coder::sync::{Call, Name, Participant, Units, Verb};
use crate::coder::{Build, Phase, Site};
use crate::diagnostic::{Code, Diagnostic, Gap, Label, words};
use crate::order::plan::Plan;

pub const CODES: &[Code] = &[
    Code::SyncDeadlock,
    Code::SyncUnknownUnit,
    Code::SyncNeverCompletes,
    Code::SyncSharedUnit,
    Code::SyncInvalidCall,
    Code::SyncIdleWant,
];

/// What the units of one start come to.
#[derive(Default)]
pub struct Verdict {
    pub has_calls: bool,
    pub findings: Vec<Diagnostic>,
    pub gaps: Vec<Gap>,
    /// What to say of these depends on whether other starts have the unit.
    pub missing: Vec<Missing>,
    /// For each unit that is started, one text that does so.
    pub providers: FxHashMap<String, Label>,
}

/// `sites` are the rules that could close a cycle together with units.
pub fn check(build: &Build, sites: &[&Site]) -> Verdict {
    let participants = build.participants();
    let mut verdict = Verdict { gaps: gaps::notes(build, &participants), ..Verdict::default() };
    let units = Units::new(&participants.all);
    verdict.has_calls = units.uses().next().is_some();
    if !verdict.has_calls {
        return verdict;
    }
    for used in units.uses().filter(|used| used.call.verb == Verb::Start) {
        let label = || {
            Label::new(
                used.by.text.argument,
                format!("in other starts, {} provides it", used.by.address),
            )
        };
        used.call
            .unit
            .known()
            .map(|unit| verdict.providers.entry(unit.into()).or_insert_with(label));
    }
    verdict.findings.extend(shared::check(build, &units));
    if participants.failures.is_empty() {
        missing::check(build, &units, &mut verdict);
    }
    if Phase::BOTH.into_iter().any(|phase| units.waits(phase).next().is_some()) {
        let plan = Plan::between(build, sites.iter().copied());
        verdict.findings.extend(deadlock::check(build, &plan));
    }
    verdict
}

/// The places that explain a name in a call: where its text is written, and how the template gets to the call.
fn context(build: &Build, by: &Participant, call: &Call, name: &Name) -> Vec<Label> {
    let sources = build.template.sources();
    let origin = (!name.is_secret)
        .then(|| Label::new(by.text.span(sources, &name.origin), "the name comes from here"));
    let is_elsewhere = |origin: &Label| !by.name_span(sources, call, name).contains(origin.span);
    origin.filter(is_elsewhere).into_iter().chain(by.trail(build.template, call)).collect()
}

fn quoted(name: &Name) -> String {
    if name.is_secret { name.shown() } else { words::quote(&name.shown()) }
}

/// Names what a finding rests on, such as the releases that floating versions are taken to mean.
fn assuming(
    finding: Diagnostic,
    assumptions: impl IntoIterator<Item = impl ToString>,
) -> Diagnostic {
    let assumptions: BTreeSet<String> = assumptions.into_iter().map(|it| it.to_string()).collect();
    if assumptions.is_empty() {
        finding
    } else {
        finding.assuming(&words::some_of(assumptions.into_iter()))
    }
}
