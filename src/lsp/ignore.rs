//! The comment that silences one finding and no other. A comment speaks for a whole line or block,
//! and for the findings that point there from elsewhere, so each place is tried in memory.

use super::edits::Edits;
use super::findings::{Action, Shown};
use super::project::Project;
use super::protocol::TextEdit;
use crate::diagnostic::Code;
use crate::ide::ignore_comments;

impl Project {
    /// `None` if no comment tells the finding from the others.
    pub fn ignore_comment(&mut self, uri: &str, finding: &Shown) -> Option<Action> {
        let code: Code = finding.diagnostic.code?.parse().ok()?;
        let document = self.documents.get(uri)?;
        let (real, text) = (document.real.clone(), document.text.clone());

        let (group, checked) = self.checked.iter().find(|(group, _)| document.concerns(group))?;
        let group = group.clone();
        let mut others = checked.codes.clone();
        others.remove(others.iter().position(|found| *found == code)?);
        others.sort_unstable();

        let offset = text.offset(finding.diagnostic.range.start);
        for comment in ignore_comments(&document.path.clone(), text.text(), offset, code) {
            let edit = TextEdit { range: text.range(comment.range), new_text: comment.text };
            let edited = text.edited(edit.range, &edit.new_text);

            self.workspace.loader.set_buffer(&real, Some(edited.into()));
            let findings = self.report(&group).findings;
            let sources = self.workspace.sources();
            let remains = findings.iter().map(|found| &found.diagnostic).any(|found| {
                found.code == code
                    && found.span.range().start == comment.moved_offset
                    && sources.get(found.span.file).real == real
            });
            self.workspace.loader.set_buffer(&real, Some(text.content().into()));

            let mut codes: Vec<Code> = findings.iter().map(|found| found.diagnostic.code).collect();
            codes.sort_unstable();
            if !remains && codes == others {
                let edits = Edits([(uri.to_owned(), vec![edit])].into());
                let title = format!("Ignore {code} here");
                return Some(Action { title, edits, is_safe: true, cautions: Vec::new() });
            }
        }
        None
    }
}
