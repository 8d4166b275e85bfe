//! The scripts of one build that may have sync calls, each with those calls.

use std::ops::{Deref, Range};
use std::rc::Rc;

use super::trace::{Traced, TracedSlot};
use super::{Call, Calls, Name, encoded_mentions, passed};
use crate::coder::Template;
use crate::diagnostic::Label;
use crate::eval::{Failure, Outcome};
use crate::limits;
use crate::scripts::{Form, Inventory, Library, Script, ScriptText, is_hook};
use crate::source::{Sources, Span};

/// A script whose text has been evaluated and searched for calls. It may also be an input of a
/// module that is no hook, since the module may put that into a script.
pub struct Participant {
    pub script: Rc<Script>,
    pub text: ScriptText,
    pub calls: Rc<Calls>,
    /// Text that mentions sync may reach it as Base64.
    is_encoded: bool,
}

#[derive(Default)]
pub struct Participants {
    pub all: Vec<Rc<Participant>>,
    /// What could not be evaluated, which may hide more.
    pub failures: Vec<Failure>,
}

impl Deref for Participant {
    type Target = Script;

    fn deref(&self) -> &Script {
        &self.script
    }
}

impl Participant {
    /// Whether it is meant to be run.
    pub fn is_script(&self) -> bool {
        self.form != Form::Hook || is_hook(&self.argument)
    }

    /// Whether a part of it that is unknown, or not understood, may make calls.
    pub fn may_hide_calls(&self) -> bool {
        if self.calls.is_open || !self.is_encoded {
            return self.calls.is_open;
        }

        // Base64 hides its calls unless we have seen the script decode it.
        let calls = &self.calls.all;
        let is_decoded = |run: &Range<usize>| calls.iter().any(|call| run.contains(&call.at.start));
        (calls.is_empty() && self.text.has_holes())
            || !encoded_mentions(&self.text).iter().all(is_decoded)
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

impl Library {
    /// The headers of the blocks that may have sync calls in some build. It evaluates nothing.
    pub fn sync_blocks(&self, template: &Template) -> Vec<Span> {
        let slots = self.traced(template).slots.iter().filter(|traced| traced.mentions_sync);
        slots.map(|traced| traced.slot.declaration.block.header).collect()
    }

    pub(super) fn traced(&self, template: &Template) -> &Traced {
        self.traced.get_or_init(|| Traced::of(template))
    }
}

impl Inventory<'_> {
    /// The texts that may have sync calls, in the order of their modules and files.
    pub fn participants(self) -> Participants {
        self.search(true)
    }

    /// The texts that text about sync can reach by references, or else the others.
    pub(super) fn search(self, mentions_sync: bool) -> Participants {
        let mut found = Participants::default();
        let slots = &self.library.traced(self.build.template).slots;
        for slot in slots.iter().filter(|slot| slot.mentions_sync == mentions_sync) {
            if let Err(failure) = self.search_slot(slot, &mut found.all) {
                found.failures.push(failure);
            }
        }

        // Without all of them, any finding could be wrong.
        if let Err(failure) = self.charge_comparisons(&found.all) {
            return Participants { all: Vec::new(), failures: vec![failure] };
        }
        Participants { all: passed::without_copies(found.all), ..found }
    }

    fn search_slot(self, traced: &TracedSlot, found: &mut Vec<Rc<Participant>>) -> Outcome<()> {
        for script in self.scripts_at(&traced.slot)? {
            // A known hook is read as part of the script that runs it. It is evaluated all the
            // same, so that what it reads is explored.
            let is_known_hook = script.is_known_hook(self.build.template.tree());
            let texts = script.texts(self.build)?;
            for text in texts.into_iter().filter(|_| !is_known_hook) {
                let calls = text.shell.calls().clone();
                self.build.evaluator.charge(4 * calls.names(), text.argument)?;

                let (script, is_encoded) = (script.clone(), traced.is_encoded);
                found.push(Rc::new(Participant { script, text, calls, is_encoded }));
            }
        }
        Ok(())
    }

    /// Each name will be held against every unit that is partly unknown.
    fn charge_comparisons(self, participants: &[Rc<Participant>]) -> Outcome<()> {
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
            let message = format!("the calls have more than {excess}");
            return Err(Failure::limit(text.argument, message));
        }
        self.build.evaluator.charge(names * vague / 8, first.text.argument)
    }
}
