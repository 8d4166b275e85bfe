//! One fault, one diagnostic, however many templates meet it.

use std::path::PathBuf;

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Finding;
use super::template::Checked;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Sources, Span};

/// Merges by real path, since templates may share a file through links, and sorts by file and
/// position.
pub(super) fn across_templates(sources: &Sources, templates: &mut [Checked]) -> Vec<Finding> {
    let mut real_paths: IndexSet<PathBuf, FxBuildHasher> = IndexSet::default();
    let mut files = FxHashMap::default();
    let mut place = |span: Span| {
        let file = files
            .entry(span.file)
            .or_insert_with(|| real_paths.insert_full(sources.get(span.file).real.clone()).0);
        (*file, span.start, span.end)
    };

    // What is of use to one template is not useless, whatever the others find.
    let mut effective = FxHashSet::default();
    let mut needed = FxHashSet::default();
    for template in &*templates {
        effective.extend(template.effective.iter().map(|&rule| place(rule)));
        needed.extend(template.needed_ignores.iter().map(|&name| place(name)));
    }

    let mut merged: IndexMap<_, Finding, FxBuildHasher> = IndexMap::default();
    for template in templates {
        for diagnostic in template.diagnostics.drain(..) {
            let (code, subject) = diagnostic.identity();
            let subject = place(subject);
            if (code == Code::NoEffect && effective.contains(&subject))
                || (code == Code::UnusedIgnore && needed.contains(&subject))
            {
                continue;
            }

            let finding = Finding { diagnostic, template: template.subject.folder.clone() };
            match merged.entry((code, subject)) {
                Entry::Vacant(vacant) => _ = vacant.insert(finding),
                Entry::Occupied(known) => merge_into(known.into_mut(), finding),
            }
        }
    }

    let mut findings: Vec<Finding> = merged.into_values().collect();
    findings.sort_by_cached_key(|finding| {
        (sources.order(finding.diagnostic.span), finding.diagnostic.code)
    });
    findings
}

/// Keeps the account of higher rank, and its fix only if both accounts have the same one.
fn merge_into(known: &mut Finding, other: Finding) {
    let title = |finding: &Finding| finding.diagnostic.fix.as_ref().map(|fix| fix.title.clone());
    let is_same_fix = title(known) == title(&other);

    if other.diagnostic.rank() > known.diagnostic.rank() {
        *known = other;
    }
    if !is_same_fix {
        known.diagnostic.fix = None;
    }
}

/// How many faults comments silence, each counted once.
pub(super) fn count_silenced(sources: &Sources, templates: &[Checked]) -> usize {
    let identities =
        templates.iter().flat_map(|template| &template.silenced).map(Diagnostic::identity);
    let place =
        |(code, span): (Code, Span)| (code, sources.get(span.file).real.clone(), span.range());
    identities.map(place).collect::<FxHashSet<_>>().len()
}
