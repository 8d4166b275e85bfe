//! The calls of one build, looked up by unit.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Call, Certainty, Name, Participant, Verb};
use crate::coder::Phase;
use crate::scripts::Form;
use crate::shell::Construct;

/// A call, with the text that makes it.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub by: &'a Rc<Participant>,
    /// The index of `by` among all participants, and that of the call among its calls.
    pub id: (usize, usize),
    pub call: &'a Call,
}

/// A `start` that blocks until a unit is complete.
#[derive(Clone, Copy)]
pub struct Wait<'a> {
    pub start: Use<'a>,
    pub want: Use<'a>,
    pub wanted: &'a Name,
    pub unit: &'a str,
}

pub struct Units<'a> {
    pub participants: &'a [Rc<Participant>],
    named: FxHashMap<(Verb, &'a str), Vec<Use<'a>>>,
    /// The calls whose unit is not wholly known.
    vague: Vec<Use<'a>>,
}

impl Use<'_> {
    pub fn is_sure(&self) -> bool {
        self.call.certainty == Certainty::Sure && self.by.is_sure()
    }

    /// Whether any run of its script can get to it, with the values of this build.
    pub fn is_reached(&self) -> bool {
        self.call.blocked_by.is_none()
    }

    /// Whether we see it run, under some condition or none, as part of a script that we can name.
    pub fn is_seen(&self) -> bool {
        self.call.certainty != Certainty::Possible && self.by.form != Form::Hook
    }

    /// Whether it is known to run on the agent of `other`, and in `phase`.
    pub fn is_beside(&self, other: &Participant, phase: Phase) -> bool {
        self.by.agent.is_some() && self.by.agent == other.agent && self.by.runs_in(phase)
    }

    /// The earliest phase in which it is surely made. Later, more units exist.
    pub fn phase(&self) -> Phase {
        if self.by.runs_in(Phase::Start) { Phase::Start } else { Phase::Stop }
    }

    /// Whether it may be made before `other`, where that would notice it.
    pub fn may_precede(&self, other: &Use) -> bool {
        let is_placed = |used: &Use| used.call.certainty != Certainty::Possible;
        if self.id.0 != other.id.0 {
            return may_reach(self.by, other.by, other.phase());
        }
        self.id < other.id || !is_placed(self) || !is_placed(other) || other.may_lag_behind(self)
    }

    /// Whether it is in a background job that does not have `later`, a call of the same text.
    fn may_lag_behind(&self, later: &Use) -> bool {
        let script = self.by.text.shell.script();
        script.enclosing(&script.commands[self.call.command]).any(|scope| {
            matches!(scope.construct, Construct::Background)
                && !scope.commands.contains(&later.call.command)
        })
    }
}

impl Wait<'_> {
    pub fn is_sure(&self) -> bool {
        self.start.is_sure() && self.want.is_sure()
    }
}

/// Whether `waiter` may notice, in `phase`, what `provider` does. Units last from an agent's start
/// to its stop, and no start can count on a script that only cron runs.
pub fn may_reach(provider: &Participant, waiter: &Participant, phase: Phase) -> bool {
    let is_elsewhere =
        provider.runtime.is_some() && waiter.runtime.is_some() && provider.agent != waiter.agent;
    let is_too_late = phase == Phase::Start && !provider.may_run_in(Phase::Start);
    !is_elsewhere && !is_too_late
}

impl<'a> Units<'a> {
    pub fn new(participants: &'a [Rc<Participant>]) -> Self {
        let mut units = Self { participants, named: FxHashMap::default(), vague: Vec::new() };
        for used in units.uses() {
            match used.call.unit.known() {
                Some(unit) => units.named.entry((used.call.verb, unit)).or_default().push(used),
                None => units.vague.push(used),
            }
        }
        units
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'a>> + use<'a> {
        self.participants.iter().enumerate().flat_map(|(participant, by)| {
            let calls = by.calls.all.iter().enumerate();
            calls.map(move |(index, call)| Use { by, id: (participant, index), call })
        })
    }

    /// The `want`s that we see run, in a script or in a hook.
    pub fn wants(&self) -> impl Iterator<Item = Use<'a>> + use<'a> {
        self.uses().filter(|used| {
            used.call.verb == Verb::Want
                && used.call.certainty != Certainty::Possible
                && used.by.is_script()
        })
    }

    /// The calls that name `unit` outright.
    pub fn named(&self, verb: Verb, unit: &'a str) -> &[Use<'a>] {
        self.named.get(&(verb, unit)).map_or(&[], Vec::as_slice)
    }

    /// The calls that may be about `unit`. Those that name it outright come first.
    pub fn matching(&self, verb: Verb, unit: &'a str) -> impl Iterator<Item = Use<'a>> {
        let may_match = move |used: &&Use| used.call.verb == verb && used.call.unit.may_be(unit);
        self.named(verb, unit).iter().chain(self.vague.iter().filter(may_match)).copied()
    }

    /// Whether a `complete` may succeed. It fails unless a `start` or `want` of its unit came
    /// first.
    fn is_registered(&self, complete: Use<'a>, unit: &'a str) -> bool {
        // Text that is only stored may be run beside more that we do not see.
        let mut registrations =
            self.matching(Verb::Start, unit).chain(self.matching(Verb::Want, unit));
        complete.call.certainty == Certainty::Possible
            || registrations.any(|used| used.is_reached() && used.may_precede(&complete))
    }

    /// Whether a run may get to a `complete`, and it may then succeed.
    pub fn may_complete(&self, complete: Use<'a>, unit: &'a str) -> bool {
        complete.is_reached() && self.is_registered(complete, unit)
    }

    /// The `start`s that a `want` holds. In its own script, only a later one feels it.
    fn starts_held_by(&self, want: Use<'a>, phase: Phase) -> impl Iterator<Item = Use<'a>> {
        let starts = want.call.unit.known().map_or(&[][..], |unit| self.named(Verb::Start, unit));
        let is_held = move |start: &Use| {
            if start.id.0 == want.id.0 {
                start.id > want.id
            } else {
                start.is_beside(want.by, phase)
            }
        };
        starts.iter().copied().filter(Use::is_seen).filter(is_held)
    }

    pub fn waits(&self, phase: Phase) -> impl Iterator<Item = Wait<'a>> {
        let wants = self.wants().filter(move |want| want.by.runs_in(phase));
        wants.flat_map(move |want| {
            self.starts_held_by(want, phase).flat_map(move |start| {
                let wanted = want.call.wanted.iter();
                wanted.filter_map(move |wanted| {
                    Some(Wait { start, want, wanted, unit: wanted.known()? })
                })
            })
        })
    }
}
