//! A template, and one build of it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::input::{Hints, Reading};
use super::provider::CoderProvider;
use super::{Script, Selection};
use crate::diagnostic::When;
use crate::eval::{Context, Evaluator, Instance, Memo, Outcome, Reads};
use crate::source::{Sources, Span};
use crate::terraform::{Mode, NodeId, RootValues, Tree};

/// What all builds of a template share.
pub struct Template<'t> {
    pub context: Context<'t>,
    pub(super) values: RootValues,
    /// What flags have fixed, which is never varied.
    pub(super) fixed_parameters: BTreeMap<String, String>,
    pub(super) fixed_variables: BTreeSet<String>,
    pub(super) hints: RefCell<Hints>,
    pub(super) sync: super::sync::Shared,
    pub(super) texts: super::text::Cache,
}

impl<'t> Template<'t> {
    pub fn new(
        context: Context<'t>,
        values: RootValues,
        fixed_parameters: BTreeMap<String, String>,
        fixed_variables: BTreeSet<String>,
    ) -> Self {
        Self {
            context,
            values,
            fixed_parameters,
            fixed_variables,
            hints: RefCell::default(),
            sync: Default::default(),
            texts: Default::default(),
        }
    }

    pub fn tree(&self) -> &'t Tree {
        self.context.tree
    }

    pub fn sources(&self) -> &'t Sources {
        self.context.sources()
    }

    /// Grows whenever evaluation learns of another value that is worth trying.
    pub fn hint_count(&self) -> usize {
        self.hints.borrow().count()
    }

    /// The other values to try for an input, given all that we have learned of it.
    pub fn alternatives(&self, reading: &Reading) -> Vec<String> {
        reading.alternatives(&self.hints.borrow())
    }
}

/// One build. Nothing is evaluated until it is asked for.
pub struct Build<'t> {
    pub template: &'t Template<'t>,
    pub evaluator: Evaluator<'t>,
    provider: Option<Rc<CoderProvider<'t>>>,
    modules: Memo<NodeId, Rc<[Rc<Instance>]>>,
    pub(super) scripts: Memo<usize, Rc<Script>>,
    pub(super) selections: Memo<(usize, Span), Rc<Selection>>,
}

impl<'t> Build<'t> {
    pub fn new(template: &'t Template<'t>, when: When) -> Self {
        Self::with(template, Some(Rc::new(CoderProvider::new(template, when))))
    }

    /// What `terraform validate` sees, which is the same for every build.
    pub fn validation(template: &'t Template<'t>) -> Self {
        Self::with(template, None)
    }

    fn with(template: &'t Template<'t>, provider: Option<Rc<CoderProvider<'t>>>) -> Self {
        let evaluator =
            Evaluator::new(&template.context, provider.clone().map(|provider| provider as _));
        Self {
            template,
            evaluator,
            provider,
            modules: Memo::default(),
            scripts: Memo::default(),
            selections: Memo::default(),
        }
    }

    pub(super) fn is_validation(&self) -> bool {
        self.provider.is_none()
    }

    /// Answers a question, and says which inputs the answer rests on. An input comes after those that define it.
    pub fn ask<T>(&self, question: impl FnOnce(&Self) -> T) -> (T, Vec<Rc<Reading>>) {
        let (answer, reads): (T, Reads) = self.evaluator.tracked(|| question(self));
        (answer, self.provider.as_ref().map_or_else(Vec::new, |provider| provider.readings(&reads)))
    }

    /// Every instance of a module, across all instances of its callers.
    pub fn module_instances(&self, node: NodeId) -> Outcome<Rc<[Rc<Instance>]>> {
        let Some((caller, call)) = &self.template.tree().node(node).caller else {
            return Ok([self.evaluator.root.clone()].into());
        };
        let callers = self.module_instances(*caller)?;
        self.modules.get(&self.evaluator, node, call.block.header, || {
            let mut instances = Vec::new();
            for caller in callers.iter() {
                instances.extend_from_slice(&self.evaluator.expand(caller, call)?.instances);
            }
            Ok(instances.into())
        })
    }

    /// Every instance of a kind of resource or data source, in all modules. What fails to expand is left out.
    pub fn instances_of(&self, mode: Mode, kind: &str) -> Vec<Rc<Instance>> {
        let mut found = Vec::new();
        for (node, module) in self.template.tree().modules() {
            for declaration in module.of_kind(mode, kind) {
                for inside in
                    self.module_instances(node).iter().flat_map(|instances| instances.iter())
                {
                    found.extend(
                        self.evaluator
                            .expand(inside, declaration)
                            .iter()
                            .flat_map(|all| all.instances.iter().cloned()),
                    );
                }
            }
        }
        found
    }
}
