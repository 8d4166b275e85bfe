//! Views of a plan: its graph, why a script waits, what a failure does, where a recorded start spent
//! its time, and what differs from another revision.

mod address;
mod build;
pub mod compare;
mod failure;
mod find;
mod gaps;
mod prerequisites;
mod size;
mod stage;
mod suspected;
mod sync;
pub mod timeline;
mod typed;
mod why;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use build::{Races, graph, only_template};
pub use failure::{Fate, Outcome};
pub use find::Named;
pub use prerequisites::Prerequisites;
pub use stage::{Item, Stage, Wait};
pub use suspected::Suspected;
pub use why::{Answer, Pairs};

pub use crate::coder::{Phase, Requires};
use crate::diagnostic::Gap;
use crate::effects::{self, Making, Needing};
use crate::order::plan::Plan;
pub use crate::order::plan::{Edge, Form, Means, Obstacle, Script, Step};
pub use crate::races::Race;
use crate::source::Span;

/// The plan of one build, with all that showing it takes.
pub struct Graph {
    pub plan: Plan,
    /// One for each script of the plan.
    pub facts: Vec<Facts>,
    /// By the script that waits. One that is written in a downloaded module has the span of the
    /// user's call of that module.
    pub edges: Vec<Edge>,
    /// What may hide scripts or edges.
    pub gaps: Vec<Gap>,
    /// Empty unless races were asked for.
    pub races: Vec<Race>,
    pub suspected: Vec<Suspected>,
    /// What kept races from being looked for.
    pub race_gaps: Vec<Gap>,
    /// By script, why it may wait for sync units that we do not see.
    pub unseen_waits: FxHashMap<usize, String>,
    /// The parameters that were read, each with its value unless that is unknown or secret.
    pub values: BTreeMap<String, Option<String>>,
    /// Those of them that no flag has set.
    pub parameters: Vec<String>,
    /// The folder's name, if it is a module and no template.
    pub lone_module: Option<String>,
    /// Otherwise a downloaded module is shown as one item, and a rule's wait for a module as one wait.
    pub shows_inside: bool,
    remote_calls: FxHashSet<Span>,
    /// For each link, how many module calls lie between the template and its rule.
    link_depths: Vec<usize>,
    /// Every module call and script block, also those that have no instance in this build.
    declared: Vec<Vec<Step>>,
}

/// What is shown of a script beside its order. `None` is not known.
pub struct Facts {
    pub display_name: Option<String>,
    /// In seconds, where 0 means that it has none.
    pub timeout: Option<u64>,
    pub blocks_login: Option<bool>,
    /// It blocks in `coder exp sync start` when the workspace starts.
    pub waits_for_a_unit: bool,
    /// Where the user wrote it, or called the downloaded module that has it.
    pub span: Span,
    /// Both are empty unless races were asked for.
    pub makes: Vec<(effects::Item, Making, Span)>,
    pub needs: Vec<(effects::Item, Needing, Span)>,
}

/// One end of a wait, as a rule names it. Each is an index into the plan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Script(usize),
    Module(usize),
}

impl Graph {
    /// What may hide scripts, edges or races.
    pub fn all_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().chain(&self.race_gaps)
    }

    /// The edges by which a script waits, in any phase.
    pub fn waits_of(&self, script: usize) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.run < script)..];
        &rest[..rest.partition_point(|edge| edge.run == script)]
    }

    /// The edges by which a rule holds a start script back until another has ended.
    pub fn start_rules_of(&self, script: usize) -> impl Iterator<Item = &Edge> {
        self.waits_of(script).iter().filter(|edge| {
            edge.phase == Phase::Start
                && matches!(edge.means, Means::Rule(requires) if requires != Some(Requires::Start))
        })
    }

    /// The side that waits and the one that is waited for. A script that lies deeper than the rule
    /// can only have been selected with its whole module.
    pub fn sides(&self, edge: &Edge) -> [Side; 2] {
        [edge.run, edge.after].map(|script| {
            let lineage = &self.plan.modules[self.plan.scripts[script].module].lineage;
            let module = edge.link.and_then(|link| lineage.get(self.link_depths[link] + 1));
            module.map_or(Side::Script(script), |&module| Side::Module(module))
        })
    }

    pub fn address(&self, side: Side) -> &str {
        match side {
            Side::Script(script) => &self.plan.scripts[script].address,
            Side::Module(module) => &self.plan.modules[module].address,
        }
    }

    pub fn blocks_login(&self, script: usize) -> bool {
        self.facts[script].blocks_login == Some(true)
    }

    /// It is known only if races were asked for.
    pub fn polls(&self, script: usize) -> bool {
        self.facts[script].needs.iter().any(|(_, how, _)| how.is_poll())
    }

    /// Whether an edge is written in a downloaded module.
    pub fn is_remote(&self, edge: &Edge) -> bool {
        self.remote_calls.contains(&edge.span)
    }
}
