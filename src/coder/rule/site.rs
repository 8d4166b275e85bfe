//! Where rules are written.

use std::sync::Arc;

use super::schema;
use crate::coder::Phase;
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::source::{Sources, Span};
use crate::syntax::Block;
use crate::terraform::{Declaration, NodeId, Tree, nested_kind};

pub(super) const ORDER: &str = "coder_script_order";

/// One `rule` block in one module call, for all its instances; or a `coder_script_order` block itself.
pub struct Site {
    pub node: NodeId,
    pub declaration: Arc<Declaration>,
    /// Its rules are in the draft's form, with references and `state`.
    pub is_draft: bool,
    block: Option<usize>,
}

/// Every site in a template, by file and position.
pub fn sites(tree: &Tree, sources: &Sources) -> Vec<Site> {
    let mut declarations = Vec::new();
    for (node, module) in tree.modules() {
        let orders = module
            .declarations
            .values()
            .chain(&module.strays)
            .filter(|declaration| declaration.kind == ORDER);
        declarations.extend(orders.map(|declaration| (node, declaration)));
    }
    declarations.sort_by_cached_key(|(_, declaration)| sources.order(declaration.block.header));
    let mut sites = Vec::new();
    for (node, declaration) in declarations {
        let blocks = declaration.block.body.blocks.iter().enumerate();
        let rules =
            blocks.filter(|(_, block)| nested_kind(block) == "rule").map(|(index, _)| Some(index));
        let is_draft = super::draft::has_draft_rules(declaration);
        sites.extend([None].into_iter().chain(rules).map(|block| Site {
            node,
            declaration: declaration.clone(),
            is_draft,
            block,
        }));
    }
    sites
}

impl Site {
    /// The `rule` or `dynamic "rule"` block.
    pub fn block(&self) -> Option<&Block> {
        self.declaration.block.body.blocks.get(self.block?)
    }

    pub fn header(&self) -> Span {
        self.block().unwrap_or(&self.declaration.block).header
    }

    /// What is wrong with a `coder_script_order` block in any build.
    pub fn static_findings(&self) -> Vec<Diagnostic> {
        if self.block.is_some() { Vec::new() } else { schema::check_source(self) }
    }

    /// Adds `phase` to the rule, laid out like the argument before it.
    pub fn add_phase(&self, sources: &Sources, phase: Phase) -> Option<Fix> {
        let block = self.block().filter(|_| !self.is_draft)?;
        let block = block.body.blocks_of("content").next().unwrap_or(block);
        let last = block.body.attributes.last().filter(|_| block.body.value("phase").is_none())?;
        let file = sources.get(block.span.file);
        let line_of = |offset| file.line_range(file.position(offset).line);
        let (at, text) = if file.path.extension().is_some_and(|extension| extension == "json") {
            let indent =
                &file.text[line_of(last.name_span.start).start..last.name_span.start as usize];
            let gap = if indent.trim().is_empty() {
                [file.line_end(), indent].concat()
            } else {
                " ".into()
            };
            (last.value.span.end as usize, format!(",{gap}\"phase\": \"{}\"", phase.name()))
        } else {
            let (line, closing) = (line_of(last.name_span.start), line_of(block.span.end - 1));
            let before = &file.text[line.start..last.name_span.start as usize];
            let indent = &before[..before.len() - before.trim_start().len()];
            let is_one_line = last.value.span.end as usize <= line.end;
            let width = file.text[last.name_span.start as usize..line.end]
                .find('=')
                .filter(|_| is_one_line)
                .map_or(0, |equals| equals - 1);
            let is_alone = file.text[closing.clone()].trim_start().starts_with('}');
            is_alone.then(|| {
                (
                    closing.start,
                    format!("{indent}{:width$} = \"{}\"{}", "phase", phase.name(), file.line_end()),
                )
            })?
        };
        Some(Fix::safe(
            format!("Add phase = \"{}\"", phase.name()),
            vec![Edit { span: file.span(at..at), text }],
        ))
    }
}
