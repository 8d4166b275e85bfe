//! From offsets in evaluated text back to the files in which it was written.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Part, ScriptText};
use crate::coder::Template;
use crate::diagnostic::Label;
use crate::eval::{Mark, Text, Value};
use crate::source::{Sources, Span};
use crate::terraform::Tree;

/// A longer stretch that is not in its file letter for letter is not searched.
const SEARCHED_BYTES: usize = 64 << 10;

impl Part {
    /// `offset` counts from the start of this part.
    fn mark(&self, offset: usize) -> Option<&Mark> {
        let marks = &self.text.marks;
        let mark = marks.get(marks.partition_point(|mark| mark.range.end <= offset))?;
        if mark.range.contains(&offset) { Some(mark) } else { None }
    }
}

impl ScriptText {
    pub(super) fn part(&self, offset: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.base <= offset) - 1]
    }

    /// The whole string or line that has the offset.
    pub fn stretch(&self, offset: usize) -> Span {
        let part = self.part(offset);
        let mark = part.mark(offset - part.base);
        mark.map(|mark| mark.span).or(part.origin).unwrap_or(self.argument)
    }

    /// Whether a range is written out where it is used, and not put in from another expression.
    pub fn is_written_out(&self, range: &Range<usize>) -> bool {
        let part = self.part(range.start);
        let mark = part.mark(range.start - part.base);
        mark.is_some_and(|mark| !mark.is_inserted && range.end <= part.base + mark.range.end)
    }

    /// Where a range is written. If it is made of several stretches, this is its first.
    pub fn span(&self, sources: &Sources, range: &Range<usize>) -> Span {
        let stretch = self.stretch(range.start);
        let part = self.part(range.start);
        let start = range.start - part.base;
        let whole = part.mark(start).map_or(0..part.text.string.len(), |mark| mark.range.clone());

        let end = range.end.saturating_sub(part.base).min(whole.end);
        let inner = start - whole.start..end.saturating_sub(whole.start);

        let file = sources.get(stretch.file);
        let texts = part.text.string.get(whole).zip(file.text.get(stretch.range()));
        match texts.and_then(|(evaluated, written)| find(evaluated, inner, written)) {
            Some(found) => {
                let shift = stretch.start as usize;
                file.span(shift + found.start..shift + found.end)
            }
            None => stretch,
        }
    }

    /// What leads from the template to a place in the text: the argument, if the place is not
    /// written in it, and the module calls. `owner` is the address of the script.
    pub fn trail(&self, template: &Template, owner: &str, at: &Range<usize>) -> Vec<Label> {
        let mut labels = Vec::new();
        if !self.argument.contains(self.span(template.sources(), at)) {
            labels.push(Label::new(self.argument, format!("the text of {owner}")));
        }
        labels.extend(self.module_calls(template.tree()));
        labels
    }

    pub fn module_calls(&self, tree: &Tree) -> Vec<Label> {
        tree.call_labels(self.node)
    }
}

/// Where a range of an evaluated stretch is in the stretch as it is written.
fn find(evaluated: &str, range: Range<usize>, written: &str) -> Option<Range<usize>> {
    let word = evaluated.get(range.clone()).filter(|word| !word.is_empty())?;
    if written.len() == evaluated.len() && written.get(range.clone()) == Some(word) {
        return Some(range);
    }
    if written.len() > SEARCHED_BYTES {
        return None;
    }

    // Quotes and escapes shift the text, but leave its words in order.
    let earlier = evaluated.match_indices(word).take_while(|(at, _)| *at < range.start).count();
    let (start, _) = written.match_indices(word).nth(earlier)?;
    Some(start..start + word.len())
}

/// The stretches of a text that come from a sensitive value, in order.
pub(super) fn secret_stretches(sources: &Sources, value: &Value, text: &Text) -> Vec<Range<usize>> {
    if !value.is_secret {
        return Vec::new();
    }

    // A secret that is put into a text gets no mark. A text that is a secret as a whole keeps its
    // marks.
    let mut stretches = Vec::new();
    let mut end = 0;
    let mut claimed = FxHashMap::default();
    let mut is_claimed = |span: Span| {
        let secrets = claimed.entry(span.file).or_insert_with(|| sources.claimed(span.file));
        secrets.iter().any(|secret| secret.contains(span))
    };
    for mark in text.marks.iter().filter(|mark| text.has_secret && !is_claimed(mark.span)) {
        stretches.push(end..mark.range.start);
        end = mark.range.end;
    }
    stretches.push(end..text.string.len());

    stretches.retain(|stretch| !stretch.is_empty());
    stretches
}
