//! `run` and `after`: lists of strings, none of them empty.

use std::rc::Rc;

use super::list_fix::ListFixer;
use super::{Reader, Side, Written, reported, unchecked};
use crate::coder::SCRIPT;
use crate::diagnostic::{Code, Diagnostic, Label, words};
use crate::eval::{Cause, Instance, Kind, Type, Unknown, Value};
use crate::limits;
use crate::source::Span;
use crate::syntax::Expr;
use crate::terraform::Mode;

const EMPTY_LIST_HELP: &str = "the provider needs at least one selector; where there may be none, \
                               leave the rule out with `dynamic \"rule\"` or `count`";
const JSON_HELP: &str = "this is a list written as JSON; give a variable `type = list(string)`, \
                         or read a parameter with `jsondecode(...)`";
const ADDRESS_HELP: &str =
    "a selector is an address in quotes, such as \"coder_script.NAME\" or \"module.NAME\"";

impl Reader<'_> {
    pub(super) fn side(&mut self, name: &str, expr: &Expr) -> Side {
        let value = self.evaluate_side(expr);
        let mut side = Side { span: expr.span, selectors: Vec::new(), unknown: None };

        let fault = match &value.kind {
            Kind::Null => {
                Diagnostic::new(Code::MissingArgument, expr.span, format!("`{name}` is null"))
                    .help("every rule needs a list in both `run` and `after`")
            }
            Kind::Sequence(_, items) if items.is_empty() => {
                let message = format!("`{name}` is an empty list");
                Diagnostic::new(Code::EmptySelectorList, expr.span, message).help(EMPTY_LIST_HELP)
            }
            Kind::Sequence(_, items) => {
                self.elements(name, items, expr, &mut side);
                return side;
            }
            // An attribute that a resource computes is a string, and so no list.
            Kind::Unknown(unknown) if unknown.attribute().is_none() => {
                for member in unknown.members.iter().filter(|member| member.as_str() != Some("")) {
                    self.element(name, 0, member, expr, &mut side);
                }
                self.unknown(name, expr.span, unknown, expr, &mut side);
                return side;
            }
            _ => self.not_a_list(name, &value, expr),
        };

        let origin = value.origin.filter(|origin| !expr.span.contains(*origin));
        let label = origin.map(|origin| Label::new(origin, "the value comes from here"));
        self.findings.push(fault.labels(label));
        Side { unknown: Some(reported()), ..side }
    }

    /// A reference that Terraform cannot follow, such as a misspelled one, was still meant as a
    /// selector, so its failure gets the fix that quotes it.
    fn evaluate_side(&mut self, expr: &Expr) -> Value {
        let known = self.findings.len();
        let value = self.evaluate(expr);

        if let Some(failure) = self.findings.get(known)
            && failure.code == Code::InvalidExpression
        {
            let fix = self.fixer().and_then(|fixer| fixer.quote_reference(expr, failure.span));
            self.findings[known].fix = fix;
        }
        value
    }

    fn elements(&mut self, name: &str, items: &[Value], expr: &Expr, side: &mut Side) {
        for (index, item) in items.iter().enumerate() {
            let known = self.findings.len();
            self.element(name, index, item, expr, side);

            let steps = 1 + (self.findings.len() - known) * limits::FINDING_STEPS;
            if let Err(failure) = self.build.evaluator.charge(steps, expr.span) {
                self.findings.push(failure.diagnostic());
                side.unknown = Some(reported());
                return;
            }
        }
    }

    fn element(&mut self, name: &str, index: usize, item: &Value, expr: &Expr, side: &mut Side) {
        let span = item.written_at().unwrap_or(expr.span);
        let empty = |what: &str| {
            let message = format!("`{name}` has {what} at index {index}");
            Diagnostic::new(Code::EmptySelector, span, message)
                .help("remove it; `compact(...)` drops the empty elements of a computed list")
        };
        let no_string = |what: &str| {
            let message = format!("a selector is a string, and this is {what}");
            Diagnostic::new(Code::InvalidType, span, message)
        };

        let fault = match (&item.kind, item.convert(&Type::String)) {
            (Kind::Unknown(unknown) | Kind::Partial(_, unknown), _) => {
                return self.unknown(name, item.origin.unwrap_or(expr.span), unknown, expr, side);
            }
            (Kind::Null, _) => empty("null"),
            (_, Ok(value)) if value.as_str() == Some("") => empty("an empty string"),
            (_, Ok(value)) => return side.selectors.push(Written { value, span }),
            (Kind::Instance(instance), _) => {
                self.with_selector(no_string("a reference"), Some(instance), expr)
            }
            (Kind::Sequence(_, items), _) => {
                let message = format!("`{name}` has a list inside its list");
                let fault = Diagnostic::new(Code::InvalidType, span, message);
                // A reference to a block with `count` is a list too.
                match items.first().map(|first| &first.kind) {
                    Some(Kind::Instance(first)) => self.with_selector(fault, Some(first), expr),
                    _ => fault.help("use `concat(...)` or `flatten(...)`"),
                }
            }
            _ => no_string(item.type_name()),
        };

        self.findings.push(fault.labels(side.use_of(span)));
        side.unknown.get_or_insert_with(reported);
    }

    /// For the side `list`, or an element of it, whose unknown value is written at `span`.
    fn unknown(
        &mut self,
        name: &str,
        span: Span,
        unknown: &Rc<Unknown>,
        list: &Expr,
        side: &mut Side,
    ) {
        if unknown.is_after_apply {
            self.findings.push(self.unknown_at_plan(name, &unknown.cause, span, side, list));
            side.unknown.get_or_insert_with(reported);
            return;
        }

        let what = if list.span == span {
            format!("`{name}` is not checked")
        } else {
            "this selector is not checked".into()
        };
        let shown = if list.span.contains(span) { span } else { list.span };
        self.gaps.extend(unchecked(shown, &what, unknown));
        side.unknown = Some(unknown.clone());
    }

    /// `span` is where the value is written, and `list` is the whole side.
    fn unknown_at_plan(
        &self,
        name: &str,
        cause: &Cause,
        span: Span,
        side: &Side,
        list: &Expr,
    ) -> Diagnostic {
        let message =
            format!("`{name}` must be known when the template is imported, but {}", cause.reason);
        let owner = cause.attribute.as_ref().map(|(owner, _)| &**owner);
        let tree = self.build.template.tree();
        let call_to =
            |owner: &Instance| tree.callers(owner.node).find(|(above, _)| *above == self.site.node);

        // A module's output is sound. It is the rule that must change.
        if let Some((_, call)) = owner.and_then(call_to) {
            return Diagnostic::new(Code::UnknownAtPlan, list.span, message)
                .related(span, "the value comes from here")
                .help(format!("a module is selected whole, by its address: \"{}\"", call.address));
        }

        let fault = Diagnostic::new(Code::UnknownAtPlan, span, message);
        let fault = match cause.remedy.clone().zip(cause.span) {
            Some((remedy, awaited)) => fault.related(awaited, "it waits for this").help(remedy),
            None => self.with_selector(fault, owner, list),
        };
        fault.labels(side.use_of(span))
    }

    fn fixer(&self) -> Option<ListFixer<'_>> {
        let template = self.build.template;
        Some(ListFixer {
            module: template.tree().node(self.site.node).module()?,
            sources: template.sources(),
        })
    }

    fn not_a_list(&self, name: &str, value: &Value, expr: &Expr) -> Diagnostic {
        let is_string = matches!(value.kind, Kind::String(_) | Kind::Partial(..));
        let found =
            if matches!(value.kind, Kind::Unknown(_)) { "a string" } else { value.type_name() };
        let message = format!("`{name}` must be a list of strings, but is {found}");
        let fault = Diagnostic::new(Code::InvalidType, expr.span, message);
        if !is_string {
            return self.with_selector(fault, None, expr);
        }
        if value.as_str().is_some_and(|text| serde_json::from_str::<Vec<String>>(text).is_ok()) {
            return fault.help(JSON_HELP);
        }

        let fix = self.fixer().and_then(|fixer| fixer.put_in_list(expr));
        fault.help(format!("put it in brackets: `{name} = [...]`")).fix(fix)
    }

    /// Adds what to write in place of a reference to `instance`. `list` is the whole side.
    fn with_selector(
        &self,
        fault: Diagnostic,
        instance: Option<&Instance>,
        list: &Expr,
    ) -> Diagnostic {
        if let Some(fix) = self.fixer().and_then(|fixer| fixer.quote_reference(list, fault.span)) {
            return fault.help(format!("write {}", fix.edits[0].text)).fix(Some(fix));
        }

        let help = match instance.zip(instance.and_then(|instance| instance.declaration.as_ref())) {
            Some((script, declaration)) if declaration.is(Mode::Resource, SCRIPT) => {
                let address = words::quote(&format!("{}{}", declaration.address, script.key));
                format!("a script is selected by its address, as in {address}")
            }
            Some((_, call)) if call.mode == Mode::Module => {
                format!("a module is selected whole: write {}", words::quote(&call.address))
            }
            _ => ADDRESS_HELP.into(),
        };
        fault.help(help)
    }
}
