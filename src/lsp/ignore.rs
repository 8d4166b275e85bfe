//! The comment that silences one finding and no other. A comment speaks for a whole line or block,
//! and for the findings that point there from elsewhere, so each is first tried in memory.

use super::edits::Edits;
use super::findings::{Action, Shown};
use super::project::Project;
use super::protocol::TextEdit;
use crate::diagnostic::Code;
use crate::ide::{indentation, places_for_comment};
use crate::report::text::clean;

impl Project {
    /// `None` if no comment tells the finding from the others.
    pub fn ignore_comment(&mut self, uri: &str, finding: &Shown) -> Option<Action> {
        self.check_groups();
        let code: Code = finding.diagnostic.code?.parse().ok()?;
        let document = self.documents.get(uri)?;
        let (real, text) = (document.real.clone(), document.text.clone());

        let (group, checked) = self.checked.iter().find(|(group, _)| document.concerns(group))?;
        let group = group.clone();
        let mut others = checked.codes.clone();
        others.remove(others.iter().position(|found| *found == code)?);
        others.sort_unstable();

        let offset = text.offset(finding.diagnostic.range.start);
        let places = places_for_comment(&document.path, text.text(), offset);
        let line_end = if text.text().contains("\r\n") { "\r\n" } else { "\n" };

        for entry in &finding.ignore_entries {
            for &place in &places {
                let indentation = indentation(&text.text()[place..]);
                let new_text = format!("{indentation}# orderlint: ignore[{entry}]{line_end}");
                let edit = TextEdit { range: text.range(place..place), new_text };

                let edited = text.edited(edit.range, &edit.new_text);
                self.workspace.loader.set_buffer(&real, Some(edited.into()));
                let report = self.report(&group);
                self.workspace.loader.set_buffer(&real, Some(text.content().into()));

                let left = || report.findings.iter().map(|left| &left.diagnostic);
                let is_still_there = left().any(|left| {
                    left.span.range().start == offset + edit.new_text.len()
                        && self.workspace.sources().get(left.span.file).real == real
                        && finding.diagnostic.message.starts_with(&*clean(&left.message))
                });
                let mut codes: Vec<Code> = left().map(|left| left.code).collect();
                codes.sort_unstable();

                if !is_still_there && codes == others {
                    let edits = Edits([(uri.to_owned(), vec![edit])].into());
                    let title = format!("Ignore {code} here");
                    return Some(Action { title, edits, is_safe: true, cautions: Vec::new() });
                }
            }
        }
        None
    }
}
