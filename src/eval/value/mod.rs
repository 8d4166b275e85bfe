//! Values, which remember where they were written and may be known only in part.

mod float;
mod number;
mod order;
mod summary;
mod text;
mod unknown;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use number::Number;
pub use summary::{Collection, Summary};
pub use text::{Mark, Text, weight_of_text};
pub use unknown::{Cause, Insight, Unknown};

use super::types::common_type;
use super::{InputId, Instance, Type};
use crate::diagnostic::words;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    /// The expression that made it.
    pub origin: Option<Span>,
    /// The input that it is, or the provider's own mark for what was computed from one.
    pub input: Option<InputId>,
    /// It comes from a sensitive variable, and must never be printed.
    pub is_secret: bool,
    /// Its type where no element shows it: for a null, an empty collection, or an object that may
    /// be a map.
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

    pub fn set(mut items: Vec<Value>) -> Self {
        let summary = Summary::of(&items);
        let unknown = match summary.unknown {
            // An element that is not wholly known may turn out to equal another.
            Some(unknown) => Unknown { insight: Insight::Elements, ..unknown.opaque() },
            None if summary.has_instance => {
                Unknown::because("a set of resources has no known order")
            }
            None => {
                order::arrange(&mut items);
                return Kind::Sequence(Shape::Set, Collection::of_items(items)).into();
            }
        };

        let element = common_type(&items).unwrap_or(Type::Unknown);
        unknown.of_type(Type::set(element)).with_members(&items).into()
    }

    pub fn sequence(shape: Shape, items: Vec<Value>) -> Self {
        if shape == Shape::Set {
            return Self::set(items);
        }
        Kind::Sequence(shape, Collection::of_items(items)).into()
    }

    pub fn mapping(shape: Shape, fields: Fields) -> Self {
        Kind::Mapping(shape, Collection::of_fields(fields)).into()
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
        let shows_no_type = match &self.kind {
            Kind::Sequence(shape, items) => *shape != Shape::Structural && items.is_empty(),
            Kind::Mapping(shape, fields) => *shape != Shape::Structural && fields.is_empty(),
            kind => matches!(kind, Kind::Null),
        };
        if !shows_no_type {
            return self;
        }
        Self { declared: Some(Rc::new(kind().bounded())), ..self }
    }

    /// Where to change it: its origin, or the one stretch of a file or heredoc that is all of its
    /// text.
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
                Kind::Sequence(*shape, Collection::of_items(items.iter().map(hide).collect()))
            }
            Kind::Mapping(shape, fields) => {
                let fields = fields.iter().map(|(name, field)| (name.clone(), hide(field)));
                Kind::Mapping(*shape, Collection::of_fields(fields.collect()))
            }
            Kind::Unknown(unknown) => Kind::Unknown(Rc::new(unknown.concealed())),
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

    /// Whether it is text, known or not.
    pub fn is_string(&self) -> bool {
        match &self.kind {
            Kind::Unknown(unknown) => unknown.kind == Type::String,
            kind => matches!(kind, Kind::String(_) | Kind::Partial(..)),
        }
    }

    pub fn is_instance(&self) -> bool {
        matches!(self.kind, Kind::Instance(_))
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

    /// The value for a use that needs only its text, or its elements in order. An unknown of which
    /// only the type is in doubt is then known.
    pub(super) fn of_any_type(&self) -> &Value {
        match self.as_unknown().and_then(|unknown| unknown.unconverted.as_deref()) {
            Some(value) if value.as_items().is_none() || value.is_ordered_as_a_set() => value,
            _ => self,
        }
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
            Kind::Unknown(unknown) => match unknown.kind {
                Type::String => "a string",
                Type::Number => "a number",
                Type::Bool => "a bool",
                Type::List(_) | Type::Tuple(_) => "a list",
                Type::Set(_) => "a set",
                Type::Map(_) => "a map",
                Type::Object(_) => "an object",
                Type::Any | Type::Unknown => "an unknown value",
            },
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
