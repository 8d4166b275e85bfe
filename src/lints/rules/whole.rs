//! The checks that need several rules of one start together.

use rustc_hash::FxHashSet;

use crate::coder::Site;
use crate::diagnostic::{Diagnostic, Severity, When};
use crate::explore::{Explorer, Trial};
use crate::order::{
    Knot, Link, Resolved, {self},
};
use crate::source::Span;

#[derive(Default)]
pub(super) struct GraphFindings {
    knots: Vec<Knot>,
    pub others: Vec<Diagnostic>,
    /// The rules of the knots that are errors, and of all knots.
    in_errors: FxHashSet<Span>,
    in_any: FxHashSet<Span>,
}

pub(super) fn resolve_all<'s>(
    explorer: &Explorer,
    sites: impl Iterator<Item = &'s Site>,
    when: &When,
) -> Vec<Trial<Resolved>> {
    let build = explorer.build(when);
    sites
        .map(|site| explorer.ask_in(&build, when.clone(), |build| order::resolve(build, site)))
        .collect()
}

/// Whether the start `when` has the same fault as `finding`, and as surely.
pub(super) fn shows(
    explorer: &Explorer,
    sites: &[Site],
    when: &When,
    finding: &Diagnostic,
) -> bool {
    let trials = resolve_all(explorer, sites.iter(), when);
    let mut graph = GraphFindings::default();
    graph.add(explorer, sites, &trials.iter().collect::<Vec<_>>());
    let graph = graph.into_diagnostics();
    let own = trials.iter().flat_map(|trial| trial.answer.found.clone().into_diagnostics());
    let mut found = own.chain(graph);
    !trials.iter().any(Trial::is_forbidden)
        && found.any(|other| {
            other.identity() == finding.identity() && other.severity >= finding.severity
        })
}

impl GraphFindings {
    /// Checks the trials of all `sites` in one start.
    pub fn add(&mut self, explorer: &Explorer, sites: &[Site], trials: &[&Trial<Resolved>]) {
        self.add_with(explorer, sites, trials, |finding| {
            explorer.happens(&trials[0].when, finding)
        });
    }

    pub fn add_with(
        &mut self,
        explorer: &Explorer,
        sites: &[Site],
        trials: &[&Trial<Resolved>],
        attribute: impl Fn(Diagnostic) -> Diagnostic,
    ) {
        let sizes: Vec<_> = sites
            .iter()
            .zip(trials)
            .map(|(site, trial)| (site.header(), trial.answer.size))
            .collect();
        self.others.extend(order::too_many(&sizes).map(&attribute));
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
            trials.iter().flat_map(|trial| &trial.answer.links).map(|it| &**it).collect();
        // What rests on the unknown value of a parameter is settled by the starts that give it one.
        let doubtful: FxHashSet<Span> = trials
            .iter()
            .filter(|trial| explorer.is_provisional(trial))
            .flat_map(|trial| &trial.answer.links)
            .map(|link| link.header)
            .collect();
        let conflicts = order::conflicts(tree, &links)
            .into_iter()
            .filter(|finding| finding.severity == Severity::Error || doubtful.is_empty());
        self.others.extend(conflicts.map(&attribute));
        // Knots of one start are distinct even if they share a rule, so they are compared with earlier starts only.
        let is_new = |knot: &Knot| {
            let is_error =
                knot.finding.severity == Severity::Error && trials[0].when.variables.is_empty();
            knot.rules.iter().all(|rule| {
                !self.has_rule(rule, is_error) && (is_error || !doubtful.contains(rule))
            })
        };
        let knots: Vec<Knot> = order::cycles(tree, &links).into_iter().filter(is_new).collect();
        for knot in knots {
            let knot = Knot { finding: attribute(knot.finding), ..knot };
            if knot.finding.severity == Severity::Error {
                self.in_errors.extend(&knot.rules);
            }
            self.in_any.extend(&knot.rules);
            self.knots.push(knot);
        }
    }

    /// Whether the rule is part of a knot that is already reported, and as an error if `as_error`.
    pub fn has_rule(&self, header: &Span, as_error: bool) -> bool {
        if as_error { &self.in_errors } else { &self.in_any }.contains(header)
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let is_shown = |knot: &Knot| {
            knot.finding.severity == Severity::Error
                || !knot.rules.iter().any(|rule| self.in_errors.contains(rule))
        };
        self.knots
            .into_iter()
            .filter(is_shown)
            .map(|knot| knot.finding)
            .chain(self.others)
            .collect()
    }
}
