//! A template with every module that it calls, at any depth.

mod builder;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Declaration, Loader, Module, Remotes};
use crate::diagnostic::{Diagnostic, Label};
use crate::source::{Area, Span};
use builder::Builder;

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
    /// The call's own version or git reference may come to mean another release.
    pub floats: bool,
    /// The call's `source` is computed, and we cannot tell to what.
    pub has_unknown_source: bool,
    /// Its source is not at hand, and `orderlint fetch` could bring it.
    is_fetchable: bool,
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
    /// The fetched or catalogued release that the user's call means, such as `git-clone 2.0.3`.
    pub release: Option<String>,
    /// The release that a floating version, here or above, is taken to mean.
    pub assumed: Option<Arc<str>>,
    /// It is made of the catalogue's facts, so its spans are in no real file.
    pub is_catalogued: bool,
    /// The real path of the package in the cache that it is part of.
    pub package: Option<Arc<Path>>,
}

impl Node {
    fn new(content: Content, provenance: Provenance) -> Self {
        let children = FxHashMap::default();
        Self {
            caller: None,
            content,
            provenance,
            floats: false,
            has_unknown_source: false,
            is_fetchable: false,
            children,
        }
    }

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
        Builder::build(loader, folder, area, remotes)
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

    /// The headers of the user's own calls, at or under which fetching would bring source to light.
    pub fn fetchable_calls(&self) -> impl Iterator<Item = Span> {
        let fetchable = self.nodes.iter().filter(|node| node.is_fetchable);
        fetchable.filter_map(|node| node.provenance.remote_call)
    }

    pub fn call_labels(&self, id: NodeId) -> Vec<Label> {
        self.calls_to(id)
            .into_iter()
            .map(|call| Label::new(call.block.header, "through this call"))
            .collect()
    }
}
