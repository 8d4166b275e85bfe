//! What expressions do with the inputs of which not every value is tried.
//!
//! The value of such an input carries a mark. An operation on a marked value is either a test that
//! a few values settle, which becomes a hint, or it is not, and its result is marked as computed.
//! That alone does no harm: a path that is built from a parameter decides nothing. It becomes a
//! doubt when a condition, a `count`, a key or a rule depends on it.

use std::collections::BTreeSet;
use std::rc::Rc;

use bigdecimal::{RoundingMode, ToPrimitive};

use super::hints::Hint;
use super::parameter::{Coverage, Kind as ValueType, Parameter, parse_list};
use super::{Feed, Reading, Reason, Untried, public_text};
use crate::eval::{Evaluator, InputId, Kind, Operation, Shape, Value};
use crate::source::Span;

/// How a value comes from inputs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Trace {
    pub view: View,
    /// The ids of their readings.
    pub sources: Rc<[InputId]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum View {
    /// The input, give or take a conversion.
    Whole,
    /// The input with another case, or without its outer spaces.
    Folded,
    /// A collection with an element for each of a list's, or one element of that list.
    Items,
    /// The length of a text or a list.
    Length,
    /// What `regex` found in it. Only whether it found anything is settled.
    Matched,
    Computed,
}

/// What an operation's result is to inputs.
pub(super) enum Effect {
    /// The tried values settle it. If it is one of the operands, it keeps that one's mark.
    Settled,
    /// It no longer depends on what its operand was marked for.
    Unmarked,
    /// It is marked, and its elements keep their own marks.
    Marked(Trace),
    /// It is marked, and so is each element.
    MarkedThroughout(Trace),
}

/// One operation in one build.
pub(super) struct Usage<'a> {
    pub feed: &'a Feed<'a>,
    evaluator: &'a Evaluator<'a>,
    span: Span,
}

impl Feed<'_> {
    pub fn used(
        &self,
        evaluator: &Evaluator,
        operation: Operation,
        operands: &[&Value],
        result: Option<&mut Value>,
        span: Span,
    ) {
        let usage = Usage { feed: self, evaluator, span };
        usage.test_collection_variable(operation, operands);
        match (usage.effect(operation, operands), result) {
            (Effect::Unmarked, Some(result)) => result.input = None,
            (Effect::Marked(trace), Some(result)) => result.input = Some(self.mark(trace)),
            (Effect::MarkedThroughout(trace), Some(result)) => {
                mark_throughout(result, self.mark(trace));
            }
            // There is no result to carry it further, so this is where it decides something.
            (Effect::MarkedThroughout(trace), None) if trace.view == View::Computed => {
                let is_key = matches!(operation, Operation::Key | Operation::ForEach);
                usage.doubt(&trace.sources, if is_key { Reason::Keys } else { Reason::Computed });
            }
            _ => {}
        }
    }

    /// Notes that an answer depends on all of a value, as a rule does on its selectors.
    pub fn depend_on(&self, evaluator: &Evaluator, value: &Value, span: Span) {
        let usage = Usage { feed: self, evaluator, span };
        for one in value.as_items().unwrap_or(std::slice::from_ref(value)) {
            usage.doubt(&usage.sources(&[one]), Reason::Keys);
        }
    }
}

impl Trace {
    pub fn seen_as(&self, view: View) -> Self {
        Self { view, sources: self.sources.clone() }
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.view, View::Computed | View::Matched)
    }
}

impl Effect {
    /// The result is computed from `sources`, if there are any.
    pub fn computed_from(sources: impl IntoIterator<Item = InputId>) -> Self {
        let sources: BTreeSet<InputId> = sources.into_iter().collect();
        if sources.is_empty() {
            return Self::Settled;
        }
        Self::MarkedThroughout(Trace {
            view: View::Computed,
            sources: sources.into_iter().collect(),
        })
    }
}

impl Usage<'_> {
    fn effect(&self, operation: Operation, operands: &[&Value]) -> Effect {
        match (operation, operands) {
            (Operation::Call(name), _) => self.call(name, operands),
            (Operation::Equal | Operation::Order, [a, b]) => {
                Effect::computed_from(self.compare(a, b))
            }
            (Operation::Condition, [value]) => Effect::computed_from(self.condition(value)),
            (Operation::Index, [collection, key]) => self.index(collection, key),
            (Operation::Loop { has_key_name }, [collection]) => self.each(collection, has_key_name),
            (Operation::Key, [key]) if self.view(key) == Some(View::Items) => Effect::Settled,
            (Operation::Count, [count]) => self.count(count),
            (Operation::ForEach, [collection]) => self.for_each(collection),
            _ => self.computed(operands),
        }
    }

    /// The mark of a variable's collection goes no further than the value itself, so only the tests that are
    /// made directly on it are seen.
    fn test_collection_variable(&self, operation: Operation, operands: &[&Value]) {
        let Some(reading) = operands.first().and_then(|first| self.feed.collection_variable(first))
        else {
            return;
        };
        let hint = match (operation, operands) {
            (Operation::Call("length"), _) => Some(Hint::Length(0)),
            (Operation::Call("contains" | "lookup"), [_, wanted, ..]) if !wanted.has_input() => {
                public_text(wanted).map(Hint::Member)
            }
            _ => None,
        };
        if let Some(hint) = hint {
            self.feed.template.hints.add(&reading.input, hint);
        }
    }

    pub fn is_in_the_catalogue(&self) -> bool {
        self.feed.template.is_catalogued(self.span)
    }

    pub fn view(&self, value: &Value) -> Option<View> {
        Some(self.feed.trace(value)?.view)
    }

    pub fn computed(&self, operands: &[&Value]) -> Effect {
        Effect::computed_from(self.sources(operands))
    }

    /// The inputs that any part of these values comes from.
    pub fn sources(&self, values: &[&Value]) -> Vec<InputId> {
        self.sources_where(values, |_| true)
    }

    pub fn sources_where(&self, values: &[&Value], counts: fn(&Trace) -> bool) -> Vec<InputId> {
        let mut sources = BTreeSet::new();
        let mut pending = values.to_vec();
        while let Some(value) = pending.pop() {
            if !value.has_input() {
                continue;
            }
            if let Some(trace) = self.feed.trace(value).filter(counts) {
                sources.extend(trace.sources.iter());
            }
            pending.extend(value.as_items().into_iter().flatten());
            pending.extend(value.as_fields().into_iter().flat_map(|fields| fields.values()));
        }
        sources.into_iter().collect()
    }

    pub fn readings(&self, trace: &Trace) -> Vec<Rc<Reading>> {
        self.feed.readings(&trace.sources)
    }

    /// Whether all its inputs are parameters for which `holds` is true.
    pub fn is_of(&self, trace: &Trace, holds: impl Fn(&Parameter) -> bool) -> bool {
        self.readings(trace).iter().all(|reading| reading.parameter().is_some_and(&holds))
    }

    /// Whether all that is left untried of its inputs is the order of their options.
    pub fn is_all_subsets(&self, trace: &Trace) -> bool {
        self.is_of(trace, |parameter| parameter.coverage() == Coverage::Subsets)
    }

    pub fn hint(&self, trace: &Trace, hint: &Hint) {
        let hints = &self.feed.template.hints;
        for reading in self.readings(trace) {
            hints.add(&reading.input, hint.clone());
            if trace.view == View::Folded {
                hints.add(&reading.input, Hint::Folded);
            }
        }
    }

    /// Notes a constant that may be part of the text which `value` is computed from.
    pub fn hint_piece(&self, value: &Value, piece: &Value) {
        // `replace` takes `/.../` for a pattern, and other signs could break a script's quoting.
        let is_plain = |text: &String| {
            let is_pattern = text.len() > 1 && text.starts_with('/') && text.ends_with('/');
            !is_pattern
                && text.chars().all(|sign| sign.is_alphanumeric() || "/:@,.-_=".contains(sign))
        };
        let text = public_text(piece)
            .filter(|text| !text.is_empty() && is_plain(text) && !piece.has_input());
        if let (Some(trace), Some(text)) = (self.feed.trace(value), text)
            && self.is_of(&trace, |parameter| parameter.kind == ValueType::String)
            && !self.is_in_the_catalogue()
        {
            self.hint(&trace, &Hint::Piece(text));
        }
    }

    /// Where an input has few enough values, trying them all takes the place of the doubt.
    fn doubt(&self, sources: &[InputId], reason: Reason) {
        for reading in self.feed.readings(sources) {
            let parameter = reading.parameter();
            if parameter.is_some() {
                self.feed.template.hints.add(&reading.input, Hint::NeedsAll);
            }
            if reading.is_fixed() || parameter.is_some_and(Parameter::can_try_all) {
                continue;
            }

            let reason = match parameter {
                Some(list) if list.coverage() == Coverage::Subsets => Reason::Order,
                Some(list) if list.is_list() && !list.has_options() => reason,
                _ if reason == Reason::Keys => Reason::Computed,
                _ => reason,
            };
            let doubt = Untried { input: reading.input.clone(), reason, span: Some(self.span) };
            self.feed.note_untried(self.evaluator, doubt);
        }
    }

    /// Notes a comparison, and returns the inputs for which the tried values do not settle it.
    pub fn compare(&self, a: &Value, b: &Value) -> Vec<InputId> {
        [self.test(a, b), self.test(b, a)].concat()
    }

    /// One side of a comparison: what it says about the inputs of `value`.
    pub fn test(&self, value: &Value, other: &Value) -> Vec<InputId> {
        if !value.has_input() {
            return Vec::new();
        }
        if other.is_null() {
            if let Some(trace) = self.feed.trace(value)
                && (value.is_null() || value.as_unknown().is_some())
            {
                self.hint(&trace, &Hint::Null);
            }
            return Vec::new();
        }
        let Some(trace) = self.feed.trace(value) else { return self.sources(&[value]) };

        // A value that is tried for one input is no hint for another. Each would suggest the next.
        let others = self.feed.readings(&self.sources(&[other]));
        let is_tried = others.iter().any(|other| other.input.chosen_in(&self.feed.when).is_some());
        let is_constant = !others.iter().any(|reading| reading.input.is_parameter());

        if trace.is_computed() && other.as_str().is_some() {
            self.hint_piece(value, other);
        }
        let hint = self.hint_for(&trace, value, other);
        if let Some(hint) = &hint
            && !is_tried
        {
            self.hint(&trace, hint);
        }

        // With an unknown, the result is unknown too, and that is reported in its own right.
        let is_settled = is_constant && (hint.is_some() || other.as_unknown().is_some());
        if is_settled { Vec::new() } else { self.sources(&[value]) }
    }

    fn hint_for(&self, trace: &Trace, value: &Value, other: &Value) -> Option<Hint> {
        if other.is_secret {
            return None;
        }

        match (trace.view, &other.kind) {
            // The text of a list of several options is one order of them.
            (View::Whole, Kind::String(text)) if self.is_all_subsets(trace) => {
                let count = parse_list(&text.string).map_or(0, |list| list.len());
                if count > 1 { None } else { Some(Hint::Length(count)) }
            }
            (View::Whole | View::Folded, Kind::Number(number)) => {
                Some(Hint::Number(number.clone()))
            }
            (View::Whole | View::Folded, _) => other.to_text().map(Hint::Text),
            (View::Items, Kind::Sequence(_, items)) if items.is_empty() => Some(Hint::Length(0)),
            (View::Items, _) if !is_collection(value) => other.to_text().map(Hint::Member),
            (View::Length, Kind::Number(number)) => {
                let length = number.decimal().with_scale_round(0, RoundingMode::Floor);
                let length = if number.is_negative() { Some(0) } else { length.to_usize() };
                let is_list = self.is_of(trace, Parameter::is_list);
                match length? {
                    // `length(x) > 0` is a way to write `x != ""`.
                    0 if !is_list => Some(Hint::Text(String::new())),
                    length => Some(Hint::Length(length)),
                }
            }
            _ => None,
        }
    }

    pub fn condition(&self, value: &Value) -> Vec<InputId> {
        [true, false].into_iter().flat_map(|truth| self.test(value, &truth.into())).collect()
    }

    pub fn index(&self, collection: &Value, key: &Value) -> Effect {
        if let Some(trace) = self.feed.trace(key).filter(Trace::is_computed) {
            self.hint(&trace, &Hint::MayOverflow);

            // An element that is one of a table's keys is likely to give that key.
            let is_table = !collection.has_input() && !collection.is_secret;
            if is_table && self.is_of(&trace, Parameter::is_list) {
                let names = collection.as_fields().into_iter().flatten();
                let names = names.filter(|(_, field)| !field.is_instance());
                names.for_each(|(name, _)| self.hint(&trace, &Hint::Member(name.clone())));
            }
        }
        let Some(trace) = self.feed.trace(collection) else {
            return Effect::computed_from(self.look_up(collection, key));
        };
        if trace.view != View::Items || self.is_all_subsets(&trace) {
            return self.computed(&[collection, key]);
        }

        // Such as `list[count.index]`, which takes each element in turn.
        if self
            .feed
            .trace(key)
            .is_some_and(|own| own.sources == trace.sources && !own.is_computed())
        {
            return Effect::Settled;
        }

        match (&collection.kind, public_text(key)) {
            (Kind::Mapping(..), Some(name)) if !key.has_input() => {
                self.hint(&trace, &Hint::Member(name));
                return Effect::Settled;
            }
            (Kind::Sequence(..), Some(position)) if !key.has_input() => {
                self.hint(&trace, &Hint::Length(position.parse().unwrap_or(0)));
            }
            _ => {}
        }
        self.computed(&[collection, key])
    }

    /// Picking an element compares the key with each one that the collection has.
    fn look_up(&self, collection: &Value, key: &Value) -> Vec<InputId> {
        let Some(trace) = self.feed.trace(key) else { return Vec::new() };
        let size = match &collection.kind {
            Kind::Sequence(_, items) => items.len(),
            Kind::Mapping(_, fields) => fields.len(),
            _ => usize::MAX,
        };
        if trace.is_computed() || collection.is_secret || size > crate::limits::COMPARED_VALUES {
            return self.sources(&[key]);
        }

        // A collection that is keyed by the input, as a resource can be, has whatever was tried.
        let mut tried = Vec::new();
        for reading in self.readings(&trace) {
            if let Some(chosen) = reading.input.chosen_in(&self.feed.when) {
                tried.extend(parse_list(chosen).unwrap_or_else(|| vec![chosen.clone()]));
            }
        }

        let keys: Vec<Value> = match collection.as_fields() {
            Some(fields) => {
                let names = fields.keys().filter(|name| !tried.contains(name));
                names.map(|name| name.as_str().into()).collect()
            }
            // A `count` that is the input has as many instances as were tried.
            None if !tried.is_empty() && collection.summary().has_instance => Vec::new(),
            None => (0..size).map(Value::from).collect(),
        };
        keys.iter().flat_map(|known| self.test(key, known)).collect()
    }

    fn each(&self, collection: &Value, has_key_name: bool) -> Effect {
        let Some(trace) = self.feed.trace(collection) else { return Effect::Settled };

        let has_positions =
            matches!(&collection.kind, Kind::Sequence(shape, _) if *shape != Shape::Set);
        if trace.view != View::Items || (has_key_name && has_positions) {
            return self.computed(&[collection]);
        }
        Effect::Marked(trace)
    }

    fn count(&self, count: &Value) -> Effect {
        let Some(trace) = self.feed.trace(count) else { return Effect::Settled };

        self.hint(&trace, &Hint::Counted);

        let is_in_range = match trace.view {
            View::Length => self.is_of(&trace, Parameter::is_list),
            View::Whole => self.is_of(&trace, |number| number.min.is_some_and(|min| min >= 0)),
            _ => false,
        };
        if !is_in_range {
            let reason = if trace.view == View::Whole { Reason::Count } else { Reason::Computed };
            self.hint(&trace, &Hint::MayOverflow);
            self.doubt(&trace.sources, reason);
        }
        Effect::Settled
    }

    /// Only the keys matter, and a set is its own keys.
    fn for_each(&self, collection: &Value) -> Effect {
        if collection.as_fields().is_some() && self.view(collection) != Some(View::Computed) {
            return Effect::Settled;
        }
        Effect::computed_from(self.sources_where(&[collection], Trace::is_computed))
    }
}

/// Marks a value, and each element at any depth.
fn mark_throughout(value: &mut Value, mark: InputId) {
    let marked = |element: &Value| {
        let mut element = element.clone();
        mark_throughout(&mut element, mark);
        element
    };

    value.input = Some(mark);
    value.kind = match &value.kind {
        Kind::Sequence(shape, items) if !items.is_empty() => {
            Value::sequence(*shape, items.iter().map(marked).collect()).kind
        }
        Kind::Mapping(shape, fields) if !fields.is_empty() => {
            let fields = fields.iter().map(|(name, field)| (name.clone(), marked(field)));
            Value::mapping(*shape, fields.collect()).kind
        }
        _ => return,
    };
}

pub(super) fn is_collection(value: &Value) -> bool {
    matches!(value.kind, Kind::Sequence(..) | Kind::Mapping(..))
}
