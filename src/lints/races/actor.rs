//! One side of a race, with all that it makes and needs.

use std::ops::Range;
use std::rc::Rc;

use super::registry::{self, Fact};
use super::surroundings::Surroundings;
use crate::diagnostic::{Gap, Label, words};
use crate::effects::{Item, Making, Needing, path};
use crate::eval::Instance;
use crate::lints::Ordered;
use crate::scripts::ScriptText;
use crate::source::Span;

/// What it costs to copy one deed and look it up, in steps of the plan.
const DEED_STEPS: usize = 8;

/// A script of the user's own, or a whole module whose inside is not theirs to order.
pub struct Actor {
    /// Its address.
    pub name: Rc<str>,
    /// By their indexes in the plan. There is at least one.
    pub scripts: Vec<usize>,
    /// The module instance, if it is one.
    pub call: Option<Rc<Instance>>,
    pub makes: Vec<Deed<Making>>,
    pub needs: Vec<Deed<Needing>>,
    /// Each with the name of its package manager.
    pub locks: Vec<(&'static str, Place)>,
    /// The texts that it runs.
    pub texts: Vec<Rc<ScriptText>>,
}

/// Something that an actor makes or needs.
pub struct Deed<How> {
    pub item: Item,
    pub how: How,
    pub place: Place,
}

/// Where something is done. Finding the span of a command is costly, so it waits until it is shown.
#[derive(Clone)]
pub enum Place {
    Command {
        text: Rc<ScriptText>,
        at: Range<usize>,
        author: Author,
    },
    /// An input of the module, or the call as a whole.
    Call(Span),
}

/// Who wrote a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    User,
    Module,
}

impl Actor {
    pub fn new(name: Rc<str>, call: Option<Rc<Instance>>) -> Self {
        Self {
            name,
            scripts: Vec::new(),
            call,
            makes: Vec::new(),
            needs: Vec::new(),
            locks: Vec::new(),
            texts: Vec::new(),
        }
    }

    /// Adds what a text does. A gap says that some of it was not read.
    pub fn add_text(
        &mut self,
        ordered: &Ordered,
        text: ScriptText,
        author: Author,
        surroundings: &Surroundings,
    ) -> Option<Gap> {
        let text = Rc::new(text);
        let effects = text.effects(ordered.build.template);

        // A spent budget has a gap of its own.
        ordered.plan.charge(DEED_STEPS * (effects.makes.len() + effects.needs.len())).ok()?;

        let place =
            |at: &Range<usize>| Place::Command { text: text.clone(), at: at.clone(), author };
        let resolve = |item| surroundings.resolve(ordered, item);
        for make in &effects.makes {
            self.makes.push(Deed {
                item: resolve(&make.item),
                how: make.how,
                place: place(&make.at),
            });
        }
        for need in &effects.needs {
            self.needs.push(Deed {
                item: resolve(&need.item),
                how: need.how,
                place: place(&need.at),
            });
        }

        // A module mostly installs only what the image lacks, which we cannot know.
        for lock in effects.locks.iter().filter(|lock| lock.is_sure || author == Author::User) {
            self.locks.push((lock.name, place(&lock.at)));
        }

        self.texts.push(text.clone());
        effects.is_cut_short.then(|| unread_text(&self.name, &text))
    }

    /// A label at a place, and those that lead to it. The first is in the user's own files.
    pub fn labels(&self, ordered: &Ordered, place: &Place, message: String) -> (Label, Vec<Label>) {
        let template = ordered.build.template;
        let call = self.call.as_ref().and_then(|call| call.declaration.as_ref());

        match (place, call) {
            (Place::Call(span), _) => (Label::new(*span, message), self.module_calls(ordered)),
            (Place::Command { text, at, author: Author::Module }, Some(call)) => {
                let inside = Label::new(text.span(template.sources(), at), "inside the module");
                (Label::new(call.block.header, message), vec![inside])
            }
            (Place::Command { text, at, .. }, _) => {
                let label = Label::new(text.span(template.sources(), at), message);
                (label, text.trail(template, &self.name, at))
            }
        }
    }

    fn module_calls(&self, ordered: &Ordered) -> Vec<Label> {
        let caller = self.call.as_ref().and_then(|call| call.parent.as_ref());
        caller.map(|caller| ordered.tree.call_labels(caller.node)).unwrap_or_default()
    }

    /// Two unknown conditions may exclude each other.
    pub fn may_exclude(&self, other: &Self, ordered: &Ordered) -> bool {
        let condition = |actor: &Self| {
            let script = &ordered.plan.scripts[actor.scripts[0]];
            actor.call.as_ref().unwrap_or(&script.instance).condition.clone()
        };
        condition(self).zip(condition(other)).is_some_and(|(a, b)| !Rc::ptr_eq(&a, &b))
    }

    /// What a finding about it rests on.
    pub fn assumption(&self, ordered: &Ordered) -> Option<String> {
        let is_opaque = self.scripts.iter().all(|&script| ordered.plan.scripts[script].is_opaque());
        let is_unknown = is_opaque && self.facts().is_empty();
        is_unknown.then(|| format!("that {} has scripts", self.name))
    }

    pub fn facts(&self) -> &'static [Fact] {
        let call = self.call.as_ref().and_then(|call| call.declaration.as_ref());
        call.map_or(&[], |call| registry::facts(call))
    }
}

impl Deed<Making> {
    /// Whether others may count on getting the item here.
    pub fn is_evidence(&self) -> bool {
        match &self.item {
            _ if self.how == Making::Ensures => false,
            Item::Path(made) => !path::is_standard(made),
            Item::Program(_) => true,
        }
    }

    pub fn in_words(&self) -> String {
        let verb = match self.how {
            Making::Clones => "clones into",
            Making::Downloads => "downloads",
            Making::Unpacks => "unpacks",
            Making::Writes => "writes",
            Making::Installs => "installs",
            Making::Ensures => "makes",
        };
        format!("this {verb} {}", quoted(&self.item))
    }
}

impl Deed<Needing> {
    pub fn in_words(&self) -> String {
        let verb = match self.how {
            Needing::Enters => "enters",
            Needing::Uses => "uses",
            Needing::Runs => "runs",
            Needing::Polls | Needing::PollsForever => "polls for",
        };
        format!("this {verb} {}", quoted(&self.item))
    }
}

pub fn quoted(item: &Item) -> String {
    let (Item::Path(name) | Item::Program(name)) = item;
    format!("`{}`", words::clip(name))
}

pub fn unread_text(owner: &str, text: &ScriptText) -> Gap {
    let message = format!("what {owner} does is not checked in full: there is too much to read");
    Gap::new(text.argument, message)
}
