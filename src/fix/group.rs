//! Which fixes have to be proved together, and in which templates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::round::paths_of;
use crate::check::{Report, Subject};
use crate::diagnostic::{Diagnostic, Fix, Safety, Touches};
use crate::source::Sources;

/// A fix whose standing depends on what it does to its templates.
#[derive(Clone, Copy)]
pub(super) struct Claim<'r> {
    /// Its index among the findings.
    pub index: usize,
    pub finding: &'r Diagnostic,
    pub fix: &'r Fix,
}

/// Some claims, and every template of the run that reads a file which they edit.
#[derive(Default)]
pub(super) struct Group<'r> {
    pub claims: Vec<Claim<'r>>,
    pub subjects: Vec<&'r Subject>,
    /// The real paths of the files that the templates read.
    pub files: BTreeSet<PathBuf>,
}

/// No fix of one group edits a file that a template of another reads.
pub(super) fn groups<'r>(sources: &Sources, report: &'r Report) -> Vec<Group<'r>> {
    let claims = claims(report);
    if claims.is_empty() {
        return Vec::new();
    }

    let subjects = &report.subjects;
    let files: Vec<BTreeSet<PathBuf>> = subjects.iter().map(|one| one.files(sources)).collect();
    let mut readers: FxHashMap<&PathBuf, Vec<usize>> = FxHashMap::default();
    for (subject, files) in files.iter().enumerate() {
        for file in files {
            readers.entry(file).or_default().push(subject);
        }
    }

    // Templates are joined by the files that are edited, and by no others.
    let by_folder: FxHashMap<_, usize> = subjects.iter().map(|one| &one.folder).zip(0..).collect();
    let mut joined = UnionFind::new(subjects.len());
    let mut placed = Vec::new();
    for claim in claims {
        let Some(&own) = by_folder.get(&report.findings[claim.index].template) else { continue };
        for path in paths_of(sources, claim.fix) {
            let Some(readers) = readers.get_mut(&path) else { continue };
            for &reader in readers.iter() {
                joined.union(own, reader);
            }
            readers.truncate(1);
        }
        placed.push((own, claim));
    }

    let mut groups: BTreeMap<usize, Group> = BTreeMap::new();
    for (own, claim) in placed {
        groups.entry(joined.find(own)).or_default().claims.push(claim);
    }
    for (index, files) in files.into_iter().enumerate() {
        if let Some(group) = groups.get_mut(&joined.find(index)) {
            group.subjects.push(&subjects[index]);
            group.files.extend(files);
        }
    }
    groups.into_values().collect()
}

/// A guess that is unsafe already has nothing to lose.
fn claims(report: &Report) -> Vec<Claim<'_>> {
    let mut claims = Vec::new();
    for (index, finding) in report.findings.iter().enumerate() {
        if let Some(fix) = &finding.diagnostic.fix
            && (fix.safety == Safety::Safe || fix.touches == Touches::Order)
        {
            claims.push(Claim { index, finding: &finding.diagnostic, fix });
        }
    }
    claims
}
