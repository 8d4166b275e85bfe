//! Reads each script in the starts that can change its text.
//!
//! Each block has a search of its own, so the builds that they need add up and do not multiply.

use rustc_hash::FxHashSet;

use super::{CHECKS, Subject};
use crate::coder::Build;
use crate::diagnostic::{Diagnostic, Found};
use crate::explore::{Builds, Effort};
use crate::lints::Survey;
use crate::scripts::{Coverage, Inventory, Slot, slots};

/// What the scripts of one slot come to in one build.
struct Answer {
    faults: Vec<Diagnostic>,
    coverage: Coverage,
}

pub fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let template = explorer.template;

    // Callers give a module its values, and are checked with those. So one build will do, in which
    // its variables are unknown.
    let alone = template.is_lone_module();
    let alone = alone.then(|| Build::without_defaults(template, explorer.base_when.clone()));

    let mut found = Found::default();
    for slot in slots(template.tree()) {
        let question = |build: &Build| check_slot(survey, explorer.scripts.inventory(build), &slot);
        let Answer { faults, coverage } = match &alone {
            Some(build) => question(build),
            None => in_every_start(survey, question),
        };

        // Of the starts that have a fault, the first takes the fewest values.
        let mut seen = FxHashSet::default();
        found.faults.extend(faults.into_iter().filter(|fault| seen.insert(fault.identity())));
        explorer.scripts.cover(coverage);
    }
    found
}

/// A note for each script and module that the search for races cannot read either.
pub fn unread(survey: &Survey) -> Found {
    let gaps = survey.explorer.scripts.coverage().unread.into_iter().map(|unread| unread.gap);
    Found { faults: Vec::new(), gaps: gaps.filter(|gap| gap.remedy.is_some()).collect() }
}

fn in_every_start(survey: &Survey, question: impl Fn(&Build) -> Answer) -> Answer {
    let explorer = survey.explorer;
    let mut explored = explorer.search(Builds::Running, Effort::Quick, &question);
    explorer.narrow(&mut explored, &question, |answer| {
        answer.faults.iter().map(Diagnostic::identity).collect()
    });

    // The scripts are counted in the first start in which one cannot be read, or else that has any.
    // A start that leaves a parameter unknown only leads to the others.
    let counted = explored.trials.iter().min_by_key(|trial| {
        let coverage = &trial.answer.coverage;
        (coverage.is_empty(), explorer.is_provisional(trial), coverage.unread.is_empty())
    });

    Answer {
        faults: explorer.collect(&explored, |answer| answer.faults.clone().into()).faults,
        coverage: counted.map(|trial| trial.answer.coverage.clone()).unwrap_or_default(),
    }
}

fn check_slot(survey: &Survey, inventory: Inventory, slot: &Slot) -> Answer {
    let build = inventory.build;
    let mut answer = Answer { faults: Vec::new(), coverage: Coverage::default() };
    let scripts = inventory.scripts_at(slot).unwrap_or_else(|failure| {
        answer.coverage.add_failure(slot, &failure);
        Vec::new()
    });

    // The other instances of a block would only repeat a fault.
    let mut checks = CHECKS.to_vec();
    for script in &scripts {
        answer.coverage.add(build, script);
        let Ok(Some(text)) = script.text_alone(build) else { continue };

        let subject = Subject { survey, build, script, text };
        checks.retain(|check| check(&subject).map(|fault| answer.faults.push(fault)).is_none());
    }
    answer
}
