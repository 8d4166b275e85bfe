//! Rules that hold for values that we cannot try, and so need no note.
//!
//! A block whose `count` is unknown has one instance that stands for all. If a rule has no fault
//! with that instance, and takes no part in a cycle or a conflict of blocks, no number of instances
//! gives it one. To ask the same of a parameter's untried values, it is made unknown, and each test
//! on it, or on the workspace's owner, is tried both ways.

use std::rc::Rc;

use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::whole::resolve_all;
use crate::coder::{Build, Reason, Requires, Site};
use crate::diagnostic::{BuildKind, Diagnostic, Gap, When};
use crate::explore::{Effort, Explored, Explorer, Trial};
use crate::order::{self, Link, Member, Resolved};
use crate::source::Span;
use crate::terraform::NodeId;

/// What needs no note, of one site.
pub(super) struct Settled {
    /// The subjects of gaps.
    pub counts: FxHashSet<Span>,
    /// It holds for the values of parameters that were not tried, and for every workspace and owner.
    pub has_all_values: bool,
    /// If it does not: the message of a fault that some of those may bring.
    pub suspected: Option<String>,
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
    let mut source = 0;
    for (index, (site, all)) in sites.iter().zip(explored).enumerate() {
        // A rule can leave its data source without any, which is a fault of that earlier site.
        if site.block().is_none() {
            source = index;
        }
        let both = [(site, all), (&sites[source], &explored[source])];
        let mut suspected = None;
        let trials = for_any_values(explorer, both, &mut suspected);
        let own = Settled { counts: open_counts(all), has_all_values: trials.is_some(), suspected };
        general.extend(trials.into_iter().flatten());
        if own.has_all_values || !own.counts.is_empty() || own.suspected.is_some() {
            settled.insert((site.node, site.header()), own);
        }
    }

    if !settled.is_empty() {
        if explored.iter().any(|all| explorer.wants_prebuilds(all)) {
            let prebuilds = explorer.prebuilds().take_while(|_| !explorer.is_spent());
            general.extend(
                prebuilds.flat_map(|when| resolve_all(explorer, sites, &when)).map(Rc::new),
            );
        }
        let trials = explored.iter().flat_map(|all| &all.trials).chain(&general);
        let links: Vec<&Link> =
            trials.flat_map(|trial| &trial.answer.links).map(Rc::as_ref).collect();
        for rule in in_cycles(&links, &FxHashSet::default()).into_iter().chain(in_conflicts(&links))
        {
            settled.remove(&rule);
        }
        for rule in unknown_between_calls(explorer, sites, explored, &links) {
            settled.remove(&rule);
        }
    }
    settled
}

/// The rules that may close a deadlock with units. The check of those cannot follow a rule that is
/// unknown in a real start.
fn unknown_between_calls(
    explorer: &Explorer,
    sites: &[Site],
    explored: &[Explored<Resolved>],
    links: &[&Link],
) -> Vec<Block> {
    let with_calls: FxHashSet<Span> =
        explorer.scripts.sync_blocks(explorer.template).into_iter().collect();
    if with_calls.is_empty() {
        return Vec::new();
    }

    let is_unknown = |all: &Explored<Resolved>| {
        let mut trials = all.trials.iter().filter(|trial| !explorer.is_provisional(trial));
        trials.any(|trial| !trial.answer.found.gaps.is_empty())
    };
    let between: FxHashSet<Block> = in_cycles(links, &with_calls).into_iter().collect();
    let unknown = sites.iter().zip(explored).filter(|(_, all)| is_unknown(all));
    unknown
        .map(|(site, _)| (site.node, site.header()))
        .filter(|rule| between.contains(rule))
        .collect()
}

/// The gaps that every trial which has them can do without.
fn open_counts(all: &Explored<Resolved>) -> FxHashSet<Span> {
    let answers = || all.trials.iter().map(|trial| &trial.answer);
    let mut counts: FxHashSet<Span> =
        answers().flat_map(|answer| &answer.open_counts).copied().collect();
    if !counts.is_empty() {
        for gap in answers().flat_map(other_gaps) {
            counts.remove(&gap.subject.unwrap_or(gap.span));
        }
    }
    counts
}

fn other_gaps(resolved: &Resolved) -> impl Iterator<Item = &Gap> {
    let open: FxHashSet<&Span> = resolved.open_counts.iter().collect();
    resolved.found.gaps.iter().filter(move |gap| !open.contains(&gap.subject.unwrap_or(gap.span)))
}

/// The supposed builds of a site and its data source, if the site has something that they could
/// settle, and they show nothing that is not reported already.
fn for_any_values(
    explorer: &Explorer,
    both @ [(site, all), (source, _)]: [(&Site, &Explored<Resolved>); 2],
    suspected: &mut Option<String>,
) -> Option<Vec<Rc<Trial<Resolved>>>> {
    let mut gaps = all.trials.iter().flat_map(|trial| other_gaps(&trial.answer));
    let reads_the_owner = gaps.any(|gap| gap.remedy.is_none());
    let has_untried = all.untried_parameters().next().is_some();
    // The one list that stands in for computed keys would not meet the owner's tests at each length.
    let has_keys = all.untried_parameters().any(|untried| untried.reason == Reason::Keys);
    if !explorer.explores || !(has_untried || reads_the_owner) || (has_keys && reads_the_owner) {
        return None;
    }

    let trials = both.iter().flat_map(|(_, explored)| &explored.trials);
    let faults =
        trials.filter(|trial| trial.is_a_users()).flat_map(|trial| &trial.answer.found.faults);
    let key = |fault: &Diagnostic| (fault.identity(), fault.severity);
    let reported: FxHashSet<_> = faults.map(key).collect();

    let mut settle_build = |when: When| {
        let question = |build: &Build| {
            let resolve = |site| match when.build {
                BuildKind::Stop => {
                    let found = order::provider_findings(build, site, false);
                    Resolved { found, ..Resolved::default() }
                }
                _ => order::resolve(build, site),
            };
            let mut resolved = resolve(site);
            resolved.found.append(resolve(source).found);
            resolved
        };
        let general = explorer.suppose(when.clone(), all, Effort::Exhaustive, question)?;

        let trials = general.trials.iter().filter(|trial| !explorer.is_provisional(trial));
        let mut faults = trials.clone().flat_map(|trial| &trial.answer.found.faults);
        let new = faults.find(|fault| !reported.contains(&key(fault)));
        *suspected = new.map(|fault| fault.message.clone());

        let has_gap = trials.flat_map(|trial| other_gaps(&trial.answer)).next().is_some();
        (suspected.is_none() && !has_gap).then_some(general)
    };

    let starts = settle_build(explorer.base_when.clone())?;
    let mut others = Vec::new();
    if explorer.wants_stop(&starts) {
        others.push(When { build: BuildKind::Stop, ..When::default() });
    }
    if explorer.wants_prebuilds(&starts) {
        others.extend(explorer.prebuilds());
    }
    let mut trials = starts.trials;
    for when in others {
        trials.extend(settle_build(when)?.trials);
    }
    Some(trials)
}

fn block_of(member: &Member) -> Block {
    (member.script.instance.node, member.script.header)
}

/// The rules by which blocks wait for each other, if all the links exist together. The blocks with
/// the headers `with_calls` may all wait for each other, so they count as one.
fn in_cycles(links: &[&Link], with_calls: &FxHashSet<Span>) -> Vec<Block> {
    let mut blocks = IndexSet::new();
    let mut edges = FxHashSet::default();
    let mut first_with_calls = None;
    let mut number = |block: Block| {
        let has_calls = with_calls.contains(&block.1);
        let block = if has_calls { *first_with_calls.get_or_insert(block) } else { block };
        blocks.insert_full(block).0 as u32
    };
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
