//! A template with every module that it calls, at any depth.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::installed::Installed;
use super::{Constraint, Declaration, Loader, Module, ModulePath, Remotes};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::limits;
use crate::source::{Area, ReadError, Span, normalize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(usize);

pub struct Tree {
    nodes: Vec<Node>,
    root: Arc<Module>,
    pub area: Area,
    /// What kept files and modules from being read.
    pub problems: Vec<Diagnostic>,
}

/// One module call, or the template itself. A module that is called twice has two nodes.
pub struct Node {
    pub caller: Option<(NodeId, Arc<Declaration>)>,
    pub content: Content,
    pub provenance: Provenance,
    children: FxHashMap<String, NodeId>,
}

pub enum Content {
    Loaded(Arc<Module>),
    Opaque(Opaque),
}

#[derive(Clone, Debug)]
pub struct Opaque {
    /// Why the module cannot be seen, such as "it is not installed".
    pub reason: String,
    /// `None` if an error already tells the user what to do.
    pub remedy: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The call, in the user's own file, through which this module comes from elsewhere.
    pub remote_call: Option<Span>,
    /// The catalogue's release that the user's call means, such as `git-clone 2.0.3`.
    pub release: Option<String>,
    /// The release that a floating version, here or above, is taken to mean.
    pub assumed: Option<Arc<str>>,
    /// It is made of the catalogue's facts, so its spans are in no real file.
    pub is_catalogued: bool,
}

impl Node {
    pub fn module(&self) -> Option<&Arc<Module>> {
        match &self.content {
            Content::Loaded(module) => Some(module),
            Content::Opaque(_) => None,
        }
    }

    pub fn child(&self, name: &str) -> Option<NodeId> {
        self.children.get(name).copied()
    }
}

impl Tree {
    pub const ROOT: NodeId = NodeId(0);

    /// `folder` is a real path.
    pub fn load(loader: &Loader, folder: &Path, area: Area, remotes: Remotes) -> Self {
        let root = loader.module(folder, &area);
        let tree = Tree { nodes: Vec::new(), root: root.clone(), area, problems: Vec::new() };
        let mut builder =
            Builder { loader, remotes, installed: OnceCell::new(), tree, is_full: false };
        builder.add(None, Content::Loaded(root), Provenance::default());
        builder.tree
    }

    pub fn root(&self) -> &Arc<Module> {
        &self.root
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    /// Callers come before the modules that they call.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    pub fn modules(&self) -> impl Iterator<Item = (NodeId, &Arc<Module>)> {
        self.nodes().filter_map(|(id, node)| Some((id, node.module()?)))
    }

    /// The modules above a node, innermost first, each with its call that leads down to it.
    pub fn callers(&self, id: NodeId) -> impl Iterator<Item = &(NodeId, Arc<Declaration>)> {
        std::iter::successors(self.node(id).caller.as_ref(), |(above, _)| {
            self.node(*above).caller.as_ref()
        })
    }

    /// A node and the modules above it, innermost first.
    pub fn upward_from(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::once(id).chain(self.callers(id).map(|(above, _)| *above))
    }

    /// The calls that lead to a node, outermost first.
    pub fn calls_to(&self, id: NodeId) -> Vec<&Arc<Declaration>> {
        let mut calls: Vec<_> = self.callers(id).map(|(_, call)| call).collect();
        calls.reverse();
        calls
    }

    pub fn call_labels(&self, id: NodeId) -> Vec<Label> {
        self.calls_to(id)
            .into_iter()
            .map(|call| Label::new(call.block.header, "through this call"))
            .collect()
    }
}

impl Module {
    /// For each call, the folders that a local path or `mappings` may lead it to, best first and not yet resolved.
    pub fn called_folders(&self, mappings: &[ModulePath]) -> impl Iterator<Item = Vec<PathBuf>> {
        let sources = self.calls().filter_map(|call| call.value("source")?.as_str());
        sources.map(|source| {
            local_folder(self, source)
                .map_or_else(|| ModulePath::mapped(mappings, source), |it| vec![it])
        })
    }
}

fn local_folder(caller: &Module, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    (source.starts_with("./") || source.starts_with("../"))
        .then(|| normalize(&caller.folder.join(source)))
}

fn opaque(reason: impl Into<String>, remedy: Option<String>) -> Content {
    Content::Opaque(Opaque { reason: reason.into(), remedy })
}

struct Builder<'a> {
    loader: &'a Loader,
    remotes: Remotes<'a>,
    installed: OnceCell<Installed>,
    tree: Tree,
    /// A limit on the tree's size was reached.
    is_full: bool,
}

impl Builder<'_> {
    fn add(
        &mut self,
        caller: Option<(NodeId, Arc<Declaration>)>,
        mut content: Content,
        provenance: Provenance,
    ) -> NodeId {
        if let Content::Loaded(module) = &content {
            self.tree.problems.extend(module.problems.iter().cloned());
            if module.has_unread_override {
                content = opaque("one of its override files cannot be read", None);
            }
        }
        let id = NodeId(self.tree.nodes.len());
        self.tree.nodes.push(Node { caller, content, provenance, children: FxHashMap::default() });
        let Some(module) = self.tree.node(id).module().cloned() else { return id };
        for call in module.calls() {
            let mut provenance = self.tree.node(id).provenance.clone();
            let content = match self.refusal(id, call) {
                Some(content) => content,
                None => self.resolve(id, &module, call, &mut provenance),
            };
            let child = self.add(Some((id, call.clone())), content, provenance);
            self.tree.nodes[id.0].children.insert(call.name.clone(), child);
        }
        id
    }

    fn refusal(&mut self, caller: NodeId, call: &Declaration) -> Option<Content> {
        if !self.is_full {
            let message = if self.tree.nodes.len() > limits::MODULE_CALLS {
                format!(
                    "the template makes more than {} module calls, counting those within modules",
                    limits::MODULE_CALLS
                )
            } else if self.tree.calls_to(caller).len() >= limits::MODULE_DEPTH {
                format!("modules are nested more than {} deep", limits::MODULE_DEPTH)
            } else {
                return None;
            };
            let problem = Diagnostic::new(Code::LimitExceeded, call.block.header, message);
            self.tree
                .problems
                .push(problem.labels(self.tree.call_labels(caller).into_iter().take(1)));
            self.is_full = true;
        }
        Some(opaque("the template has too many modules", None))
    }

    fn resolve(
        &mut self,
        caller: NodeId,
        module: &Module,
        call: &Declaration,
        provenance: &mut Provenance,
    ) -> Content {
        let Some((source, span)) =
            call.value("source").and_then(|expr| Some((expr.as_str()?, expr.span)))
        else {
            return opaque(
                "its `source` is not a plain string",
                Some("write the source as a string".into()),
            );
        };
        let content = match local_folder(module, source) {
            Some(folder) => self.folder(&folder).unwrap_or_else(|error| {
                let remedy = match error {
                    ReadError::Outside => "move it into the repository, or name it with --module-path",
                    _ => "correct `source`; or, if the folder is generated, generate it before the check",
                };
                opaque(format!("{source} cannot be read: {error}"), Some(remedy.into()))
            }),
            None => {
                provenance.remote_call.get_or_insert(call.block.header);
                self.remote(caller, call, source, provenance)
            }
        };
        match &content {
            Content::Loaded(callee) => self.recursion(caller, callee, span).unwrap_or(content),
            Content::Opaque(_) => content,
        }
    }

    fn folder(&self, folder: &Path) -> Result<Content, ReadError> {
        let real = self.loader.reader.resolve(folder, &self.tree.area)?;
        if !real.is_dir() {
            return Err(ReadError::Failed("it is not a folder".into()));
        }
        match self.loader.module(&real, &self.tree.area) {
            module if module.files.is_empty() && !module.is_partial => {
                Err(ReadError::Failed("it has no Terraform files".into()))
            }
            module => Ok(Content::Loaded(module)),
        }
    }

    fn remote(
        &self,
        caller: NodeId,
        call: &Declaration,
        source: &str,
        provenance: &mut Provenance,
    ) -> Content {
        let constraint = match call.value("version") {
            None => Some(Constraint::default()),
            Some(version) => version.as_str().and_then(Constraint::parse_for_module),
        };
        // A catalogued module passes on only the inputs that the catalogue needs, so no real source will do.
        if provenance.is_catalogued {
            let content = self
                .catalogued(source, &constraint.unwrap_or_default(), provenance)
                .and_then(Result::ok);
            let remedy = Some("run `terraform init`".into());
            return content
                .unwrap_or_else(|| opaque("the built-in catalogue does not hold it", remedy));
        }
        let mapped = ModulePath::mapped(self.remotes.module_paths, source);
        if let Some(content) = mapped.iter().find_map(|folder| self.folder(folder).ok()) {
            return content;
        }
        let package = source.split('?').next().unwrap_or(source);
        let package = package
            .rfind("//")
            .filter(|&at| !package[..at].ends_with(':'))
            .map_or(package, |at| &package[..at]);
        let remedy = Some(format!("run `terraform init`, or pass --module-path {package}=DIR"));
        let Some(constraint) = constraint else {
            return opaque("its `version` is not a version constraint", remedy);
        };

        let root = &self.tree.root.folder;
        let data_folder = root.join(self.remotes.data_folder);
        let installed = self
            .installed
            .get_or_init(|| Installed::read(&self.loader.reader, &data_folder, &self.tree.area));
        let names: Vec<_> = self
            .tree
            .calls_to(caller)
            .iter()
            .map(|call| &*call.name)
            .chain([&*call.name])
            .collect();
        let reason = match installed.find(&names.join("."), source, &constraint) {
            Some(Ok(folder)) => match self.folder(&root.join(folder)) {
                Ok(content) => return content,
                Err(error) => format!("the installed copy cannot be read: {error}"),
            },
            Some(Err(misfit)) => misfit.into(),
            None => "it is not installed".into(),
        };
        match self.catalogued(source, &constraint, provenance) {
            Some(Ok(content)) => content,
            Some(Err(lack)) => opaque(format!("{reason}, and {lack}"), remedy),
            None => opaque(reason, remedy),
        }
    }

    fn catalogued(
        &self,
        source: &str,
        constraint: &Constraint,
        provenance: &mut Provenance,
    ) -> Option<Result<Content, String>> {
        Some(self.remotes.catalog.find(&self.loader.reader.sources, source, constraint)?.map(
            |release| {
                provenance.is_catalogued = true;
                if release.floats {
                    provenance.assumed.get_or_insert_with(|| release.title.as_str().into());
                }
                provenance.release.get_or_insert(release.title);
                Content::Loaded(release.module)
            },
        ))
    }

    fn recursion(&mut self, caller: NodeId, callee: &Arc<Module>, source: Span) -> Option<Content> {
        let is_callee = |id: &NodeId| {
            self.tree.node(*id).module().is_some_and(|module| Arc::ptr_eq(module, callee))
        };
        let first = self.tree.upward_from(caller).find(is_callee)?;
        let between = self.tree.call_labels(caller).split_off(self.tree.calls_to(first).len());
        let how = if between.is_empty() { "" } else { ", by way of other modules" };
        let problem = Diagnostic::new(Code::ModuleRecursion, source, format!("this module calls itself{how}"))
            .labels(between)
            .help("Terraform expands every call, whatever its `count`; move the shared part into a module of its own");
        self.tree.problems.push(problem);
        Some(opaque("it calls itself", None))
    }
}
