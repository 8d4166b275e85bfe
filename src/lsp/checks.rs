//! Checks the templates of the open files, and keeps the results until they are out of date.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::findings::{ByFile, Shown, merge};
use super::project::Project;
use crate::check::Report;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::{fix, ide};

/// The folders of templates that share an open file. They are checked together, so that a fault is
/// shown once.
pub type Group = BTreeSet<PathBuf>;

pub struct Checked {
    findings: ByFile,
    /// One for each finding.
    pub codes: Vec<Code>,
    notices: Vec<String>,
    failures: Vec<String>,
}

impl Project {
    /// Brings `checked` up to date.
    pub fn check_groups(&mut self) {
        self.settle();

        let groups = self.groups();
        self.checked.retain(|group, _| groups.contains(group));
        for group in groups {
            if !self.checked.contains_key(&group) {
                self.checked.insert(group.clone(), self.check(&group));
            }
        }
    }

    /// The findings of every template that an open file concerns.
    pub fn findings(&mut self) -> ByFile {
        self.check_groups();

        let mut all = ByFile::new();
        for (group, Checked { findings, failures, .. }) in &self.checked {
            for (uri, found) in findings {
                merge(all.entry(uri.clone()).or_default(), found);
            }
            for document in self.documents.concerning(group) {
                let shown = all.entry(document.uri.clone()).or_default();
                shown.extend(failures.iter().map(|reason| Shown::failure(reason)));
            }
        }
        self.pass_on_notices();
        all
    }

    /// Such as that a parameter in the settings names nothing, which holds only if it does so in
    /// every group.
    fn pass_on_notices(&mut self) {
        let groups = || self.checked.values();
        for notice in groups().flat_map(|group| &group.notices) {
            let warning = match notice.strip_prefix("--param ") {
                Some(_) if !groups().all(|group| group.notices.contains(notice)) => continue,
                Some(rest) => format!("the parameter setting {rest}"),
                None => notice.clone(),
            };
            if self.noticed.insert(notice.clone()) {
                self.warnings.push(warning);
            }
        }
    }

    fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for templates in self.documents.open.iter().flat_map(|document| &document.templates) {
            if !templates.is_empty() {
                let met = groups.extract_if(.., |group| !group.is_disjoint(templates)).flatten();
                let merged = met.chain(templates.iter().cloned()).collect();
                groups.push(merged);
            }
        }
        groups.sort();
        groups
    }

    pub fn report(&self, group: &Group) -> Report {
        let files =
            self.documents.concerning(group).map(|document| document.path.clone()).collect();
        ide::check_templates(&self.workspace, group, files, &self.settings)
    }

    fn check(&self, group: &Group) -> Checked {
        let mut report = self.report(group);
        fix::prove(&self.workspace, &mut report);

        let has_findings = !report.findings.is_empty();
        let fetchable = if has_findings { self.fetchable_calls(group) } else { Vec::new() };

        let mut places = self.documents.places(self.workspace.sources());
        let mut findings = ByFile::new();
        for finding in report.findings.iter().map(|finding| &finding.diagnostic) {
            let (uri, mut shown) = Shown::new(finding, &mut places);
            shown.is_fetchable = is_in_doubt_about(finding, &fetchable);
            findings.entry(uri).or_default().push(shown);
        }
        let codes = report.findings.iter().map(|finding| finding.diagnostic.code).collect();
        Checked { findings, codes, notices: report.notices, failures: report.failures }
    }

    /// The headers of the calls that fetching could tell us more of.
    fn fetchable_calls(&self, group: &Group) -> Vec<Span> {
        let mut calls = Vec::new();
        for folder in group {
            if let Ok(settings) = self.workspace.settings_for(folder, &self.settings) {
                calls.extend(self.workspace.load_tree(folder, &settings).fetchable_calls());
            }
        }
        calls
    }
}

/// Whether the finding is no proof, and speaks of one of these calls.
fn is_in_doubt_about(finding: &Diagnostic, calls: &[Span]) -> bool {
    let is_in_doubt = finding.code == Code::Unchecked || !finding.assumptions.is_empty();
    let related = finding.related.iter().map(|label| label.span);
    let mut places = related.chain(finding.subject).chain([finding.span]);
    is_in_doubt && places.any(|place| calls.contains(&place))
}
