//! Notes on the starts that exploration could not try.

use crate::coder::{Input, Preset, Site};
use crate::diagnostic::{Gap, words};
use crate::explore::Explored;
use crate::order::Resolved;
use crate::source::Span;

/// The note for `what`, of which only the starts with up to `covered` chosen values were tried.
pub fn too_many_starts(span: Span, what: &str, covered: usize) -> Gap {
    let tried = match covered {
        0 => "only some were checked".into(),
        2 => "every pair of values was checked".into(),
        _ => format!("those that change up to {} were checked", words::count(covered, "value")),
    };
    Gap::new(span, format!("{what} has too many starts to check them all; {tried}"))
        .remedy("split the rule, or fix some values with --param")
}

/// For a rule that reads a parameter whose values we cannot list, or that no value we tried brings into being.
pub fn values(site: &Site, all: &Explored<Resolved>) -> Option<Gap> {
    site.block()?;
    let readings = || all.trials.iter().flat_map(|trial| &trial.readings);
    if all.trials.iter().any(|trial| !trial.answer.found.gaps.is_empty()) {
        return None;
    }
    let is_absent = !all.trials.iter().any(|trial| trial.answer.surely_exists);
    let reading = readings()
        .find(|it| it.has_unknown_values())
        .or(readings().find(|it| is_absent && it.takes_hints()))?;
    let what = match &reading.input {
        Input::Parameter(name) => format!("the parameter {}", words::quote(name)),
        Input::Variable(name) => format!("var.{name}"),
        Input::Transition | Input::Prebuild => return None,
    };
    let message = match reading.has_unknown_values() {
        true => format!(
            "this rule is not checked with every value of {what}: its options or validation are not known"
        ),
        false => format!(
            "this rule is not checked: it has no instance with any value of {what} that was tried"
        ),
    };
    Some(Gap::new(site.header(), message).remedy(reading.input.remedy()?))
}

/// For a rule that asks whether it is in a prebuild.
pub fn prebuild(site: &Site, preset: &Preset) -> Option<Gap> {
    site.block()?;
    let message = "this rule is not checked in the prebuilds of a preset that has unknown values";
    Some(
        Gap::new(site.header(), message)
            .related(preset.unknown_prebuilds?, "this preset")
            .remedy("supply what the preset reads with --var, or run with --build prebuild"),
    )
}
