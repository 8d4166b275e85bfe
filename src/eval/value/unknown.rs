//! What we do know about a value that we do not know.

use std::rc::Rc;

use super::{Collection, Kind, Summary, Value};
use crate::eval::{Instance, Type};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Unknown {
    pub cause: Rc<Cause>,
    pub kind: Type,
    /// Terraform does not wholly know it when it plans, either.
    pub is_after_apply: bool,
    /// How much Terraform knows of it even so.
    pub insight: Insight,
    /// It is the very value that `cause` names, and not one computed from it.
    pub is_original: bool,
    /// What it will be after apply.
    pub settles_to: Option<Value>,
    /// The value that it is, but for a conversion to a type that we do not know.
    pub unconverted: Option<Rc<Value>>,
    /// Strings that it surely contains, if it is a collection.
    pub members: Members,
}

/// What Terraform knows, when it plans, of a value that it gets only after apply. With that it can
/// answer some questions at once, and then the answer is no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Insight {
    /// Its type, and perhaps that it is not null.
    Nothing,
    /// That it is a number from zero up, as a length is.
    AtLeastZero,
    /// Perhaps bounds for its size, or how its text starts.
    Bounds,
    /// Perhaps how many elements it has, and some of them.
    Elements,
}

#[derive(Clone, Debug, Default)]
pub struct Members(Option<Rc<Collection<Vec<Value>>>>);

impl std::ops::Deref for Members {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.0.as_ref().map_or(&[], |members| members)
    }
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
    /// Terraform surely has the value when it plans.
    pub is_known_at_plan: bool,
    /// The resource and attribute that it is.
    pub attribute: Option<(Rc<Instance>, String)>,
    /// The variable of a script's environment that has the same value.
    pub variable: Option<&'static str>,
}

impl From<Cause> for Unknown {
    fn from(cause: Cause) -> Self {
        let is_original = !cause.name.is_empty();
        Self { is_original, insight: Insight::Nothing, ..Self::caused_by(Rc::new(cause)) }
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

    /// For a value that has no name.
    pub fn at(span: Span, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), span: Some(span), ..Self::default() }
    }
}

impl Unknown {
    fn caused_by(cause: Rc<Cause>) -> Self {
        Self {
            cause,
            kind: Type::Unknown,
            is_after_apply: false,
            insight: Insight::Bounds,
            is_original: false,
            settles_to: None,
            unconverted: None,
            members: Members::default(),
        }
    }

    pub fn because(reason: impl Into<String>) -> Self {
        Cause { reason: reason.into(), ..Cause::default() }.into()
    }

    /// An attribute that a resource gets when it is created.
    pub fn after_apply(instance: &Rc<Instance>, attribute: &str, span: Span) -> Self {
        let name = format!("{}.{attribute}", instance.address);
        let mut cause = Cause::named(name, "is known only after apply", span);
        cause.attribute = Some((instance.clone(), attribute.into()));
        Self { is_after_apply: true, ..cause.into() }
    }

    /// A value computed from this one, which Terraform may know when it plans even so.
    pub fn inconclusive(&self) -> Self {
        Self::caused_by(self.cause.clone())
    }

    /// A value computed from this one's elements, which Terraform cannot know before it knows
    /// those.
    pub fn derived(&self) -> Self {
        let is_after_apply = self.is_after_apply && self.insight != Insight::Elements;
        Self { is_after_apply, ..self.inconclusive() }
    }

    /// A value computed from all of this one, of which Terraform knows nothing until it has all.
    pub fn opaque(&self) -> Self {
        Self {
            is_after_apply: self.is_after_apply,
            insight: Insight::Nothing,
            ..self.inconclusive()
        }
    }

    /// An element of this one.
    pub fn part(&self) -> Self {
        Self { insight: Insight::Nothing, ..self.derived() }
    }

    /// A value whose type, too, Terraform learns only together with this one.
    pub fn untyped(&self) -> Self {
        let part = self.part();
        let kind = if part.is_after_apply { Type::Any } else { Type::Unknown };
        part.of_type(kind)
    }

    pub fn of_type(self, kind: Type) -> Self {
        Self { kind: kind.bounded(), ..self }
    }

    pub fn settling_to(self, value: &Value) -> Self {
        Self { settles_to: Some(value.settled().clone()), ..self }
    }

    /// Notes that it is `value`, converted to a type that we do not know.
    pub fn converted_from(self, value: Value) -> Self {
        let unknown = self.with_members(value.as_items().unwrap_or_default());
        Self { unconverted: Some(Rc::new(value)), ..unknown }
    }

    /// Notes that it contains the strings among `items`.
    pub fn with_members<'a>(self, items: impl IntoIterator<Item = &'a Value>) -> Self {
        let strings: Vec<_> =
            items.into_iter().filter(|item| item.as_str().is_some()).cloned().collect();
        if strings.is_empty() {
            return self;
        }
        Self { members: Members(Some(Collection::of_items(strings))), ..self }
    }

    /// The same unknown, with the values that it carries made secrets.
    pub(super) fn concealed(&self) -> Self {
        let hide = |value: &Value| value.clone().secret_if(true);
        Self {
            settles_to: self.settles_to.as_ref().map(hide),
            unconverted: self.unconverted.as_deref().map(|value| Rc::new(hide(value))),
            members: Members::default(),
            ..self.clone()
        }
    }

    /// The summaries of the values that it carries.
    pub(super) fn carried(&self) -> impl Iterator<Item = Summary> {
        let members = self.members.0.iter().map(|members| members.summary.clone());
        self.settles_to.iter().chain(self.unconverted.as_deref()).map(Value::summary).chain(members)
    }

    pub fn settled_truth(&self) -> Option<bool> {
        match self.settles_to.as_ref()?.kind {
            Kind::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    /// The one that explains a result computed from both. Only an after-apply value proves
    /// anything, so the other wins.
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
        if !self.is_original {
            return None;
        }
        let (instance, name) = self.cause.attribute.as_ref()?;
        Some((instance, name))
    }

    /// Whether it is an id, or turns out to be one after apply.
    pub fn settles_to_id(&self) -> bool {
        let settled = self.settles_to.as_ref().and_then(Value::as_unknown);
        settled.map_or(self, |settled| settled).is_id()
    }

    /// Whether it is the id of a resource, which is never empty and equals nothing but itself.
    pub fn is_id(&self) -> bool {
        self.attribute().is_some_and(|(_, name)| name == "id" || name.ends_with("_id"))
    }
}
