//! Rules that hold for any number of instances, and so need no note where that number is open.
//!
//! A block whose `count` is unknown has one instance that stands for all. If a rule has no fault
//! with that instance, and takes no part in a cycle or a conflict of blocks, no number of instances
//! gives it one. A parameter with untried values is made unknown to ask the same of it.

use std::rc::Rc;

use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::coder::{Build, Requires, Site};
use crate::explore::{Explored, Explorer, Trial};
use crate::order::{self, Link, Member, Resolved};
use crate::source::Span;
use crate::terraform::NodeId;

/// What needs no note, of one site.
#[derive(Default)]
pub(super) struct Settled {
    /// The subjects of gaps.
    pub counts: FxHashSet<Span>,
    /// The values of parameters that were not tried.
    pub has_all_values: bool,
}

/// A rule or a script as it is written, in one module call.
type Block = (NodeId, Span);

/// For each site that has something which needs no note.
pub(super) fn settle(
    explorer: &Explorer,
    sites: &[Site],
    explored: &[Explored<Resolved>],
) -> FxHashMap<Block, Settled> {
    let mut settled = FxHashMap::default();
    let mut general = Vec::new();
    for (site, all) in sites.iter().zip(explored) {
        let trials = for_any_values(explorer, site, all);
        let own = Settled { counts: open_counts(all), has_all_values: trials.is_some() };
        general.extend(trials.into_iter().flatten());
        if own.has_all_values || !own.counts.is_empty() {
            settled.insert((site.node, site.header()), own);
        }
    }

    if !settled.is_empty() {
        let trials = explored.iter().flat_map(|all| &all.trials).chain(&general);
        let links: Vec<&Link> =
            trials.flat_map(|trial| &trial.answer.links).map(Rc::as_ref).collect();
        for rule in in_cycles(&links).into_iter().chain(in_conflicts(&links)) {
            settled.remove(&rule);
        }
    }
    settled
}

/// The gaps that every trial which has them can do without.
fn open_counts(all: &Explored<Resolved>) -> FxHashSet<Span> {
    let answers = || all.trials.iter().map(|trial| &trial.answer);
    let mut counts: FxHashSet<Span> =
        answers().flat_map(|answer| &answer.open_counts).copied().collect();
    if !counts.is_empty() {
        for subject in answers().flat_map(other_gaps) {
            counts.remove(&subject);
        }
    }
    counts
}

fn other_gaps(resolved: &Resolved) -> impl Iterator<Item = Span> {
    let open: FxHashSet<&Span> = resolved.open_counts.iter().collect();
    let subjects = resolved.found.gaps.iter().map(|gap| gap.subject.unwrap_or(gap.span));
    subjects.filter(move |subject| !open.contains(subject))
}

/// The trials with each doubted parameter unknown, if the rule by itself holds in all of them.
fn for_any_values(
    explorer: &Explorer,
    site: &Site,
    all: &Explored<Resolved>,
) -> Option<Vec<Rc<Trial<Resolved>>>> {
    let doubted =
        || all.doubts.iter().map(|doubt| &doubt.input).filter(|input| input.is_parameter());
    if site.block().is_none()
        || doubted().next().is_none()
        || doubted().any(|input| explorer.template.may_overflow(input))
    {
        return None;
    }

    let mut when = explorer.base_when.clone();
    doubted().for_each(|input| input.forget_in(&mut when));
    let question = |build: &Build| order::resolve(build, site);
    let general = explorer.explore(Rc::new(explorer.ask(when.clone(), question)), question);

    let holds = |trial: &Rc<Trial<Resolved>>| {
        let resolved = &trial.answer;
        resolved.found.faults.is_empty() && other_gaps(resolved).next().is_none()
    };
    let mut doubts = general.doubts.iter().filter(|doubt| doubt.input.is_parameter());
    let is_complete =
        general.cut_after.is_none() && doubts.all(|doubt| doubt.input.chosen_in(&when).is_some());
    (is_complete && general.trials.iter().all(holds)).then_some(general.trials)
}

fn block_of(member: &Member) -> Block {
    (member.script.instance.node, member.script.header)
}

/// The rules by which blocks wait for each other, if all the links exist together.
fn in_cycles(links: &[&Link]) -> Vec<Block> {
    let mut blocks = IndexSet::new();
    let mut edges = FxHashSet::default();
    let mut number = |block: Block| blocks.insert_full(block).0 as u32;
    for link in links {
        let rule = number((link.node, link.header));
        edges.extend(link.run.iter().map(|member| (number(block_of(member)), rule)));
        edges.extend(link.after.iter().map(|member| (rule, number(block_of(member)))));
    }

    let components = tarjan_scc(&DiGraph::<(), ()>::from_edges(edges));
    let cyclic = components.into_iter().filter(|component| component.len() > 1).flatten();
    cyclic.map(|block| blocks[block.index()]).collect()
}

/// The rules of which each side has a block that is also on that side with another `requires`.
fn in_conflicts(links: &[&Link]) -> Vec<Block> {
    let sides = |link: &'_ Link| {
        [&link.run, &link.after].map(|side| side.iter().map(block_of).collect::<Vec<_>>())
    };

    let mut requirements: [FxHashMap<Block, FxHashSet<Option<Requires>>>; 2] = Default::default();
    for link in links {
        for (known, side) in requirements.iter_mut().zip(sides(link)) {
            for block in side {
                known.entry(block).or_default().insert(link.requires);
            }
        }
    }

    let is_contested = |link: &&&Link| {
        let mut sides = requirements.iter().zip(sides(link));
        sides.all(|(known, side)| side.iter().any(|block| known[block].len() > 1))
    };
    links.iter().filter(is_contested).map(|link| (link.node, link.header)).collect()
}
