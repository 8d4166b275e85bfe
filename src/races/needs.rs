//! Races that the scripts' text shows: one needs an item that another makes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::race::Blocks;
use super::side::Action;
use super::{Evidence, Group, Order, Race, Side, Thing, Waiting};
use crate::diagnostic::Label;
use crate::effects::{ANY_HOST, Item, Kind, Making, Needing, PERSONAL_SCRIPT, path};
use crate::limits;

/// What it costs to find the places of a race, in steps of the plan.
const RACE_STEPS: usize = 200;
/// Two paths that differ by this many keystrokes may be meant as one.
const SLIP_DISTANCE: usize = 2;

/// A script polls without end for a path that nothing makes, and another writes one very like it.
pub struct Slip {
    pub poller: String,
    pub polled: Item,
    pub poll: Evidence,
    pub write: Evidence,
}

/// An item, borrowed, so that the folders around a path can be looked up.
pub type Key<'a> = (Kind, &'a str);

pub fn key(item: &Item) -> Key<'_> {
    (item.kind, &item.name)
}

/// An item and those that bring it with them, nearest first.
pub fn around(item: &Item) -> impl Iterator<Item = Key<'_>> {
    std::iter::successors(Some(key(item)), |&(kind, name)| match kind {
        Kind::Path => Some((kind, path::parent(name)?)),
        Kind::Host if name != ANY_HOST => Some((kind, ANY_HOST)),
        _ => None,
    })
}

/// A side's index in its group, and where it makes something.
type Maker<'a> = (usize, &'a Action<Making>);

/// Who makes what in one group.
struct Index<'a> {
    group: &'a Group<'a>,
    order: &'a Order<'a>,
    /// In the order of the sides.
    makers: FxHashMap<Key<'a>, Vec<Maker<'a>>>,
    /// By a script's index in the plan.
    side_of: FxHashMap<usize, usize>,
}

pub fn search(group: &Group, order: &Order, races: &mut Vec<Race>, slips: &mut Vec<Slip>) {
    let personal_script = Item::new(Kind::Path, PERSONAL_SCRIPT);
    let mut index =
        Index { group, order, makers: FxHashMap::default(), side_of: FxHashMap::default() };
    for (number, side) in group.sides.iter().enumerate() {
        for make in side.makes.iter().filter(|make| !make.item.is_standard()) {
            index.makers.entry(key(&make.item)).or_default().push((number, make));
        }
        index.side_of.extend(side.scripts.iter().map(|&script| (script, number)));
    }

    let mut pollers = 0;
    for (number, side) in group.sides.iter().enumerate() {
        // A poll says best what the author meant, so it is the evidence that a race shows.
        let mut needs: Vec<&Action<Needing>> = side.needs.iter().collect();
        needs.sort_by_key(|need| !need.how.is_poll());

        let mut judged = FxHashSet::default();
        for need in needs {
            // Wherever `personalize` is told to look, the user's dotfiles may put its script.
            let is_personal = need.how == Needing::Runs && side.is_module("coder/personalize");
            let personal =
                || is_personal.then(|| index.makers_for(number, need, &personal_script))?;

            match index.makers_for(number, need, &need.item).or_else(personal) {
                Some(makers)
                    if makers.first().is_some_and(|(_, make)| {
                        judged.insert((key(&make.item), need.how == Needing::Tests))
                    }) =>
                {
                    races.extend(index.race(side, need, &makers));
                }
                Some(_) => {}
                None if need.how == Needing::PollsForever && pollers < limits::POLLERS => {
                    pollers += 1;
                    slips.extend(index.slip(side, need));
                }
                None => {}
            }
        }
    }
}

impl<'a> Index<'a> {
    /// The other sides that make what one needs. It is empty if that side has no need of them, and
    /// `None` if nothing makes the item.
    fn makers_for(
        &self,
        needer: usize,
        need: &Action<Needing>,
        item: &'a Item,
    ) -> Option<Vec<Maker<'a>>> {
        let is_poll = need.how.is_poll();
        if need.how == Needing::Tries && need.place.is_foreign {
            return Some(Vec::new());
        }

        let mut has_own_folder = false;
        for (depth, key) in around(item).enumerate() {
            let Some(all) = self.makers.get(&key) else { continue };
            let own = &all[all.partition_point(|(side, _)| *side < needer)..];
            let own =
                || own.iter().take_while(|(side, _)| *side == needer).map(|(_, make)| make.how);

            // To poll for a thing, or to have a server read it, is not to see to it oneself.
            let counts_on_others = is_poll || need.how == Needing::Loads;
            if own().any(|how| how.is_evidence() || (how == Making::Ensures && !counts_on_others)) {
                return Some(Vec::new());
            }
            let makes_folder = !is_poll && own().any(|how| how == Making::MakesFolder);
            has_own_folder |= makes_folder && depth == 0;

            // An empty folder of one's own does not help where another script clones into it.
            let counts = |&&(side, make): &&Maker| {
                side != needer
                    && (make.how.is_evidence() || (is_poll && depth == 0))
                    && (!has_own_folder || make.how == Making::Clones)
                    && self.group.is_effective(make)
                    && !self.group.is_provided(need, make)
            };
            self.group.ordered.plan.charge(all.len()).ok()?;
            let mut makers: Vec<Maker> = all.iter().filter(counts).copied().collect();
            if !makers.is_empty() {
                makers.retain(|_| self.group.is_effective(need));
                return Some(makers);
            }
            has_own_folder |= makes_folder;
        }
        None
    }

    /// To wait for any one of an item's makers is enough.
    fn race(&self, needer: &Side, need: &Action<Needing>, makers: &[Maker]) -> Option<Race> {
        let (group, ordered) = (self.group, self.group.ordered);
        let is_maker = |script| {
            let side = self.side_of.get(&script);
            side.is_some_and(|side| makers.binary_search_by_key(side, |(maker, _)| *maker).is_ok())
        };
        if self.order.may_wait(group.phase, &needer.scripts, is_maker)
            || group.is_redirected(needer, &need.item)
        {
            return None;
        }

        let possible = makers.iter().map(|&(maker, make)| (&group.sides[maker], make));
        let possible = possible.filter(|(maker, _)| !needer.may_exclude(maker, ordered));
        let (maker, make) =
            possible.min_by_key(|(_, make)| (!make.how.is_evidence(), !make.unless.is_empty()))?;

        if need.item.kind == Kind::Program {
            ordered.plan.charge(needer.needs.len() + maker.makes.len()).ok()?;
            if needer.runs_another_copy(need, maker) {
                return None;
            }
        }

        // Where the maker waits for the other, a test or a poll is meant to come first, or else is
        // a deadlock.
        let is_needer = |script| needer.scripts.contains(&script);
        if (need.how.is_poll() || need.how == Needing::Tests)
            && self.order.may_wait(group.phase, &maker.scripts, is_needer)
        {
            return None;
        }

        let later_poll = self.later_poll(maker, make, needer);
        let thing = Thing::Item(make.item.clone(), make.how, make.timing);
        let make = maker.evidence(ordered, make);
        let blocks = Blocks::between(ordered.plan, needer.scripts[0], maker.scripts[0])?;
        ordered.plan.charge(RACE_STEPS + needer.scripts.len() + maker.scripts.len()).ok()?;

        let waiting = match need.how {
            how if how.is_poll() => Waiting::Polls,
            _ if need.timing.follows_sleep => Waiting::Sleeps,
            _ => Waiting::Not,
        };
        let setup = need.timing.follows_setup;
        let need = needer.evidence(ordered, need);

        let spells = |label: &Label, item: &Item| {
            ordered.build.template.sources().text(label.span).contains(path::name(&item.name))
        };
        let is_spelled_out = matches!(&thing, Thing::Item(item, ..)
            if spells(&need.label, item) || spells(&make.label, item));

        Some(Race {
            phase: self.group.phase,
            needers: needer.scripts.clone(),
            makers: maker.scripts.clone(),
            needer: needer.name.clone(),
            maker: maker.name.clone(),
            thing,
            need: need.label,
            make: make.label,
            related: [need.trail, make.trail].concat(),
            assumptions: [needer, maker]
                .iter()
                .filter_map(|side| side.assumption.clone())
                .collect(),
            waiting,
            setup,
            later_poll,
            has_depends_on: false,
            is_spelled_out,
            blocks,
        })
    }

    /// What `maker` goes on to poll for, if `needer` may be the one to make that: a server that no
    /// script is known to start, or a file in a folder where `needer` works.
    fn later_poll(&self, maker: &Side, make: &Action<Making>, needer: &Side) -> Option<Item> {
        let plan = self.group.ordered.plan;
        let works_around = |item: &Item| {
            let mut folders = needer.needs.iter().filter(|need| need.how == Needing::Enters);
            plan.charge(needer.needs.len()).is_err()
                || folders.any(|folder| around(item).any(|around| around == key(&folder.item)))
        };

        plan.charge(maker.needs.len()).ok()?;
        let polls = maker.needs.iter().filter(|need| {
            need.how.is_poll() && !need.timing.is_background && need.place.follows(&make.place)
        });
        let mut unmade =
            polls.map(|poll| &poll.item).filter(|item| !self.makers.contains_key(&key(item)));
        let polled = unmade.find(|item| match item.kind {
            Kind::Path => works_around(item),
            kind => matches!(kind, Kind::Port | Kind::Process),
        });
        polled.cloned()
    }

    fn slip(&self, poller: &Side, poll: &Action<Needing>) -> Option<Slip> {
        let (ordered, sides) = (self.group.ordered, &self.group.sides);
        let polled = &poll.item.name;
        let letters = |path: &str| path.replace(|c: char| c.is_ascii_digit(), "");
        let is_like = |make: &&Action<Making>| {
            let written = &make.item.name;
            make.how == Making::Writes
                && ordered.plan.charge(1 + written.len() * polled.len() / 16).is_ok()
                && letters(written) != letters(polled)
                && (path::name(written) == path::name(polled)
                    || strsim::osa_distance(written, polled) <= SLIP_DISTANCE)
        };

        // Whatever else names the path may make it, and whatever is polled for is spelled as meant.
        let others = || sides.iter().filter(|side| side.name != poller.name);
        let (writer, write) =
            others().find_map(|side| Some((side, side.makes.iter().find(is_like)?)))?;
        let mut needs = sides.iter().flat_map(|side| &side.needs);
        ordered.plan.charge(sides.iter().map(|side| side.needs.len()).sum()).ok()?;
        let is_explained = needs.any(|need| {
            if need.how.is_poll() { need.item == write.item } else { need.item == poll.item }
        });

        (poll.item.kind == Kind::Path && !poll.place.is_foreign && !is_explained).then(|| Slip {
            poller: poller.name.to_string(),
            polled: poll.item.clone(),
            poll: poller.evidence(ordered, poll),
            write: writer.evidence(ordered, write),
        })
    }
}
