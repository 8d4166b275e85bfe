//! `missing-order`: the races of all the builds that were tried, each with the rule that ends it.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use super::proposal::Remedy;
use super::wording::short_name;
use crate::diagnostic::{Code, Diagnostic, Fix, When, words};
use crate::effects::Making;
use crate::races::{Race, Slip, Thing, Waiting};
use crate::rewrite::{NewRule, Refusal, Writer};
use crate::source::Span;

/// A message tells of this many of the races that meet at one place.
const MOST_TOLD: usize = 3;

const SUCCESS_OR_COMPLETION: &str = "a rule with `completion` only delays the script; `success` is \
    better if it is useless after the other has failed";

/// A race, as the first build that has it shows it.
struct Missing {
    race: Race,
    when: When,
    remedy: Remedy,
}

#[derive(Default)]
pub struct Notes(IndexMap<(Span, Span), Missing, FxBuildHasher>);

impl Notes {
    pub fn add(&mut self, when: &When, races: Vec<Race>, remedies: Vec<Remedy>) {
        for (race, remedy) in races.into_iter().zip(remedies) {
            match self.0.entry(race.key()) {
                Entry::Occupied(mut known) => known.get_mut().remedy.absorb(remedy),
                Entry::Vacant(new) => _ = new.insert(Missing { race, when: when.clone(), remedy }),
            }
        }
    }

    pub fn finish(self, writer: &mut Writer) -> Vec<(When, Diagnostic)> {
        // One line may need what several others make, and a place has one finding.
        let mut by_place: IndexMap<Span, Vec<Missing>, FxBuildHasher> = IndexMap::default();
        for missing in self.0.into_values().filter(|missing| !missing.remedy.is_refuted) {
            by_place.entry(missing.race.need.span).or_default().push(missing);
        }

        let finding =
            |group: &Vec<Missing>| (group[0].when.clone(), with_remedy(note(group), group, writer));
        by_place.values().map(finding).collect()
    }
}

pub fn slip(slip: Slip) -> Diagnostic {
    let Slip { poller, polled, poll, write } = slip;
    let message = format!("{poller} polls without end for {polled}, which no script makes");
    Diagnostic::new(Code::MissingOrder, poll.label.span, message)
        .label(poll.label.message)
        .labels([write.label])
        .labels(poll.trail)
        .labels(write.trail)
        .help("if the two paths are meant as one, correct the slip, or replace both by a rule")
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
        let barrier = writer.barrier().filter(|_| refusal.is_about_move());
        let also = barrier.map(|barrier| format!("; and because {barrier}")).unwrap_or_default();
        return note.help(format!("no rule is written, because {refusal}{also}"));
    }

    let waits = words::some_of(rules.iter().map(NewRule::in_words));
    let remedy = NewRule::in_help(&rules);
    let needs_move = rules.iter().any(NewRule::needs_move);
    match writer.fix(format!("Make {waits}"), rules, Vec::new()) {
        Ok(mut fix) => {
            fix.cautions.extend(
                group.iter().filter(|missing| missing.remedy.rule.is_ok()).flat_map(cautions),
            );
            let is_implied = group.iter().all(|missing| missing.remedy.is_implied);
            let help = format!("{SUCCESS_OR_COMPLETION}. To make it wait, {remedy}");
            note.help(help).fix(Some(Fix { is_implied, ..fix }))
        }
        Err(refusal) if needs_move => note.help(format!("no rule is written, because {refusal}")),
        Err(refusal) => note.help(format!("no rule is written, because {refusal}. Then {remedy}")),
    }
}

/// What else changes once the rule for a race is written.
fn cautions(missing: &Missing) -> Vec<String> {
    let race = &missing.race;
    let (needer, maker) = (short_name(&race.needer), short_name(&race.maker));
    let mut cautions = Vec::new();

    if missing.remedy.delays_login {
        cautions.push(format!("login is later now: {needer} blocks it, and waits for {maker}"));
    }
    let is_server = matches!(race.thing, Thing::Item(_, Making::Starts, _));
    match race.waiting {
        _ if is_server => cautions.push(format!(
            "the server of {maker} may not be ready when that script ends, so {needer} still needs a poll for it"
        )),
        Waiting::Polls => cautions.push(format!("the poll in {needer} for {maker} can go now")),
        Waiting::Sleeps => cautions.push(format!("the `sleep` in {needer} for {maker} can go now")),
        Waiting::Not => {}
    }
    if race.has_depends_on {
        cautions.push(format!("{maker} can leave the `depends_on` of {needer} now"));
    }
    cautions
}
