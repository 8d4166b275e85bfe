//! From offsets in evaluated text back to the files in which it was written.

use std::ops::Range;

use super::{Call, Name, Participant};
use crate::diagnostic::Label;
use crate::eval::{Mark, Text, Value};
use crate::source::{Sources, Span};
use crate::terraform::Tree;

/// A longer stretch that is not in its file letter for letter is not searched.
const SEARCHED_BYTES: usize = 64 << 10;

impl Participant {
    fn mark(&self, offset: usize) -> Option<&Mark> {
        let marks = &self.text.marks;
        marks
            .get(marks.partition_point(|mark| mark.range.end <= offset))
            .filter(|mark| mark.range.contains(&offset))
    }

    /// The whole string or line that has the offset.
    pub(super) fn stretch(&self, offset: usize) -> Span {
        self.mark(offset).map(|mark| mark.span).or(self.origin).unwrap_or(self.argument)
    }

    /// Where a range is written; if it is made of several stretches, its first.
    pub fn span(&self, sources: &Sources, range: &Range<usize>) -> Span {
        let stretch = self.stretch(range.start);
        let whole =
            self.mark(range.start).map_or(0..self.text.string.len(), |mark| mark.range.clone());
        let (Some(evaluated), file) =
            (self.text.string.get(whole.clone()), sources.get(stretch.file))
        else {
            return stretch;
        };
        let inner = range.start - whole.start..range.end.min(whole.end).saturating_sub(whole.start);
        let Some((written, word)) =
            file.text.get(stretch.range()).zip(evaluated.get(inner.clone()))
        else {
            return stretch;
        };
        let found = if written.len() == evaluated.len() && written.get(inner.clone()) == Some(word)
        {
            Some(inner.start)
        } else if written.len() <= SEARCHED_BYTES {
            // Quotes and escapes shift the text, but leave its words in order.
            let earlier =
                evaluated.match_indices(word).take_while(|(at, _)| *at < inner.start).count();
            written.match_indices(word).nth(earlier).map(|(at, _)| at)
        } else {
            None
        };
        let start = found.filter(|_| !word.is_empty()).map(|at| stretch.start as usize + at);
        start.map_or(stretch, |start| file.span(start..start + word.len()))
    }

    /// Where a call names a unit: the name if it is written there, and else the verb.
    pub fn name_span(&self, sources: &Sources, call: &Call, name: &Name) -> Span {
        let is_in_call = self.stretch(name.at.start) == self.stretch(call.at.start)
            || self
                .mark(name.at.start)
                .is_some_and(|mark| !mark.is_inserted && name.at.end <= mark.range.end);
        self.span(sources, if is_in_call { &name.at } else { &call.at })
    }

    /// What leads from the template to a call: the argument, if the call is not written in it, and the module calls.
    pub fn trail(&self, tree: &Tree, sources: &Sources, call: &Call) -> Vec<Label> {
        let is_elsewhere = !self.argument.contains(self.span(sources, &call.at));
        let argument = is_elsewhere
            .then(|| Label::new(self.argument, format!("the text of {}", self.address)));
        argument.into_iter().chain(self.module_calls(tree)).collect()
    }

    pub fn module_calls(&self, tree: &Tree) -> Vec<Label> {
        tree.call_labels(self.instance.parent.as_ref().map_or(Tree::ROOT, |module| module.node))
    }
}

/// The stretches of a text that come from a sensitive value, in order.
pub fn secret_stretches(sources: &Sources, value: &Value, text: &Text) -> Vec<Range<usize>> {
    if !value.is_secret {
        return Vec::new();
    }
    // A secret that is put into a text gets no mark. A text that is a secret as a whole keeps its marks.
    let is_concealed = |mark: &Mark| {
        sources.concealed(mark.span.file).iter().any(|secret| secret.contains(mark.span))
    };
    let (mut stretches, mut end) = (Vec::new(), 0);
    for mark in text.marks.iter().filter(|mark| text.has_secret && !is_concealed(mark)) {
        stretches.push(end..mark.range.start);
        end = mark.range.end;
    }
    stretches.push(end..text.string.len());
    stretches.retain(|stretch| !stretch.is_empty());
    stretches
}
