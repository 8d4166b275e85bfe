//! `count` and `for_each`: from a block to its instances.
//!
//! <https://developer.hashicorp.com/terraform/language/meta-arguments/for_each>

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::budget::{Effort, text_steps};
use super::value::Insight;
use super::{
    Condition, Evaluator, Failure, Instance, Kind, Operation, Outcome, Scope, Shape, Type, Unknown,
    Value,
};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::Expr;
use crate::terraform::{Declaration, Key, Mode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Single,
    Count,
    ForEach,
}

pub struct Expansion {
    pub repetition: Repetition,
    /// In key order. If the keys are unknown, one instance stands for all.
    pub instances: Vec<Rc<Instance>>,
    pub unknown: Option<Rc<Condition>>,
    value: OnceCell<Value>,
}

/// An instance's key, and what `Instance::each` holds.
type Keyed = (Key, Option<Box<(Value, Value)>>);

enum Keys {
    Known(Vec<Keyed>),
    Unknown(Rc<Unknown>),
}

impl Keys {
    fn unknown_because(reason: &str) -> Self {
        Self::Unknown(Rc::new(Unknown::because(reason)))
    }
}

impl Expansion {
    /// What a reference to the block gives.
    pub(super) fn value(&self) -> Value {
        self.value.get_or_init(|| self.build_value()).clone()
    }

    fn build_value(&self) -> Value {
        if let Some(condition) = &self.unknown {
            return condition.unknown.inconclusive().into();
        }

        let value = |instance: &Rc<Instance>| Value::from(Kind::Instance(instance.clone()));
        let named = |one: &Rc<Instance>| Some((one.each.as_ref()?.0.to_text()?, value(one)));
        match (self.repetition, &self.instances[..]) {
            (Repetition::Single, [only]) => value(only),
            (Repetition::ForEach, all) => Value::object(all.iter().filter_map(named).collect()),
            (_, all) => Value::tuple(all.iter().map(value).collect()),
        }
    }
}

impl Evaluator<'_> {
    /// The instances of a resource or module call in one module instance.
    pub fn expand(
        &self,
        module: &Rc<Instance>,
        declaration: &Arc<Declaration>,
    ) -> Outcome<Rc<Expansion>> {
        let header = declaration.block.header;
        self.expansions.get(self, (module.id, header), header, || {
            self.instantiate(module, declaration).map(Rc::new).map_err(Failure::into_fatal)
        })
    }

    fn instantiate(
        &self,
        module: &Rc<Instance>,
        declaration: &Arc<Declaration>,
    ) -> Outcome<Expansion> {
        let (repetition, argument) = repetition_of(declaration)?;
        let span = argument.map_or(declaration.block.header, |expr| expr.span);
        let (keys, reads) = self.tracked(|| match argument {
            Some(expr) => self.keys(module, repetition, expr),
            None => Ok(Keys::Known(vec![(Key::None, None)])),
        });
        self.recall(&reads);

        let (keys, unknown) = match keys? {
            Keys::Known(keys) => (keys, None),
            Keys::Unknown(unknown) => {
                let is_known_at_plan = unknown.cause.is_known_at_plan
                    && !reads.may_fail
                    && module.condition.as_ref().is_none_or(|outer| outer.is_known_at_plan);
                let condition = Condition { unknown, span, is_known_at_plan };
                (vec![(Key::Unknown, None)], Some(Rc::new(condition)))
            }
        };

        let first_id = self.add_instances(keys.len(), span)?;
        let address_steps = 1 + text_steps(module.address.len() + declaration.address.len());
        self.charge(keys.len().max(1).saturating_mul(address_steps), span)?;

        let address = module.qualify(&declaration.address);
        let callee = match declaration.mode {
            Mode::Module => self.context.tree.node(module.node).child(&declaration.name),
            _ => None,
        };
        let instance = |(index, (key, each)): (usize, Keyed)| {
            Rc::new(Instance {
                id: first_id + index,
                node: callee.unwrap_or(module.node),
                parent: Some(module.clone()),
                declaration: Some(declaration.clone()),
                address: format!("{address}{key}").into(),
                condition: unknown.clone().or_else(|| module.condition.clone()),
                key,
                each,
            })
        };
        let instances = keys.into_iter().enumerate().map(instance).collect();
        Ok(Expansion { repetition, instances, unknown, value: OnceCell::new() })
    }

    fn keys(&self, module: &Rc<Instance>, repetition: Repetition, expr: &Expr) -> Outcome<Keys> {
        if self.provider.is_none() {
            return Ok(Keys::unknown_because("the instances are not planned yet"));
        }

        let value = self.lasting(expr.span, || self.evaluate(&Scope::inside(module), expr))?;
        let value = self.open(value, expr.span)?;
        if repetition == Repetition::Count {
            self.report(Operation::Count, &value, expr.span)?;
            self.count_keys(&value, expr.span)
        } else {
            self.refuse_sensitive_keys(module, expr)?;
            self.report(Operation::ForEach, &value, expr.span)?;
            self.for_each_keys(&value, expr.span)
        }
    }

    fn count_keys(&self, value: &Value, span: Span) -> Outcome<Keys> {
        self.pay(Effort::Pick, &[value], span)?;
        let count = match value.convert(&Type::Number).map(|count| count.kind) {
            Ok(Kind::Unknown(unknown)) if unknown.is_after_apply => {
                return Err(not_planned("count", &unknown, span));
            }
            Ok(Kind::Unknown(unknown)) => return Ok(Keys::Unknown(unknown)),
            Ok(Kind::Number(count)) => count.to_whole().and_then(|count| u64::try_from(count).ok()),
            _ => None,
        };
        let Some(count) = count else {
            let found = value.describe();
            let message = format!("`count` must be a whole number from 0 up, but is {found}");
            return Err(Failure::invalid(span, message));
        };
        if value.is_secret {
            return Ok(Keys::unknown_because("the count is a sensitive value"));
        }

        self.allow_instances(usize::try_from(count).unwrap_or(usize::MAX), span)?;
        let keyed = |index: u64| {
            let Some(input) = value.input else { return (Key::Index(index), None) };
            let number = Value { input: Some(input), ..(index as usize).into() };
            (Key::Index(index), Some(Box::new((number.clone(), number))))
        };
        Ok(Keys::Known((0..count).map(keyed).collect()))
    }

    fn for_each_keys(&self, value: &Value, span: Span) -> Outcome<Keys> {
        let pairs: Vec<(Value, Value)> = match &value.kind {
            Kind::Unknown(unknown) => return unknown_keys(unknown, span),
            Kind::Mapping(_, fields) => {
                let pair = |(name, item): (&String, &Value)| {
                    Ok((Value { input: value.input, ..self.literal(name, span)? }, item.clone()))
                };
                fields.iter().map(pair).collect::<Outcome<_>>()?
            }
            Kind::Sequence(Shape::Set, items) => {
                items.iter().map(|item| (item.clone(), item.clone())).collect()
            }
            _ => return Err(not_iterable(value.type_name(), value.as_items().is_some(), span)),
        };

        // Keys end up in addresses, which are printed.
        if value.is_secret || pairs.iter().any(|(key, _)| key.is_secret) {
            return Ok(Keys::unknown_because("the keys are sensitive values"));
        }

        let keyed = |(key, item): (Value, Value)| {
            self.pay(Effort::Pick, &[&key], span)?;
            match key.as_str() {
                Some(name) => Ok((Key::Name(name.into()), Some(Box::new((key, item))))),
                None => {
                    Err(not_iterable(&format!("a set that holds {}", key.type_name()), false, span))
                }
            }
        };
        Ok(Keys::Known(pairs.into_iter().map(keyed).collect::<Outcome<_>>()?))
    }
}

fn repetition_of(declaration: &Declaration) -> Outcome<(Repetition, Option<&Expr>)> {
    match (declaration.value("count"), declaration.value("for_each")) {
        (None, None) => Ok((Repetition::Single, None)),
        (Some(count), None) => Ok((Repetition::Count, Some(count))),
        (None, Some(for_each)) => Ok((Repetition::ForEach, Some(for_each))),
        (Some(count), Some(_)) => {
            Err(Failure::invalid(count.span, "a block cannot have both `count` and `for_each`"))
        }
    }
}

fn unknown_keys(unknown: &Rc<Unknown>, span: Span) -> Outcome<Keys> {
    // The elements of a set are its keys. A map can have known keys and unknown elements.
    let may_know_keys = unknown.insight == Insight::Elements && !unknown.kind.is_sequence();
    match &unknown.kind {
        _ if unknown.is_after_apply && !may_know_keys => {
            Err(not_planned("for_each", unknown, span))
        }
        Type::List(_) | Type::Tuple(_) => Err(not_iterable("a list", true, span)),
        kind if kind.is_primitive() => Err(not_iterable(&kind.name(), false, span)),
        _ => Ok(Keys::Unknown(unknown.clone())),
    }
}

fn not_planned(argument: &str, unknown: &Unknown, span: Span) -> Failure {
    let cause = &unknown.cause;
    let message = format!("`{argument}` must be known when Terraform plans, but {}", cause.reason);
    let mut diagnostic = Diagnostic::new(Code::InvalidExpression, span, message);
    if let (Some(remedy), Some(awaited)) = (&cause.remedy, cause.span) {
        diagnostic = diagnostic.related(awaited, "it waits for this").help(remedy);
    }
    Failure::fatal(diagnostic)
}

fn not_iterable(found: &str, is_list: bool, span: Span) -> Failure {
    let message = format!("`for_each` takes a map or a set of strings, not {found}");
    let diagnostic = Diagnostic::new(Code::InvalidExpression, span, message);
    Failure::fatal(if is_list { diagnostic.help("wrap it in `toset(...)`") } else { diagnostic })
}
