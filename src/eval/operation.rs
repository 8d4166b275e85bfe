//! Tells the provider what is done with the values of its inputs.

use super::{Evaluator, Outcome, Value};
use crate::source::Span;

/// Something that an expression does with values. Each variant names its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation<'a> {
    /// A built-in function other than `try` and `can`, with its arguments.
    Call(&'a str),
    /// `==` or `!=`, with both sides.
    Equal,
    /// `<`, `<=`, `>` or `>=`, with both sides.
    Order,
    /// Any other operator on numbers, with its one or two operands.
    Arithmetic,
    /// A value is taken as true or false. There is no result.
    Condition,
    /// A string template, with the inputs that it inserts or loops over.
    Interpolation,
    /// A collection and a key.
    Index,
    /// A computed key of an object. There is no result.
    Key,
    /// The collection of a `for` or a splat, or that of a `dynamic` block, which has no result.
    Loop { has_key_name: bool },
    /// The value of `count`. There is no result.
    Count,
    /// The value of `for_each`. There is no result.
    ForEach,
}

impl Evaluator<'_> {
    /// Reports an operation that has no result.
    pub(super) fn report(&self, operation: Operation, operand: &Value, span: Span) {
        if let Some(provider) = &self.provider
            && operand.has_input()
        {
            provider.used(self, operation, &[operand], None, span);
        }
    }

    /// Reports an operation with its outcome, which the provider may mark as coming from an input.
    pub(super) fn reported(
        &self,
        operation: Operation,
        operands: &[&Value],
        mut outcome: Outcome,
        span: Span,
    ) -> Outcome {
        if let Some(provider) = &self.provider
            && operands.iter().any(|operand| operand.has_input())
        {
            provider.used(self, operation, operands, outcome.as_mut().ok(), span);
        }
        outcome
    }
}
