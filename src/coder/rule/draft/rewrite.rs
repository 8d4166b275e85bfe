//! The byte edits that turn a draft block into the data source.

use std::ops::Range;

use super::obstacle::{Obstacle, Reason};
use super::{has_draft_rules, items, rules};
use crate::coder::rule::reference::selector_for;
use crate::coder::rule::site::ORDER;
use crate::diagnostic::{Edit, words};
use crate::source::SourceFile;
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use crate::terraform::Declaration;

const REQUIRES: &str = "requires";
const COMPLETION: &str = "\"completion\"";

/// The edits are in order and do not overlap. All of `draft` is in `file`.
pub(super) fn rewrite(draft: &Declaration, file: &SourceFile) -> Result<Vec<Edit>, Obstacle> {
    let block = &draft.block;
    let mut states = rules(draft).filter_map(|rule| rule.body.value("state"));
    if let Some(state) = states.find(|state| state.as_str() == Some("starts")) {
        return Err(Reason::Starts.at(state.span));
    }
    if file.path.extension().is_some_and(|extension| extension == "json") {
        return Err(Reason::Json.at(block.header));
    }
    let mut lifecycle = block.body.blocks_of("lifecycle").flat_map(|inner| &inner.body.attributes);
    if let Some(setting) = lifecycle.next() {
        return Err(Reason::Lifecycle.at(setting.name_span));
    }

    let mut rewriter = Rewriter { file, edits: Vec::new() };
    let start = block.header.start as usize;
    let keyword = if block.kind == ORDER { format!("data \"{ORDER}\"") } else { "data".into() };
    rewriter.replace(start..start + block.kind.len(), keyword);
    if has_draft_rules(draft) {
        for rule in rules(draft) {
            rewriter.rule(rule)?;
        }
    }

    rewriter.edits.sort_by_key(|edit| edit.span.start);
    Ok(rewriter.edits)
}

struct Rewriter<'a> {
    file: &'a SourceFile,
    edits: Vec<Edit>,
}

impl Rewriter<'_> {
    fn replace(&mut self, range: Range<usize>, text: String) {
        if self.file.text[range.clone()] != text {
            self.edits.push(Edit { span: self.file.span(range), text });
        }
    }

    fn rule(&mut self, rule: &Block) -> Result<(), Obstacle> {
        for name in ["run", "after"] {
            self.side(name, rule.body.value(name).ok_or(Reason::Absent(name).at(rule.header))?)?;
        }

        // It may be a misspelled `state`.
        let is_known = |name: &str| matches!(name, "run" | "after" | "state" | "phase" | REQUIRES);
        if let Some(stray) = rule.body.attributes.iter().find(|argument| !is_known(&argument.name))
        {
            return Err(Reason::UnknownArgument.at(stray.name_span));
        }

        match (rule.body.attribute("state"), rule.body.attribute(REQUIRES)) {
            (Some(_), Some(requires)) => Err(Reason::StateAndRequires.at(requires.name_span)),
            (Some(state), None) => self.replace_state(rule, state),
            (None, Some(_)) => Ok(()),
            (None, None) => self.add_requires(rule),
        }
    }

    fn side(&mut self, name: &'static str, side: &Expr) -> Result<(), Obstacle> {
        if items(side).is_empty() {
            return Err(Reason::Empty(name).at(side.span));
        }

        let is_listed = matches!(side.kind, ExprKind::Tuple(_));
        for item in items(side) {
            let selector = self.selector(item).ok_or(Reason::Computed(name).at(item.span))?;
            let text = if is_listed { selector } else { format!("[{selector}]") };
            self.replace(item.span.range(), text);
        }
        Ok(())
    }

    /// The quoted selector that says what `item` does, unless writing it could lose a comment.
    fn selector(&self, item: &Expr) -> Option<String> {
        let written = &self.file.text[item.span.range()];
        if written.contains("/*") || written.contains('\n') {
            return None;
        }
        if item.as_str().is_some() {
            return Some(written.into());
        }
        Some(words::quote(&selector_for(item)?))
    }

    fn replace_state(&mut self, rule: &Block, state: &Attribute) -> Result<(), Obstacle> {
        let value = &state.value;
        match &value.kind {
            ExprKind::Null => {}
            ExprKind::String(text) if text == "completes" => {}
            ExprKind::String(_) => return Err(Reason::InvalidState.at(value.span)),
            _ => return Err(Reason::Computed("state").at(value.span)),
        }

        self.replace(state.name_span.range(), REQUIRES.into());
        self.replace(value.span.range(), COMPLETION.into());
        self.align(rule, self.line(state.name_span.start));
        Ok(())
    }

    /// The draft's default is not the data source's.
    fn add_requires(&mut self, rule: &Block) -> Result<(), Obstacle> {
        let file = self.file;
        let line = self.line(rule.span.end - 1);
        let closing = file.line_range(line).start;
        let last = match rule.body.attributes.last() {
            Some(last) if file.text[closing..].trim_start().starts_with('}') => last,
            _ => return Err(Reason::Crowded.at(rule.header)),
        };

        let model = &file.text[file.line_range(self.line(last.name_span.start))];
        let indent = &model[..model.len() - model.trim_start().len()];
        let text = format!("{indent}{REQUIRES} = {COMPLETION}{}", file.line_end());
        self.replace(closing..closing, text);
        self.align(rule, line);
        Ok(())
    }

    /// Keeps the `=` signs around `line`, which gets `requires`, in one column if they were, as
    /// `terraform fmt` does.
    fn align(&mut self, rule: &Block, line: usize) {
        let filling = |line: usize| {
            rule.body.attributes.iter().find(|attribute| {
                self.line(attribute.name_span.start) == line
                    && self.line(attribute.value.span.end) == line
            })
        };
        let above = (1..line).rev().map_while(filling);
        let group: Vec<&Attribute> = above.chain((line..).map_while(filling)).collect();

        let gaps: Option<Vec<_>> = group.iter().map(|attribute| self.gap(attribute)).collect();
        let Some(gaps) = gaps else { return };
        let column = |gap: &Range<usize>| self.file.position(gap.end as u32).column;
        if gaps.iter().any(|gap| column(gap) != column(&gaps[0])) {
            return;
        }

        for (attribute, gap) in group.into_iter().zip(gaps) {
            let name = if attribute.name == "state" { REQUIRES } else { &attribute.name };
            self.replace(gap, " ".repeat(REQUIRES.len() + 1 - name.len()));
        }
    }

    /// The spaces between an argument's name and its `=`, if there is nothing else.
    fn gap(&self, attribute: &Attribute) -> Option<Range<usize>> {
        let start = attribute.name_span.end as usize;
        let rest = &self.file.text[start..];
        let spaces = rest.len() - rest.trim_start_matches(' ').len();

        if spaces == 0 || !rest[spaces..].starts_with('=') {
            return None;
        }
        Some(start..start + spaces)
    }

    fn line(&self, offset: u32) -> usize {
        self.file.position(offset).line
    }
}
