//! Scripts that rules make wait for each other.
//!
//! This looks at the moments of links alone, and not at a whole plan, because exploration also lays
//! the links of several builds over each other to see which rules could meet in a cycle.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::link::on_evidence;
use super::plan::moments::{Moment, Moments, Reason};
use super::{Link, Member};
use crate::coder::{Phase, Standing};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::eval::Condition;
use crate::source::Span;
use crate::terraform::Tree;

/// A longer cycle is shortened in the message. Its labels still show every edge.
const NAMED_SCRIPTS: usize = 20;
/// How many unknown conditions in one group are each tried as the one that holds.
const TRIED_CONDITIONS: usize = 16;

/// A strongly connected component: rules whose scripts all wait for each other, directly or not.
pub struct Component {
    pub finding: Diagnostic,
    /// The headers of all its rules, not only those of the cycle that the finding shows.
    pub rules: Vec<Span>,
}

/// Groups of links, by index, that would make cycles if they all existed together, counting no
/// script that is less sure than `standing`.
pub fn cyclic_groups(links: &[&Link], standing: Standing) -> Vec<Vec<usize>> {
    let components = moments_of(links).deadlocks(|reason| is_as_sure(links, reason, standing));
    components.iter().map(links_in).collect()
}

/// The components among the links of one build.
pub fn cycles(tree: &Tree, links: &[&Link]) -> Vec<Component> {
    let groups = moments_of(links).deadlocks(|_| true);
    let components = groups.iter().flat_map(|group| surest_components(links, group));
    components.filter_map(|component| describe(tree, links, &component)).collect()
}

/// The `cycle` of scripts as one line, which ends where it began.
pub fn in_a_ring(cycle: &[&str]) -> String {
    let mut names: Vec<String> =
        cycle.iter().take(NAMED_SCRIPTS).map(|&name| name.into()).collect();
    if cycle.len() > NAMED_SCRIPTS {
        names.push(format!("{} more", cycle.len() - NAMED_SCRIPTS));
    }
    names.extend(names.first().cloned());
    names.join(" → ")
}

/// Scripts are told apart by address, which is the same in every build.
fn moments_of(links: &[&Link]) -> Moments {
    let mut scripts: FxHashMap<(Phase, &str), usize> = FxHashMap::default();
    let mut moments = Moments::default();

    for (index, link) in links.iter().enumerate() {
        moments.add_link(index, link, |member| {
            let next = scripts.len();
            *scripts.entry((link.phase, member.script.address())).or_insert(next)
        });
    }
    moments
}

/// The link and the script that an edge of the moments stands for.
fn part<'l>(links: &[&'l Link], reason: Reason) -> Option<(&'l Link, &'l Member)> {
    match reason {
        Reason::Held { link, member } => Some((links[link], &links[link].run[member])),
        Reason::Awaited { link, member } => Some((links[link], &links[link].after[member])),
        _ => None,
    }
}

fn is_as_sure(links: &[&Link], reason: Reason, standing: Standing) -> bool {
    part(links, reason).is_none_or(|(link, member)| link.standing(member) <= standing)
}

fn conditions<'l>(links: &[&'l Link], reason: Reason) -> impl Iterator<Item = &'l Rc<Condition>> {
    let parts = part(links, reason).into_iter();
    parts.flat_map(|(link, member)| link.condition.iter().chain(&member.script.instance.condition))
}

fn links_in(component: &Moments) -> Vec<usize> {
    let mut indexes = Vec::new();
    for reason in component.reasons() {
        if let Reason::Held { link, .. } = reason
            && indexes.last() != Some(&link)
        {
            indexes.push(link);
        }
    }
    indexes
}

/// The components inside a group that need the least to be taken on trust.
fn surest_components(links: &[&Link], group: &Moments) -> Vec<Moments> {
    for standing in [Standing::Proven, Standing::Assumed] {
        let components = group.deadlocks(|reason| is_as_sure(links, reason, standing));
        if !components.is_empty() {
            return components;
        }
    }

    // Two conditions may exclude each other, so a cycle may rest on one at most.
    let mut tried: Vec<&Rc<Condition>> = Vec::new();
    for condition in group.reasons().flat_map(|reason| conditions(links, reason)) {
        if tried.len() == TRIED_CONDITIONS {
            break;
        }
        if tried.iter().any(|known| Rc::ptr_eq(known, condition)) {
            continue;
        }
        tried.push(condition);

        let components = group
            .deadlocks(|reason| conditions(links, reason).all(|own| Rc::ptr_eq(own, condition)));
        if !components.is_empty() {
            return components;
        }
    }
    Vec::new()
}

fn describe(tree: &Tree, links: &[&Link], component: &Moments) -> Option<Component> {
    let cycle = component.shortest_cycle(|moment| matches!(moment, Moment::Rule(_)));
    let awaited: Vec<(&Link, &Member)> = cycle
        .into_iter()
        .filter(|reason| matches!(reason, Reason::Awaited { .. }))
        .filter_map(|reason| part(links, reason))
        .collect();
    let &(first_link, first) = awaited.first()?;

    // The script that waits at each step is the one that the step before waits for.
    let mut waiting: Vec<&str> = awaited.iter().map(|(_, one)| &**one.script.address()).collect();
    waiting.rotate_right(1);
    let labels: Vec<Label> = waiting
        .iter()
        .zip(&awaited)
        .map(|(run, (_, after))| {
            Label::new(
                after.name.unwrap_or(after.selector),
                format!("{run} waits for {}", after.script.address()),
            )
        })
        .collect();

    let message = format!("these scripts wait for each other: {}", in_a_ring(&waiting));
    let finding = Diagnostic::new(Code::Cycle, labels[0].span, message)
        .label(&labels[0].message)
        .labels(labels)
        .related(first.selector, "the selector is built here")
        .labels(tree.call_labels(first_link.node))
        .help("none of them can ever run; remove or reverse one of these dependencies");

    let conditions = awaited.iter().filter_map(|(link, _)| link.condition.as_ref());
    let finding =
        on_evidence(finding, tree, conditions, awaited.iter().map(|(_, one)| &*one.script))?;

    let mut rules: Vec<Span> =
        links_in(component).into_iter().map(|link| links[link].header).collect();
    rules.dedup();
    Some(Component { finding, rules })
}
