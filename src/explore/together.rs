//! Explores two revisions of a template at once, giving both the same values.

use std::rc::Rc;

use super::search::{Builds, Effort, Search};
use super::{Explorer, Trial, report};
use crate::coder::{Build, Input};
use crate::diagnostic::When;

pub struct Together<T> {
    /// Each build as it is reported, those with the fewest values first.
    pub answers: Vec<(When, T)>,
    /// Clauses that say why those do not stand for every start. Empty if they do.
    pub untried: Vec<String>,
}

/// The answer, if the build is one that is worth comparing.
type Compared<T> = Trial<Option<T>>;

/// Varies what the question reads of either revision, with the values that either suggests.
pub fn together<'t, T>(
    old: &Explorer<'t>,
    new: &Explorer<'t>,
    question: impl Fn(&Build, &Build) -> T,
) -> Together<T> {
    let ask = |when: When| ask_both(old, new, when, &question);
    let explored = Search::new(&[old, new], Effort::Exhaustive, &ask).every_kind(Builds::Running);

    let mut untried = Vec::new();
    if let Some(covered) = explored.cut_after {
        untried.push(format!("there are too many starts, and {}", report::tried(covered)));
    }
    for doubt in explored.untried_parameters() {
        let (input, reason) = (doubt.input.in_words(), doubt.reason.in_words());
        untried.push(format!("not every value of {input} is tried: {reason}"));
    }
    if !explored.unknown_presets.is_empty() {
        untried.push("a preset that keeps prebuilds has unknown values".into());
    }

    let reported = |trial: Compared<T>| {
        Some((new.as_reported(&trial.when).unwrap_or_default(), trial.answer?))
    };
    let trials = explored.trials.into_iter().filter_map(Rc::into_inner);
    Together { answers: trials.filter_map(reported).collect(), untried }
}

fn ask_both<T>(
    old: &Explorer,
    new: &Explorer,
    when: When,
    question: &impl Fn(&Build, &Build) -> T,
) -> Compared<T> {
    let mut answer = None;
    let mut after = None;
    let before = old.ask(when.clone(), |old_build| {
        after = Some(new.ask(when, |new_build| answer = Some(question(old_build, new_build))));
    });

    let mut both = Trial {
        when: before.when.clone(),
        readings: Vec::new(),
        answer,
        untried: Vec::new(),
        is_sample: false,
        is_refused: false,
    };
    let sides: Vec<&Trial<()>> = [&before].into_iter().chain(&after).collect();
    for side in &sides {
        both.readings.extend(side.readings.iter().cloned());
        both.untried.extend(side.untried.iter().cloned());
    }

    let is_left_out = both.when != new.base_when && is_ruled_out(&sides);
    if is_left_out || both.is_import() || new.is_provisional(&both) {
        both.answer = None;
    }
    both
}

/// A value that only one revision offers is a start of that revision, so it is compared.
fn is_ruled_out(sides: &[&Trial<()>]) -> bool {
    let readings = || sides.iter().flat_map(|side| &side.readings);
    let is_offered =
        |input: &Input| readings().any(|reading| reading.input == *input && !reading.is_forbidden);

    sides.iter().all(|side| side.is_forbidden())
        || readings().any(|reading| reading.is_forbidden && !is_offered(&reading.input))
}
