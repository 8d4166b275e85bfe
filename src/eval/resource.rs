//! The attributes of resources and data sources.

use std::rc::Rc;

use super::budget::text_steps;
use super::{Cause, Evaluator, Instance, Kind, Number, Outcome, Provider, Type, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Expr, Step};
use crate::terraform::{Declaration, Mode};

/// The memory of an unknown that names its attribute.
const ATTRIBUTE_STEPS: usize = 4;

/// What a provider's schema says of one attribute.
pub struct Schema {
    pub kind: Type,
    /// The provider sets it, when it creates the resource or reads the data source.
    pub is_computed: bool,
}

impl Evaluator<'_> {
    pub(super) fn resource_attribute(
        &self,
        instance: &Rc<Instance>,
        name: &str,
        span: Span,
    ) -> Outcome {
        self.charge(ATTRIBUTE_STEPS + 2 * text_steps(instance.address.len() + name.len()), span)?;
        let (Some(provider), Some(declaration)) = (&self.provider, &instance.declaration) else {
            return Ok(self.unplanned_attribute(instance, name, span).into());
        };

        // `filebase64` of this path finds the archive, though no such file lies beside the template.
        // https://registry.terraform.io/providers/hashicorp/archive/latest/docs/data-sources/file
        if name == "output_path" && declaration.is(Mode::Data, "archive_file") {
            let unknown = instance.unknown(name, "names a file that the plan writes", span);
            return Ok(unknown.of_type(Type::String).into());
        }

        let value = if declaration.is(Mode::Resource, "terraform_data") {
            self.terraform_data_attribute(instance, name, span)?
        } else {
            self.provider_attribute(&**provider, instance, declaration, name, span)?
        };

        match value.as_unknown() {
            Some(unknown) if unknown.is_after_apply && self.is_imported(instance, span)? => {
                let imported = instance.unknown(name, "belongs to an imported resource", span);
                Ok(imported.of_type(unknown.kind.clone()).into())
            }
            _ => Ok(value),
        }
    }

    /// Validation knows an attribute's type, and so that it equals no constant of another.
    fn unplanned_attribute(&self, instance: &Instance, name: &str, span: Span) -> Unknown {
        let unknown = instance.unknown(name, "is not planned yet", span);
        let Some(declaration) = &instance.declaration else { return unknown };

        if name == "id" && declaration.is(Mode::Resource, "terraform_data") {
            return unknown.of_type(Type::String);
        }
        match (self.schema)(declaration, name) {
            Some(schema) if schema.kind.is_primitive() || schema.is_computed => {
                unknown.of_type(schema.kind)
            }
            _ => unknown,
        }
    }

    fn provider_attribute(
        &self,
        provider: &dyn Provider,
        instance: &Rc<Instance>,
        declaration: &Declaration,
        name: &str,
        span: Span,
    ) -> Outcome {
        let schema = (self.schema)(declaration, name);
        if let Some(Schema { kind, is_computed: true }) = &schema {
            if declaration.mode == Mode::Resource {
                return Ok(Unknown::after_apply(instance, name, span).of_type(kind.clone()).into());
            }
            if let Some(awaited) = self.deferral(instance)? {
                return Ok(awaited.unknown(instance, name).of_type(kind.clone()).into());
            }
        }

        let value = match provider.attribute(self, instance, name, span) {
            Some(outcome) => outcome?,
            None => match self.argument(instance, name)? {
                absent if absent.is_null() => unset(instance, declaration, name, span).into(),
                given if schema.is_none() => {
                    return self.without_schema(instance, name, &given, span);
                }
                given => given,
            },
        };

        let Some(Schema { kind, .. }) = schema else { return Ok(value) };
        if value.summary().depth == 0 && value.type_of() == kind {
            return Ok(value);
        }
        Ok(self.conform(&value, &kind, span)?.unwrap_or_else(|_| {
            instance.unknown(name, "does not fit the type that its provider gives it", span).into()
        }))
    }

    /// An argument as it reads back after its provider has converted it, to a type that we do not
    /// know.
    fn without_schema(
        &self,
        instance: &Instance,
        name: &str,
        given: &Value,
        span: Span,
    ) -> Outcome {
        let doubt = instance.unknown(name, "has a type that only its provider knows", span);
        self.pay_for_result(given, span)?;
        Ok(read_back(given, &doubt))
    }

    fn terraform_data_attribute(&self, instance: &Rc<Instance>, name: &str, span: Span) -> Outcome {
        if name == "id" {
            return Ok(Unknown::after_apply(instance, name, span).of_type(Type::String).into());
        }
        if name != "output" {
            return self.argument(instance, name);
        }

        let input = self.argument(instance, "input")?;
        if input.is_null() {
            return Ok(input);
        }
        self.pay_for_result(&input, span)?;
        let output = Unknown::after_apply(instance, name, span).opaque().of_type(input.type_of());
        Ok(output.settling_to(&input).into())
    }

    /// Whether an `import` block names the resource, whose attributes Terraform then knows when it
    /// plans.
    pub(super) fn is_imported(&self, resource: &Instance, span: Span) -> Outcome<bool> {
        let imports = &self.context.tree.root().imports;
        let Some(declaration) = &resource.declaration else { return Ok(false) };
        if imports.is_empty() {
            return Ok(false);
        }
        self.charge(imports.len(), span)?;

        let calls = self.context.tree.calls_to(resource.node);
        let mut path: Vec<&str> = calls.iter().flat_map(|call| ["module", &call.name]).collect();
        path.extend([declaration.kind.as_str(), &declaration.name]);
        Ok(imports.iter().filter_map(Expr::as_reference).any(|target| {
            let names = target.steps.iter().filter_map(Step::attribute);
            std::iter::once(target.root).chain(names).eq(path.iter().copied())
        }))
    }
}

impl Instance {
    /// The unknown for one of its attributes, which `predicate` explains.
    pub(super) fn unknown(&self, attribute: &str, predicate: &str, span: Span) -> Unknown {
        Cause::named(format!("{}.{attribute}", self.address), predicate, span).into()
    }
}

/// An attribute that the configuration does not set.
fn unset(instance: &Rc<Instance>, declaration: &Declaration, name: &str, span: Span) -> Unknown {
    let is_random = declaration.kind.starts_with("random_") && matches!(name, "result" | "hex");
    match declaration.mode {
        Mode::Resource if name == "id" => {
            Unknown::after_apply(instance, name, span).of_type(Type::String)
        }
        Mode::Resource if is_random => Unknown::after_apply(instance, name, span),
        _ => instance.unknown(name, "is computed by its provider", span),
    }
}

fn read_back(given: &Value, doubt: &Unknown) -> Value {
    let in_doubt = || given.becomes(doubt.inconclusive().converted_from(given.clone()));
    match &given.kind {
        // Text that reads as a number or a bool may have become one.
        Kind::String(text) if matches!(text.string.as_str(), "true" | "false") => in_doubt(),
        Kind::String(text) if Number::is_numeric(&text.string) => in_doubt(),
        Kind::Number(_) | Kind::Bool(_) => in_doubt(),
        Kind::Mapping(_, fields) => {
            let fields = fields.iter().map(|(name, field)| (name.clone(), read_back(field, doubt)));
            let object = given.becomes(Value::object(fields.collect()));
            Value { declared: Some(Rc::new(Type::Unknown)), ..object }
        }
        Kind::Sequence(_, items) => {
            let items = items.iter().map(|item| read_back(item, doubt)).collect();
            given.becomes(doubt.inconclusive().converted_from(Value::tuple(items)))
        }
        _ => given.convert(&Type::Unknown).unwrap_or_else(|_| given.clone()),
    }
}
