//! Results that are computed once, together with the inputs that they read.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Evaluator, Failure, Outcome};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// Passing on this many inputs to a caller costs a step.
const INPUTS_PER_STEP: usize = 8;
/// The declarations that a finding about a circle shows.
const SHOWN_IN_CIRCLE: usize = 10;

/// An input of one build. Ids are given out as inputs are first read, so an input comes after those
/// it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InputId(pub u32);

/// A set of inputs, in order.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    ids: Option<Rc<Vec<InputId>>>,
    pub(super) has_ephemeral: bool,
    /// An unknown in it may fail the plan: Terraform may not have it yet, or it hides a failure.
    pub(super) may_fail: bool,
}

impl Reads {
    pub fn ids(&self) -> &[InputId] {
        self.ids.as_ref().map_or(&[], |ids| ids)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ids.is_none() && !self.has_ephemeral && !self.may_fail
    }

    pub(super) fn insert(&mut self, id: InputId) {
        if let Err(place) = self.ids().binary_search(&id) {
            Rc::make_mut(self.ids.get_or_insert_default()).insert(place, id);
        }
    }

    fn extend(&mut self, other: &Reads) {
        self.has_ephemeral |= other.has_ephemeral;
        self.may_fail |= other.may_fail;
        if self.ids.is_none() {
            self.ids.clone_from(&other.ids);
            return;
        }

        for &id in other.ids() {
            self.insert(id);
        }
    }
}

pub struct Memo<K, T>(RefCell<FxHashMap<K, Slot<T>>>);

enum Slot<T> {
    /// Being computed, at this depth of `Evaluator::pending`.
    Pending(usize),
    Done(Outcome<T>, Reads),
}

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, T: Clone> Memo<K, T> {
    /// `name` is where the thing is declared, to be shown if it turns out to need itself.
    pub fn get(
        &self,
        evaluator: &Evaluator,
        key: K,
        name: Span,
        compute: impl FnOnce() -> Outcome<T>,
    ) -> Outcome<T> {
        match self.0.borrow().get(&key) {
            Some(Slot::Pending(depth)) => return Err(circular(evaluator, *depth)),
            Some(Slot::Done(outcome, reads)) => {
                return evaluator.pass_on(reads, name).and_then(|()| outcome.clone());
            }
            None => {}
        }

        self.0.borrow_mut().insert(key.clone(), Slot::Pending(evaluator.pending.borrow().len()));
        evaluator.pending.borrow_mut().push(name);
        let (outcome, reads) = evaluator.tracked(compute);
        evaluator.pending.borrow_mut().pop();

        let passed = evaluator.pass_on(&reads, name);
        self.0.borrow_mut().insert(key, Slot::Done(outcome.clone(), reads));
        passed.and(outcome)
    }
}

impl Evaluator<'_> {
    pub(super) fn note_possible_failure(&self) {
        self.reads.borrow_mut().may_fail = true;
    }

    /// Makes what an earlier answer read count as read again.
    pub fn recall(&self, reads: &Reads) {
        self.reads.borrow_mut().extend(reads);
    }

    /// Makes what a result read count as read by its caller.
    fn pass_on(&self, reads: &Reads, span: Span) -> Outcome<()> {
        let steps = reads.ids().len() / INPUTS_PER_STEP;
        // A result that costs nothing to recall stays available after the budget is spent.
        if steps > 0 {
            self.charge(steps, span)?;
        }
        self.recall(reads);
        Ok(())
    }
}

/// Shown from its earliest place, so that it is one finding wherever evaluation entered it.
fn circular(evaluator: &Evaluator, depth: usize) -> Failure {
    let sources = evaluator.context.sources();
    let mut circle = evaluator.pending.borrow()[depth..].to_vec();
    let earliest = (0..circle.len()).min_by_key(|&index| sources.order(circle[index]));
    circle.rotate_left(earliest.unwrap_or_default());

    let message = format!("`{}` needs its own value", sources.text(circle[0]));
    let mut diagnostic = Diagnostic::new(Code::InvalidExpression, circle[0], message)
        .help("Terraform refuses values that refer to each other in a circle");
    for &span in circle.iter().take(SHOWN_IN_CIRCLE) {
        diagnostic = diagnostic.related(span, "by way of this");
    }
    Failure::fatal(diagnostic)
}
