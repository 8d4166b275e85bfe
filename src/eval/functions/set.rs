//! Functions on sets.

use super::gives::{SET_OF_ALL, UNKNOWN};
use super::list::Gathered;
use super::{Arguments, Estimate, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::types::unify;
use crate::eval::{Kind, Shape, Type, Value};
use crate::limits::ELEMENT_SIZE;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    Some(match name {
        "setunion" => function(Structure, 1..=MANY, SET_OF_ALL, setunion),
        "setintersection" => function(All, 1..=MANY, SET_OF_ALL, |a| filter(a, true)),
        "setsubtract" => function(All, 2..=2, SET_OF_ALL, |a| filter(a, false)),
        "setproduct" => function(Structure, 2..=MANY, UNKNOWN, setproduct).with_estimate(product),
        _ => return None,
    })
}

fn setunion(arguments: &Arguments) -> Returned {
    let everything = Gathered::of_arguments(arguments, Value::items)?;
    Ok(everything.convert(&common_set(arguments)?)?)
}

/// The type to which all the arguments convert. An empty one has a say in it too.
fn common_set(arguments: &Arguments) -> Returned<Type> {
    let types: Vec<Type> = arguments.values.iter().map(|set| set.of_any_type().type_of()).collect();
    let element = unify(&types.iter().flat_map(Type::children).collect::<Vec<_>>());
    element.map(Type::set).ok_or_else(|| Stop::invalid("the sets have different types"))
}

/// The elements of the first set that are in all the others, or in none.
fn filter(arguments: &Arguments, is_in_others: bool) -> Returned {
    let wanted = common_set(arguments)?;
    let elements =
        |set: &Value| -> Returned<Vec<Value>> { Ok(set.convert(&wanted)?.items()?.to_vec()) };

    let mut kept = elements(&arguments[0])?;
    for other in &arguments.values[1..] {
        let mut other = elements(other)?;
        other.sort_by(Value::order);
        kept.retain(|item| other.binary_search_by(|one| one.order(item)).is_ok() == is_in_others);
    }
    Ok(Value::set(kept))
}

/// Each element of a factor stands in as many rows as the other factors make.
fn product(factors: &[Value]) -> Estimate {
    let length = |factor: &Value| factor.as_items().map_or(0, <[_]>::len);
    let rows = factors.iter().map(length).fold(1, usize::saturating_mul);

    let mut estimate = Estimate::repeating(rows, ELEMENT_SIZE);
    for factor in factors.iter().filter(|factor| length(factor) > 0) {
        let summary = factor.summary();
        let copies = rows / length(factor);
        let elements_size = summary.size - ELEMENT_SIZE;
        estimate.size = estimate.size.saturating_add(elements_size.saturating_mul(copies));
        // A set of rows is sorted, too.
        let steps = summary.parts.saturating_add(summary.bytes / 8).saturating_mul(8);
        estimate.steps = estimate.steps.saturating_add(steps.saturating_mul(copies));
    }
    estimate
}

fn setproduct(arguments: &Arguments) -> Returned {
    // Terraform works out what it can of the product's length.
    if let Some(unknown) = arguments.values.iter().find_map(Value::as_unknown) {
        return Err(Stop::Unknown(unknown.inconclusive()));
    }
    let factors = arguments.values.iter().map(|factor| factor.uniform(Type::Any));
    let factors = factors.collect::<Returned<Vec<_>>>()?;

    let row = |mut index: usize| {
        let mut row = Vec::with_capacity(factors.len());
        for factor in factors.iter().rev() {
            row.push(factor[index % factor.len()].clone());
            index /= factor.len();
        }
        row.reverse();
        Value::tuple(row)
    };
    let count = factors.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let rows = (0..count).map(row).collect();

    let is_set = |factor: &Value| matches!(factor.kind, Kind::Sequence(Shape::Set, _));
    Ok(if arguments.values.iter().any(is_set) { Value::set(rows) } else { Value::list(rows) })
}
