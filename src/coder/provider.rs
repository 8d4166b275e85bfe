//! What the Coder provider computes in one build.

use std::rc::Rc;

use super::input::Feed;
use crate::eval::{
    Cause, Evaluator, Instance, Memo, Operation, Outcome, Provider, Scope, Type, Unknown, Value,
};
use crate::source::Span;
use crate::terraform::{Mode, Variable, nested_kind};

pub(super) struct CoderProvider<'t> {
    pub feed: Feed<'t>,
    parameters: Memo<usize, Value>,
}

impl<'t> CoderProvider<'t> {
    pub fn new(feed: Feed<'t>) -> Self {
        Self { feed, parameters: Memo::default() }
    }

    fn parameter(&self, evaluator: &Evaluator, instance: &Rc<Instance>, header: Span) -> Outcome {
        let Some(name) = evaluator
            .argument(instance, "name")
            .map(|name| name.to_text().filter(|_| !name.is_secret))?
        else {
            return Ok(Cause::named(
                format!("{}.value", instance.address),
                "belongs to a parameter whose name is unknown",
                header,
            )
            .into());
        };
        if let Some(span) = waits_for_a_resource(evaluator, instance) {
            let cause = Cause::named(
                format!("{}.value", instance.address),
                "is read only during apply, because of a `depends_on`",
                span,
            );
            let remedy = Some(
                "remove that `depends_on`, or declare the parameter where it does not apply".into(),
            );
            return Ok(Unknown { is_after_apply: true, ..Cause { remedy, ..cause }.into() }.into());
        }
        self.feed.parameter(evaluator, instance, &name, header)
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
            Cause::named(
                format!("{}.{name}", instance.address),
                "differs from one workspace to the next",
                span,
            )
            .into()
        };
        let or_default = |default: Value, kind: Type| {
            let value = evaluator.argument(instance, name)?;
            Ok(if value.is_null() { default } else { value.convert(&kind).unwrap_or(value) })
        };
        Some(match (declaration.mode, declaration.kind.as_str(), name) {
            (Mode::Data, "coder_workspace", _) => {
                Ok(self.feed.workspace(evaluator, name).unwrap_or_else(per_workspace))
            }
            (Mode::Data, "coder_workspace_owner", _) => Ok(per_workspace()),
            (Mode::Data, "coder_parameter", "value") => {
                self.parameters.get(evaluator, instance.id, header, || {
                    self.parameter(evaluator, instance, header)
                })
            }
            (Mode::Data, "coder_parameter", "option") => options(evaluator, instance),
            (Mode::Data, "coder_parameter", "default") if declaration.value(name).is_some() => {
                or_default(Value::null(), Type::String)
            }
            (Mode::Resource, "coder_agent", "token" | "init_script")
            | (Mode::Resource, "coder_devcontainer", "subagent_id") => {
                Ok(Unknown::after_apply(instance, name, span).into())
            }
            (
                Mode::Resource,
                "coder_script",
                "run_on_start" | "run_on_stop" | "start_blocks_login",
            ) => or_default(false.into(), Type::Bool),
            (Mode::Resource, "coder_script", "timeout") => or_default(0.into(), Type::Number),
            _ => return None,
        })
    }

    fn root_variable(&self, evaluator: &Evaluator, variable: &Variable) -> Outcome {
        self.feed.root_variable(evaluator, variable)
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

/// The entry in its own `depends_on`, or in that of a module around it, that makes Terraform put off a data source.
fn waits_for_a_resource(evaluator: &Evaluator, source: &Rc<Instance>) -> Option<Span> {
    std::iter::successors(Some(source), |instance| instance.parent.as_ref()).find_map(|instance| {
        let (module, entries) =
            (instance.parent.as_ref()?, instance.body()?.value("depends_on")?.references());
        entries.into_iter().find_map(|entry| {
            let address = format!("{}.{}", entry.root, entry.steps.first()?.attribute()?);
            let resource = evaluator
                .module_of(module)?
                .declarations
                .get(&address)
                .filter(|it| it.mode == Mode::Resource)?;
            let all = evaluator.expand(module, resource).ok()?;
            all.instances.iter().any(|one| one.condition.is_none()).then_some(entry.root_span)
        })
    })
}

/// A parameter's `option` blocks, as the list that `.option` gives.
fn options(evaluator: &Evaluator, parameter: &Instance) -> Outcome {
    let mut options = Vec::new();
    for block in parameter
        .body()
        .iter()
        .flat_map(|body| &body.blocks)
        .filter(|block| nested_kind(block) == "option")
    {
        let condition = evaluator.each_block(
            &Scope::arguments_of(parameter),
            block,
            &mut |scope, body, _| {
                let field = |name: &str| {
                    let value = body
                        .value(name)
                        .map_or(Ok("".into()), |expr| evaluator.evaluate(scope, expr))?;
                    Ok((name.to_owned(), value.convert(&Type::String).unwrap_or(value)))
                };
                options.push(Value::object(
                    ["name", "value", "description", "icon"]
                        .into_iter()
                        .map(field)
                        .collect::<Outcome<_>>()?,
                ));
                Ok(())
            },
        )?;
        if let Some(condition) = condition {
            return Ok(condition.unknown.inconclusive().into());
        }
    }
    Ok(Value::list(options))
}
