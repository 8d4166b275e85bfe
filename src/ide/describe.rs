//! The scripts that the text at the cursor stands for, what they wait for, and what waits for them.

use std::path::PathBuf;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::subject::Subject;
use super::{Cursor, View};
use crate::coder::{Requires, Script};
use crate::diagnostic::When;
use crate::lints::{Findings, analyse};
use crate::order::plan;
use crate::source::Span;
use crate::terraform::Mode;
use crate::workspace::{Settings, Workspace};

/// What one template makes of the text at the cursor.
pub struct Description {
    pub span: Span,
    pub template: PathBuf,
    /// What the text names, relative to its module.
    pub addresses: Vec<String>,
    pub scripts: Vec<SelectedScript>,
    /// Something could not be evaluated, so the lists may lack entries.
    pub is_partial: bool,
    pub waits_for: Vec<Relative>,
    pub awaited_by: Vec<Relative>,
}

pub struct SelectedScript {
    pub address: Rc<str>,
    /// When it runs, in words.
    pub phases: &'static str,
    pub runtime: Option<Rc<str>>,
    /// The catalogue's release that it is in.
    pub release: Option<String>,
    /// If it stands for the scripts of a module that cannot be seen: why not.
    pub hidden: Option<String>,
    /// `None` if the default start has it.
    pub when: Option<When>,
}

/// The script at the other end of an edge.
pub struct Relative {
    pub address: Rc<str>,
    pub means: Means,
    /// `None` if the default start has the edge.
    pub when: Option<When>,
}

#[derive(Clone)]
pub enum Means {
    /// With its `requires`, where that is known.
    Rule(Option<Requires>),
    /// A unit of `coder exp sync`.
    Unit(String),
}

/// Gathers the other ends of the edges of `scripts`: what they wait for, and what waits for them.
struct Relatives<'a> {
    scripts: &'a IndexMap<Rc<str>, SelectedScript>,
    /// The order within a module is its own business.
    is_module: bool,
    found: [IndexMap<Rc<str>, Relative>; 2],
}

impl Relatives<'_> {
    /// Each of `run` waits for each of `after`. The first account of a relative stays.
    fn add(&mut self, [run, after]: [Vec<&Rc<str>>; 2], means: &Means, when: &Option<When>) {
        let is_ours = |address: &Rc<str>| self.scripts.contains_key(address);
        for ((near, far), found) in
            [(&run, &after), (&after, &run)].into_iter().zip(&mut self.found)
        {
            if near.iter().any(|address| is_ours(address)) {
                for &address in far.iter().filter(|address| !self.is_module || !is_ours(address)) {
                    let relative = || Relative {
                        address: address.clone(),
                        means: means.clone(),
                        when: when.clone(),
                    };
                    found.entry(address.clone()).or_insert_with(relative);
                }
            }
        }
    }
}

impl SelectedScript {
    pub(super) fn phases_of(script: &Script) -> &'static str {
        match script.runs_on {
            [Some(true), Some(true)] => "runs on start and on stop",
            [Some(true), _] => "runs on start",
            [_, Some(true)] => "runs on stop",
            [Some(false), Some(false)] => "runs neither on start nor on stop",
            _ => "runs in an unknown phase",
        }
    }
}

impl Workspace {
    pub fn describe(&mut self, cursor: &Cursor, settings: &Settings) -> Vec<Description> {
        let mut descriptions = Vec::new();
        self.each_view(cursor, settings, |view| {
            descriptions.extend(view.subject().map(|found| view.describe(&found)))
        });
        descriptions
    }
}

impl View<'_, '_> {
    fn describe(&self, subject: &Subject) -> Description {
        let other = |when: &When| (*when != self.explorer.base_when).then(|| when.clone());
        let analysis = analyse(self.explorer, &mut Findings::default());
        let mut is_partial =
            !analysis.unchecked.is_empty() || !self.tree().problems.is_empty() || self.is_salvaged;
        let mut scripts = IndexMap::new();
        for (when, found) in self.in_every_start(|build| subject.scripts(build)) {
            is_partial |= found.iter().any(Option::is_none);
            for script in found.into_iter().flatten() {
                scripts.entry(script.address().clone()).or_insert_with(|| SelectedScript {
                    address: script.address().clone(),
                    phases: SelectedScript::phases_of(&script),
                    runtime: script.runtime.address().cloned(),
                    release: self.tree().node(script.instance.node).provenance.release.clone(),
                    hidden: script.opaque.as_ref().map(|opaque| opaque.reason.clone()),
                    when: other(&when),
                });
            }
        }
        let is_module =
            subject.targets.iter().all(|target| target.declaration.mode == Mode::Module);
        let mut relatives = Relatives { scripts: &scripts, is_module, found: Default::default() };
        let mut trials: Vec<_> =
            analysis.explored.iter().flat_map(|explored| &explored.trials).collect();
        trials.sort_by_key(|trial| trial.when.size());
        for (trial, link) in
            trials.iter().flat_map(|trial| trial.answer.links.iter().map(move |link| (trial, link)))
        {
            let sides = [&link.run, &link.after]
                .map(|side| side.iter().map(|one| one.script.address()).collect());
            relatives.add(sides, &Means::Rule(link.requires), &other(&trial.when));
        }
        for edge in plan::edges(&self.explorer.base) {
            relatives.add(
                [vec![&edge.run.address], vec![&edge.after.address]],
                &Means::Unit(edge.unit.clone()),
                &None,
            );
        }
        let [waits_for, awaited_by] = relatives.found.map(|found| found.into_values().collect());
        let addresses = subject
            .targets
            .iter()
            .map(|target| format!("{}{}", target.declaration.address, target.key));
        Description {
            span: subject.span,
            template: self.tree().root().folder.clone(),
            addresses: addresses.collect::<IndexSet<_>>().into_iter().collect(),
            is_partial,
            scripts: scripts.into_values().collect(),
            waits_for,
            awaited_by,
        }
    }
}
