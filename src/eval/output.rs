//! The outputs of modules.

use std::rc::Rc;

use super::budget::text_steps;
use super::{Cause, Evaluator, Failure, Instance, Kind, Outcome, Scope, Unknown, Value};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::Span;
use crate::syntax::{Block, Expr};
use crate::terraform::{Content, Module};

impl Evaluator<'_> {
    pub fn output(&self, instance: &Rc<Instance>, name: &str, span: Span) -> Outcome {
        self.charge(2 + 2 * text_steps(instance.address.len() + name.len()), span)?;
        let node = self.context.tree.node(instance.node);
        let cause =
            |predicate: &str| Cause::named(format!("{}.{name}", instance.address), predicate, span);

        let module = match &node.content {
            Content::Loaded(module) if self.provider.is_some() => module,
            Content::Loaded(module) => {
                return Ok(self.unplanned_output(module, name, cause("is not planned yet")));
            }
            Content::Opaque(opaque) => {
                let predicate =
                    format!("comes from a module that cannot be seen: {}", opaque.reason);
                let remedy = opaque.remedy.clone();
                return Ok(
                    Cause { is_reported: remedy.is_none(), remedy, ..cause(&predicate) }.into()
                );
            }
        };
        if let Some(fault) = module.refusal("output", name) {
            return Err(Failure::fatal(fault.clone()));
        }

        let output = module.outputs.get(name);
        match output.zip(output.and_then(|output| output.body.value("value"))) {
            Some((output, expr)) => {
                let value =
                    self.values.get(self, (instance.id, output.header), output.header, || {
                        self.output_value(instance, output, expr).map_err(Failure::into_fatal)
                    })?;
                if !node.provenance.is_catalogued {
                    return Ok(value);
                }
                // The catalogue has no text to point at.
                self.pay_for_result(&value, span)?;
                Ok(value.relocated(span))
            }
            None if module.may_declare(name) => Ok(Cause::reported().into()),
            None if node.provenance.is_catalogued => {
                let remedy = Some("run `orderlint fetch`".into());
                Ok(Cause { remedy, ..cause("is an output that the catalogue does not hold") }
                    .into())
            }
            None => {
                self.charge(module.outputs.len().saturating_mul(1 + name.len()), span)?;
                Err(no_such_output(instance, module, name, span))
            }
        }
    }

    /// Validation knows the type of an output that declares one.
    fn unplanned_output(&self, module: &Module, name: &str, cause: Cause) -> Value {
        let unknown = Unknown::from(cause);
        let constraint = module.outputs.get(name).and_then(|output| output.body.value("type"));

        match constraint.map(|constraint| self.read_type(constraint)) {
            Some(kind) if kind.is_primitive() => unknown.of_type(kind).into(),
            _ => unknown.into(),
        }
    }

    fn output_value(&self, instance: &Rc<Instance>, output: &Block, expr: &Expr) -> Outcome {
        let value = self.evaluate(&Scope::inside(instance), expr)?;
        let Some(constraint) = output.body.value("type") else { return Ok(value) };

        self.conform(&value, &self.read_type(constraint), expr.span)?.map_err(|mismatch| {
            let message = format!("this value does not fit the type of its output: {mismatch}");
            let diagnostic = Diagnostic::new(Code::InvalidExpression, expr.span, message);
            Failure::fatal(diagnostic.related(constraint.span, "the type is declared here"))
        })
    }
}

fn no_such_output(instance: &Instance, module: &Module, name: &str, span: Span) -> Failure {
    let message = format!("{} has no output `{name}`", instance.address);
    let mut diagnostic = Diagnostic::new(Code::InvalidExpression, span, message);
    if let Some(near) = nearest(name, module.outputs.keys().map(String::as_str)) {
        diagnostic = diagnostic.help(format!("did you mean `{}`?", near.name));
    }
    Failure::catchable(diagnostic)
}

impl Value {
    /// The value as if it, and each element, had been written at `span`.
    fn relocated(&self, span: Span) -> Value {
        let value = match &self.kind {
            Kind::Sequence(shape, items) => {
                Value::sequence(*shape, items.iter().map(|item| item.relocated(span)).collect())
            }
            Kind::String(text) => text.string.as_str().into(),
            kind => kind.clone().into(),
        };
        let value = Value { input: self.input, declared: self.declared.clone(), ..value };
        value.secret_if(self.is_secret).at(span)
    }
}
