//! The one type to which several types convert, as for the two results of a conditional.

use super::Type;
use crate::eval::Value;

/// The type to which all the values convert, if there is one.
pub fn common_type<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Type> {
    let mut types: Vec<Type> = values.into_iter().map(Value::type_of).collect();
    types.dedup();
    unify(&types.iter().collect::<Vec<_>>())
}

/// `Any` fits every type. A type that we do not know leaves unknown whatever it could change.
pub fn unify(types: &[&Type]) -> Option<Type> {
    if let [only] = types {
        return Some(Type::clone(only));
    }

    let known: Vec<&Type> = types.iter().copied().filter(|kind| !kind.is_open()).collect();
    let common = unify_known(&known);
    if types.contains(&&Type::Unknown) {
        return Some(common.as_ref().map_or(Type::Unknown, beside_unknown));
    }

    // A number and a bool meet only as strings, which a value without a type may turn out to be.
    if known.len() < types.len() && known.iter().all(|kind| kind.is_primitive()) {
        return common.or(Some(Type::Unknown));
    }
    common
}

/// A string, a list and a map win over whatever they can be unified with.
fn beside_unknown(kind: &Type) -> Type {
    match kind {
        Type::String => Type::String,
        Type::List(element) => Type::list(beside_unknown(element)),
        Type::Map(element) => Type::map(beside_unknown(element)),
        _ => Type::Unknown,
    }
}

fn unify_known(types: &[&Type]) -> Option<Type> {
    let Some(&first) = types.first() else { return Some(Type::Any) };
    if types.iter().all(|kind| kind.is_sequence()) {
        return unify_sequences(types);
    }
    if types.iter().all(|kind| kind.is_mapping()) {
        return unify_mappings(types);
    }
    if !types.iter().all(|kind| kind.is_primitive()) {
        return None;
    }

    if types.iter().all(|&kind| kind == first) {
        Some(first.clone())
    } else if types.contains(&&Type::String) {
        Some(Type::String)
    } else {
        None
    }
}

fn unify_sequences(types: &[&Type]) -> Option<Type> {
    if let Type::Tuple(first) = types[0]
        && types.iter().all(|kind| matches!(kind, Type::Tuple(it) if it.len() == first.len()))
    {
        return Some(Type::Tuple(unify_columns(types)?.into()));
    }

    let is_list = |kind: &&Type| matches!(kind, Type::List(_));
    let is_set = |kind: &&Type| matches!(kind, Type::Set(_));
    let common = unify_children(types)?;
    if !types.iter().any(is_set) {
        return Some(Type::list(common));
    }
    if types.iter().all(is_set) {
        return Some(Type::set(common));
    }

    // Where a set meets another kind, Terraform takes one of the types as it is, and prefers a
    // list. To unify several of them again would double the work at each level.
    let prefers_list = types.iter().any(is_list);
    let preferred = types.iter().copied().filter(if prefers_list { is_list } else { is_set });
    let mut elements: Vec<&Type> = preferred.flat_map(|kind| kind.children()).collect();
    elements.dedup();

    let element = match elements[..] {
        [only] => only.clone(),
        _ if elements.contains(&&common) => common,
        _ => Type::Unknown,
    };
    Some(if prefers_list { Type::list(element) } else { Type::set(element) })
}

fn unify_mappings(types: &[&Type]) -> Option<Type> {
    if let Type::Object(first) = types[0]
        && types.iter().all(|kind| matches!(kind, Type::Object(it) if it.keys().eq(first.keys())))
    {
        return Some(Type::object(first.keys().cloned().zip(unify_columns(types)?)));
    }
    unify_children(types).map(Type::map)
}

fn unify_children(types: &[&Type]) -> Option<Type> {
    unify(&types.iter().flat_map(|kind| kind.children()).collect::<Vec<_>>())
}

/// Unifies the first children of all the types, then the second, and so on.
fn unify_columns(types: &[&Type]) -> Option<Vec<Type>> {
    let mut rows: Vec<_> = types.iter().map(|kind| kind.children()).collect();
    let mut columns = Vec::new();
    while let Some(column) = rows.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>() {
        columns.push(unify(&column)?);
    }
    Some(columns)
}
