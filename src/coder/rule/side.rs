//! `run` and `after`: lists of strings, none of them empty.

use super::list_fix::ListFixer;
use super::{Reader, Side, Written, reported, unchecked};
use crate::coder::SCRIPT;
use crate::diagnostic::{Code, Diagnostic, words};
use crate::eval::{Cause, Instance, Kind, Type, Unknown, Value};
use crate::limits;
use crate::source::Span;
use crate::syntax::Expr;
use crate::terraform::Mode;

impl Reader<'_> {
    pub(super) fn side(&mut self, name: &str, expr: &Expr) -> Side {
        let known = self.findings.len();
        let value = self.evaluate(expr);
        // A reference that Terraform cannot follow, such as a misspelled one, was still meant as a selector.
        if let Some(failure) =
            self.findings.get(known).filter(|failure| failure.code == Code::InvalidExpression)
        {
            self.findings[known].fix =
                self.fixer().and_then(|fixer| fixer.quote_reference(expr, failure.span));
        }
        let mut side = Side { span: expr.span, selectors: Vec::new(), unknown: None };
        let fault = match &value.kind {
            Kind::Null => Diagnostic::new(Code::MissingArgument, expr.span, format!("`{name}` is null")).help("every rule needs a list in both `run` and `after`"),
            Kind::Sequence(_, items) if items.is_empty() => Diagnostic::new(Code::EmptySelectorList, expr.span, format!("`{name}` is an empty list"))
                .help("the provider needs at least one selector; where there may be none, leave the rule out with `dynamic \"rule\"` or `count`"),
            Kind::Sequence(_, items) => {
                for (index, item) in items.iter().enumerate() {
                    let known = self.findings.len();
                    self.element(name, index, item, expr, &mut side);
                    let steps = 1 + (self.findings.len() - known) * limits::FINDING_STEPS;
                    if let Err(failure) = self.build.evaluator.charge(steps, expr.span) {
                        self.findings.push(failure.diagnostic());
                        return Side { unknown: Some(reported()), ..side };
                    }
                }
                return side;
            }
            Kind::Unknown(unknown) if unknown.attribute().is_none() => {
                unknown.members.iter().filter(|member| member.as_str() != Some("")).for_each(|member| self.element(name, 0, member, expr, &mut side));
                self.unknown(name, &Value { origin: Some(expr.span), ..value.clone() }, unknown, expr, &mut side);
                return side;
            }
            _ => self.not_a_list(name, &value, expr),
        };
        let origin = value.origin.filter(|origin| !expr.span.contains(*origin));
        self.findings.push(
            origin
                .into_iter()
                .fold(fault, |fault, origin| fault.related(origin, "the value comes from here")),
        );
        Side { unknown: Some(reported()), ..side }
    }

    fn element(&mut self, name: &str, index: usize, item: &Value, expr: &Expr, side: &mut Side) {
        let span = item.written_at().unwrap_or(expr.span);
        let empty = |what: &str| {
            let help = "remove it; `compact(...)` drops the empty elements of a computed list";
            Diagnostic::new(
                Code::EmptySelector,
                span,
                format!("`{name}` has {what} at index {index}"),
            )
            .help(help)
        };
        let fault = match (&item.kind, item.convert(&Type::String)) {
            (Kind::Unknown(unknown) | Kind::Partial(_, unknown), _) => {
                return self.unknown(name, item, unknown, expr, side);
            }
            (Kind::Null, _) => empty("null"),
            (_, Ok(value)) if value.as_str() == Some("") => empty("an empty string"),
            (_, Ok(value)) => return side.selectors.push(Written { value, span }),
            (Kind::Instance(instance), _) => {
                let fault = Diagnostic::new(
                    Code::InvalidType,
                    span,
                    "a selector is a string, and this is a reference",
                );
                self.with_selector(fault, Some(instance), expr)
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
            _ => Diagnostic::new(
                Code::InvalidType,
                span,
                format!("a selector is a string, and this is {}", item.type_name()),
            ),
        };
        self.findings.push(fault.labels(side.use_of(span)));
        side.unknown.get_or_insert_with(reported);
    }

    fn unknown(
        &mut self,
        name: &str,
        value: &Value,
        unknown: &std::rc::Rc<Unknown>,
        expr: &Expr,
        side: &mut Side,
    ) {
        let span = value.origin.unwrap_or(expr.span);
        if unknown.is_after_apply {
            self.findings.push(self.unknown_at_plan(name, &unknown.cause, span, side, expr));
            side.unknown.get_or_insert_with(reported);
        } else {
            let what = if expr.span == span {
                format!("`{name}` is not checked")
            } else {
                "this selector is not checked".into()
            };
            self.gaps.extend(unchecked(
                if expr.span.contains(span) { span } else { expr.span },
                &what,
                unknown,
            ));
            side.unknown = Some(unknown.clone());
        }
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
        let fault = Diagnostic::new(
            Code::InvalidType,
            expr.span,
            format!("`{name}` must be a list of strings, but is {found}"),
        );
        if !is_string {
            return self.with_selector(fault, None, expr);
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
        match instance.and_then(|instance| Some((instance, instance.declaration.as_ref()?))) {
            Some((script, declaration)) if declaration.is(Mode::Resource, SCRIPT) => fault.help(format!(
                "a script is selected by its address, as in {}",
                words::quote(&format!("{}{}", declaration.address, script.key))
            )),
            Some((_, call)) if call.mode == Mode::Module => {
                fault.help(format!("a module is selected whole: write {}", words::quote(&call.address)))
            }
            _ => fault.help("a selector is an address in quotes, such as \"coder_script.NAME\" or \"module.NAME\""),
        }
    }
}
