//! A race as data.

use std::rc::Rc;

use crate::coder::Phase;
use crate::diagnostic::Label;
use crate::effects::{Item, Making, Setup, Timing};
use crate::order::plan::{Form, Plan};
use crate::source::Span;

/// Further evidence for a race is kept only until it has this many labels.
const MOST_LABELS: usize = 4;

/// Some scripts need what others make, and no rule or unit makes them wait.
pub struct Race {
    pub phase: Phase,
    /// By their indexes in the plan.
    pub needers: Vec<usize>,
    pub makers: Vec<usize>,
    /// The two sides by address.
    pub needer: Rc<str>,
    pub maker: Rc<str>,
    pub thing: Thing,
    pub need: Label,
    pub make: Label,
    /// What leads to the two places, and further evidence.
    pub related: Vec<Label>,
    pub assumptions: Vec<String>,
    pub waiting: Waiting,
    /// What the needer does before it comes to the need.
    pub setup: Option<Setup>,
    /// What the maker polls for afterwards, which may come only from the needer.
    pub later_poll: Option<Item>,
    /// The needer's block names the maker's in its `depends_on`.
    pub has_depends_on: bool,
    /// The thing's name is written in the template, so it is the same in every build.
    pub is_spelled_out: bool,
    pub(super) blocks: Blocks,
}

/// What one side needs of the other.
#[derive(Clone, Debug)]
pub enum Thing {
    Item(Item, Making, Timing),
    /// Whatever an output of a module stands for.
    Output,
    /// Whatever the author had in mind with `depends_on`.
    DependsOn,
}

/// What the needer does about it by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    Not,
    Sleeps,
    Polls,
}

/// A place in the user's own files, and the labels that lead to it.
pub struct Evidence {
    pub label: Label,
    pub trail: Vec<Label>,
}

/// The blocks that a rule would name, and the module instance that it would be written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Blocks {
    pub module: usize,
    pub needer: Span,
    pub maker: Span,
}

impl Blocks {
    pub fn between(plan: &Plan, needer: usize, maker: usize) -> Option<Self> {
        let lineage = |script: usize| &plan.modules[plan.scripts[script].module].lineage;
        let depth = lineage(needer).iter().zip(lineage(maker)).take_while(|(a, b)| a == b).count();

        let block = |index: usize| match lineage(index).get(depth) {
            Some(&module) => Some(plan.modules[module].instance.declaration.as_ref()?.block.header),
            // An agent is one block with a script for each phase.
            None if plan.scripts[index].form == Form::Agent => Some(plan.scripts[index].span()),
            None => Some(plan.scripts[index].header()),
        };

        let module = plan.modules[*lineage(needer).get(depth.checked_sub(1)?)?].instance.id;
        Some(Self { module, needer: block(needer)?, maker: block(maker)? })
    }
}

impl Race {
    /// The same for one race in every build, and in every call of its module.
    pub fn key(&self) -> (Span, Span) {
        (self.blocks.needer, self.blocks.maker)
    }

    /// Takes in another race between the same two blocks.
    pub(super) fn absorb(&mut self, other: Self) {
        self.needers.extend(other.needers);
        self.makers.extend(other.makers);
        self.setup = self.setup.max(other.setup);
        self.later_poll = self.later_poll.take().or(other.later_poll);
        self.has_depends_on |= other.has_depends_on;

        let is_new = |label: &Label| {
            [&self.need, &self.make]
                .into_iter()
                .chain(&self.related)
                .all(|known| known.span != label.span)
        };
        let is_shown = self.related.len() < MOST_LABELS && is_new(&other.need);
        match other.thing {
            Thing::Item(..) if is_shown && is_new(&other.make) => {
                self.related.extend([other.need, other.make]);
            }
            _ if is_shown => self.related.push(other.need),
            _ => {}
        }
    }
}
