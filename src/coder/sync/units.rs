//! The calls of one start, looked up by unit.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::coder::Phase;
use crate::coder::sync::{Call, Certainty, Name, Participant, Role, Verb};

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
        self.call.certainty == Certainty::Sure && self.by.surely_exists()
    }

    /// Whether we see it run, under some condition or none, as part of a script that we can name.
    pub fn is_seen(&self) -> bool {
        self.call.certainty != Certainty::Possible && self.by.role != Role::Input
    }

    /// Whether it is known to run on the agent of `other`, and in `phase`.
    pub fn is_beside(&self, other: &Participant, phase: Phase) -> bool {
        self.by.agent.is_some() && self.by.agent == other.agent && self.by.runs_in(phase)
    }
}

impl Wait<'_> {
    pub fn is_sure(&self) -> bool {
        self.start.is_sure() && self.want.is_sure()
    }
}

/// Whether what `provider` does may be seen by `waiter` in `phase`. Units last from an agent's start to its stop.
pub fn may_reach(provider: &Participant, waiter: &Participant, phase: Phase) -> bool {
    let is_elsewhere = provider.has_runtime && waiter.has_runtime && provider.agent != waiter.agent;
    let is_too_late = phase == Phase::Start && provider.runs_on == [Some(false), Some(true)];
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
        self.participants.iter().enumerate().flat_map(|(script, by)| {
            by.calls.all.iter().enumerate().map(move |(index, call)| Use {
                by,
                id: (script, index),
                call,
            })
        })
    }

    /// The calls that name `unit` outright.
    pub fn named(&self, verb: Verb, unit: &'a str) -> &[Use<'a>] {
        self.named.get(&(verb, unit)).map_or(&[], Vec::as_slice)
    }

    /// The calls that may be about `unit`.
    pub fn matching(&self, verb: Verb, unit: &'a str) -> impl Iterator<Item = Use<'a>> {
        let vague = self
            .vague
            .iter()
            .filter(move |used| used.call.verb == verb && used.call.unit.may_be(unit));
        self.named(verb, unit).iter().chain(vague).copied()
    }

    /// The waits that a `want` causes. In its own script, only a later `start` feels it.
    pub fn starts_held_by(&self, want: Use<'a>, phase: Phase) -> impl Iterator<Item = Use<'a>> {
        let starts = want.call.unit.known().map_or(&[][..], |unit| self.named(Verb::Start, unit));
        let is_held = move |start: &Use| match start.id.0 == want.id.0 {
            true => start.id > want.id,
            false => start.is_beside(want.by, phase),
        };
        starts.iter().copied().filter(Use::is_seen).filter(is_held)
    }

    pub fn waits(&self, phase: Phase) -> impl Iterator<Item = Wait<'a>> {
        let is_want = move |used: &Use| {
            used.call.verb == Verb::Want && used.is_seen() && used.by.runs_in(phase)
        };
        self.uses().filter(is_want).flat_map(move |want| {
            self.starts_held_by(want, phase).flat_map(move |start| {
                want.call.wanted.iter().filter_map(move |wanted| {
                    Some(Wait { start, want, wanted, unit: wanted.known()? })
                })
            })
        })
    }
}
