//! `missing-order`: the races of all the builds that were tried, each with the rule that ends it.

use std::cell::RefCell;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use super::proposal::{Remedy, remedies};
use crate::diagnostic::{Diagnostic, Fix, Found, When, words};
use crate::lints::{Race, Survey, races};
use crate::rewrite::{NewRule, Refusal, Writer};
use crate::source::Span;

/// A message tells of this many of the races that meet at one place.
const MOST_TOLD: usize = 3;

/// A race, as the first build that has it shows it.
struct Missing {
    race: Race,
    when: When,
    remedy: Remedy,
}

pub fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let writer = RefCell::new(Writer::new(explorer.template));
    let nearby = survey.nearby(|ordered| {
        let races = races(ordered);
        let remedies = remedies(ordered, &mut writer.borrow_mut(), &races.all);
        (races, remedies)
    });

    let mut found = Found { faults: Vec::new(), gaps: nearby.gaps };
    let mut by_race: IndexMap<_, Missing, FxBuildHasher> = IndexMap::default();
    for (when, (races, remedies)) in nearby.answers {
        found.append(explorer.all_happen(&when, Found { faults: Vec::new(), gaps: races.gaps }));

        for (race, remedy) in races.all.into_iter().zip(remedies) {
            match by_race.entry(race.key()) {
                Entry::Occupied(mut known) => known.get_mut().remedy.absorb(remedy),
                Entry::Vacant(new) => _ = new.insert(Missing { race, when: when.clone(), remedy }),
            }
        }
    }

    // One line may need what several others make, and a place has one finding.
    let mut by_place: IndexMap<Span, Vec<Missing>, FxBuildHasher> = IndexMap::default();
    for missing in by_race.into_values().filter(|missing| !missing.remedy.is_refuted) {
        by_place.entry(missing.race.need.span).or_default().push(missing);
    }

    let mut writer = writer.into_inner();
    for group in by_place.values() {
        let finding = with_remedy(note(group), group, &mut writer);
        found.faults.push(explorer.happens(&group[0].when, finding));
    }
    found
}

fn note(group: &[Missing]) -> Diagnostic {
    let mut note = group[0].race.note();

    for other in group.iter().take(MOST_TOLD).skip(1).map(|missing| missing.race.note()) {
        note.message += &format!("; {}", other.message);
        for assumption in other.assumptions {
            if !note.assumptions.contains(&assumption) {
                note.assumptions.push(assumption);
            }
        }
        note = note.labels(other.related);
    }
    if group.len() > MOST_TOLD {
        note.message +=
            &format!("; and {} here", words::count(group.len() - MOST_TOLD, "more race"));
    }
    note
}

fn with_remedy(note: Diagnostic, group: &[Missing], writer: &mut Writer) -> Diagnostic {
    let mut rules: Vec<NewRule> = Vec::new();
    let mut refusal: Option<&Refusal> = None;
    for missing in group {
        match &missing.remedy.rule {
            Ok(rule) => rules.push(rule.clone()),
            Err(reason) => refusal = refusal.or(Some(reason)),
        }
    }
    if let (Some(refusal), []) = (refusal, &rules[..]) {
        return note.help(format!("no rule is written, because {refusal}"));
    }

    let example = NewRule::example(&rules);
    let advice = advice(&rules);
    let waits = words::some_of(rules.iter().map(NewRule::in_words));
    match writer.fix(format!("Make {waits}"), rules, Vec::new()) {
        Ok(fix) => {
            let is_implied = group.iter().all(|missing| missing.remedy.is_implied);
            note.help(format!("{advice}:\n{example}")).fix(Some(Fix { is_implied, ..fix }))
        }
        Err(refusal) => {
            note.help(format!("no rule is written, because {refusal}. It would be:\n{example}"))
        }
    }
}

fn advice(rules: &[NewRule]) -> String {
    let moves = rules.iter().flat_map(NewRule::moves);
    let mut moves: Vec<String> = moves.map(|(old, new)| format!("{old} into {new}")).collect();
    moves.sort();
    moves.dedup();

    if moves.is_empty() {
        return "if it should wait, add this rule".into();
    }
    format!("if it should wait, move {}, and add this rule", words::join(&moves, "and"))
}
