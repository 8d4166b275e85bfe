//! Everything that some expressions refer to, directly or not.

use std::ptr;

use rustc_hash::FxHashSet;

use super::{Target, Use, resolve};
use crate::syntax::{Body, Expr, Reference};
use crate::terraform::{Declaration, NodeId, Tree};

/// What a walk looks behind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    /// Locals alone, so it stays in one module.
    Locals,
    /// Whatever passes a value on: locals, variables, `each` and the outputs of modules.
    Values,
    /// All that Terraform's own graph may have an edge for. A local counts whole, a block with all
    /// its arguments, and what is in a module also depends on how the call is repeated or delayed.
    /// <https://developer.hashicorp.com/terraform/internals/graph>
    Dependencies,
    /// The same, but an output of a module that is not wholly seen is not taken to use every input.
    SureDependencies,
}

/// Yields each reference once, depth first. More can be added at any time, and what was seen stays
/// seen, so one walk costs no more than the size of the tree.
pub struct Walk<'t> {
    tree: &'t Tree,
    follow: Follow,
    pending: Vec<(NodeId, Reference<'t>)>,
    seen_expressions: FxHashSet<(NodeId, *const Expr)>,
    seen_bodies: FxHashSet<(NodeId, *const Body)>,
    /// The module calls that are depended on whole.
    seen_calls: FxHashSet<NodeId>,
}

impl<'t> Walk<'t> {
    pub fn new(tree: &'t Tree, follow: Follow) -> Self {
        Self {
            tree,
            follow,
            pending: Vec::new(),
            seen_expressions: FxHashSet::default(),
            seen_bodies: FxHashSet::default(),
            seen_calls: FxHashSet::default(),
        }
    }

    pub fn add_reference(&mut self, node: NodeId, reference: Reference<'t>) {
        self.pending.push((node, reference));
    }

    pub fn add(&mut self, node: NodeId, expr: &'t Expr) {
        if self.seen_expressions.insert((node, ptr::from_ref(expr))) {
            let references = expr.references().into_iter().rev();
            self.pending.extend(references.map(|reference| (node, reference)));
        }
    }

    /// Adds every argument, also those of nested blocks.
    pub fn add_body(&mut self, node: NodeId, body: &'t Body) {
        if self.seen_bodies.insert((node, ptr::from_ref(body))) {
            body.blocks.iter().rev().for_each(|block| self.add_body(node, &block.body));
            body.attributes.iter().rev().for_each(|argument| self.add(node, &argument.value));
        }
    }

    /// Adds a block, and the `count`, `for_each` and `depends_on` of the calls that lead to it.
    pub fn add_declaration(&mut self, node: NodeId, declaration: &'t Declaration) {
        self.add_calls_to(node);
        self.add_body(node, &declaration.block.body);
    }

    fn add_calls_to(&mut self, node: NodeId) {
        for (above, call) in self.tree.callers(node) {
            for name in ["count", "for_each", "depends_on"] {
                if let Some(value) = call.value(name) {
                    self.add(*above, value);
                }
            }
        }
    }

    fn look_behind(&mut self, used: Use<'t>) {
        let is_graph = matches!(self.follow, Follow::Dependencies | Follow::SureDependencies);
        if is_graph {
            self.add_calls_to(used.node);
        }
        match used.target {
            Target::Local(local) if is_graph => self.add(used.node, &local.value),
            Target::Declaration(declaration) if is_graph => {
                self.add_dependencies(used, declaration)
            }
            // A `for_each` is among the arguments of the block that was added.
            Target::Each if is_graph => {}
            target if self.follow != Follow::Locals || matches!(target, Target::Local(_)) => {
                for (node, source) in used.sources(self.tree) {
                    self.add(node, source);
                }
            }
            _ => {}
        }
    }

    fn add_dependencies(&mut self, used: Use<'t>, declaration: &'t Declaration) {
        let Some(callee) = used.callee(self.tree) else {
            return self.add_declaration(used.node, declaration);
        };

        // The catalogue keeps only a part of a module, so any input may reach any output.
        let node = self.tree.node(callee);
        let is_seen_whole = !node.provenance.is_catalogued
            && node.module().is_some_and(|module| !module.is_partial);
        let output = used.attribute().and_then(|name| node.module()?.outputs.get(name));

        let is_one_output = match self.follow {
            Follow::SureDependencies => used.attribute().is_some(),
            _ => is_seen_whole && output.is_some(),
        };
        if !is_one_output {
            return self.add_whole_call(used.node, declaration);
        }
        self.add_calls_to(callee);
        if let Some(output) = output {
            self.add_body(callee, &output.body);
        }
    }

    fn add_whole_call(&mut self, node: NodeId, call: &'t Declaration) {
        let Some(callee) = self.tree.node(node).child(&call.name) else { return };
        if !self.seen_calls.insert(callee) {
            return;
        }
        self.add_declaration(node, call);

        let Some(module) = self.tree.node(callee).module() else { return };
        module.outputs.values().for_each(|output| self.add_body(callee, &output.body));
        module.declarations.values().for_each(|inner| self.add_body(callee, &inner.block.body));
        module.calls().for_each(|inner| self.add_whole_call(callee, inner));
    }
}

impl<'t> Iterator for Walk<'t> {
    type Item = Use<'t>;

    fn next(&mut self) -> Option<Use<'t>> {
        loop {
            let (node, reference) = self.pending.pop()?;
            if let Some(used) = resolve(self.tree, node, reference) {
                self.look_behind(used);
                return Some(used);
            }
        }
    }
}
