//! The order of a set's elements.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Kind, Shape, Value};

/// Sorts wholly known values of one type as a set holds them, and drops repeats.
pub(super) fn arrange(items: &mut Vec<Value>) {
    items.sort_by(Value::order);
    items.dedup_by(|a, b| a.order(b).is_eq());
    if items.iter().any(|item| matches!(item.kind, Kind::Sequence(..) | Kind::Mapping(..))) {
        items.sort_by_cached_key(|item| {
            let mut key = String::new();
            spell(item, &mut key);
            key
        });
    }
}

/// Terraform sorts collections by a text of this form, so `[10]` comes before `[9]`.
fn spell(value: &Value, key: &mut String) {
    let is_structural = matches!(
        value.kind,
        Kind::Sequence(Shape::Structural, _) | Kind::Mapping(Shape::Structural, _)
    );
    let mut element = |name: Option<&String>, item: &Value| {
        if let Some(name) = name
            && !is_structural
        {
            _ = write!(key, "{name:?}:");
        }
        spell(item, key);
        key.push(';');
    };
    match &value.kind {
        Kind::Sequence(_, items) => {
            for item in items.iter() {
                element(None, item);
            }
            key.push(if is_structural { '>' } else { ']' });
        }
        Kind::Mapping(_, fields) => {
            for (name, field) in fields.iter() {
                element(Some(name), field);
            }
            key.push(if is_structural { '>' } else { '}' });
        }
        Kind::String(text) => write!(key, "{:?}", text.string).unwrap_or_default(),
        _ => key.push_str(value.to_text().as_deref().unwrap_or("~")),
    }
}

impl Value {
    /// A total order of wholly known values of one type.
    pub fn order(&self, other: &Value) -> Ordering {
        fn lexically<T>(
            a: impl Iterator<Item = T>,
            mut b: impl Iterator<Item = T>,
            order: impl Fn(T, T) -> Ordering,
        ) -> Ordering {
            for left in a {
                match b.next().map_or(Ordering::Greater, |right| order(left, right)) {
                    Ordering::Equal => {}
                    unequal => return unequal,
                }
            }
            b.next().map_or(Ordering::Equal, |_| Ordering::Less)
        }
        match (&self.kind, &other.kind) {
            (Kind::String(a), Kind::String(b)) => a.string.cmp(&b.string),
            (Kind::Number(a), Kind::Number(b)) => a.cmp(b),
            (Kind::Bool(a), Kind::Bool(b)) => a.cmp(b),
            (Kind::Sequence(_, a), Kind::Sequence(_, b)) => {
                lexically(a.iter(), b.iter(), Value::order)
            }
            (Kind::Mapping(_, a), Kind::Mapping(_, b)) => {
                lexically(a.iter(), b.iter(), |a, b| a.0.cmp(b.0).then_with(|| a.1.order(b.1)))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self.kind {
            Kind::Bool(_) => 0,
            Kind::Number(_) => 1,
            Kind::String(_) => 2,
            Kind::Sequence(..) => 3,
            Kind::Mapping(..) => 4,
            _ => 5,
        }
    }
}
