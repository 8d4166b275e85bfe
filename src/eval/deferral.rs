//! Data sources that Terraform reads only during apply.
//!
//! It puts off a data source that has an argument it does not know yet, that refers to a resource
//! it has yet to create, or whose `depends_on` leads to one. A module's `depends_on` counts for
//! every data source in it. An import starts without state, so it creates every resource.
//!
//! <https://developer.hashicorp.com/terraform/language/data-sources>
//! <https://github.com/hashicorp/terraform/blob/main/internal/terraform/transform_reference.go>

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Cause, Evaluator, Instance, Outcome, Scope, Unknown};
use crate::source::Span;
use crate::syntax::{Body, Expr, Reference};
use crate::terraform::references::{Follow, Walk};
use crate::terraform::{Declaration, Mode, NodeId};

/// Why a data source is put off.
#[derive(Clone, Copy)]
pub(super) struct Awaited {
    span: Span,
    because: Because,
    /// Otherwise it rests on a resource that may not exist, or on a module that cannot be seen.
    is_sure: bool,
}

#[derive(Clone, Copy)]
enum Because {
    DependsOn,
    Argument,
    Condition,
}

impl Awaited {
    /// The unknown for an attribute of the data source.
    pub fn unknown(self, source: &Instance, attribute: &str) -> Unknown {
        let verb = if self.is_sure { "is" } else { "may be" };
        let (reason, remedy) = match self.because {
            Because::DependsOn => (
                "a `depends_on`",
                "remove that `depends_on`, or declare the data source where it does not apply",
            ),
            Because::Argument => (
                "a resource that it uses",
                "give the data source only values that are known without a resource",
            ),
            Because::Condition => (
                "a condition, which makes it wait for every resource that it depends on",
                "move the condition to a resource or a `check` block",
            ),
        };

        let name = format!("{}.{attribute}", source.address);
        let predicate = format!("{verb} read only during apply, because of {reason}");
        let cause =
            Cause { remedy: Some(remedy.into()), ..Cause::named(name, &predicate, self.span) };
        Unknown { is_after_apply: self.is_sure, ..cause.into() }
    }

    fn surer(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match first {
            Some(first) if first.is_sure => Some(first),
            _ if second.is_some_and(|second| second.is_sure) => second,
            _ => first.or(second),
        }
    }
}

/// Whether something depends on a resource that is yet to be created.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pending {
    No,
    Maybe,
    Surely,
}

impl Evaluator<'_> {
    /// What a data source, or every data source in a module, waits for.
    pub(super) fn deferral(&self, instance: &Rc<Instance>) -> Outcome<Option<Awaited>> {
        let (Some(module), Some(declaration)) = (&instance.parent, &instance.declaration) else {
            return Ok(None);
        };

        self.deferrals.get(self, instance.id, declaration.block.header, || {
            self.pay_for_source(declaration.block.span)?;

            let mut awaited = self.deferral(module)?;
            let entries = declaration.value("depends_on").map(Expr::references).unwrap_or_default();
            for entry in entries {
                let pending = self.entry_is_pending(module, declaration.mode, entry)?;
                awaited = Awaited::surer(
                    awaited,
                    pending.awaited_at(entry.root_span, Because::DependsOn),
                );
            }

            if declaration.mode == Mode::Data {
                let body = &declaration.block.body;
                awaited = Awaited::surer(awaited, self.used_resource(module, body)?);
                awaited =
                    Awaited::surer(awaited, self.conditioned_on_resource(module, declaration)?);
                // Whatever else the arguments read has no say in the value.
                let scope = Scope::arguments_of(instance);
                let (unplanned, _) = self.tracked(|| self.unplanned_argument(&scope, body));
                awaited = Awaited::surer(awaited, unplanned?);
            }
            Ok(awaited)
        })
    }

    /// With a `precondition` or a `postcondition`, a resource counts however indirectly it is used.
    fn conditioned_on_resource(
        &self,
        module: &Rc<Instance>,
        source: &Declaration,
    ) -> Outcome<Option<Awaited>> {
        let lifecycle = source.block.body.blocks_of("lifecycle");
        let Some(condition) = lifecycle.flat_map(|block| &block.body.blocks).next() else {
            return Ok(None);
        };

        let mut walk = Walk::new(self.context.tree, Follow::SureDependencies);
        walk.add_declaration(module.node, source);
        let pending = self.walk_is_pending(module, walk, condition.header)?;
        Ok(pending.awaited_at(condition.header, Because::Condition))
    }

    /// A resource that the arguments name outright. One behind a local does not count.
    fn used_resource(&self, module: &Rc<Instance>, body: &Body) -> Outcome<Option<Awaited>> {
        let mut awaited = None;
        for attribute in body.attributes.iter().filter(|attribute| attribute.name != "depends_on") {
            for reference in self.references_in(&attribute.value)? {
                if let Some(resource) = self.declaration_of(module, reference)
                    && resource.mode == Mode::Resource
                {
                    let pending = self.resource_is_pending(module, resource)?;
                    awaited = Awaited::surer(
                        awaited,
                        pending.awaited_at(reference.root_span, Because::Argument),
                    );
                }
            }
        }

        for block in body.blocks.iter().filter(|block| block.kind != "lifecycle") {
            awaited = Awaited::surer(awaited, self.used_resource(module, &block.body)?);
        }
        Ok(awaited)
    }

    fn unplanned_argument(&self, scope: &Scope, body: &Body) -> Outcome<Option<Awaited>> {
        let is_meta = |name: &str| matches!(name, "count" | "for_each" | "depends_on" | "provider");
        for attribute in body.attributes.iter().filter(|attribute| !is_meta(&attribute.name)) {
            let expr = &attribute.value;
            if self.references_in(expr)?.is_empty() {
                continue;
            }
            // A fault in an argument that ordering does not read is not ours to report.
            if let Some(value) = unless_faulty(self.evaluate(scope, expr))?
                && value.summary().unknown.is_some_and(|unknown| unknown.is_after_apply)
            {
                return Ok(Pending::Surely.awaited_at(expr.span, Because::Argument));
            }
        }

        let mut awaited = None;
        for block in body.blocks.iter().filter(|block| block.kind != "lifecycle") {
            let visited = self.each_block(scope, block, &mut |scope, body, condition| {
                let found = match condition {
                    Some(condition) if condition.unknown.is_after_apply => {
                        Pending::Surely.awaited_at(condition.span, Because::Argument)
                    }
                    Some(_) => None,
                    None => self.unplanned_argument(scope, body)?,
                };
                awaited = awaited.or(found);
                Ok(())
            });
            unless_faulty(visited)?;
        }
        Ok(awaited)
    }

    /// Terraform looks behind whatever the `depends_on` of a module names. In that of a data source,
    /// it does not look behind a resource or another data source.
    fn entry_is_pending(
        &self,
        module: &Rc<Instance>,
        of: Mode,
        entry: Reference,
    ) -> Outcome<Pending> {
        match self.declaration_of(module, entry).filter(|_| of != Mode::Module) {
            Some(named) if named.mode == Mode::Resource => self.resource_is_pending(module, named),
            Some(named) if named.mode == Mode::Data => Ok(Pending::No),
            _ => {
                let mut walk = Walk::new(self.context.tree, Follow::SureDependencies);
                walk.add_reference(module.node, entry);
                self.walk_is_pending(module, walk, entry.root_span)
            }
        }
    }

    /// Terraform follows its graph of blocks, and then asks whether any has an instance to create.
    fn walk_is_pending(&self, from: &Rc<Instance>, walk: Walk, span: Span) -> Outcome<Pending> {
        let mut seen = FxHashSet::default();
        let mut found = Pending::No;
        for used in walk {
            self.charge(1, span)?;
            let Some(block) = used.declaration() else { continue };
            let is_whole = used.attribute().is_none();
            if block.mode == Mode::Data || !seen.insert((used.node, block.block.header, is_whole)) {
                continue;
            }

            let modules = unless_faulty(self.instances_for(from, used.node))?;
            found = found.max(if modules.is_none() { Pending::Maybe } else { Pending::No });
            for module in modules.iter().flatten() {
                found = found.max(self.block_is_pending(module, block, is_whole)?);
                if found == Pending::Surely {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    /// The instances of the module `node` that something in `from` can depend on.
    fn instances_for(&self, from: &Rc<Instance>, node: NodeId) -> Outcome<Vec<Rc<Instance>>> {
        let mut lineage = std::iter::successors(Some(from), |inner| inner.parent.as_ref());
        if let Some(around) = lineage.find(|module| module.node == node) {
            return Ok(vec![around.clone()]);
        }

        let mut instances = Vec::new();
        if let Some((caller, call)) = &self.context.tree.node(node).caller {
            for caller in self.instances_for(from, *caller)? {
                let expansion = self.expand(&caller, call)?;
                self.charge(1 + expansion.instances.len(), call.block.header)?;
                instances.extend_from_slice(&expansion.instances);
            }
        }
        Ok(instances)
    }

    /// Whether a block is a resource to create or, if it counts whole, a module that has one.
    fn block_is_pending(
        &self,
        module: &Rc<Instance>,
        block: &Arc<Declaration>,
        is_whole: bool,
    ) -> Outcome<Pending> {
        self.charge(1, block.block.header)?;
        let found = match block.mode {
            Mode::Data => Pending::No,
            Mode::Resource => self.resource_is_pending(module, block)?,
            Mode::Module => self.call_is_pending(module, block, is_whole)?,
        };

        // What is found in a module that may not exist, or in an assumed release, is not sure.
        let is_assumed = self.context.tree.node(module.node).provenance.assumed.is_some();
        Ok(if module.condition.is_some() || is_assumed { found.min(Pending::Maybe) } else { found })
    }

    fn call_is_pending(
        &self,
        module: &Rc<Instance>,
        call: &Arc<Declaration>,
        is_whole: bool,
    ) -> Outcome<Pending> {
        let Some(expansion) = unless_faulty(self.expand(module, call))? else {
            return Ok(Pending::Maybe);
        };

        // A module that is not wholly seen may have any resource.
        let is_unseen =
            expansion.instances.first().is_some_and(|first| self.complete_module(first).is_none());
        let mut found = if is_unseen { Pending::Maybe } else { Pending::No };
        for instance in expansion.instances.iter().take_while(|_| is_whole) {
            self.charge(1, call.block.header)?;
            for block in
                self.module_of(instance).iter().flat_map(|inner| inner.declarations.values())
            {
                found = found.max(self.block_is_pending(instance, block, true)?);
                if found == Pending::Surely {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    fn resource_is_pending(
        &self,
        module: &Rc<Instance>,
        resource: &Arc<Declaration>,
    ) -> Outcome<Pending> {
        let Some(expansion) = unless_faulty(self.expand(module, resource))? else {
            return Ok(Pending::Maybe);
        };
        let Some(first) = expansion.instances.first() else { return Ok(Pending::No) };

        // Only its own `count` matters: a data source beside it exists only if their module does.
        if expansion.unknown.is_none() && !self.is_imported(first, resource.block.header)? {
            return Ok(Pending::Surely);
        }
        Ok(Pending::Maybe)
    }
}

impl Pending {
    fn awaited_at(self, span: Span, because: Because) -> Option<Awaited> {
        if self == Self::No {
            return None;
        }
        Some(Awaited { span, because, is_sure: self == Self::Surely })
    }
}

fn unless_faulty<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(failure) if failure.is_limit() => Err(failure),
        outcome => Ok(outcome.ok()),
    }
}
