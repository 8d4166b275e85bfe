//! Arithmetic, comparison and logic.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/operators>

use super::budget::Effort;
use super::equality::{Truth, equals};
use super::value::Insight;
use super::{Evaluator, Failure, Kind, Number, Operation, Outcome, Scope, Type, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Expr, Operator};

impl Evaluator<'_> {
    pub(super) fn negate(&self, scope: &Scope, operand: &Expr) -> Outcome {
        let number = self.number(scope, operand)?;
        self.perform(Operation::Arithmetic, Effort::Copy, &[&number], operand.span, || {
            Ok(calculate(Operator::Minus, &0.into(), &number))
        })
    }

    pub(super) fn binary(
        &self,
        scope: &Scope,
        operator: Operator,
        [left, right]: &[Expr; 2],
    ) -> Outcome {
        let span = left.span.to(right.span);
        match operator {
            Operator::And => self.logic(scope, false, [left, right]),
            Operator::Or => self.logic(scope, true, [left, right]),
            Operator::Eq | Operator::NotEq => {
                let operands = [&self.eval(scope, left)?, &self.eval(scope, right)?];
                self.equality(operator, operands, span)
            }
            _ => {
                let operands = [&self.number(scope, left)?, &self.number(scope, right)?];
                self.numeric(operator, operands, span)
            }
        }
    }

    fn equality(&self, operator: Operator, [a, b]: [&Value; 2], span: Span) -> Outcome {
        // A comparison ends with the shorter operand.
        self.pay(Effort::Copy, &[if a.size() < b.size() { a } else { b }], span)?;

        let equal = equals(a, b);
        let result = if operator == Operator::Eq { equal } else { equal.negated() };
        self.reported(Operation::Equal, &[a, b], Ok(result.into()), span)
    }

    fn numeric(&self, operator: Operator, [a, b]: [&Value; 2], span: Span) -> Outcome {
        if operator == Operator::Div {
            self.charge(Number::ROUNDING_STEPS, span)?;
        }

        let operation = if is_order(operator) { Operation::Order } else { Operation::Arithmetic };
        self.perform(operation, Effort::Copy, &[a, b], span, || Ok(calculate(operator, a, b)))
    }

    /// A number, or an unknown.
    fn number(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let value = self.eval(scope, expr)?;
        if matches!(value.kind, Kind::Number(_)) {
            return Ok(value);
        }

        self.pay(Effort::Pick, &[&value], expr.span)?;
        match value.convert(&Type::Number) {
            Ok(number) if !number.is_null() => Ok(number),
            _ => {
                let message = format!("expected a number, found {}", value.describe());
                Err(Failure::invalid(expr.span, message))
            }
        }
    }

    /// `decisive` is the value of one operand that settles the result, whatever the other is or
    /// fails with.
    fn logic(&self, scope: &Scope, decisive: bool, operands: [&Expr; 2]) -> Outcome {
        let mut unknown = None;
        let mut failure = None;
        for operand in operands {
            match Failure::recover(self.logical_operand(scope, operand, decisive))? {
                Ok(Truth::Known(truth)) if truth == decisive => return Ok(decisive.into()),
                Ok(Truth::Known(_)) => {}
                Ok(Truth::Unknown(found)) => unknown = Unknown::weaker(unknown, Some(found)),
                Err(found) => failure = failure.or(Some(found)),
            }
        }

        if unknown.is_some() && failure.is_some() {
            self.note_possible_failure();
        }
        match (unknown, failure) {
            (Some(unknown), _) => Ok(Truth::undecided(unknown.opaque(), None).into()),
            (None, Some(failure)) => Err(failure),
            (None, None) => Ok((!decisive).into()),
        }
    }

    fn logical_operand(&self, scope: &Scope, operand: &Expr, decisive: bool) -> Outcome<Truth> {
        let value = self.eval(scope, operand)?;
        // To `&&`, and nowhere else, a null is false.
        if value.is_null() && !decisive {
            return Ok(Truth::Known(false));
        }
        self.truth_of(&value, operand.span)
    }
}

fn is_order(operator: Operator) -> bool {
    matches!(operator, Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq)
}

fn calculate(operator: Operator, left: &Value, right: &Value) -> Value {
    let (Kind::Number(a), Kind::Number(b)) = (&left.kind, &right.kind) else {
        return calculate_unknown(operator, left, right);
    };

    let result = match operator {
        Operator::Less => return (a < b).into(),
        Operator::LessEq => return (a <= b).into(),
        Operator::Greater => return (a > b).into(),
        Operator::GreaterEq => return (a >= b).into(),
        Operator::Minus => a.combine(b, |x, y| x - y),
        Operator::Mul => a.combine(b, |x, y| x * y),
        Operator::Div => a.divide(b),
        Operator::Mod if b.is_zero() => Some(a.clone()),
        Operator::Mod => Number::new(a.decimal() % b.decimal()),
        _ => a.combine(b, |x, y| x + y),
    };
    Number::or_unknown(result).secret_if(left.is_secret || right.is_secret)
}

/// Terraform may know bounds for an unknown operand, and with them the result.
fn calculate_unknown(operator: Operator, left: &Value, right: &Value) -> Value {
    let weaker = Unknown::weaker(left.as_unknown().cloned(), right.as_unknown().cloned());
    let Some(unknown) = weaker else { return Value::null() };
    let known = [left, right].into_iter().find_map(|operand| match &operand.kind {
        Kind::Number(number) => Some(number),
        _ => None,
    });

    let stays_unknown = match (known, unknown.insight) {
        (Some(known), _) if operator == Operator::Mul => !known.is_zero(),
        (Some(_), _) if !is_order(operator) => true,
        (Some(_), Insight::Nothing) => true,
        (Some(known), Insight::AtLeastZero) if known.is_zero() => {
            let asks_if_positive =
                if left.as_unknown().is_some() { Operator::Greater } else { Operator::Less };
            operator == asks_if_positive
        }
        (Some(known), Insight::AtLeastZero) => !known.is_negative(),
        _ => false,
    };

    let result = if stays_unknown { unknown.derived() } else { unknown.inconclusive() };
    result.of_type(if is_order(operator) { Type::Bool } else { Type::Number }).into()
}
