//! What refers to what, as it is written. It knows no values, and stores nothing until it is asked.
//!
//! [`resolve`] tells what one reference names, and [`Use::sources`] where that gets its value.
//! [`Walk`] repeats the two. [`Mentions`] goes the other way, from a name to its references.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/references>

mod mentions;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::Arc;

pub use mentions::Mentions;
pub use walk::{Follow, Walk};

use super::{Declaration, Mode, NodeId, Tree, Variable};
use crate::source::Span;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Reference, Step, StepKind};

/// The start of a reference that names something in a module, such as `data.http.a` of
/// `data.http.a.body`.
pub struct Name<'a> {
    /// Such as `var` or `data`, or a resource's type.
    pub root: &'a str,
    /// The words after the root, with a dot between two.
    pub rest: String,
    /// How many of the reference's steps it takes.
    pub steps: usize,
    pub span: Span,
}

impl<'a> Name<'a> {
    /// `None` if the reference has too few words.
    pub fn of(reference: Reference<'a>) -> Option<Self> {
        let Reference { root, root_span, steps } = reference;
        let word = |index: usize| steps.get(index).and_then(Step::attribute);
        let (root, rest, used) = match root {
            "resource" => (word(0)?, word(1)?.to_owned(), 2),
            "data" | "ephemeral" => (root, [word(0)?, ".", word(1)?].concat(), 2),
            _ => (root, word(0)?.to_owned(), 1),
        };
        Some(Self { root, rest, steps: used, span: root_span.to(steps[used - 1].span) })
    }

    pub fn address(&self) -> String {
        [self.root, ".", &self.rest].concat()
    }
}

#[derive(Clone, Copy)]
pub enum Target<'t> {
    Local(&'t Attribute),
    Variable(&'t Variable),
    /// A resource, a data source or a module call.
    Declaration(&'t Arc<Declaration>),
    /// `each.key` or `each.value`.
    Each,
}

/// A reference, with what it names.
#[derive(Clone, Copy)]
pub struct Use<'t> {
    /// The module call in which it is written.
    pub node: NodeId,
    pub reference: Reference<'t>,
    pub target: Target<'t>,
    /// The steps after the target's name.
    pub rest: &'t [Step],
}

/// `None` for what Terraform provides, such as `path.module`, and for what is not declared.
pub fn resolve<'t>(tree: &'t Tree, node: NodeId, reference: Reference<'t>) -> Option<Use<'t>> {
    let module = tree.node(node).module()?;
    let name = Name::of(reference)?;
    let target = match name.root {
        "local" => Target::Local(module.locals.get(&name.rest)?),
        "var" => Target::Variable(module.variables.get(&name.rest)?),
        "each" => Target::Each,
        _ => Target::Declaration(module.declarations.get(&name.address())?),
    };
    Some(Use { node, reference, target, rest: &reference.steps[name.steps..] })
}

impl<'t> Use<'t> {
    pub fn declaration(&self) -> Option<&'t Arc<Declaration>> {
        match self.target {
            Target::Declaration(declaration) => Some(declaration),
            _ => None,
        }
    }

    /// The first attribute after the name, such as `token` of `coder_agent.main[0].token`.
    pub fn attribute(&self) -> Option<&'t str> {
        self.rest.iter().find_map(Step::attribute)
    }

    pub fn span(&self) -> Span {
        let Reference { root_span, steps, .. } = self.reference;
        steps.last().map_or(root_span, |last| root_span.to(last.span))
    }

    /// The reference alone, so that it can be evaluated.
    pub fn expression(&self) -> Expr {
        let Reference { root, root_span, steps } = self.reference;
        let root = Expr { span: root_span, kind: ExprKind::Name(root.into()) };
        Expr { span: self.span(), kind: ExprKind::Traversal(Box::new(root), steps.to_vec()) }
    }

    /// The expressions that the value may be taken from, each with the node in which it stands.
    /// There are none for a resource or a data source, whose values a provider computes.
    pub fn sources(&self, tree: &'t Tree) -> Vec<(NodeId, &'t Expr)> {
        match self.target {
            Target::Local(local) => vec![(self.node, written_part(&local.value, self.rest))],
            Target::Variable(variable) => {
                let default = variable.block.body.value("default").map(|value| (self.node, value));
                let caller = tree.node(self.node).caller.as_ref();
                let given =
                    caller.and_then(|(above, call)| Some((*above, call.value(&variable.name)?)));
                default.into_iter().chain(given).collect()
            }
            Target::Each => self.for_each(tree).map(|all| (self.node, all)).into_iter().collect(),
            Target::Declaration(_) => {
                let outputs = self.outputs(tree).into_iter();
                outputs
                    .filter_map(|(callee, output)| Some((callee, output.body.value("value")?)))
                    .collect()
            }
        }
    }

    /// The node that a reference to a module call leads into.
    pub fn callee(&self, tree: &Tree) -> Option<NodeId> {
        let call = self.declaration().filter(|call| call.mode == Mode::Module)?;
        tree.node(self.node).child(&call.name)
    }

    /// The output that a reference to a module call names, or else all of them.
    fn outputs(&self, tree: &'t Tree) -> Vec<(NodeId, &'t Block)> {
        let Some(callee) = self.callee(tree) else { return Vec::new() };
        let Some(module) = tree.node(callee).module() else { return Vec::new() };

        // The first name may be an instance's key, as in `module.tools.git.path`.
        let mut names = self.rest.iter().filter_map(Step::attribute).take(2);
        match names.find_map(|name| module.outputs.get(name)) {
            Some(named) => vec![(callee, named)],
            None => module.outputs.values().map(|output| (callee, output)).collect(),
        }
    }

    /// The `for_each` of the block in which the reference stands.
    fn for_each(&self, tree: &'t Tree) -> Option<&'t Expr> {
        let span = self.reference.root_span;
        let declarations = || Some(tree.node(self.node).module()?.declarations.values());

        // An override file puts arguments outside the span of their block.
        let is_overridden_with_it = |declaration: &&Arc<Declaration>| {
            let arguments = &declaration.block.body.attributes;
            arguments.iter().any(|argument| argument.value.span.contains(span))
        };
        let holder = declarations()?.find(|declaration| declaration.block.span.contains(span));
        holder.or_else(|| declarations()?.find(is_overridden_with_it))?.value("for_each")
    }
}

/// The part of a written object or list that the steps pick, as far as that is plain to see.
fn written_part<'t>(mut value: &'t Expr, steps: &[Step]) -> &'t Expr {
    for step in steps {
        let key = match &step.kind {
            StepKind::Attribute(key)
            | StepKind::Index(Expr {
                kind: ExprKind::String(key) | ExprKind::Number(key), ..
            }) => key,
            _ => break,
        };
        let part = match &value.kind {
            // The last of equal keys counts, and a computed key may equal any.
            ExprKind::Object(fields) => fields
                .iter()
                .rfind(|(name, _)| name.as_str().is_none_or(|name| name == key))
                .filter(|(name, _)| name.as_str().is_some())
                .map(|(_, value)| value),
            ExprKind::Tuple(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        };
        let Some(part) = part else { break };
        value = part;
    }
    value
}
