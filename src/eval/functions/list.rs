//! Functions on lists.

use std::rc::Rc;

use super::gives::{
    BOOL, LIKE_FIRST, LIST_OF_FIRST, NUMBER, SOME_LIST, STRINGS, UNKNOWN, element_of,
};
use super::{Arguments, Effort, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::equality::{Truth, equals};
use crate::eval::types::common_type;
use crate::eval::value::Insight;
use crate::eval::{Kind, Shape, Type, Unknown, Value};

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::Structure;
    Some(match name {
        "concat" => function(Structure, 1..=MANY, concatenated, concat),
        "flatten" => function(Structure, 1..=1, UNKNOWN, flatten),
        "compact" => function(Structure, 1..=1, STRINGS, compact),
        "distinct" => function(Structure, 1..=1, LIST_OF_FIRST, distinct),
        "sort" => function(Structure, 1..=1, STRINGS, sort),
        "reverse" => function(Structure, 1..=1, LIKE_FIRST, reverse),
        "slice" => function(Structure, 3..=3, LIKE_FIRST, slice).with_effort(Effort::Copy),
        "chunklist" => function(Structure, 2..=2, SOME_LIST, chunklist),
        "contains" => function(Structure, 2..=2, BOOL, contains).with_effort(Effort::Copy),
        "index" => function(Structure, 2..=2, NUMBER, index).with_effort(Effort::Copy),
        "alltrue" => function(Structure, 1..=1, BOOL, alltrue),
        "anytrue" => function(Structure, 1..=1, BOOL, anytrue),
        _ => return None,
    })
}

/// Elements gathered from lists, of which some may be unknown.
#[derive(Default)]
pub(super) struct Gathered {
    items: Vec<Value>,
    unknown: Option<Rc<Unknown>>,
}

impl Gathered {
    /// The elements of all the arguments. `items` takes them from one, and refuses what is no list.
    pub fn of_arguments(
        arguments: &Arguments,
        items: fn(&Value) -> Returned<&[Value]>,
    ) -> Returned {
        let mut gathered = Self::default();
        for list in arguments.values {
            match (items(list), list.as_unknown()) {
                (Ok(items), _) => gathered.items.extend_from_slice(items),
                (Err(Stop::Unknown(_)), Some(unknown)) => gathered.add_unknown(unknown),
                (Err(stop), _) => return Err(stop),
            }
        }
        gathered.into_tuple()
    }

    fn add_unknown(&mut self, list: &Unknown) {
        self.items.extend(list.members.iter().cloned());
        self.unknown = Unknown::weaker(self.unknown.take(), Some(Rc::new(list.part())));
    }

    fn add_flattened(&mut self, value: &Value) {
        match &value.of_any_type().kind {
            Kind::Sequence(_, items) => {
                for item in items.iter() {
                    self.add_flattened(item);
                }
            }
            Kind::Unknown(unknown) if unknown.kind.is_open() || unknown.kind.is_sequence() => {
                self.add_unknown(unknown);
            }
            _ => self.items.push(value.clone()),
        }
    }

    fn into_tuple(self) -> Returned {
        match self.unknown {
            Some(unknown) => Err(Stop::Unknown(unknown.part().with_members(&self.items))),
            None => Ok(Value::tuple(self.items)),
        }
    }
}

/// Lists make a list. If one argument is a tuple, so is the result.
fn concatenated(lists: &[Value]) -> Type {
    if lists.iter().all(|list| matches!(list.type_of(), Type::List(_))) {
        return Type::list(element_of(lists));
    }
    Type::Unknown
}

fn concat(arguments: &Arguments) -> Returned {
    let tuple = Gathered::of_arguments(arguments, |list| Ok(list.ordered()?.1))?;
    let is_list = |list: &Value| matches!(list.kind, Kind::Sequence(Shape::Uniform, _));
    if !arguments.values.iter().all(is_list) {
        return Ok(tuple);
    }

    let common = common_type(arguments.values);
    Ok(common.and_then(|common| tuple.convert(&common).ok()).unwrap_or(tuple))
}

fn flatten(arguments: &Arguments) -> Returned {
    if let Err(Stop::Invalid(reason)) = arguments[0].items() {
        return Err(Stop::Invalid(reason));
    }

    let mut gathered = Gathered::default();
    gathered.add_flattened(&arguments[0]);
    gathered.into_tuple()
}

/// Reorders or thins a list. If part of it is unknown, what `change` keeps of the rest is still in
/// the result.
fn rearrange(list: &Value, element: Type, change: fn(Vec<Value>) -> Vec<Value>) -> Returned {
    let list = list.convert(&Type::list(element))?;
    let summary = list.summary();
    let Some(unknown) = summary.unknown else {
        if summary.has_instance {
            return Err(Stop::unsupported("comparisons of whole resources"));
        }
        return Ok(Value::list(change(list.items()?.to_vec())));
    };

    let items = list.as_items().unwrap_or(&unknown.members);
    let known = items.iter().filter(|item| item.as_str().is_some()).cloned().collect();
    let mut result = unknown.opaque().with_members(&change(known));
    // One id, alone, is all that matters of most lists of ids.
    if let Some([only]) = list.settled().as_items()
        && only.as_unknown().is_some_and(|only| only.settles_to_id())
    {
        result = result.settling_to(&list);
    }
    Err(Stop::Unknown(result))
}

fn compact(arguments: &Arguments) -> Returned {
    rearrange(&arguments[0], Type::String, |mut items| {
        items.retain(|item| !item.is_null() && item.as_str() != Some(""));
        items
    })
}

fn distinct(arguments: &Arguments) -> Returned {
    rearrange(&arguments[0], Type::Any, |items| {
        let mut indexed: Vec<_> = items.into_iter().enumerate().collect();
        indexed.sort_by(|a, b| a.1.order(&b.1));
        indexed.dedup_by(|later, first| later.1.order(&first.1).is_eq());
        indexed.sort_by_key(|(index, _)| *index);
        indexed.into_iter().map(|(_, item)| item).collect()
    })
}

fn sort(arguments: &Arguments) -> Returned {
    let list = &arguments[0];
    if list.summary().unknown.is_none() && list.items()?.iter().any(Value::is_null) {
        return Err(Stop::invalid("a null cannot be sorted"));
    }

    let sorted = rearrange(list, Type::String, |mut items| {
        items.sort_by(Value::order);
        items
    });
    match sorted {
        // Terraform keeps what it knows of the length.
        Err(Stop::Unknown(unknown)) => {
            Err(Stop::Unknown(Unknown { insight: Insight::Elements, ..unknown }))
        }
        sorted => sorted,
    }
}

fn reverse(arguments: &Arguments) -> Returned {
    let items = arguments[0].items()?.iter().rev().cloned().collect();
    let is_tuple = matches!(arguments[0].kind, Kind::Sequence(Shape::Structural, _));
    Ok(if is_tuple { Value::tuple(items) } else { Value::list(items) })
}

fn slice(arguments: &Arguments) -> Returned {
    let (shape, items) = arguments[0].ordered()?;
    let bound = |index: usize| {
        arguments[index].whole().map(|bound| usize::try_from(bound).unwrap_or(usize::MAX))
    };
    match items.get(bound(1)?..bound(2)?) {
        Some(kept) => Ok(Value::sequence(shape, kept.to_vec())),
        None => Err(Stop::invalid(format!("the range does not fit a list of {}", items.len()))),
    }
}

fn chunklist(arguments: &Arguments) -> Returned {
    let items = arguments[0].uniform(Type::Any)?;
    let size = match usize::try_from(arguments[1].whole()?) {
        Ok(0) => usize::MAX,
        Ok(size) => size,
        Err(_) => return Err(Stop::invalid("the size is negative")),
    };
    Ok(Value::list(items.chunks(size).map(|chunk| Value::list(chunk.to_vec())).collect()))
}

/// What a search looks for. Terraform does not start one for a value that it has yet to learn.
fn sought(value: &Value) -> Returned<&Value> {
    match value.not_null()?.as_unknown() {
        Some(unknown) if unknown.is_after_apply => Err(Stop::Unknown(unknown.part())),
        _ => Ok(value),
    }
}

fn contains(arguments: &Arguments) -> Returned {
    let items = arguments[0].items()?;
    let wanted = sought(&arguments[1])?;
    Ok(Truth::combine(items.iter().map(|item| equals(item, wanted)), true).into())
}

fn index(arguments: &Arguments) -> Returned {
    let (_, items) = arguments[0].ordered()?;
    let wanted = sought(&arguments[1])?;
    for (index, item) in items.iter().enumerate() {
        match equals(item, wanted) {
            Truth::Known(true) => return Ok(index.into()),
            Truth::Known(false) => {}
            Truth::Unknown(unknown) => return Err(Stop::Unknown(unknown.opaque())),
        }
    }
    Err(Stop::invalid("the list does not have the element"))
}

/// A null counts as false.
fn truths(list: &Value) -> Returned<Vec<Truth>> {
    let items = list.uniform(Type::Bool)?;
    Ok(items.iter().map(|item| Truth::of(item).unwrap_or(Truth::Known(false))).collect())
}

fn alltrue(arguments: &Arguments) -> Returned {
    let mut truths = truths(&arguments[0])?;
    // Terraform gives up at the first element that it does not know.
    let is_late =
        |truth: &Truth| matches!(truth, Truth::Unknown(unknown) if unknown.is_after_apply);
    if let Some(first) = truths.iter().position(is_late) {
        truths.truncate(first + 1);
    }
    Ok(Truth::combine(truths.into_iter(), false).into())
}

fn anytrue(arguments: &Arguments) -> Returned {
    Ok(Truth::combine(truths(&arguments[0])?.into_iter(), true).into())
}
