//! The byte edits that turn a draft block into the data source.

use std::ops::Range;

use super::{has_draft_rules, items, rules};
use crate::coder::rule::reference::selector_for;
use crate::coder::rule::site::ORDER;
use crate::diagnostic::{Edit, words};
use crate::source::{SourceFile, Span};
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use crate::terraform::Declaration;

const REQUIRES: &str = "requires";
const COMPLETION: &str = "\"completion\"";

/// Why a rewrite is not certain.
pub(super) struct Obstacle {
    pub span: Span,
    /// A clause to follow "because".
    pub reason: String,
}

impl Obstacle {
    pub fn new(span: Span, reason: &str) -> Self {
        Self { span, reason: reason.into() }
    }
}

/// The edits are in order and do not overlap. All of `draft` is in `file`.
pub(super) fn rewrite(draft: &Declaration, file: &SourceFile) -> Result<Vec<Edit>, Obstacle> {
    let block = &draft.block;
    let mut states = rules(draft).filter_map(|rule| rule.body.value("state"));
    if let Some(state) = states.find(|state| state.as_str() == Some("starts")) {
        return Err(Obstacle::new(
            state.span,
            "\"starts\" has no equivalent: a script can wait only for another's end",
        ));
    }
    if file.path.extension().is_some_and(|extension| extension == "json") {
        return Err(Obstacle::new(block.header, "in JSON it has to move under the key `data`"));
    }
    if let Some(setting) =
        block.body.blocks_of("lifecycle").flat_map(|inner| &inner.body.attributes).next()
    {
        return Err(Obstacle::new(
            setting.name_span,
            "a data source has no such `lifecycle` setting",
        ));
    }
    let mut rewriter = Rewriter { file, edits: Vec::new() };
    let start = block.header.start as usize;
    let keyword = if block.kind == ORDER { format!("data \"{ORDER}\"") } else { "data".into() };
    rewriter.replace(start..start + block.kind.len(), keyword);
    if has_draft_rules(draft) {
        rules(draft).try_for_each(|rule| rewriter.rule(rule))?;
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
            let absent = || Obstacle::new(rule.header, &format!("a rule has no `{name}`"));
            self.side(name, rule.body.value(name).ok_or_else(absent)?)?;
        }
        let is_known = |name: &str| matches!(name, "run" | "after" | "state" | "phase" | REQUIRES);
        // It may be a misspelled `state`.
        if let Some(stray) =
            rule.body.attributes.iter().find(|attribute| !is_known(&attribute.name))
        {
            return Err(Obstacle::new(stray.name_span, "a rule has an unknown argument"));
        }
        match (rule.body.attribute("state"), rule.body.attribute(REQUIRES)) {
            (Some(_), Some(requires)) => {
                Err(Obstacle::new(requires.name_span, "a rule has `state` and `requires`"))
            }
            (Some(state), None) => self.replace_state(rule, state),
            (None, Some(_)) => Ok(()),
            (None, None) => self.add_requires(rule),
        }
    }

    fn side(&mut self, name: &str, side: &Expr) -> Result<(), Obstacle> {
        if items(side).is_empty() {
            return Err(Obstacle::new(
                side.span,
                &format!("`{name}` is empty, which the data source refuses"),
            ));
        }
        for item in items(side) {
            let written = &self.file.text[item.span.range()];
            let may_hold_comment = written.contains("/*") || written.contains('\n');
            let selector = match selector_for(item).filter(|_| !may_hold_comment) {
                Some(selector) => words::quote(&selector),
                None if item.as_str().is_some() && !may_hold_comment => written.into(),
                None => return Err(Obstacle::new(item.span, &format!("`{name}` is computed"))),
            };
            let is_listed = matches!(side.kind, ExprKind::Tuple(_));
            self.replace(
                item.span.range(),
                if is_listed { selector } else { format!("[{selector}]") },
            );
        }
        Ok(())
    }

    fn replace_state(&mut self, rule: &Block, state: &Attribute) -> Result<(), Obstacle> {
        let value = &state.value;
        match &value.kind {
            ExprKind::Null => {}
            ExprKind::String(text) if text == "completes" => {}
            ExprKind::String(_) => return Err(Obstacle::new(value.span, "`state` is invalid")),
            _ => return Err(Obstacle::new(value.span, "`state` is computed")),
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
        let is_alone = file.text[closing..].trim_start().starts_with('}');
        let Some(last) = rule.body.attributes.last().filter(|_| is_alone) else {
            return Err(Obstacle::new(rule.header, "a rule does not end in a line of its own"));
        };
        let model = &file.text[file.line_range(self.line(last.name_span.start))];
        let indent = &model[..model.len() - model.trim_start().len()];
        self.replace(
            closing..closing,
            format!("{indent}{REQUIRES} = {COMPLETION}{}", file.line_end()),
        );
        self.align(rule, line);
        Ok(())
    }

    /// Keeps the `=` signs around `line`, which gets `requires`, in one column if they were, as `terraform fmt` does.
    fn align(&mut self, rule: &Block, line: usize) {
        let on = |line: usize| {
            let is_there = |one: &&Attribute| {
                [one.name_span.start, one.value.span.end].map(|at| self.line(at)) == [line; 2]
            };
            rule.body.attributes.iter().find(is_there)
        };
        let group: Vec<&Attribute> =
            (1..line).rev().map_while(on).chain((line..).map_while(on)).collect();
        let gap = |one: &Attribute| {
            let (start, rest) =
                (one.name_span.end as usize, &self.file.text[one.name_span.end as usize..]);
            let spaces = rest.len() - rest.trim_start_matches(' ').len();
            (spaces > 0 && rest[spaces..].starts_with('=')).then_some(start..start + spaces)
        };
        let Some(gaps) = group.iter().map(|one| gap(one)).collect::<Option<Vec<_>>>() else {
            return;
        };
        let column = |gap: &Range<usize>| self.file.position(gap.end as u32).column;
        if gaps.iter().all(|gap| column(gap) == column(&gaps[0])) {
            for (one, gap) in group.into_iter().zip(gaps) {
                let name = if one.name == "state" { REQUIRES } else { &one.name };
                self.replace(gap, " ".repeat(REQUIRES.len() + 1 - name.len()));
            }
        }
    }

    fn line(&self, offset: u32) -> usize {
        self.file.position(offset).line
    }
}
