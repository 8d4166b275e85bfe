//! Order that scripts keep among themselves with `coder exp sync`, and what can be wrong with it.

mod deadlock;
mod driver;
mod gaps;
mod idle;
mod invalid;
mod missing;
mod prefer_rule;
mod shared;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use driver::check_sync;
pub use prefer_rule::check as prefer_rule;

use crate::coder::{Build, Phase, Site};
use crate::diagnostic::{Code, Diagnostic, Found, Gap, Label, words};
use crate::order::plan::Plan;
use crate::scripts::Inventory;
use crate::scripts::sync::{Name, Participant, Units, Unseen, Use, Verb};
use crate::source::Span;
use missing::Missing;

pub const CODES: &[Code] = &[
    Code::SyncDeadlock,
    Code::SyncUnknownUnit,
    Code::SyncNeverCompletes,
    Code::SyncSharedUnit,
    Code::SyncInvalidCall,
    Code::SyncIdleWant,
];

/// What the units of one build come to.
#[derive(Default)]
struct Verdict {
    has_calls: bool,
    found: Found,
    /// What to say of these depends on whether other builds have the unit.
    missing: Vec<Missing>,
    /// For each unit that is started, one text that does so.
    providers: FxHashMap<String, Label>,
    participants: Vec<Rc<Participant>>,
}

/// The calls of one build.
struct SyncCalls<'a> {
    build: &'a Build<'a>,
    inventory: Inventory<'a>,
    units: Units<'a>,
    unseen: OnceCell<Unseen>,
}

/// `sites` are the rules that could close a cycle together with units.
fn check(inventory: Inventory, sites: &[&Site]) -> Verdict {
    let build = inventory.build;
    let participants = inventory.participants();
    let sync = SyncCalls {
        build,
        inventory,
        units: Units::new(&participants.all),
        unseen: OnceCell::new(),
    };

    let mut verdict = Verdict { participants: participants.all.clone(), ..Verdict::default() };
    verdict.found.gaps = gaps::notes(build, &participants);
    verdict.found.faults = invalid::check(&sync);
    verdict.has_calls = sync.units.uses().next().is_some();
    if !verdict.has_calls {
        return verdict;
    }

    for used in sync.units.uses().filter(|used| used.call.verb == Verb::Start && used.is_reached())
    {
        if let Some(unit) = used.call.unit.known() {
            let message = format!("in other starts, {} provides it", used.by.address);
            let label = Label::new(used.by.text.argument, message);
            verdict.providers.entry(unit.into()).or_insert(label);
        }
    }

    verdict.found.faults.extend(shared::check(&sync));
    // That a call is missing can be said only if all of them were read.
    if participants.failures.is_empty() {
        missing::check(&sync, &mut verdict);
        verdict.found.append(idle::check(&sync));
    }

    if Phase::BOTH.into_iter().any(|phase| sync.units.waits(phase).next().is_some()) {
        let plan = Plan::between(inventory, sites.iter().copied());
        verdict.found.faults.extend(deadlock::check(&sync, &plan));
    }
    verdict
}

impl SyncCalls<'_> {
    /// It evaluates every script, so it is asked for only once a call seems to be missing.
    fn unseen(&self) -> &Unseen {
        self.unseen.get_or_init(|| self.inventory.unseen(self.units.participants))
    }

    /// Something unseen whose calls `participant` may notice in `phase`.
    fn hidden_beside(&self, participant: &Participant, phase: Phase) -> Option<Gap> {
        Unseen::outside(participant).or_else(|| self.unseen().beside(participant, phase))
    }

    fn name_span(&self, used: Use, name: &Name) -> Span {
        used.by.name_span(self.build.template.sources(), used.call, name)
    }

    /// Where a call names its own unit.
    fn unit_span(&self, used: Use) -> Span {
        self.name_span(used, &used.call.unit)
    }

    /// The places that explain a name in a call: where its text is written, and how the template
    /// gets to the call.
    fn context(&self, used: Use, name: &Name) -> Vec<Label> {
        let template = self.build.template;
        let origin = used.by.text.span(template.sources(), &name.origin);

        let mut labels = Vec::new();
        if !name.is_secret && !self.name_span(used, name).contains(origin) {
            labels.push(Label::new(origin, "the name comes from here"));
        }
        labels.extend(used.by.trail(template, used.call));
        labels
    }
}

fn quoted(name: &Name) -> String {
    if name.is_secret { name.shown() } else { words::quote(&name.shown()) }
}

/// The name as it would stand in a command.
fn as_argument(name: &Name) -> String {
    if name.is_secret { "UNIT".into() } else { words::shell_word(&name.shown()) }
}

/// Names what a finding rests on, such as the releases that floating versions are taken to mean.
fn assuming(
    finding: Diagnostic,
    assumptions: impl IntoIterator<Item = impl ToString>,
) -> Diagnostic {
    let assumptions: BTreeSet<String> =
        assumptions.into_iter().map(|release| release.to_string()).collect();
    if assumptions.is_empty() {
        return finding;
    }
    finding.assuming(&words::some_of(assumptions.into_iter()))
}
