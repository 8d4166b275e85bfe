//! Views of a plan: its graph, why one script waits for another, what a failure does, and what
//! differs from another revision.

mod build;
pub mod compare;
mod failure;
mod find;
mod omissions;
mod size;
mod stage;
mod suspected;
mod sync;
mod typed;
mod why;

use rustc_hash::{FxHashMap, FxHashSet};

pub use build::Races;
pub use failure::{Fate, Outcome};
pub use find::Named;
pub use omissions::Omission;
pub use stage::Stage;
pub use suspected::Suspected;
pub use why::{Answer, Pairs, Remedy};

pub use crate::coder::{Phase, Requires};
pub use crate::lints::Race;
use crate::order::plan::Plan;
pub use crate::order::plan::{Edge, Form, Means, Obstacle, Script, Step};
use crate::source::Span;

/// The plan of one build, with all that showing it takes.
pub struct Graph {
    pub plan: Plan,
    /// By the script that waits. One that is written in a downloaded module has the span of the
    /// user's call of that module.
    pub edges: Vec<Edge>,
    pub omissions: Vec<Omission>,
    /// Empty unless races were asked for.
    pub races: Vec<Race>,
    pub suspected: Vec<Suspected>,
    /// What kept races from being looked for.
    pub unseen_races: Vec<Omission>,
    /// By script, why it may wait for sync units that we do not see.
    pub unseen_waits: FxHashMap<usize, String>,
    /// The parameters that were read and that no flag has set.
    pub parameters: Vec<String>,
    remote_calls: FxHashSet<Span>,
    /// Every module call and script block, also those that have no instance in this build.
    declared: Vec<Vec<Step>>,
}

impl Graph {
    /// The edges by which a script waits, in any phase.
    pub fn waits_of(&self, script: usize) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.run < script)..];
        &rest[..rest.partition_point(|edge| edge.run == script)]
    }

    /// Whether an edge is written in a downloaded module.
    pub fn is_remote(&self, edge: &Edge) -> bool {
        self.remote_calls.contains(&edge.span)
    }
}
