//! Which agents a resource runs: those whose token or init script is handed to it.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::coder::Build;
use crate::eval::{Instance, Scope};
use crate::lints::references::{declaration, expression, through_locals};
use crate::source::Span;
use crate::syntax::{Body, Expr, Reference, Step};
use crate::terraform::{Declaration, Mode, Module};

/// Parts of the names of the resource types that only carry a value to a container.
const CARRIERS: &[&str] = &["secret", "config_map"];

/// The agents' addresses.
pub(super) fn agents_run_by(build: &Build, resource: &Rc<Instance>) -> BTreeSet<Rc<str>> {
    let mut search =
        Search { build, pending: Vec::new(), seen: FxHashMap::default(), agents: BTreeSet::new() };
    search.push_arguments(resource);

    while let Some(place) = search.pending.pop() {
        let Some(module) = build.evaluator.module_of(&place.module) else { continue };

        for written in place.expr.references() {
            if build.evaluator.charge(1, place.expr.span).is_err() {
                return search.agents;
            }

            let seen = search.seen.entry(place.module.id).or_default();
            for reference in through_locals(module, written, seen) {
                search.follow(&place, module, reference);
            }
        }
    }
    search.agents
}

/// An expression in a module instance, and the instance whose argument it is.
struct Place<'a> {
    module: Rc<Instance>,
    owner: Option<Rc<Instance>>,
    expr: &'a Expr,
}

struct Search<'a> {
    build: &'a Build<'a>,
    pending: Vec<Place<'a>>,
    /// The expressions that were searched, by module instance.
    seen: FxHashMap<usize, FxHashSet<Span>>,
    agents: BTreeSet<Rc<str>>,
}

impl<'a> Search<'a> {
    fn push(&mut self, module: &Rc<Instance>, owner: Option<&Rc<Instance>>, expr: &'a Expr) {
        if self.seen.entry(module.id).or_default().insert(expr.span) {
            self.pending.push(Place { module: module.clone(), owner: owner.cloned(), expr });
        }
    }

    /// The module instance that declares `instance`, and its block there.
    fn declared<'i>(&self, instance: &'i Instance) -> Option<(&'i Rc<Instance>, &'a Body)> {
        let parent = instance.parent.as_ref()?;
        let module = self.build.evaluator.module_of(parent)?;
        let declaration = module.declarations.get(&instance.declaration.as_ref()?.address)?;
        Some((parent, &declaration.block.body))
    }

    fn push_arguments(&mut self, instance: &Rc<Instance>) {
        let Some((module, body)) = self.declared(instance) else { return };

        let mut bodies = vec![body];
        while let Some(body) = bodies.pop() {
            for argument in body.attributes.iter().filter(|it| it.name != "depends_on") {
                self.push(module, Some(instance), &argument.value);
            }
            bodies.extend(body.blocks.iter().map(|block| &block.body));
        }
    }

    fn follow(&mut self, place: &Place, module: &Module, reference: Reference) {
        let mut names = reference.steps.iter().filter_map(Step::attribute);
        let name = names.next().unwrap_or_default();
        let attribute = names.next();

        if reference.root == "var" {
            if let Some((caller, call)) = self.declared(&place.module)
                && let Some(input) = call.value(name)
            {
                self.push(caller, Some(&place.module), input);
            }
            return;
        }

        let Some(target) = declaration(module, reference) else { return };
        if target.mode == Mode::Module {
            for child in self.instances(place, target) {
                if let Some(output) = attribute.and_then(|name| self.output(&child, name)) {
                    self.push(&child, None, output);
                }
            }
        } else if CARRIERS.iter().any(|part| target.kind.contains(part)) {
            for carrier in self.instances(place, target) {
                self.push_arguments(&carrier);
            }
        } else if target.kind == "coder_agent"
            && matches!(attribute, None | Some("token" | "init_script"))
        {
            self.add_agent(place, target, reference);
        }
    }

    fn instances(&self, place: &Place, block: &Arc<Declaration>) -> Vec<Rc<Instance>> {
        let expansion = self.build.evaluator.expand(&place.module, block);
        expansion.map(|all| all.instances.clone()).unwrap_or_default()
    }

    fn output(&self, module: &Instance, name: &str) -> Option<&'a Expr> {
        self.build.evaluator.module_of(module)?.outputs.get(name)?.body.value("value")
    }

    /// The reference's value tells which of several instances it is.
    fn add_agent(&mut self, place: &Place, block: &Arc<Declaration>, reference: Reference) {
        let scope = match &place.owner {
            Some(owner) => Scope::arguments_of(owner),
            None => Scope::inside(&place.module),
        };
        let value = self.build.evaluator.evaluate(&scope, &expression(reference)).ok();

        let agents = match value.as_ref().and_then(|value| value.as_unknown()?.attribute()) {
            Some((agent, _)) => vec![agent.clone()],
            None => self.instances(place, block),
        };
        self.agents.extend(agents.iter().map(|agent| agent.address.clone()));
    }
}
