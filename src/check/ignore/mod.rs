//! Ignore comments: which findings they silence, and which of them silence nothing.

mod comment;
mod coverage;
mod unfindable;

use std::cell::LazyCell;
use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Settings;
use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::syntax;
use crate::terraform::Tree;
use coverage::Layout;
use unfindable::Unfindable;

/// A template's findings, at their levels and with its comments applied.
#[derive(Default)]
pub(super) struct Sifted {
    pub shown: Vec<Diagnostic>,
    pub silenced: Vec<Diagnostic>,
    /// The codes in comments that this template needs or may need, which no other template may call unused.
    pub needed: Vec<Span>,
}

struct Ignore {
    comment: Span,
    wording: comment::Wording,
    reach: Range<u32>,
    headers_around: Vec<Span>,
    standing: Standing,
}

/// How much a run can say against the comments of a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It is not one of the user's Terraform files.
    Owners,
    /// A template that is not being checked may call its module.
    Shared,
    Judged,
}

/// `has_all_callers` says whether the run checks every template that calls the module in a folder.
pub(super) fn sift(
    build: &Build,
    settings: &Settings,
    found: Vec<Diagnostic>,
    has_all_callers: impl Fn(&Path) -> bool,
) -> Sifted {
    let (tree, sources) = (build.template.tree(), build.template.sources());
    let files = commented_files(tree, sources, &found, has_all_callers);
    let ignores: Vec<Ignore> =
        files.into_iter().flat_map(|(id, standing)| read(&sources.get(id), standing)).collect();
    let at_level = |found: Diagnostic| settings.levels.apply(found);
    if ignores.is_empty() {
        return Sifted {
            shown: found.into_iter().filter_map(at_level).collect(),
            ..Sifted::default()
        };
    }
    let (is_silenced, used) = silence(&ignores, &found);
    let unfindable = LazyCell::new(|| Unfindable::new(build, settings, &found));
    let (mut sifted, mut complaints) = (Sifted::default(), Vec::new());
    for ignore in ignores.iter().filter(|ignore| ignore.standing != Standing::Owners) {
        complaints.extend(ignore.wording.mistakes.iter().cloned());
        for &(code, name) in &ignore.wording.codes {
            let is_needed = used.contains(&name)
                || code == Code::UnusedIgnore
                || ignore.standing == Standing::Shared;
            match is_needed || unfindable.may_hide(code) {
                true => sifted.needed.push(name),
                false => complaints.push(unused(code, name)),
            }
        }
    }
    let (is_excused, _) = silence(&ignores, &complaints);
    let complaints = complaints.into_iter().zip(is_excused).filter(|(_, is_excused)| !is_excused);
    for (found, is_silenced) in found.into_iter().zip(is_silenced).chain(complaints) {
        if is_silenced { &mut sifted.silenced } else { &mut sifted.shown }.extend(at_level(found));
    }
    sifted
}

fn unused(code: Code, name: Span) -> Diagnostic {
    Diagnostic::new(
        Code::UnusedIgnore,
        name,
        format!("there is no `{code}` finding here for this comment to silence"),
    )
    .help("remove it, or move it to the line of the finding or above the finding's block")
}

fn commented_files(
    tree: &Tree,
    sources: &Sources,
    found: &[Diagnostic],
    has_all_callers: impl Fn(&Path) -> bool,
) -> IndexMap<FileId, Standing> {
    let mut files = IndexMap::new();
    for (id, module) in tree.modules().filter(|(_, module)| !module.comments.is_empty()) {
        let standing = match tree.node(id).provenance.remote_call {
            Some(_) => Standing::Owners,
            None if module.folder.starts_with(&tree.root().folder)
                || has_all_callers(&module.folder) =>
            {
                Standing::Judged
            }
            None => Standing::Shared,
        };
        for &file in &module.files {
            let known = files.entry(file).or_insert(standing);
            *known = standing.max(*known);
        }
    }
    for file in found.iter().map(|found| found.span.file) {
        if sources.get(file).path.extension().is_some_and(|extension| extension == "tfvars") {
            files.insert(file, Standing::Owners);
        }
    }
    files
}

/// A module keeps only what evaluation needs, so the rare file that mentions us is parsed again for its layout.
fn read(file: &SourceFile, mut standing: Standing) -> Vec<Ignore> {
    let is_mentioned =
        ["rderlint", "rderLint", "RDERLINT"].iter().any(|name| file.text.contains(name));
    let Some(Ok(document)) = is_mentioned.then(|| syntax::parse_file(file)) else {
        return Vec::new();
    };
    if file.real != file.path {
        // Other templates may link to it too.
        standing = standing.min(Standing::Shared);
    }
    let layout = LazyCell::new(|| Layout::new(file, &document));
    let ignore = |(index, &comment): (usize, &Span)| {
        let wording = comment::read(file, comment)?;
        Some(Ignore {
            comment,
            wording,
            reach: layout.reach(index),
            headers_around: layout.headers_around(comment),
            standing,
        })
    };
    document.comments.iter().enumerate().filter_map(ignore).collect()
}

/// Whether each finding is silenced, and the places of the codes that silence one.
fn silence(ignores: &[Ignore], found: &[Diagnostic]) -> (Vec<bool>, FxHashSet<Span>) {
    let mut places: Vec<_> = (found.iter().enumerate())
        .flat_map(|(index, found)| {
            places_of(found).map(move |span| ((found.code, span.file, span.start), index))
        })
        .collect();
    places.sort_unstable();
    let (mut is_silenced, mut used) = (vec![false; found.len()], FxHashSet::default());
    for ignore in ignores {
        for &(code, name) in &ignore.wording.codes {
            let within = |range: Range<u32>| {
                let index_of =
                    |at| places.partition_point(|place| place.0 < (code, ignore.comment.file, at));
                places[index_of(range.start)..index_of(range.end)].iter().map(|place| place.1)
            };
            // A finding about a whole block can be silenced from anywhere in it.
            let about_a_block = ignore.headers_around.iter().flat_map(|&header| {
                within(header.start..header.end)
                    .filter(move |&index| found[index].identity().1 == header)
            });
            let on_itself = within(ignore.comment.start..ignore.comment.end);
            for index in within(ignore.reach.clone()).chain(about_a_block).chain(on_itself) {
                is_silenced[index] = true;
                used.insert(name);
            }
        }
    }
    (is_silenced, used)
}

/// A comment works at any place that a finding shows, except at a name that it merely suggests.
fn places_of(found: &Diagnostic) -> impl Iterator<Item = Span> {
    let involved = found
        .related
        .iter()
        .filter(|label| found.code != Code::UnknownSelector || !label.is_declaration);
    involved.map(|label| label.span).chain([found.span]).chain(found.subject)
}
