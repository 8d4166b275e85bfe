//! The moments of one phase, what each waits for, and the cycles among those that never come.

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use crate::coder::sync::{Role, Units, Use, Verb, Wait, may_reach};
use crate::coder::{Phase, Requires, Standing};
use crate::order::shortest::shortest_cycle;
use crate::order::{Link, Member};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Moment<'a> {
    Begins(&'a str),
    /// A script's `start`, by its index, returns.
    Passes(&'a str, usize),
    Ends(&'a str),
    /// All that a rule waits for is done.
    Rule(usize),
    /// On an agent, a unit is complete. This takes any one of the moments that it waits for; the others take all.
    Unit(Option<&'a str>, &'a str),
}

/// Why one moment waits for another.
#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// It comes later in the same script, or is held by a rule.
    Order,
    Rule(&'a Member),
    Want(Wait<'a>),
    Provider(Use<'a>),
}

/// A shortest cycle that starts at a `want`, and all the waits that are stuck together with it.
pub struct Stall<'a> {
    pub cycle: Vec<Reason<'a>>,
    pub waits: Vec<Wait<'a>>,
}

#[derive(Default)]
struct Moments<'a> {
    graph: DiGraph<Moment<'a>, Reason<'a>>,
    nodes: FxHashMap<Moment<'a>, NodeIndex>,
}

pub fn stalls<'a>(
    units: &Units<'a>,
    waits: &[Wait<'a>],
    links: &'a [Link],
    phase: Phase,
) -> Vec<Stall<'a>> {
    let mut moments = Moments::default();
    moments.add_scripts(units, phase);
    waits.iter().for_each(|wait| moments.add_wait(units, *wait, phase));
    links
        .iter()
        .enumerate()
        .filter(|(_, link)| link.phase == phase)
        .for_each(|(index, link)| moments.add_rule(index, link));
    moments.stuck().into_iter().filter_map(stall).collect()
}

fn after<'a>(script: &'a str, start: Option<usize>) -> Moment<'a> {
    start.map_or(Moment::Begins(script), |start| Moment::Passes(script, start))
}

fn passes<'a>(start: Use<'a>) -> Moment<'a> {
    Moment::Passes(&start.by.address, start.id.1)
}

impl<'a> Moments<'a> {
    fn add(&mut self, waiter: Moment<'a>, awaited: Moment<'a>, reason: Reason<'a>) {
        let [waiter, awaited] = [waiter, awaited]
            .map(|moment| *self.nodes.entry(moment).or_insert_with(|| self.graph.add_node(moment)));
        self.graph.add_edge(waiter, awaited, reason);
    }

    fn add_scripts(&mut self, units: &Units<'a>, phase: Phase) {
        for start in
            units.uses().filter(|used| used.call.verb == Verb::Start && used.by.runs_in(phase))
        {
            self.add(passes(start), after(&start.by.address, start.call.after), Reason::Order);
        }
        for script in units
            .participants
            .iter()
            .filter(|text| text.role == Role::Script && text.runs_in(phase))
        {
            self.add(
                Moment::Ends(&script.address),
                after(&script.address, script.calls.ends_after),
                Reason::Order,
            );
        }
    }

    fn add_wait(&mut self, units: &Units<'a>, wait: Wait<'a>, phase: Phase) {
        let waiter = wait.start.by;
        let unit = Moment::Unit(waiter.agent.as_deref(), wait.unit);
        let is_new = !self.nodes.contains_key(&unit);
        self.add(passes(wait.start), unit, Reason::Want(wait));
        if !is_new {
            return;
        }
        let reaching = |verb| {
            units
                .matching(verb, wait.unit)
                .filter(|used| may_reach(used.by, waiter, phase))
                .collect::<Vec<_>>()
        };
        // A unit that nothing completes is another fault. It cannot be complete before it has started, even so.
        let completers = reaching(Verb::Complete);
        let providers = if completers.is_empty() { reaching(Verb::Start) } else { completers };
        // We cannot tell when the others run, so they may be in time.
        if providers.iter().all(|used| used.is_beside(waiter, phase)) {
            for used in providers {
                let moment = if used.call.verb == Verb::Start {
                    passes(used)
                } else {
                    after(&used.by.address, used.call.after)
                };
                self.add(unit, moment, Reason::Provider(used));
            }
        }
    }

    fn add_rule(&mut self, index: usize, link: &'a Link) {
        let exists = |member: &&Member| link.standing(member) != Standing::Maybe;
        for member in link.run.iter().filter(exists) {
            self.add(Moment::Begins(member.script.address()), Moment::Rule(index), Reason::Order);
        }
        for member in link.after.iter().filter(exists) {
            let (begins, ends) =
                (Moment::Begins(member.script.address()), Moment::Ends(member.script.address()));
            if !self.nodes.contains_key(&ends) {
                self.add(ends, begins, Reason::Order);
            }
            let awaited = if link.requires == Some(Requires::Start) { begins } else { ends };
            self.add(Moment::Rule(index), awaited, Reason::Rule(member));
        }
    }

    /// Each group of moments that never come because they wait for each other.
    fn stuck(&self) -> Vec<DiGraph<(), Reason<'a>>> {
        let needs = |node| match (self.graph[node], self.graph.edges(node).count()) {
            (Moment::Unit(..), count) => count.min(1),
            (_, count) => count,
        };
        let mut lacking: Vec<usize> = self.graph.node_indices().map(needs).collect();
        let mut come: Vec<_> =
            self.graph.node_indices().filter(|node| lacking[node.index()] == 0).collect();
        while let Some(node) = come.pop() {
            for waiter in self.graph.neighbors_directed(node, Incoming) {
                come.extend((lacking[waiter.index()] == 1).then_some(waiter));
                lacking[waiter.index()] = lacking[waiter.index()].saturating_sub(1);
            }
        }
        let stuck = self.graph.filter_map(
            |node, _| (lacking[node.index()] > 0).then_some(()),
            |_, reason| Some(*reason),
        );
        let mut groups = Vec::new();
        let mut places = vec![None; stuck.node_count()];
        for nodes in kosaraju_scc(&stuck).into_iter().filter(|nodes| nodes.len() > 1) {
            let mut group = DiGraph::new();
            nodes
                .into_iter()
                .for_each(|node| places[node.index()] = Some((groups.len(), group.add_node(()))));
            groups.push(group);
        }
        for edge in stuck.edge_references() {
            if let (Some((group, from)), Some((other, to))) =
                (places[edge.source().index()], places[edge.target().index()])
                && group == other
            {
                groups[group].add_edge(from, to, *edge.weight());
            }
        }
        groups
    }
}

/// `None` for a cycle of rules alone, which is `cycle`'s to report.
fn stall<'a>(group: DiGraph<(), Reason<'a>>) -> Option<Stall<'a>> {
    let wants = group.edge_references().filter_map(|edge| match edge.weight() {
        Reason::Want(wait) => Some((edge.target(), *wait)),
        _ => None,
    });
    let (units, waits): (Vec<_>, Vec<_>) = wants.unzip();
    let mut cycle: Vec<Reason> =
        shortest_cycle(&group, units).into_iter().map(|edge| group[edge]).collect();
    let place = |(index, reason): (usize, &Reason)| match reason {
        Reason::Want(wait) => Some((wait.want.id, index)),
        _ => None,
    };
    let (_, earliest) = cycle.iter().enumerate().filter_map(place).min()?;
    cycle.rotate_left(earliest);
    Some(Stall { cycle, waits })
}
