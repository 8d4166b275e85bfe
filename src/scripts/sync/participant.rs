//! The script texts of one build, each with its calls and with where it runs.

use std::rc::Rc;
use std::sync::Arc;

use super::trace::{self, Slot};
use super::{Call, Calls, Name, passed};
use super::{encoded_mentions, mentions_sync};
use crate::coder::{Build, Phase, Runtime, Template};
use crate::diagnostic::Label;
use crate::eval::{Failure, Instance, Outcome};
use crate::limits;
use crate::scripts::ScriptText;
use crate::source::{Sources, Span};

/// A text that may take part in the units of an agent.
pub struct Participant {
    /// A script's address. For the other roles, the block's address and the argument's name.
    pub address: Rc<str>,
    pub role: Role,
    /// The script, the agent or the module call.
    pub instance: Rc<Instance>,
    /// What has the units: a runtime's address or, in a lone module, the value that stands for one.
    pub agent: Option<Rc<str>>,
    /// `agent` is a runtime of this template, so we see all that runs on it.
    pub has_runtime: bool,
    /// Whether it runs on start and on stop, where that is known.
    pub runs_on: [Option<bool>; 2],
    /// The release that a floating version is taken to mean.
    pub assumed: Option<Arc<str>>,
    pub text: ScriptText,
    pub calls: Rc<Calls>,
    /// It has unknown parts and does not mention sync, so `calls` leaves it out.
    pub(super) is_unread: bool,
    /// It carries Base64 that may have calls, and that we do not see decoded.
    hides_encoded_calls: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Script,
    /// An agent's `startup_script`.
    Startup,
    Shutdown,
    /// Text that is passed to a module, which runs it in a script that we cannot name.
    Input,
}

#[derive(Default)]
pub struct Participants {
    pub all: Vec<Rc<Participant>>,
    /// What could not be evaluated, which may hide more.
    pub failures: Vec<Failure>,
}

impl Participant {
    pub fn runs_in(&self, phase: Phase) -> bool {
        self.runs_on[phase as usize] == Some(true)
    }

    /// Whether it is meant to be run, which an input shows only by its name.
    pub fn is_script(&self) -> bool {
        self.role != Role::Input || self.address.ends_with("script")
    }

    pub fn surely_exists(&self) -> bool {
        self.instance.condition.is_none()
    }

    /// Where a call names a unit: the name if it is written there, and else the verb.
    pub fn name_span(&self, sources: &Sources, call: &Call, name: &Name) -> Span {
        let text = &self.text;
        let is_in_call = text.stretch(name.at.start) == text.stretch(call.at.start)
            || text.is_written_out(&name.at);
        text.span(sources, if is_in_call { &name.at } else { &call.at })
    }

    /// What leads from the template to a call.
    pub fn trail(&self, template: &Template, call: &Call) -> Vec<Label> {
        self.text.trail(template, &self.address, &call.at)
    }
}

impl Template<'_> {
    /// The headers of the blocks that may have sync calls in some build. It evaluates nothing.
    pub fn sync_blocks(&self) -> Vec<Span> {
        let traced = self.slots().iter().filter(|slot| slot.is_traced);
        traced.map(|slot| slot.declaration.block.header).collect()
    }

    /// Where a resource that is no script is given sync calls, as in a file to upload or an
    /// environment variable.
    pub(super) fn sync_text_elsewhere(&self) -> Option<Span> {
        *self.sync.elsewhere.get_or_init(|| trace::elsewhere(self))
    }

    fn slots(&self) -> &[Slot] {
        self.sync.slots.get_or_init(|| trace::slots(self))
    }
}

impl Build<'_> {
    /// The texts that may have sync calls, in the order of their modules and files.
    pub fn participants(&self) -> Participants {
        self.read_slots(|slot| slot.is_traced)
    }

    /// The other texts. They matter only where an unknown part could provide a unit.
    pub(super) fn bystanders(&self) -> Participants {
        self.read_slots(|slot| !slot.is_traced)
    }

    /// Whether an unknown or unread part of a text may make calls. This may need the parser.
    pub fn may_hide_calls(&self, participant: &Participant) -> bool {
        if participant.calls.is_open || participant.hides_encoded_calls {
            return true;
        }
        if !participant.is_unread && !participant.calls.is_abridged {
            return false;
        }

        let Participant { text, is_unread, .. } = participant;
        self.template.is_open(text) || (*is_unread && !self.template.calls_of(text).all.is_empty())
    }

    fn read_slots(&self, is_wanted: impl Fn(&Slot) -> bool) -> Participants {
        let mut found = Participants::default();
        for slot in self.template.slots().iter().filter(|slot| is_wanted(slot)) {
            if let Err(failure) = self.read_slot(slot, &mut found.all) {
                found.failures.push(failure);
            }
        }

        // Without all of them, any finding could be wrong.
        if let Err(failure) = self.charge_comparisons(&found.all) {
            return Participants { all: Vec::new(), failures: vec![failure] };
        }
        Participants { all: passed::without_copies(found.all), ..found }
    }

    /// Each name will be held against every unit that is partly unknown.
    fn charge_comparisons(&self, participants: &[Rc<Participant>]) -> Outcome<()> {
        let Some(first) = participants.first() else { return Ok(()) };

        let mut names = 0;
        let mut vague = 0;
        for Participant { calls, text, .. } in participants.iter().map(Rc::as_ref) {
            names += calls.names();
            vague += calls.all.iter().filter(|call| call.unit.known().is_none()).count();

            let excess = if names > limits::SYNC_NAMES {
                format!("{} unit names", limits::SYNC_NAMES)
            } else if vague > limits::SYNC_VAGUE_NAMES {
                format!("{} partly unknown units", limits::SYNC_VAGUE_NAMES)
            } else {
                continue;
            };
            return Err(Failure::limit(
                text.argument,
                format!("the calls have more than {excess}"),
            ));
        }
        self.evaluator.charge(names * vague / 8, first.text.argument)
    }

    fn read_slot(&self, slot: &Slot, found: &mut Vec<Rc<Participant>>) -> Outcome<()> {
        for module in self.module_instances(slot.node)?.iter() {
            for instance in &self.evaluator.expand(module, &slot.declaration)?.instances {
                // A known hook is evaluated all the same, so that what it reads is explored.
                let texts = self.texts(instance, &slot.argument)?;
                if slot.is_known_hook {
                    continue;
                }
                for text in texts {
                    found.push(Rc::new(self.participant(slot, instance, text)?));
                }
            }
        }
        Ok(())
    }

    fn participant(
        &self,
        slot: &Slot,
        instance: &Rc<Instance>,
        text: ScriptText,
    ) -> Outcome<Participant> {
        let (runtime, runs_on) = self.where_it_runs(slot, instance)?;
        let agent = match &runtime {
            Runtime::Unknown(unknown) if unknown.is_original => {
                Some(unknown.cause.name.as_str().into())
            }
            _ => runtime.address().cloned(),
        };
        let address = match slot.role {
            Role::Script => instance.address.clone(),
            _ => format!("{}.{}", instance.address, slot.argument).into(),
        };

        let encoded = if slot.is_encoded { encoded_mentions(&text) } else { Vec::new() };
        let is_mentioned = text.strings().any(mentions_sync);
        let is_too_long =
            slot.is_encoded && text.strings().any(|it| it.len() > limits::SCRIPT_BYTES);
        let is_read = is_mentioned || is_too_long || !encoded.is_empty();

        let calls = if is_read { self.template.calls_of(&text) } else { Rc::default() };
        self.evaluator.charge((4 + encoded.len() / 8) * calls.names(), text.argument)?;

        let is_any_undecoded =
            encoded.iter().any(|run| !calls.all.iter().any(|call| run.contains(&call.at.start)));
        let may_be_in_hole = slot.is_encoded && text.has_holes() && !is_read;

        Ok(Participant {
            address,
            role: slot.role,
            instance: instance.clone(),
            agent,
            has_runtime: runtime.address().is_some(),
            runs_on,
            assumed: self.template.tree().node(slot.node).provenance.assumed.clone(),
            is_unread: text.has_holes() && !is_read,
            hides_encoded_calls: is_any_undecoded || may_be_in_hole,
            text,
            calls,
        })
    }

    fn where_it_runs(
        &self,
        slot: &Slot,
        instance: &Rc<Instance>,
    ) -> Outcome<(Runtime, [Option<bool>; 2])> {
        let given = || self.evaluator.argument(instance, "agent_id").map(|id| self.runtime(id));
        Ok(match slot.role {
            Role::Script => (given()?, self.script(instance, &slot.declaration)?.runs_on),
            Role::Startup => (Runtime::Known(instance.clone()), [Some(true), Some(false)]),
            Role::Shutdown => (Runtime::Known(instance.clone()), [Some(false), Some(true)]),
            Role::Input => (given()?, [None; 2]),
        })
    }
}
