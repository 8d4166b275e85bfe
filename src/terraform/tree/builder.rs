//! Follows module calls from a template down, and loads what each leads to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Content, Node, NodeId, Opaque, Provenance, Tree};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::{Area, ReadError, Span, normalize};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::{
    Answer, Constant, Constraint, Declaration, Loader, Module, ModulePath, Origin, Release,
    RemoteSource, Remotes, Request, source_floats, split_source,
};

/// Why a folder is no module.
#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{0}")]
    Unreadable(ReadError),
    #[error("it is not a folder")]
    NoFolder,
    #[error("it has no Terraform files")]
    NoFiles,
}

impl Loader {
    /// The module that a call leads to. Links in `folder` are followed.
    pub fn called_module(&self, folder: &Path, area: &Area) -> Result<Arc<Module>, FolderError> {
        let real = self.reader.resolve(folder, area).map_err(FolderError::Unreadable)?;
        if self.reader.is_file(&real) {
            return Err(FolderError::NoFolder);
        }

        let module = self.module(&real, area);
        if module.files.is_empty() && !module.is_partial {
            return Err(FolderError::NoFiles);
        }
        Ok(module)
    }
}

impl Module {
    /// For each call with a plain `source`, the folders that a local path or `mappings` may lead it
    /// to, best first and not yet resolved.
    pub fn called_folders(&self, mappings: &[ModulePath]) -> impl Iterator<Item = Vec<PathBuf>> {
        let sources = self.calls().filter_map(|call| call.value("source")?.as_str());
        sources.chain(self.unread_sources()).map(|source| match local_folder(self, source) {
            Some(folder) => vec![folder],
            None => ModulePath::mapped(mappings, source),
        })
    }

    /// Whether only a tree can tell where one of its calls leads.
    pub fn has_computed_source(&self) -> bool {
        self.calls().filter_map(|call| call.value("source")).any(|source| source.as_str().is_none())
    }
}

fn local_folder(caller: &Module, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    if !source.starts_with("./") && !source.starts_with("../") {
        return None;
    }
    Some(normalize(&caller.folder.join(source)))
}

fn opaque(reason: impl Into<String>, remedy: impl Into<String>) -> Content {
    Content::Opaque(Opaque { reason: reason.into(), remedy: Some(remedy.into()) })
}

/// A module that cannot be seen because of a fault that is reported.
fn broken(reason: &str) -> Content {
    Content::Opaque(Opaque { reason: reason.into(), remedy: None })
}

pub(super) struct Builder<'a> {
    loader: &'a Loader,
    remotes: Remotes<'a>,
    /// The template's own area. The tree's also takes in each cached package that is called.
    area: Area,
    tree: Tree,
    /// A limit on the tree's size was reached.
    is_full: bool,
}

impl<'a> Builder<'a> {
    pub fn build(loader: &'a Loader, folder: &Path, area: Area, remotes: Remotes<'a>) -> Tree {
        let root = loader.module(folder, &area);
        let tree = Tree {
            nodes: Vec::new(),
            root: root.clone(),
            area: area.clone(),
            problems: Vec::new(),
        };

        let mut builder = Self { loader, remotes, area, tree, is_full: false };
        builder.add(Node::new(Content::Loaded(root), Provenance::default()));
        builder.tree
    }

    /// Adds a node, and then all that it calls.
    fn add(&mut self, mut node: Node) {
        if let Some(module) = node.module() {
            self.tree.problems.extend(module.problems.iter().cloned());
            if module.has_unread_override {
                node.content = broken("one of its override files cannot be read");
            }
        }
        if let Some(package) = &node.provenance.package {
            self.tree.area.include(package);
        }

        // The resolver finds its way to a module from the root, so a node is linked before its
        // calls.
        let id = NodeId(self.tree.nodes.len());
        if let Some((caller, call)) = &node.caller {
            self.tree.nodes[caller.0].children.insert(call.name.clone(), id);
        }
        let module = node.module().cloned();
        self.tree.nodes.push(node);

        let Some(module) = module else { return };
        for call in module.calls() {
            let callee = self.follow(id, &module, call);
            self.add(Node { caller: Some((id, call.clone())), ..callee });
        }
    }

    fn follow(&mut self, caller: NodeId, module: &Module, call: &Declaration) -> Node {
        let provenance = self.tree.node(caller).provenance.clone();
        if self.is_past_limit(caller, call) {
            return Node::new(broken("the template has too many modules"), provenance);
        }
        let Some(expr) = call.value("source") else {
            return Node::new(opaque("it has no `source`", "add a `source`"), provenance);
        };
        let Constant::Text(source) = self.constant(caller, expr) else {
            let remedy = "make it of strings, locals and `const` variables that have a value";
            let content = opaque("its `source` is not a known string", remedy);
            return Node { has_unknown_source: true, ..Node::new(content, provenance) };
        };

        let mut node = match local_folder(module, &source) {
            Some(folder) => Node::new(self.local(&folder, &source, &provenance), provenance),
            None => self.remote(caller, call, &source, provenance),
        };
        if let Some(callee) = node.module()
            && let Some(problem) = self.recursion(caller, callee, expr.span)
        {
            self.tree.problems.push(problem);
            node.content = broken("it calls itself");
        }
        node
    }

    /// Reports the first call that is past a limit.
    fn is_past_limit(&mut self, caller: NodeId, call: &Declaration) -> bool {
        if self.is_full {
            return true;
        }

        let message = if self.tree.nodes.len() > limits::MODULE_CALLS {
            format!(
                "the template makes more than {} module calls, counting those within modules",
                limits::MODULE_CALLS
            )
        } else if self.tree.callers(caller).count() >= limits::MODULE_DEPTH {
            format!("modules are nested more than {} deep", limits::MODULE_DEPTH)
        } else {
            return false;
        };
        let outermost = self.tree.call_labels(caller).into_iter().take(1);
        let problem = Diagnostic::new(Code::LimitExceeded, call.block.header, message);
        self.tree.problems.push(problem.labels(outermost));
        self.is_full = true;
        true
    }

    fn constant(&self, node: NodeId, expr: &Expr) -> Constant {
        match (&expr.kind, self.remotes.resolver) {
            (ExprKind::String(text), _) => Constant::Text(text.clone()),
            (_, Some(resolver)) => resolver.resolve(&self.tree, node, expr),
            (_, None) => Constant::Unknown,
        }
    }

    fn local(&self, folder: &Path, source: &str, provenance: &Provenance) -> Content {
        // Terraform lets no local path lead out of a package.
        let package = provenance.package.as_deref().map(Area::only);
        let error = match self.loader.called_module(folder, package.as_ref().unwrap_or(&self.area))
        {
            Ok(module) => return Content::Loaded(module),
            Err(error) => error,
        };

        let remedy = match error {
            _ if package.is_some() => {
                "the fault is in the module that calls it; try another release"
            }
            FolderError::Unreadable(ReadError::Outside) => {
                "move it into the repository, or name it with --module-path"
            }
            _ => "correct `source`; or, if the folder is generated, generate it before the check",
        };
        opaque(format!("{source} cannot be read: {error}"), remedy)
    }

    fn remote(
        &self,
        caller: NodeId,
        call: &Declaration,
        source: &str,
        mut provenance: Provenance,
    ) -> Node {
        provenance.remote_call.get_or_insert(call.block.header);

        let constraint = match call.value("version").map(|expr| self.constant(caller, expr)) {
            None | Some(Constant::Null) => Some(Constraint::default()),
            Some(Constant::Text(text)) => Constraint::parse_for_module(&text),
            Some(Constant::Unknown) => None,
        };
        let parsed = RemoteSource::parse(source).ok();
        let mut floats = constraint.as_ref().is_some_and(|known| source_floats(source, known));
        let can_be_fetched = parsed.is_some() && constraint.is_some();

        let mut names: Vec<&str> =
            self.tree.calls_to(caller).iter().map(|call| &*call.name).collect();
        names.push(&call.name);
        let request = Request {
            source,
            parsed: parsed.as_ref(),
            constraint: constraint.as_ref(),
            key: &names.join("."),
            loader: self.loader,
            area: &self.area,
        };

        let (content, is_fetchable) = match self.ask_providers(&request, provenance.is_catalogued) {
            Answer::Found(release) => {
                if let Origin::Cached { is_pinned: Some(is_pinned), .. } = release.origin {
                    floats = !is_pinned;
                }
                log::debug!(
                    "module {} is {}: {}",
                    request.key,
                    release.title,
                    release.origin.in_words()
                );
                provenance.enter(&release, floats);
                (Content::Loaded(release.module), release.origin == Origin::Catalogued)
            }
            Answer::Mistaken(reason) => (opaque(reason, "correct `source`"), false),
            Answer::Lacks(reason) => (opaque(reason, remedy(&request)), can_be_fetched),
            Answer::Pass if constraint.is_none() => {
                (opaque("its `version` is not a known version constraint", remedy(&request)), false)
            }
            Answer::Pass => (opaque("it has not been fetched", remedy(&request)), can_be_fetched),
        };
        if let Content::Opaque(Opaque { reason, .. }) = &content {
            log::debug!("module {} is not seen: {reason}", request.key);
        }
        Node { floats, is_fetchable, ..Node::new(content, provenance) }
    }

    /// The first answer that settles the request, or else all that the providers lack.
    fn ask_providers(&self, request: &Request, is_within_catalogue: bool) -> Answer {
        let mut lacks = Vec::new();
        for provider in self.remotes.providers {
            // The catalogue passes on only the inputs that its own facts need, so no real source
            // will do.
            if is_within_catalogue && !provider.is_catalogue() {
                continue;
            }
            match provider.find(request) {
                Answer::Pass => {}
                Answer::Lacks(reason) => lacks.push(reason),
                settled => return settled,
            }
        }

        if lacks.is_empty() { Answer::Pass } else { Answer::Lacks(lacks.join(", and ")) }
    }

    fn recursion(&self, caller: NodeId, callee: &Arc<Module>, source: Span) -> Option<Diagnostic> {
        let is_callee = |id: &NodeId| {
            self.tree.node(*id).module().is_some_and(|module| Arc::ptr_eq(module, callee))
        };
        let first = self.tree.upward_from(caller).find(is_callee)?;

        let between = self.tree.call_labels(caller).split_off(self.tree.calls_to(first).len());
        let how = if between.is_empty() { "" } else { ", by way of other modules" };
        let message = format!("this module calls itself{how}");
        let help = "Terraform expands every call, whatever its `count`; \
                    move the shared part into a module of its own";
        Some(Diagnostic::new(Code::ModuleRecursion, source, message).labels(between).help(help))
    }
}

/// What would bring a remote module into sight.
fn remedy(request: &Request) -> String {
    let first = match (request.constraint, request.parsed) {
        (None, _) => "give `version` a value such as \"~> 1.0\"",
        (Some(_), Some(_)) => "run `orderlint fetch`",
        (Some(_), None) => "run `terraform init`",
    };

    // The user of an HTTP address comes with a password, or is a token.
    let prefix = split_source(request.source).0;
    let has_login = request.source.split_once('@').is_some_and(|(before, _)| {
        before.contains("http")
            || before.split_once("://").is_some_and(|(_, user)| user.contains(':'))
    });
    format!("{first}, or pass --module-path {}=DIR", if has_login { "SOURCE" } else { prefix })
}

impl Provenance {
    /// Records that the module, and so all under it, comes from `release`.
    fn enter(&mut self, release: &Release, floats: bool) {
        if floats && release.origin != Origin::Mapped {
            self.assumed.get_or_insert_with(|| release.title.as_str().into());
        }
        if matches!(release.origin, Origin::Cached { .. } | Origin::Catalogued) {
            self.release.get_or_insert_with(|| release.title.clone());
        }

        self.is_catalogued = release.origin == Origin::Catalogued;
        self.package = match &release.origin {
            Origin::Cached { package, .. } => Some(package.clone()),
            _ => None,
        };
    }
}
