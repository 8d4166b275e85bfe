//! A template, and one build of it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::input::{Asked, Feed, Guards, Hints, Reading};
use super::provider::CoderProvider;
use super::{Script, Selection};
use crate::diagnostic::When;
use crate::eval::{Context, Evaluator, Instance, Memo, Operation, Outcome, Provider, Value};
use crate::source::{Sources, Span};
use crate::terraform::{Declaration, Mode, NodeId, RootValues, Tree};

/// What all builds of a template share.
pub struct Template<'t> {
    pub context: Context<'t>,
    pub values: RootValues,
    /// What flags have fixed, which is never varied.
    pub(super) fixed_parameters: BTreeMap<String, String>,
    pub(super) fixed_variables: BTreeSet<String>,
    pub(super) hints: Hints,
    is_lone_module: OnceCell<bool>,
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
            hints: Hints::default(),
            is_lone_module: OnceCell::new(),
        }
    }

    pub fn tree(&self) -> &'t Tree {
        self.context.tree
    }

    pub fn sources(&self) -> &'t Sources {
        self.context.sources()
    }

    /// Whether the span is in what the catalogue has in place of a module's text.
    pub fn is_catalogued(&self, span: Span) -> bool {
        let tree = self.tree();
        tree.modules().any(|(node, module)| {
            tree.node(node).provenance.is_catalogued && module.files.contains(&span.file)
        })
    }

    /// Whether it has no agent, and so is a module that is checked without its callers.
    pub fn is_lone_module(&self) -> bool {
        *self.is_lone_module.get_or_init(|| {
            let mut modules = self.tree().modules();
            modules
                .all(|(_, module)| module.of_kind(Mode::Resource, "coder_agent").next().is_none())
        })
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
    refusal: OnceCell<Option<Asked<bool>>>,
}

impl<'t> Build<'t> {
    pub fn new(template: &'t Template<'t>, when: When) -> Self {
        Self::fed(template, Some(Feed::new(template, when, false)))
    }

    /// What holds of a lone module whatever its callers pass: its variables' defaults are unknown.
    pub fn without_defaults(template: &'t Template<'t>, when: When) -> Self {
        Self::fed(template, Some(Feed::new(template, when, true)))
    }

    /// What `terraform validate` sees, which is the same for every build.
    pub fn validation(template: &'t Template<'t>) -> Self {
        Self::fed(template, None)
    }

    fn fed(template: &'t Template<'t>, feed: Option<Feed<'t>>) -> Self {
        let provider = feed.map(|feed| Rc::new(CoderProvider::new(feed)));
        let mut evaluator =
            Evaluator::new(&template.context, provider.clone().map(|provider| provider as _));
        evaluator.schema = super::schema::schema;

        Self {
            template,
            evaluator,
            provider,
            modules: Memo::default(),
            scripts: Memo::default(),
            selections: Memo::default(),
            refusal: OnceCell::new(),
        }
    }

    pub(super) fn is_validation(&self) -> bool {
        self.provider.is_none()
    }

    /// Answers a question, and says which inputs the answer rests on.
    pub fn ask<T>(&self, question: impl FnOnce(&Self) -> T) -> (T, Vec<Rc<Reading>>) {
        let asked = self.examine(question);
        (asked.answer, asked.readings)
    }

    /// Like `ask`, and also says where the answer rests on more than tests of those inputs.
    pub fn examine<T>(&self, question: impl FnOnce(&Self) -> T) -> Asked<T> {
        let (answer, reads) = self.evaluator.tracked(|| question(self));
        match &self.provider {
            Some(provider) => provider.feed.explain(answer, &reads),
            None => Asked { answer, readings: Vec::new(), untried: Vec::new() },
        }
    }

    /// If a validation rules out this build, whose values are `when`: what that validation read.
    pub fn refusal(&self, guards: &Guards, when: &When) -> Option<&Asked<bool>> {
        self.refusal.get_or_init(|| guards.refusal(self, when)).as_ref()
    }

    /// Notes that the answer depends on all of `value`, and not just on a test of it.
    pub fn depend_on(&self, value: &Value, span: Span) {
        if let Some(provider) = &self.provider
            && value.has_input()
        {
            provider.feed.depend_on(&self.evaluator, value, span);
        }
    }

    /// Notes that the answer depends on how `value` compares with `constant`.
    pub(super) fn compare(&self, value: &Value, constant: &Value, span: Span) {
        if let Some(provider) = &self.provider
            && value.has_input()
        {
            provider.used(&self.evaluator, Operation::Order, &[value, constant], None, span);
        }
    }

    /// Has the parameter count as read. A failure in it is left to whatever needs its value.
    pub(super) fn read_parameter(&self, parameter: &Rc<Instance>, header: Span) {
        if let Some(provider) = &self.provider {
            provider.attribute(&self.evaluator, parameter, "value", header);
        }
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

    /// Every instance of one block of the module `node`. What fails to expand is left out.
    pub fn instances(&self, node: NodeId, declaration: &Arc<Declaration>) -> Vec<Rc<Instance>> {
        let mut found = Vec::new();
        for module in self.module_instances(node).unwrap_or_default().iter() {
            if let Ok(expansion) = self.evaluator.expand(module, declaration) {
                found.extend_from_slice(&expansion.instances);
            }
        }
        found
    }

    /// Every instance of a kind of resource or data source, in all modules.
    pub fn instances_of(&self, mode: Mode, kind: &str) -> Vec<Rc<Instance>> {
        let mut found = Vec::new();
        for (node, module) in self.template.tree().modules() {
            for declaration in module.of_kind(mode, kind) {
                found.extend(self.instances(node, declaration));
            }
        }
        found
    }
}
