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
        if rule.condition.is_none() {
            self.addresses += selected
                .flat_map(|one| &one.scripts)
                .filter(|script| script.standing() == Standing::Proven)
                .count();
        }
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

type Measure = fn(&Size) -> usize;

/// `rules` are each rule's header and size. The finding is at the largest.
pub fn too_many(rules: &[(Span, Size)]) -> Option<Diagnostic> {
    let measures: [(Measure, &str); 2] =
        [(|size| size.pairs, "dependencies"), (|size| size.addresses, "selected scripts")];
    measures.into_iter().find_map(|(measure, what)| {
        let total = rules.iter().map(|(_, size)| measure(size)).fold(0, usize::saturating_add);
        let (header, size) = rules
            .iter()
            .rev()
            .max_by_key(|(_, size)| measure(size))
            .filter(|_| total > MOST_DEPENDENCIES)?;
        let finding = Diagnostic::new(
            Code::TooManyDependencies,
            *header,
            format!("the rules come to {total} {what}, and Coder allows {MOST_DEPENDENCIES}"),
        );
        Some(
            finding
                .label(format!("{} come from this rule", measure(size)))
                .help("select fewer scripts, or put one script between two large groups"),
        )
    })
}
