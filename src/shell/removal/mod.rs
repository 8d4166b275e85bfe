//! Takes commands out of a script, so that the rest does what it did when they succeeded.
//!
//! What exists only for them goes too: a trap or a function with nothing else in it, a loop that
//! only repeats them, and a test that only guards them. Where the shell needs a command, or would
//! otherwise notice another status, `true` takes their place.

mod lines;
mod statements;
mod walk;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::source::{Byte, Kind, spell};
use super::{Source, after_word};
use walk::Walk;

/// Removing a function can empty the one that calls it. This many such rounds are tried.
const MOST_ROUNDS: usize = 12;

/// What is to be removed. Places are offsets in the source.
#[derive(Default)]
pub struct Removal {
    pub commands: Vec<Target>,
    /// Arguments of commands that stay.
    pub words: Vec<Range<usize>>,
}

pub struct Target {
    /// Where one of the command's words starts.
    pub word: usize,
    /// `set -e` is in force when it runs.
    pub is_strict: bool,
    /// An `EXIT` trap runs it.
    pub is_trapped: bool,
}

pub struct Cut {
    pub range: Range<usize>,
    pub replacement: &'static str,
    /// It is all of a line but for the indentation, which should go too.
    pub is_line: bool,
}

/// `None` if a command is written in a way that we do not edit, such as inside `bash -c`.
pub fn cuts(source: &Source, removal: &Removal) -> Option<Vec<Cut>> {
    let mut all = Vec::new();

    for text in source.texts() {
        let has = |offset: usize| index_of(text, offset).is_some();
        let targets: Vec<&Target> =
            removal.commands.iter().filter(|target| has(target.word)).collect();
        let mut cuts = if targets.is_empty() { Vec::new() } else { command_cuts(text, &targets)? };

        for word in removal.words.iter().filter(|word| has(word.start)) {
            cuts.push(lines::word_cut(text, word)?);
        }
        for cut in cuts {
            all.push(Cut { range: offsets(text, &cut.range)?, ..cut });
        }
    }

    let is_cut = |offset: usize| all.iter().any(|cut| cut.range.contains(&offset));
    let starts = removal.words.iter().map(|word| word.start);
    let is_whole = removal.commands.iter().map(|target| target.word).chain(starts).all(is_cut);
    if is_whole { Some(all) } else { None }
}

/// The cuts, by indexes in `text`.
fn command_cuts(text: &[Byte], targets: &[&Target]) -> Option<Vec<Cut>> {
    // The functions that go with their calls, and those that something else still names.
    let mut removed = FxHashSet::default();
    let mut named = FxHashSet::default();
    let script = spell(text);

    for _ in 0..MOST_ROUNDS {
        let mut walk = Walk::new(text, &script, targets, &removed);
        walk.script()?;
        let emptied: Vec<String> =
            walk.emptied.drain(..).filter(|name| !named.contains(name)).collect();
        let cuts = walk.into_cuts();

        if !emptied.is_empty() {
            removed.extend(emptied);
            continue;
        }

        let result = apply(text, &cuts);
        let strays: Vec<String> =
            removed.iter().filter(|name| names(&result, name)).cloned().collect();
        if strays.is_empty() {
            return statements::parse(&result).map(|_| cuts);
        }
        named.extend(strays);
        removed.clear();
    }
    None
}

/// `cuts` are in order.
fn apply(text: &[Byte], cuts: &[Cut]) -> Vec<Byte> {
    let mut result = Vec::new();
    let mut copied = 0;
    for cut in cuts {
        result.extend(text.get(copied..cut.range.start).unwrap_or_default());
        result.extend(cut.replacement.bytes().map(|value| Byte::plain(value, 0)));
        copied = cut.range.end;
    }
    result.extend(&text[copied..]);
    result
}

fn names(text: &[Byte], function: &str) -> bool {
    let text = spell(text);
    let mut code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.any(|line| after_word(line, function).next().is_some())
}

/// The index of the first byte at an offset of the source.
fn index_of(text: &[Byte], offset: usize) -> Option<usize> {
    let index = text.partition_point(|byte| (byte.at as usize) < offset);
    if text.get(index)?.at as usize == offset { Some(index) } else { None }
}

/// A hole takes no room, so offsets cannot say on which side of a cut's end it is. It is always
/// inside, unless the cut ends a line.
fn offsets(text: &[Byte], range: &Range<usize>) -> Option<Range<usize>> {
    let (first, last) = (text.get(range.start)?, text.get(range.end.checked_sub(1)?)?);
    let precedes_hole = text.get(range.end).is_some_and(|next| !next.is_known());
    if !first.is_known() || last.kind == Kind::Encoded || (precedes_hole && !last.is(b'\n')) {
        return None;
    }
    Some(first.at as usize..last.at as usize + usize::from(last.is_known()))
}

#[cfg(test)]
mod tests;
