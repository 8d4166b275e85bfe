//! Scripts that wait for each other.

use std::rc::Rc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::link::on_evidence;
use super::shortest::shortest_cycle;
use super::{Link, Member};
use crate::coder::{Phase, Standing};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::eval::Condition;
use crate::source::Span;
use crate::terraform::Tree;

/// A longer cycle is shortened in the message. Its labels still show every edge.
const NAMED_SCRIPTS: usize = 20;
/// How many unknown conditions in one tangle are each tried as the one that holds.
const TRIED_CONDITIONS: usize = 16;

/// Rules whose scripts all wait for each other, directly or not.
pub struct Knot {
    pub finding: Diagnostic,
    /// The headers of all its rules, not only those of the cycle that the finding shows.
    pub rules: Vec<Span>,
}

/// Half an edge: from a script that waits to its link, or from the link to a script that it waits for. With a node
/// for each link, the graph grows with the sides of a rule and not with their product.
#[derive(Clone, Copy)]
struct Half<'a> {
    link: usize,
    member: &'a Member,
    waits: bool,
}

fn halves<'a>(links: &[&'a Link]) -> Vec<Half<'a>> {
    let mut halves = Vec::new();
    for (index, link) in links.iter().enumerate() {
        halves.extend(link.run.iter().map(|member| Half { link: index, member, waits: true }));
        halves.extend(link.after.iter().map(|member| Half { link: index, member, waits: false }));
    }
    halves
}

/// The graph, and the nodes of its links in order.
fn graph<'a>(links: &[&Link], halves: &[Half<'a>]) -> (DiGraph<(), Half<'a>>, Vec<NodeIndex>) {
    let mut graph = DiGraph::with_capacity(halves.len(), halves.len());
    let mut scripts: FxHashMap<(Phase, &str), NodeIndex> = FxHashMap::default();
    let (mut hubs, mut last) = (Vec::new(), None);
    for half in halves {
        if last.replace(half.link) != Some(half.link) {
            hubs.push(graph.add_node(()));
        }
        let hub = hubs[hubs.len() - 1];
        let script = *scripts
            .entry((links[half.link].phase, half.member.script.address()))
            .or_insert_with(|| graph.add_node(()));
        let (from, to) = if half.waits { (script, hub) } else { (hub, script) };
        graph.add_edge(from, to, *half);
    }
    (graph, hubs)
}

/// The halves that lie on cycles, grouped by strongly connected component and in their first order.
fn components<'a>(links: &[&Link], halves: &[Half<'a>]) -> Vec<Vec<Half<'a>>> {
    let (graph, _) = graph(links, halves);
    let mut component_of = vec![0; graph.node_count()];
    for (component, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
        nodes.into_iter().for_each(|node| component_of[node.index()] = component);
    }
    let mut groups: indexmap::IndexMap<usize, Vec<Half>> = indexmap::IndexMap::new();
    for edge in graph
        .raw_edges()
        .iter()
        .filter(|edge| component_of[edge.source().index()] == component_of[edge.target().index()])
    {
        groups.entry(component_of[edge.source().index()]).or_default().push(edge.weight);
    }
    groups.into_values().collect()
}

/// Groups of links, by index, that would make cycles if they all existed together, counting no script that is less
/// sure than `standing`.
pub fn tangles(links: &[&Link], standing: Standing) -> Vec<Vec<usize>> {
    let mut halves = halves(links);
    halves.retain(|half| links[half.link].standing(half.member) <= standing);
    let indices = |component: Vec<Half>| {
        let mut indices: Vec<_> = component.iter().map(|half| half.link).collect();
        indices.dedup();
        indices
    };
    components(links, &halves).into_iter().map(indices).collect()
}

/// The knots among the links of one build.
pub fn cycles(tree: &Tree, links: &[&Link]) -> Vec<Knot> {
    let mut knots = Vec::new();
    for tangle in components(links, &halves(links)) {
        let conditions = |half: &Half<'_>| {
            links[half.link]
                .condition
                .iter()
                .chain(&half.member.script.instance.condition)
                .cloned()
                .collect::<Vec<_>>()
        };
        let among = |keep: &dyn Fn(&Half) -> bool| {
            components(links, &tangle.iter().copied().filter(keep).collect::<Vec<_>>())
        };
        let mut tried: Vec<Rc<Condition>> = Vec::new();
        for condition in tangle.iter().flat_map(conditions) {
            if tried.len() < TRIED_CONDITIONS
                && !tried.iter().any(|known| Rc::ptr_eq(known, &condition))
            {
                tried.push(condition);
            }
        }
        let sure = [Standing::Proven, Standing::Assumed]
            .into_iter()
            .map(|standing| among(&|half| links[half.link].standing(half.member) <= standing));
        let conditional = tried.iter().map(|holds| {
            among(&|half| conditions(half).iter().all(|condition| Rc::ptr_eq(condition, holds)))
        });
        let surest = sure.chain(conditional).find(|found| !found.is_empty()).unwrap_or_default();
        knots.extend(surest.iter().filter_map(|component| knot(tree, links, component)));
    }
    knots
}

fn knot(tree: &Tree, links: &[&Link], component: &[Half]) -> Option<Knot> {
    let (graph, hubs) = graph(links, component);
    // From a link's node, the halves alternate: a script that is waited for, then the same script waiting.
    let cycle: Vec<Half> =
        shortest_cycle(&graph, hubs).into_iter().map(|edge| graph[edge]).collect();
    let awaited: Vec<&Half> = cycle.iter().filter(|half| !half.waits).collect();
    let address = |index: usize| {
        awaited[(index + awaited.len() - 1) % awaited.len()].member.script.address().to_string()
    };
    let mut names: Vec<String> = (0..awaited.len().min(NAMED_SCRIPTS)).map(address).collect();
    names.extend(
        (awaited.len() > NAMED_SCRIPTS).then(|| format!("{} more", awaited.len() - NAMED_SCRIPTS)),
    );
    names.extend(names.first().cloned());

    let edge = |index: usize| {
        Label::new(
            awaited[index].member.selector,
            format!("{} waits for {}", address(index), address(index + 1)),
        )
    };
    let first = awaited.first()?;
    let finding = Diagnostic::new(
        Code::Cycle,
        first.member.selector,
        format!("these scripts wait for each other: {}", names.join(" → ")),
    )
    .label(edge(0).message)
    .labels((1..awaited.len()).map(edge))
    .labels(tree.call_labels(links[first.link].node))
    .help("none of them can ever run; remove or reverse one of these dependencies");
    let conditions = awaited.iter().filter_map(|half| links[half.link].condition.as_ref());
    let finding =
        on_evidence(finding, conditions, awaited.iter().map(|half| &*half.member.script))?;
    let mut rules: Vec<Span> = component.iter().map(|half| links[half.link].header).collect();
    rules.dedup();
    Some(Knot { finding, rules })
}
