//! Terraform's conversions.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/type-constraints#conversion-of-complex-types>

use std::collections::BTreeMap;
use std::rc::Rc;

use super::budget::Effort;
use super::types::{Attribute, common_type, unify};
use super::value::{Fields, Insight};
use super::{Evaluator, Kind, Number, Outcome, Shape, Type, Unknown, Value};
use crate::limits;
use crate::source::Span;

/// Why a value cannot have a type.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("expected {expected}, found {found}")]
    Kind { expected: String, found: String },
    #[error("the attribute `{0}` is missing")]
    Attribute(String),
    #[error("all elements must have the same type")]
    Elements,
}

type Converted<T = Value> = Result<T, Mismatch>;

impl Value {
    /// The value as a type wants it.
    pub fn convert(&self, wanted: &Type) -> Converted {
        self.convert_beside(wanted, self)
    }

    /// Converts to a type that `other` had a say in. Its unknown explains what the type leaves
    /// open.
    pub(super) fn convert_beside(&self, wanted: &Type, other: &Value) -> Converted {
        Converter { doubt: other.summary().unknown }.convert(self, wanted)
    }
}

impl Evaluator<'_> {
    /// Converts a value to a type that the template declares. Whole modules and resources convert
    /// too.
    pub(super) fn conform(&self, value: &Value, wanted: &Type, span: Span) -> Outcome<Converted> {
        if *wanted == Type::Any {
            return Ok(Ok(value.clone()));
        }

        let value = self.open_for(value, wanted, span)?;
        self.pay(Effort::Scan, &[&value], span)?;
        // Each object that is given may get every optional attribute of the type.
        let attributes = wanted.parts(limits::STEPS);
        self.charge(value.summary().parts.saturating_mul(attributes / 4), span)?;
        Ok(value.convert(wanted))
    }
}

/// Terraform converts a null by its type, so that `try(tolist(var.object), [])` is `[]`.
fn never_converts(given: &Type, wanted: &Type) -> bool {
    let shape = |kind: &Type| (kind.is_sequence(), kind.is_mapping());
    matches!((given, wanted), (Type::Number, Type::Bool) | (Type::Bool, Type::Number))
        || (!given.is_open() && !wanted.is_open() && shape(given) != shape(wanted))
}

struct Converter {
    /// The unknown whose type is to blame wherever `Type::Unknown` is wanted.
    doubt: Option<Rc<Unknown>>,
}

impl Converter {
    fn convert(&self, value: &Value, wanted: &Type) -> Converted {
        let converted = match (&value.kind, wanted) {
            (_, Type::Any)
            | (Kind::String(_) | Kind::Partial(..), Type::String | Type::Unknown)
            | (Kind::Instance(_), Type::Unknown)
            | (Kind::Number(_), Type::Number)
            | (Kind::Bool(_), Type::Bool) => return Ok(value.clone()),
            (Kind::Null, _) if never_converts(&value.type_of(), wanted) => {
                let found = format!("a null that is declared as {}", value.type_of().name());
                return Err(Mismatch::Kind { expected: wanted.name(), found });
            }
            (Kind::Null, _) => Value::null().declared_as(|| filled(wanted, &value.type_of())),
            (Kind::Unknown(unknown), _) => self.unknown(unknown, wanted)?,
            (_, Type::Unknown) => self.to_unknown_type(value)?,
            (Kind::Number(_) | Kind::Bool(_), Type::String) => {
                value.to_text().unwrap_or_default().into()
            }
            (Kind::Partial(_, unknown), Type::Number | Type::Bool) => {
                unknown.opaque().of_type(wanted.clone()).into()
            }
            (Kind::String(text), Type::Number) if Number::is_numeric(&text.string) => {
                Number::or_unknown(Number::parse(&text.string))
            }
            (Kind::String(text), Type::Bool) => match text.string.as_str() {
                "true" | "1" => true.into(),
                "false" | "0" => false.into(),
                _ => return Err(mismatch(value, wanted)),
            },
            (Kind::Sequence(_, items), Type::List(element)) => {
                declared(Value::list(self.uniform(items.iter(), element)?), value, wanted)
            }
            (Kind::Sequence(_, items), Type::Set(element)) => {
                declared(Value::set(self.uniform(items.iter(), element)?), value, wanted)
            }
            (Kind::Sequence(_, items), Type::Tuple(elements)) if items.len() == elements.len() => {
                let pairs = items.iter().zip(elements.iter());
                let items = pairs.map(|(item, element)| self.convert(item, element));
                Value::tuple(items.collect::<Converted<_>>()?)
            }
            (Kind::Mapping(_, fields), Type::Map(element)) => {
                let fields = fields.keys().cloned().zip(self.uniform(fields.values(), element)?);
                declared(Value::mapping(Shape::Uniform, fields.collect()), value, wanted)
            }
            (Kind::Mapping(_, fields), Type::Object(attributes)) => {
                self.object(fields, attributes)?
            }
            (Kind::Instance(_), Type::Object(_) | Type::Map(_)) => {
                let unknown = Unknown::because("a whole resource or module is converted here");
                unknown.of_type(filled(wanted, &Type::Unknown)).into()
            }
            _ => return Err(mismatch(value, wanted)),
        };
        Ok(value.becomes(converted))
    }

    fn object(&self, fields: &Fields, attributes: &BTreeMap<String, Attribute>) -> Converted {
        let mut object = Fields::new();
        for (name, attribute) in attributes {
            let field = match (fields.get(name), &attribute.default) {
                (Some(field), Some(default)) if field.is_null() => default.clone(),
                (Some(field), _) => self.convert(field, &attribute.kind)?,
                (None, Some(default)) => default.clone(),
                (None, None) => return Err(Mismatch::Attribute(name.clone())),
            };
            object.insert(name.clone(), field);
        }
        Ok(Value::object(object))
    }

    /// The elements of a list, set or map, which must come out with one type.
    fn uniform<'a>(
        &self,
        items: impl Iterator<Item = &'a Value>,
        element: &Type,
    ) -> Converted<Vec<Value>> {
        let items: Vec<_> =
            items.map(|item| self.convert(item, element)).collect::<Converted<_>>()?;
        if items.len() < 2 || !element.has(|kind| *kind == Type::Any) {
            return Ok(items);
        }

        let common = common_type(&items).ok_or(Mismatch::Elements)?;
        items.iter().map(|item| self.convert(item, &common)).collect()
    }

    /// Converts a known value to a type that we do not know, keeping what no conversion changes.
    fn to_unknown_type(&self, value: &Value) -> Converted {
        let each = |item: &Value| self.convert(item, &Type::Unknown);
        let unconverted = match &value.kind {
            Kind::Sequence(Shape::Uniform, _) => {
                return self.convert(value, &Type::list(Type::Unknown));
            }
            Kind::Mapping(Shape::Uniform, _) => {
                return self.convert(value, &Type::map(Type::Unknown));
            }
            // An object and a map differ in nothing but their type.
            Kind::Mapping(_, fields) => {
                let fields = fields.iter().map(|(name, field)| Ok((name.clone(), each(field)?)));
                let object = Value::object(fields.collect::<Converted<_>>()?);
                return Ok(Value { declared: Some(Rc::new(Type::Unknown)), ..object });
            }
            Kind::Sequence(_, items) => {
                value.becomes(Value::tuple(items.iter().map(each).collect::<Converted<_>>()?))
            }
            _ => value.clone(),
        };

        let unknown = match &self.doubt {
            Some(doubt) => doubt.inconclusive(),
            None => Unknown::because("the type of a value is not known"),
        };
        Ok(unknown.converted_from(unconverted).into())
    }

    fn unknown(&self, unknown: &Rc<Unknown>, wanted: &Type) -> Converted {
        if let Some(unconverted) = unknown.unconverted.as_deref()
            && settles_type(unconverted, wanted)
        {
            return self.convert(unconverted, wanted);
        }

        let had = &unknown.kind;
        if !may_convert(had, wanted) {
            return Err(Mismatch::Kind { expected: wanted.name(), found: had.name() });
        }
        let kind = filled(wanted, had);
        if kind == *had {
            return Ok(Kind::Unknown(unknown.clone()).into());
        }

        let mut converted = Unknown::clone(unknown).of_type(kind);
        converted.unconverted = None;
        converted.is_original &= had.is_open();
        converted.settles_to =
            converted.settles_to.and_then(|settled| self.convert(&settled, wanted).ok());
        // The type of a tuple or an object tells Terraform how many elements the result has.
        if matches!(had, Type::Tuple(_) | Type::Object(_) | Type::Unknown) && !wanted.is_primitive()
        {
            converted.insight = Insight::Elements;
        }
        Ok(converted.into())
    }
}

fn mismatch(value: &Value, wanted: &Type) -> Mismatch {
    Mismatch::Kind { expected: wanted.name(), found: value.describe() }
}

/// Whether some value of one type converts to the other.
fn may_convert(had: &Type, wanted: &Type) -> bool {
    match (had, wanted) {
        _ if had.is_open() || wanted.is_open() => true,
        (Type::Number, Type::Bool) | (Type::Bool, Type::Number) => false,
        _ => had.is_sequence() == wanted.is_sequence() && had.is_mapping() == wanted.is_mapping(),
    }
}

/// Whether converting to `wanted` gives one result, whatever type the value was converted to
/// before.
fn settles_type(value: &Value, wanted: &Type) -> bool {
    match (&value.kind, wanted) {
        (Kind::Sequence(..), Type::Set(_)) => true,
        (Kind::Sequence(..), Type::List(_)) => value.is_ordered_as_a_set(),
        (Kind::Number(_), Type::Number | Type::String) => true,
        (Kind::Bool(_), Type::Bool | Type::String) => true,
        (Kind::String(_), _) => wanted.is_primitive(),
        _ => false,
    }
}

/// Notes the type that a conversion gives an empty collection.
fn declared(converted: Value, original: &Value, wanted: &Type) -> Value {
    converted.declared_as(|| filled(wanted, &original.type_of()))
}

/// The type that a constraint gives a value of type `had`: each `any` in it keeps what was there.
fn filled(wanted: &Type, had: &Type) -> Type {
    let element = |wanted: &Type| {
        if had.is_open() {
            return filled(wanted, had);
        }
        let had = unify(&had.children().collect::<Vec<_>>());
        filled(wanted, &had.unwrap_or(Type::Unknown))
    };

    match wanted {
        Type::Any => had.clone(),
        Type::Unknown if *had == Type::String => Type::String,
        _ if !wanted.has(|kind| *kind == Type::Any) => wanted.clone(),
        Type::List(wanted) => Type::list(element(wanted)),
        Type::Set(wanted) => Type::set(element(wanted)),
        Type::Map(wanted) => Type::map(element(wanted)),
        _ if *had == Type::Any => wanted.clone(),
        _ => Type::Unknown,
    }
}
