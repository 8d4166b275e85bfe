//! Arithmetic, comparison and logic.

use std::rc::Rc;

use super::convert::{self, Truth};
use super::{Evaluator, Failure, Kind, Number, Outcome, Scope, Type, Unknown, Value};
use crate::syntax::{Expr, Operator};

impl Evaluator<'_> {
    pub(super) fn not(&self, scope: &Scope, operand: &Expr) -> Outcome {
        Ok(self.truth(scope, operand)?.negated().into())
    }

    pub(super) fn negate(&self, scope: &Scope, operand: &Expr) -> Outcome {
        Ok(arithmetic(Operator::Minus, &0.into(), &self.number(scope, operand)?))
    }

    pub(super) fn binary(&self, scope: &Scope, operator: Operator, [left, right]: &[Expr; 2]) -> Outcome {
        match operator {
            Operator::And | Operator::Or => self.logic(scope, operator == Operator::Or, left, right),
            Operator::Eq | Operator::NotEq => {
                let (a, b) = (self.eval(scope, left)?, self.eval(scope, right)?);
                self.note_comparison(&a, &b);
                self.charge_scan(if a.size() < b.size() { &a } else { &b }, left.span)?;
                let equal = convert::equals(&a, &b);
                Ok(if operator == Operator::Eq { equal } else { equal.negated() }.into())
            }
            _ => {
                let (a, b) = (self.number(scope, left)?, self.number(scope, right)?);
                if matches!(operator, Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq) {
                    self.note_comparison(&a, &b);
                }
                self.charge(if matches!(operator, Operator::Div | Operator::Mod) { 20 } else { 1 }, left.span)?;
                Ok(arithmetic(operator, &a, &b))
            }
        }
    }

    /// A number, or an unknown.
    fn number(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let value = self.eval(scope, expr)?;
        let number = convert::to_type(&value, &Type::Number).ok().filter(|number| !number.is_null());
        number.ok_or_else(|| Failure::invalid(expr.span, format!("expected a number, found {}", value.describe())))
    }

    /// `decisive` is the value of one operand that settles the result, whatever the other is or fails with.
    fn logic(&self, scope: &Scope, decisive: bool, left: &Expr, right: &Expr) -> Outcome {
        let mut undecided = Vec::new();
        for operand in [left, right] {
            match Failure::recover(self.truth(scope, operand))? {
                Ok(Truth::Known(truth)) if truth == decisive => return Ok(decisive.into()),
                Ok(Truth::Known(_)) => {}
                other => undecided.push(other),
            }
        }
        let unknowns = undecided.iter().filter_map(|truth| match truth {
            Ok(Truth::Unknown(unknown)) => Some(unknown.clone()),
            _ => None,
        });
        match (unknowns.fold(None, |all, one| Unknown::weaker(all, Some(one))), undecided.into_iter().next()) {
            (Some(unknown), _) => Ok(unknown.derived().into()),
            (None, Some(Err(failure))) => Err(failure),
            (None, _) => Ok((!decisive).into()),
        }
    }
}

fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Value {
    let (Kind::Number(a), Kind::Number(b)) = (&left.kind, &right.kind) else {
        let unknown: Option<Rc<Unknown>> = Unknown::weaker(left.as_unknown().cloned(), right.as_unknown().cloned());
        // Terraform may know a range for the operand, and with it the result.
        return unknown.map_or_else(Value::null, |unknown| unknown.inconclusive().into());
    };
    let (x, y) = (a.decimal(), b.decimal());
    let result = match operator {
        Operator::Less => return (a < b).into(),
        Operator::LessEq => return (a <= b).into(),
        Operator::Greater => return (a > b).into(),
        Operator::GreaterEq => return (a >= b).into(),
        Operator::Minus => Number::new(x - y),
        Operator::Mul => Number::new(x * y),
        Operator::Div if b.is_zero() => None,
        Operator::Div => Number::new(x / y),
        Operator::Mod if b.is_zero() => Some(a.clone()),
        Operator::Mod => Number::new(x % y),
        _ => Number::new(x + y),
    };
    convert::number_or_unknown(result).secret_if(left.is_secret || right.is_secret)
}
