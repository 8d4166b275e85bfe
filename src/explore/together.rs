//! Explores two revisions of a template at once, giving both the same values.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::search::{Depth, Search};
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
    let search = Search { explorers: &[old, new], ask: &ask, limit: usize::MAX, depth: Depth::All };
    let explored = search.run(Rc::new(ask(new.base_when.clone())));

    let mut untried = Vec::new();
    if let Some(covered) = explored.cut_after {
        untried.push(format!("there are too many starts, and {}", report::tried(covered)));
    }
    for doubt in explored.doubts.iter().filter(|doubt| doubt.input.is_parameter()) {
        let (input, reason) = (doubt.input.in_words(), doubt.reason.in_words());
        untried.push(format!("not every value of {input} is tried: {reason}"));
    }

    let has_prebuilds = explored.reads(&Input::Prebuild) && !new.is_build_fixed;
    let mut trials: Vec<_> = explored.trials.into_iter().filter_map(Rc::into_inner).collect();
    if has_prebuilds {
        let prebuilds: BTreeSet<When> = old.prebuilds().chain(new.prebuilds()).collect();
        for mut trial in prebuilds.into_iter().map(ask) {
            let read: BTreeSet<Input> = trial.readings.iter().map(|it| it.input.clone()).collect();
            trial.when.parameters.retain(|name, _| read.contains(&Input::Parameter(name.clone())));
            trials.push(trial);
        }

        if old.presets().iter().chain(new.presets()).any(|it| it.unknown_prebuilds.is_some()) {
            untried.push("a preset that keeps prebuilds has unknown values".into());
        }
    }

    let reported = |trial: Compared<T>| {
        Some((new.as_reported(&trial.when).unwrap_or_default(), trial.answer?))
    };
    Together { answers: trials.into_iter().filter_map(reported).collect(), untried }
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
        doubts: Vec::new(),
        is_extreme: false,
        is_refused: false,
    };
    let sides: Vec<&Trial<()>> = [&before].into_iter().chain(&after).collect();
    for side in &sides {
        both.readings.extend(side.readings.iter().cloned());
        both.doubts.extend(side.doubts.iter().cloned());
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
    let is_offered = |input: &Input| readings().any(|it| it.input == *input && !it.is_forbidden);

    sides.iter().all(|side| side.is_forbidden())
        || readings().any(|reading| reading.is_forbidden && !is_offered(&reading.input))
}
