//! Attributes, indexes and splats.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/splat>

use super::budget::{Effort, text_steps};
use super::value::Fields;
use super::{Evaluator, Failure, Kind, Operation, Outcome, Scope, Shape, Type, Unknown, Value};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Reference, Step, StepKind};

impl Evaluator<'_> {
    pub(super) fn traversal(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let (value, steps) = match (expr.as_reference(), &expr.kind) {
            (Some(reference), _) => {
                let (value, steps) = self.reference(scope, reference)?;
                self.require_an_instance(scope, reference, &value, steps)?;
                (value, steps)
            }
            (None, ExprKind::Traversal(root, steps)) => (self.eval(scope, root)?, &steps[..]),
            (None, _) => return self.eval(scope, expr),
        };
        self.follow(scope, value, steps, expr.span)
    }

    /// Words the commonest bad index, `NAME[0]` of a block whose `count` is 0.
    fn require_an_instance(
        &self,
        scope: &Scope,
        reference: Reference,
        value: &Value,
        steps: &[Step],
    ) -> Outcome<()> {
        let (Some([]), [step @ Step { kind: StepKind::Index(key), .. }, rest @ ..]) =
            (value.as_items(), steps)
        else {
            return Ok(());
        };
        let block = scope.module.and_then(|module| self.declaration_of(module, reference));
        let (Some((block, count)), ExprKind::Number(index)) =
            (block.and_then(|block| Some((block, block.value("count")?))), &key.kind)
        else {
            return Ok(());
        };

        let address = &block.address;
        let attribute = rest.first().and_then(Step::attribute).map(|name| format!(".{name}"));
        let help = format!(
            "give this block the same `count`, or write `try({address}[{index}]{}, \"\")`",
            attribute.unwrap_or_default()
        );
        let message = format!("{address} has no instance [{index}]");
        let fault =
            Diagnostic::new(Code::InvalidExpression, reference.root_span.to(step.span), message);
        Err(Failure::catchable(fault.related(count.span, "this is 0").help(help)))
    }

    fn follow(&self, scope: &Scope, mut value: Value, mut steps: &[Step], whole: Span) -> Outcome {
        while let [step, rest @ ..] = steps {
            let span = whole.to(step.span);
            self.charge(1 + text_steps(step.attribute().map_or(0, str::len)), span)?;

            steps = rest;
            value = match &step.kind {
                StepKind::Attribute(name) => self.attribute(&value, name, span)?,
                StepKind::Index(key) => self.indexed(&value, &self.eval(scope, key)?, span)?,
                StepKind::LegacyIndex(index) => {
                    self.indexed(&value, &(*index as usize).into(), span)?
                }
                StepKind::Splat | StepKind::LegacySplat => {
                    let (applied, later) = rest.split_at(reach_of_splat(step, rest));
                    steps = later;
                    let outcome = self.deeper(span, || self.splat(scope, &value, applied, whole));
                    let operation = Operation::Loop { has_key_name: false };
                    self.reported(operation, &[&value], outcome, span)?
                }
            };
        }
        Ok(value)
    }

    fn splat(&self, scope: &Scope, value: &Value, steps: &[Step], whole: Span) -> Outcome {
        let (shape, items) = match &value.kind {
            Kind::Unknown(unknown) => return Ok(unknown.inconclusive().into()),
            Kind::Null if value.type_of().is_sequence() => {
                return Err(Failure::invalid(whole, "a list that is null has no elements"));
            }
            Kind::Null => (Shape::Structural, &[][..]),
            Kind::Sequence(Shape::Structural, items) => (Shape::Structural, &items[..]),
            Kind::Sequence(_, items) => (Shape::Uniform, &items[..]),
            _ => (Shape::Structural, std::slice::from_ref(value)),
        };

        self.charge(items.len(), whole)?;
        let items = items.iter().map(|item| self.follow(scope, item.clone(), steps, whole));
        Ok(Value::sequence(shape, items.collect::<Outcome<_>>()?))
    }

    pub(super) fn attribute(&self, value: &Value, name: &str, span: Span) -> Outcome {
        match &value.kind {
            Kind::Instance(instance) => {
                let value = match instance.is_module() {
                    true => self.output(instance, name, span)?,
                    false => self.resource_attribute(instance, name, span)?,
                };
                if value.as_unknown().is_some_and(|unknown| !unknown.cause.is_known_at_plan) {
                    self.note_possible_failure();
                }
                Ok(value)
            }
            Kind::Unknown(unknown) if !unknown.kind.is_primitive() => {
                self.part_of(unknown, Some(name), span, |whole| self.attribute(whole, name, span))
            }
            Kind::Mapping(_, fields) => match fields.get(name) {
                Some(field) => Ok(field.clone()),
                None => Err(no_such_key(value, fields, &name.into(), span)),
            },
            Kind::Sequence(_, items) if items.first().is_some_and(Value::is_instance) => {
                let message = format!("a block with `count` is a list, which has no `{name}`");
                let diagnostic = Diagnostic::new(Code::InvalidExpression, span, message)
                    .help(format!("pick an instance, as in `[0].{name}`"));
                Err(Failure::catchable(diagnostic))
            }
            _ => {
                let message = format!("{} has no attribute `{name}`", value.type_name());
                Err(Failure::invalid(span, message))
            }
        }
    }

    /// An element of an unknown collection. `pick` takes it from what the collection settles to.
    pub(super) fn part_of(
        &self,
        whole: &Unknown,
        key: Option<&str>,
        span: Span,
        pick: impl FnOnce(&Value) -> Outcome,
    ) -> Outcome {
        let kind = match (&whole.kind, key) {
            (Type::Any, _) => Some(&whole.kind),
            (Type::Object(attributes), Some(key)) => attributes.get(key).map(|found| &found.kind),
            (Type::Tuple(elements), Some(key)) => {
                key.parse().ok().and_then(|at: usize| elements.get(at))
            }
            (other, _) => other.element(),
        };
        let mut part = whole.part().of_type(kind.cloned().unwrap_or(Type::Unknown));

        if let Some(settled) = &whole.settles_to {
            let picked = Failure::recover(self.deeper(span, || pick(settled)))?;
            part.settles_to = picked.ok().map(|picked| picked.settled().clone());
        }
        Ok(part.into())
    }

    fn indexed(&self, value: &Value, key: &Value, span: Span) -> Outcome {
        self.perform(Operation::Index, Effort::Pick, &[value, key], span, || {
            self.index(value, key, span)
        })
    }

    pub(super) fn index(&self, value: &Value, key: &Value, span: Span) -> Outcome {
        let key = key.of_any_type();
        if let Some(unknown) = key.as_unknown() {
            return Ok(element_at_unknown_key(value, unknown));
        }

        let invalid = |message: String| Err(Failure::invalid(span, message));
        match (&value.kind, key.to_text()) {
            (Kind::Unknown(unknown), name) if !unknown.kind.is_primitive() => {
                self.part_of(unknown, name.as_deref(), span, |whole| self.index(whole, key, span))
            }
            (Kind::Sequence(Shape::Set, _), _) => {
                invalid("the elements of a set have no index".into())
            }
            (Kind::Sequence(_, items), _) => match position(key).and_then(|at| items.get(at)) {
                Some(item) => Ok(item.clone()),
                None => {
                    let length = words::count(items.len(), "element");
                    invalid(format!("{} is no index of a list of {length}", key.describe()))
                }
            },
            (Kind::Mapping(_, fields), Some(name)) => {
                fields.get(&name).cloned().ok_or_else(|| no_such_key(value, fields, key, span))
            }
            (Kind::Instance(_), Some(_)) if key.is_secret => {
                Ok(Unknown::because("an attribute is named by a sensitive value").into())
            }
            (Kind::Instance(_), Some(name)) if name.parse::<u64>().is_ok() => {
                invalid("this block has no `count`, so it has no index".into())
            }
            (Kind::Instance(_), Some(name)) => self.attribute(value, &name, span),
            _ => {
                invalid(format!("{} cannot be indexed with {}", value.type_name(), key.describe()))
            }
        }
    }
}

/// How many of the steps after a splat it applies to each element.
fn reach_of_splat(splat: &Step, rest: &[Step]) -> usize {
    if matches!(splat.kind, StepKind::Splat) {
        return rest.len();
    }
    let is_dotted =
        |step: &&Step| matches!(step.kind, StepKind::Attribute(_) | StepKind::LegacyIndex(_));
    rest.iter().take_while(is_dotted).count()
}

fn position(key: &Value) -> Option<usize> {
    match key.convert(&Type::Number).ok()?.kind {
        Kind::Number(index) => index.to_whole()?.try_into().ok(),
        _ => None,
    }
}

fn element_at_unknown_key(collection: &Value, key: &std::rc::Rc<Unknown>) -> Value {
    let weaker = Unknown::weaker(Some(key.clone()), collection.as_unknown().cloned());
    let element = weaker.as_deref().unwrap_or(key).opaque();

    // One element of a list or map shows a primitive type for all, without a walk over them.
    let first = match &collection.kind {
        Kind::Sequence(Shape::Uniform, items) => items.first(),
        Kind::Mapping(Shape::Uniform, fields) => fields.values().next(),
        _ => None,
    };
    match first {
        Some(first) if first.summary().depth == 0 => element.of_type(first.type_of()).into(),
        _ => element.into(),
    }
}

fn no_such_key(map: &Value, fields: &Fields, key: &Value, span: Span) -> Failure {
    let message = format!("there is no element with the key {}", key.describe());
    let mut diagnostic = Diagnostic::new(Code::InvalidExpression, span, message);
    if !map.is_secret && !fields.is_empty() {
        let keys = words::some_of(fields.keys().map(|key| words::quote(&words::clip(key))));
        diagnostic = diagnostic.help(format!("the keys are {keys}"));
    }
    Failure::catchable(diagnostic)
}
