//! One fault, one diagnostic, however many instances, starts and templates meet it.

use std::cmp::Reverse;
use std::path::PathBuf;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::template::Checked;
use crate::diagnostic::{Code, Diagnostic, Label, Severity, When};
use crate::source::{Sources, Span};

/// A fault that many places meet lists this many of them.
const MOST_MERGED_LABELS: usize = 32;

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The real path of the first template that shows it.
    pub template: PathBuf,
}

/// The findings of one template.
#[derive(Default)]
pub struct Findings(IndexMap<(Code, Span), Diagnostic, FxBuildHasher>);

/// The gravest account of a fault is shown, and of those the one that takes the fewest values to see.
fn rank(diagnostic: &Diagnostic) -> (Severity, Reverse<usize>) {
    (diagnostic.severity, Reverse(diagnostic.when.as_ref().map_or(0, When::size)))
}

impl Findings {
    pub fn add(&mut self, new: Diagnostic) {
        let known = match self.0.entry(new.identity()) {
            Entry::Vacant(vacant) => {
                vacant.insert(new);
                return;
            }
            Entry::Occupied(known) => known.into_mut(),
        };
        // A fix is clear only if it is the fix for every case of the fault.
        let fix = known.fix.take().filter(|fix| new.fix.as_ref() == Some(fix));
        if rank(&new) > rank(known) {
            *known = new;
        } else if new.when == known.when
            && known.code != Code::Cycle
            && known.related.len() < MOST_MERGED_LABELS
        {
            *known = known.clone().labels([Label::new(new.span, "also here")]).labels(new.related);
        }
        known.fix = fix;
    }

    /// Whether the fault is known already, and at least as grave.
    pub fn has(&self, diagnostic: &Diagnostic) -> bool {
        self.0
            .get(&diagnostic.identity())
            .is_some_and(|known| known.severity >= diagnostic.severity)
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let with_when = |mut diagnostic: Diagnostic| {
            if let Some(when) = &diagnostic.when {
                diagnostic.message = format!("{} ({})", diagnostic.message, when.in_words());
            }
            diagnostic
        };
        self.0.into_values().map(with_when).collect()
    }
}

impl Extend<Diagnostic> for Findings {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }
}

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
                    if rank(&finding.diagnostic) > rank(&known.get().diagnostic) {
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
