//! What one agent's rows say, given the template's order.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Microseconds, Namesakes, Prediction, Row};
use crate::limits;
use crate::query::{Edge, Graph, Means, Phase, Requires, Suspected};

pub struct Agent<'a> {
    pub name: &'a str,
    /// One for each row, in the order in which they began.
    pub runs: Vec<Run<'a>>,
    /// The start scripts that the template gives this agent.
    pub scripts: Vec<usize>,
    /// By each display name that a row has.
    pub namesakes: IndexMap<&'a str, Namesakes, FxBuildHasher>,
    /// `None` if no script that is known to block login has a row.
    pub login: Option<Microseconds>,
    pub ready: Microseconds,
    /// The runs that decided the login, or else when the agent was ready, from first to last. Each
    /// but the first has the edge by which it waited for the one before.
    pub critical_path: Vec<(usize, Option<&'a Edge>)>,
    /// Those in which the script that should wait began before the other had ended.
    pub races: Vec<&'a Suspected>,
    /// `None` if the rules make a cycle.
    pub prediction: Option<Prediction<'a>>,
    /// By script, its index in `namesakes`.
    names: FxHashMap<usize, usize>,
    graph: &'a Graph,
}

pub struct Run<'a> {
    pub row: &'a Row,
    /// `None` if no script has the row's name, or if it would be a guess.
    pub script: Option<usize>,
    pub blocks_login: bool,
    is_critical: bool,
    /// The runs whose failures are at the root of its skip.
    pub skipped_by: Vec<usize>,
}

impl<'a> Agent<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        name: &'a str,
        rows: &'a [Row],
        scripts: Vec<usize>,
    ) -> Self {
        let mut namesakes: IndexMap<&str, Namesakes, _> = IndexMap::default();
        for (index, row) in rows.iter().enumerate() {
            namesakes.entry(&row.display_name).or_default().rows.push(index);
        }
        let mut names = FxHashMap::default();
        for &script in &scripts {
            let name = graph.facts[script].display_name.as_deref();
            if let Some((index, _, known)) = name.and_then(|name| namesakes.get_full_mut(name)) {
                known.scripts.push(script);
                names.insert(script, index);
            }
        }

        let unknown = |row| Run {
            row,
            script: None,
            blocks_login: false,
            is_critical: false,
            skipped_by: Vec::new(),
        };
        let mut runs: Vec<Run> = rows.iter().map(unknown).collect();
        for named in namesakes.values_mut() {
            named.rows.sort_by_key(|&row| rows[row].end);

            // If all that have the name block login, it does not matter which one a row is.
            let blocks_login = !named.scripts.is_empty()
                && named.scripts.iter().all(|&script| graph.blocks_login(script));
            for &row in &named.rows {
                runs[row].script = named.pair().map(|(_, script)| script);
                runs[row].blocks_login = blocks_login;
            }
        }

        let mut agent = Self {
            name,
            login: runs.iter().filter(|run| run.blocks_login).map(|run| run.row.end).max(),
            ready: rows.iter().map(|row| row.end).max().unwrap_or(0),
            runs,
            scripts,
            namesakes,
            critical_path: Vec::new(),
            races: Vec::new(),
            prediction: None,
            names,
            graph,
        };
        agent.trace_critical_path();
        agent.trace_skips();
        agent.races = agent.overlapping_races();
        agent.prediction = Prediction::of(graph, &agent);
        agent
    }

    /// `None` if no row has the name of the script, or if it is another agent's.
    pub fn namesakes_of(&self, script: usize) -> Option<&Namesakes> {
        self.names.get(&script).map(|&name| &self.namesakes[name])
    }

    /// Some of the scripts that a run may be, if it is not matched.
    pub fn candidates(&self, run: &Run) -> impl Iterator<Item = usize> {
        let scripts = self.namesakes[&*run.row.display_name].scripts.iter().copied();
        scripts.take(if run.script.is_some() { 0 } else { limits::NAMED_SCRIPTS })
    }

    pub fn row_of(&self, script: usize) -> Option<&'a Row> {
        let (run, _) = self.namesakes_of(script)?.pair()?;
        Some(self.runs[run].row)
    }

    /// Whether the login may have come later than `login`, since a script that may block it has no
    /// row of its own.
    pub fn may_log_in_later(&self) -> bool {
        let is_counted = |named: &Namesakes| {
            named.rows.len() >= named.scripts.len() && self.runs[named.rows[0]].blocks_login
        };
        self.scripts.iter().any(|&script| {
            // Few modules block login, so an opaque one is left to the list of what is not matched.
            !self.graph.plan.scripts[script].is_opaque()
                && self.graph.facts[script].blocks_login != Some(false)
                && !self.namesakes_of(script).is_some_and(is_counted)
        })
    }

    /// Whether a script that the template surely has lacks a row.
    pub fn may_be_ready_later(&self) -> bool {
        self.scripts.iter().any(|&script| match self.namesakes_of(script) {
            Some(named) => named.rows.len() < named.scripts.len(),
            None => self.graph.facts[script].display_name.is_some(),
        })
    }

    fn trace_critical_path(&mut self) {
        let deciding =
            (0..self.runs.len()).filter(|&run| self.login.is_none() || self.runs[run].blocks_login);
        let mut next = deciding.max_by_key(|&run| self.lateness(run));

        while let Some(run) = next {
            self.runs[run].is_critical = true;
            let awaited = self.last_awaited(run);
            self.critical_path.push((run, awaited.map(|(_, edge)| edge)));
            next = awaited.map(|(before, _)| before);
        }
        self.critical_path.reverse();
    }

    /// A skipped script ends as its cause does, and comes after it.
    fn lateness(&self, run: usize) -> (Microseconds, Microseconds) {
        (self.runs[run].row.end, self.runs[run].row.start)
    }

    /// The run that `run` waited for longest. A rule that the times contradict came after this
    /// start, and does not count.
    fn last_awaited(&self, run: usize) -> Option<(usize, &'a Edge)> {
        let Run { row, script, .. } = self.runs[run];
        let edges = self.graph.waits_of(script?).iter().filter(|edge| edge.phase == Phase::Start);

        let awaited = edges.filter_map(|edge| {
            // A rule holds a script back before it begins, and a sync call while it runs.
            let window = match edge.means {
                Means::Rule(_) => 0..=row.start,
                Means::Sync { .. } => row.start + 1..=row.end,
            };
            let rows = &self.namesakes_of(edge.after)?.rows;
            let ended = rows.partition_point(|&other| self.runs[other].row.end <= *window.end());

            let last = *rows[..ended].last()?;
            let before = &self.runs[last];
            (window.contains(&before.row.end) && !before.is_critical).then_some((last, edge))
        });
        awaited.max_by_key(|&(before, _)| self.lateness(before))
    }

    fn trace_skips(&mut self) {
        // By run, the skipped runs that need its success.
        let mut victims: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (index, run) in self.runs.iter().enumerate().filter(|(_, run)| run.row.is_skipped()) {
            let edges = run.script.into_iter().flat_map(|script| self.graph.start_rules_of(script));
            for edge in edges.filter(|edge| edge.means != Means::Rule(Some(Requires::Completion))) {
                if let Some((cause, _)) = self.namesakes_of(edge.after).and_then(Namesakes::pair) {
                    victims.entry(cause).or_default().push(index);
                }
            }
        }

        let mut failures =
            Vec::from_iter((0..self.runs.len()).filter(|&run| self.runs[run].row.has_failed()));
        failures.sort_by_key(|&run| self.runs[run].row.end);
        for failure in failures {
            let mut pending = vec![failure];
            while let Some(cause) = pending.pop() {
                for &victim in victims.get(&cause).into_iter().flatten() {
                    let known = &mut self.runs[victim].skipped_by;
                    if known.last() != Some(&failure) && known.len() < limits::NAMED_SCRIPTS {
                        known.push(failure);
                        pending.push(victim);
                    }
                }
            }
        }
    }

    fn overlapping_races(&self) -> Vec<&'a Suspected> {
        let mut races = Vec::new();
        for run in self.runs.iter().filter(|run| run.row.has_run()) {
            for (wait, race) in
                run.script.into_iter().flat_map(|script| self.graph.suspected_of(script))
            {
                let overlaps = match self.namesakes_of(wait.after) {
                    Some(named) => run.row.start < self.runs[named.rows[0]].row.end,
                    // It had not ended even when the record was taken.
                    None => self.graph.facts[wait.after].display_name.is_some(),
                };
                if race.phase == Phase::Start && overlaps {
                    races.push(wait);
                }
            }
        }
        races
    }
}
