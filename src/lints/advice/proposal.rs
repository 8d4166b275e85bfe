//! `missing-order`: the rules to add, settled over all the starts that were tried.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Label, When, words};
use crate::source::Span;
use crate::syntax::is_name_character;
use crate::terraform::{Declaration, NodeId, Tree};

/// What one start says of a wait that is missing.
pub struct Proposal {
    pub(super) waiter: Arc<Declaration>,
    pub(super) other: Arc<Declaration>,
    pub(super) node: NodeId,
    /// The reference in the waiter's block, and the one to `other` that it leads to.
    pub(super) span: Span,
    pub(super) reference: Span,
    pub(super) is_depends_on: bool,
    pub(super) phase: Phase,
    pub(super) needs_phase: bool,
    /// Coder would refuse the rule, or might.
    pub(super) is_refused: bool,
    /// The opaque modules that are taken to have scripts.
    pub(super) unseen: Vec<String>,
}

/// By waiter and other, each with the first start that lacks the wait.
#[derive(Default)]
pub struct Proposals(IndexMap<(Span, Span), (Proposal, When), FxBuildHasher>);

impl Proposals {
    /// A rule is written once for all starts and all calls of its module, so it must suit each of them.
    pub fn add(&mut self, new: Proposal, when: &When) {
        let key = (new.waiter.block.header, new.other.block.header);
        match self.0.get_mut(&key) {
            Some((known, _)) => {
                known.needs_phase |= new.needs_phase;
                known.is_refused |= new.is_refused || new.phase != known.phase;
            }
            None => _ = self.0.insert(key, (new, when.clone())),
        }
    }

    /// One finding for each reference, which through a local may lead to several modules.
    pub fn findings(&self, tree: &Tree) -> Vec<(Diagnostic, &When)> {
        let mut groups: IndexMap<_, (Vec<&Proposal>, &When), FxBuildHasher> = IndexMap::default();
        for (proposal, when) in self.0.values().filter(|(proposal, _)| !proposal.is_refused) {
            groups
                .entry((proposal.span, proposal.phase))
                .or_insert((Vec::new(), when))
                .0
                .push(proposal);
        }
        let mut names = FxHashSet::default();
        let each = groups.into_values().map(|(group, when)| {
            let name = unused_name(tree, group[0], &mut names);
            (finding(&group, &name), when)
        });
        each.collect()
    }
}

fn finding(group: &[&Proposal], name: &str) -> Diagnostic {
    let first = group[0];
    let others = words::some_of(group.iter().map(|one| one.other.address.clone()));
    let waiter = &first.waiter.address;
    let message = match (first.is_depends_on, group.len()) {
        (true, _) => format!(
            "{waiter} does not wait for {others}: `depends_on` orders only Terraform's work"
        ),
        (false, 1) => {
            format!("{waiter} uses an output of {others}, but does not wait for its scripts")
        }
        (false, _) => {
            format!("{waiter} uses outputs of {others}, but does not wait for their scripts")
        }
    };
    let places = group.iter().flat_map(|one| {
        [
            Label::new(one.reference, "the output"),
            Label::new(one.other.block.header, "this runs at the same time"),
        ]
    });
    let finding = Diagnostic::new(Code::MissingOrder, first.span, message)
        .labels(places)
        .help(format!("if it should wait, add this rule:\n{}", rule(group, name)));
    let mut unseen: Vec<String> = group.iter().flat_map(|one| one.unseen.iter().cloned()).collect();
    unseen.sort();
    unseen.dedup();
    match unseen.len() {
        0 => finding,
        1 => finding.assuming(&format!("that {} has scripts", unseen[0])),
        _ => finding.assuming(&format!("that {} have scripts", words::some_of(unseen.into_iter()))),
    }
}

fn rule(group: &[&Proposal], name: &str) -> String {
    let first = group[0];
    let after: Vec<String> = group.iter().map(|one| words::quote(&one.other.address)).collect();
    let phase = match group.iter().any(|one| one.needs_phase) {
        true => format!("    phase = \"{}\"\n", first.phase.name()),
        false => String::new(),
    };
    let (run, after) = (words::quote(&first.waiter.address), after.join(", "));
    format!(
        "data \"coder_script_order\" \"{name}\" {{\n  rule {{\n    run   = [{run}]\n    after = [{after}]\n{phase}  }}\n}}"
    )
}

/// A name for the data source that neither its module nor other advice has.
fn unused_name(
    tree: &Tree,
    proposal: &Proposal,
    given: &mut FxHashSet<(NodeId, String)>,
) -> String {
    let stem = format!("{}_after_{}", proposal.waiter.name, proposal.other.name)
        .replace(|c| !is_name_character(c), "_");
    let module = tree.node(proposal.node).module();
    let is_declared = |name: &str| {
        module.is_some_and(|module| {
            module.declarations.contains_key(&format!("data.coder_script_order.{name}"))
        })
    };
    let mut names =
        std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
    names
        .find(|name| !is_declared(name) && given.insert((proposal.node, name.clone())))
        .unwrap_or_default()
}
