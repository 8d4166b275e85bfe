//! Terraform's conversions, and its equality.

use std::rc::Rc;

use super::value::Fields;
use super::{Kind, Number, Shape, Type, Unknown, Value, types};

pub enum Truth {
    Known(bool),
    Unknown(Rc<Unknown>),
}

impl Truth {
    pub fn negated(self) -> Self {
        match self {
            Self::Known(truth) => Self::Known(!truth),
            Self::Unknown(unknown) => match unknown.settles_to.as_ref().map(|value| &value.kind) {
                Some(Kind::Bool(truth)) => settling(unknown.derived(), Some(!truth)),
                _ => settling(unknown.derived(), None),
            },
        }
    }
}

fn settling(unknown: Unknown, truth: Option<bool>) -> Truth {
    Truth::Unknown(Rc::new(Unknown { settles_to: truth.map(Value::from), ..unknown }))
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::Known(truth) => truth.into(),
            Truth::Unknown(unknown) => Kind::Unknown(unknown).into(),
        }
    }
}

impl Value {
    /// The value as a type wants it, or why it cannot be that.
    pub fn convert(&self, wanted: &Type) -> Result<Value, String> {
        to_type(self, wanted)
    }
}

pub fn number_or_unknown(number: Option<Number>) -> Value {
    number.map_or_else(
        || Unknown::because("a number is infinite, or too large to compute with").into(),
        Value::from,
    )
}

pub fn truth(value: &Value) -> Result<Truth, String> {
    match to_type(value, &Type::Bool).map(|value| value.kind) {
        Ok(Kind::Bool(truth)) => Ok(Truth::Known(truth)),
        Ok(Kind::Unknown(unknown)) => Ok(Truth::Unknown(unknown)),
        _ => Err(format!("expected true or false, found {}", value.describe())),
    }
}

pub fn to_type(value: &Value, wanted: &Type) -> Result<Value, String> {
    let mismatch = || format!("expected {}, found {}", wanted.name(), value.describe());
    let converted = match (&value.kind, wanted) {
        (_, Type::Any)
        | (Kind::Unknown(_), _)
        | (Kind::String(_) | Kind::Partial(..), Type::String)
        | (Kind::Number(_), Type::Number)
        | (Kind::Bool(_), Type::Bool) => return Ok(value.clone()),
        (Kind::Null, _) => Value::null(),
        (Kind::Number(_) | Kind::Bool(_), Type::String) => {
            value.to_text().unwrap_or_default().into()
        }
        (Kind::Partial(_, unknown), Type::Number | Type::Bool) => unknown.derived().into(),
        (Kind::String(text), Type::Number) if Number::is_numeric(&text.string) => {
            number_or_unknown(Number::parse(&text.string))
        }
        (Kind::String(text), Type::Bool) => match text.string.as_str() {
            "true" | "1" => true.into(),
            "false" | "0" => false.into(),
            _ => return Err(mismatch()),
        },
        (Kind::Sequence(_, items), Type::List(element)) => {
            Value::list(uniform(items.iter(), element)?)
        }
        (Kind::Sequence(_, items), Type::Set(element)) => {
            Value::sequence(Shape::Set, uniform(items.iter(), element)?)
        }
        (Kind::Sequence(_, items), Type::Tuple(elements)) if items.len() == elements.len() => {
            Value::tuple(
                items
                    .iter()
                    .zip(elements)
                    .map(|(item, element)| to_type(item, element))
                    .collect::<Result<_, _>>()?,
            )
        }
        (Kind::Mapping(_, fields), Type::Map(element)) => Value::mapping(
            Shape::Uniform,
            fields.keys().cloned().zip(uniform(fields.values(), element)?).collect(),
        ),
        (Kind::Mapping(_, fields), Type::Object(attributes)) => {
            let mut object = Fields::new();
            for (name, attribute) in attributes {
                let field = match (fields.get(name), &attribute.default) {
                    (Some(field), Some(default)) if field.is_null() => default,
                    (Some(field), _) | (None, Some(field)) => field,
                    (None, None) => return Err(format!("the attribute `{name}` is missing")),
                };
                object.insert(name.clone(), to_type(field, &attribute.kind)?);
            }
            Value::object(object)
        }
        // Its attributes are evaluated when they are asked for.
        (Kind::Instance(_), Type::Object(_) | Type::Map(_)) => return Ok(value.clone()),
        _ => return Err(mismatch()),
    };
    Ok(value.becomes(declare(converted, value, wanted)))
}

/// Notes the type that a conversion gives a null or an empty collection. `any` keeps the type of the elements.
fn declare(converted: Value, original: &Value, wanted: &Type) -> Value {
    let is_literal = matches!(
        original.kind,
        Kind::Sequence(Shape::Structural, _) | Kind::Mapping(Shape::Structural, _)
    );
    if is_literal || !wanted.has_any() {
        return converted.declared_as(|| wanted.clone());
    }
    let element = original.declared.as_deref().and_then(Type::element).cloned().map(Box::new);
    match (wanted, element) {
        (Type::List(_), Some(element)) => converted.declared_as(|| Type::List(element)),
        (Type::Set(_), Some(element)) => converted.declared_as(|| Type::Set(element)),
        (Type::Map(_), Some(element)) => converted.declared_as(|| Type::Map(element)),
        _ => converted,
    }
}

/// The elements of a list, set or map, which must come out with one type.
fn uniform<'a>(
    items: impl Iterator<Item = &'a Value>,
    element: &Type,
) -> Result<Vec<Value>, String> {
    let items = items.map(|item| to_type(item, element)).collect::<Result<Vec<_>, _>>()?;
    if !element.has_any() {
        return Ok(items);
    }
    let common = types::unify(&items.iter().collect::<Vec<_>>())
        .ok_or("all elements must have the same type")?;
    if matches!(common, Type::Any) {
        return Ok(items);
    }
    Ok(items.iter().map(|item| to_type(item, &common).unwrap_or_else(|_| item.clone())).collect())
}

pub fn equals(a: &Value, b: &Value) -> Truth {
    match (&a.kind, &b.kind) {
        (Kind::Partial(partial, unknown), _) => match &b.kind {
            Kind::String(text) if text.string.starts_with(partial.known_prefix()) => {
                settling(unknown.inconclusive(), None)
            }
            Kind::Partial(..) | Kind::Unknown(_) => settling(unknown.inconclusive(), None),
            _ => Truth::Known(false),
        },
        (_, Kind::Partial(..)) => equals(b, a),
        (Kind::Unknown(x), Kind::Unknown(y)) => {
            let settles = (x.is_id() && y.is_id()).then(|| x.is_same_as(y));
            settling(if x.is_after_apply { y.derived() } else { x.derived() }, settles)
        }
        // Terraform knows more of a computed unknown than we do: that it is not null, say.
        (Kind::Unknown(unknown), Kind::String(_)) if unknown.is_original => {
            settling(unknown.derived(), unknown.is_id().then_some(false))
        }
        (Kind::Unknown(unknown), _) => {
            settling(unknown.inconclusive(), unknown.is_id().then_some(false))
        }
        (_, Kind::Unknown(_)) => equals(b, a),
        (Kind::Instance(_), Kind::Instance(_) | Kind::Mapping(..))
        | (Kind::Mapping(..), Kind::Instance(_)) => {
            settling(Unknown::because("whole resources and modules are not compared"), None)
        }
        (Kind::Null, Kind::Null) => Truth::Known(true),
        (Kind::Bool(x), Kind::Bool(y)) => Truth::Known(x == y),
        (Kind::Number(x), Kind::Number(y)) => Truth::Known(x == y),
        (Kind::String(x), Kind::String(y)) => Truth::Known(x.string == y.string),
        (Kind::Sequence(s, x), Kind::Sequence(t, y))
            if s == t && *s != Shape::Structural && x.len() + y.len() == 0 =>
        {
            same_type(a, b)
        }
        (Kind::Mapping(Shape::Uniform, x), Kind::Mapping(Shape::Uniform, y))
            if x.len() + y.len() == 0 =>
        {
            same_type(a, b)
        }
        (Kind::Sequence(s, x), Kind::Sequence(t, y)) if s == t && x.len() == y.len() => {
            all_equal(x.iter().zip(y.iter()))
        }
        (Kind::Mapping(s, x), Kind::Mapping(t, y)) if s == t && x.keys().eq(y.keys()) => {
            all_equal(x.values().zip(y.values()))
        }
        _ => Truth::Known(false),
    }
}

/// Empty collections, and nulls inside collections, are equal only if their types are.
fn same_type(a: &Value, b: &Value) -> Truth {
    match (&a.declared, &b.declared) {
        (Some(a), Some(b)) => Truth::Known(a == b),
        (None, None) if a.is_null() => Truth::Known(true),
        _ => settling(
            Unknown::because("the type of a null or of an empty collection is not known"),
            None,
        ),
    }
}

fn all_equal<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Truth {
    let mut all = Truth::Known(true);
    for (a, b) in pairs {
        match if a.is_null() && b.is_null() { same_type(a, b) } else { equals(a, b) } {
            Truth::Known(true) => {}
            Truth::Known(false) => return Truth::Known(false),
            Truth::Unknown(unknown) => all = settling(unknown.inconclusive(), None),
        }
    }
    all
}
