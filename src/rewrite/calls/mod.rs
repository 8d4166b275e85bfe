//! The edits that take sync calls out of a script, in the files where they are written.

mod needed;
mod tidy;

use std::ops::Range;
use std::path::Path;

pub use needed::{Needed, TextId, text_id};
pub use tidy::tidied;

use crate::coder::Template;
use crate::diagnostic::Edit;
use crate::scripts::sync::{Call, Participant, Verb};
use crate::shell::{self, Removal, Script, Target, Word};
use crate::source::{Sources, Span};

/// A call is known by where its verb is written, which is the same in every build and instance.
pub fn call_span(sources: &Sources, by: &Participant, call: &Call) -> Span {
    by.text.span(sources, &call.at)
}

/// The edits that remove from one text all that is not `needed`. `None` if it cannot be edited.
pub fn removal(template: &Template, by: &Participant, needed: &Needed) -> Option<Vec<Edit>> {
    let sources = template.sources();
    let script = by.text.shell.script();

    let mut removal = Removal::default();
    for call in &by.calls.all {
        if !needed.has(call_span(sources, by, call)) {
            if has_other_uses(script, by, call) {
                return None;
            }
            let is_strict = script.commands[call.command].is_strict;
            let target = Target { word: call.at.start, is_strict, is_trapped: call.is_trapped };
            removal.commands.push(target);
        } else if call.verb == Verb::Want {
            removal.words.extend(replaced_words(sources, by, call, needed)?);
        }
    }
    if removal.commands.is_empty() && removal.words.is_empty() {
        return Some(Vec::new());
    }

    let mut edits = Vec::new();
    for cut in shell::cuts(&by.text.shell.source(), &removal)? {
        let span = by.text.exact_span(sources, &cut.range)?;
        let file = sources.get(span.file);
        if !is_editable(&file.real) {
            return None;
        }

        let before = &file.text[..span.start as usize];
        let start =
            if cut.is_line { before.trim_end_matches([' ', '\t']).len() } else { before.len() };
        edits
            .push(Edit { span: file.span(start..span.end as usize), text: cut.replacement.into() });
    }
    Some(edits)
}

/// Whether the command that makes a call may do something else too, as the `"$@"` of a function
/// `retry` does.
fn has_other_uses(script: &Script, by: &Participant, call: &Call) -> bool {
    let command = &script.commands[call.command];
    let is_written_here = |word: &Word| {
        (word.is("sync") || word.is(call.verb.name())) && command.at.contains(&word.origin().start)
    };
    if !command.words.iter().any(is_written_here) {
        return true;
    }

    let runs = script.commands.iter().enumerate().filter(|(_, run)| run.at == command.at);
    let mut indexes = runs.map(|(index, _)| index);
    indexes.any(|index| by.calls.all.binary_search_by_key(&index, |call| call.command).is_err())
}

/// The names that go from a `want` that stays. `None` unless each is a word of its own, and one
/// is left.
fn replaced_words(
    sources: &Sources,
    by: &Participant,
    want: &Call,
    needed: &Needed,
) -> Option<Vec<Range<usize>>> {
    let mut words = Vec::new();
    for name in &want.wanted {
        let span = by.name_span(sources, want, name);
        if !needed.is_replaced(span) {
            continue;
        }
        if name.at == want.unit.at || span == call_span(sources, by, want) {
            return None;
        }
        words.push(name.at.clone());
    }
    if !words.is_empty() && words.len() == want.wanted.len() {
        return None;
    }
    Some(words)
}

/// JSON has escapes of its own, and a file of values is not part of the template.
fn is_editable(file: &Path) -> bool {
    !file.extension().is_some_and(|extension| {
        ["json", "tfvars", "yaml", "yml"].iter().any(|end| extension == *end)
    })
}
