//! Which scripts and modules name which others, by an output or in `depends_on`. Nothing is evaluated.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::coder::SCRIPT;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Reference, Step, StepKind};
use crate::terraform::{Declaration, Mode, Module, NodeId, Tree};

/// These place a script or show it, and tell nothing of what it needs when it runs.
const INCIDENTAL: &[&str] =
    &["agent_id", "agent_name", "display_name", "icon", "order", "group", "providers"];

/// `waiter` relies on `other`. Both are in the module at `node`, which is the user's own.
pub(super) struct Reliance<'a> {
    pub node: NodeId,
    pub waiter: &'a Arc<Declaration>,
    pub other: &'a Arc<Declaration>,
    /// The reference in the waiter's block.
    pub span: Span,
    /// The reference to `other`, which may be in a local.
    pub reference: Reference<'a>,
    pub is_depends_on: bool,
}

pub(super) fn reliances(tree: &Tree) -> Vec<Reliance<'_>> {
    let mut found = Vec::new();
    for (node, module) in
        tree.modules().filter(|(node, _)| tree.node(*node).provenance.remote_call.is_none())
    {
        for waiter in module.declarations.values().filter(|declaration| has_scripts(declaration)) {
            let mut seen = FxHashSet::default();
            let arguments = waiter
                .block
                .body
                .attributes
                .iter()
                .filter(|one| !INCIDENTAL.contains(&one.name.as_str()));
            for argument in arguments {
                let is_depends_on = argument.name == "depends_on";
                for written in argument.value.references() {
                    for reference in through_locals(module, written, &mut seen) {
                        let other = declaration(module, reference).filter(|other| {
                            let counts = if is_depends_on {
                                has_scripts(other)
                            } else {
                                other.mode == Mode::Module
                            };
                            counts && !Arc::ptr_eq(other, waiter)
                        });
                        let span = span_of(written);
                        found.extend(other.map(|other| Reliance {
                            node,
                            waiter,
                            other,
                            span,
                            reference,
                            is_depends_on,
                        }));
                    }
                }
            }
        }
    }
    found
}

fn has_scripts(declaration: &Declaration) -> bool {
    declaration.mode == Mode::Module || declaration.is(Mode::Resource, SCRIPT)
}

/// The resource or module call that a reference starts with.
pub(super) fn declaration<'a>(
    module: &'a Module,
    reference: Reference,
) -> Option<&'a Arc<Declaration>> {
    module.declarations.get(&format!(
        "{}.{}",
        reference.root,
        reference.steps.first()?.attribute()?
    ))
}

pub(super) fn span_of(reference: Reference) -> Span {
    reference.steps.last().map_or(reference.root_span, |last| reference.root_span.to(last.span))
}

/// The reference alone, so that it can be evaluated.
pub(super) fn expression(reference: Reference) -> Expr {
    let root = Expr { span: reference.root_span, kind: ExprKind::Name(reference.root.into()) };
    Expr {
        span: span_of(reference),
        kind: ExprKind::Traversal(Box::new(root), reference.steps.to_vec()),
    }
}

/// What a reference comes to once locals are followed, leaving out the expressions in `seen`.
pub(super) fn through_locals<'a>(
    module: &'a Module,
    reference: Reference<'a>,
    seen: &mut FxHashSet<Span>,
) -> Vec<Reference<'a>> {
    let (mut pending, mut found) = (vec![reference], Vec::new());
    while let Some(reference) = pending.pop() {
        match reference.steps.split_first().filter(|_| reference.root == "local") {
            Some((name, steps)) => {
                let local = name.attribute().and_then(|name| module.locals.get(name));
                let part = local
                    .map(|local| narrow(&local.value, steps))
                    .filter(|part| seen.insert(part.span));
                pending
                    .extend(part.into_iter().flat_map(|part| part.references().into_iter().rev()));
            }
            None => found.push(reference),
        }
    }
    found
}

/// The part of a written object or list that `steps` pick.
fn narrow<'a>(mut expr: &'a Expr, steps: &[Step]) -> &'a Expr {
    for step in steps {
        let key = match &step.kind {
            StepKind::Attribute(key) => key,
            StepKind::Index(Expr {
                kind: ExprKind::String(key) | ExprKind::Number(key), ..
            }) => key,
            _ => break,
        };
        let part = match &expr.kind {
            ExprKind::Object(fields) => {
                fields.iter().rfind(|(name, _)| name.as_str() == Some(key)).map(|field| &field.1)
            }
            ExprKind::Tuple(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        };
        let Some(part) = part else { break };
        expr = part;
    }
    expr
}
