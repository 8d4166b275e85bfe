//! From a template to the graph of one build.

use std::path::{Path, PathBuf};

use super::size::{self, TooLarge};
use super::{Graph, Omission, Step, omissions, suspected, sync};
use crate::check::Report;
use crate::coder::{self, Build, Input, SCRIPT};
use crate::diagnostic::{BuildKind, words};
use crate::explore::Explorer;
use crate::limits;
use crate::lints::{self, Ordered, Race};
use crate::order::plan::Plan;
use crate::source::Span;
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
}

impl Workspace {
    /// The real path of the one template that `path` is, holds or is a file of.
    pub fn only_template(&self, path: &Path, settings: &Settings) -> Result<PathBuf, GraphError> {
        let mut folder = self.locate(path).map_err(|error| GraphError::Unreadable {
            path: path.into(),
            reason: error.to_string(),
        })?;
        if is_module_file(&folder) && !self.reader().is_folder(&folder) {
            folder.pop();
        }
        if self.has_module_files(&folder) {
            return Ok(folder);
        }

        if !self.reader().is_folder(&folder) {
            return Err(GraphError::NoTemplate(path.into()));
        }

        let below = self.select(&[folder], settings).templates;
        match &below[..] {
            [] => Err(GraphError::NoTemplate(path.into())),
            [only] => Ok(only.folder.clone()),
            _ => {
                let names = words::some_of(below.iter().map(|it| self.shown(&it.folder)));
                Err(GraphError::SeveralTemplates { path: path.into(), names })
            }
        }
    }

    /// The graph of the build that `flags` choose, and what `check` finds in that build. `folder`
    /// is a real path.
    pub fn graph(
        &self,
        folder: &Path,
        flags: &Settings,
        races: Races,
    ) -> Result<(Graph, Report), GraphError> {
        let flags = Settings { explores: false, ..flags.clone() };
        let settings = self.settings_for(folder, &flags)?;
        let tree = self.load_tree(folder, &settings);
        let (template, problems) = self.open(&tree, &settings);
        let explorer = Explorer::new(&template, settings.exploration());

        let mut drawing =
            Drawing { owners: Owners::new(&tree, self.sources()), omissions: Vec::new() };
        for problem in &problems {
            drawing.omit(problem.span, problem.message.clone());
        }
        let (graph, readings) =
            explorer.base.ask(|build| drawing.draw(build, explorer.base_when.build, races));
        let mut graph = graph?;

        for reading in &readings {
            if let Input::Parameter(name) = &reading.input
                && !settings.parameters.contains_key(name)
            {
                graph.parameters.push(name.clone());
            }
        }
        graph.parameters.sort();
        graph.parameters.dedup();

        let mut selection = Selection::default();
        selection.templates.push(Target { folder: folder.to_owned(), is_conditional: false });
        Ok((graph, self.check_selection(selection, &flags)))
    }
}

struct Drawing<'a> {
    owners: Owners<'a>,
    omissions: Vec<Omission>,
}

impl Drawing<'_> {
    fn draw(mut self, build: &Build, kind: BuildKind, races: Races) -> Result<Graph, GraphError> {
        let tree = build.template.tree();
        let mut sites = coder::sites(tree, build.template.sources());
        if kind == BuildKind::Stop && !sites.is_empty() {
            let reason = "Coder resolves no rule in a stop build, so leave out `--build stop` to see \
                          the stop order";
            self.omissions.push(Omission { span: None, reason: reason.into() });
            sites.clear();
        }

        let plan = Plan::of(build, &sites);
        size::check_edges(&plan)?;
        for omission in omissions::of_plan(&plan, &sites) {
            match omission.span {
                Some(span) => self.omit(span, omission.reason),
                None => self.omissions.push(omission),
            }
        }

        // A place in a downloaded module is shown at the user's call of that module.
        let mut edges = plan.edges();
        let mut remote_calls = rustc_hash::FxHashSet::default();
        for edge in &mut edges {
            let rule = edge.link.map(|link| tree.node(plan.links[link].node));
            let call = rule.and_then(|node| node.provenance.remote_call);
            if let Some(call) = call.or_else(|| self.remote_call(edge.span)) {
                edge.span = call;
                remote_calls.insert(call);
            }
        }

        let (races, unseen_races) = match races {
            Races::Find => self.find_races(&Ordered { build, tree, sites: &sites, plan: &plan }),
            Races::Skip => Default::default(),
        };
        let suspected = suspected::waits(&races);
        size::check_text(&plan, &edges, &suspected)?;

        Ok(Graph {
            races,
            suspected,
            unseen_races,
            unseen_waits: sync::unseen_waits(build, &plan, &edges),
            plan,
            edges,
            omissions: self.omissions,
            parameters: Vec::new(),
            remote_calls,
            declared: declared(tree),
        })
    }

    /// The races, and what may hide others.
    fn find_races(&mut self, ordered: &Ordered) -> (Vec<Race>, Vec<Omission>) {
        let mut found = lints::races(ordered);
        if suspected::pairs(&found.all) > limits::GRAPH_EDGES {
            let reason = format!("more than {} pairs of scripts race", limits::GRAPH_EDGES);
            return (Vec::new(), vec![Omission { span: None, reason }]);
        }

        for label in found.all.iter_mut().flat_map(|race| [&mut race.need, &mut race.make]) {
            label.span = self.remote_call(label.span).unwrap_or(label.span);
        }
        let unseen = found.gaps.into_iter().map(|gap| Omission {
            span: Some(self.remote_call(gap.span).unwrap_or(gap.span)),
            reason: gap.message,
        });
        (found.all, unseen.collect())
    }

    fn omit(&mut self, span: Span, reason: String) {
        // The instances of one block come together, so the latest few are enough to look through.
        const LATEST: usize = 64;

        let span = Some(self.remote_call(span).unwrap_or(span));
        if self.omissions.iter().rev().take(LATEST).all(|known| known.span != span) {
            self.omissions.push(Omission { span, reason });
        }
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
