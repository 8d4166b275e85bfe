//! Terraform's built-in functions. One that we lack gives an unknown.
//!
//! A function is a row in the table of its family. It need not know of the budget: a call is paid
//! for by the weight of its arguments before it runs. One whose work or result can outgrow its
//! arguments gives an estimate in its row.
//!
//! <https://developer.hashicorp.com/terraform/language/functions>

mod arguments;
mod attempt;
mod catalog;
mod encoding;
mod file;
mod fileset;
mod format;
mod gives;
mod go_regex;
mod list;
mod mapping;
mod numeric;
mod pattern;
mod select;
mod set;
mod string;
mod unevaluated;
mod yaml;

use std::ops::RangeInclusive;

pub use encoding::to_json;
pub use pattern::{GoRegex, Patterns};
pub use yaml::decode_yaml;

use super::budget::{Effort, Estimate, text_steps};
use super::value::Summary;
use super::{Cause, Evaluator, Failure, Kind, Operation, Outcome, Scope, Type, Value};
use crate::source::Span;
use crate::syntax::{Call, Expr};
use arguments::{Arguments, Returned, Stop};
use gives::Gives;

/// What finding a function and gathering its arguments costs.
const CALL_STEPS: usize = 2;
const MANY: usize = usize::MAX;

const FAMILIES: &[fn(&str) -> Option<Function>] = &[
    select::find,
    string::find,
    list::find,
    set::find,
    mapping::find,
    numeric::find,
    encoding::find,
    pattern::find,
    format::find,
    file::find,
    unevaluated::find,
];

/// How much of its arguments a function needs to know.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    /// Everything, at any depth. The result is a secret if anything in them is.
    All,
    /// Their structure: it moves elements without looking into them, and deals with unknown ones
    /// itself.
    Structure,
}

struct Function {
    needs: Needs,
    arity: RangeInclusive<usize>,
    gives: Gives,
    effort: Effort,
    estimate: fn(&[Value]) -> Estimate,
    run: fn(&Arguments) -> Returned,
}

fn function(
    needs: Needs,
    arity: RangeInclusive<usize>,
    gives: Gives,
    run: fn(&Arguments) -> Returned,
) -> Function {
    Function { needs, arity, gives, effort: Effort::Scan, estimate: |_| Estimate::default(), run }
}

impl Function {
    /// For one that does less than look at all of its arguments.
    fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// For one that does more. The estimate itself may look at all of the arguments once.
    fn with_estimate(self, estimate: fn(&[Value]) -> Estimate) -> Self {
        Self { estimate, ..self }
    }
}

impl Evaluator<'_> {
    pub(super) fn call(&self, scope: &Scope, call: &Call, span: Span) -> Outcome {
        self.charge(CALL_STEPS + text_steps(call.name.len()), span)?;
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        if !call.spreads
            && let Some(outcome) = self.special_form(scope, name, &call.arguments, span)
        {
            return outcome;
        }
        let Some(function) = FAMILIES.iter().find_map(|find| find(name)) else {
            return Ok(Cause::at(span, format!("orderlint does not evaluate `{name}()`")).into());
        };

        let values = call.arguments.iter().map(|argument| self.eval(scope, argument));
        let mut values = values.collect::<Outcome<Vec<_>>>()?;
        if call.spreads
            && let Some(last) = values.pop()
        {
            self.pay(Effort::Copy, &[&last], span)?;
            match &last.of_any_type().kind {
                Kind::Sequence(_, items) => values.extend(items.iter().cloned()),
                Kind::Unknown(unknown) => return Ok(unknown.untyped().into()),
                _ => {
                    let message = format!("`...` needs a list, not {}", last.type_name());
                    return Err(Failure::invalid(span, message));
                }
            }
        }

        if !function.arity.contains(&values.len()) {
            let amount = if values.len() < *function.arity.start() { "few" } else { "many" };
            return Err(Failure::invalid(span, format!("`{name}` has too {amount} arguments")));
        }
        if function.needs == Needs::All {
            let opened = values.iter().map(|value| self.open_all(value, span));
            values = opened.collect::<Outcome<_>>()?;
        }

        let operands: Vec<&Value> = values.iter().collect();
        self.perform(Operation::Call(name), function.effort, &operands, span, || {
            self.apply(&function, &Arguments { evaluator: self, name, values: &values, span })
        })
    }

    /// A call whose arguments are not simply evaluated first.
    fn special_form(
        &self,
        scope: &Scope,
        name: &str,
        arguments: &[Expr],
        span: Span,
    ) -> Option<Outcome> {
        Some(match (name, arguments) {
            ("try", [earlier @ .., last]) => self.attempt(scope, earlier, last),
            ("can", [expr]) => self.can(scope, expr),
            ("convert", [value, kind]) => self.convert(scope, value, kind, span),
            ("ephemeralasnull", [expr]) => self.ephemeral_as_null(scope, expr),
            ("try" | "can" | "convert" | "ephemeralasnull", _) => {
                Err(Failure::invalid(span, format!("`{name}` has the wrong number of arguments")))
            }
            ("orderlint::unknown", [reason, remedy]) => Ok(catalog::unknown(reason, remedy, span)),
            ("orderlint::is_null", [value]) => self.is_null(scope, value),
            // It is false where the test is unknown.
            ("orderlint::surely", [test]) => {
                self.eval(scope, test).map(|truth| matches!(truth.kind, Kind::Bool(true)).into())
            }
            ("orderlint::hook", [value]) => self.hook(scope, value),
            _ => return None,
        })
    }

    fn apply(&self, function: &Function, arguments: &Arguments) -> Outcome {
        let &Arguments { name, values, span, .. } = arguments;
        let summary = Summary::of(values);
        let returned = match &summary.unknown {
            Some(unknown) if function.needs == Needs::All => Err(Stop::Unknown(unknown.opaque())),
            _ => {
                self.pay_estimate((function.estimate)(values), span)?;
                (function.run)(arguments)
            }
        };

        let result = match returned {
            Ok(result) if result.is_null() || result.declared.is_some() => result,
            Ok(result) => result.declared_as(|| (function.gives)(values)),
            Err(Stop::Unknown(unknown)) if unknown.kind == Type::Unknown => {
                unknown.of_type((function.gives)(values)).into()
            }
            Err(Stop::Unknown(unknown)) => unknown.into(),
            Err(Stop::Failure(failure)) => {
                self.context.note_limit(&failure);
                return Err(failure);
            }
            Err(Stop::Invalid(_)) if summary.has_secret => {
                return Err(Failure::invalid(span, format!("`{name}` fails on a sensitive value")));
            }
            Err(Stop::Invalid(reason)) => {
                return Err(Failure::invalid(span, format!("`{name}` fails: {reason}")));
            }
        };
        let result = if name == "base64encode" { result.encoding(&values[0]) } else { result };

        // An element that is picked or moved stays as secret as it was.
        let is_secret = match (function.effort, function.needs) {
            (Effort::Pick, _) => false,
            (_, Needs::All) => summary.has_secret,
            (_, Needs::Structure) => values.iter().any(|value| value.is_secret),
        };
        self.concealed(result, is_secret, span)
    }

    /// `convert(VALUE, TYPE)`
    fn convert(&self, scope: &Scope, value: &Expr, kind: &Expr, span: Span) -> Outcome {
        let value = self.eval(scope, value)?;
        let converted = self.conform(&value, &self.read_type(kind), span)?;
        converted.map_err(|reason| Failure::invalid(span, format!("`convert` fails: {reason}")))
    }
}
