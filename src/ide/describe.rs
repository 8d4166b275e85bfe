//! The scripts that the text at the cursor stands for, what they wait for, and what waits for them.

use std::path::PathBuf;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::subject::Subject;
use super::{Cursor, View, each_view, in_every_build};
use crate::coder::{Build, Script, Site};
use crate::diagnostic::When;
use crate::lints::{Analysis, Findings, analyse};
use crate::order::plan::Plan;
use crate::source::Span;
use crate::terraform::Mode;
use crate::workspace::{Settings, Workspace};

pub use crate::order::plan::Means;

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

pub fn describe(
    workspace: &mut Workspace,
    cursor: &Cursor,
    settings: &Settings,
) -> Vec<Description> {
    let mut descriptions = Vec::new();
    each_view(workspace, cursor, settings, |view| {
        if let Some(subject) = view.subject() {
            descriptions.push(view.describe(&subject));
        }
    });
    descriptions
}

impl View<'_, '_> {
    fn describe(&self, subject: &Subject) -> Description {
        let analysis = analyse(self.explorer, &mut Findings::default());
        let mut is_partial = !analysis.unchecked.is_empty() || !self.tree().problems.is_empty();

        let mut scripts = IndexMap::new();
        for (when, found) in in_every_build(self.explorer, |build| subject.scripts(build)) {
            is_partial |= found.iter().any(Option::is_none);
            for script in found.into_iter().flatten() {
                scripts.entry(script.address().clone()).or_insert_with(|| SelectedScript {
                    address: script.address().clone(),
                    phases: SelectedScript::phases_of(&script),
                    runtime: script.runtime.address().cloned(),
                    release: self.tree().node(script.instance.node).provenance.release.clone(),
                    hidden: script.opaque.as_ref().map(|opaque| opaque.reason.clone()),
                    when: self.explorer.as_reported(&when),
                });
            }
        }

        let is_module =
            subject.targets.iter().all(|target| target.declaration.mode == Mode::Module);
        let [waits_for, awaited_by] = self.relatives(&analysis, &scripts, is_module);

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

    /// What `scripts` wait for in some build, and what waits for them. The order within a module is
    /// its own business.
    fn relatives(
        &self,
        analysis: &Analysis,
        scripts: &IndexMap<Rc<str>, SelectedScript>,
        is_module: bool,
    ) -> [Vec<Relative>; 2] {
        let explorer = self.explorer;

        // The default build, and each other in which a rule has one of the scripts.
        let mut builds: IndexMap<&When, Vec<&Site>> = IndexMap::new();
        builds.insert(&explorer.base_when, Vec::new());
        for (site, explored) in analysis.sites.iter().zip(&analysis.explored) {
            for trial in &explored.trials {
                let links = trial.answer.links.iter();
                let mut members = links.flat_map(|link| link.run.iter().chain(&link.after));
                if members.any(|member| scripts.contains_key(member.script.address())) {
                    builds.entry(&trial.when).or_default().push(site);
                }
            }
        }
        builds.sort_by_cached_key(|when, _| when.size());

        // The first account of a relative stays, which is the one with the fewest values.
        let mut found: [IndexMap<Rc<str>, Relative>; 2] = Default::default();
        for (when, sites) in builds {
            let build: Rc<Build> = explorer.build(when);
            let plan = Plan::between(explorer.scripts.inventory(&build), sites);
            let is_ours = |script: usize| scripts.contains_key(&plan.scripts[script].address);

            for (found, neighbours) in found.iter_mut().zip(plan.neighbours(is_ours)) {
                for (script, means) in neighbours {
                    if is_module && is_ours(script) {
                        continue;
                    }
                    let address = plan.scripts[script].address.clone();
                    let when = explorer.as_reported(when);
                    found.entry(address.clone()).or_insert(Relative { address, means, when });
                }
            }
        }
        found.map(|found| found.into_values().collect())
    }
}
