//! A call's arguments, converted as a function asks for them.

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

impl From<String> for Stop {
    fn from(reason: String) -> Self {
        Self::Invalid(reason)
    }
}

impl From<&str> for Stop {
    fn from(reason: &str) -> Self {
        Self::Invalid(reason.into())
    }
}

impl Stop {
    /// Terraform may well have a result, but we do not compute it.
    pub fn unsupported(what: &str) -> Self {
        Self::Unknown(Unknown::because(format!("orderlint does not evaluate {what}")))
    }

    pub fn expected(what: &str, found: &Value) -> Self {
        match &found.kind {
            Kind::Unknown(unknown) => Self::Unknown(unknown.derived()),
            Kind::Partial(_, unknown) if what == "a string" => Self::Unknown(unknown.derived()),
            _ => Self::Invalid(format!("expected {what}, found {}", found.describe())),
        }
    }
}

pub struct Arguments<'a> {
    pub evaluator: &'a Evaluator<'a>,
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
    /// Refuses a result of this size before it is built.
    pub fn reserve(&self, size: usize) -> Returned<()> {
        Ok(self.evaluator.allow_size(size, self.span)?)
    }

    pub fn charge(&self, steps: usize) -> Returned<()> {
        Ok(self.evaluator.charge(steps, self.span)?)
    }

    /// An argument, with a module instance opened into its outputs.
    pub fn opened(&self, index: usize) -> Returned {
        Ok(self.evaluator.open(self[index].clone(), self.span)?)
    }
}

impl Value {
    pub(super) fn string(&self) -> Returned<String> {
        self.to_text().ok_or_else(|| Stop::expected("a string", self))
    }

    pub(super) fn not_null(&self) -> Returned<&Value> {
        if self.is_null() { Err(Stop::expected("a value", self)) } else { Ok(self) }
    }

    pub(super) fn number(&self) -> Returned<Number> {
        match self.convert(&Type::Number)? {
            Value { kind: Kind::Number(number), .. } => Ok(number),
            other => Err(Stop::expected("a number", &other)),
        }
    }

    pub(super) fn whole(&self) -> Returned<i64> {
        self.number()?.to_whole().ok_or_else(|| Stop::expected("a whole number", self))
    }

    /// The elements of a list, tuple or set.
    pub(super) fn items(&self) -> Returned<&[Value]> {
        self.as_items().ok_or_else(|| Stop::expected("a list", self))
    }

    /// The shape and elements of a list or tuple.
    pub(super) fn ordered(&self) -> Returned<(Shape, &[Value])> {
        match &self.kind {
            Kind::Sequence(shape, items) if *shape != Shape::Set => Ok((*shape, items)),
            _ => Err(Stop::expected("a list", self)),
        }
    }

    /// The elements, converted to one type.
    pub(super) fn uniform(&self, element: Type) -> Returned<Vec<Value>> {
        Ok(self.convert(&Type::List(Box::new(element)))?.items()?.to_vec())
    }

    pub(super) fn fields(&self) -> Returned<&Fields> {
        self.as_fields().ok_or_else(|| Stop::expected("a map", self))
    }
}
