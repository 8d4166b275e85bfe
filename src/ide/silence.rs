//! The comment that would silence a finding.

use rustc_hash::FxHashMap;

use super::tokens::{Kind, tokens};
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::source::{FileId, Sources};

pub struct Silencer<'a> {
    sources: &'a Sources,
    /// The starts of the lines that a comment can stand before: those in no heredoc and in no other comment.
    line_starts: FxHashMap<FileId, Vec<usize>>,
}

impl<'a> Silencer<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, line_starts: FxHashMap::default() }
    }

    /// `None` in a file without comments, and for findings that say that a file or a comment cannot be used.
    pub fn comment_for(&mut self, finding: &Diagnostic) -> Option<Fix> {
        let file = self.sources.get(finding.span.file);
        let takes_comments = file
            .path
            .extension()
            .is_some_and(|extension| extension == "tf" || extension == "tfvars");
        let code = finding.code;
        if !takes_comments || !code.is_worth_ignoring() {
            return None;
        }
        let starts = self.line_starts.entry(file.id).or_insert_with(|| {
            let ends = tokens(&file.text).into_iter().filter(|token| token.kind == Kind::LineEnd);
            std::iter::once(0).chain(ends.map(|end| end.range.end)).collect()
        });
        let start =
            starts[starts.partition_point(|&start| start <= finding.span.range().start) - 1];
        let line = &file.text[start..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let text = format!("{indent}# orderlint: ignore[{code}]{}", file.line_end());
        Some(Fix::safe(
            format!("Ignore {code} here"),
            vec![Edit { span: file.span(start..start), text }],
        ))
    }
}
