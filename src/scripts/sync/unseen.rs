//! What may make sync calls that we do not see.

use std::rc::Rc;
use std::sync::Arc;

use super::{Participant, may_reach};
use crate::coder::{Build, Phase};
use crate::diagnostic::Gap;
use crate::eval::{Instance, Kind, Value};
use crate::scripts::{Inventory, Script};
use crate::terraform::CALL_ARGUMENTS;

/// All such things in one build. Each is told as a gap whose message can be the subject of a
/// sentence. It has no remedy if an error or another note already says what to do.
pub struct Unseen {
    /// A file of the template's own could not be read.
    is_partial: bool,
    /// One that may be on any agent.
    anywhere: Option<Gap>,
    /// The opaque modules that are given an agent.
    opaque: Vec<Rc<Script>>,
    /// The scripts of releases that floating versions are taken to mean.
    assumed: Vec<Rc<Script>>,
    /// Each with its remedy.
    open_texts: Vec<(Rc<Participant>, Option<String>)>,
}

impl Inventory<'_> {
    /// What this reads is not noted: the inputs of scripts without calls are not worth exploring.
    pub fn unseen(self, participants: &[Rc<Participant>]) -> Unseen {
        self.build.evaluator.tracked(|| self.find_unseen(participants)).0
    }

    fn find_unseen(self, participants: &[Rc<Participant>]) -> Unseen {
        let (build, template) = (self.build, self.build.template);
        let scripts = self.scripts();
        let others = self.search(false);

        let elsewhere = self.library.traced(template).elsewhere(template).map(|argument| {
            Gap::new(argument, "text that is given to another resource").remedy(MAKE_PLAIN)
        });
        let failure = scripts.failures.iter().chain(&others.failures).next().map(|failure| {
            let cause = failure.diagnostic();
            Gap::new(cause.span, "a script that cannot be evaluated").remedy(cause.message)
        });

        let remedy = |text: &Participant| match &text.text.unknown {
            Some(unknown) if unknown.cause.is_reported => None,
            Some(unknown) => Some(unknown.cause.remedy.as_deref().unwrap_or(MAKE_PLAIN).into()),
            None => Some(MAKE_PLAIN.into()),
        };
        let mut open_texts = Vec::new();
        for text in participants.iter().filter(|text| text.may_hide_calls()) {
            open_texts.push((text.clone(), remedy(text).filter(|_| text.calls.gap.is_none())));
        }
        // Calls can be put together in ways that no reference shows.
        for text in &others.all {
            if text.may_hide_calls() || !text.calls.all.is_empty() {
                open_texts.push((text.clone(), remedy(text)));
            }
        }

        let (mut opaque, mut assumed): (Vec<_>, Vec<_>) =
            scripts.all.into_iter().partition(|script| script.is_opaque());
        opaque.retain(|module| is_given_an_agent(build, &module.instance));
        assumed.retain(|script| script.assumed.is_some());

        let is_partial = template.tree().root().is_partial;
        Unseen { is_partial, anywhere: elsewhere.or(failure), opaque, assumed, open_texts }
    }
}

const MAKE_PLAIN: &str = "if it does, write that call out in the text of a script";

/// A module can put a script only on an agent whose id it has.
pub fn is_given_an_agent(build: &Build, module: &Instance) -> bool {
    let attributes = module.body().into_iter().flat_map(|body| &body.attributes);
    let mut inputs = attributes.filter(|input| !CALL_ARGUMENTS.contains(&&*input.name));
    inputs.any(|input| {
        let value = build.evaluator.argument(module, &input.name);
        value.map_or(true, |value| may_hold_an_agent(&value))
    })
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
    /// Anything may run beside a text whose agent is not the template's own.
    pub fn outside(participant: &Participant) -> Option<Gap> {
        let gap = Gap::new(participant.text.argument, "a script outside this module");
        participant.runtime.is_none().then(|| gap.remedy("check a template that calls the module"))
    }

    /// Something unseen whose calls `participant` may notice in `phase`.
    pub fn beside(&self, participant: &Participant, phase: Phase) -> Option<Gap> {
        if let Some(outside) = Self::outside(participant) {
            return Some(outside);
        }
        if self.is_partial {
            return Some(Gap::new(participant.text.argument, "a file that is not read"));
        }
        if self.anywhere.is_some() {
            return self.anywhere.clone();
        }

        if let Some(module) = self.opaque.iter().find(|other| may_share_agent(other, participant)) {
            let opaque = module.resource.as_ref()?.opaque.as_ref()?;
            let gap = Gap::new(module.header(), &*module.address).related(
                module.header(),
                format!("its sync calls cannot be seen: {}", opaque.reason),
            );
            return Some(Gap { remedy: opaque.remedy.clone(), ..gap });
        }

        let mut open_texts = self.open_texts.iter();
        let (open, remedy) = open_texts.find(|(text, _)| may_reach(text, participant, phase))?;
        let what = format!("a part of {} that is not understood", open.address);
        Some(Gap { remedy: remedy.clone(), ..Gap::new(open.text.argument, what) })
    }

    /// The releases that are assumed on the agent of `participant`. Others may have other units.
    pub fn releases(&self, participant: &Participant) -> impl Iterator<Item = &Arc<str>> {
        let beside = self.assumed.iter().filter(|other| may_share_agent(other, participant));
        beside.filter_map(|script| script.assumed.as_ref())
    }
}

fn may_share_agent(script: &Script, other: &Script) -> bool {
    script.runtime.is_none() || script.runtime == other.agent
}
