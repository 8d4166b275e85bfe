//! The order of one start as plain data, and the questions that it answers.

mod build;
mod failure;
mod find;
mod remedy;
mod stage;
mod sync;
mod why;

use std::path::PathBuf;
use std::rc::Rc;

pub use failure::{Fate, Outcome};
pub use find::Named;
pub use remedy::{Obstacle, Remedy};
pub use stage::Stage;
pub use why::{Answer, Pairs};

pub use crate::coder::{Phase, Requires};
use crate::source::Span;
use crate::terraform::Key;

/// Scripts and modules refer to each other by index.
#[derive(Default)]
pub struct Graph {
    /// By address, with indexes in the order of their numbers; then the agents' own.
    pub scripts: Vec<Script>,
    /// The template, then the module instances that have scripts, callers first.
    pub modules: Vec<Module>,
    /// By the script that waits.
    pub edges: Vec<Edge>,
    pub gaps: Vec<Gap>,
    /// The parameters that were read and that no flag has set.
    pub parameters: Vec<String>,
    /// Every module call and script block, also those that have no instance in this start.
    declared: Vec<Vec<Step>>,
}

/// One part of an address, such as `module.a["x"]`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub kind: String,
    pub name: String,
    pub key: Key,
}

pub struct Script {
    pub address: Rc<str>,
    /// The last part of the address, and the module that the rest names.
    pub step: Step,
    pub module: usize,
    pub form: Form,
    pub runtime: Option<Rc<str>>,
    /// `run_on_start` and `run_on_stop`, where they are known.
    pub runs_on: [Option<bool>; 2],
    /// Why it may not exist.
    pub doubt: Option<String>,
    /// The release that a floating version is taken to mean.
    pub assumed: Option<String>,
    /// Why it may wait for sync units that we do not see.
    pub unseen_waits: Option<String>,
}

#[derive(PartialEq, Eq)]
pub enum Form {
    Resource,
    /// An agent's own script, which only sync units can order.
    Agent,
    /// Whatever scripts a module has that cannot be seen, and why it cannot.
    Opaque(String),
}

#[derive(Default)]
pub struct Module {
    pub address: Rc<str>,
    /// From the template down to this module, which is the last.
    pub lineage: Vec<usize>,
    pub steps: Vec<Step>,
    /// Its real path, if it is the user's to edit.
    pub folder: Option<PathBuf>,
}

pub struct Edge {
    pub run: usize,
    pub after: usize,
    pub phase: Phase,
    pub wait: Wait,
    /// Why it may not hold, even if both scripts exist.
    pub doubt: Option<Rc<str>>,
    /// The `after` selector or the sync call; for one in a downloaded module, the user's call of that module.
    pub span: Span,
    pub is_remote: bool,
    /// Edges of one rule instance share this number.
    pub source: usize,
    pub is_cyclic: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Wait {
    /// `None` if `requires` is not known.
    Rule(Option<Requires>),
    Sync {
        unit: Rc<str>,
        /// The unit is completed even if its script fails.
        is_trapped: bool,
    },
}

/// Something that may hide scripts or edges.
pub struct Gap {
    pub span: Option<Span>,
    pub reason: String,
}

impl Step {
    /// The address of its block, such as `module.a`.
    pub fn block(&self) -> String {
        format!("{}.{}", self.kind, self.name)
    }
}

impl Script {
    pub fn is_opaque(&self) -> bool {
        matches!(self.form, Form::Opaque(_))
    }

    pub fn may_run_in(&self, phase: Phase) -> bool {
        self.runs_on[phase as usize] != Some(false)
    }

    /// Whether it exists, taking a floating version to mean its newest release.
    pub fn is_sure(&self) -> bool {
        self.doubt.is_none() && !self.is_opaque()
    }
}

impl Graph {
    /// The edges by which a script waits, in any phase.
    pub fn waits_of(&self, script: usize) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.run < script)..];
        &rest[..rest.partition_point(|edge| edge.run == script)]
    }

    /// The parts of a script's address.
    fn path(&self, script: usize) -> impl Iterator<Item = &Step> {
        let script = &self.scripts[script];
        self.modules[script.module].steps.iter().chain([&script.step])
    }
}
