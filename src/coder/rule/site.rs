//! Where rules are written.

use std::sync::Arc;

use super::schema;
use crate::coder::Phase;
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::source::{SourceFile, Sources, Span};
use crate::syntax::{Attribute, Block};
use crate::terraform::{Declaration, NodeId, Tree, nested_kind};

pub(super) const ORDER: &str = "coder_script_order";

/// One `rule` block in one module call, for all its instances; or a `coder_script_order` block
/// itself.
pub struct Site {
    pub node: NodeId,
    pub declaration: Arc<Declaration>,
    /// Its rules are in the draft's form, with references and `state`.
    pub is_draft: bool,
    block: Option<usize>,
}

/// Every site in a template, by file and position.
pub fn sites(tree: &Tree, sources: &Sources) -> Vec<Site> {
    let mut orders = Vec::new();
    for (node, module) in tree.modules() {
        let all = module.declarations.values().chain(&module.strays);
        orders.extend(all.filter(|block| block.kind == ORDER).map(|order| (node, order)));
    }
    orders.sort_by_cached_key(|(_, order)| sources.order(order.block.header));

    let mut sites = Vec::new();
    for (node, order) in orders {
        let is_draft = super::draft::has_draft_rules(order);
        let site = |block| Site { node, declaration: order.clone(), is_draft, block };

        sites.push(site(None));
        for (index, block) in order.block.body.blocks.iter().enumerate() {
            if nested_kind(block) == "rule" {
                sites.push(site(Some(index)));
            }
        }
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
        let block = self.block()?;
        let block = block.body.blocks_of("content").next().unwrap_or(block);
        if self.is_draft || block.body.value("phase").is_some() {
            return None;
        }

        let file = sources.get(block.span.file);
        let last = block.body.attributes.last()?;
        let edit = if file.has_extension("json") {
            json_phase(&file, last, phase)
        } else {
            native_phase(&file, block, last, phase)?
        };
        Some(Fix::safe(format!("Add phase = \"{}\"", phase.name()), vec![edit]))
    }
}

/// Goes after the value of `last`, on a line of its own if `last` has one.
fn json_phase(file: &SourceFile, last: &Attribute, phase: Phase) -> Edit {
    let before = text_before(file, last.name_span);
    let gap = if before.trim().is_empty() { &[file.line_end(), before].concat() } else { " " };

    let at = last.value.span.range().end;
    Edit { span: file.span(at..at), text: format!(",{gap}\"phase\": \"{}\"", phase.name()) }
}

/// Goes before the line that closes the block. `None` if that line holds more.
fn native_phase(file: &SourceFile, block: &Block, last: &Attribute, phase: Phase) -> Option<Edit> {
    let closing = file.line_range(file.position(block.span.end - 1).line);
    if !file.text[closing.clone()].trim_start().starts_with('}') {
        return None;
    }

    let before = text_before(file, last.name_span);
    let indent = &before[..before.len() - before.trim_start().len()];

    // `terraform fmt` aligns the signs of neighbouring arguments that take one line each.
    let written = &file.text[last.name_span.to(last.value.span).range()];
    let width = match written.find('=') {
        Some(sign) if !written.contains('\n') => sign - 1,
        _ => 0,
    };

    let text = format!("{indent}{:width$} = \"{}\"{}", "phase", phase.name(), file.line_end());
    Some(Edit { span: file.span(closing.start..closing.start), text })
}

/// What stands before a span on its line.
fn text_before(file: &SourceFile, span: Span) -> &str {
    &file.text[file.line_range(file.position(span.start).line).start..span.range().start]
}
