//! The script texts of one start, each with its calls and with where it runs.

use std::rc::Rc;
use std::sync::Arc;

use super::mention::mentions_sync;
use super::trace::{
    Slot, {self},
};
use super::{Calls, passed, shell};
use crate::coder::{Build, Phase, Runtime, Template};
use crate::eval::{Cause, Failure, Instance, Kind, Outcome, Text, Value};
use crate::limits;
use crate::source::Span;

/// A text that may take part in the units of an agent.
pub struct Participant {
    /// A script's address; for the other roles, the block's address and the argument's name.
    pub address: Rc<str>,
    pub role: Role,
    /// The script, the agent or the module call.
    pub instance: Rc<Instance>,
    /// What has the units: a runtime's address or, in a module that is checked alone, the value that stands for one.
    pub agent: Option<Rc<str>>,
    /// `agent` is a runtime of this template, so we see all that runs on it.
    pub has_runtime: bool,
    /// Whether it runs on start and on stop, where that is known.
    pub runs_on: [Option<bool>; 2],
    /// The release that a floating version is taken to mean.
    pub assumed: Option<Arc<str>>,
    /// The value of the argument that has the text.
    pub argument: Span,
    pub calls: Rc<Calls>,
    pub(super) text: Rc<Text>,
    pub(super) origin: Option<Span>,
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

    /// It has unknown parts and does not mention sync, so `calls` leaves it out. See `Build::may_hide_calls`.
    pub(super) fn is_unread(&self) -> bool {
        !self.text.holes.is_empty() && !mentions_sync(&self.text.string)
    }

    pub fn surely_exists(&self) -> bool {
        self.instance.condition.is_none()
    }
}

impl Template<'_> {
    /// The headers of the blocks that may have sync calls in some start. It evaluates nothing.
    pub fn sync_blocks(&self) -> Vec<Span> {
        self.slots()
            .iter()
            .filter(|slot| slot.is_traced)
            .map(|slot| slot.declaration.block.header)
            .collect()
    }

    /// Whether a resource that is no script is given sync calls, as in a file to upload or an environment variable.
    pub fn has_sync_text_elsewhere(&self) -> bool {
        *self.sync.is_elsewhere.get_or_init(|| trace::is_elsewhere(self))
    }

    fn slots(&self) -> &[Slot] {
        self.sync.slots.get_or_init(|| trace::slots(self))
    }
}

impl Build<'_> {
    /// The texts that may have sync calls, in the order of their modules and files.
    pub fn participants(&self) -> Participants {
        self.read_slots(true)
    }

    /// The other texts. They matter only where an unknown part could provide a unit.
    pub fn bystanders(&self) -> Participants {
        self.read_slots(false)
    }

    /// Whether an unknown or unread part of a text may make calls. This is seldom asked, and may need the parser.
    pub fn may_hide_calls(&self, participant: &Participant) -> bool {
        let has_room = || {
            let calls =
                self.template.sync.readings.of_script(&shell::source(&participant.text, &[]));
            calls.is_open || !calls.all.is_empty()
        };
        participant.calls.is_open || (participant.is_unread() && has_room())
    }

    fn read_slots(&self, is_traced: bool) -> Participants {
        let mut found = Participants::default();
        for slot in self.template.slots().iter().filter(|slot| slot.is_traced == is_traced) {
            if let Err(failure) = self.read_slot(slot, &mut found.all) {
                found.failures.push(failure);
            }
        }
        if let Err(failure) = self.afford(&found.all) {
            // Without all of them, any finding could be wrong.
            return Participants { all: Vec::new(), failures: vec![failure] };
        }
        found.all = passed::without_copies(found.all);
        found
    }

    /// Pays for comparing the texts' names, each of which is held against every unit that is partly unknown.
    fn afford(&self, texts: &[Rc<Participant>]) -> Outcome<()> {
        let (mut names, mut vague) = (0, 0);
        for text in texts {
            names += text.calls.names();
            vague += text.calls.all.iter().filter(|call| call.unit.known().is_none()).count();
            for (count, most, what) in [
                (names, limits::SYNC_NAMES, "unit names"),
                (vague, limits::SYNC_VAGUE_NAMES, "partly unknown units"),
            ] {
                if count > most {
                    return Err(Failure::limit(
                        text.argument,
                        format!("the calls have more than {most} {what}"),
                    ));
                }
            }
        }
        texts
            .first()
            .map_or(Ok(()), |first| self.evaluator.charge(names * vague / 8, first.argument))
    }

    fn read_slot(&self, slot: &Slot, found: &mut Vec<Rc<Participant>>) -> Outcome<()> {
        for module in self.module_instances(slot.node)?.iter() {
            for instance in &self.evaluator.expand(module, &slot.declaration)?.instances {
                let value = match self.evaluator.argument(instance, &slot.argument) {
                    Err(failure) if failure.is_limit() => return Err(failure),
                    outcome => outcome.unwrap_or_else(|_| Cause::reported().into()),
                };
                for text in passed::texts(&value) {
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
        value: &Value,
    ) -> Outcome<Participant> {
        let argument = slot
            .declaration
            .value(&slot.argument)
            .map_or(slot.declaration.block.header, |expr| expr.span);
        let (runtime, runs_on) = match slot.role {
            Role::Script => {
                let runs_on = self.script(instance, &slot.declaration)?.runs_on;
                (self.runtime(self.evaluator.argument(instance, "agent_id")?), runs_on)
            }
            Role::Startup => (Runtime::Known(instance.clone()), [Some(true), Some(false)]),
            Role::Shutdown => (Runtime::Known(instance.clone()), [Some(false), Some(true)]),
            Role::Input => {
                (self.runtime(self.evaluator.argument(instance, "agent_id")?), [None; 2])
            }
        };
        let (text, calls) = match &value.kind {
            Kind::String(text) | Kind::Partial(text, _) => {
                self.evaluator.charge(1 + text.size() / 32, argument)?;
                let calls = self.calls(slot, value, text);
                self.evaluator.charge(4 * calls.names(), argument)?;
                (text.clone(), calls)
            }
            _ => (Rc::default(), Rc::new(Calls { is_open: true, ..Calls::default() })),
        };
        Ok(Participant {
            address: match slot.role {
                Role::Script => instance.address.clone(),
                _ => format!("{}.{}", instance.address, slot.argument).into(),
            },
            role: slot.role,
            instance: instance.clone(),
            agent: match &runtime {
                Runtime::Unknown(unknown) if unknown.is_original => {
                    Some(unknown.cause.name.as_str().into())
                }
                _ => runtime.address().cloned(),
            },
            has_runtime: runtime.address().is_some(),
            runs_on,
            assumed: self.template.tree().node(slot.node).provenance.assumed.clone(),
            argument,
            calls,
            text,
            origin: value.origin,
        })
    }

    fn calls(&self, slot: &Slot, value: &Value, text: &Text) -> Rc<Calls> {
        let readings = &self.template.sync.readings;
        let secrets = || super::place::secret_stretches(self.template.sources(), value, text);
        let is_worth_reading = mentions_sync(&text.string)
            || (slot.is_encoded && text.string.len() > limits::SCRIPT_BYTES);
        let plain = if is_worth_reading {
            readings.of_script(&shell::source(text, &secrets()))
        } else {
            Rc::default()
        };
        if slot.is_encoded {
            Rc::new(readings.with_encoded(&plain, text, !secrets().is_empty()))
        } else {
            plain
        }
    }
}
