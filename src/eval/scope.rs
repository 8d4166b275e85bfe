//! The names that an expression can see.

use std::rc::Rc;

use super::value::Fields;
use super::{Instance, Value};
use crate::syntax::{Expr, Reference};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The module instance whose declarations are visible. A template file and a constant see none.
    pub(super) module: Option<&'a Rc<Instance>>,
    /// The instance that gives `count` and `each`.
    pub(super) repeated: Option<&'a Instance>,
    names: Names<'a>,
}

#[derive(Clone, Copy)]
enum Names<'a> {
    None,
    All(&'a Fields),
    One(&'a str, &'a Value, &'a Scope<'a>),
}

impl<'a> Scope<'a> {
    pub const CONSTANT: Scope<'static> = Scope { module: None, repeated: None, names: Names::None };

    /// For the locals, outputs and `count`s of a module instance.
    pub fn inside(module: &'a Rc<Instance>) -> Self {
        Self { module: Some(module), ..Scope::CONSTANT }
    }

    /// For the arguments of a resource or of a module call.
    pub fn arguments_of(instance: &'a Instance) -> Self {
        Self { module: instance.parent.as_ref(), repeated: Some(instance), names: Names::None }
    }

    pub fn only(names: &'a Fields) -> Self {
        Self { names: Names::All(names), ..Scope::CONSTANT }
    }

    pub(super) fn with(&'a self, name: &'a str, value: &'a Value) -> Self {
        Self { names: Names::One(name, value, self), ..*self }
    }

    /// What `templatefile` or `templatestring` was given, inside the template that it renders.
    pub(super) fn template_variables(&self) -> Option<&'a Fields> {
        match self.names {
            Names::None => None,
            Names::All(names) => Some(names),
            Names::One(_, _, outer) => outer.template_variables(),
        }
    }

    /// The module instance, if the expression has one value wherever it stands in that.
    pub fn module_that_decides(&self, expr: &Expr) -> Option<&'a Instance> {
        let is_bound = |reference: &Reference| {
            matches!(reference.root, "count" | "each" | "self")
                || self.lookup(reference.root).is_some()
        };
        self.module.filter(|_| !expr.references().iter().any(is_bound)).map(Rc::as_ref)
    }

    pub(super) fn lookup(&self, wanted: &str) -> Option<&'a Value> {
        match self.names {
            Names::None => None,
            Names::All(names) => names.get(wanted),
            Names::One(name, value, _) if name == wanted => Some(value),
            Names::One(_, _, outer) => outer.lookup(wanted),
        }
    }
}
