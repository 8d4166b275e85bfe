//! The moments that `coder exp sync` calls add to a plan.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::moments::{CallId, Moment, Moments, Reason};
use super::scripts::Numbering;
use crate::coder::{Build, Phase};
use crate::order::MOST_DEPENDENCIES;
use crate::scripts::Form;
use crate::scripts::sync::{Certainty, Name, Participant, Units, Use, Verb, Wait, may_reach};
use crate::source::Span;

/// A `start` that blocks until a unit is complete.
pub struct SyncWait {
    pub phase: Phase,
    /// The script that makes the `start`.
    pub script: usize,
    pub start: CallId,
    pub want: CallId,
    pub wanted: Name,
    /// Where the `want` names the unit.
    pub span: Span,
    /// No condition, in the shell or in Terraform, keeps the script from waiting.
    pub is_sure: bool,
    pub(super) unit: usize,
}

/// A unit that is waited for, on one agent and in one phase.
pub(super) struct Unit {
    pub providers: Vec<Provider>,
    /// Something may complete it that is no script of this agent and phase.
    has_unplaced_provider: bool,
}

/// A call that may end the wait for a unit.
pub(super) struct Provider {
    pub script: usize,
    pub call: CallId,
    /// The script names the unit outright, and not only by a name that may turn out to be it.
    pub is_named: bool,
    /// It completes the unit from an `EXIT` trap, and so only when it ends.
    pub is_trapped: bool,
    /// It completes the unit whichever of its commands fail.
    pub outlasts_failure: bool,
}

#[derive(Default)]
pub(super) struct Added {
    pub waits: Vec<SyncWait>,
    pub units: Vec<Unit>,
    /// There were more waits than `waits` has.
    pub is_cut: bool,
}

impl Plan {
    /// The `complete`s that name the unit of a wait and that we see run, each with its script.
    pub fn completions(&self, wait: &SyncWait) -> impl Iterator<Item = (usize, CallId)> {
        let providers = self.units[wait.unit].providers.iter();
        providers
            .filter(|provider| self.is_completion(provider))
            .map(|provider| (provider.script, provider.call))
    }

    /// Whether nothing can end a wait but the script of the first of its `completions`.
    pub fn is_placed(&self, wait: &SyncWait) -> bool {
        let unit = &self.units[wait.unit];
        let first = self.completions(wait).next().map(|(script, _)| script);
        !unit.has_unplaced_provider
            && unit.providers.iter().all(|provider| Some(provider.script) == first)
    }

    fn is_completion(&self, provider: &Provider) -> bool {
        let (participant, call) = provider.call;
        let call = &self.participants[participant].calls.all[call];
        call.verb == Verb::Complete
            && call.certainty != Certainty::Possible
            && call.unit.known().is_some()
    }
}

impl Unit {
    /// The scripts that have a provider which passes `test`.
    pub fn scripts_that(&self, test: impl Fn(&Provider) -> bool) -> FxHashSet<usize> {
        self.providers
            .iter()
            .filter(|provider| test(provider))
            .map(|provider| provider.script)
            .collect()
    }

    /// Whether scripts other than `script` and the waiter provide it, so that `script` need not.
    pub fn has_provider_beside(&self, script: usize, waiter: usize) -> bool {
        self.providers.iter().any(|provider| {
            provider.is_named && provider.script != script && provider.script != waiter
        })
    }
}

pub(super) fn add(
    build: &Build,
    participants: &[Rc<Participant>],
    numbering: &mut Numbering,
    moments: &mut [Moments; 2],
) -> Added {
    // We cannot tell which script of a module runs a hook.
    let place =
        |text: &Rc<Participant>| (text.form != Form::Hook).then(|| numbering.add(&text.script));
    let scripts: Vec<Option<usize>> = participants.iter().map(place).collect();
    let units = Units::new(participants);
    let mut added = Added::default();

    for (phase, moments) in Phase::BOTH.into_iter().zip(moments) {
        for (index, text) in participants.iter().enumerate() {
            if let Some(script) = scripts[index]
                && text.runs_in(phase)
            {
                add_calls(moments, script, index, text);
            }
        }

        let mut known = FxHashMap::default();
        for wait in units.waits(phase) {
            if added.waits.len() == MOST_DEPENDENCIES {
                added.is_cut = true;
                break;
            }
            let Some(script) = scripts[wait.start.id.0] else { continue };

            let key = (wait.start.by.agent.as_deref(), wait.unit);
            let unit = *known.entry(key).or_insert_with(|| {
                let index = added.units.len();
                added.units.push(add_unit(moments, index, &units, &scripts, wait, phase));
                index
            });

            let reason = Reason::Want(added.waits.len());
            moments.add(Moment::Call(wait.start.id), Moment::Unit(unit), reason);
            added.waits.push(SyncWait {
                phase,
                script,
                start: wait.start.id,
                want: wait.want.id,
                wanted: wait.wanted.clone(),
                span: wait.want.by.name_span(build.template.sources(), wait.want.call, wait.wanted),
                is_sure: wait.is_sure(),
                unit,
            });
        }
    }

    added
}

/// Puts a text's calls between its script's beginning and end.
fn add_calls(moments: &mut Moments, script: usize, participant: usize, text: &Participant) {
    let call = |index: usize| Moment::Call((participant, index));
    let surely_after = |start: Option<usize>| start.map_or(Moment::Begins(script), call);
    let calls = &text.calls;

    moments.add_script(script);
    for (index, one) in calls.all.iter().enumerate() {
        moments.add(call(index), surely_after(one.after), Reason::Sequence);
        if index > 0 {
            moments.add(call(index), call(index - 1), Reason::MayFollow);
        }
    }

    moments.add(Moment::Ends(script), surely_after(calls.ends_after), Reason::Sequence);
    if let Some(last) = calls.all.len().checked_sub(1) {
        moments.add(Moment::Ends(script), call(last), Reason::MayFollow);
    }
}

/// Makes the unit of `wait`, which gets the number `index`, wait for any one of its providers.
fn add_unit<'a>(
    moments: &mut Moments,
    index: usize,
    units: &Units<'a>,
    scripts: &[Option<usize>],
    wait: Wait<'a>,
    phase: Phase,
) -> Unit {
    let waiter = wait.start.by;
    let reaching = |verb| -> Vec<Use> {
        units.matching(verb, wait.unit).filter(|used| may_reach(used.by, waiter, phase)).collect()
    };

    // A unit that nothing completes is another fault. Even so, it is not complete before it starts.
    let mut calls = reaching(Verb::Complete);
    calls.retain(|complete| units.may_complete(*complete, wait.unit));
    if calls.is_empty() {
        calls = reaching(Verb::Start);
        calls.retain(Use::is_reached);
    }
    let starters: FxHashSet<usize> =
        units.named(Verb::Start, wait.unit).iter().map(|used| used.id.0).collect();

    let mut providers = Vec::new();
    let mut has_unplaced_provider = false;
    for used in calls {
        let script = if used.is_beside(waiter, phase) { scripts[used.id.0] } else { None };
        let Some(script) = script else {
            moments.add(Moment::Unit(index), Moment::Unseen, Reason::Unseen);
            has_unplaced_provider = true;
            continue;
        };

        let reason = Reason::Provider { unit: index, provider: providers.len() };
        moments.add(Moment::Unit(index), Moment::Call(used.id), reason);

        let is_known = used.call.unit.known().is_some();
        let is_sure_completion =
            is_known && used.call.verb == Verb::Complete && used.call.certainty == Certainty::Sure;
        providers.push(Provider {
            script,
            call: used.id,
            is_named: is_known || starters.contains(&used.id.0),
            is_trapped: is_sure_completion && used.call.is_trapped,
            outlasts_failure: is_sure_completion && !used.call.can_be_missed,
        });
    }
    Unit { providers, has_unplaced_provider }
}
