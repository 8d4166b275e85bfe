//! Why a selector would be an error in the rule that is being written.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::View;
use super::context::Side;
use crate::coder::{self, Build, Phase, Rule, Script, Stated};
use crate::order::plan::Plan;
use crate::order::{MOST_DEPENDENCIES, Selector};
use crate::terraform::{Key, Mode};

/// What the rule at the cursor has so far, in the default build.
pub(super) struct Objector {
    /// The instances on the side that is being written.
    listed: FxHashSet<usize>,
    opposite: Vec<Rc<Script>>,
    phase: Option<Phase>,
    /// The scripts that the other rules order against `opposite` the other way round.
    contrary: FxHashSet<Rc<str>>,
}

impl Objector {
    pub fn new(view: &View, side: Side) -> Option<Self> {
        let build = &view.explorer.base;
        let sites = coder::sites(view.tree(), build.template.sources());

        // A block that is being typed may not reach as far as the cursor.
        let site = sites.iter().rfind(|site| {
            let header = site.header();
            view.nodes.contains(&site.node)
                && header.file == view.at.file
                && header.end <= view.at.start
        })?;
        let rule = build.rules(site).0.into_iter().next()?;

        let mut phase = if let Stated::Is(phase) = rule.phase { Some(phase) } else { None };
        let [run, after] =
            [&rule.run, &rule.after].map(|side| selected(view, build, &rule, side, &mut phase));
        let (listed, opposite) = if side == Side::Run { (run, after) } else { (after, run) };

        let listed = listed.iter().map(|script| script.instance.id).collect();
        let others = sites.iter().filter(|other| other.header() != site.header());
        let plan = Plan::between(view.explorer.scripts.inventory(build), others);
        let contrary = contrary(&plan, &opposite, side);
        Some(Self { listed, opposite, phase, contrary })
    }

    /// For a selector of these scripts.
    pub fn objection(&self, scripts: &[Rc<Script>], is_module: bool) -> Option<&'static str> {
        // A module's selector takes only its scripts of the rule's phase.
        let is_in_phase =
            |script: &&Rc<Script>| script.phase().zip(self.phase).is_none_or(|(a, b)| a == b);
        let taken: Vec<&Rc<Script>> = scripts.iter().filter(is_in_phase).collect();
        let with_opposite = |holds: fn(&Script, &Script) -> bool| {
            taken.iter().any(|ours| self.opposite.iter().any(|theirs| holds(ours, theirs)))
        };

        if with_opposite(|a, b| a.instance.id == b.instance.id) {
            Some("it would wait for itself")
        } else if taken.len() < scripts.len() && (!is_module || taken.is_empty()) {
            Some("it runs in the other phase")
        } else if with_opposite(|a, b| {
            a.runtime.address().zip(b.runtime.address()).is_some_and(|(a, b)| a != b)
        }) {
            Some("it runs on another agent")
        } else if taken.iter().any(|script| self.contrary.contains(script.address())) {
            Some("it would close a cycle")
        } else if !taken.is_empty()
            && taken.iter().all(|script| self.listed.contains(&script.instance.id))
        {
            Some("it is listed already")
        } else {
            None
        }
    }
}

/// All that `opposite` waits for if `run` is being written, and otherwise all that waits for it.
fn contrary(plan: &Plan, opposite: &[Rc<Script>], side: Side) -> FxHashSet<Rc<str>> {
    let mut next = vec![Vec::new(); plan.scripts.len()];
    // An order that is too large for Coder is refused whatever else is written.
    let edges = if plan.pairs() <= MOST_DEPENDENCIES { plan.edges() } else { Vec::new() };
    for edge in edges {
        match side {
            Side::Run => next[edge.run].push(edge.after),
            Side::After => next[edge.after].push(edge.run),
        }
    }

    let mut found = FxHashSet::default();
    let mut pending: Vec<usize> =
        opposite.iter().filter_map(|script| plan.index_of(script)).collect();
    while let Some(script) = pending.pop() {
        if found.insert(plan.scripts[script].address.clone()) {
            pending.append(&mut next[script]);
        }
    }
    found
}

/// The scripts of a side, but for those of the selector at the cursor. The first that is named
/// outright settles an open `phase`.
fn selected(
    view: &View,
    build: &Build,
    rule: &Rule,
    side: &coder::Side,
    phase: &mut Option<Phase>,
) -> Vec<Rc<Script>> {
    let mut scripts = Vec::new();
    let Some(module) = build.evaluator.module_of(&rule.module) else { return scripts };

    for written in side.selectors.iter().filter(|written| !written.span.contains(view.at)) {
        let selector = written.value.as_str().and_then(|text| Selector::parse(text, written.span));
        let Some(selector) = selector else { continue };
        let Some(declaration) = module.declarations.get(&selector.address()) else { continue };

        for script in &build.select(&rule.module, declaration).scripts {
            if selector.key == Key::None || selector.key == script.instance.key {
                if selector.mode == Mode::Resource {
                    *phase = phase.or(script.phase());
                }
                scripts.push(script.clone());
            }
        }
    }
    scripts
}
