//! The fixes. Whether a call can go depends on all the waits for its unit, so the scripts that are
//! linked by waits get one fix together.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Builds, Candidate, Candidates, Reason};
use crate::coder::{Phase, Template};
use crate::diagnostic::Edit;
use crate::limits;
use crate::rewrite::{Needed, NewRule, TextId, Writer, call_span, removal, text_id, tidied};
use crate::scripts::sync::Participant;

/// The edits of each text that a replaced wait touches.
type Edits = IndexMap<TextId, Vec<Edit>, FxBuildHasher>;

pub fn add(template: &Template, writer: &mut Writer, builds: &Builds, candidates: &mut Candidates) {
    let edits = settle(template, builds, candidates);
    let group_of = groups(template, builds, candidates, &edits);

    let mut members: IndexMap<usize, Vec<&mut Candidate>> = IndexMap::new();
    for candidate in candidates.values_mut().filter(|candidate| candidate.is_replaced()) {
        members.entry(group_of[&candidate.texts[0]]).or_default().push(candidate);
    }

    for (group, members) in members {
        let own = edits.iter().filter(|(text, _)| group_of[*text] == group);
        let own = own.flat_map(|(_, edits)| edits.iter().cloned()).collect();
        let Some(own) = tidied(template.sources(), own) else {
            members.into_iter().for_each(|member| member.leave(Reason::Uneditable));
            continue;
        };

        let rules: Vec<NewRule> =
            members.iter().flat_map(|member| member.rules.iter().cloned()).collect();
        let title = if rules.is_empty() {
            "Remove the sync calls"
        } else {
            "Replace the sync calls by rules"
        };
        let fix = writer.fix(title, rules, own);
        members.into_iter().for_each(|member| member.fix = Some(fix.clone()));
    }
}

/// Works out the edits. A text that cannot be edited first keeps its units, and then its `want`s
/// too. Either changes what other texts need, so the work then starts again.
fn settle(template: &Template, builds: &Builds, candidates: &mut Candidates) -> Edits {
    let mut keeps_units = FxHashSet::default();

    for _ in 0..limits::REMOVAL_ROUNDS {
        let (edits, failed) = attempt(template, builds, candidates, &keeps_units);
        if failed.is_empty() {
            return edits;
        }

        for text in failed.into_iter().filter(|text| !keeps_units.insert(*text)) {
            let is_waiter = |candidate: &&mut Candidate| {
                candidate.texts.iter().step_by(2).any(|own| *own == text)
            };
            candidates
                .values_mut()
                .filter(is_waiter)
                .for_each(|waiter| waiter.leave(Reason::Uneditable));
        }
    }

    candidates.values_mut().for_each(|candidate| candidate.leave(Reason::Uneditable));
    Edits::default()
}

/// Returns the edits, and the texts for which there are none.
fn attempt(
    template: &Template,
    builds: &Builds,
    candidates: &Candidates,
    keeps_units: &FxHashSet<TextId>,
) -> (Edits, FxHashSet<TextId>) {
    let replaced = || candidates.iter().filter(|(_, candidate)| candidate.is_replaced());
    let texts = replaced().flat_map(|(_, candidate)| &candidate.texts);
    let mut edits: Edits = texts.map(|text| (*text, Vec::new())).collect();

    let mut needed = Needed::new(template, replaced().map(|(span, _)| *span).collect());
    for build in builds.iter().map(|build| &build.answer) {
        needed.add_build(&build.plan.participants, |by| {
            edits.contains_key(&text_id(by))
                && !keeps_units.contains(&text_id(by))
                && by.calls.invalid.is_empty()
                && build.unseen.beside(by, Phase::Stop).is_none()
        });
    }
    needed.settle();

    let mut failed = FxHashSet::default();
    for by in distinct_texts(builds) {
        let Some(own) = edits.get_mut(&text_id(by)) else { continue };
        match removal(template, by, &needed) {
            Some(more) => own.extend(more),
            None => _ = failed.insert(text_id(by)),
        }
    }
    (edits, failed)
}

/// The texts of all builds. One that is the same in several comes once.
fn distinct_texts(builds: &Builds) -> impl Iterator<Item = &Participant> {
    let mut seen = FxHashSet::default();
    let all = builds.iter().flat_map(|build| &build.answer.plan.participants);
    all.map(AsRef::as_ref).filter(move |by| seen.insert((text_id(by), by.text.identity())))
}

/// Gives one number to texts that a wait links, or that share a written call.
fn groups(
    template: &Template,
    builds: &Builds,
    candidates: &Candidates,
    edits: &Edits,
) -> FxHashMap<TextId, usize> {
    let mut sets = UnionFind::new(edits.len());

    for candidate in candidates.values().filter(|candidate| candidate.is_replaced()) {
        let texts: Vec<usize> =
            candidate.texts.iter().filter_map(|text| edits.get_index_of(text)).collect();
        for pair in texts.windows(2) {
            sets.union(pair[0], pair[1]);
        }
    }

    let mut first_user = FxHashMap::default();
    for by in distinct_texts(builds) {
        let Some(text) = edits.get_index_of(&text_id(by)) else { continue };
        for call in &by.calls.all {
            sets.union(
                text,
                *first_user.entry(call_span(template.sources(), by, call)).or_insert(text),
            );
        }
    }
    edits.keys().copied().zip(sets.into_labeling()).collect()
}
