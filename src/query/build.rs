//! From a template to the graph of one build.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::size::{self, TooLarge};
use super::{Facts, Graph, Phase, Step, gaps, suspected, sync};
use crate::check::{self, Report};
use crate::coder::{self, Build, Input, SCRIPT};
use crate::diagnostic::{BuildKind, Code, Gap, words};
use crate::explore::Explorer;
use crate::limits;
use crate::order::plan::{Ordered, Plan};
use crate::races::{self, Race, Surroundings};
use crate::source::{Span, secrets};
use crate::terraform::{Key, Mode, Owners, Tree};
use crate::workspace::{Selection, Settings, SettingsError, Target, Workspace, is_module_file};

#[derive(Debug, thiserror::Error)]
pub enum GraphError {
    #[error("cannot read {path}: {reason}")]
    Unreadable { path: PathBuf, reason: String },
    #[error("there is no template in {0}: it has no .tf or .tf.json file")]
    NoTemplate(PathBuf),
    #[error("name one of the templates in {path}: {names}")]
    SeveralTemplates { path: PathBuf, names: String },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

/// Whether a graph also has the waits that its scripts seem to lack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Races {
    Find,
    Skip,
    /// Only those that `check` reports, given the levels of codes and the ignore comments.
    AsReported,
}

/// The real path of the one template that `path` is, holds or is a file of.
pub fn only_template(
    workspace: &Workspace,
    path: &Path,
    settings: &Settings,
) -> Result<PathBuf, GraphError> {
    let mut folder = workspace
        .locate(path)
        .map_err(|error| GraphError::Unreadable { path: path.into(), reason: error.to_string() })?;
    if is_module_file(&folder) && !workspace.reader().is_folder(&folder) {
        folder.pop();
    }
    if workspace.has_module_files(&folder) {
        return Ok(folder);
    }

    if !workspace.reader().is_folder(&folder) {
        return Err(GraphError::NoTemplate(path.into()));
    }

    let below = workspace.select(&[folder], settings).templates;
    match &below[..] {
        [] => Err(GraphError::NoTemplate(path.into())),
        [only] => Ok(only.folder.clone()),
        _ => {
            let names = words::some_of(below.iter().map(|target| workspace.shown(&target.folder)));
            Err(GraphError::SeveralTemplates { path: path.into(), names })
        }
    }
}

/// The graph of the build that `flags` choose, what `check` finds in that build, and the answer to a
/// `question` about the template's other builds. `folder` is a real path.
pub fn graph<T>(
    workspace: &Workspace,
    folder: &Path,
    flags: &Settings,
    races: Races,
    question: impl FnOnce(&Explorer) -> T,
) -> Result<(Graph, Report, T), GraphError> {
    let settings = workspace.settings_for(folder, flags)?;
    let tree = workspace.load_tree(folder, &settings);
    let (template, problems) = workspace.open(&tree, &settings);
    let explorer = Explorer::new(&template, settings.exploration());

    let selection = Selection { templates: vec![Target::new(folder)], ..Selection::default() };
    let report = check::run(workspace, &selection, &Settings { explores: false, ..flags.clone() });

    let findings = report.findings.iter().map(|finding| &finding.diagnostic);
    let reported =
        findings.filter(|found| found.code == Code::MissingOrder).map(|found| found.span);
    let mut builder = Builder {
        explorer: &explorer,
        owners: Owners::new(&tree, workspace.sources()),
        races,
        reported: reported.collect(),
    };
    let problems = problems.into_iter().map(|problem| Gap::new(problem.span, problem.message));
    let (graph, readings) = explorer.base.ask(|build| builder.graph(build, problems.collect()));
    let mut graph = graph?;

    // These come after the question, since a parameter that only names a script changes no order.
    let sites = coder::sites(&tree, workspace.sources());
    let ordered = Ordered { build: &explorer.base, tree: &tree, sites: &sites, plan: &graph.plan };
    graph.facts = builder.facts(&ordered);
    for reading in &readings {
        if let Input::Parameter(name) = &reading.input {
            graph.values.insert(name.clone(), reading.value.clone());
        }
    }
    let free = graph.values.keys().filter(|name| !settings.parameters.contains_key(*name));
    graph.parameters = free.cloned().collect();
    if template.is_lone_module() {
        graph.lone_module = folder.file_name().map(|name| name.to_string_lossy().into());
    }
    Ok((graph, report, question(&explorer)))
}

struct Builder<'a, 't> {
    explorer: &'a Explorer<'t>,
    owners: Owners<'a>,
    races: Races,
    /// Where `check` reports a race.
    reported: FxHashSet<Span>,
}

impl Builder<'_, '_> {
    fn graph(&mut self, build: &Build, mut gaps: Vec<Gap>) -> Result<Graph, GraphError> {
        let tree = build.template.tree();
        let mut sites = coder::sites(tree, build.template.sources());
        if let (BuildKind::Stop, Some(first)) = (self.explorer.base_when.build, sites.first()) {
            let message = "Coder resolves no rule in a stop build, so leave out `--build stop` to \
                           see the stop order";
            gaps.push(Gap::new(first.header(), message));
            sites.clear();
        }

        let plan = Plan::of(self.explorer.scripts.inventory(build), &sites);
        size::check_edges(&plan)?;
        gaps.extend(gaps::of_plan(&plan, &sites));

        let mut edges = plan.edges();
        let mut remote_calls = FxHashSet::default();
        for edge in &mut edges {
            let rule = edge.link.map(|link| tree.node(plan.links[link].node));
            let call = rule.and_then(|node| node.provenance.remote_call);
            if let Some(call) = call.or_else(|| self.remote_call(edge.span)) {
                edge.span = call;
                remote_calls.insert(call);
            }
        }

        let (races, race_gaps) = self.races(&Ordered { build, tree, sites: &sites, plan: &plan });
        let suspected = suspected::waits(&races);
        size::check_text(&plan, &edges, &suspected)?;

        Ok(Graph {
            races,
            suspected,
            race_gaps: self.in_own_files(race_gaps),
            unseen_waits: sync::unseen_waits(&plan, &edges),
            link_depths: plan.links.iter().map(|link| tree.callers(link.node).count()).collect(),
            plan,
            facts: Vec::new(),
            edges,
            gaps: self.in_own_files(gaps),
            values: BTreeMap::new(),
            parameters: Vec::new(),
            lone_module: None,
            shows_inside: false,
            remote_calls,
            declared: declared(tree),
        })
    }

    fn facts(&mut self, ordered: &Ordered) -> Vec<Facts> {
        let Ordered { build, tree, plan, .. } = *ordered;

        let mut facts = Vec::new();
        for (index, script) in plan.scripts.iter().enumerate() {
            let effects = (self.races == Races::Find).then(|| races::effects_of(ordered, index));
            let (mut makes, mut needs) =
                effects.map(|found| (found.makes, found.needs)).unwrap_or_default();
            let made = makes.iter_mut().map(|(.., span)| span);
            for span in made.chain(needs.iter_mut().map(|(.., span)| span)) {
                *span = self.remote_call(*span).unwrap_or(*span);
            }

            // A record of a start spells out a display name that we must not tell.
            let name = build.evaluator.argument(&script.instance, "display_name").ok();
            if let Some(name) = name.filter(|name| name.is_secret).and_then(|name| name.to_text()) {
                secrets::remember(&name);
            }

            let call = tree.node(script.instance.node).provenance.remote_call;
            facts.push(Facts {
                display_name: script.display_name(build),
                timeout: script.timeout(build),
                blocks_login: script.blocks_login(build),
                waits_for_a_unit: false,
                span: call.unwrap_or(script.span()),
                makes,
                needs,
            });
        }
        for wait in plan.sync_waits.iter().filter(|wait| wait.phase == Phase::Start) {
            facts[wait.script].waits_for_a_unit = true;
        }
        facts
    }

    /// The races, and what may hide others.
    fn races(&mut self, ordered: &Ordered) -> (Vec<Race>, Vec<Gap>) {
        let are_reported = self.races == Races::AsReported && !self.reported.is_empty();
        if self.races != Races::Find && !are_reported {
            return Default::default();
        }

        let mut found = races::find(ordered, &Surroundings::default());
        if suspected::pairs(&found.all) > limits::GRAPH_EDGES {
            let message = format!("more than {} pairs of scripts race", limits::GRAPH_EDGES);
            return (Vec::new(), vec![Gap::new(found.all[0].need.span, message)]);
        }

        for label in found.all.iter_mut().flat_map(|race| [&mut race.need, &mut race.make]) {
            label.span = self.remote_call(label.span).unwrap_or(label.span);
        }
        found.all.retain(|race| !are_reported || self.reported.contains(&race.need.span));
        (found.all, found.gaps)
    }

    /// Moves each gap in a downloaded module to the user's call of it, and keeps one for each place.
    fn in_own_files(&mut self, mut gaps: Vec<Gap>) -> Vec<Gap> {
        let mut places = FxHashSet::default();
        gaps.retain_mut(|gap| {
            gap.span = self.remote_call(gap.span).unwrap_or(gap.span);
            places.insert(gap.span)
        });
        gaps
    }

    fn remote_call(&mut self, span: Span) -> Option<Span> {
        self.owners.provenance(span)?.remote_call
    }
}

fn declared(tree: &Tree) -> Vec<Vec<Step>> {
    let mut paths = Vec::new();
    for (node, module) in tree.modules() {
        let calls = tree.calls_to(node);
        for block in module.calls().chain(module.of_kind(Mode::Resource, SCRIPT)) {
            let blocks = calls.iter().copied().chain([block]);
            paths.push(blocks.map(|one| Step::new(one, Key::None)).collect());
        }
    }
    paths
}
