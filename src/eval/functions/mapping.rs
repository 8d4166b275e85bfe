//! Functions on maps and objects.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::gives::{LIKE_FIRST, LIST_OF_FIRST, UNKNOWN};
use super::{Arguments, Effort, Estimate, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::value::Fields;
use crate::eval::{Failure, Kind, Shape, Type, Value};

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    let copying =
        |arity, gives, run| function(Structure, arity, gives, run).with_effort(Effort::Copy);

    Some(match name {
        "keys" => copying(1..=1, key_list, keys),
        "values" => copying(1..=1, LIKE_FIRST, |a| project(a, |(_, value)| value.clone())),
        "merge" => function(Structure, 0..=MANY, merged, merge),
        "zipmap" => copying(2..=2, UNKNOWN, zipmap),
        "lookup" => function(Structure, 2..=3, UNKNOWN, lookup).with_effort(Effort::Pick),
        "transpose" => function(All, 1..=1, |_| Type::map(Type::list(Type::String)), transpose)
            .with_estimate(transposed),
        "matchkeys" => function(All, 3..=3, LIST_OF_FIRST, matchkeys),
        _ => return None,
    })
}

fn key_list(values: &[Value]) -> Type {
    match values[0].type_of() {
        Type::Map(_) => Type::list(Type::String),
        _ => Type::Unknown,
    }
}

fn keys(arguments: &Arguments) -> Returned {
    // Terraform takes the keys of an object from its type.
    if let Some(unknown) = arguments[0].as_unknown()
        && matches!(unknown.kind, Type::Object(_) | Type::Unknown)
    {
        return Err(Stop::Unknown(unknown.inconclusive()));
    }
    project(arguments, |(key, _)| key.as_str().into())
}

fn project(arguments: &Arguments, pick: fn((&String, &Value)) -> Value) -> Returned {
    let map = arguments.opened(0)?;
    let items = map.fields()?.iter().map(pick).collect();
    let is_map = matches!(map.kind, Kind::Mapping(Shape::Uniform, _));
    Ok(if is_map { Value::list(items) } else { Value::tuple(items) })
}

fn lookup(arguments: &Arguments) -> Returned {
    let Arguments { evaluator, span, .. } = *arguments;
    let map = &arguments[0];
    if !map.is_instance() {
        map.fields()?;
    }
    let key = arguments[1].string()?;

    // A map's default takes the type of its elements, even where it is not needed.
    let default = match (arguments.values.get(2), element_type(arguments, map)?) {
        (Some(default), Some(element)) => Some(evaluator.conform(default, &element, span)??),
        (default, _) => default.cloned(),
    };
    let is_missing = map.as_fields().is_some_and(|fields| !fields.contains_key(&*key));
    match default {
        Some(default) if is_missing => Ok(default),
        default => {
            let found = Failure::recover(evaluator.index(map, &arguments[1], span))?;
            Ok(found.or_else(|failure| default.ok_or(failure))?)
        }
    }
}

/// `None` for an object.
fn element_type(arguments: &Arguments, map: &Value) -> Returned<Option<Type>> {
    let Kind::Mapping(Shape::Uniform, fields) = &map.kind else { return Ok(None) };
    let Some(first) = fields.values().next() else { return Ok(map.type_of().element().cloned()) };
    arguments.evaluator.pay(Effort::Copy, &[first], arguments.span)?;
    Ok(Some(first.type_of()))
}

/// Maps of one type make a map. Anything else makes an object, whose attributes we do not follow.
fn merged(maps: &[Value]) -> Type {
    let mut types = maps.iter().map(Value::type_of);
    match types.next() {
        Some(first @ Type::Map(_)) if types.all(|other| other == first) => first,
        _ => Type::Unknown,
    }
}

fn merge(arguments: &Arguments) -> Returned {
    for null in arguments.values.iter().filter(|map| map.is_null()) {
        null.convert(&Type::map(Type::Any))?;
    }

    let mut fields = Fields::new();
    for index in (0..arguments.values.len()).filter(|&index| !arguments[index].is_null()) {
        let map = arguments.opened(index)?;
        fields.extend(map.fields()?.iter().map(|(key, value)| (key.clone(), value.clone())));
    }

    if matches!(merged(arguments.values), Type::Map(_)) {
        return Ok(Value::mapping(Shape::Uniform, fields));
    }
    // Where we do not know an argument's type, the result may be a map after all.
    let may_be_map = |map: &Value| matches!(map.type_of(), Type::Map(_) | Type::Unknown);
    let is_in_doubt = arguments.values.iter().all(may_be_map)
        && arguments.values.iter().any(|map| map.type_of().has(|kind| *kind == Type::Unknown));
    let declared = if is_in_doubt { Some(Rc::new(Type::Unknown)) } else { None };
    Ok(Value { declared, ..Value::object(fields) })
}

fn zipmap(arguments: &Arguments) -> Returned {
    let keys = arguments[0].items()?;
    let (shape, values) = arguments[1].ordered()?;
    if keys.len() != values.len() {
        let message = format!("there are {} keys and {} values", keys.len(), values.len());
        return Err(Stop::invalid(message));
    }

    let pair = |(key, value): (&Value, &Value)| Ok((key.string()?.into_owned(), value.clone()));
    let fields = keys.iter().zip(values).map(pair).collect::<Returned<_>>()?;
    Ok(Value::mapping(shape, fields).secret_if(arguments[0].summary().has_secret))
}

/// Each key stands once for each element of its list.
fn transposed(values: &[Value]) -> Estimate {
    let mut estimate = Estimate::default();
    for (key, list) in values[0].as_fields().into_iter().flatten() {
        let copies = list.as_items().map_or(0, <[_]>::len);
        estimate.size = estimate.size.saturating_add(copies.saturating_mul(key.len()));
    }
    estimate
}

fn transpose(arguments: &Arguments) -> Returned {
    let mut transposed = BTreeMap::<String, Vec<Value>>::new();
    for (key, list) in arguments[0].fields()? {
        let key = Value::from(key.as_str());
        for item in list.items()? {
            transposed.entry(item.string()?.into_owned()).or_default().push(key.clone());
        }
    }

    let fields = transposed.into_iter().map(|(key, list)| (key, Value::list(list)));
    Ok(Value::mapping(Shape::Uniform, fields.collect()))
}

fn matchkeys(arguments: &Arguments) -> Returned {
    let values = arguments[0].uniform(Type::Any)?;
    let keys = arguments[1].items()?;
    if values.len() != keys.len() {
        return Err(Stop::invalid("there must be as many keys as values"));
    }

    let mut all = Value::tuple([keys, arguments[2].items()?].concat()).uniform(Type::Any)?;
    let (keys, wanted) = all.split_at_mut(keys.len());
    wanted.sort_by(Value::order);

    let is_wanted = |key: &Value| wanted.binary_search_by(|one| one.order(key)).is_ok();
    let matching = values.into_iter().zip(keys).filter(|(_, key)| is_wanted(key));
    Ok(Value::list(matching.map(|(value, _)| value).collect()))
}
