//! Which sync calls are still needed once rules have replaced some waits.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_span;
use crate::coder::{Phase, Template};
use crate::scripts::sync::{Name, Participant, Units, Use, Verb, may_reach};
use crate::source::Span;
use crate::terraform::NodeId;

/// A script's text, whatever the build and the instance.
pub type TextId = (NodeId, Span);

pub fn text_id(participant: &Participant) -> TextId {
    (participant.instance.node, participant.text.argument)
}

/// One written call may run in many builds, instances and scripts. It stays if any of them needs
/// it.
pub struct Needed<'a> {
    template: &'a Template<'a>,
    /// Where the `want`s name the units that rules now wait for.
    replaced: FxHashSet<Span>,
    calls: FxHashSet<Span>,
    /// The `start`s and `complete`s of each unit that nothing needs.
    idle_units: Vec<Vec<Span>>,
}

impl<'a> Needed<'a> {
    pub fn new(template: &'a Template<'a>, replaced: FxHashSet<Span>) -> Self {
        Self { template, replaced, calls: FxHashSet::default(), idle_units: Vec::new() }
    }

    pub(super) fn has(&self, call: Span) -> bool {
        self.calls.contains(&call)
    }

    pub(super) fn is_replaced(&self, name: Span) -> bool {
        self.replaced.contains(&name)
    }

    /// Adds the needs of one build. A text for which `may_drop_units` is false keeps all its units.
    pub fn add_build(
        &mut self,
        participants: &[Rc<Participant>],
        may_drop_units: impl Fn(&Participant) -> bool,
    ) {
        let sources = self.template.sources();
        let units = Units::new(participants);

        // The names in the `want`s that stay and in queries, each with the text that has it.
        let mut mentions: Vec<(&Participant, &Name)> = Vec::new();
        let mut own_units: FxHashMap<(usize, &str), Vec<Use>> = FxHashMap::default();

        for used in units.uses() {
            let Use { by, call, .. } = used;
            let stays = |name: &&Name| !self.is_replaced(by.name_span(sources, call, name));
            let wanted: Vec<&Name> = call.wanted.iter().filter(stays).collect();

            match (call.verb, call.unit.known()) {
                (Verb::Want, _) if wanted.is_empty() && !call.wanted.is_empty() => {}
                (Verb::Start | Verb::Complete, Some(unit)) if may_drop_units(by) => {
                    own_units.entry((used.id.0, unit)).or_default().push(used);
                }
                _ => {
                    self.calls.insert(call_span(sources, by, call));
                    mentions
                        .extend(wanted.into_iter().chain([&call.unit]).map(|unit| (&**by, unit)));
                }
            }
        }
        for by in participants {
            mentions.extend(by.calls.queried.iter().map(|name| (&**by, name)));
        }

        for ((owner, unit), uses) in own_units {
            let is_beside =
                |other: &Participant| may_reach(&participants[owner], other, Phase::Stop);
            let is_mentioned = mentions.iter().any(|(by, name)| name.may_be(unit) && is_beside(by));
            let mut others =
                units.named(Verb::Start, unit).iter().chain(units.named(Verb::Complete, unit));
            let is_shared = others.any(|other| other.id.0 != owner && is_beside(other.by));

            let spans: Vec<Span> =
                uses.iter().map(|used| call_span(sources, used.by, used.call)).collect();
            if is_mentioned || is_shared || !spans.iter().all(|span| self.is_inside(*span)) {
                self.calls.extend(spans);
            } else {
                self.idle_units.push(spans);
            }
        }
    }

    /// Other templates may read a file that is outside this one's folder, and want its units.
    fn is_inside(&self, span: Span) -> bool {
        let file = self.template.sources().get(span.file);
        file.real.starts_with(&self.template.tree().root().folder)
    }

    /// A `complete` fails without its `start`, so the calls of a unit stay or go together.
    pub fn settle(&mut self) {
        loop {
            let known = self.calls.len();
            for unit in &self.idle_units {
                if unit.iter().any(|call| self.calls.contains(call)) {
                    self.calls.extend(unit);
                }
            }
            if self.calls.len() == known {
                return;
            }
        }
    }
}
