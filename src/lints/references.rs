//! Following references as they are written, without evaluating them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Reference, Step, StepKind};
use crate::terraform::{Declaration, Module};

/// The resource or module call that a reference starts with.
pub fn declaration<'a>(module: &'a Module, reference: Reference) -> Option<&'a Arc<Declaration>> {
    let name = reference.steps.first()?.attribute()?;
    module.declarations.get(&format!("{}.{name}", reference.root))
}

pub fn span_of(reference: Reference) -> Span {
    match reference.steps.last() {
        Some(last) => reference.root_span.to(last.span),
        None => reference.root_span,
    }
}

/// The reference alone, so that it can be evaluated.
pub fn expression(reference: Reference) -> Expr {
    let root = Expr { span: reference.root_span, kind: ExprKind::Name(reference.root.into()) };
    let kind = ExprKind::Traversal(Box::new(root), reference.steps.to_vec());
    Expr { span: span_of(reference), kind }
}

/// What a reference comes to once locals are followed, leaving out the expressions in `seen`.
pub fn through_locals<'a>(
    module: &'a Module,
    reference: Reference<'a>,
    seen: &mut FxHashSet<Span>,
) -> Vec<Reference<'a>> {
    let mut found = Vec::new();
    let mut pending = vec![reference];

    while let Some(reference) = pending.pop() {
        if reference.root != "local" {
            found.push(reference);
        } else if let Some(value) = local_value(module, reference)
            && seen.insert(value.span)
        {
            pending.extend(value.references().into_iter().rev());
        }
    }
    found
}

/// The expression that a reference to a local, or to a part of one, stands for.
pub fn local_value<'a>(module: &'a Module, reference: Reference) -> Option<&'a Expr> {
    let (name, steps) = reference.steps.split_first()?;
    let mut value = &module.locals.get(name.attribute()?)?.value;

    for step in steps {
        let Some(part) = written_part(value, step) else { break };
        value = part;
    }
    Some(value)
}

/// The part of a written object or list that a step picks.
fn written_part<'a>(collection: &'a Expr, step: &Step) -> Option<&'a Expr> {
    let key = match &step.kind {
        StepKind::Attribute(key) => key,
        StepKind::Index(Expr { kind: ExprKind::String(key) | ExprKind::Number(key), .. }) => key,
        _ => return None,
    };

    match &collection.kind {
        ExprKind::Object(fields) => {
            let (_, value) = fields.iter().rfind(|(name, _)| name.as_str() == Some(key))?;
            Some(value)
        }
        ExprKind::Tuple(items) => items.get(key.parse::<usize>().ok()?),
        _ => None,
    }
}
