//! `draft-syntax`, and what in the rest of its module keeps a block from being rewritten.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{Obstacle, rewrite};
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
            module.of_kind(Mode::Resource, ORDER).chain(strays).map(|it| &**it).collect();
        if !drafts.is_empty() {
            let around = Surroundings::new(module, sources, &drafts);
            findings.extend(
                drafts.iter().map(|draft| around.refuse(draft).labels(tree.call_labels(node))),
            );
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
        let mut headers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let duplicates = module.duplicates.iter().map(|(address, header)| (address, *header));
        for (address, header) in
            drafts.iter().map(|draft| (&draft.address, draft.block.header)).chain(duplicates)
        {
            headers.entry(address.as_str()).or_default().push(header);
        }
        Self { module, sources, headers, mentions: mentions(module, sources) }
    }

    fn refuse(&self, draft: &Declaration) -> Diagnostic {
        let (message, how) = match super::has_draft_rules(draft) {
            true => (
                "this is the draft form of `coder_script_order`, which no released provider has",
                ", with selectors such as \"coder_script.NAME\", and `requires` in place of `state`",
            ),
            false => ("`coder_script_order` is a data source in every released provider", ""),
        };
        let name = if is_name(&draft.name) { &draft.name } else { "NAME" };
        let help = format!("write `data \"{ORDER}\" \"{}\"`{how}", words::clip(name));
        let finding = Diagnostic::new(Code::DraftSyntax, draft.block.header, message);
        match self.edits(draft) {
            Ok(edits) => finding
                .help(help)
                .fix(Some(Fix::safe("Rewrite as the data source", edits).touching(Touches::Form))),
            Err(Obstacle { span, reason }) => finding
                .help(format!("{help}; --fix leaves this block alone, because {reason}"))
                .related(span, "this needs a decision"),
        }
    }

    fn edits(&self, draft: &Declaration) -> Result<Vec<Edit>, Obstacle> {
        let (block, file) = (&draft.block, self.sources.get(draft.block.span.file));
        let blocked = |span, reason: &str| Err(Obstacle::new(span, reason));
        let attributes = block.body.attributes.iter().map(|attribute| attribute.name_span);
        let mut parts = attributes.chain(block.body.blocks.iter().map(|inner| inner.header));
        if let Some(part) = parts.find(|part| !block.span.contains(*part)) {
            return blocked(part, "an override file changes it");
        }
        // What the rules themselves lack is the most useful thing to hear of.
        let edits = rewrite(draft, &file)?;
        let namesake = self
            .module
            .declarations
            .get(&format!("data.{}", draft.address))
            .map(|data| data.block.header);
        let twin = self.headers[draft.address.as_str()]
            .iter()
            .copied()
            .find(|header| *header != block.header);
        if let Some(other) = namesake.or(twin) {
            return blocked(other, "another `coder_script_order` has its name");
        }
        if let Some(mention) = self.mentions.get(&draft.address) {
            return blocked(*mention, "something refers to it by its address, which would change");
        }
        if !is_name(&draft.name) {
            return blocked(block.header, "it needs one valid name");
        }
        if self.module.is_partial {
            return blocked(block.header, "a file that cannot be read may refer to it");
        }
        Ok(edits)
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(is_name_character)
}

/// Searches the text, which also finds references in the blocks that we do not keep, such as `moved` and `check`.
fn mentions(module: &Module, sources: &Sources) -> FxHashMap<String, Span> {
    let prefix = format!("{ORDER}.");
    let mut found = FxHashMap::default();
    for file in module.files.iter().map(|file| sources.get(*file)) {
        let places = |range: std::ops::Range<usize>| {
            file.text[range.clone()].match_indices(&prefix).map(move |(at, _)| range.start + at)
        };
        let comments = module.comments.iter().filter(|comment| comment.file == file.id);
        let commented: FxHashSet<usize> =
            comments.flat_map(|comment| places(comment.range())).collect();
        for at in places(0..file.text.len()).filter(|at| !commented.contains(at)) {
            let name = file.text[at + prefix.len()..]
                .split(|next| !is_name_character(next))
                .next()
                .unwrap_or_default();
            let range = at..at + prefix.len() + name.len();
            found.entry(file.text[range.clone()].to_owned()).or_insert(file.span(range));
        }
    }
    found
}
