//! Instances of resources and modules.

use std::rc::Rc;
use std::sync::Arc;

use super::{Type, Unknown, Value};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::Body;
use crate::terraform::{Declaration, Key, Mode, NodeId, Tree};

/// One instance of a resource or of a module, or the template itself.
#[derive(Debug)]
pub struct Instance {
    /// Unique within one build.
    pub id: usize,
    /// The module that it is; for a resource, the module that it is in.
    pub node: NodeId,
    pub parent: Option<Rc<Instance>>,
    pub declaration: Option<Arc<Declaration>>,
    pub key: Key,
    pub address: Rc<str>,
    /// Present if it, or a module around it, may not exist.
    pub condition: Option<Rc<Condition>>,
    /// Its key as a value, and `each.value`. Absent for a `count` that is no input.
    pub(super) each: Option<Box<(Value, Value)>>,
}

/// An unknown `count` or `for_each`, on which the existence of something depends.
#[derive(Debug)]
pub struct Condition {
    pub unknown: Rc<Unknown>,
    pub span: Span,
    /// Terraform surely has the value when it plans, so only the number of instances is open.
    pub is_known_at_plan: bool,
}

impl Instance {
    /// Lowers a fault of the instance to a warning, if an unknown decides whether there is one.
    pub fn if_it_exists(&self, fault: Diagnostic) -> Diagnostic {
        let Some(condition) = &self.condition else { return fault };
        fault
            .assuming(&format!("that {} exists", self.address))
            .related(condition.span, format!("unknown: {}", condition.unknown.cause.reason))
    }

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

    pub(super) fn mode(&self) -> Mode {
        self.declaration.as_ref().map_or(Mode::Module, |declaration| declaration.mode)
    }

    pub fn is_module(&self) -> bool {
        self.mode() == Mode::Module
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
            return address.into();
        }
        [&self.address, ".", address].concat()
    }

    /// The value of `count.index`, `each.key` or `each.value`, by the word after the dot.
    pub(super) fn repetition_value(&self, name: &str) -> Value {
        match (self.each.as_deref(), &self.key) {
            (Some((_, value)), _) if name == "value" => value.clone(),
            (Some((key, _)), _) => key.clone(),
            (None, Key::Index(index)) => (*index as usize).into(),
            (None, _) => {
                let unknown = match &self.condition {
                    Some(condition) => condition.unknown.inconclusive(),
                    None => Unknown::because("the key is unknown"),
                };
                let kind = match name {
                    "index" => Type::Number,
                    "key" => Type::String,
                    _ => Type::Unknown,
                };
                unknown.of_type(kind).into()
            }
        }
    }
}
