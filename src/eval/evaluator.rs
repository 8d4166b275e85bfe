//! The state of one build's evaluation.

use std::cell::RefCell;
use std::rc::Rc;

use super::budget::Budget;
use super::deferral::Awaited;
use super::{
    Context, Expansion, Failure, InputId, Instance, Memo, Operation, Outcome, Reads, Schema, Scope,
    Type, Unknown, Value,
};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::terraform::{Declaration, Variable};

/// What the configuration alone does not say.
pub trait Provider {
    /// An attribute that a provider computes. `None` leaves it to the resource's own arguments.
    fn attribute(
        &self,
        evaluator: &Evaluator,
        instance: &Rc<Instance>,
        name: &str,
        span: Span,
    ) -> Option<Outcome>;

    /// The value of one of the template's own variables.
    fn root_variable(&self, evaluator: &Evaluator, variable: &Variable) -> Outcome;

    /// The outcome to go on with for a test whose result is unknown, if there is one.
    fn suppose(&self, _: &Evaluator, _: &Scope, _test: &Expr, _result: &Unknown) -> Option<bool> {
        None
    }

    /// An operation was applied to operands that hold an input. One that failed has no result.
    fn used(
        &self,
        _evaluator: &Evaluator,
        _operation: Operation,
        _operands: &[&Value],
        _result: Option<&mut Value>,
        _span: Span,
    ) {
    }
}

pub struct Evaluator<'t> {
    pub context: &'t Context<'t>,
    /// Without one, we see what `terraform validate` sees: the types of variables and attributes,
    /// but not their values, and no instance keys.
    pub(super) provider: Option<Rc<dyn Provider + 't>>,
    /// What a provider's schema says of an attribute, if that is known.
    pub schema: fn(&Declaration, &str) -> Option<Schema>,
    pub root: Rc<Instance>,
    /// By instance, and by the place of the declaration or argument.
    pub(super) values: Memo<(usize, Span), Value>,
    pub(super) expansions: Memo<(usize, Span), Rc<Expansion>>,
    /// What a data source, or every data source in a module, waits for.
    pub(super) deferrals: Memo<usize, Option<Awaited>>,
    pub(super) reads: RefCell<Reads>,
    /// The names of what is being computed, outermost first.
    pub(super) pending: RefCell<Vec<Span>>,
    pub(super) budget: Budget,
}

impl<'t> Evaluator<'t> {
    pub fn new(context: &'t Context<'t>, provider: Option<Rc<dyn Provider + 't>>) -> Self {
        Self {
            context,
            provider,
            schema: |_, _| None,
            root: Rc::new(Instance::root()),
            values: Memo::default(),
            expansions: Memo::default(),
            deferrals: Memo::default(),
            reads: RefCell::default(),
            pending: RefCell::default(),
            budget: Budget::default(),
        }
    }

    /// Whether it sees only what `terraform validate` sees.
    pub fn is_validating(&self) -> bool {
        self.provider.is_none()
    }

    /// Evaluates a whole argument. Like Terraform, it checks references even in branches that are
    /// not taken.
    pub fn evaluate(&self, scope: &Scope, expr: &Expr) -> Outcome {
        self.check_references(scope, expr)?;
        if scope.repeated.is_some_and(|instance| !instance.is_module()) {
            return self.lasting(expr.span, || self.eval(scope, expr));
        }
        self.eval(scope, expr)
    }

    /// An argument of a resource or module call, or null if it is absent.
    pub fn argument(&self, instance: &Instance, name: &str) -> Outcome {
        let Some(attribute) = instance.body().and_then(|body| body.attribute(name)) else {
            return Ok(Value::null());
        };

        let compute = || {
            let outcome = self.evaluate(&Scope::arguments_of(instance), &attribute.value);
            outcome.map_err(Failure::into_fatal)
        };
        if matches!(attribute.value.kind, ExprKind::Bool(_) | ExprKind::Number(_)) {
            return compute();
        }
        self.values.get(self, (instance.id, attribute.name_span), attribute.name_span, compute)
    }

    /// Runs `compute` and says which inputs it read. They do not count as read by the caller.
    pub fn tracked<T>(&self, compute: impl FnOnce() -> T) -> (T, Reads) {
        let outer = self.reads.take();
        let result = compute();
        (result, self.reads.replace(outer))
    }

    pub fn note_read(&self, input: InputId) {
        self.reads.borrow_mut().insert(input);
    }

    pub(super) fn eval(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let mut value = self.deeper(expr.span, || self.eval_kind(scope, expr))?;
        if let Some(outcome) = self.supposed(scope, expr, &value) {
            value = Value::from(outcome).secret_if(value.is_secret);
        }
        self.allow_value(&value, expr.span)?;
        Ok(value.at(expr.span))
    }

    fn supposed(&self, scope: &Scope, expr: &Expr, value: &Value) -> Option<bool> {
        let unknown = value.as_unknown()?;
        if !unknown.cause.is_known_at_plan {
            self.note_possible_failure();
        }
        if unknown.kind != Type::Bool || self.reads.borrow().may_fail {
            return None;
        }
        self.provider.as_ref()?.suppose(self, scope, expr, unknown)
    }
}
