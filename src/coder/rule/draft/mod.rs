//! The draft form, whose rules list references where the data source lists selectors.

mod obstacle;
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

/// Whether a block has the draft's rules, and is not just the data source's rules under the wrong
/// keyword.
pub(super) fn has_draft_rules(declaration: &Declaration) -> bool {
    if declaration.mode == Mode::Data {
        return false;
    }

    let has = |name| rules(declaration).any(|rule| rule.body.value(name).is_some());
    let sides =
        rules(declaration).flat_map(|rule| ["run", "after"].map(|side| rule.body.value(side)));
    let listed: Vec<&Expr> = sides.flatten().flat_map(items).collect();

    let looks_like_the_draft =
        has("state") || listed.iter().any(|item| selector_for(item).is_some());
    let looks_current =
        has("requires") || has("phase") || listed.iter().any(|item| item.as_str().is_some());
    looks_like_the_draft || !looks_current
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
            // A plain reference is not evaluated, so that a misspelled one gets the help that a
            // selector would.
            let value = selector_for(item).map_or_else(|| self.evaluate(item), Value::from);
            self.draft_element(module, &value, item.span, &mut side);
        }
        side
    }

    fn draft_element(&mut self, module: &Rc<Instance>, value: &Value, span: Span, side: &mut Side) {
        if let Kind::Sequence(_, items) = &value.kind {
            for item in items.iter() {
                self.draft_element(module, item, span, side);
            }
            return;
        }
        if let Some(value) = as_selector(module, value) {
            side.selectors.push(Written { value, span });
            return;
        }

        let found = match value.as_unknown() {
            None => value.type_name().to_owned(),
            Some(unknown) => match unknown.attribute() {
                Some((owner, "id")) if !owner.is(Mode::Resource, SCRIPT) => {
                    format!("the id of {}", owner.address)
                }
                _ => {
                    self.gaps.extend(unchecked(span, "this reference is not checked", unknown));
                    side.unknown = Some(unknown.clone());
                    return;
                }
            },
        };
        let message = format!("expected a script's id, found {found}");
        self.findings.push(Diagnostic::new(Code::InvalidType, span, message));
        side.unknown.get_or_insert_with(reported);
    }
}

/// A string, or the selector for a script of `module` or for one of its attributes.
fn as_selector(module: &Instance, value: &Value) -> Option<Value> {
    let script = match &value.kind {
        Kind::String(_) => return Some(value.clone()),
        Kind::Instance(instance) => instance,
        Kind::Unknown(unknown) => unknown.attribute()?.0,
        _ => return None,
    };

    if !script.is(Mode::Resource, SCRIPT) || script.parent.as_ref()?.id != module.id {
        return None;
    }
    Some(format!("{}{}", script.declaration.as_ref()?.address, script.key).into())
}
