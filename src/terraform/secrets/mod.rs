//! Finds the text that is, or may be meant as, the value of a sensitive variable or input, so that
//! no output shows it.

mod feeders;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use feeders::Feeders;

use super::module::{CALL_ARGUMENTS, TOP_LEVEL_KINDS, is_sensitive};
use crate::source::{SourceFile, Sources, secrets};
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

        let named_secret = variables(document)
            .filter(|block| block.labels.last().is_some_and(|name| is_named_secret(name)));
        for default in named_secret.filter_map(|block| block.body.value("default")) {
            if default.as_str().is_some() {
                sources.conceal(default.span);
            }
        }

        // A misspelled `module` has no module to say which inputs are sensitive.
        let strays = variables(document).filter(|block| block.body.value("source").is_some());
        for argument in strays.flat_map(|block| &block.body.attributes) {
            if !CALL_ARGUMENTS.contains(&argument.name.as_str()) {
                sources.conceal(argument.value.span);
            }
        }

        for part in &mut document.broken {
            if conceal_broken(sources, file, part, &sensitive) {
                part.error = part.error.clone().discreet();
            }
        }
    }
}

/// Returns whether the part may hold a secret.
fn conceal_broken(
    sources: &Sources,
    file: &SourceFile,
    part: &Broken,
    sensitive: &FxHashSet<String>,
) -> bool {
    let text = &file.text[part.span.range()];
    let is_secret = |name: &String| sensitive.contains(name) || is_named_secret(name);

    let harmless: &[&str] = match &part.remains {
        _ if says_sensitive(file, part) || variable_name(part).is_some_and(is_secret) => {
            &NO_SECRETS
        }
        // Without a header there is no telling whose default this is.
        None if !sensitive.is_empty() && text.contains("default") => &NO_SECRETS,
        // The module of a broken call is not read, so any input may be sensitive.
        Some(block) if block.kind == "module" => CALL_ARGUMENTS,
        None if file.has_extension("json") && text.contains("\"module\"") => &[],
        Some(block) if block.labels.first().is_some_and(|kind| kind == "coder_env") => {
            &["agent_id", "name", "count", "for_each"]
        }
        _ => return false,
    };
    conceal_lines(sources, file, part, harmless);
    true
}

/// A lone `key` is mostly a map's.
pub(super) fn is_named_secret(name: &str) -> bool {
    name != "key" && secrets::is_secret_name(name)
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
/// else: the header, the names of arguments, and the lines that set one of `harmless`.
fn conceal_lines(sources: &Sources, file: &SourceFile, part: &Broken, harmless: &[&str]) {
    let header_end = part.remains.as_ref().map_or(part.span.start, |block| block.header.end);
    let end = part.span.range().end;

    let mut at = header_end as usize;
    for line in file.text[at..end].split_inclusive('\n') {
        let code = line.trim_start();
        let (word, rest) = code.split_at(code.find(|next| !is_name_character(next)).unwrap_or(0));
        let is_harmless = harmless.contains(&word)
            && rest.trim_start().starts_with(['=', '{'])
            && !rest.contains("default");

        // In a variable's block, what looks like another argument may be a part of the default.
        let is_argument = word == "default" || harmless != NO_SECRETS;
        let value = rest.trim_start().strip_prefix('=').filter(|_| is_argument);
        let secret = value.map_or(code, str::trim_start);

        if !is_harmless && !matches!(code.trim_end(), "" | "{" | "}") {
            let start = at + line.len() - secret.len();
            sources
                .conceal(file.span(start..start + secret.trim_end().trim_end_matches(',').len()));
        }
        at += line.len();
    }
}
