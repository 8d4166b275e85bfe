//! Ephemeral values, which Terraform keeps out of its plan.
//!
//! Terraform marks each such value. We only know whether an expression read one, so what is
//! computed from one is unknown wherever the mark would matter.

use super::{Cause, Evaluator, Outcome, Scope, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Reference};

impl Evaluator<'_> {
    pub(super) fn note_ephemeral(&self) {
        self.reads.borrow_mut().has_ephemeral = true;
    }

    /// Computes a value for a place in which Terraform refuses an ephemeral one.
    pub(super) fn lasting(&self, span: Span, compute: impl FnOnce() -> Outcome) -> Outcome {
        let (value, is_ephemeral) = self.watching_for_ephemeral(compute)?;
        Ok(if is_ephemeral { perhaps_ephemeral(&value, span) } else { value })
    }

    /// `ephemeralasnull(VALUE)`
    pub(super) fn ephemeral_as_null(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let (value, is_ephemeral) = self.watching_for_ephemeral(|| self.eval(scope, expr))?;
        if !is_ephemeral {
            return Ok(value);
        }

        let each = |scope: &Scope, expr: &Expr| {
            self.deeper(expr.span, || self.ephemeral_as_null(scope, expr))
        };
        match &expr.kind {
            ExprKind::Tuple(items) => return self.tuple(scope, items, &each),
            ExprKind::Object(pairs) => return self.object(scope, pairs, expr.span, &each),
            _ => {}
        }

        let (Some(instance), Some(Reference { root, steps: [name], .. })) =
            (scope.module, expr.as_reference())
        else {
            return Ok(perhaps_ephemeral(&value, expr.span));
        };
        let name = name.attribute().unwrap_or_default();
        let module = self.module_of(instance);
        match (root, module.and_then(|module| module.locals.get(name))) {
            ("local", Some(local)) => each(&Scope::inside(instance), &local.value),
            ("var", _) if value.summary().depth == 0 => {
                Ok(Value::null().declared_as(|| value.type_of()))
            }
            _ => Ok(perhaps_ephemeral(&value, expr.span)),
        }
    }

    /// The value, and whether it read an ephemeral one. Its inputs count as read by the caller.
    fn watching_for_ephemeral(&self, compute: impl FnOnce() -> Outcome) -> Outcome<(Value, bool)> {
        let before = std::mem::take(&mut self.reads.borrow_mut().has_ephemeral);
        let outcome = compute();
        let is_ephemeral = std::mem::replace(&mut self.reads.borrow_mut().has_ephemeral, before);
        Ok((outcome?, is_ephemeral))
    }
}

fn perhaps_ephemeral(value: &Value, span: Span) -> Value {
    let cause = Cause::at(span, "it is computed from an ephemeral value");
    Value::from(Unknown::from(cause).of_type(value.type_of())).at(span)
}
