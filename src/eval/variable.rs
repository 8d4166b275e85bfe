//! Input variables: where their values come from, their types and their validation.
//!
//! <https://developer.hashicorp.com/terraform/language/values/variables>

use std::rc::Rc;

use super::equality::Truth;
use super::value::Fields;
use super::{Blame, Cause, Evaluator, Failure, Instance, Outcome, Scope, Type, Value};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::syntax::{self, Block, Expr, Placement, Reference, Step};
use crate::terraform::{Declaration, Given, Variable};

impl Evaluator<'_> {
    /// The value of a variable in a module instance. It fails if a validation of it alone refuses
    /// the input.
    pub(super) fn variable_value(&self, module: &Rc<Instance>, variable: &Variable) -> Outcome {
        let header = variable.block.header;
        self.values.get(self, (module.id, header), header, || {
            if variable.flag("ephemeral") == Some(true) {
                self.note_ephemeral();
            }

            let value = match (&self.provider, &module.declaration) {
                (None, _) => {
                    Cause::named(format!("var.{}", variable.name), "is not planned yet", header)
                        .into()
                }
                (Some(provider), None) => provider.root_variable(self, variable)?,
                (Some(_), Some(call)) => return self.input(module, call, variable),
            };

            // A value that is not known still has the variable's type.
            if value.as_unknown().is_none() {
                return Ok(value);
            }
            let kind = self.variable_type(variable).unwrap_or(Type::Any);
            Ok(value.convert(&kind).unwrap_or(value))
        })
    }

    /// The value that a call gives a variable of its module.
    fn input(&self, module: &Rc<Instance>, call: &Declaration, variable: &Variable) -> Outcome {
        self.pay_for_source(variable.block.span)?;
        let given = match call.value(&variable.name) {
            Some(expr) if expr.is_written_out() => Some(
                self.argument(module, &variable.name)
                    .map_err(|failure| discreet(variable, failure))?,
            ),
            Some(_) => Some(self.argument(module, &variable.name)?),
            None => None,
        };

        let Some(value) = self.accept(variable, given)? else {
            if self.module_of(module).is_some_and(|module| module.is_partial) {
                return Ok(Cause::reported().into());
            }
            let message = format!("{} needs a value for `{}`", call.address, variable.name);
            let diagnostic = Diagnostic::new(Code::InvalidExpression, call.block.header, message);
            return Err(Failure::fatal(
                diagnostic.related(variable.block.header, "it has no default"),
            ));
        };

        // A condition on anything else could need the value that is still being computed.
        let alone = Value::object(Fields::from([(variable.name.clone(), value.clone())]));
        let inside = Scope::inside(module);
        for (validation, condition) in validations(variable) {
            if is_about_only(condition, variable) {
                self.validate(&inside.with("var", &alone), call, variable, validation, &value)?;
            }
        }
        Ok(value)
    }

    /// The value of a variable, after all its validations, also those that compare it with other
    /// values.
    pub fn variable(&self, module: &Rc<Instance>, variable: &Variable) -> Outcome {
        let value = self.variable_value(module, variable)?;
        let Some(call) = &module.declaration else { return Ok(value) };

        for (validation, condition) in validations(variable) {
            if !is_about_only(condition, variable) {
                self.validate(&Scope::inside(module), call, variable, validation, &value)?;
            }
        }
        Ok(value)
    }

    fn validate(
        &self,
        scope: &Scope,
        call: &Declaration,
        variable: &Variable,
        validation: &Block,
        value: &Value,
    ) -> Outcome<()> {
        let Some(condition) = validation.body.value("condition") else { return Ok(()) };
        // A condition that fails to evaluate refuses the value as well.
        if let Ok(Truth::Known(true) | Truth::Unknown(_)) =
            Failure::recover(self.truth(scope, condition))?
        {
            return Ok(());
        }

        let written = call.value(&variable.name).map_or(call.block.header, |expr| expr.span);
        let message =
            format!("{} refuses {} for `{}`", call.address, value.describe(), variable.name);
        let mut diagnostic = Diagnostic::new(Code::InvalidExpression, written, message)
            .related(condition.span, "this condition does not hold");
        if let Some(text) = validation.body.value("error_message").and_then(Expr::as_str) {
            diagnostic = diagnostic.help(format!("the module says: {}", words::clip(text.trim())));
        }
        let blame = if value.has_input() { Blame::OpenInput } else { Blame::Expression };
        Err(Failure::fatal(diagnostic).blaming(blame))
    }

    pub fn variable_type(&self, variable: &Variable) -> Option<Type> {
        variable.block.body.value("type").map(|expr| self.read_type(expr))
    }

    /// The value of a variable of the template, from a tfvars file or a flag, or else its default.
    pub fn root_value(&self, variable: &Variable, given: Option<&Given>) -> Outcome<Option<Value>> {
        let given = given.map(|given| self.given_value(variable, given)).transpose();
        self.accept(variable, given.map_err(|failure| discreet(variable, failure))?)
    }

    fn given_value(&self, variable: &Variable, given: &Given) -> Outcome {
        let header = variable.block.header;
        let text = match given {
            Given::Expr(expr) => return self.written_value(variable, expr),
            Given::Text(text) => text,
        };
        if self.variable_type(variable).is_none_or(|kind| kind.is_primitive()) {
            return self.literal(text, header);
        }

        let expr = syntax::parse_expression(text, Placement::Within(header)).ok();
        expr.and_then(|expr| self.written_value(variable, &expr).ok()).ok_or_else(|| {
            let message =
                format!("the value given for var.{} is not an HCL constant", variable.name);
            Failure::invalid(header, message)
        })
    }

    /// The value of a default, or of what a file or a flag gives. Terraform allows no call there,
    /// and a note about an unknown function would name what may be a secret.
    fn written_value(&self, variable: &Variable, expr: &Expr) -> Outcome {
        if variable.is_sensitive() && expr.has_call() {
            return Err(Failure::invalid(expr.span, "a function cannot be called here"));
        }
        self.eval(&Scope::CONSTANT, expr)
    }

    /// Applies the default and the type. `None` if the variable has no value.
    fn accept(&self, variable: &Variable, given: Option<Value>) -> Outcome<Option<Value>> {
        let header = variable.block.header;
        let refuses_null = variable.flag("nullable") == Some(false);
        let value = match (given, variable.block.body.value("default")) {
            (Some(given), _) if !(given.is_null() && refuses_null) => given,
            (_, Some(default)) => self
                .written_value(variable, default)
                .map_err(|failure| discreet(variable, failure))?,
            (_, None) => return Ok(None),
        };

        let written = value.origin.unwrap_or(header);
        let value = self.concealed(value, variable.is_sensitive(), header)?;
        let kind = self.variable_type(variable).unwrap_or(Type::Any);
        match self.conform(&value, &kind, header)? {
            Ok(converted) => Ok(Some(converted)),
            Err(mismatch) => {
                let name = &variable.name;
                let message = format!("this value does not fit the type of var.{name}: {mismatch}");
                let span = if value.is_secret { header } else { written };
                let diagnostic = Diagnostic::new(Code::InvalidExpression, span, message);
                Err(Failure::fatal(diagnostic.related(header, "declared here")))
            }
        }
    }
}

/// Each `validation` block, with its condition.
fn validations(variable: &Variable) -> impl Iterator<Item = (&Block, &Expr)> {
    let blocks = variable.block.body.blocks_of("validation");
    blocks.filter_map(|block| Some((block, block.body.value("condition")?)))
}

fn is_about_only(condition: &Expr, variable: &Variable) -> bool {
    let is_own = |reference: &Reference| {
        let name = reference.steps.first().and_then(Step::attribute);
        reference.root == "var" && name == Some(&variable.name)
    };
    condition.references().iter().all(is_own)
}

/// The fault of a constant that is written for a variable. Its words could quote a sensitive value.
fn discreet(variable: &Variable, failure: Failure) -> Failure {
    if !variable.is_sensitive() || failure.is_limit() {
        return failure.into_fatal();
    }

    let span = failure.diagnostic().span;
    let message =
        format!("the value of the sensitive var.{} is not a valid constant", variable.name);
    let diagnostic = Diagnostic::new(Code::InvalidExpression, span, message);
    Failure::fatal(diagnostic.help("text needs double quotes"))
}
