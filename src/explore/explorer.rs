//! Asks one question of every start that could answer it differently.
//!
//! An answer names the inputs that it read. Any other start either agrees on all of them, and so has the same answer,
//! or first differs in one. Branching on that one, with the earlier ones held, covers every start exactly once.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::coder::{Build, Coverage, Input, Reading, Template};
use crate::diagnostic::{BuildKind, Code, Diagnostic, Found, Gap, Severity, When};
use crate::limits;

/// What it costs to set up a start, in evaluation steps.
const START_COST: usize = 50;
/// Starts are kept for other questions only while exploring has cost less than this, which bounds their memory.
const KEPT_STEPS: usize = 500_000;

/// Which builds the user asks to have tried.
#[derive(Clone, Copy)]
pub struct Options {
    /// Whether to try other values than the defaults.
    pub explores: bool,
    /// The one kind of build to check, if not all.
    pub build: Option<BuildKind>,
}

pub struct Explorer<'t> {
    pub template: &'t Template<'t>,
    /// The build that the flags ask for, with default values.
    pub base: Rc<Build<'t>>,
    pub base_when: When,
    pub explores: bool,
    /// A flag chose the kind of build.
    pub is_build_fixed: bool,
    /// Starts one value away from the base, which many questions share.
    neighbours: RefCell<FxHashMap<When, Rc<Build<'t>>>>,
    spent: Cell<usize>,
}

/// One answer, which holds for every start that agrees with its readings.
pub struct Trial<T> {
    pub when: When,
    pub readings: Vec<Rc<Reading>>,
    pub answer: T,
    /// Fewer values than `when` has may give the same answer.
    pub is_extreme: bool,
}

pub struct Explored<T> {
    /// The base first, then by the number of values chosen. Starts that no user can ask for are left out.
    pub trials: Vec<Rc<Trial<T>>>,
    pub coverage: Coverage,
    /// If there were too many starts: every one with up to this many chosen values was tried.
    pub cut_after: Option<usize>,
}

/// The starts that branch off one trial.
struct Branches {
    when: When,
    held: BTreeSet<Input>,
    /// The inputs that the trial was the first to read, each with its other values.
    fresh: Vec<(Input, Vec<String>)>,
}

impl<T> Trial<T> {
    pub fn reads(&self, input: &Input) -> bool {
        self.readings.iter().any(|reading| reading.input == *input)
    }

    fn is_import(&self) -> bool {
        self.readings.iter().any(|reading| reading.is_import_only)
    }

    pub fn is_forbidden(&self) -> bool {
        // The import has every other value at its default.
        let is_chosen = |reading: &Rc<Reading>| {
            !reading.is_import_only && reading.input.chosen_in(&self.when).is_some()
        };
        self.readings.iter().any(|reading| reading.is_forbidden)
            || (self.is_import() && self.readings.iter().any(is_chosen))
    }

    /// Whether a workspace user can ask for this start, so that a fault in it is an error.
    pub fn is_a_users(&self) -> bool {
        self.when.variables.is_empty() && !self.is_import()
    }
}

impl<'t> Explorer<'t> {
    pub fn new(template: &'t Template<'t>, options: Options) -> Self {
        let base_when = When { build: options.build.unwrap_or_default(), ..When::default() };
        Self {
            template,
            base: Rc::new(Build::new(template, base_when.clone())),
            base_when,
            explores: options.explores,
            is_build_fixed: options.build.is_some(),
            neighbours: RefCell::default(),
            spent: Cell::new(0),
        }
    }

    pub fn build(&self, when: &When) -> Rc<Build<'t>> {
        let new = || Rc::new(Build::new(self.template, when.clone()));
        match when.size().saturating_sub(self.base_when.size()) {
            _ if *when == self.base_when => self.base.clone(),
            0 | 1 if self.spent.get() < KEPT_STEPS => {
                self.neighbours.borrow_mut().entry(when.clone()).or_insert_with(new).clone()
            }
            _ => new(),
        }
    }

    pub fn ask<T>(&self, when: When, question: impl FnOnce(&Build) -> T) -> Trial<T> {
        self.ask_in(&self.build(&when), when, question)
    }

    /// For several questions about one start.
    pub fn ask_in<T>(
        &self,
        build: &Build,
        when: When,
        question: impl FnOnce(&Build) -> T,
    ) -> Trial<T> {
        let before = build.evaluator.steps();
        let (answer, readings) = build.ask(question);
        if when != self.base_when {
            self.spend(
                START_COST + build.evaluator.steps().min(limits::STEPS).saturating_sub(before),
            );
        }
        Trial { when, readings, answer, is_extreme: false }
    }

    fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get().saturating_add(steps));
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() > limits::EXPLORATION_STEPS
    }

    /// Tries the starts that differ from `first` in what the question reads, those with fewer values first.
    pub fn explore<T>(&self, first: Rc<Trial<T>>, question: impl Fn(&Build) -> T) -> Explored<T> {
        let mut explored =
            Explored { trials: vec![first.clone()], coverage: Coverage::All, cut_after: None };
        let mut level =
            VecDeque::from([self.branches(&first, BTreeSet::new(), &mut explored.coverage)]);
        let mut tried = 1;
        for depth in 0.. {
            let size: usize = level
                .iter()
                .flat_map(|branches| &branches.fresh)
                .map(|(_, values)| values.len())
                .sum();
            // Pairs are always tried.
            if size == 0 || (depth >= 2 && tried + size > limits::STARTS) {
                explored.cut_after = (size > 0).then_some(depth);
                break;
            }
            tried += size;
            for Branches { when, mut held, fresh } in std::mem::take(&mut level) {
                for (input, values) in fresh {
                    held.insert(input.clone());
                    for value in values {
                        if self.is_spent() {
                            return Explored { cut_after: Some(depth), ..explored };
                        }
                        let mut when = when.clone();
                        input.choose_in(&mut when, value);
                        let trial = self.ask(when, &question);
                        level.push_back(self.branches(
                            &trial,
                            held.clone(),
                            &mut explored.coverage,
                        ));
                        explored.trials.extend((!trial.is_forbidden()).then(|| Rc::new(trial)));
                    }
                }
            }
        }
        if explored.cut_after.is_some() {
            explored.trials.extend(self.extreme(&first, question).map(Rc::new));
        }
        explored
    }

    fn branches<T>(
        &self,
        trial: &Trial<T>,
        held: BTreeSet<Input>,
        coverage: &mut Coverage,
    ) -> Branches {
        let mut fresh: Vec<(Input, Vec<String>)> = Vec::new();
        for reading in trial.readings.iter().filter(|reading| !held.contains(&reading.input)) {
            // A prebuild has only its preset's values.
            let is_varied = self.explores
                && (trial.when.build != BuildKind::Prebuild
                    || matches!(reading.input, Input::Variable(_)));
            *coverage =
                (*coverage).max(if is_varied { reading.coverage() } else { Coverage::Telling });
            let values = if is_varied { self.template.alternatives(reading) } else { Vec::new() };
            self.spend(values.len());
            // Two blocks may declare one parameter.
            if !values.is_empty() && fresh.iter().all(|(input, _)| *input != reading.input) {
                fresh.push((reading.input.clone(), values));
            }
        }
        self.spend(held.len() + fresh.len());
        Branches { when: trial.when.clone(), held, fresh }
    }

    /// The start with every parameter changed, which finds the list that is empty only when no box is ticked.
    fn extreme<T>(&self, first: &Trial<T>, question: impl Fn(&Build) -> T) -> Option<Trial<T>> {
        let mut when = first.when.clone();
        for reading in
            first.readings.iter().filter(|reading| matches!(reading.input, Input::Parameter(_)))
        {
            self.template
                .alternatives(reading)
                .into_iter()
                .take(1)
                .for_each(|value| reading.input.choose_in(&mut when, value));
        }
        let mut trial = Trial { is_extreme: true, ..self.ask(when, question) };
        let read: BTreeSet<Input> =
            trial.readings.iter().map(|reading| reading.input.clone()).collect();
        trial.when.parameters.retain(|name, _| read.contains(&Input::Parameter(name.clone())));
        (!trial.is_forbidden()).then_some(trial)
    }

    /// Drops the values of `when` that `shows` does not need.
    pub fn shrink(&self, mut when: When, shows: impl Fn(&When) -> bool) -> When {
        for name in when.parameters.keys().cloned().collect::<Vec<_>>() {
            let mut smaller = when.clone();
            smaller.parameters.remove(&name);
            if !self.is_spent() && shows(&smaller) {
                when = smaller;
            }
        }
        when
    }

    /// Whether the trial stands in for others, because it lacks a value of which every possible one is tried.
    pub fn is_provisional<T>(&self, trial: &Trial<T>) -> bool {
        let is_enumerated = |reading: &Rc<Reading>| {
            matches!(reading.input, Input::Parameter(_)) && reading.coverage() != Coverage::Telling
        };
        self.explores
            && trial.when.build != BuildKind::Prebuild
            && trial
                .readings
                .iter()
                .any(|reading| reading.value.is_none() && is_enumerated(reading))
    }

    /// A finding of one trial as it is reported: with its values, and no graver than its start allows.
    pub fn attribute<T>(&self, trial: &Trial<T>, finding: Diagnostic) -> Option<Diagnostic> {
        if self.is_provisional(trial) && finding.severity != Severity::Error {
            return None;
        }
        let finding = if trial.is_import() {
            finding.assuming("the empty value that the import gives a parameter without a default")
        } else {
            finding
        };
        Some(self.happens(&trial.when, finding))
    }

    /// Says that all that a check found happens in the start `when`.
    pub fn all_happen(&self, when: &When, found: Found) -> Found {
        let faults = found.faults.into_iter().map(|fault| self.happens(when, fault));
        let gaps = found.gaps.into_iter().map(|gap| Gap { when: self.as_reported(when), ..gap });
        Found { faults: faults.collect(), gaps: gaps.collect() }
    }

    /// What a user must add to their flags to get the start `when`.
    pub fn as_reported(&self, when: &When) -> Option<When> {
        if *when == self.base_when {
            return None;
        }
        let build = if self.is_build_fixed { BuildKind::Start } else { when.build };
        Some(When { build, ..when.clone() })
    }

    /// Says that a finding happens in the start `when`.
    pub fn happens(&self, when: &When, mut finding: Diagnostic) -> Diagnostic {
        if *when == self.base_when {
            return finding;
        }
        if finding.code == Code::LimitExceeded {
            let message = format!("a start is not checked: {}", finding.message);
            finding = Gap::new(finding.span, message).into_note();
        }
        finding.when = self.as_reported(when);
        if when.variables.is_empty() { finding } else { finding.at_most_warning() }
    }
}
