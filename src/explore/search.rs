//! Asks one question of every start that could answer it differently.
//!
//! An answer names the inputs that it read. Any other start either agrees on all of them, and so
//! has the same answer, or first differs in one. Branching on that one, with the earlier ones held,
//! covers every start exactly once.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::{Explored, Explorer, Trial, sample};
use crate::coder::{Input, Reading, Reason, Untried};
use crate::diagnostic::{BuildKind, When};
use crate::limits;

/// An exhaustive search tries the starts with up to this many chosen values, however many they are.
const PAIRS: usize = 2;

/// The kinds of build that a question is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builds {
    /// Those that run scripts: starts and prebuilds.
    Running,
    /// Those that Terraform plans, which include the import and the stop build.
    All,
}

/// How many builds a question is worth. Where more could change its answer, a [`sample`] of the
/// rest is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For the checks of every template, which must be cheap.
    Quick,
    /// For a claim that rests on script text.
    Thorough,
    /// For a rule.
    Exhaustive,
}

pub(super) struct Search<'a, 't, T> {
    /// One, or one for each revision of a template that is compared.
    explorers: &'a [&'a Explorer<'t>],
    effort: Effort,
    question: &'a dyn Fn(When) -> Trial<T>,
    /// A search that starts over asks nothing twice.
    asked: RefCell<FxHashMap<When, Rc<Trial<T>>>>,
}

/// The other values to try for each of some inputs.
pub(super) type Alternatives = IndexMap<Input, IndexSet<String>>;

/// The starts that branch off one trial.
struct Branches {
    when: When,
    /// The inputs that stay as they are in all of them.
    held: BTreeSet<Input>,
    /// The inputs that the trial was the first to read.
    fresh: Alternatives,
}

impl<'a, 't, T> Search<'a, 't, T> {
    pub fn new(
        explorers: &'a [&'a Explorer<'t>],
        effort: Effort,
        question: &'a dyn Fn(When) -> Trial<T>,
    ) -> Self {
        Self { explorers, effort, question, asked: RefCell::default() }
    }

    /// The starts, and then the other kinds of build if the question tells them from starts. The
    /// result includes builds that no user can ask for.
    pub fn every_kind(&self, builds: Builds) -> Explored<T> {
        let explorer = self.explorers[0];
        let mut explored = self.run(self.ask(explorer.base_when.clone()));

        if builds == Builds::All && explorer.wants_stop(&explored) {
            let stop = When { build: BuildKind::Stop, ..When::default() };
            explored.append(self.run(self.ask(stop)));
        }
        if explorer.wants_prebuilds(&explored) {
            self.add_prebuilds(&mut explored);
        }
        explored
    }

    fn add_prebuilds(&self, explored: &mut Explored<T>) {
        let prebuilds: IndexSet<When> =
            self.explorers.iter().flat_map(|explorer| explorer.prebuilds()).collect();
        for when in prebuilds {
            if self.is_spent() {
                explored.cut_after = Some(0);
                break;
            }
            explored.trials.push(self.ask_sample(when));
        }

        let presets = self.explorers.iter().flat_map(|explorer| explorer.presets());
        explored.unknown_presets.extend(presets.filter_map(|preset| preset.unknown_prebuilds));
    }

    /// The builds of the same kind as `first`.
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

        if cut_after.is_some() {
            self.add_sample(&mut trials);
        }
        self.conclude(trials, cut_after)
    }

    fn ask(&self, when: When) -> Rc<Trial<T>> {
        let mut asked = self.asked.borrow_mut();
        asked.entry(when).or_insert_with_key(|when| Rc::new((self.question)(when.clone()))).clone()
    }

    /// Asks of a build whose values were not chosen for this question, and keeps those that it read.
    fn ask_sample(&self, when: When) -> Rc<Trial<T>> {
        let mut trial = (self.question)(when);
        let read: BTreeSet<&Input> = trial.readings.iter().map(|reading| &reading.input).collect();
        trial.when.parameters.retain(|name, _| read.contains(&Input::Parameter(name.clone())));
        trial.when.variables.retain(|name, _| read.contains(&Input::Variable(name.clone())));
        Rc::new(Trial { is_sample: true, ..trial })
    }

    /// Whether to try all `size` starts that have `chosen` values.
    fn has_room(&self, tried: usize, size: usize, chosen: usize) -> bool {
        match self.effort {
            Effort::Quick => tried + size <= limits::QUICK_STARTS,
            Effort::Thorough => tried + size <= limits::THOROUGH_STARTS,
            Effort::Exhaustive => tried + size <= limits::STARTS || chosen <= PAIRS,
        }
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
        // A module has many switches, and the templates that call it are checked with their values.
        let is_callers = matches!(reading.input, Input::Variable(_))
            && self.effort != Effort::Exhaustive
            && self.explorers[0].template.is_lone_module();

        self.explorers[0].explores && !is_preset && !is_callers && !reading.is_fixed()
    }

    /// Adds to the first trial those with one more chosen value, then two, and so on. If it stops
    /// early, it returns how many values it has tried in every combination.
    fn breadth_first(&self, trials: &mut Vec<Rc<Trial<T>>>) -> Option<usize> {
        let chosen = Input::all_chosen_in(&trials[0].when).collect();
        let mut level = vec![self.branches(&trials[0], chosen)];

        for depth in 0.. {
            let size: usize =
                level.iter().flat_map(|branches| branches.fresh.values()).map(IndexSet::len).sum();
            if size == 0 {
                break;
            }
            // A sample of one input would try as many of its values.
            let is_one_input = depth == 0 && level[0].fresh.len() == 1;
            let is_no_more = is_one_input && size <= limits::SAMPLED_VALUES;
            if !is_no_more && !self.has_room(trials.len(), size, depth + 1) {
                return Some(depth);
            }

            for Branches { when, mut held, fresh } in std::mem::take(&mut level) {
                for (input, values) in fresh {
                    held.insert(input.clone());
                    for value in values {
                        if self.is_spent() {
                            return Some(depth);
                        }

                        let mut when = when.clone();
                        input.choose_in(&mut when, value);
                        let trial = self.ask(when);
                        level.push(self.branches(&trial, held.clone()));
                        trials.push(trial);
                    }
                }
            }
        }
        None
    }

    fn branches(&self, trial: &Trial<T>, held: BTreeSet<Input>) -> Branches {
        let mut fresh = Alternatives::new();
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

    /// Tries a few starts that change many values at once, and each preset.
    fn add_sample(&self, trials: &mut Vec<Rc<Trial<T>>>) {
        let base = trials[0].when.clone();
        let mut seen: BTreeSet<When> = trials.iter().map(|trial| trial.when.clone()).collect();
        let mut alternatives = Alternatives::new();
        let mut held: BTreeSet<Input> = Input::all_chosen_in(&base).collect();
        let mut learned_from = 0;

        // A changed value can lead to inputs that no earlier start read.
        for _ in 0..limits::SAMPLE_ROUNDS {
            let known = alternatives.len();
            for trial in &trials[learned_from..] {
                let mut fresh = self.branches(trial, held.clone()).fresh;
                // The import has no other chosen value, and a variable makes an error a warning.
                for reading in trial.readings.iter().filter(|reading| reading.is_import_value("")) {
                    fresh.entry(reading.input.clone()).or_default().shift_remove("");
                }
                held.extend(fresh.keys().cloned());
                fresh.retain(|input, values| {
                    !values.is_empty()
                        && (input.is_parameter() || self.effort != Effort::Exhaustive)
                });
                alternatives.extend(fresh);
            }
            learned_from = trials.len();
            if alternatives.len() == known {
                break;
            }

            let mut starts = sample::each_value(&base, &alternatives);
            starts.extend(sample::each_pair(&base, &alternatives));
            let presets = self.explorers.iter().flat_map(|explorer| explorer.presets());
            starts.extend(presets.map(|preset| sample::preset(&base, &alternatives, preset)));

            for (index, when) in starts.into_iter().enumerate() {
                if index > 0 && self.is_spent() {
                    return;
                }
                if seen.insert(when.clone()) {
                    trials.push(self.ask_allowed(when));
                }
            }
        }
    }

    /// One value that a validation refuses must not cost the sample all the others of its start.
    fn ask_allowed(&self, when: When) -> Rc<Trial<T>> {
        let trial = self.ask_sample(when);
        let mut allowed = trial.when.clone();
        for reading in trial.readings.iter().filter(|reading| reading.is_forbidden) {
            reading.input.reset_in(&mut allowed);
        }
        if allowed == trial.when { trial } else { self.ask_sample(allowed) }
    }

    /// Says of each input that was read whether its tried values stand for all.
    fn conclude(&self, trials: Vec<Rc<Trial<T>>>, cut_after: Option<usize>) -> Explored<T> {
        let mut untried: IndexMap<Input, Untried> = IndexMap::new();
        let mut judged = BTreeSet::new();
        let mut is_narrowed = false;
        // It is the mildest reason, so any other takes its place.
        let is_about_keys = |untried: &Untried| untried.reason == Reason::Keys;

        for trial in &trials {
            for reading in &trial.readings {
                let input = &reading.input;
                if !self.is_varied(&trial.when, reading) {
                    is_narrowed |= input.is_varied();
                    continue;
                }

                // What is done with an unknown or with the import's value says nothing of the rest.
                let has_value = reading.value.is_some() && !reading.is_import_only;
                let own = trial.untried.iter().filter(|doubt| has_value && doubt.input == *input);
                let mut doubt = own.min_by_key(|doubt| is_about_keys(doubt)).cloned();
                if doubt.as_ref().is_none_or(is_about_keys)
                    && (judged.insert(input) || reading.has_unknown_values())
                {
                    let mut templates = self.explorers.iter().map(|explorer| explorer.template);
                    doubt = templates.find_map(|template| template.doubt(reading)).or(doubt);
                }
                if let Some(doubt) = doubt
                    && untried.get(input).is_none_or(is_about_keys)
                {
                    untried.insert(input.clone(), doubt);
                }
            }
        }

        let untried = untried.into_values().collect();
        Explored { trials, cut_after, untried, unknown_presets: Vec::new(), is_narrowed }
    }
}
