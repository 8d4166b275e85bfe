//! `implicit-phase`: a rule whose phase the next release of a module could take away.

use rustc_hash::FxHashMap;

use crate::coder::{Rule, Site, Stated};
use crate::diagnostic::{Code, Diagnostic, Found, words};
use crate::lints::Survey;
use crate::order::plan::Ordered;
use crate::order::{Resolved, Selector};
use crate::terraform::{Mode, NodeId, Tree};

pub fn check(survey: &Survey) -> Found {
    if survey.rules.sites.is_empty() {
        return Found::default();
    }
    survey.each_plan(|ordered| fragile_rules(ordered).into())
}

fn fragile_rules(ordered: &Ordered) -> Vec<Diagnostic> {
    let floating = floating_calls(ordered.tree);

    let mut findings = Vec::new();
    for (site, resolved) in ordered.sites.iter().zip(&ordered.plan.rules) {
        let is_broken =
            resolved.found.faults.iter().any(|fault| fault.code == Code::MixedPhaseModule);
        if is_broken || site.is_draft || ordered.is_remote(site.node) {
            continue;
        }

        let modules = selected_children(ordered, site);
        let calls: Vec<NodeId> =
            modules.iter().filter_map(|name| floating.get(name).copied()).collect();
        if !calls.is_empty() {
            findings.extend(finding(ordered, site, resolved, &calls));
        }
    }
    findings
}

fn finding(
    ordered: &Ordered,
    site: &Site,
    resolved: &Resolved,
    floating: &[NodeId],
) -> Option<Diagnostic> {
    let tree = ordered.tree;
    let link = resolved.links.first()?;

    let depth = tree.calls_to(site.node).len();
    let address = |node: &NodeId| {
        let calls = tree.calls_to(*node);
        calls[depth..].iter().map(|call| &*call.address).collect::<Vec<_>>().join(".")
    };
    let addresses: Vec<String> = floating.iter().map(address).collect();
    let message = format!(
        "this rule has no `phase`, so a new release of {} can break it",
        words::join(&addresses, "or")
    );

    let mut finding = Diagnostic::new(Code::ImplicitPhase, link.header, message);
    for call in floating.iter().filter_map(|node| tree.calls_to(*node).pop()) {
        let written = call.value("version").or(call.value("source"));
        let span = written.map_or(call.block.header, |expr| expr.span);
        finding = finding.related(span, "this version floats");
    }

    let is_known = link.run.iter().chain(&link.after).any(|member| member.script.phase().is_some());
    if !is_known || resolved.links.iter().any(|other| other.phase != link.phase) {
        return Some(finding.help("add `phase = \"start\"` or `phase = \"stop\"`"));
    }

    let fix = site.add_phase(ordered.build.template.sources(), link.phase);
    Some(finding.help(format!("add `phase = \"{}\"`", link.phase.name())).fix(fix))
}

/// The modules that a site's rules take their phase from.
fn selected_children(ordered: &Ordered, site: &Site) -> Vec<NodeId> {
    let rules = ordered.build.rules(site).0;
    let names = rules.iter().filter_map(selected_modules).flatten();

    let mut children: Vec<_> =
        names.filter_map(|name| ordered.tree.node(site.node).child(name)).collect();
    children.sort();
    children.dedup();
    children
}

/// The names of the modules that a rule selects, if it has nothing else to take its phase from.
fn selected_modules(rule: &Rule) -> Option<Vec<&str>> {
    let is_unknown = rule.run.unknown.is_some() || rule.after.unknown.is_some();
    if is_unknown || !matches!(rule.phase, Stated::Absent) {
        return None;
    }

    let mut names = Vec::new();
    for written in rule.run.selectors.iter().chain(&rule.after.selectors) {
        let selector = Selector::parse(written.value.as_str()?, written.span)?;
        if selector.mode != Mode::Module {
            return None;
        }
        names.push(selector.name);
    }
    Some(names)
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
