//! `duplicate-name`: two agents, apps or parameters of one build with one name.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{about_instance, in_builds, origin_label};
use crate::coder::resources::{Block, NAMESPACES, Namespace, Place};
use crate::coder::{Build, Input};
use crate::diagnostic::words::{clip, quote};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::eval::Instance;
use crate::explore::{Builds, Effort, Explorer};
use crate::lints::Survey;
use crate::terraform::{Declaration, NodeId, Tree};

type Declared<'t> = (NodeId, &'t Arc<Declaration>);

struct Named {
    name: String,
    place: Place,
    instance: Rc<Instance>,
}

pub fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let mut faults = Vec::new();
    for namespace in NAMESPACES {
        let modules = explorer.template.tree().modules();
        let mut blocks: Vec<Declared> = modules
            .flat_map(|(node, module)| {
                namespace.block.in_module(module).map(move |block| (node, block))
            })
            .collect();
        // The later of two is reported, and the user can edit only their own.
        let tree = explorer.template.tree();
        blocks.sort_by_key(|(node, _)| tree.node(*node).provenance.remote_call.is_none());

        for group in suspects(explorer, namespace, &blocks) {
            let group: Vec<Declared> = group.into_iter().map(|index| blocks[index]).collect();
            faults.extend(in_builds(explorer, Builds::Running, |build| {
                clashes(build, namespace, &group)
            }));
        }
    }
    faults.into()
}

/// The groups of blocks that can have one name, each in some build. Only the inputs of one group
/// are then varied together.
fn suspects(
    explorer: &Explorer,
    namespace: &Namespace,
    blocks: &[Declared],
) -> IndexSet<Vec<usize>> {
    let mut by_name: IndexMap<String, Vec<usize>> = IndexMap::new();
    let mut groups = IndexSet::new();

    for (index, &block) in blocks.iter().enumerate() {
        let question = |build: &Build| names(build, namespace, block);
        for trial in explorer.search(Builds::Running, Effort::Quick, question).trials {
            let mut seen = FxHashSet::default();
            for named in &trial.answer {
                if !seen.insert(&named.name) {
                    groups.insert(vec![index]);
                }
                let holders = by_name.entry(named.name.clone()).or_default();
                if holders.last() != Some(&index) {
                    holders.push(index);
                }
            }
        }
    }
    groups.extend(by_name.into_values().filter(|holders| holders.len() > 1));
    groups
}

/// The known names of the instances that surely exist.
fn names(build: &Build, namespace: &Namespace, (node, declaration): Declared) -> Vec<Named> {
    let sure = build.instances(node, declaration).into_iter();
    let named = sure.filter(|instance| instance.condition.is_none()).filter_map(|instance| {
        let (name, place) = (namespace.name)(&Block::new(build, &instance, declaration)).ok()?;
        Some(Named { name, place, instance })
    });
    named.collect()
}

/// One finding for each block that repeats a name.
fn clashes(build: &Build, namespace: &Namespace, blocks: &[Declared]) -> Vec<Diagnostic> {
    let mut firsts: FxHashMap<String, Named> = FxHashMap::default();
    let mut faults = Vec::new();
    for &block in blocks {
        let mut fault = None;
        for named in names(build, namespace, block) {
            match firsts.get(&named.name) {
                // That a user can type the name of something else is no fault of the template.
                Some(first)
                    if typed(build, namespace, first) != typed(build, namespace, &named) => {}
                Some(first) => {
                    fault.get_or_insert_with(|| {
                        finding(build.template.tree(), namespace, first, &named)
                    });
                }
                None => drop(firsts.insert(named.name.clone(), named)),
            }
        }
        faults.extend(fault);
    }
    faults
}

/// The parameters whose free text a name is made from, in place of their defaults.
fn typed(build: &Build, namespace: &Namespace, named: &Named) -> Vec<Input> {
    let Some(declaration) = &named.instance.declaration else { return Vec::new() };
    let block = Block::new(build, &named.instance, declaration);
    let (_, readings) = build.ask(|_| (namespace.name)(&block));
    let typed = readings.iter().filter(|reading| reading.is_typed());
    typed.map(|reading| reading.input.clone()).collect()
}

fn finding(tree: &Tree, namespace: &Namespace, first: &Named, second: &Named) -> Diagnostic {
    let Namespace { noun, help, .. } = namespace;
    let message = format!(
        "{} and {} both have the {noun} {}",
        first.instance.address,
        second.instance.address,
        quote(&clip(&second.name))
    );

    // Two calls of one release share its text, and are different faults.
    let call = tree.node(second.instance.node).provenance.remote_call;
    let finding = Diagnostic::new(Code::DuplicateName, second.place.span, message)
        .about(call.unwrap_or(second.place.span))
        .help(*help)
        .labels(origin_label(second.place.origin));

    let finding = about_instance(tree, &second.instance, finding);
    let other = tree.node(first.instance.node).provenance.remote_call.unwrap_or(first.place.span);
    about_instance(tree, &first.instance, finding.related(other, "the other one"))
}
