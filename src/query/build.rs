//! From a template to the graph of one start.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Edge, Form, Gap, Graph, Module, Script, Step, Wait};
use crate::check::Report;
use crate::coder::{
    Build, Input, SCRIPT, {self},
};
use crate::diagnostic::{BuildKind, Code, Severity};
use crate::eval::Instance;
use crate::explore::Explorer;
use crate::limits;
use crate::order::{
    Link, {self},
};
use crate::source::Span;
use crate::terraform::{Declaration, Key, Mode, Owners, Tree};
use crate::workspace::{Selection, Settings, Target, Workspace};

impl Workspace {
    /// The real path of the one template that `path` is, holds or is a file of.
    pub fn only_template(
        &self,
        path: &Path,
        settings: &Settings,
    ) -> Result<std::path::PathBuf, String> {
        let shown = path.display();
        let real = self.locate(path).map_err(|error| format!("cannot read {shown}: {error}"))?;
        let folder =
            real.parent().filter(|_| crate::workspace::is_module_file(&real) && !real.is_dir());
        let folder = folder.unwrap_or(&real);
        if self.has_module_files(folder) {
            return Ok(folder.to_owned());
        }
        let below = if folder.is_dir() {
            self.select(&[folder.to_owned()], settings).templates
        } else {
            Vec::new()
        };
        let names = below.iter().map(|template| self.shown(&template.folder));
        match &below[..] {
            [] => Err(format!("there is no template in {shown}: it has no .tf or .tf.json file")),
            [only] => Ok(only.folder.clone()),
            _ => Err(format!(
                "name one of the templates in {shown}: {}",
                crate::diagnostic::words::some_of(names)
            )),
        }
    }

    /// The graph of the start that `settings` choose, and what `check` finds in that start. `folder` is a real path.
    pub fn graph(&self, folder: &Path, flags: &Settings) -> Result<(Graph, Report), String> {
        let flags = Settings { explores: false, ..flags.clone() };
        let settings = self.settings_for(folder, &flags)?;
        let tree = self.load_tree(folder, &settings);
        let (template, problems) = self.open(&tree, &settings);
        let explorer = Explorer::new(&template, settings.exploration());
        let mut builder = Builder {
            graph: Graph { declared: declared(&tree), ..Graph::default() },
            tree: &tree,
            owners: Owners::new(&tree, self.sources()),
            modules: FxHashMap::default(),
            indexes: FxHashMap::default(),
        };
        problems.iter().for_each(|problem| builder.add_gap(problem.span, &problem.message));
        let (built, readings) =
            explorer.base.ask(|build| builder.build(build, explorer.base_when.build));
        built?;
        let mut graph = builder.graph;
        graph.parameters.extend(readings.iter().filter_map(|reading| match &reading.input {
            Input::Parameter(name) if !settings.parameters.contains_key(name) => Some(name.clone()),
            _ => None,
        }));
        graph.parameters.sort();
        graph.parameters.dedup();
        graph.mark_cycles();
        let mut selection = Selection::default();
        selection.templates.push(Target { folder: folder.to_owned(), is_conditional: false });
        Ok((graph, self.check_selection(selection, &flags)))
    }
}

pub(super) struct Builder<'a> {
    pub graph: Graph,
    tree: &'a Tree,
    owners: Owners<'a>,
    /// From the ids of instances to indexes in the graph.
    modules: FxHashMap<usize, usize>,
    indexes: FxHashMap<usize, usize>,
}

impl Builder<'_> {
    fn build(&mut self, build: &Build, kind: BuildKind) -> Result<(), String> {
        let all = build.all_scripts();
        for failure in all.failures.iter().map(|failure| failure.diagnostic()) {
            self.add_gap(failure.span, &format!("scripts may be missing: {}", failure.message));
        }
        self.module(&build.evaluator.root);
        let mut scripts = all.scripts;
        scripts.sort_by_cached_key(|script| path(&script.instance));
        scripts.iter().for_each(|script| self.add_script(script));
        self.add_agent_scripts(build);

        let links = self.links(build, kind);
        let pairs = links
            .iter()
            .map(|link| link.run.len().saturating_mul(link.after.len()))
            .fold(0, usize::saturating_add);
        if pairs > limits::GRAPH_EDGES {
            return Err(format!(
                "the rules come to {pairs} dependencies; Coder allows {}, and a graph can show {}",
                order::MOST_DEPENDENCIES,
                limits::GRAPH_EDGES
            ));
        }
        links.iter().enumerate().for_each(|(source, link)| self.add_link(source, link));
        self.add_sync_edges(build, links.len());

        // Of equal edges the surest stays, and then the first. Rules that conflict give one edge, as Coder has one.
        let identity = |edge: &Edge| {
            let unit =
                if let Wait::Sync { unit, .. } = &edge.wait { Some(unit.clone()) } else { None };
            (edge.run, edge.after, edge.phase, unit)
        };
        self.graph.edges.sort_by_key(|edge| {
            (identity(edge), edge.doubt.is_some(), edge.wait == Wait::Rule(None))
        });
        self.graph.edges.dedup_by_key(|edge| identity(edge));
        Ok(())
    }

    fn links(&mut self, build: &Build, kind: BuildKind) -> Vec<Link> {
        let sites = coder::sites(self.tree, build.template.sources());
        if kind == BuildKind::Stop {
            let reason = "Coder resolves no rule in a stop build, so leave out `--build stop` to see the stop order";
            self.graph
                .gaps
                .extend(sites.first().map(|_| Gap { span: None, reason: reason.into() }));
            return Vec::new();
        }
        let mut links = Vec::new();
        for site in &sites {
            let resolved = order::resolve(build, site);
            if resolved.is_partial {
                let is_refused = resolved.findings.iter().any(|found| {
                    found.severity == Severity::Error && !matches!(found.code, Code::LimitExceeded)
                });
                let reason = if is_refused {
                    "this rule is refused"
                } else {
                    "this rule is not fully known"
                };
                self.add_gap(
                    site.header(),
                    &format!("{reason}, so its dependencies may be missing"),
                );
            }
            links.extend(resolved.links);
        }
        links
    }

    pub fn add_gap(&mut self, span: Span, reason: &str) {
        let span = Some(self.in_own_files(span).0);
        if self.graph.gaps.iter().rev().take(64).all(|gap| gap.span != span) {
            self.graph.gaps.push(Gap { span, reason: reason.into() });
        }
    }

    /// The span, or the user's call of the downloaded module that it is in; and whether it is that call.
    pub fn in_own_files(&mut self, span: Span) -> (Span, bool) {
        let call = self.owners.provenance(span).and_then(|provenance| provenance.remote_call);
        (call.unwrap_or(span), call.is_some())
    }

    pub fn module(&mut self, instance: &Instance) -> usize {
        if let Some(&known) = self.modules.get(&instance.id) {
            return known;
        }
        let caller = instance.parent.as_ref().map(|parent| self.module(parent));
        let index = self.graph.modules.len();
        let above =
            caller.iter().flat_map(|&caller| self.graph.modules[caller].lineage.iter().copied());
        let node = self.tree.node(instance.node);
        let own = node.module().filter(|_| node.provenance.remote_call.is_none());
        self.graph.modules.push(Module {
            address: instance.address.clone(),
            lineage: above.chain([index]).collect(),
            steps: path(instance),
            folder: own.map(|module| module.folder.clone()),
        });
        self.modules.insert(instance.id, index);
        index
    }

    fn add_script(&mut self, script: &coder::Script) {
        let instance = &script.instance;
        let (Some(parent), Some(declaration)) = (&instance.parent, &instance.declaration) else {
            return;
        };
        let module = self.module(parent);
        self.indexes.insert(instance.id, self.graph.scripts.len());
        self.graph.scripts.push(Script {
            address: instance.address.clone(),
            step: step(declaration, instance.key.clone()),
            module,
            form: script
                .opaque
                .as_ref()
                .map_or(Form::Resource, |opaque| Form::Opaque(opaque.reason.clone())),
            runtime: script.runtime.address().cloned(),
            runs_on: script.runs_on,
            doubt: instance.condition.as_ref().map(|condition| reason(&condition.unknown)),
            assumed: script.assumed.as_deref().map(Into::into),
            unseen_waits: None,
        });
    }

    fn add_link(&mut self, source: usize, link: &Link) {
        let doubt: Option<Rc<str>> =
            link.condition.as_ref().map(|condition| reason(&condition.unknown).into());
        let call = self.tree.node(link.node).provenance.remote_call;
        for after in &link.after {
            let (span, is_remote) =
                call.map_or_else(|| self.in_own_files(after.selector), |call| (call, true));
            let index =
                |member: &order::Member| self.indexes.get(&member.script.instance.id).copied();
            let Some(after) = index(after) else { continue };
            self.graph.edges.extend(link.run.iter().filter_map(index).map(|run| Edge {
                run,
                after,
                phase: link.phase,
                wait: Wait::Rule(link.requires),
                doubt: doubt.clone(),
                span,
                is_remote,
                source,
                is_cyclic: false,
            }));
        }
    }
}

pub(super) fn reason(unknown: &crate::eval::Unknown) -> String {
    match &unknown.cause.reason {
        reason if reason.is_empty() => "an error hides a value".into(),
        reason => reason.clone(),
    }
}

pub(super) fn step(declaration: &Declaration, key: Key) -> Step {
    Step { kind: declaration.kind.clone(), name: declaration.name.clone(), key }
}

fn path(instance: &Instance) -> Vec<Step> {
    let lineage = std::iter::successors(Some(instance), |instance| instance.parent.as_deref());
    let mut steps: Vec<_> =
        lineage.filter_map(|one| Some(step(one.declaration.as_ref()?, one.key.clone()))).collect();
    steps.reverse();
    steps
}

fn declared(tree: &Tree) -> Vec<Vec<Step>> {
    let mut paths = Vec::new();
    for (node, module) in tree.modules() {
        let calls = tree.calls_to(node);
        for block in module.calls().chain(module.of_kind(Mode::Resource, SCRIPT)) {
            paths.push(
                calls.iter().copied().chain([block]).map(|one| step(one, Key::None)).collect(),
            );
        }
    }
    paths
}
