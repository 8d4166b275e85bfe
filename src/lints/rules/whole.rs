//! The checks that need several rules of one start together.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::findings_of;
use crate::coder::Site;
use crate::diagnostic::{Diagnostic, Severity, When};
use crate::explore::{Explorer, Trial};
use crate::order::{self, Component, Link, Resolved};
use crate::source::Span;

/// The faults between rules, from all the starts that have been looked at.
#[derive(Default)]
pub(super) struct GraphFindings {
    components: Vec<Component>,
    pub others: Vec<Diagnostic>,
    /// The rules of the components that are errors.
    in_errors: FxHashSet<Span>,
    /// The rules of all components.
    in_any: FxHashSet<Span>,
}

pub(super) fn resolve_all<'s>(
    explorer: &Explorer,
    sites: impl IntoIterator<Item = &'s Site>,
    when: &When,
) -> Vec<Trial<Resolved>> {
    let build = explorer.build(when);
    let resolve = |site| explorer.ask_in(&build, when.clone(), |build| order::resolve(build, site));
    sites.into_iter().map(resolve).collect()
}

/// A finding of the build `when`, with only those of its values that it needs.
pub(super) fn with_fewest_values(
    explorer: &Explorer,
    sites: &[Site],
    when: &When,
    finding: Diagnostic,
) -> Diagnostic {
    let fewest = explorer.shrink(when, |smaller| shows(explorer, sites, smaller, &finding));
    explorer.happens(&fewest, Diagnostic { when: None, ..finding })
}

/// Whether the start `when` has the same fault as `finding`, and as surely.
fn shows(explorer: &Explorer, sites: &[Site], when: &When, finding: &Diagnostic) -> bool {
    let trials = resolve_all(explorer, sites, when);
    if trials.iter().any(Trial::is_forbidden) {
        return false;
    }

    let mut graph = GraphFindings::default();
    graph.add(explorer, sites, &trials.iter().collect::<Vec<_>>());

    let mut found = trials.iter().flat_map(findings_of).chain(graph.into_diagnostics());
    found.any(|other| other.identity() == finding.identity() && other.severity >= finding.severity)
}

impl GraphFindings {
    /// Checks the trials of all `sites` in one start.
    pub fn add(&mut self, explorer: &Explorer, sites: &[Site], trials: &[&Trial<Resolved>]) {
        let attribute = |finding| explorer.happens(&trials[0].when, finding);
        self.add_with(explorer, sites, trials, attribute);
    }

    /// Like `add`, but keeps only what is an error.
    pub fn add_errors(&mut self, explorer: &Explorer, sites: &[Site], trials: &[&Trial<Resolved>]) {
        let mut own = Self { in_errors: self.in_errors.clone(), ..Self::default() };
        own.add(explorer, sites, trials);

        let is_error = |finding: &Diagnostic| finding.severity == Severity::Error;
        self.others.extend(own.others.into_iter().filter(is_error));
        for component in own.components.into_iter().filter(|component| is_error(&component.finding))
        {
            self.keep(component);
        }
    }

    /// `attribute` says in which start a finding happens.
    pub fn add_with(
        &mut self,
        explorer: &Explorer,
        sites: &[Site],
        trials: &[&Trial<Resolved>],
        attribute: impl Fn(Diagnostic) -> Diagnostic,
    ) {
        let sizes =
            sites.iter().zip(trials).map(|(site, trial)| (site.header(), trial.answer.size));
        if let Some(finding) = order::too_many(&sizes.collect::<Vec<_>>()) {
            self.others.push(attribute(on_defaults(explorer, trials, finding)));
        }
        self.add_edges(explorer, trials, attribute);
    }

    /// Checks the edges of some trials of one start.
    pub fn add_edges(
        &mut self,
        explorer: &Explorer,
        trials: &[&Trial<Resolved>],
        attribute: impl Fn(Diagnostic) -> Diagnostic,
    ) {
        let tree = explorer.template.tree();
        let links: Vec<&Link> =
            trials.iter().flat_map(|trial| &trial.answer.links).map(Rc::as_ref).collect();

        // What rests on the unknown value of a parameter is settled by the starts that give it one.
        let provisional = trials.iter().filter(|trial| explorer.is_provisional(trial));
        let doubtful: FxHashSet<Span> =
            provisional.flat_map(|trial| &trial.answer.links).map(|link| link.header).collect();

        for conflict in order::conflicts(tree, &links) {
            if conflict.severity == Severity::Error || doubtful.is_empty() {
                self.others.push(attribute(on_defaults(explorer, trials, conflict)));
            }
        }

        // Components of one start are distinct even if they share a rule, so they are compared with
        // those of earlier starts only.
        let mut new = Vec::new();
        for mut component in order::cycles(tree, &links) {
            let is_proven = component.finding.severity == Severity::Error;
            if !is_proven && component.rules.iter().any(|rule| doubtful.contains(rule)) {
                continue;
            }

            component.finding = on_defaults(explorer, trials, component.finding);
            let is_error = component.finding.severity == Severity::Error
                && trials[0].when.variables.is_empty();
            if !component.rules.iter().any(|rule| self.has_rule(rule, is_error)) {
                new.push(Component { finding: attribute(component.finding), ..component });
            }
        }
        for component in new {
            self.keep(component);
        }
    }

    fn keep(&mut self, component: Component) {
        if component.finding.severity == Severity::Error {
            self.in_errors.extend(&component.rules);
        }
        self.in_any.extend(&component.rules);
        self.components.push(component);
    }

    /// Whether the rule is part of a component that is already reported, and as an error if `as_error`.
    pub fn has_rule(&self, header: &Span, as_error: bool) -> bool {
        let rules = if as_error { &self.in_errors } else { &self.in_any };
        rules.contains(header)
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        // An error takes the place of a warning about the same rules.
        let is_shown = |component: &Component| {
            component.finding.severity == Severity::Error
                || !component.rules.iter().any(|rule| self.in_errors.contains(rule))
        };
        let components = self.components.into_iter().filter(is_shown);
        components.map(|component| component.finding).chain(self.others).collect()
    }
}

fn on_defaults(
    explorer: &Explorer,
    trials: &[&Trial<Resolved>],
    finding: Diagnostic,
) -> Diagnostic {
    if trials.iter().any(|trial| trial.reads_module_defaults()) {
        return explorer.on_module_defaults(finding);
    }
    finding
}
