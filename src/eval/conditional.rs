//! Conditionals. The result has a type that both branches convert to, so the one not taken matters
//! too.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/conditionals>

use super::budget::Effort;
use super::equality::{Truth, equals};
use super::types::unify;
use super::value::Insight;
use super::{Evaluator, Failure, Kind, Outcome, Scope, Type, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Operator, Part};

impl Evaluator<'_> {
    pub(super) fn conditional(
        &self,
        scope: &Scope,
        [condition, then, otherwise]: &[Expr; 3],
        span: Span,
    ) -> Outcome {
        let truth = match self.truth(scope, condition)? {
            Truth::Known(truth) => truth,
            Truth::Unknown(unknown) => {
                return self.undecided(scope, &unknown, [then, otherwise], span);
            }
        };
        let (taken, untaken) = if truth { (then, otherwise) } else { (otherwise, then) };

        let chosen = self.eval(scope, taken)?;
        let other = if chosen.is_string() {
            // No type changes a string, so the other branch can only be a fault. A catalogued
            // module has none, and the inputs that the branch reads need not be varied to find one.
            if self.is_catalogued(scope) {
                return Ok(chosen);
            }
            self.tracked(|| self.untaken(scope, untaken)).0?
        } else {
            self.untaken(scope, untaken)?
        };

        let [chosen, other] = self.open_branches([chosen, other], span)?;
        let in_order = if truth { [&chosen, &other] } else { [&other, &chosen] };
        let common = self.result_type(in_order, span)?;
        Ok(converted(&chosen, common.as_ref(), &other))
    }

    fn is_catalogued(&self, scope: &Scope) -> bool {
        let tree = self.context.tree;
        scope.module.is_some_and(|module| tree.node(module.node).provenance.is_catalogued)
    }

    /// A value with the type of a branch that is not taken. One that fails has the type that its
    /// form shows.
    fn untaken(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let element =
            |scope: &Scope, expr: &Expr| self.deeper(expr.span, || self.untaken(scope, expr));
        let outcome = match &expr.kind {
            ExprKind::Tuple(items) => self.tuple(scope, items, &element),
            ExprKind::Object(pairs) => self.object(scope, pairs, expr.span, &element),
            _ => match specimen(expr) {
                Some(specimen) => Ok(specimen),
                None => self.eval(scope, expr),
            },
        };
        Ok(Failure::recover(outcome)?.unwrap_or_else(|_| without_type()))
    }

    /// A whole module is an object like any other, unless the other branch leaves its type alone.
    fn open_branches(&self, branches: [Value; 2], span: Span) -> Outcome<[Value; 2]> {
        if branches.iter().any(|branch| branch.is_null() || branch.as_unknown().is_some()) {
            return Ok(branches);
        }

        let open = |branch: Value| {
            let opened = self.open(branch.clone(), span)?;
            Ok(if opened.as_unknown().is_some() { branch } else { opened })
        };
        let [first, second] = branches;
        Ok([open(first)?, open(second)?])
    }

    /// `None` if we find no common type, and cannot be sure that Terraform finds none.
    fn result_type(&self, branches: [&Value; 2], span: Span) -> Outcome<Option<Type>> {
        let has_elements = branches.iter().any(|branch| branch.summary().parts > 1);
        if has_elements {
            self.pay(Effort::Scan, &branches, span)?;
        }

        let [first, second] = branches.map(Value::type_of);
        // Beside a value that has no type and is not null, Terraform converts nothing.
        let is_untyped = |value: &Value, kind: &Type| *kind == Type::Any && !value.is_null();
        if is_untyped(branches[0], &first) || is_untyped(branches[1], &second) {
            return Ok(Some(Type::Any));
        }

        let common = unify(&[&first, &second]);
        if common.is_some() || !surely_conflict(&first, &second) {
            return Ok(common);
        }

        let [first, second] = branches.map(Value::type_name);
        let message = if first == second {
            format!("the two results must have one type, but each is {first} of another type")
        } else {
            format!("the two results must have one type, but are {first} and {second}")
        };
        Err(Failure::invalid(span, message))
    }

    /// A conditional whose condition is unknown.
    fn undecided(
        &self,
        scope: &Scope,
        condition: &Unknown,
        branches: [&Expr; 2],
        span: Span,
    ) -> Outcome {
        let [then, otherwise] = branches.map(|branch| Failure::recover(self.eval(scope, branch)));
        let (Ok(then), Ok(otherwise)) = (then?, otherwise?) else {
            self.note_possible_failure();
            return Ok(condition.derived().into());
        };

        let common = self.result_type([&then, &otherwise], span)?;
        let first = converted(&then, common.as_ref(), &otherwise);
        let second = converted(&otherwise, common.as_ref(), &then);
        self.pay(Effort::Copy, &[&first], span)?;
        let are_same = match (first.as_unknown(), second.as_unknown()) {
            (Some(first), Some(second)) => first.is_same_as(second),
            _ => matches!(equals(&first, &second), Truth::Known(true)),
        };
        if are_same && !condition.is_after_apply {
            return Ok(first);
        }

        let mut result = match insight_into_either(&first, &second) {
            Some(insight) => Unknown { insight, ..condition.opaque() },
            None => condition.inconclusive(),
        };
        result.settles_to = match condition.settled_truth() {
            Some(true) => Some(first.settled().clone()),
            Some(false) => Some(second.settled().clone()),
            None => None,
        };

        // If we knew the condition, a branch without a type would leave the other its own.
        let kind = common.filter(|kind| *kind != Type::Any || condition.is_after_apply);
        Ok(result.of_type(kind.unwrap_or(Type::Unknown)).into())
    }
}

fn converted(branch: &Value, common: Option<&Type>, other: &Value) -> Value {
    let doubt = if other.summary().unknown.is_some() { other } else { branch };
    match common.map(|common| branch.convert_beside(common, doubt)) {
        Some(Ok(converted)) => converted,
        _ => Unknown::because("the two results of a conditional may have no common type").into(),
    }
}

/// Terraform has more ways to unify objects than we follow, and a type that is open may fit after
/// all.
fn surely_conflict(first: &Type, second: &Type) -> bool {
    if first.is_sequence() != second.is_sequence() || first.is_mapping() != second.is_mapping() {
        return true;
    }

    let either_has = |test: fn(&Type) -> bool| first.has(test) || second.has(test);
    let mixes_objects = either_has(|kind| matches!(kind, Type::Object(_)))
        && either_has(|kind| kind.element().is_some());
    !either_has(Type::is_open) && !mixes_objects
}

/// What Terraform knows of a value that is one of two. `None` if it may know the value itself.
fn insight_into_either(first: &Value, second: &Value) -> Option<Insight> {
    match (&first.kind, &second.kind) {
        _ if first.is_string() || second.is_string() => Some(Insight::Nothing),
        (Kind::Bool(_), _) | (_, Kind::Bool(_)) => Some(Insight::Nothing),
        (Kind::Null, Kind::Null) | (Kind::Unknown(_), _) | (_, Kind::Unknown(_)) => None,
        (Kind::Number(a), Kind::Number(b)) if a == b => None,
        (Kind::Sequence(_, a), Kind::Sequence(_, b)) if a.is_empty() && b.is_empty() => None,
        (Kind::Mapping(_, a), Kind::Mapping(_, b)) if a.is_empty() && b.is_empty() => None,
        (Kind::Sequence(_, a), Kind::Sequence(_, b)) if a.len() == b.len() => {
            Some(Insight::Elements)
        }
        (Kind::Instance(_), _) | (_, Kind::Instance(_)) => Some(Insight::Elements),
        _ => Some(Insight::Bounds),
    }
}

/// A value of the type that an expression has by its form alone, even if it fails.
fn specimen(expr: &Expr) -> Option<Value> {
    use Operator::{Div, Minus, Mod, Mul, Plus};
    match &expr.kind {
        ExprKind::Template(parts) if matches!(parts[..], [Part::Value(_)]) => None,
        ExprKind::String(_) | ExprKind::Template(_) => Some("".into()),
        ExprKind::Negate(_) | ExprKind::Binary(Plus | Minus | Mul | Div | Mod, _) => Some(0.into()),
        ExprKind::Not(_) | ExprKind::Binary(..) => Some(false.into()),
        _ => None,
    }
}

/// What Terraform makes of an expression that fails.
fn without_type() -> Value {
    Unknown::because("an expression fails").of_type(Type::Any).into()
}
