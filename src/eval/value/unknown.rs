//! What we do know about a value that we do not know.

use std::rc::Rc;

use super::Value;
use crate::eval::Instance;
use crate::source::Span;

#[derive(Debug)]
pub struct Unknown {
    pub cause: Rc<Cause>,
    /// Terraform does not know it when it plans, either.
    pub is_after_apply: bool,
    /// It is the very value that `cause` names, and not one computed from it.
    pub is_original: bool,
    /// What it will be after apply.
    pub settles_to: Option<Value>,
    /// Strings that it surely contains, if it is a collection.
    pub members: Vec<Value>,
}

#[derive(Debug, Default)]
pub struct Cause {
    /// The value that is missing, such as `data.http.a.body`. Equal names are equal values.
    pub name: String,
    /// Why, as a clause that names the value.
    pub reason: String,
    pub span: Option<Span>,
    /// What would supply it.
    pub remedy: Option<String>,
    /// An error elsewhere already explains it.
    pub is_reported: bool,
    /// The resource and attribute that it is.
    pub attribute: Option<(Rc<Instance>, String)>,
}

impl From<Cause> for Unknown {
    fn from(cause: Cause) -> Self {
        let is_original = !cause.name.is_empty();
        Self {
            cause: Rc::new(cause),
            is_after_apply: false,
            is_original,
            settles_to: None,
            members: Vec::new(),
        }
    }
}

impl From<Cause> for Value {
    fn from(cause: Cause) -> Self {
        Unknown::from(cause).into()
    }
}

impl Cause {
    pub fn reported() -> Self {
        Self { reason: "a file cannot be read".into(), is_reported: true, ..Self::default() }
    }

    /// `name` is unknown because it `predicate`.
    pub fn named(name: String, predicate: &str, span: Span) -> Self {
        Self { reason: format!("{name} {predicate}"), name, span: Some(span), ..Self::default() }
    }
}

impl Unknown {
    pub fn because(reason: impl Into<String>) -> Self {
        Cause { reason: reason.into(), ..Cause::default() }.into()
    }

    /// An attribute that a resource gets when it is created.
    pub fn after_apply(instance: &Rc<Instance>, attribute: &str, span: Span) -> Self {
        let cause = Cause::named(
            format!("{}.{attribute}", instance.address),
            "is known only after apply",
            span,
        );
        Self {
            is_after_apply: true,
            ..Cause { attribute: Some((instance.clone(), attribute.into())), ..cause }.into()
        }
    }

    /// A value computed from this one, which cannot be known before this one is.
    pub fn derived(&self) -> Self {
        Self { is_after_apply: self.is_after_apply, ..self.inconclusive() }
    }

    /// A value computed from this one, which Terraform may know when it plans even so.
    pub fn inconclusive(&self) -> Self {
        Self {
            cause: self.cause.clone(),
            is_after_apply: false,
            is_original: false,
            settles_to: None,
            members: Vec::new(),
        }
    }

    /// Notes that it contains the strings among `items`.
    pub fn with_members<'a>(mut self, items: impl IntoIterator<Item = &'a Value>) -> Self {
        self.members.extend(items.into_iter().filter(|item| item.as_str().is_some()).cloned());
        self
    }

    /// The one that explains a result computed from both. Only an after-apply value proves anything, so the other wins.
    pub fn weaker(first: Option<Rc<Self>>, second: Option<Rc<Self>>) -> Option<Rc<Self>> {
        match (first, second) {
            (Some(first), Some(second)) if first.is_after_apply && !second.is_after_apply => {
                Some(second)
            }
            (first, second) => first.or(second),
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.is_original && other.is_original && self.cause.name == other.cause.name
    }

    /// The resource and attribute that this value is.
    pub fn attribute(&self) -> Option<(&Rc<Instance>, &str)> {
        self.cause
            .attribute
            .as_ref()
            .filter(|_| self.is_original)
            .map(|(instance, name)| (instance, name.as_str()))
    }

    /// Whether it is the id of a resource, which is never empty and equals nothing but itself.
    pub fn is_id(&self) -> bool {
        self.attribute().is_some_and(|(_, name)| name == "id" || name.ends_with("_id"))
    }
}
