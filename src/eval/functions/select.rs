//! Functions that choose among their arguments, measure one, or convert one.

use unicode_segmentation::UnicodeSegmentation;

use super::gives::{BOOL, NUMBER, STRING, UNKNOWN};
use super::{Arguments, Effort, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::types::common_type;
use crate::eval::value::Insight;
use crate::eval::{Kind, Type, Unknown, Value};

pub(super) fn find(name: &str) -> Option<Function> {
    let picking =
        |arity, gives, run| function(Needs::Structure, arity, gives, run).with_effort(Effort::Pick);
    let converting = |run| function(Needs::Structure, 1..=1, UNKNOWN, run);

    Some(match name {
        "length" => picking(1..=1, NUMBER, length),
        "element" => picking(2..=2, UNKNOWN, |a| element(a, &a[0])),
        "one" => picking(1..=1, UNKNOWN, |a| one(a, &a[0])),
        "coalescelist" => picking(1..=MANY, UNKNOWN, coalescelist),
        "coalesce" => function(Needs::Structure, 1..=MANY, UNKNOWN, coalesce),
        "sensitive" | "nonsensitive" => picking(1..=1, UNKNOWN, |a| Ok(a[0].clone())),
        "tostring" => picking(1..=1, STRING, |a| Ok(a[0].convert(&Type::String)?)),
        "tonumber" => picking(1..=1, NUMBER, |a| Ok(a[0].convert(&Type::Number)?)),
        "tobool" => picking(1..=1, BOOL, |a| Ok(a[0].convert(&Type::Bool)?)),
        "tolist" => converting(|a| to_collection(&a[0], Type::list)),
        "toset" => converting(|a| to_collection(&a[0], Type::set)),
        "tomap" => converting(|a| to_collection(&a.opened(0)?, Type::map)),
        _ => return None,
    })
}

fn to_collection(value: &Value, collection_of: fn(Type) -> Type) -> Returned {
    let converted = value.convert(&collection_of(Type::Any))?;
    let (Some(given), Some(result)) = (value.as_unknown(), converted.as_unknown()) else {
        return Ok(converted);
    };
    if given.insight == Insight::Elements {
        return Ok(converted);
    }

    // Like most functions, these do not start on an argument that is not known at all. So
    // Terraform learns neither the length nor the type of the elements from a tuple or an object.
    let mut result = Unknown { insight: Insight::Nothing, ..Unknown::clone(result) };
    if given.is_after_apply && given.kind.element().is_none() {
        result = result.of_type(collection_of(Type::Unknown));
    }
    Ok(converted.becomes(result))
}

fn length(arguments: &Arguments) -> Returned {
    let value = arguments.opened(0)?;
    let value = if value.of_any_type().as_items().is_some() { value.of_any_type() } else { &value };
    match &value.kind {
        Kind::String(text) => Ok(text.string.graphemes(true).count().into()),
        Kind::Sequence(_, items) => Ok(items.len().into()),
        Kind::Mapping(_, fields) => Ok(fields.len().into()),
        Kind::Unknown(unknown) | Kind::Partial(_, unknown)
            if !matches!(unknown.kind, Type::Number | Type::Bool) =>
        {
            Err(Stop::Unknown(unknown_length(unknown)))
        }
        _ => {
            let found = value.describe();
            Err(Stop::invalid(format!("expected a string or a collection, found {found}")))
        }
    }
}

fn unknown_length(unknown: &Unknown) -> Unknown {
    match (&unknown.kind, unknown.insight) {
        // The type of a tuple or an object gives its length away.
        (Type::Tuple(_) | Type::Object(_) | Type::Unknown, _) => unknown.inconclusive(),
        (_, Insight::Nothing) => Unknown { insight: Insight::AtLeastZero, ..unknown.derived() },
        _ => unknown.derived(),
    }
}

/// Picks from an unknown list as `pick` would from the list that it settles to.
fn from_unknown(
    arguments: &Arguments,
    list: &Unknown,
    pick: fn(&Arguments, &Value) -> Returned,
) -> Returned {
    let from_settled = |settled: &Value| {
        let unknown = || Unknown::because("the list is known only after apply").into();
        Ok(pick(arguments, settled).unwrap_or_else(|_| unknown()))
    };
    Ok(arguments.evaluator.part_of(list, None, arguments.span, from_settled)?)
}

fn element(arguments: &Arguments, list: &Value) -> Returned {
    if let Kind::Unknown(unknown) = &list.of_any_type().kind {
        return from_unknown(arguments, unknown, element);
    }

    let (_, items) = list.ordered()?;
    match arguments[1].whole()?.checked_rem_euclid(items.len() as i64) {
        Some(index) => Ok(items[index as usize].clone()),
        None => Err(Stop::invalid("the list is empty")),
    }
}

fn one(arguments: &Arguments, list: &Value) -> Returned {
    if let Kind::Unknown(unknown) = &list.of_any_type().kind {
        return from_unknown(arguments, unknown, one);
    }

    match (list.items()?, list.declared.as_deref().and_then(Type::element)) {
        ([], Some(element)) => Ok(Value::null().declared_as(|| element.clone())),
        ([], None) => Ok(Value::null()),
        ([only], _) => Ok(only.clone()),
        _ => Err(Stop::invalid("the list has more than one element")),
    }
}

fn coalesce(arguments: &Arguments) -> Returned {
    let common = common_type(arguments.values);
    let common = common.ok_or_else(|| Stop::invalid("all arguments must have the same type"))?;
    let is_given = |value: &&Value| !value.is_null() && value.as_str() != Some("");
    let found = arguments.values.iter().find(is_given);
    let found = found.ok_or_else(|| Stop::invalid("every argument is null or empty"))?;

    // An unknown may turn out to be null or empty, and then a later argument counts.
    let undecided = match &found.of_any_type().kind {
        Kind::Unknown(unknown) if !unknown.is_id() => unknown,
        Kind::Partial(text, unknown) if text.string.is_empty() => unknown,
        _ => {
            let all = Value::tuple(arguments.values.to_vec());
            // Terraform goes on to the next argument if this one does not convert.
            let converted = found.convert_beside(&common, &all);
            return converted.map_err(|_| Stop::unsupported("`coalesce` of such different types"));
        }
    };

    let mut result = undecided.part().of_type(common);
    if undecided.settles_to_id() {
        result = result.settling_to(found);
    }
    Ok(Value { input: found.input, ..result.into() })
}

fn coalescelist(arguments: &Arguments) -> Returned {
    for null in arguments.values.iter().filter(|list| list.is_null()) {
        null.convert(&Type::list(Type::Any))?;
    }

    let lists = || arguments.values.iter().filter(|list| !list.is_null());
    // Terraform refuses an argument that is no list, even one that it does not need.
    for list in lists() {
        if let Err(stop @ Stop::Invalid(_)) = list.ordered() {
            return Err(stop);
        }
    }

    for list in lists() {
        if !list.ordered()?.1.is_empty() {
            return Ok(list.clone());
        }
    }
    Err(Stop::invalid("every list is empty"))
}
