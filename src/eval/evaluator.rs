//! The state of one start's evaluation, and its budget.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{
    Context, Expansion, Failure, InputId, Instance, Memo, Operation, Outcome, Reads, Scope, Value,
};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Variable;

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

    /// An input's value was compared with `constant`.
    fn compared(&self, _input: InputId, _constant: &Value) {}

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
    /// Without one, we see what `terraform validate` sees: no variables, no attributes and no instance keys.
    pub(super) provider: Option<Rc<dyn Provider + 't>>,
    pub root: Rc<Instance>,
    /// By instance, and by the place of the declaration or argument.
    pub(super) values: Memo<(usize, Span), Value>,
    pub(super) expansions: Memo<(usize, Span), Rc<Expansion>>,
    pub(super) reads: RefCell<Reads>,
    pub(super) pending: RefCell<Vec<Span>>,
    pub(super) instances: Cell<usize>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    /// Once the budget is spent, everything fails in this one way.
    exhausted: RefCell<Option<Failure>>,
}

impl<'t> Evaluator<'t> {
    pub fn new(context: &'t Context<'t>, provider: Option<Rc<dyn Provider + 't>>) -> Self {
        Self {
            context,
            provider,
            root: Rc::new(Instance::root()),
            values: Memo::default(),
            expansions: Memo::default(),
            reads: RefCell::default(),
            pending: RefCell::default(),
            instances: Cell::new(0),
            steps: Cell::new(0),
            depth: Cell::new(0),
            exhausted: RefCell::default(),
        }
    }

    /// Evaluates a whole argument. Like Terraform, it checks references even in branches that are not taken.
    pub fn evaluate(&self, scope: &Scope, expr: &Expr) -> Outcome {
        self.check_references(scope, expr)?;
        self.eval(scope, expr)
    }

    /// An argument of a resource or module call, or null if it is absent.
    pub fn argument(&self, instance: &Instance, name: &str) -> Outcome {
        let Some(attribute) = instance.body().and_then(|body| body.attribute(name)) else {
            return Ok(Value::null());
        };
        let compute = || self.evaluate(&Scope::arguments_of(instance), &attribute.value);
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

    pub(super) fn note_comparison(&self, a: &Value, b: &Value) {
        for (value, constant) in [(a, b), (b, a)] {
            if let (Some(provider), Some(input), None, false) =
                (&self.provider, value.input, constant.input, constant.is_secret)
            {
                provider.compared(input, constant);
            }
        }
    }

    pub fn steps(&self) -> usize {
        self.steps.get()
    }

    pub fn charge(&self, steps: usize, span: Span) -> Outcome<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= limits::STEPS {
            return Ok(());
        }
        Err(self.exhaust(span, format!("evaluation takes more than {} steps", limits::STEPS)))
    }

    /// Pays for looking through a value, which is much cheaper than building it.
    pub(super) fn charge_scan(&self, value: &Value, span: Span) -> Outcome<()> {
        self.charge(value.size() / (8 * limits::ELEMENT_SIZE), span)
    }

    pub(super) fn exhaust(&self, span: Span, message: String) -> Failure {
        self.steps.set(self.steps.get().max(limits::STEPS + 1));
        self.exhausted.borrow_mut().get_or_insert_with(|| Failure::limit(span, message)).clone()
    }

    /// Refuses a value of this size before it is built.
    pub(super) fn allow_size(&self, size: usize, span: Span) -> Outcome<()> {
        if size <= limits::VALUE_SIZE {
            return Ok(());
        }
        Err(self
            .exhaust(span, format!("this value is larger than {} MiB", limits::VALUE_SIZE >> 20)))
    }

    /// Runs one more level of evaluation, on a stack that has room for it.
    pub(super) fn deeper(&self, span: Span, compute: impl FnOnce() -> Outcome) -> Outcome {
        self.charge(1, span)?;
        if self.depth.get() >= limits::EVALUATION_DEPTH {
            let message = format!(
                "more than {} expressions wait for one another here",
                limits::EVALUATION_DEPTH
            );
            return Err(self.exhaust(span, message));
        }
        self.depth.set(self.depth.get() + 1);
        // The reserve covers a walk over the deepest value or expression that the limits allow.
        let outcome = stacker::maybe_grow(512 << 10, 8 << 20, compute);
        self.depth.set(self.depth.get() - 1);
        outcome
    }

    pub(super) fn eval(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let value = self.deeper(expr.span, || self.eval_kind(scope, expr))?;
        let summary = value.summary();
        self.allow_size(summary.size, expr.span)?;
        if summary.depth > limits::VALUE_DEPTH {
            return Err(self.exhaust(
                expr.span,
                format!("this value is nested more than {} levels deep", limits::VALUE_DEPTH),
            ));
        }
        Ok(value.at(expr.span))
    }
}
