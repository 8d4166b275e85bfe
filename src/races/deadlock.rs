//! A script polls without end for what only a script behind it makes.

use std::rc::Rc;

use super::image::Images;
use super::needs::{Key, around, key};
use super::side::Action;
use super::{BYTES_A_STEP, Evidence, Group, Side};
use crate::diagnostic::Gap;
use crate::effects::{Item, Making, Needing, path};
use crate::order::plan::{Follow, Ordered};
use crate::shell::{Command, Word, after_word};

pub struct Deadlock {
    /// By its index in the plan.
    pub poller: usize,
    pub maker: Rc<str>,
    pub item: Item,
    pub poll: Evidence,
    pub make: Evidence,
}

/// The deadlocks of `pollers`, which are indexes in the plan. This is a proof, so there are none
/// where some text was not read.
pub fn deadlocks(ordered: &Ordered, pollers: &[usize], gaps: &mut Vec<Gap>) -> Vec<Deadlock> {
    let images = Images::default();
    let mut deadlocks = Vec::new();

    for group in Group::all(ordered, &images, gaps) {
        let mut texts = group.sides.iter().flat_map(|side| &side.texts);
        if texts.any(|text| text.shell.effects().is_cut_short) {
            continue;
        }

        // Of a module with several scripts we cannot say which one polls.
        let polls = |side: &&Side| matches!(&side.scripts[..], [only] if pollers.contains(only));
        for poller in group.sides.iter().filter(polls) {
            let mut polls = poller.needs.iter().filter(|need| need.how == Needing::PollsForever);
            deadlocks.extend(polls.find_map(|poll| {
                let (maker, make) = only_maker_behind(&group, poller, &poll.item)?;
                (group.is_effective(poll) && !group.may_have(&poll.item)).then(|| Deadlock {
                    poller: poller.scripts[0],
                    maker: maker.name.clone(),
                    item: poll.item.clone(),
                    poll: poller.evidence(ordered, poll),
                    make: maker.evidence(ordered, make),
                })
            }));
        }
    }
    deadlocks
}

/// A maker of the item, if every side that may make it waits for `poller`.
fn only_maker_behind<'g>(
    group: &'g Group,
    poller: &Side,
    item: &Item,
) -> Option<(&'g Side, &'g Action<Making>)> {
    if item.is_standard() {
        return None;
    }
    let keys: Vec<Key> = around(item).collect();
    let mut found = None;

    for side in &group.sides {
        group.ordered.plan.charge(1 + side.makes.len() + side.needs.len()).ok()?;

        // `mkdir -p` makes the folders around a path, and nothing in them.
        let is_evidence =
            |make: &Action<Making>| make.how.is_evidence() && !make.item.is_standard();
        let makes_it = |make: &&Action<Making>| {
            make.item == *item || (is_evidence(make) && keys.contains(&key(&make.item)))
        };
        let make = side.makes.iter().filter(makes_it).min_by_key(|make| !is_evidence(make));

        if side.name == poller.name {
            // What it runs before it polls may make the item, and so may a command that it gives that.
            let may_make_it = |need: &Action<Needing>| {
                matches!(need.how, Needing::Runs | Needing::Tries) || need.item == *item
            };
            let is_poll = |need: &&Action<Needing>| need.item == *item && need.how.is_poll();
            let is_around = |own: &Action<Making>| {
                own.how != Making::MakesFolder && keys.contains(&key(&own.item))
            };
            if make.is_some()
                || side.makes.iter().any(is_around)
                || side.needs.iter().take_while(|need| !is_poll(need)).any(may_make_it)
            {
                return None;
            }
        } else if make.is_some() || may_make_unseen(group.ordered, side, item)? {
            if !is_behind(group, side, poller)? {
                return None;
            }
            // What it only fills, reads first, or has around its own folders may come from elsewhere.
            let is_inside =
                |other: &Action<Making>| path::parent(&other.item.name) == Some(&item.name);
            let is_read_first = |make: &Action<Making>| {
                side.needs.iter().any(|need| need.item == *item && make.place.follows(&need.place))
            };
            let is_its_own = |make: &&Action<Making>| match make.how {
                Making::Unpacks | Making::Copies => false,
                _ => {
                    !is_read_first(make) && (is_evidence(make) || !side.makes.iter().any(is_inside))
                }
            };
            if let Some(make) = make.filter(is_its_own) {
                found.get_or_insert((side, make));
            }
        }
    }
    found
}

/// Whether a side names the item without polling for it, or runs text that is wholly unknown.
fn may_make_unseen(ordered: &Ordered, side: &Side, item: &Item) -> Option<bool> {
    if side.needs.iter().any(|need| need.item == *item && need.how.is_poll()) {
        return Some(false);
    }
    if side.scripts.iter().any(|&script| ordered.plan.scripts[script].is_opaque()) {
        return Some(true);
    }

    let name = path::name(&item.name);
    for text in &side.texts {
        let size: usize = text.strings().map(str::len).sum();
        ordered.plan.charge(size / BYTES_A_STEP).ok()?;

        let mut commands = text.shell.script().commands.iter();
        if text.unknown.is_some()
            || commands.any(may_make_anything)
            || text.strings().any(|string| after_word(string, name).next().is_some())
        {
            return Some(true);
        }
    }
    Some(false)
}

/// Whether a command runs a file that we do not have, or clones what we cannot name.
fn may_make_anything(command: &Command) -> bool {
    let words = command.arguments();
    let is_clone = words.iter().any(|word| word.is("clone"));
    command.is_unseen || (is_clone && !words.iter().all(Word::is_known))
}

/// Whether rules alone hold all of a side back until `poller` has ended. A sync unit would not do:
/// it may be completed before the poll, or waited for after the item is made.
fn is_behind(group: &Group, side: &Side, poller: &Side) -> Option<bool> {
    for &script in &side.scripts {
        let reach = group.ordered.plan.prerequisites(group.phase, &[script], Follow::Sure).ok()?;
        let chain = reach.chain(poller.scripts[0]);
        if chain.is_empty() || chain.iter().any(|hop| hop.unit.is_some()) {
            return Some(false);
        }
    }
    Some(true)
}
