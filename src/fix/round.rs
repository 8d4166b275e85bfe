//! One round: applies a report's fixes to buffers, checks again, and takes back those that did harm.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{Patch, Patches, Places};
use super::{Applied, Change, Fixer, Version, write};
use crate::check::Report;
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::source::{Sources, Span};

/// How often a round is tried again without the fixes that did harm.
const MOST_TRIES: usize = 4;
/// If a round's fixes together would break a file, this many of them are tried one by one.
const MOST_SINGLE_TRIES: usize = 64;

#[derive(Clone)]
struct Candidate<'r> {
    found: &'r Diagnostic,
    fix: &'r Fix,
    applied: Applied,
}

/// One file before and after a round.
struct Edited {
    patch: Patch,
    before: Version,
    after: Vec<u8>,
    places: Places,
}

type Round = BTreeMap<PathBuf, Edited>;

impl Fixer<'_> {
    /// The report after the round, or `None` if there was nothing to apply.
    pub(super) fn round(&mut self, report: &Report) -> Result<Option<Report>, String> {
        let mut candidates = self.candidates(report);
        for _ in 0..MOST_TRIES {
            let (taken, round) = self.choose(&candidates);
            if taken.is_empty() {
                break;
            }
            self.set_buffers(&round, |edited| &edited.after);
            let next = (self.check)(self.workspace)?;
            let harmful = harmful(self.workspace.sources(), &taken, &round, report, &next);
            if harmful.is_empty() {
                self.applied.extend(taken.into_iter().map(|candidate| candidate.applied));
                round.into_iter().for_each(|(real, edited)| self.record(real, edited));
                return Ok(Some(next));
            }
            self.set_buffers(&round, |edited| &edited.before.bytes);
            // This gives the spans of `report` their text back.
            (self.check)(self.workspace)?;
            candidates.retain(|candidate| !harmful.contains(&candidate.found.identity()));
        }
        Ok(None)
    }

    fn candidates<'r>(&self, report: &'r Report) -> Vec<Candidate<'r>> {
        let sources = self.workspace.sources();
        let candidate = |found: &'r Diagnostic| {
            let fix = found.fix.as_ref().filter(|fix| !fix.edits.is_empty())?;
            let file = sources.get(found.span.file);
            let line = file.position(found.span.start).line;
            let applied = Applied {
                path: file.path.clone(),
                line,
                code: found.code,
                title: fix.title.clone(),
            };
            let is_open =
                fix.edits.iter().all(|edit| self.may_edit(&sources.get(edit.span.file).real));
            is_open.then_some(Candidate { found, fix, applied })
        };
        report.findings.iter().filter_map(|finding| candidate(&finding.diagnostic)).collect()
    }

    fn choose<'r>(&mut self, candidates: &[Candidate<'r>]) -> (Vec<Candidate<'r>>, Round) {
        if let Some(all) = self.edit(candidates) {
            return all;
        }
        let mut chosen = (Vec::new(), Round::new());
        for candidate in candidates.iter().take(MOST_SINGLE_TRIES) {
            chosen = self
                .edit(&[&chosen.0[..], std::slice::from_ref(candidate)].concat())
                .unwrap_or(chosen);
        }
        chosen
    }

    /// The candidates that do not overlap, and what they make of their files. `None` if a file cannot take them.
    fn edit<'r>(&mut self, candidates: &[Candidate<'r>]) -> Option<(Vec<Candidate<'r>>, Round)> {
        let (sources, mut patches) = (self.workspace.sources(), Patches::default());
        let taken = candidates
            .iter()
            .filter(|candidate| patches.add(sources, candidate.fix))
            .cloned()
            .collect();
        let mut round = Round::new();
        for (real, patch) in patches.0 {
            let Some(bytes) = self
                .workspace
                .loader
                .reader
                .content(&real)
                .ok()
                .filter(|now| patch.was_read_from(now))
            else {
                self.refused.insert(real, write::CHANGED.into());
                return None;
            };
            let (after, places) =
                patch.apply(&bytes).filter(|(after, _)| !patch.is_broken_by(after))?;
            round.insert(
                real,
                Edited { before: Version::new(sources, &patch.file, bytes), patch, after, places },
            );
        }
        Some((taken, round))
    }

    fn set_buffers(&mut self, round: &Round, content: fn(&Edited) -> &Vec<u8>) {
        for (real, edited) in round {
            self.buffered.insert(real.clone());
            self.workspace.loader.set_buffer(real, Some(content(edited).clone()));
        }
    }

    fn record(&mut self, real: PathBuf, edited: Edited) {
        let after = Version::new(self.workspace.sources(), &edited.patch.file, edited.after);
        let before = self.changes.remove(&real).map_or(edited.before, |earlier| earlier.before);
        self.changes.insert(real.clone(), Change { real, before, after });
    }
}

/// The faults whose fix has brought a new one to its place, as when another caller of a module needs the old text.
fn harmful(
    sources: &Sources,
    taken: &[Candidate],
    round: &Round,
    before: &Report,
    after: &Report,
) -> FxHashSet<(Code, Span)> {
    let known: FxHashSet<_> = before
        .findings
        .iter()
        .map(|it| (it.diagnostic.code, it.diagnostic.full_message()))
        .collect();
    let mut new: FxHashMap<(Code, PathBuf), BTreeSet<(usize, usize)>> = FxHashMap::default();
    for found in after
        .findings
        .iter()
        .map(|it| &it.diagnostic)
        .filter(|it| !known.contains(&(it.code, it.full_message())))
    {
        // A mismatch points at a selector, and only labels the `phase`.
        let labels = found
            .related
            .iter()
            .map(|label| label.span)
            .filter(|_| found.code == Code::PhaseMismatch);
        for span in labels.chain([found.span]) {
            let places = new.entry((found.code, sources.get(span.file).real.clone())).or_default();
            places.insert((span.range().start, span.range().end));
        }
    }
    let is_harmful = |candidate: &&Candidate| {
        let harm = match candidate.found.code {
            Code::PhaseFiltered => Code::PhaseMismatch,
            same @ (Code::UnknownSelector | Code::UnknownInstance) => same,
            _ => return false,
        };
        candidate.fix.edits.iter().any(|edit| {
            let real = sources.get(edit.span.file).real.clone();
            let Some(now) = round.get(&real).and_then(|edited| edited.places.get(&edit.span.start))
            else {
                return false;
            };
            let nearest =
                new.get(&(harm, real)).and_then(|places| places.range(..(now.end, 0)).next_back());
            nearest.is_some_and(|&(_, end)| end > now.start)
        })
    };
    taken.iter().filter(is_harmful).map(|candidate| candidate.found.identity()).collect()
}
