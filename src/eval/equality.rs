//! Truth and equality, either of which may be unknown.

use std::rc::Rc;

use super::value::Insight;
use super::{Kind, Shape, Text, Type, Unknown, Value};

pub enum Truth {
    Known(bool),
    Unknown(Rc<Unknown>),
}

impl Truth {
    /// `None` if the value converts to no bool.
    pub fn of(value: &Value) -> Option<Self> {
        match value.convert(&Type::Bool).ok()?.kind {
            Kind::Bool(truth) => Some(Self::Known(truth)),
            Kind::Unknown(unknown) => Some(Self::Unknown(unknown)),
            _ => None,
        }
    }

    /// `after_apply` is what it turns out to be, if we can tell.
    pub fn undecided(unknown: Unknown, after_apply: Option<bool>) -> Self {
        let mut unknown = unknown.of_type(Type::Bool);
        unknown.settles_to = after_apply.map(Value::from);
        Self::Unknown(Rc::new(unknown))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Known(truth) => Self::Known(!truth),
            Self::Unknown(unknown) => {
                Self::undecided(unknown.opaque(), unknown.settled_truth().map(|truth| !truth))
            }
        }
    }

    /// One truth that is `decisive` settles the result, as a false one does for "all".
    pub fn combine(truths: impl Iterator<Item = Truth>, decisive: bool) -> Self {
        let mut undecided = None;
        for truth in truths {
            match truth {
                Self::Known(truth) if truth == decisive => return Self::Known(decisive),
                Self::Known(_) => {}
                Self::Unknown(unknown) => undecided = Unknown::weaker(undecided, Some(unknown)),
            }
        }

        match undecided {
            Some(unknown) => Self::undecided(unknown.opaque(), None),
            None => Self::Known(!decisive),
        }
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::Known(truth) => truth.into(),
            Truth::Unknown(unknown) => Kind::Unknown(unknown).into(),
        }
    }
}

pub fn equals(a: &Value, b: &Value) -> Truth {
    match (&a.kind, &b.kind) {
        (Kind::Partial(text, unknown), _) => partial_equals(text, unknown, b),
        (_, Kind::Partial(text, unknown)) => partial_equals(text, unknown, a),
        (Kind::Unknown(unknown), _) => unknown_equals(unknown, b),
        (_, Kind::Unknown(unknown)) => unknown_equals(unknown, a),
        (Kind::Instance(_), Kind::Instance(_) | Kind::Mapping(..))
        | (Kind::Mapping(..), Kind::Instance(_)) => {
            Truth::undecided(Unknown::because("whole resources and modules are not compared"), None)
        }
        (Kind::Null, Kind::Null) => Truth::Known(true),
        (Kind::Bool(x), Kind::Bool(y)) => Truth::Known(x == y),
        (Kind::Number(x), Kind::Number(y)) => Truth::Known(x == y),
        (Kind::String(x), Kind::String(y)) => Truth::Known(x.string == y.string),
        (Kind::Sequence(s, x), Kind::Sequence(t, y)) if s == t && x.len() == y.len() => {
            collections_equal(a, b, x.iter().zip(y.iter()))
        }
        (Kind::Mapping(s, x), Kind::Mapping(t, y)) if x.keys().eq(y.keys()) => {
            if s != t && !has_unknown_type(a) && !has_unknown_type(b) {
                return Truth::Known(false);
            }
            collections_equal(a, b, x.values().zip(y.values()))
        }
        _ => Truth::Known(false),
    }
}

fn partial_equals(text: &Text, unknown: &Unknown, other: &Value) -> Truth {
    match &other.kind {
        Kind::String(other) if other.string.starts_with(text.known_prefix()) => {
            Truth::undecided(unknown.opaque(), None)
        }
        // Terraform may see less of how the text starts than we do.
        Kind::String(other)
            if unknown.is_after_apply && other.string.starts_with(text.planned_prefix()) =>
        {
            Truth::undecided(unknown.inconclusive(), Some(false))
        }
        Kind::Partial(..) | Kind::Unknown(_) => Truth::undecided(unknown.inconclusive(), None),
        _ => Truth::Known(false),
    }
}

/// Terraform can tell some values from an unknown by its type, its bounds, or its not being null.
fn unknown_equals(unknown: &Unknown, other: &Value) -> Truth {
    // Only names have a variable, and Coder gives every workspace and every user a name.
    let is_name = unknown.is_original && unknown.cause.variable.is_some();
    if is_name && (other.is_null() || other.as_str() == Some("")) {
        return Truth::Known(false);
    }

    if let Some(unconverted) = &unknown.unconverted
        && !unconverted.is_null()
        && other.is_null()
    {
        return Truth::Known(false);
    }

    if let Kind::Unknown(other) = &other.kind {
        let after_apply =
            if unknown.is_id() && other.is_id() { Some(unknown.is_same_as(other)) } else { None };
        let weaker = if unknown.is_after_apply { other } else { unknown };
        let is_blank = |one: &Unknown| one.insight == Insight::Nothing && one.kind.is_primitive();
        if is_blank(unknown) && is_blank(other) && unknown.kind == other.kind {
            return Truth::undecided(weaker.opaque(), after_apply);
        }
        return Truth::undecided(weaker.inconclusive(), after_apply);
    }

    let is_scalar = matches!(other.kind, Kind::String(_) | Kind::Number(_) | Kind::Bool(_));
    if is_scalar && unknown.kind.is_primitive() && unknown.kind != other.type_of() {
        return Truth::Known(false);
    }

    let stays_unknown = match (&other.kind, unknown.insight) {
        (Kind::Number(number), Insight::AtLeastZero) => !number.is_negative(),
        (_, Insight::Nothing) => {
            is_scalar && (unknown.kind == Type::Any || unknown.kind.is_primitive())
        }
        _ => false,
    };
    let result = if stays_unknown { unknown.opaque() } else { unknown.inconclusive() };
    Truth::undecided(result, if unknown.settles_to_id() { Some(false) } else { None })
}

fn collections_equal<'a>(
    a: &Value,
    b: &Value,
    pairs: impl ExactSizeIterator<Item = (&'a Value, &'a Value)>,
) -> Truth {
    // No element shows the type of an empty collection or of a null, and Terraform compares it too.
    if pairs.len() == 0 {
        return same_type(a, b);
    }
    let each = |(a, b): (&Value, &Value)| {
        if a.is_null() && b.is_null() { same_type(a, b) } else { equals(a, b) }
    };

    match Truth::combine(pairs.map(each), false) {
        Truth::Known(true) if has_unknown_type(a) || has_unknown_type(b) => same_type(a, b),
        // Terraform may tell the collections apart by their types alone.
        Truth::Unknown(unknown) => Truth::undecided(unknown.inconclusive(), None),
        known => known,
    }
}

fn has_unknown_type(value: &Value) -> bool {
    value.declared.as_deref() == Some(&Type::Unknown)
}

fn same_type(a: &Value, b: &Value) -> Truth {
    let types = [a.type_of(), b.type_of()];
    if types.iter().any(|kind| kind.has(|part| *part == Type::Unknown)) {
        let reason = "values are compared whose types are not known";
        return Truth::undecided(Unknown::because(reason), None);
    }
    Truth::Known(types[0] == types[1])
}

impl Value {
    /// Whether a sequence would keep its elements and their order if it became a set.
    pub(super) fn is_ordered_as_a_set(&self) -> bool {
        let ascends = |pair: &[Value]| match (pair[0].as_str(), pair[1].as_str()) {
            (Some(first), Some(second)) => first < second,
            _ => false,
        };
        matches!(&self.kind, Kind::Sequence(Shape::Structural, items) if items.windows(2).all(ascends))
    }
}
