//! Asks one question of every start that could answer it differently.
//!
//! An answer names the inputs that it read. Any other start either agrees on all of them, and so
//! has the same answer, or first differs in one. Branching on that one, with the earlier ones held,
//! covers every start exactly once.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::{Explored, Explorer, Trial};
use crate::coder::{Doubt, Input, Reading};
use crate::diagnostic::{BuildKind, When};
use crate::limits;

/// Starts with up to this many chosen values are tried however many they are.
const PAIRS: usize = 2;

pub(super) struct Search<'a, 't, T> {
    /// One, or one for each revision of a template that is compared.
    pub explorers: &'a [&'a Explorer<'t>],
    pub ask: &'a dyn Fn(When) -> Trial<T>,
    /// The most starts to try.
    pub limit: usize,
    pub depth: Depth,
}

/// Which combinations of values a question is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    All,
    /// Those in which at most one variable has another value than it was given.
    OneVariable,
}

/// The starts that branch off one trial.
struct Branches {
    when: When,
    /// The inputs that stay as they are in all of them.
    held: BTreeSet<Input>,
    /// The inputs that the trial was the first to read, each with its other values.
    fresh: IndexMap<Input, IndexSet<String>>,
}

impl<T> Search<'_, '_, T> {
    /// The result includes the starts that no user can ask for.
    pub fn run(&self, first: Rc<Trial<T>>) -> Explored<T> {
        if first.readings.iter().any(|reading| reading.input.is_parameter()) {
            // Reading the presets notes their values as ones to try.
            for explorer in self.explorers {
                explorer.presets();
            }
        }

        // A value that is tried can lead to a test that suggests another, also for an input that
        // has been varied already. So the search starts over until it learns nothing new.
        let mut trials = Vec::new();
        let mut cut_after = None;
        for round in 1..=limits::EXPLORATION_ROUNDS {
            let known = self.hint_count();
            trials = vec![first.clone()];
            cut_after = self.breadth_first(&mut trials);

            if self.hint_count() == known || self.is_spent() {
                break;
            }
            if round == limits::EXPLORATION_ROUNDS {
                cut_after = Some(0);
            }
        }

        if cut_after.is_some() && trials.len() < self.limit {
            trials.push(Rc::new(self.extreme(&first)));
        }
        self.conclude(trials, cut_after)
    }

    fn hint_count(&self) -> usize {
        self.explorers.iter().map(|explorer| explorer.template.hint_count()).sum()
    }

    fn is_spent(&self) -> bool {
        self.explorers.iter().any(|explorer| explorer.is_spent())
    }

    fn is_varied(&self, when: &When, reading: &Reading) -> bool {
        // A prebuild has only its preset's values.
        let is_preset = when.build == BuildKind::Prebuild && reading.input.is_parameter();
        let is_second_variable = self.depth == Depth::OneVariable
            && matches!(reading.input, Input::Variable(_))
            && when.variables != self.explorers[0].base_when.variables;

        self.explorers[0].explores && !is_preset && !is_second_variable && !reading.is_fixed()
    }

    /// Adds to the first trial those with one more chosen value, then two, and so on. If it stops
    /// early, it returns how many values it has tried in every combination.
    fn breadth_first(&self, trials: &mut Vec<Rc<Trial<T>>>) -> Option<usize> {
        let chosen = Input::all_chosen_in(&trials[0].when).collect();
        let mut level = vec![self.branches(&trials[0], chosen)];

        for depth in 0.. {
            let size: usize =
                level.iter().flat_map(|it| it.fresh.values()).map(IndexSet::len).sum();
            if size == 0 {
                break;
            }
            if depth >= PAIRS && trials.len() + size > limits::STARTS {
                return Some(depth);
            }

            for Branches { when, mut held, fresh } in std::mem::take(&mut level) {
                for (input, values) in fresh {
                    held.insert(input.clone());
                    for value in values {
                        if self.is_spent() || trials.len() >= self.limit {
                            return Some(depth);
                        }

                        let mut when = when.clone();
                        input.choose_in(&mut when, value);
                        let trial = (self.ask)(when);
                        level.push(self.branches(&trial, held.clone()));
                        trials.push(Rc::new(trial));
                    }
                }
            }
        }
        None
    }

    fn branches(&self, trial: &Trial<T>, held: BTreeSet<Input>) -> Branches {
        let mut fresh: IndexMap<Input, IndexSet<String>> = IndexMap::new();
        for reading in &trial.readings {
            if held.contains(&reading.input) || !self.is_varied(&trial.when, reading) {
                continue;
            }

            // Two blocks, or two revisions, may declare one parameter.
            for explorer in self.explorers {
                let values = explorer.template.alternatives(reading);
                explorer.spend(values.len());
                if !values.is_empty() {
                    fresh.entry(reading.input.clone()).or_default().extend(values);
                }
            }
        }

        self.explorers[0].spend(held.len() + fresh.len());
        Branches { when: trial.when.clone(), held, fresh }
    }

    /// The start with every parameter changed, which finds the list that is empty only when no box
    /// is ticked.
    fn extreme(&self, first: &Trial<T>) -> Trial<T> {
        let mut when = first.when.clone();
        for (input, values) in self.branches(first, BTreeSet::new()).fresh {
            if let (true, Some(value)) = (input.is_parameter(), values.first()) {
                input.choose_in(&mut when, value.clone());
            }
        }

        let mut trial = (self.ask)(when);
        let read: BTreeSet<Input> = trial.readings.iter().map(|it| it.input.clone()).collect();
        trial.when.parameters.retain(|name, _| read.contains(&Input::Parameter(name.clone())));
        Trial { is_extreme: true, ..trial }
    }

    /// Says of each input that was read whether its tried values stand for all.
    fn conclude(&self, trials: Vec<Rc<Trial<T>>>, cut_after: Option<usize>) -> Explored<T> {
        let mut doubts: IndexMap<Input, Doubt> = IndexMap::new();
        let mut judged = BTreeSet::new();
        let mut is_narrowed = false;

        for trial in &trials {
            for reading in &trial.readings {
                let input = &reading.input;
                if !self.is_varied(&trial.when, reading) {
                    is_narrowed |= input.is_varied();
                    continue;
                }

                // What is done with an unknown or with the import's value says nothing of the rest.
                let has_value = reading.value.is_some() && !reading.is_import_only;
                let mut doubt =
                    trial.doubts.iter().find(|it| has_value && it.input == *input).cloned();
                if doubt.is_none() && (judged.insert(input) || reading.has_unknown_values()) {
                    doubt = self.explorers.iter().find_map(|it| it.template.doubt(reading));
                }
                if let Some(doubt) = doubt {
                    doubts.entry(input.clone()).or_insert(doubt);
                }
            }
        }

        Explored { trials, cut_after, doubts: doubts.into_values().collect(), is_narrowed }
    }
}
