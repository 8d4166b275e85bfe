//! Types: those that constraints name, and those that values have.

mod constraint;
mod unify;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use unify::{common_type, unify};

use super::{Kind, Shape, Value};
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// As a constraint, it allows everything. A value has it if Terraform knows no type for it, as
    /// for `null`.
    Any,
    /// Terraform knows the type and we do not, as for the attributes of another provider.
    Unknown,
    String,
    Number,
    Bool,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    Object(Rc<BTreeMap<String, Attribute>>),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub kind: Type,
    /// Present, if only as null, when the attribute is optional. It already has the attribute's
    /// type.
    pub default: Option<Value>,
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(Rc::new(element))
    }

    pub fn set(element: Type) -> Self {
        Self::Set(Rc::new(element))
    }

    pub fn map(element: Type) -> Self {
        Self::Map(Rc::new(element))
    }

    /// An object whose attributes are all required.
    pub fn object(attributes: impl IntoIterator<Item = (String, Type)>) -> Self {
        let required = |(name, kind)| (name, Attribute { kind, default: None });
        Self::Object(Rc::new(attributes.into_iter().map(required).collect()))
    }

    /// Such as "a list", for messages.
    pub fn name(&self) -> String {
        match self {
            Self::Any | Self::Unknown => "any value".into(),
            Self::String => "a string".into(),
            Self::Number => "a number".into(),
            Self::Bool => "true or false".into(),
            Self::List(_) => "a list".into(),
            Self::Set(_) => "a set".into(),
            Self::Map(_) => "a map".into(),
            Self::Tuple(elements) => format!("a list of {}", elements.len()),
            Self::Object(_) => "an object".into(),
        }
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    pub(super) fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    pub(super) fn is_mapping(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    /// Whether it says nothing of a value.
    pub(super) fn is_open(&self) -> bool {
        matches!(self, Self::Any | Self::Unknown)
    }

    /// The type of a list's, set's or map's elements.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The types directly inside it.
    pub(super) fn children(&self) -> impl Iterator<Item = &Type> {
        let (elements, attributes) = match self {
            Self::Tuple(elements) => (&elements[..], None),
            Self::Object(attributes) => (&[][..], Some(attributes.values())),
            _ => (self.element().map_or(&[][..], std::slice::from_ref), None),
        };
        elements.iter().chain(attributes.into_iter().flatten().map(|attribute| &attribute.kind))
    }

    /// Whether `test` holds for it or for a type at any depth inside it.
    pub(super) fn has(&self, test: fn(&Type) -> bool) -> bool {
        test(self) || self.children().any(|child| child.has(test))
    }

    /// The number of types that it is made of. Counting stops soon after `most`.
    pub(super) fn parts(&self, most: usize) -> usize {
        let mut parts = 1;
        if let Self::Object(attributes) = self {
            let names = attributes.keys().take(most);
            parts += names.map(|name| name.len() / limits::ELEMENT_SIZE).sum::<usize>();
        }

        for child in self.children() {
            if parts > most {
                break;
            }
            parts += child.parts(most - parts);
        }
        parts
    }

    /// The type, if it is small enough for a value to carry.
    pub(super) fn bounded(self) -> Self {
        if self.parts(limits::TYPE_PARTS) > limits::TYPE_PARTS { Self::Unknown } else { self }
    }
}

impl Value {
    pub(super) fn type_of(&self) -> Type {
        if let Some(declared) = &self.declared {
            return Type::clone(declared);
        }

        match &self.kind {
            Kind::Null => Type::Any,
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) | Kind::Partial(..) => Type::String,
            Kind::Sequence(Shape::Structural, items) => {
                Type::Tuple(items.iter().map(Value::type_of).collect())
            }
            Kind::Sequence(Shape::Uniform, items) => Type::list(element_type(items.iter())),
            Kind::Sequence(Shape::Set, items) => Type::set(element_type(items.iter())),
            Kind::Mapping(Shape::Structural, fields) => {
                Type::object(fields.iter().map(|(name, field)| (name.clone(), field.type_of())))
            }
            Kind::Mapping(_, fields) => Type::map(element_type(fields.values())),
            Kind::Instance(_) => Type::Unknown,
            Kind::Unknown(unknown) => unknown.kind.clone(),
        }
    }
}

/// An empty collection that declares no type still has one in Terraform.
fn element_type<'a>(elements: impl ExactSizeIterator<Item = &'a Value>) -> Type {
    if elements.len() == 0 {
        return Type::Unknown;
    }
    common_type(elements).unwrap_or(Type::Unknown)
}
