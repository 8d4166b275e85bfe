//! Coder's own limit on how much rules may expand to.

use super::select::Selected;
use super::{Link, Member};
use crate::coder::{Rule, Standing};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

pub const MOST_DEPENDENCIES: usize = 100_000;

/// Only what is proven counts.
#[derive(Clone, Copy, Default)]
pub struct Size {
    /// Addresses that selectors expand to, before the phase filter.
    pub addresses: usize,
    /// Pairs of `run` and `after`, after it.
    pub pairs: usize,
}

impl Size {
    pub(super) fn add_selected<'a>(
        &mut self,
        rule: &Rule,
        selected: impl Iterator<Item = &'a Selected>,
    ) {
        if rule.condition.is_some() {
            return;
        }
        let scripts = selected.flat_map(|one| &one.scripts);
        self.addresses += scripts.filter(|script| script.standing() == Standing::Proven).count();
    }

    pub(super) fn add_pairs(&mut self, link: &Link) {
        let proven = |side: &[Member]| {
            side.iter().filter(|member| link.standing(member) == Standing::Proven).count()
        };
        self.pairs =
            self.pairs.saturating_add(proven(&link.run).saturating_mul(proven(&link.after)));
    }

    pub fn largest(self) -> usize {
        self.addresses.max(self.pairs)
    }
}

/// `rules` are each rule's header and size. The finding is at the largest.
pub fn too_many(rules: &[(Span, Size)]) -> Option<Diagnostic> {
    too_many_of("dependencies", rules, |size| size.pairs)
        .or_else(|| too_many_of("selected scripts", rules, |size| size.addresses))
}

fn too_many_of(
    what: &str,
    rules: &[(Span, Size)],
    measure: fn(&Size) -> usize,
) -> Option<Diagnostic> {
    let total = rules.iter().map(|(_, size)| measure(size)).fold(0, usize::saturating_add);
    if total <= MOST_DEPENDENCIES {
        return None;
    }

    // In reverse, so that the first of equal rules wins.
    let (header, size) = rules.iter().rev().max_by_key(|(_, size)| measure(size))?;
    let message = format!("the rules come to {total} {what}, and Coder allows {MOST_DEPENDENCIES}");
    let finding = Diagnostic::new(Code::TooManyDependencies, *header, message)
        .label(format!("{} come from this rule", measure(size)))
        .help("select fewer scripts, or put one script between two large groups");
    Some(finding)
}
