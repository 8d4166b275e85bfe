//! Results that are computed once, together with the inputs that they read.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Evaluator, Failure, Outcome};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// An input of one start. Ids are given out as inputs are first read, so an input comes after those it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InputId(pub u32);

/// A set of inputs, in order.
#[derive(Clone, Debug, Default)]
pub struct Reads(Option<Rc<Vec<InputId>>>);

impl Reads {
    pub fn ids(&self) -> &[InputId] {
        self.0.as_ref().map_or(&[], |ids| ids)
    }

    pub(super) fn insert(&mut self, id: InputId) {
        if let Err(place) = self.ids().binary_search(&id) {
            Rc::make_mut(self.0.get_or_insert_default()).insert(place, id);
        }
    }

    pub(super) fn extend(&mut self, other: &Reads) {
        match self.0 {
            None => self.0.clone_from(&other.0),
            Some(_) => other.ids().iter().for_each(|&id| self.insert(id)),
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
                evaluator.reads.borrow_mut().extend(reads);
                return outcome.clone();
            }
            None => {}
        }
        self.0.borrow_mut().insert(key.clone(), Slot::Pending(evaluator.pending.borrow().len()));
        evaluator.pending.borrow_mut().push(name);
        let (outcome, reads) = evaluator.tracked(compute);
        evaluator.pending.borrow_mut().pop();
        evaluator.reads.borrow_mut().extend(&reads);
        self.0.borrow_mut().insert(key, Slot::Done(outcome.clone(), reads));
        outcome
    }
}

/// Shown from its earliest place, so that it is one finding wherever evaluation entered it.
fn circular(evaluator: &Evaluator, depth: usize) -> Failure {
    let sources = evaluator.context.sources();
    let mut circle = evaluator.pending.borrow()[depth..].to_vec();
    let earliest =
        (0..circle.len()).min_by_key(|&index| sources.order(circle[index])).unwrap_or_default();
    circle.rotate_left(earliest);
    let message = format!("`{}` needs its own value", sources.text(circle[0]));
    let first = Diagnostic::new(Code::InvalidExpression, circle[0], message)
        .help("Terraform refuses values that refer to each other in a circle");
    Failure::fatal(
        circle
            .iter()
            .take(10)
            .fold(first, |diagnostic, &span| diagnostic.related(span, "by way of this")),
    )
}
