//! The kinds of expression; literals, tuples and objects.

use super::budget::{Effort, MAPPING_STEPS};
use super::equality::Truth;
use super::value::Fields;
use super::{Evaluator, Failure, Number, Operation, Outcome, Scope, Type, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

/// A way to evaluate the elements of a tuple or an object.
pub(super) type Elements<'a> = dyn Fn(&Scope, &Expr) -> Outcome + 'a;

impl Evaluator<'_> {
    pub(super) fn eval_kind(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let element = |scope: &Scope, expr: &Expr| self.eval(scope, expr);
        match &expr.kind {
            ExprKind::Null => Ok(Value::null()),
            ExprKind::Bool(value) => Ok((*value).into()),
            ExprKind::Number(digits) => {
                self.charge(Number::parsing_steps(digits), expr.span)?;
                Ok(Number::or_unknown(Number::parse(digits)))
            }
            ExprKind::String(text) => self.literal(text, expr.span),
            ExprKind::Template(parts) => self.template(scope, parts, expr.span),
            ExprKind::Tuple(items) => self.tuple(scope, items, &element),
            ExprKind::Object(pairs) => self.object(scope, pairs, expr.span, &element),
            ExprKind::Name(_) | ExprKind::Traversal(..) => self.traversal(scope, expr),
            ExprKind::Call(call) => self.call(scope, call, expr.span),
            ExprKind::Not(operand) => Ok(self.truth(scope, operand)?.negated().into()),
            ExprKind::Negate(operand) => self.negate(scope, operand),
            ExprKind::Binary(operator, operands) => self.binary(scope, *operator, operands),
            ExprKind::Conditional(operands) => self.conditional(scope, operands, expr.span),
            ExprKind::For(each) => self.comprehension(scope, each, expr.span),
            ExprKind::Invalid(message) => Err(Failure::invalid(expr.span, message).into_fatal()),
        }
    }

    /// Text that is written in the template, or is a key, as a value.
    pub(super) fn literal(&self, text: &str, span: Span) -> Outcome {
        self.pay_for_text(text, span)?;
        Ok(text.into())
    }

    /// Evaluates a condition.
    pub(super) fn truth(&self, scope: &Scope, expr: &Expr) -> Outcome<Truth> {
        self.truth_of(&self.eval(scope, expr)?, expr.span)
    }

    pub(super) fn truth_of(&self, value: &Value, span: Span) -> Outcome<Truth> {
        self.report(Operation::Condition, value, span)?;
        Truth::of(value).ok_or_else(|| {
            Failure::invalid(span, format!("expected true or false, found {}", value.describe()))
        })
    }

    /// The key of an object: a string, which may be unknown.
    pub(super) fn key(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let key = self.eval(scope, expr)?;
        self.pay(Effort::Copy, &[&key], expr.span)?;
        self.report(Operation::Key, &key, expr.span)?;

        match key.convert(&Type::String) {
            Ok(text) if !text.is_null() => Ok(text),
            _ => {
                let message = format!("a key must be a string, not {}", key.type_name());
                Err(Failure::invalid(expr.span, message))
            }
        }
    }

    pub(super) fn tuple(&self, scope: &Scope, items: &[Expr], element: &Elements) -> Outcome {
        let items = items.iter().map(|item| element(scope, item));
        Ok(Value::tuple(items.collect::<Outcome<_>>()?))
    }

    pub(super) fn object(
        &self,
        scope: &Scope,
        pairs: &[(Expr, Expr)],
        span: Span,
        element: &Elements,
    ) -> Outcome {
        self.charge(MAPPING_STEPS, span)?;

        let mut fields = Fields::new();
        let mut unknown_key = None;
        let mut has_secret_key = false;
        for (key, value) in pairs {
            let key = self.key(scope, key)?;
            let value = element(scope, value)?;
            has_secret_key |= key.is_secret;
            unknown_key = Unknown::weaker(unknown_key, key.as_unknown().cloned());
            if let Some(name) = key.as_str() {
                fields.insert(name.to_owned(), value);
            }
        }

        match unknown_key {
            Some(unknown) => Ok(unknown.untyped().into()),
            None => self.concealed(Value::object(fields), has_secret_key, span),
        }
    }

    /// Makes a value a secret if `is_secret`, which copies all of it.
    pub(super) fn concealed(&self, value: Value, is_secret: bool, span: Span) -> Outcome {
        if is_secret && !value.is_secret {
            self.pay_for_result(&value, span)?;
        }
        Ok(value.secret_if(is_secret))
    }
}
