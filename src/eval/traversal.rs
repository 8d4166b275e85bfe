//! Attributes, indexes and splats, on collections and on instances.

use std::rc::Rc;

use super::value::Fields;
use super::{
    Cause, Evaluator, Failure, Instance, Kind, Operation, Outcome, Scope, Shape, Type, Unknown,
    Value,
};
use crate::diagnostic::{Code, Diagnostic, nearest, words};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Step, StepKind};
use crate::terraform::{Content, Mode};

/// A map's keys are worth trying for an input that indexes it, unless there are very many.
const TRIED_KEYS: usize = 32;

impl Evaluator<'_> {
    pub(super) fn traversal(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let (value, steps) = match (expr.as_reference(), &expr.kind) {
            (Some(reference), _) => self.reference(scope, reference)?,
            (None, ExprKind::Traversal(root, steps)) => (self.eval(scope, root)?, &steps[..]),
            (None, _) => return self.eval(scope, expr),
        };
        self.steps_from(scope, value, steps, expr.span)
    }

    fn steps_from(
        &self,
        scope: &Scope,
        mut value: Value,
        mut steps: &[Step],
        whole: Span,
    ) -> Outcome {
        while let [step, rest @ ..] = steps {
            let span = whole.to(step.span);
            self.charge(1, span)?;
            steps = rest;
            value = match &step.kind {
                StepKind::Attribute(name) => self.attribute(&value, name, span)?,
                StepKind::Index(key) => self.indexed(&value, &self.eval(scope, key)?, span)?,
                StepKind::LegacyIndex(index) => {
                    self.indexed(&value, &(*index as usize).into(), span)?
                }
                StepKind::Splat | StepKind::LegacySplat => {
                    let is_dotted = |step: &&Step| {
                        matches!(step.kind, StepKind::Attribute(_) | StepKind::LegacyIndex(_))
                    };
                    let applied = if matches!(step.kind, StepKind::Splat) {
                        rest.len()
                    } else {
                        rest.iter().take_while(is_dotted).count()
                    };
                    steps = &rest[applied..];
                    let outcome =
                        self.deeper(span, || self.splat(scope, &value, &rest[..applied], whole));
                    self.reported(
                        Operation::Loop { has_key_name: false },
                        &[&value],
                        outcome,
                        span,
                    )?
                }
            };
        }
        Ok(value)
    }

    fn splat(&self, scope: &Scope, value: &Value, steps: &[Step], whole: Span) -> Outcome {
        let (shape, items) = match &value.kind {
            Kind::Unknown(unknown) => return Ok(unknown.inconclusive().into()),
            Kind::Null
                if matches!(
                    value.declared.as_deref(),
                    Some(Type::List(_) | Type::Set(_) | Type::Tuple(_))
                ) =>
            {
                return Err(Failure::invalid(whole, "a list that is null has no elements"));
            }
            Kind::Null => (Shape::Structural, &[][..]),
            Kind::Sequence(Shape::Structural, items) => (Shape::Structural, &items[..]),
            Kind::Sequence(_, items) => (Shape::Uniform, &items[..]),
            _ => (Shape::Structural, std::slice::from_ref(value)),
        };
        self.charge(items.len(), whole)?;
        let items = items.iter().map(|item| self.steps_from(scope, item.clone(), steps, whole));
        Ok(Value::sequence(shape, items.collect::<Outcome<_>>()?))
    }

    pub(super) fn attribute(&self, value: &Value, name: &str, span: Span) -> Outcome {
        match &value.kind {
            Kind::Instance(instance) if instance.is_module() => self.output(instance, name, span),
            Kind::Instance(instance) => self.resource_attribute(instance, name, span),
            Kind::Unknown(unknown) => Ok(unknown.derived().into()),
            Kind::Mapping(_, fields) => fields
                .get(name)
                .cloned()
                .ok_or_else(|| no_such_key(value, fields, &name.into(), span)),
            Kind::Sequence(_, items)
                if matches!(items.first().map(|item| &item.kind), Some(Kind::Instance(_))) =>
            {
                let diagnostic = Diagnostic::new(
                    Code::InvalidExpression,
                    span,
                    format!("a block with `count` is a list, which has no `{name}`"),
                );
                Err(Failure::catchable(
                    diagnostic.help(format!("pick an instance, as in `[0].{name}`")),
                ))
            }
            _ => Err(Failure::invalid(
                span,
                format!("{} has no attribute `{name}`", value.type_name()),
            )),
        }
    }

    fn indexed(&self, value: &Value, key: &Value, span: Span) -> Outcome {
        self.reported(Operation::Index, &[value, key], self.index(value, key, span), span)
    }

    pub(super) fn index(&self, value: &Value, key: &Value, span: Span) -> Outcome {
        self.note_lookup(value, key);
        if let Some(unknown) =
            Unknown::weaker(value.as_unknown().cloned(), key.as_unknown().cloned())
        {
            return Ok(unknown.derived().into());
        }
        let invalid = |message: String| Failure::invalid(span, message);
        match (&value.kind, key.to_text()) {
            (Kind::Sequence(Shape::Set, _), _) => {
                Err(invalid("the elements of a set have no index".into()))
            }
            (Kind::Sequence(_, items), _) => {
                let index = match key.convert(&Type::Number).map(|index| index.kind) {
                    Ok(Kind::Number(index)) => {
                        index.to_whole().and_then(|index| usize::try_from(index).ok())
                    }
                    _ => None,
                };
                let missing = || {
                    format!(
                        "{} is no index of a list of {}",
                        key.describe(),
                        words::count(items.len(), "element")
                    )
                };
                index.and_then(|index| items.get(index)).cloned().ok_or_else(|| invalid(missing()))
            }
            (Kind::Mapping(_, fields), Some(name)) => {
                fields.get(&name).cloned().ok_or_else(|| no_such_key(value, fields, key, span))
            }
            (Kind::Instance(_), Some(name)) if !key.is_secret => {
                if name.parse::<u64>().is_ok() {
                    return Err(invalid("this block has no `count`, so it has no index".into()));
                }
                self.attribute(value, &name, span)
            }
            (Kind::Instance(_), Some(_)) => {
                Ok(Unknown::because("an attribute is named by a sensitive value").into())
            }
            _ => Err(invalid(format!(
                "{} cannot be indexed with {}",
                value.type_name(),
                key.describe()
            ))),
        }
    }

    pub(super) fn note_lookup(&self, map: &Value, key: &Value) {
        if let (Some(fields), Some(_), false) = (map.as_fields(), key.input, map.is_secret) {
            fields
                .keys()
                .take(TRIED_KEYS)
                .for_each(|name| self.note_comparison(key, &name.as_str().into()));
        }
    }

    fn resource_attribute(&self, instance: &Rc<Instance>, name: &str, span: Span) -> Outcome {
        let unknown = |predicate| {
            Ok(Cause::named(format!("{}.{name}", instance.address), predicate, span).into())
        };
        let (Some(provider), Some(declaration)) = (&self.provider, &instance.declaration) else {
            return unknown("is not planned yet");
        };
        if let Some(outcome) = provider.attribute(self, instance, name, span) {
            return outcome;
        }
        let configured = self.argument(instance, name)?;
        let is_terraform_data = declaration.is(Mode::Resource, "terraform_data");
        match (&configured.kind, declaration.mode) {
            // Only its provider knows whether a list is kept as a set, in another order.
            (Kind::Sequence(..), _) if !is_terraform_data => {
                unknown("has a type that only its provider knows")
            }
            (Kind::Null, Mode::Resource) if is_terraform_data && name == "output" => {
                let input = self.argument(instance, "input")?;
                if input.is_null() {
                    return Ok(input);
                }
                let settles_to =
                    Some(input.settled().clone()).filter(|input| input.summary().depth == 0);
                Ok(Unknown { settles_to, ..Unknown::after_apply(instance, name, span).derived() }
                    .into())
            }
            (Kind::Null, Mode::Resource)
                if name == "id"
                    || (declaration.kind.starts_with("random_")
                        && matches!(name, "result" | "hex")) =>
            {
                Ok(Unknown::after_apply(instance, name, span).into())
            }
            (Kind::Null, _) => unknown("is computed by its provider"),
            _ => Ok(configured),
        }
    }

    pub fn output(&self, instance: &Rc<Instance>, name: &str, span: Span) -> Outcome {
        let node = self.context.tree.node(instance.node);
        let cause =
            |predicate: &str| Cause::named(format!("{}.{name}", instance.address), predicate, span);
        let module = match &node.content {
            Content::Loaded(module) if self.provider.is_some() => module,
            Content::Loaded(_) => return Ok(cause("is not planned yet").into()),
            Content::Opaque(opaque) => {
                let cause =
                    cause(&format!("comes from a module that cannot be seen: {}", opaque.reason));
                return Ok(Cause {
                    remedy: opaque.remedy.clone(),
                    is_reported: opaque.remedy.is_none(),
                    ..cause
                }
                .into());
            }
        };
        match module
            .outputs
            .get(name)
            .and_then(|output| Some((output.header, output.body.value("value")?)))
        {
            Some((header, expr)) => {
                let value = self.values.get(self, (instance.id, header), header, || {
                    self.evaluate(&Scope::inside(instance), expr)
                })?;
                // The catalogue has no text to point at.
                Ok(if node.provenance.is_catalogued { value.relocated(span) } else { value })
            }
            None if module.is_partial => Ok(Cause::reported().into()),
            None if node.provenance.is_catalogued => Ok(Cause {
                remedy: Some("run `terraform init`".into()),
                ..cause("is an output that the catalogue does not hold")
            }
            .into()),
            None => {
                let help = nearest(name, module.outputs.keys().map(String::as_str))
                    .map(|near| format!("did you mean `{}`?", near.name));
                let diagnostic = Diagnostic::new(
                    Code::InvalidExpression,
                    span,
                    format!("{} has no output `{name}`", instance.address),
                );
                Err(Failure::catchable(Diagnostic { help, ..diagnostic }))
            }
        }
    }

    /// An instance as the object of all its attributes, where we know them all. Other values stay as they are.
    pub(super) fn open(&self, value: Value, span: Span) -> Outcome {
        let Kind::Instance(instance) = &value.kind else { return Ok(value) };
        let node = self.context.tree.node(instance.node);
        match node.module().filter(|module| {
            instance.is_module() && !module.is_partial && !node.provenance.is_catalogued
        }) {
            Some(module) => {
                self.charge(module.outputs.len(), span)?;
                let outputs = module
                    .outputs
                    .keys()
                    .map(|name| Ok((name.clone(), self.output(instance, name, span)?)));
                outputs.collect::<Outcome<_>>().map(Value::object)
            }
            None => Ok(Cause::named(
                instance.address.to_string(),
                "has attributes that are not known here",
                span,
            )
            .into()),
        }
    }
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
        value.secret_if(self.is_secret).at(span)
    }
}

fn no_such_key(map: &Value, fields: &Fields, key: &Value, span: Span) -> Failure {
    let mut diagnostic = Diagnostic::new(
        Code::InvalidExpression,
        span,
        format!("there is no element with the key {}", key.describe()),
    );
    if !map.is_secret && !fields.is_empty() {
        diagnostic = diagnostic.help(format!(
            "the keys are {}",
            words::some_of(fields.keys().map(|key| words::quote(&words::clip(key))))
        ));
    }
    Failure::catchable(diagnostic)
}
