//! Type constraints, and the one type that several values can take.

use std::collections::BTreeMap;

use super::{Evaluator, Kind, Scope, Shape, Value};
use crate::syntax::{Expr, ExprKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Any,
    String,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Tuple(Vec<Type>),
    Object(BTreeMap<String, Attribute>),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub kind: Type,
    /// Present, if only as null, when the attribute is optional.
    pub default: Option<Value>,
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Type {
    pub fn name(&self) -> String {
        match self {
            Self::Any => "any value".into(),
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

    /// The type of a list's, set's or map's elements.
    pub(super) fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// A value of this type that shows all of it.
    fn specimen(&self) -> Value {
        match self {
            Self::Any => Value::null(),
            Self::String => "".into(),
            Self::Number => 0.into(),
            Self::Bool => false.into(),
            Self::List(element) => Value::list(vec![element.specimen()]),
            Self::Set(element) => Value::sequence(Shape::Set, vec![element.specimen()]),
            Self::Map(element) => {
                Value::mapping(Shape::Uniform, [(String::new(), element.specimen())].into())
            }
            Self::Tuple(elements) => Value::tuple(elements.iter().map(Self::specimen).collect()),
            Self::Object(attributes) => Value::object(
                attributes.iter().map(|(name, it)| (name.clone(), it.kind.specimen())).collect(),
            ),
        }
    }

    pub(super) fn has_any(&self) -> bool {
        match self {
            Self::Any => true,
            Self::String | Self::Number | Self::Bool => false,
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_any(),
            Self::Tuple(elements) => elements.iter().any(Self::has_any),
            Self::Object(attributes) => {
                attributes.values().any(|attribute| attribute.kind.has_any())
            }
        }
    }
}

impl Evaluator<'_> {
    /// Reads a type constraint. What is not one constrains nothing.
    pub(super) fn read_type(&self, expr: &Expr) -> Type {
        let call = match &expr.kind {
            ExprKind::Call(call) => call,
            ExprKind::Name(name) | ExprKind::String(name) => {
                return match name.as_str() {
                    "string" => Type::String,
                    "number" => Type::Number,
                    "bool" => Type::Bool,
                    "list" => Type::List(Box::new(Type::Any)),
                    "map" => Type::Map(Box::new(Type::Any)),
                    _ => Type::Any,
                };
            }
            _ => return Type::Any,
        };
        let [argument] = &call.arguments[..] else { return Type::Any };
        match (call.name.as_str(), &argument.kind) {
            ("list", _) => Type::List(Box::new(self.read_type(argument))),
            ("set", _) => Type::Set(Box::new(self.read_type(argument))),
            ("map", _) => Type::Map(Box::new(self.read_type(argument))),
            ("tuple", ExprKind::Tuple(elements)) => {
                Type::Tuple(elements.iter().map(|element| self.read_type(element)).collect())
            }
            ("object", ExprKind::Object(pairs)) => Type::Object(
                pairs
                    .iter()
                    .filter_map(|(name, kind)| {
                        Some((name.as_str()?.into(), self.read_attribute(kind)))
                    })
                    .collect(),
            ),
            _ => Type::Any,
        }
    }

    fn read_attribute(&self, expr: &Expr) -> Attribute {
        match &expr.kind {
            ExprKind::Call(call) if call.name == "optional" && !call.arguments.is_empty() => {
                let default = call
                    .arguments
                    .get(1)
                    .and_then(|default| self.eval(&Scope::CONSTANT, default).ok());
                Attribute {
                    kind: self.read_type(&call.arguments[0]),
                    default: Some(default.unwrap_or_else(Value::null)),
                }
            }
            _ => Attribute { kind: self.read_type(expr), default: None },
        }
    }
}

/// The type to which all the values convert, or `None`. Unknowns, and nulls of no known type, fit any.
pub fn unify(values: &[&Value]) -> Option<Type> {
    let mut declared: Vec<&Type> =
        values.iter().filter_map(|value| value.declared.as_deref()).collect();
    declared.dedup();
    let specimens: Vec<Value> = declared.into_iter().map(Type::specimen).collect();
    let mut typed: Vec<&Value> =
        values.iter().copied().filter(|value| value.declared.is_none()).chain(&specimens).collect();
    let given = typed.len();
    typed.retain(|value| !matches!(value.kind, Kind::Null | Kind::Unknown(_)));
    let all = |test: fn(&Kind) -> bool| typed.iter().all(|value| test(&value.kind));
    let any = |test: fn(&Kind) -> bool| typed.iter().any(|value| test(&value.kind));
    if all(|kind| matches!(kind, Kind::Sequence(..))) && !typed.is_empty() {
        let lists: Vec<&[Value]> = typed.iter().filter_map(|value| value.as_items()).collect();
        if all(|kind| matches!(kind, Kind::Sequence(Shape::Structural, _)))
            && lists.iter().all(|list| list.len() == lists[0].len())
        {
            let column = |index| unify(&lists.iter().map(|list| &list[index]).collect::<Vec<_>>());
            return (0..lists[0].len()).map(column).collect::<Option<_>>().map(Type::Tuple);
        }
        let element = Box::new(unify(&lists.into_iter().flatten().collect::<Vec<_>>())?);
        let is_set = any(|kind| matches!(kind, Kind::Sequence(Shape::Set, _)))
            && !any(|kind| matches!(kind, Kind::Sequence(Shape::Uniform, _)));
        return Some(if is_set { Type::Set(element) } else { Type::List(element) });
    }
    if all(|kind| matches!(kind, Kind::Mapping(..) | Kind::Instance(_))) {
        if typed.is_empty() || any(|kind| matches!(kind, Kind::Instance(_))) {
            return Some(Type::Any);
        }
        let maps: Vec<_> = typed.iter().filter_map(|value| value.as_fields()).collect();
        if all(|kind| matches!(kind, Kind::Mapping(Shape::Structural, _)))
            && maps.iter().all(|map| map.keys().eq(maps[0].keys()))
        {
            let column = |name: &String| {
                let kind = unify(&maps.iter().filter_map(|map| map.get(name)).collect::<Vec<_>>())?;
                Some((name.clone(), Attribute { kind, default: None }))
            };
            return maps[0].keys().map(column).collect::<Option<_>>().map(Type::Object);
        }
        return Some(Type::Map(Box::new(unify(
            &maps.iter().flat_map(|map| map.values()).collect::<Vec<_>>(),
        )?)));
    }
    if any(|kind| matches!(kind, Kind::Sequence(..) | Kind::Mapping(..) | Kind::Instance(_))) {
        None
    } else if any(|kind| matches!(kind, Kind::String(_) | Kind::Partial(..))) {
        Some(Type::String)
    } else if all(|kind| matches!(kind, Kind::Number(_))) {
        Some(Type::Number)
    } else if all(|kind| matches!(kind, Kind::Bool(_))) {
        Some(Type::Bool)
    } else {
        // A number and a bool meet only as strings, which an unknown may be.
        (typed.len() < given).then_some(Type::Any)
    }
}
