//! Input variables: where their values come from, their types and their validation.

use std::rc::Rc;

use super::convert::Truth;
use super::value::Fields;
use super::{Cause, Evaluator, Failure, Instance, Outcome, Scope, Type, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::ELEMENT_SIZE;
use crate::syntax::{
    Placement, {self},
};
use crate::terraform::{Given, Variable};

impl Evaluator<'_> {
    pub(super) fn variable(&self, module: &Rc<Instance>, variable: &Variable) -> Outcome {
        let header = variable.block.header;
        self.values.get(self, (module.id, header), header, || {
            let Some(provider) = &self.provider else {
                return Ok(Cause::named(
                    format!("var.{}", variable.name),
                    "is not planned yet",
                    header,
                )
                .into());
            };
            let Some(call) = &module.declaration else {
                return provider.root_variable(self, variable);
            };
            let given = call
                .value(&variable.name)
                .map(|_| self.argument(module, &variable.name))
                .transpose()?;
            match self.accept(variable, given)? {
                Some(value) => Ok(value),
                None if self.module_of(module).is_some_and(|module| module.is_partial) => {
                    Ok(Cause::reported().into())
                }
                None => {
                    let message = format!("{} needs a value for `{}`", call.address, variable.name);
                    Err(Failure::fatal(
                        Diagnostic::new(Code::InvalidExpression, call.block.header, message)
                            .related(header, "it has no default"),
                    ))
                }
            }
        })
    }

    pub fn variable_type(&self, variable: &Variable) -> Option<Type> {
        variable.block.body.value("type").map(|expr| self.read_type(expr))
    }

    /// The value of a variable of the template, from a tfvars file or a flag, or else its default.
    pub fn root_value(&self, variable: &Variable, given: Option<&Given>) -> Outcome<Option<Value>> {
        let header = variable.block.header;
        let given = given.map(|given| match (given, self.variable_type(variable)) {
            (Given::Expr(expr), _) => self.eval(&Scope::CONSTANT, expr),
            (Given::Text(text), None | Some(Type::String | Type::Number | Type::Bool)) => {
                Ok(text.as_str().into())
            }
            (Given::Text(text), _) => {
                let value = syntax::parse_expression(text, Placement::Within(header))
                    .ok()
                    .and_then(|expr| self.eval(&Scope::CONSTANT, &expr).ok());
                value.ok_or_else(|| {
                    Failure::invalid(
                        header,
                        format!("the value given for var.{} is not an HCL constant", variable.name),
                    )
                })
            }
        });
        self.accept(
            variable,
            given.transpose().map_err(|failure| Failure::fatal(failure.diagnostic()))?,
        )
    }

    /// Applies the default and the type. `None` if the variable has no value.
    fn accept(&self, variable: &Variable, given: Option<Value>) -> Outcome<Option<Value>> {
        let given =
            given.filter(|value| !value.is_null() || variable.flag("nullable") != Some(false));
        let value = match (given, variable.block.body.value("default")) {
            (Some(given), _) => given,
            (None, Some(default)) => self.eval(&Scope::CONSTANT, default)?,
            (None, None) => return Ok(None),
        };
        let header = variable.block.header;
        self.charge(value.size() / ELEMENT_SIZE, header)?;
        let value = value.secret_if(variable.is_sensitive());
        let converted =
            value.convert(&self.variable_type(variable).unwrap_or(Type::Any)).map_err(|reason| {
                let message =
                    format!("this value does not fit the type of var.{}: {reason}", variable.name);
                Failure::fatal(
                    Diagnostic::new(
                        Code::InvalidExpression,
                        value.origin.unwrap_or(header),
                        message,
                    )
                    .related(header, "declared here"),
                )
            });
        converted.map(Some)
    }

    /// Whether one of a template variable's validations surely refuses the value.
    pub fn is_refused(&self, variable: &Variable, value: &Value) -> bool {
        let this = Value::object(Fields::from([(variable.name.clone(), value.clone())]));
        let root = Scope::inside(&self.root);
        let mut conditions = variable
            .block
            .body
            .blocks_of("validation")
            .filter_map(|validation| validation.body.value("condition"));
        conditions.any(|condition| {
            // A condition on anything but the variable itself could need the value that we are still computing.
            let is_own = |reference: &syntax::Reference| {
                reference.root == "var"
                    && reference.steps.first().and_then(|step| step.attribute())
                        == Some(&variable.name)
            };
            condition.references().iter().all(is_own)
                && matches!(
                    self.truth(&root.with("var", &this), condition),
                    Ok(Truth::Known(false)) | Err(_)
                )
        })
    }
}
