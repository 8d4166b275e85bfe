//! Finds the text that is, or may be meant as, the value of a sensitive variable, so that no
//! excerpt or message shows it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Tree;
use super::module::{TOP_LEVEL_KINDS, is_sensitive};
use crate::source::{SourceFile, Sources};
use crate::syntax::{Block, Broken, Document, is_name_character};

/// What a variable's block may hold besides its value. Anything else may be a misspelled `default`.
const NO_SECRETS: [&str; 8] = [
    "type",
    "description",
    "sensitive",
    "nullable",
    "ephemeral",
    "const",
    "deprecated",
    "validation",
];

/// Conceals the defaults in a module's files. One file may make a variable sensitive and another
/// give its default, and a default that is overridden is still a secret.
pub(super) fn conceal_defaults(sources: &Sources, files: &mut [(Arc<SourceFile>, Document)]) {
    let mut sensitive: FxHashSet<String> = FxHashSet::default();
    for (file, document) in &*files {
        for block in variables(document).filter(|block| is_sensitive(block)) {
            conceal_block(sources, block);
            sensitive.extend(block.labels.last().cloned());
        }
        for part in document.broken.iter().filter(|part| says_sensitive(file, part)) {
            sensitive.extend(variable_name(part).cloned());
        }
    }

    for (file, document) in files {
        let is_named = |name: Option<&String>| name.is_some_and(|name| sensitive.contains(name));
        for block in variables(document).filter(|block| is_named(block.labels.last())) {
            conceal_block(sources, block);
        }

        for part in &mut document.broken {
            // Without a header there is no telling whose default this is.
            let is_anyones = part.remains.is_none()
                && !sensitive.is_empty()
                && file.text[part.span.range()].contains("default");
            if is_anyones || says_sensitive(file, part) || is_named(variable_name(part)) {
                conceal_lines(sources, file, part);
                part.error = part.error.clone().discreet();
            }
        }
    }
}

/// Conceals what module calls write out for the sensitive variables of their modules.
pub(super) fn conceal_inputs(sources: &Sources, tree: &Tree) {
    for (id, module) in tree.modules() {
        let Some((_, call)) = &tree.node(id).caller else { continue };
        for variable in module.variables.values().filter(|variable| variable.is_sensitive()) {
            if let Some(value) = call.value(&variable.name)
                && value.is_written_out()
            {
                sources.conceal(value.span);
            }
        }
    }
}

fn variables(document: &Document) -> impl Iterator<Item = &Block> {
    document.body.blocks.iter().filter(|block| may_be_variable(block))
}

/// A kind that Terraform does not have may be a misspelled `variable`.
fn may_be_variable(block: &Block) -> bool {
    block.kind == "variable" || !TOP_LEVEL_KINDS.contains(&block.kind.as_str())
}

fn variable_name(part: &Broken) -> Option<&String> {
    part.remains.as_ref().filter(|block| may_be_variable(block))?.labels.last()
}

/// Whether a broken part looks as if it held a sensitive variable.
fn says_sensitive(file: &SourceFile, part: &Broken) -> bool {
    let text = &file.text[part.span.range()];
    text.contains("sensitive") && (variable_name(part).is_some() || text.contains("default"))
}

fn conceal_block(sources: &Sources, block: &Block) {
    for argument in &block.body.attributes {
        if !NO_SECRETS.contains(&argument.name.as_str()) {
            sources.conceal(argument.value.span);
        }
    }
    for inner in block.body.blocks.iter().filter(|inner| inner.kind != "validation") {
        sources.conceal(inner.span);
    }
}

/// Nothing tells where a miswritten value ends, so all is concealed that is not plainly something
/// else: the header, and lines such as `type = string`.
fn conceal_lines(sources: &Sources, file: &SourceFile, part: &Broken) {
    let header_end = part.remains.as_ref().map_or(part.span.start, |block| block.header.end);
    let end = part.span.range().end;

    let mut at = header_end as usize;
    let mut secret_start = None;
    for line in file.text[at..end].split_inclusive('\n') {
        let code = line.trim_start();
        let (word, rest) = code.split_at(code.find(|it| !is_name_character(it)).unwrap_or(0));
        let is_open = matches!(code.trim_end(), "" | "{" | "}")
            || (NO_SECRETS.contains(&word)
                && rest.trim_start().starts_with(['=', '{'])
                && !rest.contains("default"));

        if !is_open {
            let shown = if word == "default" { rest } else { code };
            secret_start.get_or_insert(at + line.len() - shown.len());
        } else if let Some(start) = secret_start.take() {
            sources.conceal(file.span(start..at));
        }
        at += line.len();
    }

    if let Some(start) = secret_start {
        sources.conceal(file.span(start..end));
    }
}
