//! What the Coder provider computes in one build.

use std::cell::RefCell;
use std::rc::Rc;

use super::Template;
use super::input::{Domain, Input, Reading};
use super::parameter::Parameter;
use crate::diagnostic::{BuildKind, When, words};
use crate::eval::{
    Cause, Evaluator, Failure, InputId, Instance, Kind, Memo, Outcome, Provider, Reads, Scope,
    Type, Unknown, Value,
};
use crate::source::Span;
use crate::terraform::{Given, Mode, Variable, nested_kind};

const TRANSITION: InputId = InputId(0);
const PREBUILD: InputId = InputId(1);
/// What reading a parameter's definition costs, in evaluation steps.
const PARAMETER_COST: usize = 25;

pub(super) struct CoderProvider<'t> {
    template: &'t Template<'t>,
    when: When,
    /// Indexed by `InputId`.
    readings: RefCell<Vec<Rc<Reading>>>,
    parameters: Memo<usize, Value>,
}

impl<'t> CoderProvider<'t> {
    pub fn new(template: &'t Template<'t>, when: When) -> Self {
        let facts = [Input::Transition, Input::Prebuild].map(|input| {
            Rc::new(Reading::new(input, Some(when.build.name().into()), Domain::Build))
        });
        Self { template, when, readings: RefCell::new(facts.into()), parameters: Memo::default() }
    }

    pub fn readings(&self, reads: &Reads) -> Vec<Rc<Reading>> {
        reads.ids().iter().map(|id| self.readings.borrow()[id.0 as usize].clone()).collect()
    }

    fn read(&self, evaluator: &Evaluator, reading: Reading, value: Value) -> Value {
        let id = InputId(self.readings.borrow().len() as u32);
        self.readings.borrow_mut().push(Rc::new(reading));
        evaluator.note_read(id);
        Value { input: Some(id), ..value }
    }

    fn workspace(&self, evaluator: &Evaluator, name: &str) -> Option<Value> {
        let (starts, is_prebuild) =
            (self.when.build != BuildKind::Stop, self.when.build == BuildKind::Prebuild);
        let (input, value) = match name {
            "start_count" => (TRANSITION, usize::from(starts).into()),
            "transition" => (TRANSITION, if starts { "start" } else { "stop" }.into()),
            "is_prebuild" => (PREBUILD, is_prebuild.into()),
            "prebuild_count" => (PREBUILD, usize::from(is_prebuild).into()),
            _ => return None,
        };
        evaluator.note_read(input);
        Some(value)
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
        evaluator.charge(PARAMETER_COST, header)?;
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
        let input = Input::Parameter(name.clone());
        if let Some(fixed) = self.template.fixed_parameters.get(&name) {
            return Ok(self.read(
                evaluator,
                Reading::new(input, Some(fixed.clone()), Domain::Fixed),
                fixed.as_str().into(),
            ));
        }
        let default = evaluator.argument(instance, "default")?;
        let default = default.convert(&Type::String).map_err(|reason| {
            Failure::invalid(
                default.origin.unwrap_or(header),
                format!("a parameter's default is text: {reason}"),
            )
        })?;
        let parameter = Parameter::read(evaluator, instance, !default.is_null());
        let chosen = input.chosen_in(&self.when);
        let value = match (chosen, default.to_text()) {
            (Some(chosen), _) => chosen.as_str().into(),
            (None, Some(text)) => Value::from(text).secret_if(default.is_secret),
            (None, None) => {
                let lacks = if default.is_null() {
                    "has no default"
                } else {
                    "has a default that is not known here"
                };
                let cause =
                    Cause::named(format!("the parameter {}", words::quote(&name)), lacks, header);
                Cause { remedy: input.remedy(), ..cause }.into()
            }
        };
        let is_import_only = chosen.is_some_and(|chosen| parameter.is_import_value(chosen));
        let is_forbidden = match chosen {
            Some(chosen) => !is_import_only && !parameter.allows(chosen),
            None => value.as_str().is_some_and(|default| parameter.forbids(default)),
        };
        let reading = Reading {
            is_forbidden,
            is_import_only,
            ..Reading::new(input, value.to_text(), Domain::Parameter(parameter))
        };
        Ok(self.read(evaluator, reading, value))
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
                Ok(self.workspace(evaluator, name).unwrap_or_else(per_workspace))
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
        let (name, values) = (&variable.name, &self.template.values);
        let input = Input::Variable(name.clone());
        let chosen = input.chosen_in(&self.when).map(|text| Given::Text(text.clone()));
        let given = chosen.as_ref().or(values.given.get(name));
        if given.is_none() && values.is_partial {
            return Ok(Cause::reported().into());
        }
        let outcome = evaluator.root_value(variable, given);
        let is_forbidden = chosen.is_some()
            && !matches!(&outcome, Ok(Some(value)) if !evaluator.is_refused(variable, value));
        let value = if is_forbidden { None } else { outcome? }.unwrap_or_else(|| {
            let cause = Cause::named(format!("var.{name}"), "has no value", variable.block.header);
            Cause { remedy: input.remedy(), ..cause }.into()
        });
        let is_bool = matches!(value.kind, Kind::Bool(_))
            || chosen.is_some() && matches!(value.as_str(), Some("true" | "false"));
        let domain = match evaluator.variable_type(variable) {
            // A finding would have to print the value that was tried.
            _ if variable.is_sensitive() || self.template.fixed_variables.contains(name) => {
                Domain::Fixed
            }
            Some(Type::Bool) => Domain::Variable { is_boolean: true, is_exhaustive: true },
            None | Some(Type::String | Type::Number | Type::Any) => {
                Domain::Variable { is_boolean: is_bool, is_exhaustive: false }
            }
            Some(_) => Domain::Fixed,
        };
        Ok(self.read(
            evaluator,
            Reading { is_forbidden, ..Reading::new(input, value.to_text(), domain) },
            value,
        ))
    }

    fn compared(&self, input: InputId, constant: &Value) {
        let reading = &self.readings.borrow()[input.0 as usize];
        if reading.takes_hints() {
            self.template.hints.borrow_mut().compared(&reading.input, constant);
        }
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
