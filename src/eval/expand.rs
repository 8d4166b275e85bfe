//! `count`, `for_each` and `dynamic`: from a block to its instances.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::value::Fields;
use super::{Evaluator, Failure, Kind, Operation, Outcome, Scope, Shape, Type, Unknown, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Block, Body, Expr};
use crate::terraform::{Declaration, Key, Mode, NodeId, Tree};

/// One instance of a resource or of a module, or the template itself.
#[derive(Debug)]
pub struct Instance {
    /// Unique within one start.
    pub id: usize,
    /// The module that it is; for a resource, the module that it is in.
    pub node: NodeId,
    pub parent: Option<Rc<Instance>>,
    pub declaration: Option<Arc<Declaration>>,
    pub key: Key,
    pub address: Rc<str>,
    /// Present if it, or a module around it, may not exist.
    pub condition: Option<Rc<Condition>>,
    pub(super) each: Option<(Value, Value)>,
}

/// An unknown `count` or `for_each`, on which the existence of something depends.
#[derive(Debug)]
pub struct Condition {
    pub unknown: Rc<Unknown>,
    pub span: Span,
}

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

impl Instance {
    pub(super) fn root() -> Self {
        Self {
            id: 0,
            node: Tree::ROOT,
            parent: None,
            declaration: None,
            key: Key::None,
            address: "".into(),
            condition: None,
            each: None,
        }
    }

    /// One instance that stands for every instance of a module.
    pub(super) fn of_call(root: &Rc<Self>, tree: &Tree, node: NodeId) -> Rc<Self> {
        let Some((caller, call)) = &tree.node(node).caller else { return root.clone() };
        let parent = Self::of_call(root, tree, *caller);
        Rc::new(Self {
            // Counted down, so that no expansion gives out the same id.
            id: parent.id.wrapping_sub(1),
            node,
            address: parent.qualify(&call.address).into(),
            parent: Some(parent),
            declaration: Some(call.clone()),
            ..Self::root()
        })
    }

    pub fn is_module(&self) -> bool {
        self.declaration.as_ref().is_none_or(|declaration| declaration.mode == Mode::Module)
    }

    pub fn is(&self, mode: Mode, kind: &str) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.is(mode, kind))
    }

    pub fn body(&self) -> Option<&Body> {
        self.declaration.as_ref().map(|declaration| &declaration.block.body)
    }

    /// The full address of something in this module instance.
    pub fn qualify(&self, address: &str) -> String {
        if self.address.is_empty() {
            address.into()
        } else {
            [&self.address, ".", address].concat()
        }
    }
}

impl Expansion {
    /// What a reference to the block gives.
    pub(super) fn value(&self) -> Value {
        let instance = |instance: &Rc<Instance>| Value::from(Kind::Instance(instance.clone()));
        let build = || match (&self.unknown, self.repetition, self.instances.first()) {
            (Some(condition), ..) => condition.unknown.inconclusive().into(),
            (None, Repetition::Single, Some(only)) => instance(only),
            (None, Repetition::ForEach, _) => {
                let named = self
                    .instances
                    .iter()
                    .filter_map(|one| Some((one.each.as_ref()?.0.to_text()?, instance(one))));
                Value::object(named.collect())
            }
            (None, ..) => Value::tuple(self.instances.iter().map(instance).collect()),
        };
        self.value.get_or_init(build).clone()
    }
}

type Keys = Result<Vec<(Key, Option<(Value, Value)>)>, Rc<Unknown>>;

impl Evaluator<'_> {
    /// The instances of a resource or module call in one module instance.
    pub fn expand(
        &self,
        module: &Rc<Instance>,
        declaration: &Arc<Declaration>,
    ) -> Outcome<Rc<Expansion>> {
        let header = declaration.block.header;
        self.expansions.get(self, (module.id, header), header, || {
            let (repetition, span, keys) = self
                .keys(module, declaration)
                .map_err(|failure| Failure::fatal(failure.diagnostic()))?;
            let unknown = keys
                .as_ref()
                .err()
                .map(|unknown| Rc::new(Condition { unknown: unknown.clone(), span }));
            let keys = keys.unwrap_or_else(|_| vec![(Key::Unknown, None)]);
            let first = self.count_instances(keys.len(), span)?;
            let inner = self
                .context
                .tree
                .node(module.node)
                .child(&declaration.name)
                .filter(|_| declaration.mode == Mode::Module);
            let address = module.qualify(&declaration.address);
            self.charge(keys.len().saturating_mul(1 + address.len() / limits::ELEMENT_SIZE), span)?;
            let instances = keys.into_iter().enumerate().map(|(index, (key, each))| {
                Rc::new(Instance {
                    id: first + index,
                    node: inner.unwrap_or(module.node),
                    parent: Some(module.clone()),
                    declaration: Some(declaration.clone()),
                    address: format!("{address}{key}").into(),
                    condition: unknown.clone().or_else(|| module.condition.clone()),
                    key,
                    each,
                })
            });
            Ok(Rc::new(Expansion {
                repetition,
                instances: instances.collect(),
                unknown,
                value: OnceCell::new(),
            }))
        })
    }

    /// Returns the id of the first new instance.
    fn count_instances(&self, more: usize, span: Span) -> Outcome<usize> {
        let first = self.instances.get() + 1;
        self.allow_instances(more, span)?;
        self.instances.set(first - 1 + more);
        Ok(first)
    }

    fn allow_instances(&self, more: usize, span: Span) -> Outcome<()> {
        if self.instances.get().saturating_add(more) <= limits::INSTANCES {
            return Ok(());
        }
        Err(self
            .exhaust(span, format!("the template has more than {} instances", limits::INSTANCES)))
    }

    fn keys(
        &self,
        module: &Rc<Instance>,
        declaration: &Declaration,
    ) -> Outcome<(Repetition, Span, Keys)> {
        let (repetition, argument, expr) =
            match (declaration.value("count"), declaration.value("for_each")) {
                (None, None) => {
                    return Ok((
                        Repetition::Single,
                        declaration.block.header,
                        Ok(vec![(Key::None, None)]),
                    ));
                }
                (Some(count), None) => (Repetition::Count, "count", count),
                (None, Some(for_each)) => (Repetition::ForEach, "for_each", for_each),
                (Some(count), Some(_)) => {
                    return Err(Failure::invalid(
                        count.span,
                        "a block cannot have both `count` and `for_each`",
                    ));
                }
            };
        if self.provider.is_none() {
            return Ok((
                repetition,
                expr.span,
                Err(Rc::new(Unknown::because("the instances are not planned yet"))),
            ));
        }
        let value = self.open(self.evaluate(&Scope::inside(module), expr)?, expr.span)?;
        let operation =
            if repetition == Repetition::Count { Operation::Count } else { Operation::ForEach };
        self.report(operation, &value, expr.span);
        let keys = match value.as_unknown() {
            Some(unknown) if unknown.is_after_apply => {
                let message = format!(
                    "`{argument}` must be known when Terraform plans, but {}",
                    unknown.cause.reason
                );
                return Err(Failure::invalid(expr.span, message));
            }
            Some(unknown) => Err(unknown.clone()),
            None if repetition == Repetition::Count => self.count_keys(&value, expr)?,
            None => self.for_each_keys(&value, expr)?,
        };
        Ok((repetition, expr.span, keys))
    }

    fn count_keys(&self, value: &Value, expr: &Expr) -> Outcome<Keys> {
        let count = match value.convert(&Type::Number).map(|count| count.kind) {
            Ok(Kind::Number(count)) => count.to_whole().and_then(|count| u64::try_from(count).ok()),
            Ok(Kind::Unknown(unknown)) => return Ok(Err(unknown)),
            _ => None,
        };
        let message =
            || format!("`count` must be a whole number from 0 up, but is {}", value.describe());
        let count = count.ok_or_else(|| Failure::invalid(expr.span, message()))?;
        if value.is_secret {
            return Ok(Err(Rc::new(Unknown::because("the count is a sensitive value"))));
        }
        self.allow_instances(usize::try_from(count).unwrap_or(usize::MAX), expr.span)?;
        let key = |index: u64| {
            let number = Value { input: value.input, ..(index as usize).into() };
            (Key::Index(index), value.input.map(|_| (number.clone(), number)))
        };
        Ok(Ok((0..count).map(key).collect()))
    }

    fn for_each_keys(&self, value: &Value, expr: &Expr) -> Outcome<Keys> {
        let invalid = |found: &str| {
            Diagnostic::new(
                Code::InvalidExpression,
                expr.span,
                format!("`for_each` takes a map or a set of strings, not {found}"),
            )
        };
        let pairs: Vec<(Value, Value)> = match &value.kind {
            Kind::Mapping(_, fields) => {
                fields.iter().map(|(key, item)| (key.as_str().into(), item.clone())).collect()
            }
            Kind::Sequence(Shape::Set, items) => {
                items.iter().map(|item| (item.clone(), item.clone())).collect()
            }
            Kind::Sequence(..) => {
                return Err(Failure::catchable(invalid("a list").help("wrap it in `toset(...)`")));
            }
            _ => return Err(Failure::catchable(invalid(value.type_name()))),
        };
        // Keys end up in addresses, which are printed.
        if value.is_secret || pairs.iter().any(|(key, _)| key.is_secret) {
            return Ok(Err(Rc::new(Unknown::because("the keys are sensitive values"))));
        }
        self.charge(
            pairs.iter().map(|(key, _)| key.size() / limits::ELEMENT_SIZE * 3).sum(),
            expr.span,
        )?;
        let keyed = pairs.into_iter().map(|(key, item)| match key.as_str() {
            Some(name) => Ok((Key::Name(name.into()), Some((key, item)))),
            None => {
                Err(Failure::catchable(invalid(&format!("a set that holds {}", key.type_name()))))
            }
        });
        keyed.collect::<Outcome<_>>().map(Ok)
    }

    /// Visits a nested block: once, or once for each element if it is `dynamic`. If the elements are unknown, it is
    /// visited once with an unknown iterator, and the condition is returned.
    pub fn each_block(
        &self,
        scope: &Scope,
        block: &Block,
        visit: &mut BlockVisitor,
    ) -> Outcome<Option<Rc<Condition>>> {
        if block.kind != "dynamic" {
            return visit(scope, &block.body, None).map(|()| None);
        }
        let malformed = |lacks: &str| {
            Failure::fatal(Diagnostic::new(
                Code::MissingArgument,
                block.header,
                format!("this `dynamic` block has no {lacks}"),
            ))
        };
        let for_each = block.body.value("for_each").ok_or_else(|| malformed("`for_each`"))?;
        let content = &block
            .body
            .blocks_of("content")
            .next()
            .ok_or_else(|| malformed("`content` block"))?
            .body;
        let iterator =
            block.body.value("iterator").and_then(Expr::as_reference).map(|name| name.root);
        let iterator = iterator.or(block.labels.first().map(String::as_str)).unwrap_or_default();
        let mut visit_with = |key: Value, value: Value, condition: Option<&Rc<Condition>>| {
            self.count_instances(1, block.header)?;
            let element =
                Value::object(Fields::from([("key".into(), key), ("value".into(), value)]));
            visit(&scope.with(iterator, &element), content, condition)
        };
        let collection = self.evaluate(scope, for_each)?;
        self.report(Operation::Loop { has_key_name: false }, &collection, for_each.span);
        let collection = self.each_element(collection, for_each.span, &mut |key, value| {
            visit_with(key(), value.clone(), None)
        })?;
        let Some(unknown) = collection.as_unknown() else { return Ok(None) };
        let condition = Rc::new(Condition { unknown: unknown.clone(), span: for_each.span });
        visit_with(unknown.inconclusive().into(), unknown.inconclusive().into(), Some(&condition))?;
        Ok(Some(condition))
    }
}

type BlockVisitor<'a> = dyn FnMut(&Scope, &Body, Option<&Rc<Condition>>) -> Outcome<()> + 'a;
