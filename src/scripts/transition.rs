//! The ways to a script that go through a build or a template. They go once nothing uses them.

use std::rc::Rc;

use super::sync::{Participant, Participants, Unseen};
use super::{Inventory, ScriptText};
use crate::coder::{Build, Template};
use crate::effects::Effects;
use crate::eval::{Instance, Outcome};
use crate::shell;
use crate::source::Span;

impl<'b> From<&'b Build<'b>> for Inventory<'b> {
    fn from(build: &'b Build<'b>) -> Self {
        build.template.scripts.inventory(build)
    }
}

impl<'b> From<&'b Rc<Build<'b>>> for Inventory<'b> {
    fn from(build: &'b Rc<Build<'b>>) -> Self {
        build.template.scripts.inventory(build)
    }
}

impl Build<'_> {
    pub fn texts(&self, instance: &Rc<Instance>, argument: &str) -> Outcome<Vec<ScriptText>> {
        self.template.scripts.inventory(self).texts(instance, argument)
    }

    pub fn participants(&self) -> Participants {
        self.template.scripts.inventory(self).participants()
    }

    pub fn unseen(&self, participants: &[Rc<Participant>]) -> Unseen {
        self.template.scripts.inventory(self).unseen(participants)
    }

    pub fn may_hide_calls(&self, participant: &Participant) -> bool {
        participant.may_hide_calls()
    }
}

impl Template<'_> {
    pub fn sync_blocks(&self) -> Vec<Span> {
        self.scripts.sync_blocks(self)
    }

    pub fn is_open(&self, text: &ScriptText) -> bool {
        text.shell.calls().is_open
    }

    pub fn has_seen_a_want(&self) -> bool {
        self.scripts.has_seen_a_want()
    }
}

impl ScriptText {
    pub fn read(&self, _: &Template) -> Rc<shell::Script> {
        self.shell.script().clone()
    }

    pub fn read_whole(&self, _: &Template) -> Rc<shell::Script> {
        self.shell.script().clone()
    }

    pub fn effects(&self, _: &Template) -> Rc<Effects> {
        self.shell.effects().clone()
    }

    pub fn source(&self) -> shell::Source {
        self.shell.source()
    }
}
