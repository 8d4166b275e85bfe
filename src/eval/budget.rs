//! What evaluation may cost. Work is paid for here, before it is done, by the weight of what goes
//! in.
//!
//! A step is about the time of one plain expression, or 64 bytes of memory.

use std::cell::{Cell, RefCell};

use super::value::{Summary, weight_of_text};
use super::{Evaluator, Failure, Operation, Outcome, Value};
use crate::limits;
use crate::source::Span;

/// The memory of a map or an object, however few its keys.
pub(super) const MAPPING_STEPS: usize = 12;
const COPIED_BYTES_PER_STEP: usize = 64;
const SCANNED_BYTES_PER_STEP: usize = 8;
/// An element that is made or examined, and not only moved.
const ELEMENT_STEPS: usize = 3;

/// How hard an operation works on its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// It takes one element from a collection, whose size then costs nothing. Text is scanned.
    Pick,
    /// It copies or compares its operands as they are.
    Copy,
    /// It may examine every character, and sort or convert every element.
    Scan,
}

/// What an operation takes if that can be out of proportion to its operands.
#[derive(Default)]
pub(super) struct Estimate {
    pub steps: usize,
    /// No less than the bytes of the result.
    pub size: usize,
}

#[derive(Default)]
pub(super) struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
    instances: Cell<usize>,
    /// Once the budget is spent, everything fails in this one way.
    exhausted: RefCell<Option<Failure>>,
}

impl Effort {
    pub fn steps(self, operand: &Summary) -> usize {
        match self {
            Self::Pick if operand.depth > 0 => 0,
            Self::Copy => operand.parts.saturating_add(operand.bytes / COPIED_BYTES_PER_STEP),
            Self::Pick => operand.parts.saturating_add(operand.bytes / SCANNED_BYTES_PER_STEP),
            Self::Scan => {
                let elements = operand.parts.saturating_mul(ELEMENT_STEPS);
                let once = elements.saturating_add(operand.bytes / SCANNED_BYTES_PER_STEP);
                // Sorting and converting go over an element again at each level above it.
                once.saturating_mul(1 + operand.depth / 4)
            }
        }
    }
}

impl Estimate {
    pub fn steps(steps: usize) -> Self {
        Self { steps, size: 0 }
    }

    /// For `count` stretches or elements of `size` bytes each.
    pub fn repeating(count: usize, size: usize) -> Self {
        Self { steps: count, size: count.saturating_mul(size) }
    }
}

/// The steps for copying or comparing text that is no value, such as a name.
pub(super) fn text_steps(length: usize) -> usize {
    length / COPIED_BYTES_PER_STEP
}

impl Evaluator<'_> {
    /// Pays for an operation, does it, pays for the memory of its result, and tells the provider.
    pub(super) fn perform(
        &self,
        operation: Operation,
        effort: Effort,
        operands: &[&Value],
        span: Span,
        compute: impl FnOnce() -> Outcome,
    ) -> Outcome {
        self.pay(effort, operands, span)?;

        let outcome = compute();
        if let Ok(result) = &outcome
            && effort != Effort::Pick
        {
            self.pay_for_result(result, span)?;
        }
        self.reported(operation, operands, outcome, span)
    }

    pub(super) fn pay(&self, effort: Effort, operands: &[&Value], span: Span) -> Outcome<()> {
        let steps = operands.iter().map(|operand| effort.steps(&operand.summary()));
        self.charge(steps.fold(0, usize::saturating_add), span)
    }

    /// Pays for copying text that is no value yet.
    pub fn pay_for_text(&self, text: &str, span: Span) -> Outcome<()> {
        self.charge(1 + text_steps(weight_of_text(text)), span)
    }

    /// Pays for looking through an expression or a block without evaluating it.
    pub(super) fn pay_for_source(&self, span: Span) -> Outcome<()> {
        self.charge(text_steps(span.range().len()), span)
    }

    pub(super) fn pay_estimate(&self, estimate: Estimate, span: Span) -> Outcome<()> {
        self.allow_size(estimate.size, span)?;
        self.charge(estimate.steps.saturating_add(text_steps(estimate.size)), span)
    }

    pub(super) fn pay_for_result(&self, result: &Value, span: Span) -> Outcome<()> {
        let summary = result.summary();
        self.allow_size(summary.size, span)?;

        let elements = summary.parts.saturating_sub(1).saturating_mul(ELEMENT_STEPS);
        self.charge(elements.saturating_add(text_steps(summary.bytes)), span)
    }

    pub fn steps(&self) -> usize {
        self.budget.steps.get()
    }

    pub fn charge(&self, steps: usize, span: Span) -> Outcome<()> {
        let spent = self.steps().saturating_add(steps);
        self.budget.steps.set(spent);
        if spent <= limits::STEPS {
            return Ok(());
        }
        Err(self.exhaust(span, format!("evaluation takes more than {} steps", limits::STEPS)))
    }

    pub(super) fn allow_size(&self, size: usize, span: Span) -> Outcome<()> {
        if size <= limits::VALUE_SIZE {
            return Ok(());
        }
        let message = format!("this value is larger than {} MiB", limits::VALUE_SIZE >> 20);
        Err(self.exhaust(span, message))
    }

    pub(super) fn allow_instances(&self, more: usize, span: Span) -> Outcome<()> {
        if self.budget.instances.get().saturating_add(more) <= limits::INSTANCES {
            return Ok(());
        }
        let message = format!("the template has more than {} instances", limits::INSTANCES);
        Err(self.exhaust(span, message))
    }

    /// Returns the id of the first new instance.
    pub(super) fn add_instances(&self, more: usize, span: Span) -> Outcome<usize> {
        self.allow_instances(more, span)?;
        let known = self.budget.instances.get();
        self.budget.instances.set(known + more);
        Ok(known + 1)
    }

    /// Runs one more level of evaluation, on a stack that has room for it.
    pub(super) fn deeper<T>(&self, span: Span, compute: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.charge(1, span)?;
        let depth = self.budget.depth.get();
        if depth >= limits::EVALUATION_DEPTH {
            let message = format!("more than {depth} expressions wait for one another here");
            return Err(self.exhaust(span, message));
        }

        self.budget.depth.set(depth + 1);
        // The reserve covers a walk over the deepest value or expression that the limits allow.
        let outcome = stacker::maybe_grow(512 << 10, 8 << 20, compute);
        self.budget.depth.set(depth);

        // A failure that `try` drops has still been put into words.
        if let Err(failure) = &outcome
            && failure.is_catchable
        {
            self.charge(ELEMENT_STEPS + failure.size() / SCANNED_BYTES_PER_STEP, span)?;
        }
        outcome
    }

    /// Refuses a value that later work could not walk within the limits.
    pub(super) fn allow_value(&self, value: &Value, span: Span) -> Outcome<()> {
        let summary = value.summary();
        self.allow_size(summary.size, span)?;
        if summary.depth <= limits::VALUE_DEPTH {
            return Ok(());
        }
        let message = format!("this value is nested more than {} levels deep", limits::VALUE_DEPTH);
        Err(self.exhaust(span, message))
    }

    fn exhaust(&self, span: Span, message: String) -> Failure {
        self.budget.steps.set(self.steps().max(limits::STEPS + 1));
        let mut exhausted = self.budget.exhausted.borrow_mut();
        let failure = exhausted.get_or_insert_with(|| Failure::limit(span, message));
        self.context.note_limit(failure);
        failure.clone()
    }
}
