//! Terraform's built-in functions. One that we lack gives an unknown.

mod arguments;
mod catalog;
mod collection;
mod encoding;
mod file;
mod format;
mod go_regex;
mod mapping;
mod numeric;
mod pattern;
mod string;
mod yaml;

use std::ops::RangeInclusive;

pub use yaml::decode_yaml;

use super::value::Summary;
use super::{Cause, Evaluator, Failure, Kind, Operation, Outcome, Scope, Unknown, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::ELEMENT_SIZE;
use crate::source::Span;
use crate::syntax::{Call, Expr};
use crate::terraform::Mode;
use arguments::{Arguments, Returned, Stop};

/// How much of its arguments a function needs to know.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    /// Everything, at any depth. The result is a secret if anything in them is.
    All,
    /// Their structure: it moves elements without looking into them, and deals with unknown ones itself.
    Structure,
    /// Like `Structure`, and it only picks an element, so the size of its arguments costs nothing.
    Element,
}

struct Function {
    needs: Needs,
    arity: RangeInclusive<usize>,
    run: fn(&Arguments) -> Returned,
}

const MANY: usize = usize::MAX;

fn function(
    needs: Needs,
    arity: RangeInclusive<usize>,
    run: fn(&Arguments) -> Returned,
) -> Option<Function> {
    Some(Function { needs, arity, run })
}

/// Functions whose result is still "the input" for the purpose of noting comparisons.
const TRANSPARENT: &[&str] = &[
    "lower",
    "upper",
    "trimspace",
    "chomp",
    "tostring",
    "tonumber",
    "tobool",
    "tolist",
    "toset",
    "jsondecode",
];

impl Evaluator<'_> {
    pub(super) fn call(&self, scope: &Scope, call: &Call, span: Span) -> Outcome {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &call.arguments[..]) {
            ("try", [_, ..]) if !call.spreads => return self.attempt(scope, &call.arguments),
            ("can", [expr]) if !call.spreads => return self.can(scope, expr),
            ("try" | "can", _) if !call.spreads => {
                return Err(Failure::invalid(
                    span,
                    format!("`{name}` has the wrong number of arguments"),
                ));
            }
            ("timestamp" | "uuid", []) => {
                let cause = Cause {
                    reason: format!("`{name}()` is known only after apply"),
                    span: Some(span),
                    ..Cause::default()
                };
                return Ok(Unknown { is_after_apply: true, ..cause.into() }.into());
            }
            ("convert", [value, kind]) if !call.spreads => {
                return self.convert(scope, value, kind, span);
            }
            ("orderlint::unknown", [reason, remedy]) => {
                return Ok(catalog::unknown(reason, remedy, span));
            }
            ("orderlint::is_null", [value]) => return self.is_null(scope, value),
            ("orderlint::hook", [value]) => return self.hook(scope, value),
            _ => {}
        }
        let families = [
            string::find,
            collection::find,
            mapping::find,
            numeric::find,
            encoding::find,
            pattern::find,
            format::find,
            file::find,
        ];
        let Some(function) = families.into_iter().find_map(|find| find(name)) else {
            return Ok(Cause {
                reason: format!("orderlint does not evaluate `{name}()`"),
                span: Some(span),
                ..Cause::default()
            }
            .into());
        };
        let mut values = call
            .arguments
            .iter()
            .map(|argument| self.eval(scope, argument))
            .collect::<Outcome<Vec<_>>>()?;
        if let Some(last) = values.pop_if(|_| call.spreads) {
            match &last.kind {
                Kind::Sequence(_, items) => values.extend(items.iter().cloned()),
                Kind::Unknown(unknown) => return Ok(unknown.derived().into()),
                _ => {
                    return Err(Failure::invalid(
                        span,
                        format!("`...` needs a list, not {}", last.type_name()),
                    ));
                }
            }
            self.charge(values.len(), span)?;
        }
        if !function.arity.contains(&values.len()) {
            let amount = if values.len() < *function.arity.start() { "few" } else { "many" };
            return Err(Failure::invalid(span, format!("`{name}` has too {amount} arguments")));
        }
        let input =
            values.first().and_then(|first| first.input).filter(|_| TRANSPARENT.contains(&name));
        let outcome = self.apply(name, &function, values.clone(), span);
        let outcome = outcome.map(|result| Value { input: input.or(result.input), ..result });
        self.reported(Operation::Call(name), &values.iter().collect::<Vec<_>>(), outcome, span)
    }

    fn apply(
        &self,
        name: &str,
        function: &Function,
        mut values: Vec<Value>,
        span: Span,
    ) -> Outcome {
        if function.needs == Needs::All {
            values = values
                .into_iter()
                .map(|value| self.open_all(value, span))
                .collect::<Outcome<_>>()?;
        }
        let summary = Summary::of(&values);
        if function.needs != Needs::Element {
            self.charge(summary.size / (8 * ELEMENT_SIZE), span)?;
        }
        let returned = match summary.unknown.filter(|_| function.needs == Needs::All) {
            Some(unknown) => Err(Stop::Unknown(unknown.derived())),
            None => (function.run)(&Arguments { evaluator: self, values: &values, span }),
        };
        let result = match returned {
            Ok(result) => result,
            Err(Stop::Unknown(unknown)) => unknown.into(),
            Err(Stop::Failure(failure)) => return Err(failure),
            Err(Stop::Invalid(_)) if summary.has_secret => {
                return Err(Failure::invalid(span, format!("`{name}` fails on a sensitive value")));
            }
            Err(Stop::Invalid(reason)) => {
                return Err(Failure::invalid(span, format!("`{name}` fails: {reason}")));
            }
        };
        let result = if name == "base64encode" { result.encoding(&values[0]) } else { result };
        if function.needs == Needs::Element {
            return Ok(result);
        }
        self.allow_size(result.size(), span)?;
        self.charge(result.size() / ELEMENT_SIZE, span)?;
        Ok(result.secret_if(if function.needs == Needs::All {
            summary.has_secret
        } else {
            values.iter().any(|value| value.is_secret)
        }))
    }

    /// Opens the instances in a value, at any depth.
    fn open_all(&self, value: Value, span: Span) -> Outcome {
        if !value.summary().has_instance {
            return Ok(value);
        }
        let open = |inner: &Value| self.deeper(span, || self.open_all(inner.clone(), span));
        match &value.kind {
            Kind::Sequence(shape, items) => {
                Ok(Value::sequence(*shape, items.iter().map(open).collect::<Outcome<_>>()?))
            }
            Kind::Mapping(shape, fields) => {
                let opened = fields.iter().map(|(name, field)| Ok((name.clone(), open(field)?)));
                Ok(Value::mapping(*shape, opened.collect::<Outcome<_>>()?)
                    .secret_if(value.is_secret))
            }
            _ => open(&self.open(value, span)?),
        }
    }

    fn convert(&self, scope: &Scope, value: &Expr, kind: &Expr, span: Span) -> Outcome {
        let value = self.eval(scope, value)?;
        self.charge(value.size() / ELEMENT_SIZE, span)?;
        value
            .convert(&self.read_type(kind))
            .map_err(|reason| Failure::invalid(span, format!("`convert` fails: {reason}")))
    }

    fn attempt(&self, scope: &Scope, attempts: &[Expr]) -> Outcome {
        let mut last = None;
        for (index, attempt) in attempts.iter().enumerate() {
            match Failure::recover(self.eval(scope, attempt))? {
                // An unknown that was computed may yet turn out to be a failure, and then a later attempt counts.
                Ok(value) if index + 1 < attempts.len() && may_fail(&value) => {
                    return Ok(value
                        .summary()
                        .unknown
                        .map_or(value, |unknown| unknown.derived().into()));
                }
                Ok(value) => return Ok(value),
                Err(failure) => last = Some(failure.diagnostic()),
            }
        }
        let last =
            last.unwrap_or_else(|| Diagnostic::new(Code::InvalidExpression, attempts[0].span, ""));
        Err(Failure::catchable(Diagnostic {
            message: format!("every attempt of `try` fails; in the last, {}", last.message),
            ..last
        }))
    }

    fn can(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let unknown = |value: Value| match &value.kind {
            // Terraform wants the whole value known, and a new resource has no `id` yet.
            Kind::Instance(new)
                if new.declaration.as_ref().is_some_and(|it| it.mode == Mode::Resource) =>
            {
                Some(Unknown::after_apply(new, "id", expr.span).into())
            }
            _ => value.summary().unknown,
        };
        Ok(match Failure::recover(self.eval(scope, expr))?.map(unknown) {
            Ok(Some(unknown)) => unknown.derived().into(),
            outcome => outcome.is_ok().into(),
        })
    }
}

fn may_fail(value: &Value) -> bool {
    let is_doubtful = |unknown: &Unknown| !unknown.is_after_apply && !unknown.is_original;
    value.summary().unknown.is_some_and(|unknown| is_doubtful(&unknown))
}
