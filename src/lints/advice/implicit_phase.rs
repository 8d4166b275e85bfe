//! `implicit-phase`: a rule whose phase the next release of a module could take away.

use rustc_hash::FxHashMap;

use super::Ordered;
use crate::coder::{Rule, Stated};
use crate::diagnostic::{Code, Diagnostic, Found, words};
use crate::lints::Survey;
use crate::order::Selector;
use crate::terraform::{Mode, NodeId, Tree};

pub fn check(survey: &Survey) -> Found {
    survey.each_plan(|ordered| fragile_rules(ordered).into())
}

fn fragile_rules(ordered: &Ordered) -> Vec<Diagnostic> {
    let (tree, mut findings, mut floating) = (ordered.tree, Vec::new(), None);
    for (site, resolved) in ordered.sites.iter().zip(&ordered.plan.rules) {
        let is_broken =
            resolved.found.faults.iter().any(|finding| finding.code == Code::MixedPhaseModule);
        let Some(link) = resolved
            .links
            .first()
            .filter(|_| !is_broken && !site.is_draft && !ordered.is_remote(site.node))
        else {
            continue;
        };
        let floating = floating.get_or_insert_with(|| floating_calls(tree));
        let rules = ordered.build.rules(site).0;
        let names = rules.iter().filter_map(selected_modules).flatten();
        let mut children: Vec<_> =
            names.filter_map(|name| tree.node(site.node).child(name)).collect();
        children.sort();
        children.dedup();
        let calls: Vec<_> = children.iter().filter_map(|child| floating.get(child)).collect();
        if calls.is_empty() {
            continue;
        }
        let addresses = calls.iter().map(|call| {
            tree.calls_to(**call)[tree.calls_to(site.node).len()..]
                .iter()
                .map(|call| &*call.address)
                .collect::<Vec<_>>()
                .join(".")
        });
        let message = format!(
            "this rule has no `phase`, so a new release of {} can break it",
            words::join(&addresses.collect::<Vec<_>>(), "or")
        );
        let mut finding = Diagnostic::new(Code::ImplicitPhase, link.header, message);
        for call in calls.iter().filter_map(|call| tree.calls_to(**call).pop()) {
            let span = call
                .value("version")
                .or(call.value("source"))
                .map_or(call.block.header, |expr| expr.span);
            finding = finding.related(span, "this version floats");
        }
        let is_known =
            link.run.iter().chain(&link.after).any(|member| member.script.phase().is_some());
        findings.push(
            match is_known && resolved.links.iter().all(|other| other.phase == link.phase) {
                true => finding
                    .help(format!("add `phase = \"{}\"`", link.phase.name()))
                    .fix(site.add_phase(ordered.build.template.sources(), link.phase)),
                false => finding.help("add `phase = \"start\"` or `phase = \"stop\"`"),
            },
        );
    }
    findings
}

/// The names of the modules that a rule selects, if it has nothing else to take its phase from.
fn selected_modules(rule: &Rule) -> Option<Vec<&str>> {
    if !matches!(rule.phase, Stated::Absent)
        || rule.run.unknown.is_some()
        || rule.after.unknown.is_some()
    {
        return None;
    }
    let selectors = rule.run.selectors.iter().chain(&rule.after.selectors);
    let parsed = selectors.map(|written| Selector::parse(written.value.as_str()?, written.span));
    parsed
        .map(|selector| selector.filter(|one| one.mode == Mode::Module).map(|one| one.name))
        .collect()
}

/// For each module, the outermost call at or under it whose version floats.
fn floating_calls(tree: &Tree) -> FxHashMap<NodeId, NodeId> {
    let mut found = FxHashMap::default();
    for (id, _) in tree.nodes().filter(|(_, node)| node.floats) {
        for above in tree.upward_from(id) {
            found.entry(above).or_insert(id);
        }
    }
    found
}
