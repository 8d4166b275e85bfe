//! Which script a row of the record is. A row has only its agent's name and a display name.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Record;
use crate::coder::{Build, Phase};
use crate::diagnostic::When;
use crate::explore::{Builds, Effort, Explorer};
use crate::query::typed;
use crate::scripts::Script;

impl Record {
    /// The name of the agent that would run a script. Coder names an agent, and the one inside a
    /// dev container, by its block's label. With one agent in the record, no other can be meant.
    pub(super) fn agent_of<'a>(&'a self, script: &'a Script) -> Option<&'a str> {
        match &script.runtime {
            Some(address) => Some(typed::parse(address)?.last()?.name),
            None if self.agents.len() == 1 => self.agents.keys().next().map(String::as_str),
            None => None,
        }
    }

    /// Other values, with which the template has more of the record's scripts or fewer others.
    pub fn better_values(&self, explorer: &Explorer) -> Option<When> {
        let mut rows: FxHashMap<(&str, &str), usize> = FxHashMap::default();
        for (agent, row) in
            self.agents.iter().flat_map(|(agent, rows)| rows.iter().map(move |row| (agent, row)))
        {
            *rows.entry((agent, &row.display_name)).or_default() += 1;
        }
        let question = |build: &Build| self.misfit(&rows, explorer, build);

        let base = explorer.ask(explorer.base_when.clone(), question);
        if base.answer == (0, 0) {
            return None;
        }

        let mut trials = explorer.search(Builds::Running, Effort::Thorough, question).trials;
        trials.retain(|trial| trial.answer < base.answer && !trial.is_forbidden());
        trials.sort_by_key(|trial| (trial.when.size(), trial.answer));

        // The search changes only a few values at once, so those that help are put together.
        let mut best = Rc::new(base);
        for trial in trials {
            let mut when = best.when.clone();
            when.parameters.extend(trial.when.parameters.clone());
            when.variables.extend(trial.when.variables.clone());
            let joined = (!explorer.is_spent()).then(|| Rc::new(explorer.ask(when, question)));

            for other in std::iter::once(trial).chain(joined) {
                if other.answer < best.answer && !other.is_forbidden() {
                    best = other;
                }
            }
        }
        log::debug!("the record fits best with {:?}", best.when.flags());
        (best.when != explorer.base_when).then(|| best.when.clone())
    }

    /// How many of `rows` have no script in a build, and how many of its scripts have no row.
    fn misfit(
        &self,
        rows: &FxHashMap<(&str, &str), usize>,
        explorer: &Explorer,
        build: &Build,
    ) -> (usize, usize) {
        let scripts = explorer.scripts.inventory(build).scripts().all;
        let starting = scripts.iter().filter(|script| script.may_run_in(Phase::Start));

        let mut counts: FxHashMap<(Option<&str>, Option<String>), usize> = FxHashMap::default();
        for script in starting.filter(|script| !script.is_opaque()) {
            *counts.entry((self.agent_of(script), script.display_name(build))).or_default() += 1;
        }

        let paired = counts.iter().filter_map(|((agent, name), count)| {
            Some(count.min(rows.get(&((*agent)?, name.as_deref()?))?))
        });
        let paired: usize = paired.sum();
        (rows.values().sum::<usize>() - paired, counts.values().sum::<usize>() - paired)
    }
}

/// The rows and the scripts of one agent that have one display name.
#[derive(Default)]
pub struct Namesakes {
    /// Indexes of the agent's rows, in the order in which they ended.
    pub rows: Vec<usize>,
    pub scripts: Vec<usize>,
}

impl Namesakes {
    /// The row and its script, unless that would be a guess.
    pub fn pair(&self) -> Option<(usize, usize)> {
        match (&self.rows[..], &self.scripts[..]) {
            (&[row], &[script]) => Some((row, script)),
            _ => None,
        }
    }
}
