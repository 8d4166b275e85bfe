//! Checks every start that a user can ask for, at a cost that follows what each rule reads.

mod across;
#[cfg(test)]
mod properties;
mod untried;
mod whole;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::explore::{Explored, Explorer, Trial};

use crate::coder::{
    Build, Coverage, Input, Preset, Reading, SCRIPT, Site, {self},
};
use crate::diagnostic::{BuildKind, Code, Diagnostic, When};
use crate::lints::Findings;
use crate::order::{
    Effect, Resolved, {self},
};
use crate::source::Span;
use untried::too_many_starts;
use whole::GraphFindings;

/// A value found in one round can lead to a comparison that suggests another.
const MOST_ROUNDS: usize = 5;

#[derive(Default)]
pub struct Analysis {
    pub sites: Vec<Site>,
    /// For each site, what it comes to in each start. Empty for a stop build.
    pub explored: Vec<Explored<Resolved>>,
    /// The headers of all rules, of those that could not be checked in full, and of those that order something.
    pub rules: FxHashSet<Span>,
    pub unchecked: FxHashSet<Span>,
    pub effective: FxHashSet<Span>,
}

pub fn analyse(explorer: &Explorer, findings: &mut Findings) -> Analysis {
    let sites = coder::sites(explorer.template.tree(), explorer.template.sources());
    let rules = sites.iter().filter_map(Site::block).map(|block| block.header).collect();
    let mut analysis = Analysis { rules, ..Analysis::default() };
    if !sites.is_empty() {
        Run { explorer, sites: &sites, findings, analysis: &mut analysis }.run();
    }
    Analysis { sites, ..analysis }
}

struct Run<'a, 't> {
    explorer: &'a Explorer<'t>,
    sites: &'a [Site],
    findings: &'a mut Findings,
    analysis: &'a mut Analysis,
}

impl Run<'_, '_> {
    fn run(&mut self) {
        let (explorer, sites) = (self.explorer, self.sites);
        self.check_declarations();
        let presets = if explorer.explores { explorer.base.presets() } else { Vec::new() };
        if explorer.base_when.build == BuildKind::Stop {
            self.validate(sites.iter());
            return sites.iter().for_each(|site| self.check_stop(site));
        }
        let explored = self.explore_sites();
        self.validate(
            sites
                .iter()
                .zip(&explored)
                .filter(|(_, all)| !all.trials[0].answer.surely_exists)
                .map(|(site, _)| site),
        );
        let reads =
            |all: &Explored<Resolved>, input| all.trials.iter().any(|trial| trial.reads(&input));
        for (site, all) in sites.iter().zip(&explored) {
            self.report_site(site, all);
            if explorer.explores && !explorer.is_build_fixed && reads(all, Input::Transition) {
                self.check_stop(site);
            }
            if !explorer.is_build_fixed && reads(all, Input::Prebuild) {
                presets
                    .iter()
                    .filter_map(|preset| untried::prebuild(site, preset))
                    .for_each(|gap| self.add(site, gap.into_note()));
            }
        }
        let mut graph = GraphFindings::default();
        graph.add(explorer, sites, &explored.iter().map(|all| &*all.trials[0]).collect::<Vec<_>>());
        self.analysis.unchecked.extend(across::search(explorer, sites, &explored, &mut graph));
        let has_prebuilds = match explorer.is_build_fixed {
            true => explorer.base_when.build == BuildKind::Prebuild,
            false => explored.iter().any(|all| reads(all, Input::Prebuild)),
        };
        for preset in presets.iter().filter(|preset| has_prebuilds && preset.has_prebuilds) {
            self.check_prebuild(preset, &mut graph);
        }
        self.findings.extend(graph.into_diagnostics());
        self.report_idle_rules(&explored);
        self.analysis.explored = explored;
    }

    /// What is wrong in every build, without evaluating anything.
    fn check_declarations(&mut self) {
        let (tree, context) = (self.explorer.template.tree(), &self.explorer.template.context);
        for site in self.sites {
            self.findings.extend(
                site.static_findings()
                    .into_iter()
                    .map(|finding| finding.labels(tree.call_labels(site.node))),
            );
        }
        self.findings.extend(coder::refuse_drafts(tree, context.sources()));
        if let Some(first) = self.sites.iter().find(|site| !site.is_draft) {
            self.findings.extend(coder::check_provider_version(
                tree,
                context.reader,
                first.header(),
            ));
        }
        for (_, module) in tree.modules() {
            for (address, header) in module
                .duplicates
                .iter()
                .filter(|(address, _)| address.contains(SCRIPT) || address.starts_with("module."))
            {
                let finding = Diagnostic::new(
                    Code::InvalidExpression,
                    *header,
                    format!("{address} is declared twice"),
                )
                .help("rename or remove one of them");
                self.findings.add(
                    finding
                        .related(module.declarations[address].block.header, "first declared here"),
                );
            }
        }
    }

    /// Terraform validates a block even where it has no instance.
    fn validate<'s>(&mut self, sites: impl Iterator<Item = &'s Site>) {
        let validation = Build::validation(self.explorer.template);
        self.findings.extend(
            sites.flat_map(|site| order::provider_findings(&validation, site, true).faults),
        );
    }

    fn explore_sites(&self) -> Vec<Explored<Resolved>> {
        let explorer = self.explorer;
        let first = |site| {
            Rc::new(explorer.ask(explorer.base_when.clone(), |build| order::resolve(build, site)))
        };
        let firsts: Vec<_> = self.sites.iter().map(first).collect();
        let mut explored = Vec::new();
        // Every site must try the same values, or edges that meet in one start could be missed.
        for _ in 0..MOST_ROUNDS {
            let hints = explorer.template.hint_count();
            let each = self.sites.iter().zip(&firsts).map(|(site, first)| {
                explorer.explore(first.clone(), |build| order::resolve(build, site))
            });
            explored = each.collect();
            if explorer.template.hint_count() == hints || explorer.is_spent() {
                break;
            }
        }
        explored
    }

    fn report_site(&mut self, site: &Site, all: &Explored<Resolved>) {
        let explorer = self.explorer;
        let mut phases =
            all.trials.iter().flat_map(|trial| &trial.answer.links).map(|link| link.phase);
        let is_varied = |reading: &Rc<Reading>| {
            matches!(reading.input, Input::Parameter(_) | Input::Variable(_))
        };
        let has_unseen_starts = !explorer.explores && all.trials[0].readings.iter().any(is_varied);
        let has_one_phase = !has_unseen_starts
            && phases.next().is_none_or(|first| phases.all(|phase| phase == first));
        for trial in &all.trials {
            for mut finding in trial
                .answer
                .found
                .clone()
                .into_diagnostics()
                .filter_map(|finding| explorer.attribute(trial, finding))
            {
                // Stating one phase would break the instances of the rule that have the other.
                finding.fix.take_if(|_| finding.code == Code::PhaseFiltered && !has_one_phase);
                if trial.is_extreme && !self.findings.has(&finding) {
                    let shows = |when: &When| {
                        whole::shows(explorer, std::slice::from_ref(site), when, &finding)
                    };
                    finding = explorer
                        .happens(&explorer.shrink(trial.when.clone(), shows), finding.clone());
                }
                self.add(site, finding);
            }
        }
        self.note_cut(site, all);
        if explorer.explores
            && let Some(gap) = untried::values(site, all)
        {
            self.add(site, gap.into_note());
        }
    }

    fn add(&mut self, site: &Site, finding: Diagnostic) {
        if matches!(finding.code, Code::Unchecked | Code::LimitExceeded) {
            self.analysis.unchecked.extend(site.block().map(|block| block.header));
        }
        self.findings.add(finding);
    }

    fn note_cut<T>(&mut self, site: &Site, all: &Explored<T>) {
        let covered = match all.cut_after {
            Some(depth) => depth,
            None if all.coverage == Coverage::Pairs => 2,
            None => return,
        };
        self.add(site, too_many_starts(site.header(), "this rule", covered).into_note());
    }

    fn check_stop(&mut self, site: &Site) {
        let explorer = self.explorer;
        let question = |build: &Build| order::provider_findings(build, site, false).faults;
        let all = explorer.explore(
            Rc::new(explorer.ask(When { build: BuildKind::Stop, ..When::default() }, question)),
            question,
        );
        for trial in &all.trials {
            trial
                .answer
                .iter()
                .filter_map(|finding| explorer.attribute(trial, finding.clone()))
                .for_each(|finding| self.add(site, finding));
        }
        self.note_cut(site, &all);
    }

    fn check_prebuild(&mut self, preset: &Preset, graph: &mut GraphFindings) {
        let (explorer, sites) = (self.explorer, self.sites);
        let when = When {
            build: BuildKind::Prebuild,
            parameters: preset.parameters.clone(),
            ..When::default()
        };
        if explorer.is_spent() {
            return self
                .findings
                .add(too_many_starts(sites[0].header(), "this template", 0).into_note());
        }
        let trials = whole::resolve_all(explorer, sites.iter(), &when);
        if trials.iter().any(Trial::is_forbidden) {
            return;
        }
        let shrunk = |finding: Diagnostic| {
            let fewest = explorer
                .shrink(when.clone(), |smaller| whole::shows(explorer, sites, smaller, &finding));
            explorer.happens(&fewest, Diagnostic { when: None, ..finding })
        };
        for (site, trial) in sites.iter().zip(&trials) {
            self.analysis
                .effective
                .extend(matches!(trial.answer.effect, Effect::Orders).then(|| site.header()));
            for finding in trial.answer.found.clone().into_diagnostics() {
                if !self.findings.has(&finding) {
                    self.add(site, shrunk(finding));
                }
            }
        }
        graph.add_with(explorer, sites, &trials.iter().collect::<Vec<_>>(), shrunk);
    }

    /// A rule is idle only if we have seen every start, in every module that has it, and none gives it an effect.
    fn report_idle_rules(&mut self, explored: &[Explored<Resolved>]) {
        let mut effects: FxHashMap<Span, Effect> = FxHashMap::default();
        for (site, all) in
            self.sites.iter().zip(explored).filter(|(site, _)| site.block().is_some())
        {
            let effect = effects.entry(site.header()).or_default();
            all.trials
                .iter()
                .filter(|trial| !self.explorer.is_provisional(trial))
                .for_each(|trial| effect.merge(&trial.answer.effect));
            let is_remote =
                self.explorer.template.tree().node(site.node).provenance.remote_call.is_some();
            if all.coverage != Coverage::All || all.cut_after.is_some() || is_remote {
                *effect = Effect::Orders;
            }
        }
        for header in self.sites.iter().map(Site::header) {
            match effects.remove(&header) {
                Some(Effect::Idle(finding)) if !self.analysis.effective.contains(&header) => {
                    self.findings.add(*finding)
                }
                Some(Effect::Orders) => _ = self.analysis.effective.insert(header),
                _ => {}
            }
        }
    }
}
