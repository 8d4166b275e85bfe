//! Coder's own checks on rules, in every start that a user can ask for.
//!
//! Each rule is explored alone, so the cost follows what that rule reads. `across` then finds the
//! faults that need several rules, and `other_builds` checks the builds that are no user's start.

mod across;
mod any_number;
mod declarations;
mod idle;
mod other_builds;
#[cfg(test)]
mod properties;
mod whole;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::coder::{self, Build, Site};
use crate::diagnostic::{BuildKind, Code, Diagnostic, Gap};
use crate::explore::{Explored, Explorer, Trial};
use crate::limits;
use crate::lints::Findings;
use crate::order::{self, Resolved};
use crate::source::Span;
use crate::terraform::NodeId;
use any_number::Settled;
use whole::GraphFindings;

#[derive(Default)]
pub struct Analysis {
    pub sites: Vec<Site>,
    /// For each site, what it comes to in each start. Empty for a stop build.
    pub explored: Vec<Explored<Resolved>>,
    /// The headers of all rules.
    pub rules: FxHashSet<Span>,
    /// The headers of the rules that could not be checked in full.
    pub unchecked: FxHashSet<Span>,
    /// The headers of the rules that order something.
    pub effective: FxHashSet<Span>,
    /// A start that was not tried, or a value that is not known, may show more.
    pub is_unsettled: bool,
    /// A value of a variable that was not tried may show more.
    pub has_untried_variables: bool,
}

/// The check of one template's rules.
struct Run<'a, 't> {
    explorer: &'a Explorer<'t>,
    sites: &'a [Site],
    findings: &'a mut Findings,
    analysis: &'a mut Analysis,
    graph: GraphFindings,
    /// What needs no note, by the node and the header of a site.
    settled: FxHashMap<(NodeId, Span), Settled>,
}

pub fn analyse(explorer: &Explorer, findings: &mut Findings) -> Analysis {
    let sites = coder::sites(explorer.template.tree(), explorer.template.sources());
    let rules = sites.iter().filter_map(Site::block).map(|block| block.header).collect();
    let mut analysis = Analysis { rules, ..Analysis::default() };

    if !sites.is_empty() {
        findings.extend(declarations::check(explorer.template, &sites));
        let (graph, settled) = Default::default();
        Run { explorer, sites: &sites, findings, analysis: &mut analysis, graph, settled }.run();
    }
    Analysis { sites, ..analysis }
}

impl Run<'_, '_> {
    fn run(mut self) {
        let (explorer, sites) = (self.explorer, self.sites);
        if explorer.base_when.build == BuildKind::Stop {
            for site in sites {
                self.validate(site);
                self.check_stop(site);
            }
            return self.check_without_defaults();
        }

        // Each rule alone.
        let explored = self.explore_sites();
        self.settled = any_number::settle(explorer, sites, &explored);
        for (site, all) in sites.iter().zip(&explored) {
            if !all.trials[0].answer.surely_exists || site.declaration.is_in_check {
                self.validate(site);
            }
            self.report_site(site, all);
            if explorer.wants_stop(all) {
                self.check_stop(site);
            }
        }

        // The rules together, in the base build and then in all others.
        let firsts: Vec<_> = explored.iter().map(|all| &*all.trials[0]).collect();
        self.graph.add(explorer, sites, &firsts);
        let given_up = across::search(explorer, sites, &explored, &mut self.graph);
        self.analysis.is_unsettled |= !given_up.is_empty();
        self.analysis.unchecked.extend(given_up);

        self.check_import(&explored);
        self.check_prebuilds(&explored);
        self.check_without_defaults();
        self.findings.extend(std::mem::take(&mut self.graph).into_diagnostics());

        self.report_idle_rules(&explored);
        self.analysis.explored = explored;
    }

    /// Terraform validates a block even where it has no instance, or lies in a `check` block.
    fn validate(&mut self, site: &Site) {
        self.findings
            .extend(order::provider_findings(self.explorer.validation(), site, true).faults);
    }

    fn explore_sites(&self) -> Vec<Explored<Resolved>> {
        let explorer = self.explorer;
        let first =
            |site| explorer.ask(explorer.base_when.clone(), |build| order::resolve(build, site));
        let firsts: Vec<_> = self.sites.iter().map(first).map(Rc::new).collect();

        // Every site must try the same values, or edges that meet in one start could be missed. So
        // if a later site suggests a value, the earlier ones are explored again.
        let mut explored = Vec::new();
        for _ in 0..limits::EXPLORATION_ROUNDS {
            explored.clear();
            let mut known = None;
            for (site, first) in self.sites.iter().zip(&firsts) {
                let question = |build: &Build| order::resolve(build, site);
                explored.push(explorer.explore(first.clone(), question));
                if first.readings.iter().any(|reading| reading.input.is_varied()) {
                    known.get_or_insert(explorer.template.hint_count());
                }
            }

            let has_learned = known.is_some_and(|known| known != explorer.template.hint_count());
            if !has_learned || explorer.is_spent() {
                break;
            }
        }
        explored
    }

    fn report_site(&mut self, site: &Site, all: &Explored<Resolved>) {
        let explorer = self.explorer;
        for trial in &all.trials {
            for finding in findings_of(trial) {
                let Some(mut finding) = explorer.attribute(trial, finding) else { continue };
                if trial.is_sample && !self.findings.has(&finding) {
                    let sites = std::slice::from_ref(site);
                    finding = whole::with_fewest_values(explorer, sites, &trial.when, finding);
                }
                self.add_of_build(site, finding);
            }
        }

        self.report_untried(site, all);
        if let Some(gap) = never_instantiated(site, all) {
            self.add(site, gap.into_note());
        }
    }

    fn report_untried<T>(&mut self, site: &Site, all: &Explored<T>) {
        // The rest of what was not tried gives a note, and that unsettles the template.
        self.analysis.has_untried_variables |=
            all.untried.iter().any(|doubt| !doubt.input.is_parameter());

        // What a data source reads, its rules read too, and they get the notes.
        let settled = self.settled.get(&(site.node, site.header()));
        let has_all_values = settled.is_some_and(|settled| settled.has_all_values);
        let what = match site.block() {
            _ if has_all_values && all.cut_after.is_none() => return,
            Some(_) => "this rule",
            None if all.cut_after.is_some() || has_conditions(site) => "this block",
            None => return,
        };
        for gap in self.explorer.gaps(all, site.header(), what) {
            self.add(site, gap.into_note());
        }
    }

    /// Adds what one build shows, unless it is a gap that no value could turn into a fault.
    fn add_of_build(&mut self, site: &Site, mut finding: Diagnostic) {
        let (code, subject) = finding.identity();
        if code == Code::Unchecked
            && let Some(settled) = self.settled.get(&(site.node, site.header()))
        {
            if settled.has_all_values || settled.counts.contains(&subject) {
                return;
            }
            let hint = |fault| format!("some workspaces may fail with this: {fault}");
            finding.help = finding.help.or(settled.suspected.as_ref().map(hint));
        }
        self.add(site, finding);
    }

    fn add(&mut self, site: &Site, finding: Diagnostic) {
        if finding.rests_on_made_up_value() {
            return;
        }
        if matches!(finding.code, Code::Unchecked | Code::LimitExceeded) {
            self.analysis.unchecked.extend(site.block().map(|block| block.header));
            self.analysis.is_unsettled |= !self.is_about_an_opaque_module(&finding);
        }
        self.findings.add(finding);
    }

    fn is_about_an_opaque_module(&self, finding: &Diagnostic) -> bool {
        let nodes = self.explorer.template.tree().nodes();
        let opaque = nodes.filter(|(_, node)| node.module().is_none());
        let mut calls = opaque.filter_map(|(_, node)| node.caller.as_ref());
        calls.any(|(_, call)| finding.subject == Some(call.block.header))
    }
}

/// A `precondition` is the one thing that a data source reads and its rules do not.
fn has_conditions(site: &Site) -> bool {
    site.declaration.block.body.blocks_of("lifecycle").next().is_some()
}

/// What one rule comes to in one build.
fn findings_of(trial: &Trial<Resolved>) -> impl Iterator<Item = Diagnostic> {
    // Coder finds these only after apply, and the import only plans.
    let is_import = trial.is_import();
    let is_met = move |finding: &Diagnostic| {
        !is_import || !matches!(finding.code, Code::CrossRuntime | Code::UnresolvedRuntime)
    };
    trial.answer.found.clone().into_diagnostics().filter(is_met)
}

/// For a rule that only a value of a variable which was not tried could bring into being.
fn never_instantiated(site: &Site, all: &Explored<Resolved>) -> Option<Gap> {
    site.block()?;
    if all.trials.iter().any(|trial| trial.answer.surely_exists || !trial.answer.found.is_empty()) {
        return None;
    }

    let input = &all.untried.iter().find(|doubt| !doubt.input.is_parameter())?.input;
    let message = format!(
        "this rule is not checked: it has no instance with any value of {} that was tried",
        input.in_words()
    );
    Some(Gap::new(site.header(), message).remedy(input.remedy()?))
}
