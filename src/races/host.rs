//! Which agents a resource runs: those whose token or init script is handed to it.

use std::collections::BTreeSet;
use std::iter::successors;
use std::rc::Rc;

use crate::coder::Build;
use crate::eval::{Instance, Scope};
use crate::syntax::Body;
use crate::terraform::references::{Follow, Use, Walk};

/// Parts of the names of the resource types that only carry a value to a container.
const CARRIERS: &[&str] = &["secret", "config_map"];

/// The agents' addresses.
pub fn agents_run_by(build: &Build, resource: &Rc<Instance>) -> BTreeSet<Rc<str>> {
    resource.body().map(|body| agents_given_to(build, resource, body)).unwrap_or_default()
}

/// The same for one part of a resource, such as a container of a pod.
pub fn agents_given_to(build: &Build, resource: &Rc<Instance>, part: &Body) -> BTreeSet<Rc<str>> {
    let mut agents = BTreeSet::new();
    let Some(module) = &resource.parent else { return agents };

    let mut walk = Walk::new(build.template.tree(), Follow::Values);
    for argument in part.attributes.iter().filter(|argument| argument.name != "depends_on") {
        walk.add(module.node, &argument.value);
    }
    part.blocks.iter().for_each(|block| walk.add_body(module.node, &block.body));

    while let Some(used) = walk.next() {
        if build.evaluator.charge(1, used.span()).is_err() {
            break;
        }
        let Some(block) = used.declaration() else { continue };

        if CARRIERS.iter().any(|part| block.kind.contains(part)) {
            walk.add_body(used.node, &block.block.body);
        } else if block.kind == "coder_agent"
            && matches!(used.attribute(), None | Some("token" | "init_script"))
        {
            agents.extend(agents_named(build, resource, used));
        }
    }
    agents
}

fn agents_named(build: &Build, resource: &Rc<Instance>, used: Use) -> Vec<Rc<str>> {
    // In a module around the resource, the reference's value tells which of several agents it is.
    let mut lineage = successors(Some(resource), |inner| inner.parent.as_ref());
    let owner =
        lineage.find(|inner| inner.parent.as_ref().is_some_and(|module| module.node == used.node));
    let value = owner
        .map(|owner| build.evaluator.evaluate(&Scope::arguments_of(owner), &used.expression()));
    if let Some(Ok(value)) = &value
        && let Some((agent, _)) = value.as_unknown().and_then(|unknown| unknown.attribute())
    {
        return vec![agent.address.clone()];
    }

    let Some(block) = used.declaration() else { return Vec::new() };
    let agents = match owner.and_then(|owner| owner.parent.as_ref()) {
        Some(module) => build
            .evaluator
            .expand(module, block)
            .map(|all| all.instances.to_vec())
            .unwrap_or_default(),
        None => build.instances(used.node, block),
    };
    agents.iter().map(|agent| agent.address.clone()).collect()
}
