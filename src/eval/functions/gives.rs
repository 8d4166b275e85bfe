//! The types of functions' results. An unknown or empty result has one too.

use crate::eval::types::unify;
use crate::eval::{Type, Value};

/// The type that a function gives for these arguments.
pub(super) type Gives = fn(&[Value]) -> Type;

pub(super) const STRING: Gives = |_| Type::String;
pub(super) const NUMBER: Gives = |_| Type::Number;
pub(super) const BOOL: Gives = |_| Type::Bool;
pub(super) const STRINGS: Gives = |_| Type::list(Type::String);
pub(super) const NUMBERS: Gives = |_| Type::list(Type::Number);
pub(super) const SET_OF_STRINGS: Gives = |_| Type::set(Type::String);
pub(super) const SOME_LIST: Gives = |_| Type::list(Type::Unknown);
/// It depends on more than we follow.
pub(super) const UNKNOWN: Gives = |_| Type::Unknown;

/// It depends on the text that is decoded. Until that is there, Terraform knows no type either.
pub(super) const DECODED: Gives = |values| match values[0].as_unknown() {
    Some(unknown) if unknown.is_after_apply => Type::Any,
    _ => Type::Unknown,
};

/// A list of the first argument's elements.
pub(super) const LIST_OF_FIRST: Gives = |values| Type::list(element_of(&values[..1]));
/// A set of the elements of all the arguments.
pub(super) const SET_OF_ALL: Gives = |values| Type::set(element_of(values));

/// A list for a list, a set or a map. For a tuple or an object it is a tuple, which we do not
/// follow.
pub(super) const LIKE_FIRST: Gives = |values| match values[0].type_of().element() {
    Some(element) => Type::list(element.clone()),
    None => Type::Unknown,
};

/// The one type of the elements of all the collections.
pub(super) fn element_of(collections: &[Value]) -> Type {
    let types: Vec<Type> = collections.iter().map(Value::type_of).collect();
    if types.iter().any(|kind| kind.is_open()) {
        return Type::Unknown;
    }
    unify(&types.iter().flat_map(Type::children).collect::<Vec<_>>()).unwrap_or(Type::Unknown)
}
