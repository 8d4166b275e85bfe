//! The builds that are no user's start: the stop build, the import and prebuilds.

use std::rc::Rc;

use super::{Run, findings_of, whole};
use crate::coder::{Build, Input, Site};
use crate::diagnostic::{BuildKind, Diagnostic, Severity, When};
use crate::explore::{Explored, Trial, too_many_starts, unknown_prebuilds};
use crate::order::{self, Effect, Resolved};

impl Run<'_, '_> {
    /// Coder resolves nothing in a stop build, but Terraform and the provider make their checks.
    pub(super) fn check_stop(&mut self, site: &Site) {
        let explorer = self.explorer;
        let stop = When { build: BuildKind::Stop, ..When::default() };
        let question = |build: &Build| order::provider_findings(build, site, false);
        let all = explorer.explore(Rc::new(explorer.ask(stop, question)), question);

        for trial in &all.trials {
            for finding in trial.answer.clone().into_diagnostics() {
                if let Some(finding) = explorer.attribute(trial, finding) {
                    self.add_of_build(site, finding);
                }
            }
        }
        self.report_untried(site, &all);
    }

    /// Each rule has been tried with the import's values. Here they meet.
    pub(super) fn check_import(&mut self, explored: &[Explored<Resolved>]) {
        let mut when = self.explorer.base_when.clone();
        let trials = explored.iter().flat_map(|all| &all.trials);
        for reading in trials.flat_map(|trial| &trial.readings).filter(|read| read.is_import_only) {
            reading.input.choose_in(&mut when, String::new());
        }

        if when != self.explorer.base_when {
            self.check_build(&when);
        }
    }

    pub(super) fn check_prebuilds(&mut self, explored: &[Explored<Resolved>]) {
        let explorer = self.explorer;
        if !explored.iter().any(|all| explorer.wants_prebuilds(all)) {
            return;
        }
        for when in explorer.prebuilds() {
            self.check_build(&when);
        }

        let asking = self.sites.iter().zip(explored).filter(|(site, all)| {
            site.block().is_some() && !explorer.is_build_fixed && all.reads(&Input::Prebuild)
        });
        for (site, _) in asking {
            for preset in explorer.presets().iter().filter_map(|preset| preset.unknown_prebuilds) {
                self.add(site, unknown_prebuilds(site.header(), "this rule", preset).into_note());
            }
        }
    }

    /// Checks all rules, alone and together, in one build.
    fn check_build(&mut self, when: &When) {
        let (explorer, sites) = (self.explorer, self.sites);
        if explorer.is_spent() {
            let gap = too_many_starts(sites[0].header(), "this template", 0);
            return self.add(&sites[0], gap.into_note());
        }

        let trials = whole::resolve_all(explorer, sites, when);
        if trials.iter().any(Trial::is_forbidden) {
            return;
        }

        let shrunk = |finding| whole::with_fewest_values(explorer, sites, when, finding);
        for (site, trial) in sites.iter().zip(&trials) {
            if matches!(trial.answer.effect, Effect::Orders) && when.build == BuildKind::Prebuild {
                self.analysis.effective.insert(site.header());
            }
            for finding in findings_of(trial).filter_map(|found| explorer.attribute(trial, found)) {
                if !self.findings.has(&finding) {
                    self.add_of_build(site, shrunk(finding));
                }
            }
        }
        self.graph.add_with(explorer, sites, &trials.iter().collect::<Vec<_>>(), shrunk);
    }

    /// A lone module's errors were lowered wherever a rule read a variable's default. Those that
    /// are still there when the defaults are unknown do not rest on them, and become errors again.
    pub(super) fn check_without_defaults(&mut self) {
        let (explorer, sites) = (self.explorer, self.sites);
        let when = &explorer.base_when;
        if !explorer.template.is_lone_module() {
            return;
        }

        let build = Build::without_defaults(explorer.template, when.clone());
        let is_error = |finding: &Diagnostic| finding.severity == Severity::Error;
        if when.build == BuildKind::Stop {
            let faults =
                sites.iter().flat_map(|site| order::provider_findings(&build, site, false).faults);
            return self.findings.extend(faults.filter(is_error));
        }

        let resolve =
            |site| explorer.ask_in(&build, when.clone(), |build| order::resolve(build, site));
        let trials: Vec<_> = sites.iter().map(resolve).collect();
        self.findings.extend(trials.iter().flat_map(findings_of).filter(is_error));
        self.graph.add_errors(explorer, sites, &trials.iter().collect::<Vec<_>>());
    }
}
