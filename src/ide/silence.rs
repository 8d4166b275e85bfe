//! The comment that would silence a finding.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::source::{FileId, Sources};
use crate::syntax::{Scan, TokenKind};

pub struct Silencer<'a> {
    sources: &'a Sources,
    /// The starts of the lines that a comment can stand before: those in no string or comment.
    line_starts: FxHashMap<FileId, Vec<usize>>,
}

impl<'a> Silencer<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, line_starts: FxHashMap::default() }
    }

    /// `None` in a file without comments, and for findings that say that a file or a comment cannot
    /// be used.
    pub fn comment_for(&mut self, finding: &Diagnostic) -> Option<Fix> {
        let file = self.sources.get(finding.span.file);
        let code = finding.code;
        let takes_comments = file.has_extension("tf") || file.has_extension("tfvars");
        if !takes_comments || !code.is_worth_ignoring() {
            return None;
        }

        let starts = self.line_starts.entry(file.id).or_insert_with(|| line_starts(&file.text));
        let next = starts.partition_point(|&start| start <= finding.span.range().start);
        let start = starts[next - 1];

        let line = &file.text[start..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let text = format!("{indent}# orderlint: ignore[{code}]{}", file.line_end());
        let edit = Edit { span: file.span(start..start), text };
        Some(Fix::safe(format!("Ignore {code} here"), vec![edit]))
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    let scan = Scan::of_code(text);
    let line_ends = scan.tokens().filter(|token| token.kind == TokenKind::LineEnd);
    std::iter::once(0).chain(line_ends.map(|token| token.range().end)).collect()
}
