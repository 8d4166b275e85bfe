//! The ignore comments in a template's files.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;
use memchr::memmem;

use super::comment::{self, Wording};
use super::coverage::Layout;
use super::script;
use crate::coder::Template;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::{Scan, TokenKind};
use crate::terraform::{Module, NodeId, file_role, parse_configuration};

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

/// The comments of the template's modules, of the files that they have read, and of the tfvars
/// files that `found` points into.
pub fn ignores(
    template: &Template,
    found: &[Diagnostic],
    has_all_callers: impl Fn(&Path) -> bool,
) -> Vec<Ignore> {
    let (tree, sources) = (template.tree(), template.sources());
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

    let name = memmem::Finder::new(comment::NAME);
    let has_name = |file: &SourceFile| name.find(file.text.as_bytes()).is_some();

    let mut files: IndexMap<FileId, Standing> = IndexMap::new();
    for (id, module) in tree.modules().filter(|(id, _)| !tree.node(*id).provenance.is_catalogued) {
        let mut speaking = module.files.clone();
        speaking.retain(|&id| has_name(&sources.get(id)));
        // A comment that has our name in the wrong case is told so.
        for comments in module.comments.chunk_by(|a, b| a.file == b.file) {
            let file = sources.get(comments[0].file);
            if comments.iter().any(|&span| comment::read(&file, span).is_some()) {
                speaking.push(file.id);
            }
        }

        for file in speaking {
            let known = files.entry(file).or_insert(Standing::Remote);
            *known = standing_of(id, module).max(*known);
        }
    }
    for finding in found {
        if sources.get(finding.span.file).has_extension("tfvars") {
            files.insert(finding.span.file, Standing::Remote);
        }
    }

    let mut ignores: Vec<Ignore> =
        files.into_iter().flat_map(|(id, standing)| in_file(&sources.get(id), standing)).collect();

    let consulted = template.context.consulted();
    for file in consulted.iter().filter_map(|real| sources.last_read(real)) {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        if has_name(&file) && file_role(&name).is_none() {
            let homes = tree.modules().filter(|(_, module)| file.real.starts_with(&module.folder));
            let home = homes.max_by_key(|(_, module)| module.folder.as_os_str().len());
            let standing = home.map_or(Standing::Shared, |(id, module)| standing_of(id, module));
            ignores.extend(script::ignores(&file, 0..file.text.len(), standing));
        }
    }
    ignores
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

    let scan = if file.has_extension("json") { Scan::of_json } else { Scan::of_code };
    for token in scan(&file.text).tokens() {
        let span = file.span(token.range());
        if token.kind == TokenKind::Heredoc {
            // A comment inside `${...}` is HCL's own, and has been read.
            let is_read = |ignore: &Ignore| {
                let comments = &document.comments;
                comments.binary_search_by_key(&ignore.comment.start, |read| read.start).is_ok()
            };
            let in_script = script::ignores(file, token.range(), standing).into_iter();
            ignores.extend(in_script.filter(|ignore| !is_read(ignore)));
        } else if token.kind == TokenKind::Quoted
            && let Some(wording) = comment::in_string(file, span)
        {
            let (reach, headers_around) = (span.start..span.start, Vec::new());
            ignores.push(Ignore { comment: span, wording, reach, headers_around, standing });
        }
    }
    ignores
}
