//! What goes wrong when scripts run together, or poll in vain.

mod lock_contention;
mod missing_order;
pub(super) mod poll_deadlock;
mod proposal;
mod wording;

use std::cell::RefCell;

use super::Survey;
use crate::diagnostic::Found;
use crate::races::{self, Races, Surroundings};
use crate::rewrite::Writer;
use crate::source::Span;

/// `missing-order` and `lock-contention`, which one search of each build finds.
pub(super) fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let surroundings = Surroundings::default();
    let writer = RefCell::new(Writer::new(explorer.template));

    let builds = survey.plans(
        |ordered| {
            let races = races::find(ordered, &surroundings);
            let remedies = proposal::remedies(ordered, &mut writer.borrow_mut(), &races.all);
            (races, remedies)
        },
        |(races, _)| keys(races),
    );

    let mut found = Found { faults: Vec::new(), gaps: builds.gaps };
    let mut missing = missing_order::Notes::default();
    for (when, (races, remedies)) in builds.answers {
        let contentions = races.contentions.into_iter().map(lock_contention::note);
        let faults = contentions.chain(races.slips.into_iter().map(missing_order::slip)).collect();
        found.append(explorer.all_happen(&when, Found { faults, gaps: races.gaps }));
        missing.add(&when, races.all, remedies);
    }

    for (when, note) in missing.finish(&mut writer.into_inner()) {
        found.faults.push(explorer.happens(&when, note));
    }
    found
}

fn keys(races: &Races) -> Vec<(Span, Span)> {
    let contentions = races.contentions.iter().map(|found| &found.places);
    let contentions = contentions.map(|[first, second]| (first.label.span, second.label.span));
    races.all.iter().map(|race| race.key()).chain(contentions).collect()
}
