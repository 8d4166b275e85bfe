//! A fix that states a rule's phase is right only if the rule has that phase in every build.
//!
//! The proof does not see every harm of it: a stated phase drops a module's scripts of the other
//! phase, and Coder says nothing of that.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Analysis, Findings};
use crate::coder::{Phase, Site};
use crate::diagnostic::Edit;
use crate::source::{Sources, Span};

pub(super) fn doubt_varying(rules: &Analysis, sources: &Sources, findings: &mut Findings) {
    let mut fixable = findings.iter_mut().filter(|finding| finding.fix.is_some()).peekable();
    if fixable.peek().is_none() {
        return;
    }

    let mut doubtful: FxHashSet<Vec<Edit>> = FxHashSet::default();
    for site in varying(rules) {
        let fixes = Phase::BOTH.into_iter().filter_map(|phase| site.add_phase(sources, phase));
        doubtful.extend(fixes.map(|fix| fix.edits));
    }

    for finding in fixable {
        if finding.fix.as_ref().is_some_and(|fix| doubtful.contains(&fix.edits)) {
            finding.doubt_fix("another start may need the other phase");
        }
    }
}

/// The rules that have both phases among their builds and calls, or whose builds flags narrow.
fn varying(rules: &Analysis) -> impl Iterator<Item = &Site> {
    let mut phases: FxHashMap<Span, BTreeSet<Phase>> = FxHashMap::default();

    for (site, explored) in rules.sites.iter().zip(&rules.explored) {
        let links = explored.trials.iter().flat_map(|trial| &trial.answer.links);
        let known = phases.entry(site.header()).or_default();
        known.extend(links.map(|link| link.phase));
        if explored.is_narrowed {
            known.extend(Phase::BOTH);
        }
    }
    rules
        .sites
        .iter()
        .filter(move |site| phases.get(&site.header()).is_some_and(|seen| seen.len() > 1))
}
