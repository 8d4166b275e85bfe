//! Why a selector would be an error in the rule that is being written.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::View;
use super::context::Side;
use crate::coder::{self, Build, Phase, Rule, Script, Stated};
use crate::order::Selector;
use crate::order::plan::Plan;
use crate::terraform::{Key, Mode};

/// What the rule at the cursor has so far, in the default build.
pub(super) struct Objector {
    side: Side,
    /// The instances on the side that is being written.
    listed: FxHashSet<usize>,
    opposite: Vec<Rc<Script>>,
    phase: Option<Phase>,
    /// Of the other rules.
    plan: Plan,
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
        Some(Self {
            side,
            listed,
            opposite,
            phase,
            plan: Plan::between(view.explorer.scripts.inventory(build), others),
        })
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
        } else if self.makes_cycle(&taken) {
            Some("it would close a cycle")
        } else if !taken.is_empty()
            && taken.iter().all(|script| self.listed.contains(&script.instance.id))
        {
            Some("it is listed already")
        } else {
            None
        }
    }

    fn makes_cycle(&self, scripts: &[&Rc<Script>]) -> bool {
        let Some(phase) = self.phase.or_else(|| scripts.first()?.phase()) else { return false };
        let index = |script: &Rc<Script>| self.plan.index_of(script);
        let ours: Vec<usize> = scripts.iter().copied().filter_map(index).collect();
        let theirs: Vec<usize> = self.opposite.iter().filter_map(index).collect();

        let (run, after) = if self.side == Side::Run { (ours, theirs) } else { (theirs, ours) };
        self.plan.may_wait_for(phase, &after, |script| run.contains(&script)).unwrap_or(false)
    }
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
