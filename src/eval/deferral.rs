//! Data sources that Terraform reads only during apply.
//!
//! It puts off a data source that has an argument it does not know yet, that refers to a resource
//! it has yet to create, or whose `depends_on` leads to one. A module's `depends_on` counts for
//! every data source in it. An import starts without state, so it creates every resource.
//!
//! <https://developer.hashicorp.com/terraform/language/data-sources>

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Cause, Evaluator, Instance, Outcome, Scope, Unknown};
use crate::source::Span;
use crate::syntax::{Body, Expr, Reference};
use crate::terraform::references::{self, Target};
use crate::terraform::{Declaration, Mode};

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

/// Whether a search came to a resource that is yet to be created.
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
                let pending = Dependencies::new(self, entry.root_span).entry(module, entry)?;
                awaited = Awaited::surer(
                    awaited,
                    pending.awaited_at(entry.root_span, Because::DependsOn),
                );
            }

            if declaration.mode == Mode::Data {
                let body = &declaration.block.body;
                awaited = Awaited::surer(awaited, self.used_resource(module, body)?);
                awaited = Awaited::surer(awaited, self.conditioned_on_resource(module, body)?);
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
        body: &Body,
    ) -> Outcome<Option<Awaited>> {
        let Some(condition) =
            body.blocks_of("lifecycle").flat_map(|block| &block.body.blocks).next()
        else {
            return Ok(None);
        };

        let mut search = Dependencies::new(self, condition.header);
        search.body(module, body)?;
        Ok(search.found.awaited_at(condition.header, Because::Condition))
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

/// A walk to everything that a reference depends on. Unlike `references::Walk` it goes by instance,
/// since a resource without one holds nothing back.
struct Dependencies<'a, 't> {
    evaluator: &'a Evaluator<'t>,
    span: Span,
    /// The expressions that were followed, by module instance.
    seen: FxHashSet<(usize, Span)>,
    found: Pending,
}

impl<'a, 't> Dependencies<'a, 't> {
    fn new(evaluator: &'a Evaluator<'t>, span: Span) -> Self {
        Self { evaluator, span, seen: FxHashSet::default(), found: Pending::No }
    }

    fn entry(mut self, module: &Rc<Instance>, entry: Reference) -> Outcome<Pending> {
        // Terraform looks behind a module or a local, and not behind a resource or a data source.
        match self.evaluator.declaration_of(module, entry) {
            Some(named) if named.mode == Mode::Resource => {
                return self.evaluator.resource_is_pending(module, named);
            }
            Some(named) if named.mode == Mode::Data => {}
            _ => self.reference(module, entry)?,
        }
        Ok(self.found)
    }

    fn is_new(&mut self, module: &Instance, span: Span) -> bool {
        self.found != Pending::Surely && self.seen.insert((module.id, span))
    }

    fn expr(&mut self, module: &Rc<Instance>, expr: &Expr) -> Outcome<()> {
        if !self.is_new(module, expr.span) {
            return Ok(());
        }

        let evaluator = self.evaluator;
        for reference in evaluator.references_in(expr)? {
            evaluator.deeper(self.span, || self.reference(module, reference))?;
        }
        Ok(())
    }

    fn body(&mut self, module: &Rc<Instance>, body: &Body) -> Outcome<()> {
        for attribute in &body.attributes {
            self.expr(module, &attribute.value)?;
        }
        for block in &body.blocks {
            self.body(module, &block.body)?;
        }
        Ok(())
    }

    fn reference(&mut self, instance: &Rc<Instance>, reference: Reference) -> Outcome<()> {
        let tree = self.evaluator.context.tree;
        let Some(used) = references::resolve(tree, instance.node, reference) else { return Ok(()) };

        match (used.target, used.attribute()) {
            (Target::Local(local), _) => self.expr(instance, &local.value),
            (Target::Variable(variable), _) => {
                let argument = instance.body().and_then(|call| call.value(&variable.name));
                match instance.parent.as_ref().zip(argument) {
                    Some((caller, argument)) => self.expr(caller, argument),
                    None => Ok(()),
                }
            }
            (Target::Declaration(call), Some(output)) if call.mode == Mode::Module => {
                self.output(instance, call, output)
            }
            (Target::Declaration(declaration), _) => self.declaration(instance, declaration),
            (Target::Each, _) => Ok(()),
        }
    }

    fn declaration(
        &mut self,
        module: &Rc<Instance>,
        declaration: &Arc<Declaration>,
    ) -> Outcome<()> {
        if !self.is_new(module, declaration.block.header) {
            return Ok(());
        }

        let evaluator = self.evaluator;
        evaluator.charge(1 + declaration.block.body.attributes.len(), self.span)?;
        if declaration.mode == Mode::Resource {
            self.note(module, evaluator.resource_is_pending(module, declaration)?);
        }
        self.body(module, &declaration.block.body)?;
        if declaration.mode != Mode::Module {
            return Ok(());
        }

        for instance in self.instances(module, declaration)? {
            let inner = evaluator.module_of(&instance).into_iter();
            for declaration in inner.flat_map(|inner| inner.declarations.values()) {
                self.declaration(&instance, declaration)?;
            }
        }
        Ok(())
    }

    fn output(
        &mut self,
        module: &Rc<Instance>,
        call: &Arc<Declaration>,
        name: &str,
    ) -> Outcome<()> {
        for argument in ["count", "for_each", "depends_on"] {
            if let Some(expr) = call.value(argument) {
                self.expr(module, expr)?;
            }
        }

        for instance in self.instances(module, call)? {
            let inner = self.evaluator.module_of(&instance);
            if let Some(output) = inner.and_then(|inner| inner.outputs.get(name)) {
                self.body(&instance, &output.body)?;
            }
        }
        Ok(())
    }

    /// The instances of a call. A module that is not wholly seen may have any resource.
    fn instances(
        &mut self,
        module: &Rc<Instance>,
        call: &Arc<Declaration>,
    ) -> Outcome<Vec<Rc<Instance>>> {
        if self.found == Pending::Surely {
            return Ok(Vec::new());
        }
        let Some(expansion) = unless_faulty(self.evaluator.expand(module, call))? else {
            self.note(module, Pending::Maybe);
            return Ok(Vec::new());
        };

        self.evaluator.charge(expansion.instances.len(), self.span)?;
        if let Some(first) = expansion.instances.first()
            && self.evaluator.complete_module(first).is_none()
        {
            self.note(module, Pending::Maybe);
        }
        Ok(expansion.instances.clone())
    }

    /// What is found in a module that may not exist, or in an assumed release, is not sure.
    fn note(&mut self, module: &Instance, pending: Pending) {
        let is_assumed = self.evaluator.context.tree.node(module.node).provenance.assumed.is_some();
        let most =
            if module.condition.is_some() || is_assumed { Pending::Maybe } else { Pending::Surely };
        self.found = self.found.max(pending.min(most));
    }
}
