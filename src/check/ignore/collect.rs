//! The ignore comments in a template's files.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;

use super::comment::{self, Wording};
use super::coverage::Layout;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::terraform::{Module, NodeId, Tree, parse_configuration};

pub struct Ignore {
    pub comment: Span,
    pub wording: Wording,
    /// The offsets in the comment's file that it speaks for.
    pub reach: Range<u32>,
    pub headers_around: Vec<Span>,
    pub standing: Standing,
}

/// How much a run can say against the comments of a file, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It is not one of the user's Terraform files.
    Remote,
    /// A template that is not being checked may use it too.
    Shared,
    Judged,
}

/// The comments of the tree's modules, and of the tfvars files that `found` points into.
pub fn ignores(
    tree: &Tree,
    sources: &Sources,
    found: &[Diagnostic],
    has_all_callers: impl Fn(&Path) -> bool,
) -> Vec<Ignore> {
    let standing_of = |id: NodeId, module: &Module| {
        if tree.node(id).provenance.remote_call.is_some() {
            Standing::Remote
        } else if module.folder.starts_with(&tree.root().folder) || has_all_callers(&module.folder)
        {
            Standing::Judged
        } else {
            Standing::Shared
        }
    };

    let mut files: IndexMap<FileId, Standing> = IndexMap::new();
    for (id, module) in tree.modules() {
        for comments in module.comments.chunk_by(|a, b| a.file == b.file) {
            let file = sources.get(comments[0].file);
            if comments.iter().any(|&span| comment::read(&file, span).is_some()) {
                let known = files.entry(file.id).or_insert(Standing::Remote);
                *known = standing_of(id, module).max(*known);
            }
        }
    }
    for finding in found {
        if sources.get(finding.span.file).has_extension("tfvars") {
            files.insert(finding.span.file, Standing::Remote);
        }
    }

    files.into_iter().flat_map(|(id, standing)| in_file(&sources.get(id), standing)).collect()
}

/// A module keeps only what evaluation needs, so the rare file that speaks to us is parsed again
/// for its layout.
fn in_file(file: &SourceFile, mut standing: Standing) -> Vec<Ignore> {
    if file.real != file.path {
        // Other templates may link to it too.
        standing = standing.min(Standing::Shared);
    }

    let document = parse_configuration(file);
    let layout = Layout::new(file, &document);

    let mut ignores = Vec::new();
    for (index, &comment) in document.comments.iter().enumerate() {
        let Some(wording) = comment::read(file, comment) else { continue };
        let reach = layout.reach(index);

        // What a comment in a broken part speaks for is anyone's guess.
        if !document.broken.iter().any(|part| part.span.range().contains(&(reach.start as usize))) {
            let headers_around = layout.headers_around(comment);
            ignores.push(Ignore { comment, wording, reach, headers_around, standing });
        }
    }
    ignores
}
