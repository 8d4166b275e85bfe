//! Values, which remember where they were written and may be known only in part.

mod float;
mod number;
mod order;
mod text;
mod unknown;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use number::Number;
pub use text::{Mark, Text};
pub use unknown::{Cause, Unknown};

use super::{InputId, Instance, Type};
use crate::diagnostic::words;
use crate::limits::ELEMENT_SIZE;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    /// The expression that made it.
    pub origin: Option<Span>,
    /// The input that it is, give or take a conversion. What it is compared with is worth trying for that input.
    pub input: Option<InputId>,
    /// It comes from a sensitive variable, and must never be printed.
    pub is_secret: bool,
    /// The type of a null or of an empty collection, where we know it. No element shows it.
    pub declared: Option<Rc<Type>>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(Number),
    String(Rc<Text>),
    /// A string with unknown stretches.
    Partial(Rc<Text>, Rc<Unknown>),
    Sequence(Shape, Rc<Collection<Vec<Value>>>),
    Mapping(Shape, Rc<Collection<Fields>>),
    /// A resource or a module, whose attributes are evaluated when they are asked for.
    Instance(Rc<Instance>),
    Unknown(Rc<Unknown>),
}

pub type Fields = BTreeMap<String, Value>;

/// Terraform's `==` tells these apart, so we must too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A tuple or an object.
    Structural,
    /// A list or a map.
    Uniform,
    Set,
}

#[derive(Debug)]
pub struct Collection<T> {
    items: T,
    summary: Summary,
}

/// What is true of a value at any depth, so that nobody has to walk it.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub size: usize,
    pub depth: usize,
    pub unknown: Option<Rc<Unknown>>,
    pub has_secret: bool,
    pub has_instance: bool,
    pub has_input: bool,
}

impl<T> std::ops::Deref for Collection<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.items
    }
}

impl Summary {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut all = Summary { size: ELEMENT_SIZE, depth: 1, ..Summary::default() };
        for one in values.into_iter().map(Value::summary) {
            all.size = all.size.saturating_add(one.size);
            all.depth = all.depth.max(one.depth + 1);
            all.unknown = Unknown::weaker(all.unknown, one.unknown);
            all.has_secret |= one.has_secret;
            all.has_instance |= one.has_instance;
            all.has_input |= one.has_input;
        }
        all
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind, origin: None, input: None, is_secret: false, declared: None }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Kind::Bool(value).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Kind::Number(number).into()
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Number::from(number as i64).into()
    }
}

impl From<String> for Value {
    fn from(string: String) -> Self {
        Text::plain(string).into()
    }
}

impl From<&str> for Value {
    fn from(string: &str) -> Self {
        string.to_owned().into()
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Kind::Unknown(Rc::new(unknown)).into()
    }
}

impl Value {
    pub fn null() -> Self {
        Kind::Null.into()
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        Self::sequence(Shape::Structural, items)
    }

    pub fn list(items: Vec<Value>) -> Self {
        Self::sequence(Shape::Uniform, items)
    }

    pub fn object(fields: Fields) -> Self {
        Self::mapping(Shape::Structural, fields)
    }

    pub fn sequence(shape: Shape, mut items: Vec<Value>) -> Self {
        let mut summary = Summary::of(&items);
        if shape == Shape::Set {
            // An element that is not wholly known may turn out to equal another.
            match &summary.unknown {
                Some(unknown) if summary.depth <= 1 => {
                    return unknown.derived().with_members(&items).into();
                }
                Some(unknown) => return unknown.inconclusive().into(),
                None if summary.has_instance => {
                    return Unknown::because("a set of resources has no known order").into();
                }
                None => {}
            }
            order::arrange(&mut items);
            summary = Summary::of(&items);
        }
        Kind::Sequence(shape, Rc::new(Collection { items, summary })).into()
    }

    pub fn mapping(shape: Shape, items: Fields) -> Self {
        let mut summary = Summary::of(items.values());
        summary.size = summary.size.saturating_add(items.keys().map(String::len).sum());
        Kind::Mapping(shape, Rc::new(Collection { items, summary })).into()
    }

    pub fn summary(&self) -> Summary {
        let mut summary = match &self.kind {
            Kind::Sequence(_, items) => items.summary.clone(),
            Kind::Mapping(_, fields) => fields.summary.clone(),
            kind => Summary {
                size: self.size(),
                unknown: self.as_unknown().cloned(),
                has_instance: matches!(kind, Kind::Instance(_)),
                ..Summary::default()
            },
        };
        summary.has_secret |= self.is_secret;
        summary.has_input |= self.input.is_some();
        summary
    }

    /// Whether it, or an element at any depth, is marked as an input.
    pub fn has_input(&self) -> bool {
        self.input.is_some()
            || match &self.kind {
                Kind::Sequence(_, items) => items.summary.has_input,
                Kind::Mapping(_, fields) => fields.summary.has_input,
                _ => false,
            }
    }

    pub fn size(&self) -> usize {
        match &self.kind {
            Kind::Sequence(_, items) => items.summary.size,
            Kind::Mapping(_, fields) => fields.summary.size,
            Kind::String(text) | Kind::Partial(text, _) => ELEMENT_SIZE + text.size(),
            Kind::Unknown(unknown) => {
                unknown.members.iter().map(Value::size).fold(ELEMENT_SIZE, usize::saturating_add)
            }
            _ => ELEMENT_SIZE,
        }
    }

    /// Gives it an origin if it has none. A secret gets none, so that no excerpt leads to it.
    pub fn at(mut self, span: Span) -> Self {
        if !self.is_secret {
            self.origin.get_or_insert(span);
        }
        self
    }

    /// Notes its type, if it is a null or an empty collection.
    pub fn declared_as(self, kind: impl FnOnce() -> Type) -> Self {
        let is_hollow = match &self.kind {
            Kind::Sequence(shape, items) => *shape != Shape::Structural && items.is_empty(),
            Kind::Mapping(shape, fields) => *shape != Shape::Structural && fields.is_empty(),
            kind => matches!(kind, Kind::Null),
        };
        Self { declared: is_hollow.then(|| Rc::new(kind())), ..self }
    }

    /// Where to change it: its origin, or the one stretch of a file or heredoc that is all of its text.
    pub fn written_at(&self) -> Option<Span> {
        match &self.kind {
            Kind::String(text) if !self.is_secret => text.sole_mark().or(self.origin),
            _ => self.origin,
        }
    }

    /// Makes it a secret if `is_secret`.
    pub fn secret_if(self, is_secret: bool) -> Self {
        if !is_secret || self.is_secret {
            return self;
        }
        let hide = |value: &Value| value.clone().secret_if(true);
        let kind = match &self.kind {
            Kind::Sequence(shape, items) => {
                Self::sequence(*shape, items.iter().map(hide).collect()).kind
            }
            Kind::Mapping(shape, fields) => {
                Self::mapping(*shape, fields.iter().map(|(k, v)| (k.clone(), hide(v))).collect())
                    .kind
            }
            Kind::Unknown(unknown) if !unknown.members.is_empty() => {
                Value::from(unknown.derived()).kind
            }
            _ => self.kind,
        };
        Self { kind, origin: None, input: None, is_secret, declared: self.declared }
    }

    /// Another value with this one's history.
    pub fn becomes(&self, value: impl Into<Value>) -> Self {
        Self { origin: self.origin, input: self.input, ..value.into() }.secret_if(self.is_secret)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::String(text) => Some(&text.string),
            _ => None,
        }
    }

    pub fn as_unknown(&self) -> Option<&Rc<Unknown>> {
        match &self.kind {
            Kind::Unknown(unknown) | Kind::Partial(_, unknown) => Some(unknown),
            _ => None,
        }
    }

    pub fn as_items(&self) -> Option<&[Value]> {
        match &self.kind {
            Kind::Sequence(_, items) => Some(items),
            _ => None,
        }
    }

    pub fn as_fields(&self) -> Option<&Fields> {
        match &self.kind {
            Kind::Mapping(_, fields) => Some(fields),
            _ => None,
        }
    }

    /// The string that a known string, number or bool converts to.
    pub fn to_text(&self) -> Option<String> {
        match &self.kind {
            Kind::String(text) => Some(text.string.clone()),
            Kind::Number(number) => Some(number.to_string()),
            Kind::Bool(value) => Some(value.to_string()),
            _ => None,
        }
    }

    /// What it will be after apply, as far as we know.
    pub fn settled(&self) -> &Value {
        self.as_unknown().and_then(|unknown| unknown.settles_to.as_ref()).unwrap_or(self)
    }

    /// Such as "a list", for messages.
    pub fn type_name(&self) -> &'static str {
        match &self.kind {
            Kind::Null => "null",
            Kind::Bool(_) => "a bool",
            Kind::Number(_) => "a number",
            Kind::String(_) | Kind::Partial(..) => "a string",
            Kind::Sequence(Shape::Set, _) => "a set",
            Kind::Sequence(..) => "a list",
            Kind::Mapping(Shape::Uniform, _) => "a map",
            Kind::Mapping(..) | Kind::Instance(_) => "an object",
            Kind::Unknown(_) => "an unknown value",
        }
    }

    /// The value as a message may show it.
    pub fn describe(&self) -> String {
        match &self.kind {
            _ if self.is_secret => "a sensitive value".into(),
            Kind::String(text) => words::quote(&words::clip(&text.string)),
            _ => self.to_text().unwrap_or_else(|| self.type_name().into()),
        }
    }
}
