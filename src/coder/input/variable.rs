//! The variables of the root module, as Coder passes them.

use super::usage::is_collection;
use super::{Domain, Feed, Input, Reading};
use crate::diagnostic::Label;
use crate::eval::{Cause, Evaluator, Kind, Outcome, Type, Value, to_json};
use crate::source::Span;
use crate::syntax::ExprKind;
use crate::terraform::{Given, Variable};

impl Feed<'_> {
    pub fn root_variable(&self, evaluator: &Evaluator, variable: &Variable) -> Outcome {
        let template = self.template;
        let input = Input::Variable(variable.name.clone());
        let chosen = input.chosen_in(&self.when).map(|text| Given::Text(text.clone()));
        let given = chosen.as_ref().or(template.values.given.get(&variable.name));
        if given.is_none() && template.values.is_partial {
            return Ok(Cause::reported().into());
        }

        let emptied = given.and_then(|given| self.empty_list_in_tfvars(given));
        let null = Given::Text("null".into());
        let outcome = match given {
            None if self.hides_defaults || self.is_required(variable) => Ok(None),
            _ if emptied.is_some() => evaluator.root_value(variable, Some(&null)),
            _ => evaluator.root_value(variable, given),
        };
        let is_forbidden = chosen.is_some() && outcome.is_err();
        let known = if is_forbidden { None } else { outcome? };
        let is_default = given.is_none() && known.is_some();
        let mut value = known.unwrap_or_else(|| {
            let cause = Cause::named(input.in_words(), "has no value", variable.block.header);
            Cause { remedy: input.remedy(), is_known_at_plan: true, ..cause }.into()
        });

        let kind = evaluator.variable_type(variable);
        let mut domain = self.domain(variable, kind.as_ref(), &value);
        let mut surprise =
            emptied.map(|span| Label::new(span, "`coder templates push` sends this as `null`"));
        if kind.is_none() && template.is_lone_module() {
            value = like_its_default(evaluator, variable, value);
        } else if kind.is_none()
            && let Some(text) = as_text(&value)
        {
            let message = "it has no `type`, so Coder passes it as text";
            surprise = Some(Label::new(variable.block.header, message));
            if is_collection(&value) {
                domain = self.domain(variable, None, &text);
            }
            value = text;
        }

        let text = match &domain {
            Domain::Collection(json, _) => Some(json.to_string()),
            _ => value.to_text(),
        };
        let mut reading = Reading::new(input, text, domain);
        reading.is_forbidden = is_forbidden;
        reading.is_module_default = is_default && template.is_lone_module();
        reading.surprise = surprise;

        let is_marked = !is_collection(&value) || matches!(reading.domain, Domain::Collection(..));
        let mark = self.read(evaluator, reading);
        if is_marked {
            value.input = Some(mark);
        }
        Ok(value)
    }

    /// Coder takes `default = null` for no default, and imports nothing until it has a value. See
    /// `convertTerraformVariable` in
    /// <https://github.com/coder/coder/blob/main/provisioner/terraform/tfparse/tfparse.go>.
    fn is_required(&self, variable: &Variable) -> bool {
        let default = variable.block.body.value("default");
        default.is_some_and(|default| matches!(default.kind, ExprKind::Null))
            && !self.template.is_lone_module()
    }

    /// Coder's CLI reads the template's own tfvars files, and writes an empty HCL list as `null`. See
    /// `parseVariableValuesFromHCL` in
    /// <https://github.com/coder/coder/blob/main/codersdk/templatevariables.go>.
    fn empty_list_in_tfvars(&self, given: &Given) -> Option<Span> {
        let Given::Expr(expr) = given else { return None };
        if !matches!(&expr.kind, ExprKind::Tuple(items) if items.is_empty()) {
            return None;
        }

        let file = self.template.sources().get(expr.span.file);
        let mut own_files = self.template.tree().root().root_files.iter();
        let is_sent = file.has_extension("tfvars")
            && own_files.any(|entry| entry.path == file.path && entry.name.ends_with(".tfvars"))
            && !self.template.is_lone_module();
        is_sent.then_some(expr.span)
    }

    fn domain(&self, variable: &Variable, kind: Option<&Type>, value: &Value) -> Domain {
        if self.template.fixed_variables.contains(&variable.name) {
            return Domain::Fixed;
        }

        match kind {
            None | Some(Type::String) if variable.is_sensitive() && !is_collection(value) => {
                Domain::SensitiveText
            }
            _ if variable.is_sensitive() => Domain::Untried,
            _ if is_collection(value) => match (kind, serde_json::from_str(&to_json(value))) {
                (Some(kind), Ok(json)) => Domain::Collection(json, kind.clone()),
                _ => Domain::Untried,
            },
            _ if matches!(value.kind, Kind::Bool(_)) => Domain::Boolean,
            Some(Type::Bool) => Domain::Boolean,
            Some(Type::Number) => Domain::Number,
            None | Some(Type::String | Type::Any) => Domain::Text,
            Some(_) => Domain::Untried,
        }
    }
}

/// Coder writes a value that is no string as JSON, and leaves out a null.
fn as_text(value: &Value) -> Option<Value> {
    if value.as_str().is_some() || value.is_null() || value.summary().unknown.is_some() {
        return None;
    }

    let text = Value::from(to_json(value)).secret_if(value.summary().has_secret);
    Some(value.origin.into_iter().fold(text, Value::at))
}

/// Where a module's default is a bool or a number, its callers pass one too, and not its text.
fn like_its_default(evaluator: &Evaluator, variable: &Variable, value: Value) -> Value {
    let kind = match evaluator.root_value(variable, None).ok().flatten().map(|default| default.kind)
    {
        Some(Kind::Bool(_)) => Type::Bool,
        Some(Kind::Number(_)) => Type::Number,
        _ => return value,
    };
    value.convert(&kind).unwrap_or(value)
}
