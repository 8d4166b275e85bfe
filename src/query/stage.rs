//! What runs together: the scripts of one runtime and phase, as text and pictures show them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Edge, Graph, Outcome, Phase, Race, Side};
use crate::order::plan::waves;

pub struct Stage<'g> {
    /// None if it is not known, and several if edges wrongly join them.
    pub runtimes: Runtimes,
    /// `None` for scripts that run neither at start nor at stop.
    pub phase: Option<Phase>,
    /// By the first script of each, which stands for it in a wait.
    pub items: IndexMap<usize, Item<'g>, FxBuildHasher>,
}

/// A script, or those that a downloaded module has in one stage.
pub struct Item<'g> {
    pub side: Side,
    pub scripts: Vec<usize>,
    pub blocks_login: bool,
    /// One after the last that it waits for. Those of a cycle share a wave. `None` if it neither
    /// waits nor is waited for.
    pub wave: Option<usize>,
    pub waits: Vec<Wait>,
    /// The items that it should wait for, and does not.
    pub suspected: Vec<(usize, &'g Race)>,
}

pub struct Wait {
    /// From one item to another.
    pub edge: Edge,
    /// What waits and what is waited for: each is its item's side, or a module around that.
    pub sides: [Side; 2],
}

type Runtimes = Rc<[Rc<str>]>;

impl Stage<'_> {
    /// The items of each wave, and last those that are unordered.
    pub fn waves(&self) -> impl Iterator<Item = (Option<usize>, Vec<&Item<'_>>)> {
        let mut waves: BTreeMap<_, Vec<&Item>> = BTreeMap::new();
        for item in self.items.values() {
            waves.entry((item.wave.is_none(), item.wave)).or_default().push(item);
        }
        waves.into_iter().map(|((_, wave), items)| (wave, items))
    }
}

impl Graph {
    /// By runtime, then by phase, with what is not known last.
    pub fn stages(&self, outcomes: Option<&[Outcome]>) -> Vec<Stage<'_>> {
        let phases = [Some(Phase::Start), Some(Phase::Stop), None];
        let mut stages =
            Vec::from_iter(phases.into_iter().flat_map(|phase| self.stages_of(phase, outcomes)));
        stages.sort_by_key(|stage| (stage.runtimes.is_empty(), stage.runtimes.clone()));
        stages
    }

    fn stages_of(&self, phase: Option<Phase>, outcomes: Option<&[Outcome]>) -> Vec<Stage<'_>> {
        let edges: Vec<&Edge> =
            self.edges.iter().filter(|edge| Some(edge.phase) == phase).collect();
        let runtimes = self.joined_runtimes(&edges);
        let shown = self.shown_in(phase);
        let sides = self.item_sides(&shown, &edges, outcomes);

        let mut stages: BTreeMap<Runtimes, Stage> = BTreeMap::new();
        let mut firsts = FxHashMap::default();
        let mut item_of = vec![0; sides.len()];
        for &script in &shown {
            let (side, runtimes) = (sides[script], &runtimes[script]);
            item_of[script] = *firsts.entry((side, runtimes)).or_insert(script);

            let new_stage =
                || Stage { runtimes: runtimes.clone(), phase, items: IndexMap::default() };
            let new_item = || Item {
                side,
                scripts: Vec::new(),
                blocks_login: false,
                wave: None,
                waits: Vec::new(),
                suspected: Vec::new(),
            };
            let items = &mut stages.entry(runtimes.clone()).or_insert_with(new_stage).items;
            items.entry(item_of[script]).or_insert_with(new_item).scripts.push(script);
        }

        let between_items = |edge: &&Edge| {
            let (run, after) = (item_of[edge.run], item_of[edge.after]);
            let (means, doubt) = (edge.means.clone(), edge.doubt.clone());
            (run != after || edge.is_cyclic).then_some(Edge { run, after, means, doubt, ..**edge })
        };
        let edges: Vec<Edge> = edges.iter().filter_map(between_items).collect();
        let waves = phase.map(|phase| waves(sides.len(), &edges, phase));

        let mut waits: FxHashMap<usize, Vec<Wait>> = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for edge in edges {
            let own = [sides[edge.run], sides[edge.after]];
            let is_coarse = !self.shows_inside && !edge.is_cyclic;
            let named = if is_coarse { self.sides(&edge) } else { own };
            let sides = [0, 1]
                .map(|end| if let Side::Module(_) = named[end] { named[end] } else { own[end] });

            if seen.insert((
                edge.run,
                sides,
                edge.means.clone(),
                edge.doubt.is_some(),
                edge.is_cyclic,
            )) {
                waits.entry(edge.run).or_default().push(Wait { edge, sides });
            }
        }

        for (&first, item) in stages.values_mut().flat_map(|stage| &mut stage.items) {
            item.blocks_login = phase == Some(Phase::Start)
                && item.scripts.iter().any(|&script| self.blocks_login(script));
            item.wave = waves.as_ref().and_then(|waves| waves[first]);
            item.waits = waits.remove(&first).unwrap_or_default();

            let suspected = item.scripts.iter().flat_map(|&script| self.suspected_of(script));
            let suspected = suspected.filter(|(_, race)| Some(race.phase) == phase);
            item.suspected.extend(suspected.map(|(wait, race)| (item_of[wait.after], race)));
            item.suspected.retain(|&(after, _)| after != first);
            item.suspected.sort_by_key(|&(after, _)| after);
            item.suspected.dedup_by_key(|&mut (after, _)| after);
        }
        stages.into_values().collect()
    }

    /// An opaque module is shown where rules put it, and else once.
    fn shown_in(&self, phase: Option<Phase>) -> Vec<usize> {
        let mut is_ordered = vec![[false; 2]; self.plan.scripts.len()];
        for edge in &self.edges {
            is_ordered[edge.run][edge.phase as usize] = true;
            is_ordered[edge.after][edge.phase as usize] = true;
        }

        let is_shown = |&index: &usize| match (phase, &self.plan.scripts[index]) {
            (None, script) => script.runs_on == [Some(false); 2],
            (Some(phase), _) if is_ordered[index][phase as usize] => true,
            (Some(phase), script) if script.is_opaque() => {
                phase == Phase::Start && !is_ordered[index][Phase::Stop as usize]
            }
            (Some(phase), script) => script.may_run_in(phase),
        };
        (0..self.plan.scripts.len()).filter(is_shown).collect()
    }

    /// What each script is shown as. A downloaded module is opened where one box would hide a
    /// cycle, or that a failure strikes only part of it.
    fn item_sides(
        &self,
        shown: &[usize],
        edges: &[&Edge],
        outcomes: Option<&[Outcome]>,
    ) -> Vec<Side> {
        let plan = &self.plan;
        let downloaded = |script: usize| {
            let mut lineage = plan.modules[plan.scripts[script].module].lineage.iter().skip(1);
            lineage.find(|&&module| plan.modules[module].folder.is_none()).copied()
        };

        let cyclic = edges.iter().filter(|edge| edge.is_cyclic);
        let mut open: FxHashSet<usize> = cyclic.filter_map(|edge| downloaded(edge.run)).collect();
        let mut fates = FxHashMap::default();
        for &script in shown {
            let fate = outcomes.map(|outcomes| outcomes[script].fate);
            open.extend(
                downloaded(script).filter(|&module| *fates.entry(module).or_insert(fate) != fate),
            );
        }

        let side = |script| match downloaded(script) {
            Some(module) if !self.shows_inside && !open.contains(&module) => Side::Module(module),
            _ => Side::Script(script),
        };
        (0..plan.scripts.len()).map(side).collect()
    }

    /// For each script, the known runtimes of all that edges connect it with, so that no edge
    /// leaves its stage.
    fn joined_runtimes(&self, edges: &[&Edge]) -> Vec<Runtimes> {
        let mut sets = UnionFind::new(self.plan.scripts.len());
        for edge in edges {
            sets.union(edge.run, edge.after);
        }
        let leaders = sets.into_labeling();

        let mut runtimes = vec![BTreeSet::new(); self.plan.scripts.len()];
        for (script, &leader) in self.plan.scripts.iter().zip(&leaders) {
            runtimes[leader].extend(script.runtime.clone());
        }
        let runtimes: Vec<Runtimes> = runtimes.into_iter().map(Rc::from_iter).collect();
        leaders.iter().map(|&leader| runtimes[leader].clone()).collect()
    }
}
