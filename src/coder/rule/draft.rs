//! The draft form, whose rules list references where the data source lists selectors.

use std::rc::Rc;

use super::reference::selector_for;
use super::{Reader, Side, Written, reported, unchecked};
use crate::coder::SCRIPT;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{Instance, Kind, Value};
use crate::source::{Sources, Span};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::{Declaration, Mode};

pub(super) fn refuse(declaration: &Declaration, _sources: &Sources) -> Diagnostic {
    let message = "this is the draft form of `coder_script_order`, which no released provider has";
    Diagnostic::new(Code::DraftSyntax, declaration.block.header, message).help(format!(
        "write `data \"coder_script_order\" \"{}\"`, with selectors such as \"coder_script.NAME\"",
        declaration.name
    ))
}

impl Reader<'_> {
    pub(super) fn draft_side(&mut self, module: &Rc<Instance>, expr: &Expr) -> Side {
        let mut side = Side { span: expr.span, selectors: Vec::new(), unknown: None };
        let items = if let ExprKind::Tuple(items) = &expr.kind { &items[..] } else { std::slice::from_ref(expr) };
        for item in items {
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
            script.is(Mode::Resource, SCRIPT) && script.parent.as_ref().is_some_and(|parent| parent.id == module.id)
        };
        match (
            script.filter(is_local).and_then(|script| Some((script.declaration.as_ref()?, &script.key))),
            value.as_unknown(),
        ) {
            (Some((declaration, key)), _) => {
                side.selectors.push(Written { value: format!("{}{key}", declaration.address).into(), span })
            }
            (None, Some(unknown)) => {
                self.findings.extend(unchecked(span, "this reference is not checked", unknown));
                side.unknown = Some(unknown.clone());
            }
            (None, None) => {
                self.findings.push(Diagnostic::new(
                    Code::InvalidType,
                    span,
                    format!("expected a script's id, found {}", value.type_name()),
                ));
                side.unknown.get_or_insert_with(reported);
            }
        }
    }
}
