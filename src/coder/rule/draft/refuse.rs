//! `draft-syntax`, and what in the rest of its module keeps a block from being rewritten.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::obstacle::{Obstacle, Reason};
use super::rewrite::rewrite;
use crate::coder::rule::site::ORDER;
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, Touches, words};
use crate::source::{Sources, Span};
use crate::syntax::is_name_character;
use crate::terraform::{Declaration, Mode, Module, Tree};

/// A finding for each `coder_script_order` that is not a data source.
pub fn refuse_drafts(tree: &Tree, sources: &Sources) -> Vec<Diagnostic> {
    let mut findings = Vec::new();

    for (node, module) in tree.modules() {
        let strays = module.strays.iter().filter(|stray| stray.kind == ORDER);
        let drafts: Vec<&Declaration> =
            module.of_kind(Mode::Resource, ORDER).chain(strays).map(|block| &**block).collect();
        if drafts.is_empty() {
            continue;
        }

        let surroundings = Surroundings::new(module, sources, &drafts);
        for draft in drafts {
            findings.push(surroundings.refuse(draft).labels(tree.call_labels(node)));
        }
    }
    findings
}

struct Surroundings<'a> {
    module: &'a Module,
    sources: &'a Sources,
    /// The headers of the draft blocks, by address.
    headers: FxHashMap<&'a str, Vec<Span>>,
    /// The first place where each draft block is referred to, by address.
    mentions: FxHashMap<String, Span>,
}

impl<'a> Surroundings<'a> {
    fn new(module: &'a Module, sources: &'a Sources, drafts: &[&'a Declaration]) -> Self {
        let firsts = drafts.iter().map(|draft| (&draft.address, draft.block.header));
        let duplicates = module.duplicates.iter().map(|(address, header)| (address, *header));

        let mut headers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (address, header) in firsts.chain(duplicates) {
            headers.entry(address.as_str()).or_default().push(header);
        }
        Self { module, sources, headers, mentions: mentions(module, sources) }
    }

    fn refuse(&self, draft: &Declaration) -> Diagnostic {
        let name = if is_name(&draft.name) { &draft.name } else { "NAME" };
        let mut help = format!("write `data \"{ORDER}\" \"{}\"`", words::clip(name));
        let mut message = "`coder_script_order` is a data source in every released provider";
        if super::has_draft_rules(draft) {
            message =
                "this is the draft form of `coder_script_order`, which no released provider has";
            help += ", with selectors such as \"coder_script.NAME\", and `requires` in place of `state`";
        }
        let finding = Diagnostic::new(Code::DraftSyntax, draft.block.header, message);

        match self.edits(draft) {
            Ok(edits) => {
                let fix = Fix::safe("Rewrite as the data source", edits).touching(Touches::Form);
                finding.help(help).fix(Some(fix))
            }
            Err(Obstacle { span, reason }) => finding
                .help(format!("{help}; --fix leaves this block alone, because {reason}"))
                .related(span, "this needs a decision"),
        }
    }

    fn edits(&self, draft: &Declaration) -> Result<Vec<Edit>, Obstacle> {
        let block = &draft.block;
        let attributes = block.body.attributes.iter().map(|attribute| attribute.name_span);
        let mut parts = attributes.chain(block.body.blocks.iter().map(|inner| inner.header));
        if let Some(part) = parts.find(|part| !block.span.contains(*part)) {
            return Err(Reason::Overridden.at(part));
        }

        // What the rules themselves lack is the most useful thing to hear of.
        let edits = rewrite(draft, &self.sources.get(block.span.file))?;

        if let Some(other) = self.namesake(draft) {
            return Err(Reason::NameTaken.at(other));
        }
        if let Some(&mention) = self.mentions.get(&draft.address) {
            return Err(Reason::Mentioned.at(mention));
        }
        if !is_name(&draft.name) {
            return Err(Reason::InvalidName.at(block.header));
        }
        if self.module.is_partial {
            return Err(Reason::UnreadFile.at(block.header));
        }
        Ok(edits)
    }

    /// The header of another block that has, or would get, the same address as a data source.
    fn namesake(&self, draft: &Declaration) -> Option<Span> {
        if let Some(data) = self.module.declarations.get(&format!("data.{}", draft.address)) {
            return Some(data.block.header);
        }
        let headers = &self.headers[draft.address.as_str()];
        headers.iter().copied().find(|header| *header != draft.block.header)
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(is_name_character)
}

/// Searches the text, which also finds references in blocks that we do not keep, such as `moved`.
fn mentions(module: &Module, sources: &Sources) -> FxHashMap<String, Span> {
    let prefix = format!("{ORDER}.");
    let mut found = FxHashMap::default();

    for file in module.files.iter().map(|file| sources.get(*file)) {
        let places = |range: Range<usize>| {
            file.text[range.clone()].match_indices(&prefix).map(move |(at, _)| range.start + at)
        };
        let comments = module.comments.iter().filter(|comment| comment.file == file.id);
        let commented: FxHashSet<usize> =
            comments.flat_map(|comment| places(comment.range())).collect();

        for at in places(0..file.text.len()).filter(|at| !commented.contains(at)) {
            let rest = file.text[at + prefix.len()..].trim_start_matches(is_name_character);
            let address = at..file.text.len() - rest.len();
            found.entry(file.text[address.clone()].to_owned()).or_insert(file.span(address));
        }
    }
    found
}
