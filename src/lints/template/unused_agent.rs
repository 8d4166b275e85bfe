//! `unused-agent`: Coder gives each agent to the nearest resource that depends on it, and drops one
//! that has none. See `findResourcesInGraph` in
//! <https://github.com/coder/coder/blob/main/provisioner/terraform/resources.go>.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{about_instance, in_builds};
use crate::coder::resources::AGENT;
use crate::coder::{Runtime, Standing};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::eval::Instance;
use crate::explore::Builds;
use crate::lints::Survey;
use crate::source::Span;
use crate::terraform::references::{Follow, Use, Walk};
use crate::terraform::{Declaration, Mode, NodeId, Tree};

/// A block, by its module call and its header.
type Key = (NodeId, Span);

pub fn check(survey: &Survey) -> Found {
    let tree = survey.explorer.template.tree();
    let mut agents: Vec<(NodeId, &Arc<Declaration>)> = tree
        .modules()
        .flat_map(|(node, module)| AGENT.in_module(module).map(move |agent| (node, agent)))
        .collect();
    if agents.is_empty() || tree.modules().any(|(_, module)| module.is_partial) {
        return Found::default();
    }

    // A template without such a resource is a sketch.
    let Some(walk) = from_resources(tree) else { return Found::default() };
    for used in walk.filter_map(key) {
        agents.retain(|(node, agent)| (*node, agent.block.header) != used);
        if agents.is_empty() {
            return Found::default();
        }
    }

    // The `id` is all that a module needs for its scripts and apps, and cannot start an agent.
    let (ids, whole): (Vec<Use>, Vec<Use>) =
        from_unseen(tree).partition(|used| used.attribute() == Some("id"));
    let [ids, whole] =
        [ids, whole].map(|uses| uses.into_iter().filter_map(key).collect::<FxHashSet<_>>());

    let mut faults = Vec::new();
    for (node, agent) in agents {
        let key = (node, agent.block.header);
        if whole.contains(&key) {
            continue;
        }
        faults.extend(in_builds(survey.explorer, Builds::Running, |build| {
            let instances = build.instances(node, agent);
            let sure = instances.iter().find(|instance| instance.condition.is_none());
            Vec::from_iter(
                sure.map(|instance| finding(tree, instance, key.1, "").at_most_warning()),
            )
        }));
        faults.extend(with_rules(survey, key).into_iter().map(|fault| match ids.contains(&key) {
            true => {
                fault.assuming("that no resource of a module that cannot be seen depends on it")
            }
            false => fault,
        }));
    }
    faults.into()
}

fn key(used: Use) -> Option<Key> {
    Some((used.node, used.declaration()?.block.header))
}

/// All that the resources which can have an agent depend on. `None` if there are none.
fn from_resources(tree: &Tree) -> Option<Walk<'_>> {
    let mut walk = None;
    for (node, module) in tree.modules() {
        for block in module.declarations.values().filter(|block| block.mode == Mode::Resource) {
            if !block.kind.starts_with("coder_") || block.kind == "coder_external_agent" {
                walk.get_or_insert_with(|| Walk::new(tree, Follow::Dependencies))
                    .add_declaration(node, block);
            }
        }
    }
    walk
}

/// All that is handed to modules whose resources we cannot see, or to a caller of this folder.
fn from_unseen(tree: &Tree) -> Walk<'_> {
    let mut walk = Walk::new(tree, Follow::Dependencies);
    for (_, node) in tree.nodes() {
        if let Some((caller, call)) = &node.caller
            && node.module().is_none()
        {
            walk.add_declaration(*caller, call);
        }
    }
    tree.root().outputs.values().for_each(|output| walk.add_body(Tree::ROOT, &output.body));
    walk
}

/// An error for each start in which a rule surely orders a script of the agent.
fn with_rules(survey: &Survey, (node, header): Key) -> Vec<Diagnostic> {
    let tree = survey.explorer.template.tree();
    let mut faults = Vec::new();
    for trial in survey.rules.explored.iter().flat_map(|explored| &explored.trials) {
        let mut links = trial.answer.links.iter().filter(|_| !trial.is_import());
        let found = links.find_map(|link| {
            let sides = [link.run.first()?, link.after.first()?];
            let Runtime::Known(agent) = &sides[0].script.runtime else { return None };
            let is_ordered = (agent.node, agent.declaration.as_ref()?.block.header)
                == (node, header)
                && sides.iter().all(|member| link.standing(member) == Standing::Proven);
            is_ordered.then(|| {
                finding(tree, agent, header, " and every start fails")
                    .related(link.header, "this rule orders its scripts")
            })
        });
        faults.extend(found.map(|fault| survey.explorer.in_trial(trial, fault)));
    }
    faults
}

fn finding(tree: &Tree, agent: &Instance, header: Span, outcome: &str) -> Diagnostic {
    let message = format!("no resource depends on {}, so Coder drops it{outcome}", agent.address);
    let help = "give its `token` or `init_script` to the resource that runs it, or remove it";
    about_instance(tree, agent, Diagnostic::new(Code::UnusedAgent, header, message).help(help))
}
