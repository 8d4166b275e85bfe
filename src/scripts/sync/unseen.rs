//! What may make sync calls that we do not see.

use std::rc::Rc;
use std::sync::Arc;

use super::{Participant, may_reach};
use crate::coder::{Build, Phase, Script};
use crate::eval::{Instance, Kind, Value};
use crate::source::Span;

/// All such things in one build.
pub struct Unseen {
    /// Those that may be on any agent.
    anywhere: Option<Hidden>,
    /// The stand-ins for opaque modules that are given an agent.
    opaque: Vec<Rc<Script>>,
    /// The scripts of releases that floating versions are taken to mean.
    assumed: Vec<Rc<Script>>,
    open_texts: Vec<Rc<Participant>>,
}

/// One thing that may make any call.
#[derive(Clone)]
pub struct Hidden {
    /// A phrase that can be the subject of a sentence.
    pub what: String,
    pub span: Option<Span>,
    /// What would let us see it.
    pub remedy: Option<String>,
    /// An error or another note already says that it cannot be read.
    pub is_reported: bool,
}

impl Hidden {
    /// Anything may run beside a text whose agent is not the template's own.
    pub fn outside(participant: &Participant) -> Option<Self> {
        if participant.has_runtime {
            return None;
        }
        Some(Self::new("a script outside this module", None))
    }

    fn new(what: impl Into<String>, span: Option<Span>) -> Self {
        Self { what: what.into(), span, remedy: None, is_reported: false }
    }
}

impl Build<'_> {
    /// What this reads is not noted: the inputs of scripts without calls are not worth exploring.
    pub fn unseen(&self, participants: &[Rc<Participant>]) -> Unseen {
        self.evaluator.tracked(|| self.find_unseen(participants)).0
    }

    fn find_unseen(&self, participants: &[Rc<Participant>]) -> Unseen {
        let scripts = self.all_scripts();
        let bystanders = self.bystanders();

        let anywhere = if self.template.tree().root().is_partial {
            Some(Hidden { is_reported: true, ..Hidden::new("a file that is not read", None) })
        } else if let Some(argument) = self.template.sync_text_elsewhere() {
            Some(Hidden::new("text that is given to another resource", Some(argument)))
        } else {
            let failure = scripts.failures.iter().chain(&bystanders.failures).next();
            let span = failure.map(|failure| failure.diagnostic().span);
            span.map(|span| Hidden::new("a script that cannot be evaluated", Some(span)))
        };

        // Calls can be put together in ways that no reference shows.
        let untraced = bystanders.all.iter().filter(|text| !text.calls.all.is_empty());
        let open = participants.iter().chain(&bystanders.all).filter(|it| self.may_hide_calls(it));

        let (mut opaque, mut assumed): (Vec<_>, Vec<_>) =
            scripts.scripts.into_iter().partition(|script| script.opaque.is_some());
        opaque.retain(|script| self.is_given_an_agent(&script.instance));
        assumed.retain(|script| script.assumed.is_some());

        Unseen { anywhere, opaque, assumed, open_texts: open.chain(untraced).cloned().collect() }
    }

    /// A module can put a script only on an agent whose id it has.
    fn is_given_an_agent(&self, module: &Instance) -> bool {
        let attributes = module.body().into_iter().flat_map(|body| &body.attributes);
        let mut inputs = attributes.filter(|it| !super::trace::is_meta_argument(&it.name));
        inputs.any(|input| {
            let value = self.evaluator.argument(module, &input.name);
            value.map_or(true, |value| may_hold_an_agent(&value))
        })
    }
}

fn may_hold_an_agent(value: &Value) -> bool {
    let is_of_a_data_source = |name: &str| name.starts_with("data.") || name.contains(".data.");

    match &value.kind {
        Kind::Sequence(_, items) => items.iter().any(may_hold_an_agent),
        Kind::Mapping(_, fields) => fields.values().any(may_hold_an_agent),
        Kind::Instance(instance) => !is_of_a_data_source(&instance.address),
        Kind::Unknown(unknown) => {
            !(unknown.is_original && is_of_a_data_source(&unknown.cause.name))
        }
        Kind::Partial(text, _) => text.string.is_empty(),
        _ => false,
    }
}

impl Unseen {
    /// Something unseen whose calls `participant` may notice in `phase`.
    pub fn beside(&self, participant: &Participant, phase: Phase) -> Option<Hidden> {
        if let Some(outside) = Hidden::outside(participant) {
            return Some(outside);
        }
        if self.anywhere.is_some() {
            return self.anywhere.clone();
        }

        if let Some(module) = self.opaque.iter().find(|it| may_share_agent(it, participant)) {
            let remedy = module.opaque.as_ref().and_then(|opaque| opaque.remedy.clone());
            let hidden = Hidden::new(module.address().to_string(), Some(module.header));
            return Some(Hidden { is_reported: remedy.is_none(), remedy, ..hidden });
        }

        let open = self.open_texts.iter().find(|text| may_reach(text, participant, phase))?;
        let what = format!("a part of {} that is not understood", open.address);
        let hidden = Hidden::new(what, Some(open.text.argument));
        Some(Hidden { is_reported: open.calls.gap.is_some(), ..hidden })
    }

    /// The releases that are assumed on the agent of `participant`. Others may have other units.
    pub fn releases(&self, participant: &Participant) -> impl Iterator<Item = &Arc<str>> {
        let beside = self.assumed.iter().filter(|it| may_share_agent(it, participant));
        beside.filter_map(|script| script.assumed.as_ref())
    }
}

fn may_share_agent(script: &Script, participant: &Participant) -> bool {
    script.runtime.address().is_none_or(|agent| Some(agent) == participant.agent.as_ref())
}
