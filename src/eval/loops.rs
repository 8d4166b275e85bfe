//! `for`, and the walk over a collection that it shares with templates and `dynamic` blocks.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/for>

use std::collections::BTreeMap;
use std::rc::Rc;

use super::budget::MAPPING_STEPS;
use super::equality::Truth;
use super::{Evaluator, Failure, Kind, Operation, Outcome, Scope, Shape, Unknown, Value};
use crate::source::Span;
use crate::syntax::{For, Loop};

/// Takes an element's key, which is null if it was not asked for, and the element.
type ElementVisitor<'a> = dyn FnMut(&Value, &Value) -> Outcome<()> + 'a;

/// What a `for` has made so far.
#[derive(Default)]
struct Made {
    items: Vec<Value>,
    groups: BTreeMap<String, Vec<Value>>,
    size: usize,
    /// Why a condition or a key is not known.
    unknown: Option<Rc<Unknown>>,
    has_secret_key: bool,
}

impl Made {
    fn add_unknown(&mut self, unknown: Option<Rc<Unknown>>) {
        self.unknown = Unknown::weaker(self.unknown.take(), unknown);
    }
}

impl Evaluator<'_> {
    /// Runs `visit` for each element, with the loop's names bound. Returns why the elements are not
    /// known.
    pub(super) fn iterate(
        &self,
        scope: &Scope,
        head: &Loop,
        collection: &Value,
        visit: &mut dyn FnMut(&Scope) -> Outcome<()>,
    ) -> Outcome<Option<Rc<Unknown>>> {
        let span = head.collection.span;
        self.each_element(collection, head.key_name.is_some(), span, &mut |key, value| match &head
            .key_name
        {
            Some(name) => visit(&scope.with(name, key).with(&head.value_name, value)),
            None => visit(&scope.with(&head.value_name, value)),
        })
    }

    /// Runs `visit` with each key and value. Returns why the elements are not known.
    pub(super) fn each_element(
        &self,
        collection: &Value,
        needs_keys: bool,
        span: Span,
        visit: &mut ElementVisitor,
    ) -> Outcome<Option<Rc<Unknown>>> {
        let opened = self.open(collection.clone(), span)?;
        // The keys of a sequence depend on whether it is a set.
        let collection = if needs_keys { &opened } else { opened.of_any_type() };

        match &collection.kind {
            Kind::Sequence(shape, items) => {
                for (index, item) in items.iter().enumerate() {
                    self.charge(1, span)?;
                    let key = match shape {
                        _ if !needs_keys => Value::null(),
                        Shape::Set => item.clone(),
                        _ => index.into(),
                    };
                    visit(&key, item)?;
                }
            }
            Kind::Mapping(_, fields) => {
                for (name, item) in fields.iter() {
                    self.charge(1, span)?;
                    let key = if needs_keys { self.literal(name, span)? } else { Value::null() };
                    let key = Value { input: collection.input, ..key };
                    visit(&key.secret_if(collection.is_secret), item)?;
                }
            }
            Kind::Unknown(unknown) if !unknown.kind.is_primitive() => {
                return Ok(Some(Rc::new(unknown.derived())));
            }
            _ => {
                let message = format!("{} has no elements to loop over", collection.type_name());
                return Err(Failure::invalid(span, message));
            }
        }
        Ok(None)
    }

    pub(super) fn comprehension(&self, scope: &Scope, each: &For, span: Span) -> Outcome {
        let collection = self.eval(scope, &each.head.collection)?;
        let outcome = self.collect(scope, each, &collection, span);
        let operation = Operation::Loop { has_key_name: each.head.key_name.is_some() };
        self.reported(operation, &[&collection], outcome, span)
    }

    fn collect(&self, scope: &Scope, each: &For, collection: &Value, span: Span) -> Outcome {
        let mut made = Made::default();
        let mut add = |scope: &Scope| self.add_element(scope, each, &mut made);
        let unknown = self.iterate(scope, &each.head, collection, &mut add)?;

        if let Some(unknown) = unknown.or(made.unknown) {
            return Ok(unknown.untyped().with_members(&made.items).into());
        }
        if each.key.is_none() {
            return Ok(Value::tuple(made.items));
        }

        self.charge(MAPPING_STEPS, span)?;
        let field = |(key, mut group): (String, Vec<Value>)| {
            (key, if each.groups { Value::tuple(group) } else { group.swap_remove(0) })
        };
        let object = Value::object(made.groups.into_iter().map(field).collect());
        self.concealed(object, made.has_secret_key, span)
    }

    fn add_element(&self, scope: &Scope, each: &For, made: &mut Made) -> Outcome<()> {
        if let Some(condition) = &each.condition {
            match self.truth(scope, condition)? {
                Truth::Known(true) => {}
                Truth::Known(false) => return Ok(()),
                Truth::Unknown(unknown) => {
                    made.add_unknown(Some(unknown));
                    return Ok(());
                }
            }
        }

        let value = self.eval(scope, &each.value)?;
        made.size = made.size.saturating_add(value.size());
        self.allow_size(made.size, each.value.span)?;
        let Some(key_expr) = &each.key else {
            made.items.push(value);
            return Ok(());
        };

        let key = self.key(scope, key_expr)?;
        self.charge(3, key_expr.span)?;
        made.has_secret_key |= key.is_secret;
        let Some(name) = key.as_str() else {
            made.add_unknown(key.as_unknown().cloned());
            return Ok(());
        };

        let group = made.groups.entry(name.to_owned()).or_default();
        if !group.is_empty() && !each.groups {
            let message = format!("two elements have the key {}", key.describe());
            return Err(Failure::invalid(key_expr.span, message));
        }
        group.push(value);
        Ok(())
    }
}
