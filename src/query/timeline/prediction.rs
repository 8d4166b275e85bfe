//! The recorded durations, played through the rules as they are now.
//!
//! This is the critical path method: one pass forward gives the earliest end of each script, and
//! one pass back gives the work that still follows it.

use std::collections::BinaryHeap;

use petgraph::Direction::Incoming;
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::{Agent, Microseconds};
use crate::query::{Edge, Graph, Side};

pub struct Prediction<'a> {
    /// `None` if nothing blocks login.
    pub login: Option<Microseconds>,
    pub ready: Microseconds,
    /// By script, when it would begin and end.
    pub times: FxHashMap<usize, (Microseconds, Microseconds)>,
    /// The wait whose removal would bring the login forward most, or else the agent's being ready.
    pub saving: Option<Saving<'a>>,
}

pub struct Saving<'a> {
    /// One of the edges of the wait, which may be for a whole module.
    pub edge: &'a Edge,
    pub time: Microseconds,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    Script(usize),
    /// What the user could take out of a rule: one side's wait for another. It takes no time.
    Wait([Side; 2]),
}

/// The tasks in an order in which they can run.
#[derive(Default)]
struct Schedule {
    tasks: Vec<Task>,
    durations: Vec<Microseconds>,
    /// For each task, the positions of those that it waits for.
    prerequisites: Vec<Vec<usize>>,
    ends: Vec<Microseconds>,
}

impl<'a> Prediction<'a> {
    pub(super) fn of(graph: &'a Graph, agent: &Agent) -> Option<Self> {
        let mut order = DiGraph::new();
        let mut nodes = FxHashMap::default();
        let mut node = |order: &mut DiGraph<Task, ()>, task| {
            *nodes.entry(task).or_insert_with(|| order.add_node(task))
        };
        let mut edges = FxHashMap::default();
        for &script in &agent.scripts {
            let run = node(&mut order, Task::Script(script));
            for edge in graph.start_rules_of(script) {
                let wait = Task::Wait(graph.sides(edge));
                edges.entry(wait).or_insert(edge);
                let [after, wait] =
                    [Task::Script(edge.after), wait].map(|task| node(&mut order, task));
                order.add_edge(after, wait, ());
                order.add_edge(wait, run, ());
            }
        }

        // Of scripts that share a name, each may be the slowest.
        let mut durations = FxHashMap::default();
        // No rule is known to move a row that has no script.
        let mut unmoved = 0;
        for named in agent.namesakes.values() {
            let rows = named.rows.iter().map(|&run| agent.runs[run].row);
            let longest = rows.clone().map(|row| row.duration()).max().unwrap_or(0);
            durations.extend(named.scripts.iter().map(|&script| (Task::Script(script), longest)));
            if named.scripts.is_empty() {
                unmoved = rows.map(|row| row.end).fold(unmoved, Microseconds::max);
            }
        }

        let schedule = Schedule::new(&order, &durations)?;
        let mut times = FxHashMap::default();
        for (position, &task) in schedule.tasks.iter().enumerate() {
            if let Task::Script(script) = task {
                let end = schedule.ends[position];
                times.insert(script, (end - schedule.durations[position], end));
            }
        }

        let blocking = times.iter().filter(|&(&script, _)| graph.blocks_login(script));
        let login = blocking.map(|(_, &(_, end))| end).max();
        let ready = schedule.ends.iter().copied().fold(unmoved, Microseconds::max);

        let (goal, floor) = login.map_or((ready, unmoved), |login| (login, 0));
        let without = schedule.without_each(|script| login.is_none() || graph.blocks_login(script));
        let savings = schedule.tasks.iter().zip(without).filter_map(|(task, reached)| {
            Some(Saving { edge: edges.get(task)?, time: goal - reached.max(floor) })
        });
        let saving = savings.filter(|saving| saving.time > 0).max_by_key(|saving| saving.time);
        Some(Self { login, ready, times, saving })
    }
}

impl Schedule {
    /// `None` if `order` has a cycle.
    fn new(order: &DiGraph<Task, ()>, durations: &FxHashMap<Task, Microseconds>) -> Option<Self> {
        let mut schedule = Self::default();
        let mut positions = vec![0; order.node_count()];

        for node in toposort(order, None).ok()? {
            let task = &order[node];
            let awaited =
                order.neighbors_directed(node, Incoming).map(|other| positions[other.index()]);
            let awaited: Vec<usize> = awaited.collect();
            let start = awaited.iter().map(|&other| schedule.ends[other]).max().unwrap_or(0);
            let duration = durations.get(task).copied().unwrap_or(0);

            positions[node.index()] = schedule.tasks.len();
            schedule.tasks.push(*task);
            schedule.ends.push(start.saturating_add(duration));
            schedule.durations.push(duration);
            schedule.prerequisites.push(awaited);
        }
        Some(schedule)
    }

    /// For each task, when the last script that `is_goal` would end if that task were gone.
    ///
    /// A chain that avoids a task lies wholly before it in the order, lies wholly after it, or has
    /// one edge that leaps over it. So one sweep answers for all tasks.
    fn without_each(&self, is_goal: impl Fn(usize) -> bool) -> Vec<Microseconds> {
        let count = self.tasks.len();

        // Each stretch of positions that some chain passes by, by its first: the chain's length,
        // and the position after the stretch.
        let mut passed = vec![Vec::new(); count + 1];
        // From a task's end to that of the last goal that waits for it, if any does.
        let mut remaining: Vec<Option<Microseconds>> = vec![None; count];
        for position in (0..count).rev() {
            if matches!(self.tasks[position], Task::Script(script) if is_goal(script)) {
                remaining[position] = remaining[position].max(Some(0));
                passed[position + 1].push((self.ends[position], count));
            }
            let Some(rest) = remaining[position] else { continue };

            let rest = rest.saturating_add(self.durations[position]);
            passed[0].push((rest, position));
            for &before in &self.prerequisites[position] {
                remaining[before] = remaining[before].max(Some(rest));
                passed[before + 1].push((self.ends[before].saturating_add(rest), position));
            }
        }

        let mut chains = BinaryHeap::new();
        let longest = passed.into_iter().take(count).enumerate().map(|(position, starting)| {
            chains.extend(starting);
            while chains.peek().is_some_and(|&(_, until)| until <= position) {
                chains.pop();
            }
            chains.peek().map_or(0, |&(length, _)| length)
        });
        longest.collect()
    }
}
