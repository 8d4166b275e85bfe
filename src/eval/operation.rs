//! Tells the provider what is done with the values of its inputs.

use super::{Evaluator, Outcome, Value};
use crate::limits::ELEMENT_SIZE;
use crate::source::Span;

/// What the provider spends on noting one test of an input.
const TEST_STEPS: usize = 4;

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
    pub(super) fn report(&self, operation: Operation, operand: &Value, span: Span) -> Outcome<()> {
        self.tell_provider(operation, &[operand], None, span)
    }

    /// Reports an operation with its outcome, which the provider may mark as coming from an input.
    pub(super) fn reported(
        &self,
        operation: Operation,
        operands: &[&Value],
        mut outcome: Outcome,
        span: Span,
    ) -> Outcome {
        self.tell_provider(operation, operands, outcome.as_mut().ok(), span)?;
        outcome
    }

    fn tell_provider(
        &self,
        operation: Operation,
        operands: &[&Value],
        result: Option<&mut Value>,
        span: Span,
    ) -> Outcome<()> {
        let Some(provider) = &self.provider else { return Ok(()) };
        if !operands.iter().any(|operand| operand.has_input()) {
            return Ok(());
        }

        // It may look for marks all through the operands, and set them all through the result.
        let walked = operands.iter().copied().filter(|operand| operand.has_input());
        let sizes = walked.chain(result.as_deref()).map(|value| value.size() / ELEMENT_SIZE);
        let elements = sizes.fold(1, usize::saturating_add);

        // A function may test every element, where an operator tests one.
        let is_call = matches!(operation, Operation::Call(_));
        let steps =
            if is_call { elements.saturating_mul(TEST_STEPS) } else { elements + TEST_STEPS };
        self.charge(steps, span)?;

        provider.used(self, operation, operands, result, span);
        Ok(())
    }
}
