//! Arithmetic, comparison and logic.

use std::rc::Rc;

use super::convert::{
    Truth, {self},
};
use super::{Evaluator, Failure, Kind, Number, Operation, Outcome, Scope, Type, Unknown, Value};
use crate::syntax::{Expr, Operator};

impl Evaluator<'_> {
    pub(super) fn not(&self, scope: &Scope, operand: &Expr) -> Outcome {
        Ok(self.truth(scope, operand)?.negated().into())
    }

    pub(super) fn negate(&self, scope: &Scope, operand: &Expr) -> Outcome {
        let number = self.number(scope, operand)?;
        self.charge(cost(Operator::Minus, [&number, &number]), operand.span)?;
        let result = arithmetic(Operator::Minus, &0.into(), &number);
        self.reported(Operation::Arithmetic, &[&number], Ok(result), operand.span)
    }

    pub(super) fn binary(
        &self,
        scope: &Scope,
        operator: Operator,
        [left, right]: &[Expr; 2],
    ) -> Outcome {
        match operator {
            Operator::And | Operator::Or => {
                self.logic(scope, operator == Operator::Or, left, right)
            }
            Operator::Eq | Operator::NotEq => {
                let (a, b) = (self.eval(scope, left)?, self.eval(scope, right)?);
                self.note_comparison(&a, &b);
                self.charge_scan(if a.size() < b.size() { &a } else { &b }, left.span)?;
                let equal = convert::equals(&a, &b);
                let result = if operator == Operator::Eq { equal } else { equal.negated() };
                self.reported(
                    Operation::Equal,
                    &[&a, &b],
                    Ok(result.into()),
                    left.span.to(right.span),
                )
            }
            _ => {
                let (a, b) = (self.number(scope, left)?, self.number(scope, right)?);
                let mut operation = Operation::Arithmetic;
                if matches!(
                    operator,
                    Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq
                ) {
                    operation = Operation::Order;
                    self.note_comparison(&a, &b);
                }
                self.charge(cost(operator, [&a, &b]), left.span)?;
                let result = arithmetic(operator, &a, &b);
                self.reported(operation, &[&a, &b], Ok(result), left.span.to(right.span))
            }
        }
    }

    /// A number, or an unknown.
    fn number(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let value = self.eval(scope, expr)?;
        let number =
            convert::to_type(&value, &Type::Number).ok().filter(|number| !number.is_null());
        number.ok_or_else(|| {
            Failure::invalid(expr.span, format!("expected a number, found {}", value.describe()))
        })
    }

    /// `decisive` is the value of one operand that settles the result, whatever the other is or fails with.
    fn logic(&self, scope: &Scope, decisive: bool, left: &Expr, right: &Expr) -> Outcome {
        let mut undecided = Vec::new();
        for operand in [left, right] {
            // To `&&`, and nowhere else, a null is false.
            let truth =
                self.eval(scope, operand).and_then(|value| match value.is_null() && !decisive {
                    true => Ok(Truth::Known(false)),
                    false => self.truth_of(&value, operand.span),
                });
            match Failure::recover(truth)? {
                Ok(Truth::Known(truth)) if truth == decisive => return Ok(decisive.into()),
                Ok(Truth::Known(_)) => {}
                other => undecided.push(other),
            }
        }
        let unknowns = undecided.iter().filter_map(|truth| match truth {
            Ok(Truth::Unknown(unknown)) => Some(unknown.clone()),
            _ => None,
        });
        match (
            unknowns.fold(None, |all, one| Unknown::weaker(all, Some(one))),
            undecided.into_iter().next(),
        ) {
            (Some(unknown), _) => Ok(unknown.derived().into()),
            (None, Some(Err(failure))) => Err(failure),
            (None, _) => Ok((!decisive).into()),
        }
    }
}

/// In steps. Rounding takes long numbers.
fn cost(operator: Operator, operands: [&Value; 2]) -> usize {
    let is_rounded =
        |value: &Value| matches!(&value.kind, Kind::Number(number) if !number.is_small_whole());
    match operator {
        Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq => 1,
        Operator::Div => Number::ROUNDING_STEPS,
        _ if operands.into_iter().any(is_rounded) => Number::ROUNDING_STEPS,
        Operator::Mod => 20,
        _ => 1,
    }
}

fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Value {
    let (Kind::Number(a), Kind::Number(b)) = (&left.kind, &right.kind) else {
        let unknown: Option<Rc<Unknown>> =
            Unknown::weaker(left.as_unknown().cloned(), right.as_unknown().cloned());
        // Terraform may know a range for the operand, and with it the result.
        return unknown.map_or_else(Value::null, |unknown| unknown.inconclusive().into());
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
    convert::number_or_unknown(result).secret_if(left.is_secret || right.is_secret)
}
