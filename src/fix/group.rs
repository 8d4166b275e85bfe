//! Which fixes have to be proved together, and in which templates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::readers::{OtherNames, Readers};
use super::round::paths_of;
use crate::check::{Report, Subject};
use crate::diagnostic::{Diagnostic, Fix, Safety, Touches};
use crate::source::Sources;

/// A fix whose standing depends on what it does to its templates.
#[derive(Clone, Copy)]
pub(super) struct Claim<'r> {
    /// Its index among the findings.
    pub index: usize,
    /// The folder of the template that it was found in.
    pub template: &'r Path,
    pub finding: &'r Diagnostic,
    pub fix: &'r Fix,
    pub kind: Kind,
}

/// What has to be shown of a fix, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Only that its files still parse.
    Form,
    /// That it harms no template.
    Decision,
    /// It is unsafe already, so only that it harms no other template, which a review would not show.
    Guess,
}

/// Some claims, and every template that reads a file which they edit.
pub(super) struct Group<'r> {
    pub claims: Vec<Claim<'r>>,
    /// Each with the real paths of the files that it reads.
    pub subjects: Vec<(&'r Subject, BTreeSet<PathBuf>)>,
    pub other_names: &'r OtherNames,
}

pub(super) fn claims(report: &Report) -> Vec<Claim<'_>> {
    let mut claims = Vec::new();
    for (index, found) in report.findings.iter().enumerate() {
        let Some(fix) = &found.diagnostic.fix else { continue };
        let kind = match (fix.touches, fix.safety) {
            (Touches::Form, Safety::Safe) => Kind::Form,
            (Touches::Form, Safety::Unsafe) => continue,
            (Touches::Meaning, Safety::Unsafe) => Kind::Guess,
            (Touches::Meaning | Touches::Order, _) => Kind::Decision,
        };
        claims.push(Claim {
            index,
            template: &found.template,
            finding: &found.diagnostic,
            fix,
            kind,
        });
    }
    claims
}

/// No fix of one group edits a file that a template of another reads.
pub(super) fn groups<'r>(
    sources: &Sources,
    claims: Vec<Claim<'r>>,
    checked: &'r [Subject],
    Readers { subjects: others, other_names }: &'r Readers,
) -> Vec<Group<'r>> {
    let subjects: Vec<_> =
        checked.iter().chain(others).map(|one| (one, one.files(sources))).collect();
    let mut readers: FxHashMap<&PathBuf, Vec<usize>> = FxHashMap::default();
    for (index, (_, files)) in subjects.iter().enumerate() {
        for file in files {
            readers.entry(file).or_default().push(index);
        }
    }

    // Templates are joined by the files that are edited, and by no others.
    let by_folder: FxHashMap<_, usize> = checked.iter().map(|one| &*one.folder).zip(0..).collect();
    let mut joined = UnionFind::new(subjects.len());
    let mut placed = Vec::new();
    for claim in claims {
        let Some(&own) = by_folder.get(claim.template) else { continue };
        for path in paths_of(sources, claim.fix) {
            for name in other_names.get(&path).into_iter().flatten().chain([&path]) {
                let Some(readers) = readers.get_mut(name) else { continue };
                for &reader in readers.iter() {
                    joined.union(own, reader);
                }
                readers.truncate(1);
            }
        }
        placed.push((own, claim));
    }

    let mut groups: BTreeMap<usize, Group> = BTreeMap::new();
    for (own, claim) in placed {
        let empty = || Group { claims: Vec::new(), subjects: Vec::new(), other_names };
        groups.entry(joined.find(own)).or_insert_with(empty).claims.push(claim);
    }
    for (index, subject) in subjects.into_iter().enumerate() {
        if let Some(group) = groups.get_mut(&joined.find(index)) {
            group.subjects.push(subject);
        }
    }
    groups.into_values().collect()
}
