//! Asks questions of a template's builds, within one budget.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::search::{Depth, Search};
use super::{Explored, Trial};
use crate::coder::{Asked, Build, Guards, Preset, Template};
use crate::diagnostic::{BuildKind, When};
use crate::limits;

/// What it costs to set up a start, in evaluation steps.
const START_COST: usize = 50;
/// Starts are kept for other questions only while exploring has cost less than this, which bounds
/// their memory.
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
    validation: OnceCell<Build<'t>>,
    presets: OnceCell<Vec<Preset>>,
    guards: OnceCell<Guards<'t>>,
    spent: Cell<usize>,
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
            validation: OnceCell::new(),
            presets: OnceCell::new(),
            guards: OnceCell::new(),
            spent: Cell::new(0),
        }
    }

    pub fn build(&self, when: &When) -> Rc<Build<'t>> {
        if *when == self.base_when {
            return self.base.clone();
        }

        let new = || Rc::new(Build::new(self.template, when.clone()));
        if when.size() > self.base_when.size() + 1 || self.spent.get() >= KEPT_STEPS {
            return new();
        }
        self.neighbours.borrow_mut().entry(when.clone()).or_insert_with(new).clone()
    }

    /// What `terraform validate` sees.
    pub fn validation(&self) -> &Build<'t> {
        self.validation.get_or_init(|| Build::validation(self.template))
    }

    /// None if only one build is checked.
    pub fn presets(&self) -> &[Preset] {
        self.presets.get_or_init(|| if self.explores { self.base.presets() } else { Vec::new() })
    }

    /// The prebuild of each preset that surely keeps some.
    pub fn prebuilds(&self) -> impl Iterator<Item = When> {
        let presets = self.presets().iter().filter(|preset| preset.has_prebuilds);
        presets.map(|preset| When {
            build: BuildKind::Prebuild,
            parameters: preset.parameters.clone(),
            ..When::default()
        })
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
        let Asked { answer, readings, doubts } = build.examine(question);
        let mut trial =
            Trial { when, readings, answer, doubts, is_extreme: false, is_refused: false };
        if trial.when == self.base_when {
            return trial;
        }

        // Another value of what the validation read may let the same answer through, so those
        // inputs are varied too.
        let guards = self.guards.get_or_init(|| Guards::of(self.template));
        if let Some(refusal) = build.refusal(guards, &trial.when) {
            let unread = refusal.readings.iter().filter(|reading| !trial.reads(&reading.input));
            let unread: Vec<_> = unread.cloned().collect();
            trial.readings.extend(unread);
            trial.doubts.extend(refusal.doubts.iter().cloned());
            trial.is_refused = true;
        }

        self.spend(START_COST + build.evaluator.steps().min(limits::STEPS).saturating_sub(before));
        trial
    }

    pub(super) fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get().saturating_add(steps));
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() > limits::EXPLORATION_STEPS
    }

    /// The evaluation steps of all builds so far.
    pub fn steps(&self) -> usize {
        self.base.evaluator.steps().saturating_add(self.spent.get())
    }

    /// Asks a question of the base build, and then explores from there.
    pub fn explore_all<T>(&self, question: impl Fn(&Build) -> T) -> Explored<T> {
        self.explore(Rc::new(self.ask(self.base_when.clone(), &question)), question)
    }

    /// Tries the starts that differ from `first` in what the question reads, those with fewer
    /// values first. [`Explorer::gaps`] says whether they stand for all.
    pub fn explore<T>(&self, first: Rc<Trial<T>>, question: impl Fn(&Build) -> T) -> Explored<T> {
        self.explore_at_most(usize::MAX, Depth::All, first, question)
    }

    /// Like `explore`, for a question that is too costly to ask of more than `limit` starts.
    pub fn explore_at_most<T>(
        &self,
        limit: usize,
        depth: Depth,
        first: Rc<Trial<T>>,
        question: impl Fn(&Build) -> T,
    ) -> Explored<T> {
        let ask = |when| self.ask(when, &question);
        let mut explored =
            Search { explorers: &[self], ask: &ask, limit, depth }.run(first.clone());

        explored.trials.retain(|trial| Rc::ptr_eq(trial, &first) || !trial.is_forbidden());
        explored
    }

    /// `when` itself if the validations allow it. Otherwise, the starts that they allow and that
    /// add values to it.
    pub fn allowed_with(&self, when: &When) -> Vec<When> {
        let explored = self.explore(Rc::new(self.ask(when.clone(), |_| ())), |_| ());
        let allowed = explored.trials.iter().filter(|trial| !trial.is_forbidden());
        allowed.map(|trial| trial.when.clone()).collect()
    }

    /// Drops the values of `when` that `shows` does not need.
    pub fn shrink(&self, when: &When, shows: impl Fn(&When) -> bool) -> When {
        let mut fewest = when.clone();
        for name in when.parameters.keys() {
            let mut smaller = fewest.clone();
            smaller.parameters.remove(name);
            if !self.is_spent() && shows(&smaller) {
                fewest = smaller;
            }
        }
        fewest
    }

    /// Whether the trial only leads to others: it leaves a parameter unknown to which they give
    /// values.
    pub fn is_provisional<T>(&self, trial: &Trial<T>) -> bool {
        self.explores
            && trial.when.build != BuildKind::Prebuild
            && trial.readings.iter().any(|reading| reading.awaits_a_value())
    }
}
