//! What is true of a value at any depth. Collections keep it, so that nobody has to walk them.

use std::rc::Rc;

use super::{Kind, Number, Unknown, Value};
use crate::limits::{ELEMENT_SIZE, TYPE_PARTS};

/// A map or an object takes the memory of this many elements.
const MAPPING_PARTS: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// In bytes, with `ELEMENT_SIZE` for each element.
    pub size: usize,
    pub depth: usize,
    /// Its elements, weighted by the work that each can cause: a long number counts as many.
    pub parts: usize,
    /// Its text, weighted likewise.
    pub bytes: usize,
    /// The one that explains why it is not wholly known.
    pub unknown: Option<Rc<Unknown>>,
    pub has_secret: bool,
    pub has_instance: bool,
    pub has_input: bool,
}

#[derive(Debug)]
pub struct Collection<T> {
    items: T,
    pub(super) summary: Summary,
}

impl<T> std::ops::Deref for Collection<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.items
    }
}

impl Collection<Vec<Value>> {
    pub(super) fn of_items(items: Vec<Value>) -> Rc<Self> {
        Rc::new(Self { summary: Summary::of(&items), items })
    }
}

impl Collection<super::Fields> {
    pub(super) fn of_fields(items: super::Fields) -> Rc<Self> {
        let mut summary = Summary::of(items.values());
        let key_bytes = items.keys().map(String::len).sum();
        summary.add_weight(&Summary {
            size: key_bytes,
            parts: MAPPING_PARTS - 1,
            bytes: items.keys().map(|key| super::weight_of_text(key)).sum(),
            ..Summary::default()
        });
        Rc::new(Self { items, summary })
    }
}

impl Summary {
    /// That of a collection of these values.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut all = Summary { size: ELEMENT_SIZE, depth: 1, parts: 1, ..Summary::default() };
        for one in values.into_iter().map(Value::summary) {
            all.add_weight(&one);
            all.depth = all.depth.max(one.depth + 1);
            all.unknown = Unknown::weaker(all.unknown, one.unknown);
            all.has_secret |= one.has_secret;
            all.has_instance |= one.has_instance;
            all.has_input |= one.has_input;
        }
        all
    }

    fn add_weight(&mut self, other: &Summary) {
        self.size = self.size.saturating_add(other.size);
        self.parts = self.parts.saturating_add(other.parts);
        self.bytes = self.bytes.saturating_add(other.bytes);
    }

    fn of_scalar(value: &Value) -> Self {
        let mut summary = Self { size: ELEMENT_SIZE, parts: 1, ..Self::default() };
        summary.unknown = value.as_unknown().cloned();
        match &value.kind {
            Kind::Number(number) => {
                summary.size += number.length();
                summary.parts = number.weight();
            }
            Kind::String(text) | Kind::Partial(text, _) => {
                summary.size += text.size();
                summary.bytes = text.weight();
                // Any function on numbers takes text as well.
                summary.parts = Number::parsing_steps(&text.string).max(1);
            }
            Kind::Unknown(unknown) => {
                summary.parts = unknown.kind.parts(TYPE_PARTS);
                for inner in unknown.carried() {
                    summary.add_weight(&inner);
                    summary.depth = summary.depth.max(inner.depth);
                }
            }
            Kind::Instance(_) => summary.has_instance = true,
            _ => {}
        }
        summary
    }
}

impl Value {
    pub fn summary(&self) -> Summary {
        let mut summary = match &self.kind {
            Kind::Sequence(_, items) => items.summary.clone(),
            Kind::Mapping(_, fields) => fields.summary.clone(),
            _ => Summary::of_scalar(self),
        };
        if let Some(declared) = &self.declared {
            summary.parts = summary.parts.saturating_add(declared.parts(TYPE_PARTS) - 1);
        }
        summary.has_secret |= self.is_secret;
        summary.has_input |= self.input.is_some();
        summary
    }

    pub fn size(&self) -> usize {
        self.summary().size
    }

    /// Whether it, or an element at any depth, is marked as an input.
    pub fn has_input(&self) -> bool {
        match &self.kind {
            _ if self.input.is_some() => true,
            Kind::Sequence(_, items) => items.summary.has_input,
            Kind::Mapping(_, fields) => fields.summary.has_input,
            _ => false,
        }
    }
}
