//! One fault, one diagnostic, however many templates meet it.

use std::path::PathBuf;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Finding;
use super::template::Checked;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Sources, Span};

/// Merges by real path, since templates may share a file through links, and sorts by file and position.
pub(super) fn across_templates(sources: &Sources, templates: Vec<Checked>) -> Vec<Finding> {
    let mut reals: IndexMap<PathBuf, (), FxBuildHasher> = IndexMap::default();
    let mut files = rustc_hash::FxHashMap::default();
    let mut place = |span: Span| {
        (
            *files
                .entry(span.file)
                .or_insert_with(|| reals.insert_full(sources.get(span.file).real.clone(), ()).0),
            span.start,
            span.end,
        )
    };
    let effective: FxHashSet<_> = templates
        .iter()
        .flat_map(|template| &template.effective)
        .map(|&rule| place(rule))
        .collect();
    let needed: FxHashSet<_> = templates
        .iter()
        .flat_map(|template| &template.needed_ignores)
        .map(|&name| place(name))
        .collect();
    let mut merged: IndexMap<_, Finding, FxBuildHasher> = IndexMap::default();
    for template in templates {
        for diagnostic in template.diagnostics {
            let (code, subject) = diagnostic.identity();
            if (code == Code::NoEffect && effective.contains(&place(subject)))
                || (code == Code::UnusedIgnore && needed.contains(&place(subject)))
            {
                continue;
            }
            let finding = Finding { diagnostic, template: template.folder.clone() };
            match merged.entry((code, place(subject))) {
                Entry::Vacant(vacant) => _ = vacant.insert(finding),
                Entry::Occupied(mut known) => {
                    let texts = |finding: &Finding| {
                        finding.diagnostic.fix.as_ref().map(|fix| fix.title.clone())
                    };
                    let is_clear = texts(known.get()) == texts(&finding);
                    if finding.diagnostic.rank() > known.get().diagnostic.rank() {
                        known.insert(finding);
                    }
                    known.get_mut().diagnostic.fix.take_if(|_| !is_clear);
                }
            }
        }
    }
    let mut findings: Vec<Finding> = merged.into_values().collect();
    findings.sort_by_cached_key(|finding| {
        (sources.order(finding.diagnostic.span), finding.diagnostic.code)
    });
    findings
}

/// How many faults comments silence, each counted once.
pub(super) fn count_silenced(sources: &Sources, templates: &[Checked]) -> usize {
    let identities =
        templates.iter().flat_map(|template| &template.silenced).map(Diagnostic::identity);
    let place =
        |(code, span): (Code, Span)| (code, sources.get(span.file).real.clone(), span.range());
    identities.map(place).collect::<FxHashSet<_>>().len()
}
