//! What the Coder provider computes in one build.
//!
//! <https://github.com/coder/terraform-provider-coder/blob/main/provider/workspace.go>

use std::rc::Rc;

use super::input::Feed;
use crate::eval::{
    Cause, Evaluator, Instance, Memo, Operation, Outcome, Provider, Scope, Type, Unknown, Value,
};
use crate::source::Span;
use crate::syntax::{Body, Expr};
use crate::terraform::{Mode, Variable, nested_kind};

const OPTION_ATTRIBUTES: [&str; 4] = ["name", "value", "description", "icon"];
/// The memory of one option as an object, in evaluation steps.
const OPTION_STEPS: usize = 24;

pub(super) struct CoderProvider<'t> {
    pub feed: Feed<'t>,
    parameters: Memo<usize, Value>,
}

impl<'t> CoderProvider<'t> {
    pub fn new(feed: Feed<'t>) -> Self {
        Self { feed, parameters: Memo::default() }
    }

    fn parameter(&self, evaluator: &Evaluator, instance: &Rc<Instance>, header: Span) -> Outcome {
        let name = evaluator.argument(instance, "name")?;
        match name.to_text() {
            Some(text) if !name.is_secret => {
                self.feed.parameter(evaluator, instance, &text, header)
            }
            _ => {
                let predicate = "belongs to a parameter whose name is unknown";
                Ok(Cause::named(format!("{}.value", instance.address), predicate, header).into())
            }
        }
    }
}

impl Provider for CoderProvider<'_> {
    fn attribute(
        &self,
        evaluator: &Evaluator,
        instance: &Rc<Instance>,
        name: &str,
        span: Span,
    ) -> Option<Outcome> {
        let declaration = instance.declaration.as_ref()?;
        let header = declaration.block.header;
        let per_workspace = || {
            let predicate = "differs from one workspace to the next";
            let cause = Cause::named(format!("{}.{name}", instance.address), predicate, span);
            let variable = agent_variable(&declaration.kind, name);
            Cause { variable, is_known_at_plan: true, ..cause }.into()
        };
        let or_default = |default: Value| {
            let value = evaluator.argument(instance, name)?;
            Ok(if value.is_null() { default } else { value })
        };

        Some(match (declaration.mode, declaration.kind.as_str(), name) {
            (Mode::Data, "coder_workspace", _) => {
                Ok(self.feed.workspace(evaluator, name).unwrap_or_else(per_workspace))
            }
            (Mode::Data, "coder_workspace_owner", _)
            | (Mode::Data, "coder_task", "enabled" | "prompt") => Ok(per_workspace()),
            (Mode::Data, "coder_parameter", "value") => {
                let compute = || self.parameter(evaluator, instance, header);
                self.parameters.get(evaluator, instance.id, header, compute)
            }
            (Mode::Data, "coder_parameter", "option") => options(evaluator, instance),
            (Mode::Data, "coder_parameter", "default") if declaration.value(name).is_some() => {
                or_default(Value::null())
            }
            (Mode::Resource, "coder_script", "run_on_start" | "run_on_stop")
            | (Mode::Resource, "coder_script", "start_blocks_login") => or_default(false.into()),
            (Mode::Resource, "coder_script", "timeout") => or_default(0.into()),
            _ => return None,
        })
    }

    fn root_variable(&self, evaluator: &Evaluator, variable: &Variable) -> Outcome {
        self.feed.root_variable(evaluator, variable)
    }

    fn suppose(
        &self,
        evaluator: &Evaluator,
        scope: &Scope,
        test: &Expr,
        result: &Unknown,
    ) -> Option<bool> {
        self.feed.suppose(evaluator, scope, test, result)
    }

    fn used(
        &self,
        evaluator: &Evaluator,
        operation: Operation,
        operands: &[&Value],
        result: Option<&mut Value>,
        span: Span,
    ) {
        self.feed.used(evaluator, operation, operands, result, span);
    }
}

/// The variable in which the agent gives scripts the same value as this attribute.
fn agent_variable(kind: &str, attribute: &str) -> Option<&'static str> {
    match (kind, attribute) {
        ("coder_workspace", "name") => Some("CODER_WORKSPACE_NAME"),
        ("coder_workspace", "owner") | ("coder_workspace_owner", "name") => {
            Some("CODER_WORKSPACE_OWNER_NAME")
        }
        _ => None,
    }
}

/// A parameter's `option` blocks, as the list that `.option` gives.
fn options(evaluator: &Evaluator, parameter: &Instance) -> Outcome {
    let option_type = || Type::object(OPTION_ATTRIBUTES.map(|name| (name.into(), Type::String)));
    let scope = Scope::arguments_of(parameter);
    let blocks = parameter.body().into_iter().flat_map(|body| &body.blocks);

    let mut options = Vec::new();
    for block in blocks.filter(|block| nested_kind(block) == "option") {
        let condition = evaluator.each_block(&scope, block, &mut |scope, body, _| {
            evaluator.charge(OPTION_STEPS, block.header)?;
            options.push(option(evaluator, scope, body)?);
            Ok(())
        })?;
        if let Some(condition) = condition {
            return Ok(condition.unknown.inconclusive().of_type(Type::list(option_type())).into());
        }
    }
    Ok(Value::list(options).declared_as(|| Type::list(option_type())))
}

fn option(evaluator: &Evaluator, scope: &Scope, body: &Body) -> Outcome {
    let field = |name: &str| {
        let value = match body.value(name) {
            Some(expr) => evaluator.evaluate(scope, expr)?,
            None => "".into(),
        };
        Ok((name.to_owned(), value.convert(&Type::String).unwrap_or(value)))
    };
    Ok(Value::object(OPTION_ATTRIBUTES.into_iter().map(field).collect::<Outcome<_>>()?))
}
