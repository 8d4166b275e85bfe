//! Asks questions of a template's builds, within one budget.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::search::{Builds, Effort, Search};
use super::{Explored, Trial};
use crate::coder::{Asked, Build, Guards, Input, Preset, Reason, Template, Untried};
use crate::diagnostic::{BuildKind, When};
use crate::limits;
use crate::scripts::Library;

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
    /// Reads each distinct script once for all builds.
    pub scripts: Rc<Library>,
    /// The build that the flags ask for, with default values.
    pub base: Rc<Build<'t>>,
    pub base_when: When,
    pub explores: bool,
    /// A flag chose the kind of build.
    pub is_build_fixed: bool,
    /// Questions share builds, and so what those have evaluated.
    builds: RefCell<FxHashMap<When, Rc<Build<'t>>>>,
    validation: OnceCell<Build<'t>>,
    presets: OnceCell<Vec<Preset>>,
    guards: OnceCell<Guards<'t>>,
    /// The inputs of the quick checks that settled for a sample of their builds.
    sampled: RefCell<BTreeSet<Input>>,
    spent: Cell<usize>,
}

impl<'t> Explorer<'t> {
    pub fn new(template: &'t Template<'t>, options: Options) -> Self {
        let base_when = When { build: options.build.unwrap_or_default(), ..When::default() };
        Self {
            template,
            scripts: Library::of(template),
            base: Rc::new(Build::new(template, base_when.clone())),
            base_when,
            explores: options.explores,
            is_build_fixed: options.build.is_some(),
            builds: RefCell::default(),
            validation: OnceCell::new(),
            presets: OnceCell::new(),
            guards: OnceCell::new(),
            sampled: RefCell::default(),
            spent: Cell::new(0),
        }
    }

    pub fn build(&self, when: &When) -> Rc<Build<'t>> {
        if *when == self.base_when {
            return self.base.clone();
        }

        let new = || {
            if !Input::are_supposed_in(when) {
                log::debug!("trying the build {}", when.in_words());
            }
            Rc::new(Build::new(self.template, when.clone()))
        };
        if self.spent.get() >= KEPT_STEPS {
            return new();
        }
        self.builds.borrow_mut().entry(when.clone()).or_insert_with(new).clone()
    }

    /// Whether a later question may be asked of this same build.
    pub fn keeps(&self, build: &Build) -> bool {
        self.spent.get() < KEPT_STEPS
            || Rc::ptr_eq(&build.evaluator.root, &self.base.evaluator.root)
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
        let Asked { answer, readings, untried } = build.examine(question);
        let mut trial =
            Trial { when, readings, answer, untried, is_sample: false, is_refused: false };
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
            trial.untried.extend(refusal.untried.iter().cloned());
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

    /// Asks a question of the builds that can change its answer: those that differ in what it reads.
    /// [`Explorer::gaps`] words what was not tried.
    pub fn search<T>(
        &self,
        builds: Builds,
        effort: Effort,
        question: impl Fn(&Build) -> T,
    ) -> Explored<T> {
        let ask = |when| self.ask(when, &question);
        let mut explored = Search::new(&[self], effort, &ask).every_kind(builds);
        explored.retain_possible(builds == Builds::All);
        if effort == Effort::Quick {
            // Nobody types a repository into a field for ports.
            explored.trials.retain(|trial| {
                trial.when == self.base_when
                    || !trial.readings.iter().any(|reading| self.template.is_unasked_url(reading))
            });
        }
        if effort == Effort::Quick && explored.cut_after.is_some() {
            let readings = explored.trials.iter().flat_map(|trial| &trial.readings);
            let varied =
                readings.filter(|reading| reading.input.is_varied() && !reading.is_fixed());
            let inputs: BTreeSet<&Input> = varied.map(|reading| &reading.input).collect();
            self.sampled.borrow_mut().extend(inputs.into_iter().cloned());
        } else if effort == Effort::Quick {
            // One instance is like another whatever its key, and the catalogue has no faults.
            let untried = explored.untried_parameters().filter(|untried| {
                untried.reason != Reason::Keys
                    && !untried.span.is_some_and(|span| self.template.is_catalogued(span))
            });
            self.sampled.borrow_mut().extend(untried.map(|untried| untried.input.clone()));
        }
        explored
    }

    /// The inputs of which a check without notes has tried only some values or combinations.
    pub fn sampled(&self) -> Vec<Input> {
        self.sampled.borrow().iter().cloned().collect()
    }

    /// Tries every build of the same kind as `first` that differs from it in what the question
    /// reads.
    pub fn explore<T>(&self, first: Rc<Trial<T>>, question: impl Fn(&Build) -> T) -> Explored<T> {
        let ask = |when| self.ask(when, &question);
        let mut explored = Search::new(&[self], Effort::Exhaustive, &ask).run(first);
        explored.retain_possible(true);
        explored
    }

    /// Stands in for the values that `explored` has not tried: asks of the builds like `when` in which
    /// those parameters are unknown, and each test on them or on the owner goes either way. Some of
    /// these builds cannot happen, so what they show is never reported. `None` if even they leave
    /// something out.
    pub fn suppose<T, U>(
        &self,
        when: When,
        explored: &Explored<U>,
        effort: Effort,
        question: impl Fn(&Build) -> T,
    ) -> Option<Explored<T>> {
        let when = Input::supposing(self.template, when, explored.untried_parameters())?;
        let ask = |when| self.ask(when, &question);
        let mut supposed = Search::new(&[self], effort, &ask).run(Rc::new(ask(when.clone())));
        supposed.retain_possible(true);

        let is_covered = |untried: &Untried| {
            untried.input.chosen_in(&when).is_some()
                && (untried.reason == Reason::Keys || !untried.input.is_entered_in(&when))
        };
        let is_complete =
            supposed.cut_after.is_none() && supposed.untried_parameters().all(is_covered);
        is_complete.then_some(supposed)
    }

    /// Whether the stop build may answer differently from the starts.
    pub fn wants_stop<T>(&self, starts: &Explored<T>) -> bool {
        self.explores && !self.is_build_fixed && starts.reads(&Input::Transition)
    }

    /// To a question that never asks, a prebuild is a start with a preset's values.
    pub fn wants_prebuilds<T>(&self, starts: &Explored<T>) -> bool {
        self.base_when.build == BuildKind::Prebuild
            || (!self.is_build_fixed && starts.reads(&Input::Prebuild))
    }

    /// `when` itself if the validations allow it. Otherwise, the starts that they allow and that
    /// add values to it.
    pub fn allowed_with(&self, when: &When) -> Vec<When> {
        let explored = self.explore(Rc::new(self.ask(when.clone(), |_| ())), |_| ());
        let allowed = explored.trials.iter().filter(|trial| !trial.is_forbidden());
        allowed.map(|trial| trial.when.clone()).collect()
    }

    /// Whether the trial only leads to others: it leaves a parameter unknown to which they give
    /// values.
    pub fn is_provisional<T>(&self, trial: &Trial<T>) -> bool {
        self.explores
            && trial.when.build != BuildKind::Prebuild
            && trial.readings.iter().any(|reading| {
                reading.awaits_a_value() && reading.input.chosen_in(&trial.when).is_none()
            })
    }
}
