//! The parts of a module that could not be read, and what they may declare or change.

use rustc_hash::FxHashSet;

use super::Module;
use crate::syntax::{Block, Expr, is_name_character};

type Words = FxHashSet<Box<str>>;

/// A part can declare or override only names that stand in its text.
#[derive(Default)]
pub(super) struct BrokenParts {
    words: Words,
    /// Those of `words` that stand in override files.
    overriding_words: Words,
    /// Of some part, not even the text is known.
    has_unseen_part: bool,
    /// The `source` of each broken module call that has a plain one.
    sources: Vec<String>,
}

impl Module {
    /// Whether a part that could not be read may declare something with this name or address.
    pub fn may_declare(&self, name: &str) -> bool {
        let last_word = name.rsplit('.').next().unwrap_or(name);
        self.broken.has_unseen_part || self.broken.words.contains(last_word)
    }

    /// What its broken module calls seem to call. Such a module is no template of its own.
    pub fn unread_sources(&self) -> impl Iterator<Item = &str> {
        self.broken.sources.iter().map(String::as_str)
    }

    pub(in crate::terraform) fn add_unread_text(&mut self, text: &str) {
        self.is_partial = true;
        add_words(&mut self.broken.words, text);
    }

    pub(in crate::terraform) fn add_unseen_part(&mut self) {
        self.is_partial = true;
        self.broken.has_unseen_part = true;
    }

    /// Notes a broken part of a file, with what could be read of its block.
    pub(in crate::terraform) fn add_broken(
        &mut self,
        text: &str,
        remains: Option<Block>,
        overrides: bool,
    ) {
        // In JSON, the labels stand outside the broken part.
        let labels = remains.iter().flat_map(|block| &block.labels);
        for text in labels.map(String::as_str).chain([text]) {
            self.add_unread_text(text);
            if overrides {
                add_words(&mut self.broken.overriding_words, text);
            }
        }

        if let Some(call) = remains.filter(|block| block.kind == "module") {
            let source = call.body.value("source").and_then(Expr::as_str);
            self.broken.sources.extend(source.map(String::from));
        }
    }

    /// What a broken override may change is not known, so it counts as unread too.
    pub(in crate::terraform) fn forget_unread_overrides(&mut self) {
        let words = std::mem::take(&mut self.broken.overriding_words);
        if words.is_empty() {
            return;
        }
        let is_untouched = |name: &str| !words.contains(name);

        let calls = self.calls().filter(|call| !is_untouched(&call.name));
        let sources: Vec<String> =
            calls.filter_map(|call| Some(call.value("source")?.as_str()?.into())).collect();
        self.broken.sources.extend(sources);

        self.variables.retain(|name, _| is_untouched(name));
        self.locals.retain(|name, _| is_untouched(name));
        self.outputs.retain(|name, _| is_untouched(name));
        self.providers.retain(|name, _| is_untouched(name));
        self.provider_versions.retain(|name, _| is_untouched(name));
        self.declarations.retain(|_, declaration| is_untouched(&declaration.name));
        self.duplicates.retain(|(address, _)| self.declarations.contains_key(address));
    }
}

fn add_words(words: &mut Words, text: &str) {
    for word in text.split(|character| !is_name_character(character)) {
        if !words.contains(word) {
            words.insert(word.into());
        }
    }
}
