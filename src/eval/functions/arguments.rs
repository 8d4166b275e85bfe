//! A call's arguments, converted as a function asks for them.

use std::borrow::Cow;

use crate::eval::budget::Estimate;
use crate::eval::convert::Mismatch;
use crate::eval::value::Fields;
use crate::eval::{Evaluator, Failure, Kind, Number, Shape, Type, Unknown, Value};
use crate::source::Span;

/// Why a function ends without a known result.
pub enum Stop {
    Unknown(Unknown),
    /// What is wrong with the arguments.
    Invalid(String),
    Failure(Failure),
}

pub type Returned<T = Value> = Result<T, Stop>;

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl From<Mismatch> for Stop {
    fn from(mismatch: Mismatch) -> Self {
        Self::Invalid(mismatch.to_string())
    }
}

impl Stop {
    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }

    /// Terraform may well have a result, but we do not compute it.
    pub fn unsupported(what: &str) -> Self {
        Self::Unknown(Unknown::because(format!("orderlint does not evaluate {what}")))
    }

    /// For an argument that is not `what`. It may still turn out to be, if it is unknown and its
    /// type `fits`.
    pub fn expected(what: &str, fits: fn(&Type) -> bool, found: &Value) -> Self {
        match found.as_unknown() {
            Some(unknown) if unknown.kind.is_open() || fits(&unknown.kind) => {
                Self::Unknown(unknown.part())
            }
            _ => Self::Invalid(format!("expected {what}, found {}", found.describe())),
        }
    }
}

pub struct Arguments<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub name: &'a str,
    pub values: &'a [Value],
    pub span: Span,
}

impl std::ops::Index<usize> for Arguments<'_> {
    type Output = Value;

    /// The call's arity has been checked.
    fn index(&self, index: usize) -> &Value {
        &self.values[index]
    }
}

impl Arguments<'_> {
    /// Pays for work that the arguments alone do not show: on a file, a folder or a compiled
    /// pattern.
    pub fn pay(&self, estimate: Estimate) -> Returned<()> {
        Ok(self.evaluator.pay_estimate(estimate, self.span)?)
    }

    /// An argument, with a module instance opened into its outputs.
    pub fn opened(&self, index: usize) -> Returned {
        Ok(self.evaluator.open(self[index].clone(), self.span)?)
    }
}

impl Value {
    pub(super) fn string(&self) -> Returned<Cow<'_, str>> {
        if let Some(text) = self.as_str() {
            return Ok(text.into());
        }
        match self.of_any_type().to_text() {
            Some(text) => Ok(text.into()),
            None => Err(Stop::expected("a string", Type::is_primitive, self)),
        }
    }

    /// Its text for an estimate, which leaves faults to the function.
    pub(super) fn text_or_empty(&self) -> Cow<'_, str> {
        self.string().unwrap_or_default()
    }

    pub(super) fn not_null(&self) -> Returned<&Value> {
        if self.is_null() {
            return Err(Stop::invalid("expected a value, found null"));
        }
        Ok(self)
    }

    pub(super) fn number(&self) -> Returned<Number> {
        match self.convert(&Type::Number)? {
            Value { kind: Kind::Number(number), .. } => Ok(number),
            other => Err(Stop::expected("a number", Type::is_primitive, &other)),
        }
    }

    pub(super) fn whole(&self) -> Returned<i64> {
        let whole = self.number()?.to_whole();
        whole.ok_or_else(|| Stop::expected("a whole number", Type::is_primitive, self))
    }

    /// The elements of a list, tuple or set.
    pub(super) fn items(&self) -> Returned<&[Value]> {
        let items = self.of_any_type().as_items();
        items.ok_or_else(|| Stop::expected("a list", Type::is_sequence, self))
    }

    /// The shape and elements of a list or tuple.
    pub(super) fn ordered(&self) -> Returned<(Shape, &[Value])> {
        match &self.of_any_type().kind {
            Kind::Sequence(shape, items) if *shape != Shape::Set => Ok((*shape, items)),
            _ => Err(Stop::expected(
                "a list",
                |kind| matches!(kind, Type::List(_) | Type::Tuple(_)),
                self,
            )),
        }
    }

    /// The elements, converted to one type.
    pub(super) fn uniform(&self, element: Type) -> Returned<Vec<Value>> {
        Ok(self.convert(&Type::list(element))?.items()?.to_vec())
    }

    pub(super) fn fields(&self) -> Returned<&Fields> {
        self.as_fields().ok_or_else(|| Stop::expected("a map", Type::is_mapping, self))
    }
}
