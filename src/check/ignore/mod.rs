//! Ignore comments: which findings they silence, and which of them silence nothing.

mod collect;
mod comment;
mod coverage;
mod script;
mod unfindable;

use std::cell::LazyCell;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Span};
use crate::workspace::Settings;
use collect::{Ignore, Standing};
use comment::Entry;
pub use comment::narrow_ignores;
use unfindable::Unfindable;

/// A template's findings, at their levels and with its comments applied.
#[derive(Default)]
pub(super) struct Sifted {
    pub shown: Vec<Diagnostic>,
    pub silenced: Vec<Diagnostic>,
    /// The codes in comments that this template needs or may need, which no other template may call
    /// unused.
    pub needed: Vec<Span>,
}

/// `has_all_callers` says whether the run checks every template that calls the module in a folder.
pub(super) fn sift(
    build: &Build,
    settings: &Settings,
    found: Vec<Diagnostic>,
    has_all_callers: impl Fn(&Path) -> bool,
) -> Sifted {
    let template = build.template;
    let ignores = collect::ignores(template, &found, has_all_callers);
    let silencing = Silencing::new(&ignores, &found);

    let mut sifted = Sifted::default();
    let mut complaints = Vec::new();
    let unfindable = LazyCell::new(|| Unfindable::new(build, settings, &found));
    for ignore in ignores.iter().filter(|ignore| ignore.standing != Standing::Remote) {
        complaints.extend(ignore.wording.mistakes.iter().cloned());
        for entry @ &Entry { code, span: name, .. } in &ignore.wording.entries {
            let may_be_needed = silencing.used.contains(&name)
                || code == Code::UnusedIgnore
                || ignore.standing == Standing::Shared
                || unfindable.may_hide(code);
            if may_be_needed {
                sifted.needed.push(name);
            } else {
                complaints.push(unused(entry));
            }
        }
    }

    for (finding, is_silenced) in found.into_iter().zip(silencing.is_silenced) {
        let list = if is_silenced { &mut sifted.silenced } else { &mut sifted.shown };
        list.extend(settings.levels.apply(finding));
    }

    // A comment can excuse the complaint about itself, which then does not count as ignored.
    let excusing = Silencing::new(&ignores, &complaints);
    for (complaint, is_excused) in complaints.into_iter().zip(excusing.is_silenced) {
        if !is_excused {
            sifted.shown.extend(settings.levels.apply(complaint));
        }
    }
    sifted
}

fn unused(Entry { code, word, span }: &Entry) -> Diagnostic {
    let about = word.as_ref().map(|word| format!(" about `{word}`")).unwrap_or_default();
    let message = format!("there is no `{code}` finding{about} here for this comment to silence");
    Diagnostic::new(Code::UnusedIgnore, *span, message)
        .help("remove it, or move it to the line of the finding or above the finding's block")
}

/// What some comments do to some findings.
struct Silencing {
    /// For each finding.
    is_silenced: Vec<bool>,
    /// The places of the codes that silence one.
    used: FxHashSet<Span>,
}

impl Silencing {
    fn new(ignores: &[Ignore], found: &[Diagnostic]) -> Self {
        let mut silencing =
            Self { is_silenced: vec![false; found.len()], used: FxHashSet::default() };

        let places = LazyCell::new(|| Places::of(found));
        for ignore in ignores {
            let Span { file, start, end } = ignore.comment;
            for entry @ &Entry { code, span: name, .. } in &ignore.wording.entries {
                let mut covered: Vec<usize> = places.within(code, file, start..end).collect();
                covered.extend(places.within(code, file, ignore.reach.clone()));

                // A finding about a whole block can be silenced from anywhere in it.
                for &header in &ignore.headers_around {
                    let on_header = places.within(code, file, header.start..header.end);
                    covered.extend(on_header.filter(|&index| found[index].identity().1 == header));
                }

                for index in covered.into_iter().filter(|&index| entry.fits(&found[index])) {
                    silencing.is_silenced[index] = true;
                    silencing.used.insert(name);
                }
            }
        }
        silencing
    }
}

/// Where each finding can be silenced, sorted for lookup, with the finding's index.
struct Places(Vec<((Code, FileId, u32), usize)>);

impl Places {
    /// A comment works at any place that a finding shows, except at a name that it merely suggests.
    fn of(found: &[Diagnostic]) -> Self {
        let mut places = Vec::new();
        for (index, finding) in found.iter().enumerate() {
            let suggests = finding.code == Code::UnknownSelector;
            let involved =
                finding.related.iter().filter(|label| !(suggests && label.is_declaration));
            for span in
                involved.map(|label| label.span).chain([finding.span]).chain(finding.subject)
            {
                places.push(((finding.code, span.file, span.start), index));
            }
        }

        places.sort_unstable();
        Self(places)
    }

    fn within(&self, code: Code, file: FileId, range: Range<u32>) -> impl Iterator<Item = usize> {
        let index_of = |at| self.0.partition_point(|(place, _)| *place < (code, file, at));
        self.0[index_of(range.start)..index_of(range.end)].iter().map(|(_, finding)| *finding)
    }
}
