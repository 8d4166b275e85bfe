//! Functions on lists and sets, and conversions.

use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use super::{Arguments, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::convert::{
    Truth, {self},
};
use crate::eval::{Kind, Shape, Type, Unknown, Value, types};
use crate::limits::ELEMENT_SIZE;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Element, Structure};
    match name {
        "tostring" => function(Element, 1..=1, |a| Ok(a[0].convert(&Type::String)?)),
        "tonumber" => function(Element, 1..=1, |a| Ok(a[0].convert(&Type::Number)?)),
        "tobool" => function(Element, 1..=1, |a| Ok(a[0].convert(&Type::Bool)?)),
        "tolist" => {
            function(Structure, 1..=1, |a| Ok(a[0].convert(&Type::List(Box::new(Type::Any)))?))
        }
        "toset" => {
            function(Structure, 1..=1, |a| Ok(a[0].convert(&Type::Set(Box::new(Type::Any)))?))
        }
        "tomap" => {
            function(Structure, 1..=1, |a| Ok(a[0].convert(&Type::Map(Box::new(Type::Any)))?))
        }
        "sensitive" | "nonsensitive" | "ephemeralasnull" => {
            function(Element, 1..=1, |a| Ok(a[0].clone()))
        }
        "length" => function(Element, 1..=1, length),
        "element" => function(Element, 2..=2, element),
        "one" => function(Element, 1..=1, |a| match a[0].items()? {
            [] => Ok(Value::null()),
            [only] => Ok(only.clone()),
            _ => Err("the list has more than one element".into()),
        }),
        "coalesce" => function(Structure, 1..=MANY, coalesce),
        "coalescelist" => function(Element, 1..=MANY, coalescelist),
        "concat" => function(Structure, 1..=MANY, concat),
        "flatten" => function(Structure, 1..=1, flatten),
        "compact" => function(Structure, 1..=1, |a| {
            let is_kept = |item: &Value| !item.is_null() && item.as_str() != Some("");
            let kept = rearrange(&a[0], Type::String, |items| {
                items.into_iter().filter(is_kept).collect()
            })?;
            Ok(kept.declared_as(|| Type::List(Box::new(Type::String))))
        }),
        "distinct" => function(Structure, 1..=1, |a| rearrange(&a[0], Type::Any, distinct)),
        "sort" => function(Structure, 1..=1, sort),
        "reverse" => function(Structure, 1..=1, |a| {
            let shape = if matches!(a[0].kind, Kind::Sequence(Shape::Structural, _)) {
                Shape::Structural
            } else {
                Shape::Uniform
            };
            Ok(Value::sequence(shape, a[0].items()?.iter().rev().cloned().collect()))
        }),
        "slice" => function(Structure, 3..=3, slice),
        "chunklist" => function(Structure, 2..=2, chunklist),
        "contains" => function(Structure, 2..=2, contains),
        "index" => function(All, 2..=2, |a| {
            let wanted = a[1].not_null()?;
            let found = a[0]
                .ordered()?
                .1
                .iter()
                .position(|item| matches!(convert::equals(item, wanted), Truth::Known(true)));
            Ok(found.ok_or("the list does not have the element")?.into())
        }),
        "alltrue" => function(Structure, 1..=1, |a| quantify(&a[0], false)),
        "anytrue" => function(Structure, 1..=1, |a| quantify(&a[0], true)),
        "setunion" => function(Structure, 1..=MANY, setunion),
        "setintersection" => function(All, 1..=MANY, |a| filter_set(a, true)),
        "setsubtract" => function(All, 2..=2, |a| filter_set(a, false)),
        "setproduct" => function(Structure, 2..=MANY, setproduct),
        _ => None,
    }
}

fn length(arguments: &Arguments) -> Returned {
    let value = arguments.opened(0)?;
    match &value.kind {
        Kind::String(text) => {
            // `length(x) > 0` is a way to write `x != ""`.
            arguments.evaluator.note_comparison(&value, &"".into());
            arguments
                .charge(text.string.len() / ELEMENT_SIZE)
                .map(|()| text.string.graphemes(true).count().into())
        }
        Kind::Sequence(_, items) => Ok(items.len().into()),
        Kind::Mapping(_, fields) => Ok(fields.len().into()),
        // Terraform may know the length of an unknown.
        Kind::Unknown(unknown) | Kind::Partial(_, unknown) => Ok(unknown.inconclusive().into()),
        _ => Err(Stop::expected("a string or a collection", &value)),
    }
}

fn element(arguments: &Arguments) -> Returned {
    let ((_, items), index) = (arguments[0].ordered()?, arguments[1].whole()?);
    let index = index.checked_rem_euclid(items.len() as i64).ok_or("the list is empty")?;
    Ok(items[index as usize].clone())
}

fn coalesce(arguments: &Arguments) -> Returned {
    let common = types::unify(&arguments.values.iter().collect::<Vec<_>>())
        .ok_or("all arguments must have the same type")?;
    let found =
        arguments.values.iter().find(|value| !value.is_null() && value.as_str() != Some(""));
    match found.ok_or("every argument is null or empty")? {
        Value { kind: Kind::Unknown(unknown), input, .. } if !unknown.is_id() => {
            Ok(Value { input: *input, ..unknown.derived().into() })
        }
        Value { kind: Kind::Partial(text, unknown), .. } if text.string.is_empty() => {
            Ok(unknown.derived().into())
        }
        found => Ok(found.convert(&common)?),
    }
}

fn coalescelist(arguments: &Arguments) -> Returned {
    for list in
        arguments.values.iter().filter(|list| !matches!(list.kind, Kind::Null | Kind::Unknown(_)))
    {
        list.ordered()?;
    }
    for list in arguments.values.iter().filter(|list| !list.is_null()) {
        if !list.ordered()?.1.is_empty() {
            return Ok(list.clone());
        }
    }
    Err("every list is empty".into())
}

/// Elements gathered from lists, of which some may be unknown.
#[derive(Default)]
struct Gathered {
    items: Vec<Value>,
    unknown: Option<Rc<Unknown>>,
}

impl Gathered {
    fn add_unknown(&mut self, unknown: &Rc<Unknown>) {
        self.items.extend(unknown.members.iter().cloned());
        self.unknown = Unknown::weaker(self.unknown.take(), Some(unknown.clone()));
    }

    fn add_lists(
        &mut self,
        lists: &[Value],
        items: fn(&Value) -> Returned<&[Value]>,
    ) -> Returned<()> {
        for list in lists {
            match &list.kind {
                Kind::Unknown(unknown) => self.add_unknown(unknown),
                _ => self.items.extend_from_slice(items(list)?),
            }
        }
        Ok(())
    }

    fn known(self) -> Returned<Vec<Value>> {
        match self.unknown {
            Some(unknown) => Err(Stop::Unknown(unknown.derived().with_members(&self.items))),
            None => Ok(self.items),
        }
    }
}

fn gather(arguments: &Arguments, items: fn(&Value) -> Returned<&[Value]>) -> Returned {
    arguments.reserve(arguments.values.iter().map(Value::size).fold(0, usize::saturating_add))?;
    let mut gathered = Gathered::default();
    gathered.add_lists(arguments.values, items)?;
    Ok(Value::tuple(gathered.known()?))
}

fn concat(arguments: &Arguments) -> Returned {
    let tuple = gather(arguments, |list| Ok(list.ordered()?.1))?;
    if arguments.values.iter().all(|list| matches!(list.kind, Kind::Sequence(Shape::Uniform, _))) {
        let common = types::unify(&arguments.values.iter().collect::<Vec<_>>());
        return Ok(common.and_then(|common| tuple.convert(&common).ok()).unwrap_or(tuple));
    }
    Ok(tuple)
}

fn setunion(arguments: &Arguments) -> Returned {
    Ok(gather(arguments, Value::items)?.convert(&Type::Set(Box::new(Type::Any)))?)
}

fn flatten(arguments: &Arguments) -> Returned {
    fn add(gathered: &mut Gathered, value: &Value) {
        match &value.kind {
            Kind::Sequence(_, items) => items.iter().for_each(|item| add(gathered, item)),
            Kind::Unknown(unknown) if !unknown.is_id() => gathered.add_unknown(unknown),
            _ => gathered.items.push(value.clone()),
        }
    }
    if arguments[0].as_unknown().is_none() {
        arguments[0].items()?;
    }
    let mut gathered = Gathered::default();
    add(&mut gathered, &arguments[0]);
    Ok(Value::tuple(gathered.known()?))
}

/// Reorders or thins a list. If part of it is unknown, what `change` keeps of the rest is still in the result.
fn rearrange(
    list: &Value,
    element: Type,
    change: impl FnOnce(Vec<Value>) -> Vec<Value>,
) -> Returned {
    let items = match &list.kind {
        Kind::Unknown(unknown) => unknown.members.clone(),
        _ => list.uniform(element)?,
    };
    let summary = list.summary();
    match summary.unknown {
        // One id, alone, is all that matters of most lists of ids.
        Some(_)
            if list.as_items().is_some()
                && matches!(&items[..], [only] if only.as_unknown().is_some_and(|id| id.is_id())) =>
        {
            Ok(Value::list(items))
        }
        Some(unknown) => {
            let known = items.into_iter().filter(|item| item.as_str().is_some()).collect();
            Ok(unknown.derived().with_members(&change(known)).into())
        }
        None if summary.has_instance => Err(Stop::unsupported("comparisons of whole resources")),
        None => Ok(Value::list(change(items))),
    }
}

fn distinct(items: Vec<Value>) -> Vec<Value> {
    let mut indexed: Vec<_> = items.into_iter().enumerate().collect();
    indexed.sort_by(|a, b| a.1.order(&b.1));
    indexed.dedup_by(|later, first| later.1.order(&first.1).is_eq());
    indexed.sort_by_key(|(index, _)| *index);
    indexed.into_iter().map(|(_, item)| item).collect()
}

fn sort(arguments: &Arguments) -> Returned {
    if arguments[0].as_items().is_some_and(|items| items.iter().any(Value::is_null)) {
        return Err("a null cannot be sorted".into());
    }
    rearrange(&arguments[0], Type::String, |mut items| {
        items.sort_by(Value::order);
        items
    })
}

fn slice(arguments: &Arguments) -> Returned {
    let (shape, items) = arguments[0].ordered()?;
    let bound = |index: usize| {
        arguments[index].whole().map(|bound| usize::try_from(bound).unwrap_or(usize::MAX))
    };
    let kept = items
        .get(bound(1)?..bound(2)?)
        .ok_or_else(|| format!("the range does not fit a list of {}", items.len()))?;
    Ok(Value::sequence(shape, kept.to_vec()))
}

fn chunklist(arguments: &Arguments) -> Returned {
    let items = arguments[0].uniform(Type::Any)?;
    let size = usize::try_from(arguments[1].whole()?).map_err(|_| "the size is negative")?;
    let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
    Ok(Value::list(chunks.map(|chunk| Value::list(chunk.to_vec())).collect()))
}

fn contains(arguments: &Arguments) -> Returned {
    let (list, wanted) = (&arguments[0], arguments[1].not_null()?);
    arguments.evaluator.note_comparison(list, wanted);
    if wanted.input.is_some() {
        list.items()?.iter().for_each(|item| arguments.evaluator.note_comparison(wanted, item));
    }
    Ok(any_is(list.items()?.iter().map(|item| convert::equals(item, wanted)), true))
}

/// `alltrue` and `anytrue`: one element that is `decisive` settles the result.
fn quantify(list: &Value, decisive: bool) -> Returned {
    let truths = list
        .uniform(Type::Bool)?
        .into_iter()
        .map(|item| convert::truth(&item).unwrap_or(Truth::Known(false)));
    Ok(any_is(truths, decisive))
}

fn any_is(truths: impl Iterator<Item = Truth>, decisive: bool) -> Value {
    let mut result = Value::from(!decisive);
    for truth in truths {
        match truth {
            Truth::Known(truth) if truth == decisive => return decisive.into(),
            Truth::Known(_) => {}
            Truth::Unknown(unknown) => result = unknown.inconclusive().into(),
        }
    }
    result
}

/// The elements of the first set that are in all the others, or in none.
fn filter_set(arguments: &Arguments, is_in_others: bool) -> Returned {
    let everything = gather(arguments, Value::items)?;
    let common = types::unify(&everything.items()?.iter().collect::<Vec<_>>())
        .ok_or("the sets have different types")?;
    let set = |list: &Value| list.convert(&Type::Set(Box::new(common.clone())));
    let mut kept = set(&arguments[0])?.items()?.to_vec();
    for other in &arguments.values[1..] {
        let mut other = set(other)?.items()?.to_vec();
        other.sort_by(Value::order);
        kept.retain(|item| {
            other.binary_search_by(|candidate| candidate.order(item)).is_ok() == is_in_others
        });
    }
    Ok(Value::sequence(Shape::Set, kept).declared_as(|| Type::Set(Box::new(common))))
}

fn setproduct(arguments: &Arguments) -> Returned {
    let factors = arguments
        .values
        .iter()
        .map(|factor| factor.uniform(Type::Any))
        .collect::<Returned<Vec<_>>>()?;
    let count = factors.iter().map(Vec::len).fold(1, usize::saturating_mul);
    arguments.reserve(count.saturating_mul((factors.len() + 1) * ELEMENT_SIZE))?;
    let row = |mut index: usize| {
        let mut row = Vec::with_capacity(factors.len());
        for factor in factors.iter().rev() {
            row.push(factor[index % factor.len()].clone());
            index /= factor.len();
        }
        row.reverse();
        Value::tuple(row)
    };
    let rows = Value::list((0..count).map(row).collect());
    arguments.reserve(rows.size())?;
    let has_set =
        arguments.values.iter().any(|factor| matches!(factor.kind, Kind::Sequence(Shape::Set, _)));
    Ok(if has_set { Value::sequence(Shape::Set, rows.items()?.to_vec()) } else { rows })
}
