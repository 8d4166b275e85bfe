//! What asking a question of one build, or of all, comes to.

use std::rc::Rc;

use crate::coder::{Input, Reading, Untried};
use crate::diagnostic::When;
use crate::source::Span;

/// One answer, which holds for every start that agrees with its readings.
pub struct Trial<T> {
    pub when: When,
    pub readings: Vec<Rc<Reading>>,
    pub answer: T,
    /// Where the answer rests on more of an input than its tried values settle.
    pub untried: Vec<Untried>,
    /// Fewer values than `when` has may give the same answer.
    pub is_sample: bool,
    /// The validation of something that the question did not read rules this start out.
    pub is_refused: bool,
}

/// The trials that stand for all starts.
pub struct Explored<T> {
    /// The first that was asked, and then by the number of values chosen. Other starts that no user
    /// can ask for are left out.
    pub trials: Vec<Rc<Trial<T>>>,
    /// If there were too many starts: every one with up to this many chosen values was tried.
    pub cut_after: Option<usize>,
    /// One for each input of which values that were not tried may give another answer.
    pub untried: Vec<Untried>,
    /// The headers of the presets whose prebuilds were not tried, because a value is unknown.
    pub unknown_presets: Vec<Span>,
    /// An input was read that flags, or the kind of build, keep from being varied.
    pub is_narrowed: bool,
}

impl<T> Trial<T> {
    pub fn reads(&self, input: &Input) -> bool {
        self.readings.iter().any(|reading| reading.input == *input)
    }

    /// Whether it is the build that imports the template, which plans and runs nothing.
    pub fn is_import(&self) -> bool {
        self.readings.iter().any(|reading| reading.is_import_only)
    }

    /// Whether neither a user nor the import can have this build.
    pub fn is_forbidden(&self) -> bool {
        // The import has every other value at its default.
        let is_chosen = |reading: &Rc<Reading>| {
            !reading.is_import_only && reading.input.is_entered_in(&self.when)
        };

        self.is_refused
            || self.readings.iter().any(|reading| reading.is_forbidden)
            || (self.is_import() && self.readings.iter().any(is_chosen))
    }

    /// Whether a workspace user can ask for this start. Only an administrator sets variables.
    pub fn is_a_users(&self) -> bool {
        self.when.variables.is_empty() && !self.is_import()
    }

    /// Whether it rests on a default that the callers of a lone module may replace.
    pub fn reads_module_defaults(&self) -> bool {
        self.readings.iter().any(|reading| reading.is_module_default)
    }
}

impl<T> Explored<T> {
    pub(super) fn append(&mut self, other: Self) {
        self.trials.extend(other.trials);
        self.cut_after = self.cut_after.into_iter().chain(other.cut_after).min();
        self.is_narrowed |= other.is_narrowed;
        for doubt in other.untried {
            if !self.untried.iter().any(|known| known.input == doubt.input) {
                self.untried.push(doubt);
            }
        }
    }

    /// Leaves out the builds that nobody can have, except the one that the flags ask for.
    pub(super) fn retain_possible(&mut self, has_import: bool) {
        let others = self.trials.split_off(1).into_iter();
        let is_possible =
            |trial: &Rc<Trial<T>>| !trial.is_forbidden() && (has_import || !trial.is_import());
        self.trials.extend(others.filter(is_possible));
    }

    /// A variable has its one value in all the starts that users can ask for.
    pub fn untried_parameters(&self) -> impl Iterator<Item = &Untried> {
        self.untried.iter().filter(|untried| untried.input.is_parameter())
    }

    pub fn reads(&self, input: &Input) -> bool {
        self.trials.iter().any(|trial| trial.reads(input))
    }
}
