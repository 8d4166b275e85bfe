//! `poll-deadlock`: a script polls without end for what only a script behind it makes.

use super::actor::{Actor, Deed, quoted};
use super::crowd::{Crowd, crowds};
use super::needs::Key;
use crate::diagnostic::{Code, Diagnostic, Found, Gap};
use crate::effects::{Item, Making, Needing, path};
use crate::limits;
use crate::lints::scripts::awaited::{Awaited, check_each, first_in_each_block};
use crate::lints::{Ordered, Survey};
use crate::order::plan::Follow;
use crate::shell::after_word;

/// To search this many bytes of text for a name is one step of the plan.
const BYTES_A_STEP: usize = 256;

pub fn check(survey: &Survey) -> Found {
    check_each(survey, |link| link.condition.is_none(), deadlocks)
}

fn deadlocks(ordered: &Ordered, awaited: &[Awaited]) -> Found {
    // Other scripts are read only if one that they may wait for polls at all.
    let polls = |one: &&Awaited| one.effects.needs.iter().any(|it| it.how == Needing::PollsForever);
    let pollers: Vec<&Awaited> = awaited.iter().filter(polls).collect();
    if pollers.is_empty() {
        return Found::default();
    }

    // What was not read may make anything.
    let mut gaps = Vec::new();
    let crowds = crowds(ordered, &mut gaps);
    if !gaps.is_empty() {
        return Found { faults: Vec::new(), gaps };
    }

    let mut found = first_in_each_block(pollers.iter().copied().take(limits::POLLERS), |one| {
        let mut crowds = crowds.iter().filter(|crowd| crowd.phase == one.link.phase);
        crowds.find_map(|crowd| deadlock(ordered, crowd, one))
    });
    if let Some(next) = pollers.get(limits::POLLERS) {
        let message = format!(
            "only the first {} scripts that poll are checked for a deadlock",
            limits::POLLERS
        );
        found.gaps.push(Gap::new(next.text.argument, message));
    }
    found
}

fn deadlock(ordered: &Ordered, crowd: &Crowd, awaited: &Awaited) -> Option<Diagnostic> {
    ordered.plan.charge(crowd.actors.len()).ok()?;

    // Of a module with several scripts we cannot say which one polls.
    let poller = crowd.actors.iter().find(|actor| actor.scripts == [awaited.script])?;

    let mut polls = poller.needs.iter().filter(|need| need.how == Needing::PollsForever);
    polls.find_map(|poll| {
        let (maker, make) = only_maker_behind(ordered, crowd, poller, &poll.item)?;
        Some(warning(ordered, awaited, (poller, poll), (maker, make)))
    })
}

/// A maker of the item, if every actor that may make it waits for `poller`.
fn only_maker_behind<'c>(
    ordered: &Ordered,
    crowd: &'c Crowd,
    poller: &Actor,
    item: &Item,
) -> Option<(&'c Actor, &'c Deed<Making>)> {
    let keys: Vec<Key> = Key::of(item).upward().collect();
    let mut found = None;

    for actor in &crowd.actors {
        ordered.plan.charge(1 + actor.makes.len() + actor.needs.len()).ok()?;

        // `mkdir -p` makes the folders around a path, and nothing in them.
        let makes_it = |deed: &&Deed<Making>| {
            deed.item == *item || (deed.is_evidence() && keys.contains(&Key::of(&deed.item)))
        };
        let make = actor.makes.iter().filter(makes_it).min_by_key(|deed| !deed.is_evidence());

        if actor.name == poller.name {
            // A command that it gives the item before it polls, as in `--pid-file`, may make it.
            let first_need = actor.needs.iter().find(|need| need.item == *item);
            let is_given = |need: &Deed<Needing>| need.how == Needing::Uses;
            if make.is_some() || first_need.is_some_and(is_given) {
                return None;
            }
        } else if make.is_some() || may_make_unseen(ordered, actor, item)? {
            if !is_behind(ordered, crowd, actor, poller)? {
                return None;
            }
            if let Some(make) = make {
                found.get_or_insert((actor, make));
            }
        }
    }
    found
}

/// Whether an actor names the item without polling for it, or runs text that is wholly unknown.
fn may_make_unseen(ordered: &Ordered, actor: &Actor, item: &Item) -> Option<bool> {
    if actor.needs.iter().any(|need| need.item == *item && need.how.is_poll()) {
        return Some(false);
    }

    let (Item::Path(name) | Item::Program(name)) = item;
    for text in &actor.texts {
        let size: usize = text.strings().map(str::len).sum();
        ordered.plan.charge(size / BYTES_A_STEP).ok()?;

        let is_unknown = text.has_holes() && text.strings().all(|it| it.trim().is_empty());
        if is_unknown
            || text.strings().any(|string| after_word(string, path::name(name)).next().is_some())
        {
            return Some(true);
        }
    }
    Some(false)
}

/// Whether rules alone hold all of an actor back until `poller` has ended. A sync unit would not
/// do: it may be completed before the poll, or waited for after the item is made.
fn is_behind(ordered: &Ordered, crowd: &Crowd, actor: &Actor, poller: &Actor) -> Option<bool> {
    for &script in &actor.scripts {
        let reach = ordered.plan.prerequisites(crowd.phase, &[script], Follow::Sure).ok()?;
        let chain = reach.chain(poller.scripts[0]);
        if chain.is_empty() || chain.iter().any(|hop| hop.unit.is_some()) {
            return Some(false);
        }
    }
    Some(true)
}

fn warning(
    ordered: &Ordered,
    awaited: &Awaited,
    (poller, poll): (&Actor, &Deed<Needing>),
    (maker, make): (&Actor, &Deed<Making>),
) -> Diagnostic {
    let (polling, to_poll) = poller.labels(ordered, &poll.place, poll.in_words());
    let (making, to_make) = maker.labels(ordered, &make.place, make.in_words());

    let message = format!(
        "{} polls without end for {}, but {}, which makes it, waits for {0}",
        poller.name,
        quoted(&poll.item),
        maker.name,
    );
    Diagnostic::new(Code::PollDeadlock, polling.span, message)
        .label(polling.message)
        .labels([making])
        .related(awaited.member.selector, "waited for here")
        .labels(to_poll)
        .labels(to_make)
        .help(format!("turn the order round, so that {} waits for {}", poller.name, maker.name))
}
