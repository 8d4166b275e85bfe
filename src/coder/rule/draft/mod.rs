//! The draft form, whose rules list references where the data source lists selectors.

mod refuse;
mod rewrite;

use std::rc::Rc;

pub use refuse::refuse_drafts;

use super::reference::selector_for;
use super::{Reader, Side, Written, reported, unchecked};
use crate::coder::SCRIPT;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Instance, Kind, Value};
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind};
use crate::terraform::{Declaration, Mode, nested_kind};

/// Whether a block has the draft's rules, and is not just the data source's rules under the wrong keyword.
pub(super) fn has_draft_rules(declaration: &Declaration) -> bool {
    if declaration.mode == Mode::Data {
        return false;
    }
    let has = |name| rules(declaration).any(|rule| rule.body.value(name).is_some());
    let sides = || {
        rules(declaration)
            .flat_map(|rule| ["run", "after"].map(|name| rule.body.value(name)))
            .flatten()
    };
    let is_reference = |item: &Expr| selector_for(item).is_some();
    let is_current = has("requires")
        || has("phase")
        || sides().flat_map(items).any(|item| item.as_str().is_some());
    has("state") || sides().flat_map(items).any(is_reference) || !is_current
}

/// The blocks that hold the arguments of rules: of a `dynamic` one, its `content`.
fn rules(declaration: &Declaration) -> impl Iterator<Item = &Block> {
    let rules = declaration.block.body.blocks.iter().filter(|block| nested_kind(block) == "rule");
    rules.map(|rule| rule.body.blocks_of("content").next().unwrap_or(rule))
}

/// The elements of a written list, or else the expression itself.
fn items(expr: &Expr) -> &[Expr] {
    if let ExprKind::Tuple(items) = &expr.kind { items } else { std::slice::from_ref(expr) }
}

impl Reader<'_> {
    pub(super) fn draft_side(&mut self, module: &Rc<Instance>, expr: &Expr) -> Side {
        let mut side = Side { span: expr.span, selectors: Vec::new(), unknown: None };
        for item in items(expr) {
            // A plain reference is not evaluated, so that a misspelled one gets the help that a selector would.
            let value = selector_for(item).map_or_else(|| self.evaluate(item), Value::from);
            self.draft_element(module, &value, item.span, &mut side);
        }
        side
    }

    fn draft_element(&mut self, module: &Rc<Instance>, value: &Value, span: Span, side: &mut Side) {
        let script = match &value.kind {
            Kind::Sequence(_, items) => {
                return items.iter().for_each(|item| self.draft_element(module, item, span, side));
            }
            Kind::String(_) => return side.selectors.push(Written { value: value.clone(), span }),
            Kind::Instance(instance) => Some(instance),
            Kind::Unknown(unknown) => unknown.attribute().map(|(owner, _)| owner),
            _ => None,
        };
        let is_local = |script: &&Rc<Instance>| {
            script.is(Mode::Resource, SCRIPT)
                && script.parent.as_ref().is_some_and(|parent| parent.id == module.id)
        };
        let is_id = value
            .as_unknown()
            .is_some_and(|unknown| unknown.attribute().is_some_and(|(_, name)| name == "id"));
        let other = script.filter(|owner| is_id && !owner.is(Mode::Resource, SCRIPT));
        match (
            script
                .filter(is_local)
                .and_then(|script| Some((script.declaration.as_ref()?, &script.key))),
            value.as_unknown(),
        ) {
            (Some((declaration, key)), _) => side
                .selectors
                .push(Written { value: format!("{}{key}", declaration.address).into(), span }),
            (None, Some(unknown)) if other.is_none() => {
                self.gaps.extend(unchecked(span, "this reference is not checked", unknown));
                side.unknown = Some(unknown.clone());
            }
            (None, _) => {
                let found = other.map_or_else(
                    || value.type_name().into(),
                    |other| format!("the id of {}", other.address),
                );
                self.findings.push(Diagnostic::new(
                    Code::InvalidType,
                    span,
                    format!("expected a script's id, found {found}"),
                ));
                side.unknown.get_or_insert_with(reported);
            }
        }
    }
}
