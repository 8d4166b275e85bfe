//! Functions on maps and objects.

use std::collections::BTreeMap;

use super::{Arguments, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::value::Fields;
use crate::eval::{Failure, Kind, Shape, Type, Value, types};

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Element, Structure};
    match name {
        "keys" => function(Structure, 1..=1, |a| project(a, |(key, _)| key.as_str().into())),
        "values" => function(Structure, 1..=1, |a| project(a, |(_, value)| value.clone())),
        "lookup" => function(Element, 2..=3, lookup),
        "merge" => function(Structure, 0..=MANY, merge),
        "zipmap" => function(Structure, 2..=2, zipmap),
        "transpose" => function(All, 1..=1, transpose),
        "matchkeys" => function(All, 3..=3, matchkeys),
        _ => None,
    }
}

fn project(arguments: &Arguments, pick: fn((&String, &Value)) -> Value) -> Returned {
    match arguments.opened(0)? {
        Value { kind: Kind::Mapping(shape, fields), .. } => {
            Ok(Value::sequence(shape, fields.iter().map(pick).collect()))
        }
        other => Err(Stop::expected("a map", &other)),
    }
}

fn lookup(arguments: &Arguments) -> Returned {
    let (map, key, default) = (&arguments[0], &arguments[1], arguments.values.get(2));
    if !matches!(map.kind, Kind::Mapping(..) | Kind::Instance(_)) {
        return Err(Stop::expected("a map", map));
    }
    let found = Failure::recover(arguments.evaluator.index(map, key, arguments.span))?;
    if key.as_unknown().is_none() {
        key.string()?;
    }
    // A map's default takes the type of its elements, even where it is not needed.
    let default = match (default, element_type(map)) {
        (Some(default), Some(element)) => Some(default.convert(&element)?),
        (default, _) => default.cloned(),
    };
    Ok(found.or_else(|failure| default.ok_or(failure))?)
}

/// `None` for an object, and for a map whose first element does not show the type.
fn element_type(map: &Value) -> Option<Type> {
    let Kind::Mapping(Shape::Uniform, fields) = &map.kind else { return None };
    match fields.values().next() {
        Some(first) => types::unify(&[first]).filter(|_| map.summary().unknown.is_none()),
        None => map.declared.as_deref()?.element().cloned(),
    }
}

/// The result is a map only if the arguments are maps of one type.
fn merge(arguments: &Arguments) -> Returned {
    let (mut merged, mut elements) = (Fields::new(), Vec::new());
    for index in (0..arguments.values.len()).filter(|&index| !arguments[index].is_null()) {
        let map = arguments.opened(index)?;
        arguments.charge(map.fields()?.len())?;
        merged.extend(map.fields()?.iter().map(|(key, value)| (key.clone(), value.clone())));
        elements.extend(element_type(&map));
    }
    let is_map = |map: &Value| {
        matches!(map.kind, Kind::Mapping(Shape::Uniform, _))
            || matches!(map.declared.as_deref(), Some(Type::Map(_)))
    };
    let are_maps = !arguments.values.is_empty()
        && arguments.values.iter().all(is_map)
        && elements.iter().all(|element| *element == elements[0]);
    Ok(Value::mapping(if are_maps { Shape::Uniform } else { Shape::Structural }, merged))
}

fn zipmap(arguments: &Arguments) -> Returned {
    let (keys, (shape, values)) = (arguments[0].items()?, arguments[1].ordered()?);
    if keys.len() != values.len() {
        return Err(format!("there are {} keys and {} values", keys.len(), values.len()).into());
    }
    let pairs = keys.iter().zip(values).map(|(key, value)| Ok((key.string()?, value.clone())));
    Ok(Value::mapping(shape, pairs.collect::<Returned<_>>()?)
        .secret_if(arguments[0].summary().has_secret))
}

fn transpose(arguments: &Arguments) -> Returned {
    let (mut transposed, mut size) = (BTreeMap::<String, Vec<Value>>::new(), 0_usize);
    for (key, list) in arguments[0].fields()? {
        let key = Value::from(key.as_str());
        size = size.saturating_add(key.size().saturating_mul(list.items()?.len()));
        arguments.reserve(size)?;
        for item in list.items()? {
            transposed.entry(item.string()?).or_default().push(key.clone());
        }
    }
    Ok(Value::mapping(
        Shape::Uniform,
        transposed.into_iter().map(|(key, list)| (key, Value::list(list))).collect(),
    ))
}

fn matchkeys(arguments: &Arguments) -> Returned {
    let (values, keys) = (arguments[0].uniform(Type::Any)?, arguments[1].items()?);
    if values.len() != keys.len() {
        return Err("there must be as many keys as values".into());
    }
    let mut all = Value::tuple([keys, arguments[2].items()?].concat()).uniform(Type::Any)?;
    let (keys, wanted) = all.split_at_mut(keys.len());
    wanted.sort_by(Value::order);
    let matching = values
        .into_iter()
        .zip(keys)
        .filter(|(_, key)| wanted.binary_search_by(|one| one.order(key)).is_ok());
    Ok(Value::list(matching.map(|(value, _)| value).collect()))
}
