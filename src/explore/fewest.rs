//! Finds the fewest values that show what a sample showed with many.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Explored, Explorer, Trial};
use crate::coder::{Build, Input};
use crate::diagnostic::When;
use crate::limits;

impl Explorer<'_> {
    /// Adds trials so that the first to have a key has only values that the key needs. `keys` names
    /// what an answer shows, such as its faults.
    pub fn narrow<T, K: Eq + Hash>(
        &self,
        explored: &mut Explored<T>,
        question: impl Fn(&Build) -> T,
        keys: impl Fn(&T) -> Vec<K>,
    ) {
        if !explored.trials.iter().any(|trial| trial.is_sample) {
            return;
        }

        let mut witnesses: IndexMap<K, Vec<&Trial<T>>> = IndexMap::new();
        for trial in &explored.trials {
            for key in keys(&trial.answer) {
                witnesses.entry(key).or_default().push(trial);
            }
        }
        witnesses.retain(|_, trials| trials.iter().all(|trial| trial.is_sample));

        let mut added = Vec::new();
        let work = Cell::new(0);
        let mut shown: FxHashMap<When, FxHashSet<K>> = FxHashMap::default();
        let mut shows = |when: &When, key: &K| {
            let keys = shown.entry(when.clone()).or_insert_with(|| {
                let trial = Rc::new(self.ask(when.clone(), &question));
                work.set(work.get() + trial.readings.len());
                if trial.is_forbidden() {
                    return FxHashSet::default();
                }
                added.push(trial.clone());
                keys(&trial.answer).into_iter().collect()
            });
            keys.contains(key)
        };

        for (key, trials) in
            witnesses.iter().take_while(|_| work.get() < limits::NARROWING_READINGS)
        {
            let common = common_values(trials);
            let start = if shows(&common, key) { &common } else { &trials[0].when };
            self.shrink(start, |smaller| shows(smaller, key));
        }

        let known: BTreeSet<When> =
            explored.trials.iter().map(|trial| trial.when.clone()).collect();
        explored.trials.extend(added.into_iter().filter(|trial| !known.contains(&trial.when)));
        explored.trials[1..].sort_by_key(|trial| trial.when.size());
    }

    /// Drops the values of `when` that `shows` does not need.
    pub fn shrink(&self, when: &When, mut shows: impl FnMut(&When) -> bool) -> When {
        let mut fewest = when.clone();
        // Variables go first, since a fault that needs none may be an error.
        for input in Input::all_chosen_in(when).rev() {
            let mut smaller = fewest.clone();
            input.reset_in(&mut smaller);
            if !self.is_spent() && shows(&smaller) {
                fewest = smaller;
            }
        }
        fewest
    }
}

/// The values of the first trial for the inputs that all of them change.
fn common_values<T>(trials: &[&Trial<T>]) -> When {
    let mut common = trials[0].when.clone();
    for input in Input::all_chosen_in(&trials[0].when) {
        if trials.iter().any(|trial| input.chosen_in(&trial.when).is_none()) {
            input.reset_in(&mut common);
        }
    }
    common
}
