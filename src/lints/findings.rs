//! One fault, one diagnostic, however many instances and builds meet it.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::{Code, Diagnostic, Label, Severity};
use crate::source::Span;

/// A fault that many places meet lists this many of them.
const MOST_MERGED_LABELS: usize = 32;

/// The findings of one template.
#[derive(Default)]
pub struct Findings(IndexMap<(Code, Span), Diagnostic, FxBuildHasher>);

impl Findings {
    pub fn add(&mut self, new: Diagnostic) {
        if new.rests_on_made_up_value() {
            return;
        }
        let known = match self.0.entry(new.identity()) {
            Entry::Vacant(vacant) => {
                vacant.insert(new);
                return;
            }
            Entry::Occupied(known) => known.into_mut(),
        };
        // A fix is clear only if it is the fix for every case of the fault.
        let fix = known.fix.take().filter(|fix| new.fix.as_ref() == Some(fix));
        if new.rank() > known.rank() {
            *known = new;
        } else if new.when == known.when
            && known.code != Code::Cycle
            && known.related.len() < MOST_MERGED_LABELS
        {
            *known = known.clone().labels([Label::new(new.span, "also here")]).labels(new.related);
        }
        known.fix = fix;
    }

    /// Whether the default build has an error of this code.
    pub fn has_error_by_default(&self, code: Code) -> bool {
        let mut of_code = self.0.values().filter(|finding| finding.code == code);
        of_code.any(|finding| finding.severity == Severity::Error && finding.when.is_none())
    }

    /// Whether the fault is known already, and at least as grave.
    pub fn has(&self, diagnostic: &Diagnostic) -> bool {
        self.0
            .get(&diagnostic.identity())
            .is_some_and(|known| known.severity >= diagnostic.severity)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Diagnostic> {
        self.0.values_mut()
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0.into_values().collect()
    }
}

impl Extend<Diagnostic> for Findings {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }
}
