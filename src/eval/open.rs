//! Whole modules and resources as objects. Until something needs that, their attributes stay
//! unevaluated.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::budget::MAPPING_STEPS;
use super::types::Attribute;
use super::value::Fields;
use super::{Cause, Evaluator, Instance, Kind, Outcome, Type, Unknown, Value};
use crate::source::Span;
use crate::terraform::{Mode, Module};

impl<'t> Evaluator<'t> {
    /// The module that an instance is, if we know all its outputs.
    pub(super) fn complete_module(&self, instance: &Instance) -> Option<&'t Module> {
        let node = self.context.tree.node(instance.node);
        let module = node.module()?;
        if !instance.is_module() || module.is_partial || node.provenance.is_catalogued {
            return None;
        }
        Some(module)
    }

    /// An instance as the object of all its attributes, where we know them all. Other values stay
    /// as they are.
    pub(super) fn open(&self, value: Value, span: Span) -> Outcome {
        let Kind::Instance(instance) = &value.kind else { return Ok(value) };
        self.pay_for_text(&instance.address, span)?;
        let Some(module) = self.complete_module(instance) else {
            let predicate = "has attributes that are not known here";
            return Ok(Cause::named(instance.address.to_string(), predicate, span).into());
        };

        self.charge(MAPPING_STEPS, span)?;
        let output = |name: &String| Ok((name.clone(), self.output(instance, name, span)?));
        let object = Value::object(module.outputs.keys().map(output).collect::<Outcome<_>>()?);
        self.allow_value(&object, span)?;
        Ok(object)
    }

    /// Opens the instances in a value, at any depth.
    pub(super) fn open_all(&self, value: &Value, span: Span) -> Outcome {
        if value.is_instance() {
            return self.deeper(span, || self.open_all(&self.open(value.clone(), span)?, span));
        }
        self.map_elements(value, span, &|_, element| self.open_all(element, span))
    }

    /// Opens the instances in a value as far as converting it to `wanted` looks into them.
    pub(super) fn open_for(&self, value: &Value, wanted: &Type, span: Span) -> Outcome {
        let value = match (&value.kind, wanted) {
            (Kind::Instance(instance), Type::Object(attributes)) => {
                self.attributes_of(instance, attributes, span)?
            }
            (Kind::Instance(_), Type::Map(_)) => self.open(value.clone(), span)?,
            _ => value.clone(),
        };

        self.map_elements(&value, span, &|place, element| {
            let wanted = match (wanted, place) {
                (Type::Tuple(elements), Place::Index(index)) => elements.get(index),
                (Type::Object(attributes), Place::Key(key)) => {
                    attributes.get(key).map(|attribute| &attribute.kind)
                }
                _ => wanted.element(),
            };
            self.open_for(element, wanted.unwrap_or(&Type::Any), span)
        })
    }

    fn attributes_of(
        &self,
        instance: &Rc<Instance>,
        attributes: &BTreeMap<String, Attribute>,
        span: Span,
    ) -> Outcome {
        let whole = Value::from(Kind::Instance(instance.clone()));
        let module = self.complete_module(instance);

        let mut fields = Fields::new();
        for name in attributes.keys() {
            if module.is_none_or(|module| module.outputs.contains_key(name)) {
                fields.insert(name.clone(), self.attribute(&whole, name, span)?);
            }
        }
        Ok(Value::object(fields))
    }

    /// Changes the elements of a collection that holds an instance.
    fn map_elements(
        &self,
        value: &Value,
        span: Span,
        change: &dyn Fn(Place, &Value) -> Outcome,
    ) -> Outcome {
        if !value.summary().has_instance {
            return Ok(value.clone());
        }

        let change = |place: Place, element: &Value| self.deeper(span, || change(place, element));
        let changed = match &value.kind {
            Kind::Sequence(shape, items) => {
                let items =
                    items.iter().enumerate().map(|(at, item)| change(Place::Index(at), item));
                Value::sequence(*shape, items.collect::<Outcome<_>>()?)
            }
            Kind::Mapping(shape, fields) => {
                self.charge(MAPPING_STEPS, span)?;
                let field = |(name, field): (&String, &Value)| {
                    self.pay_for_text(name, span)?;
                    Ok((name.clone(), change(Place::Key(name), field)?))
                };
                Value::mapping(*shape, fields.iter().map(field).collect::<Outcome<_>>()?)
            }
            _ => return Ok(value.clone()),
        };
        self.allow_value(&changed, span)?;
        Ok(value.becomes(changed))
    }

    /// A part of the value that Terraform does not know when it plans, if there is surely one.
    pub(super) fn unplanned_part(&self, value: &Value, span: Span) -> Outcome<Option<Rc<Unknown>>> {
        let summary = value.summary();
        if !summary.has_instance && summary.unknown.is_none() {
            return Ok(None);
        }

        let first_in = |elements: &mut dyn Iterator<Item = &Value>| {
            for element in elements {
                if let Some(part) = self.deeper(span, || self.unplanned_part(element, span))? {
                    return Ok(Some(part));
                }
            }
            Ok(None)
        };
        match &value.kind {
            Kind::Sequence(_, items) => first_in(&mut items.iter()),
            Kind::Mapping(_, fields) => first_in(&mut fields.values()),
            // A new resource has no `id` yet.
            Kind::Instance(instance) if instance.mode() == Mode::Resource => {
                first_in(&mut [self.attribute(value, "id", span)?].iter())
            }
            // What its other outputs read has no say in the value that is wanted of it.
            Kind::Instance(_) => {
                let (opened, _) = self.tracked(|| self.open(value.clone(), span));
                first_in(&mut [opened?].iter())
            }
            _ => Ok(summary.unknown.filter(|unknown| unknown.is_after_apply)),
        }
    }
}

/// Where an element stands in its collection.
#[derive(Clone, Copy)]
enum Place<'a> {
    Index(usize),
    Key(&'a str),
}
