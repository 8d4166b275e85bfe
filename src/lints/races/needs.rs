//! Races that scripts and inputs show: one needs a path or a program that another makes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::actor::{Actor, Deed, Place};
use super::crowd::Crowd;
use super::order::Order;
use super::race::Sides;
use super::registry::{self, Fact};
use super::{Race, Thing, inputs};
use crate::diagnostic::Label;
use crate::effects::{Item, Making, Needing, path};
use crate::lints::Ordered;

/// What it costs to find the places of a race and word it, in steps of the plan.
const RACE_STEPS: usize = 200;

/// An item, borrowed, so that the folders around a path can be looked up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Path(&'a str),
    Program(&'a str),
}

/// Who makes what in one crowd.
struct Search<'a> {
    ordered: &'a Ordered<'a>,
    order: &'a Order<'a>,
    crowd: &'a Crowd,
    /// In the order of the actors, with each actor once.
    makers: FxHashMap<Key<'a>, Vec<(usize, &'a Deed<Making>)>>,
    /// The actors that may bring the script that `personalize` runs.
    personal_makers: Vec<usize>,
    /// By a script's index in the plan.
    actor_of: FxHashMap<usize, usize>,
}

impl<'a> Key<'a> {
    pub fn of(item: &'a Item) -> Self {
        match item {
            Item::Path(path) => Self::Path(path),
            Item::Program(name) => Self::Program(name),
        }
    }

    /// The item itself and, for a path, the folders around it, innermost first.
    pub fn upward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |key| match key {
            Self::Path(inner) => path::parent(inner).map(Self::Path),
            Self::Program(_) => None,
        })
    }
}

pub fn races(ordered: &Ordered, order: &Order, crowd: &Crowd) -> Vec<Race> {
    let search = Search::new(ordered, order, crowd);
    if search.makers.is_empty() && search.personal_makers.is_empty() {
        return Vec::new();
    }

    // Inputs are evaluated only if one of them could matter.
    let has_paths = search.makers.keys().any(|key| matches!(key, Key::Path(_)));

    let mut races = Vec::new();
    for actor in &crowd.actors {
        let given = match &actor.call {
            Some(call) if has_paths => inputs::given_paths(ordered, call),
            _ => Vec::new(),
        };
        search.judge(actor, &[actor], actor.needs.iter().chain(&given), &mut races);
    }

    if has_paths {
        for (module, members) in search.local_modules() {
            let given = module.call.iter().flat_map(|call| inputs::given_paths(ordered, call));
            search.judge(&module, &members, given.collect::<Vec<_>>().iter(), &mut races);
        }
    }
    races
}

impl<'a> Search<'a> {
    fn new(ordered: &'a Ordered<'a>, order: &'a Order<'a>, crowd: &'a Crowd) -> Self {
        let mut makers: FxHashMap<Key, Vec<(usize, &Deed<Making>)>> = FxHashMap::default();
        let mut personal_makers = Vec::new();
        let mut actor_of = FxHashMap::default();

        for (index, actor) in crowd.actors.iter().enumerate() {
            for deed in actor.makes.iter().filter(|deed| deed.is_evidence()) {
                let known = makers.entry(Key::of(&deed.item)).or_default();
                if known.last().is_none_or(|(last, _)| *last != index) {
                    known.push((index, deed));
                }
            }
            if actor.facts().iter().any(|fact| matches!(fact, Fact::MayBringPersonalScript)) {
                personal_makers.push(index);
            }
            actor_of.extend(actor.scripts.iter().map(|&script| (script, index)));
        }

        Self { ordered, order, crowd, makers, personal_makers, actor_of }
    }

    /// Each of the user's own modules as one actor, with the actors inside it.
    fn local_modules(&self) -> Vec<(Actor, Vec<&'a Actor>)> {
        let plan = self.ordered.plan;
        let mut modules: FxHashMap<usize, Vec<&Actor>> = FxHashMap::default();
        for actor in &self.crowd.actors {
            let lineage = &plan.modules[plan.scripts[actor.scripts[0]].module].lineage;
            for &module in lineage.iter().skip(1).filter(|&&it| plan.modules[it].folder.is_some()) {
                modules.entry(module).or_default().push(actor);
            }
        }

        let mut modules: Vec<_> = modules.into_iter().collect();
        modules.sort_by_key(|(module, _)| *module);

        let whole = |(module, members): (usize, Vec<&'a Actor>)| {
            let module = &plan.modules[module];
            let mut actor = Actor::new(module.address.clone(), Some(module.instance.clone()));
            actor.scripts.extend(members.iter().flat_map(|member| &member.scripts));
            (actor, members)
        };
        modules.into_iter().map(whole).collect()
    }

    /// `needer` is spared whatever one of its `members` makes.
    fn judge<'n>(
        &self,
        needer: &Actor,
        members: &[&Actor],
        needs: impl Iterator<Item = &'n Deed<Needing>>,
        races: &mut Vec<Race>,
    ) {
        let made = members.iter().flat_map(|member| &member.makes);
        let own: FxHashSet<Key> = made.map(|deed| Key::of(&deed.item)).collect();
        let mut judged = FxHashSet::default();

        for need in needs {
            let is_made = |key: &Key| own.contains(key) || self.makers.contains_key(key);
            match Key::of(&need.item).upward().find(is_made) {
                Some(key) if own.contains(&key) || !judged.insert(key) => {}
                Some(key) => races.extend(self.race_for_item(needer, need, &self.makers[&key])),
                None if is_personal_script(needer, need) => {
                    races.extend(self.race_for_personal_script(needer, need));
                }
                None => {}
            }
        }
    }

    /// To wait for any one of an item's makers is enough.
    fn race_for_item(
        &self,
        needer: &Actor,
        need: &Deed<Needing>,
        makers: &[(usize, &Deed<Making>)],
    ) -> Option<Race> {
        let ordered = self.ordered;
        let is_maker = |actor| makers.binary_search_by_key(&actor, |(maker, _)| *maker).is_ok();
        if self.may_wait(needer, is_maker) {
            return None;
        }

        let (maker, make) = makers.iter().find_map(|&(maker, make)| {
            let maker = &self.crowd.actors[maker];
            (ordered.plan.charge(1).is_ok() && !needer.may_exclude(maker, ordered))
                .then_some((maker, make))
        })?;

        // That is `poll-deadlock`'s to report.
        let is_needer = |script| needer.scripts.contains(&script);
        if need.how == Needing::PollsForever
            && self.order.may_wait(self.crowd.phase, &maker.scripts, is_needer)
        {
            return None;
        }

        let thing = match &make.item {
            Item::Path(path) => Thing::Path(path.clone()),
            Item::Program(name) => Thing::Program(name.clone()),
        };
        self.race(needer, need, maker, maker.labels(ordered, &make.place, make.in_words()), thing)
    }

    fn race_for_personal_script(&self, needer: &Actor, need: &Deed<Needing>) -> Option<Race> {
        let maker = &self.crowd.actors[*self.personal_makers.first()?];
        let is_maker = |actor| self.personal_makers.binary_search(&actor).is_ok();
        if maker.name == needer.name
            || needer.may_exclude(maker, self.ordered)
            || self.may_wait(needer, is_maker)
        {
            return None;
        }

        let header = maker.call.as_ref()?.declaration.as_ref()?.block.header;
        let make = Label::new(header, "the user's dotfiles may include it");
        self.race(needer, need, maker, (make, Vec::new()), Thing::PersonalScript)
    }

    fn may_wait(&self, needer: &Actor, is_maker: impl Fn(usize) -> bool) -> bool {
        let is_sought = |script| self.actor_of.get(&script).is_some_and(|&actor| is_maker(actor));
        self.order.may_wait(self.crowd.phase, &needer.scripts, is_sought)
    }

    fn race(
        &self,
        needer: &Actor,
        need: &Deed<Needing>,
        maker: &Actor,
        (make, to_make): (Label, Vec<Label>),
        thing: Thing,
    ) -> Option<Race> {
        let ordered = self.ordered;
        let sides = Sides::between(ordered.plan, needer.scripts[0], maker.scripts[0])?;
        ordered.plan.charge(RACE_STEPS + needer.scripts.len() + maker.scripts.len()).ok()?;
        let (need, to_need) = needer.labels(ordered, &need.place, need.in_words());

        let is_spelled_out = match &thing {
            Thing::Path(name) | Thing::Program(name) => [need.span, make.span].iter().any(|span| {
                let file = ordered.build.template.sources().get(span.file);
                file.text.get(span.range()).is_some_and(|text| text.contains(path::name(name)))
            }),
            _ => false,
        };

        Some(Race {
            phase: self.crowd.phase,
            needers: needer.scripts.clone(),
            makers: maker.scripts.clone(),
            needer: needer.name.clone(),
            maker: maker.name.clone(),
            thing,
            need,
            make,
            related: [to_need, to_make].concat(),
            assumptions: [needer, maker].iter().filter_map(|it| it.assumption(ordered)).collect(),
            sides,
            is_spelled_out,
        })
    }
}

fn is_personal_script(needer: &Actor, need: &Deed<Needing>) -> bool {
    let runs_it = |fact: &Fact| matches!(fact, Fact::RunsPersonalScript { .. });

    Key::of(&need.item) == Key::Path(registry::PERSONAL_SCRIPT)
        || (need.how == Needing::Runs
            && matches!(need.place, Place::Call(_))
            && needer.facts().iter().any(runs_it))
}
