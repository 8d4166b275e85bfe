//! The functions that the catalogue's modules are written with. Terraform has none of them.

use crate::eval::{Cause, Evaluator, Instance, Outcome, Scope, Value, convert};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part, Reference};

/// A longer way through locals and inputs is evaluated, which also finds a cycle.
const MOST_HOPS: usize = 16;

/// `orderlint::unknown(REASON, REMEDY)`
pub(super) fn unknown(reason: &Expr, remedy: &Expr, span: Span) -> Value {
    let (reason, remedy) =
        (reason.as_str().unwrap_or_default().into(), remedy.as_str().map(Into::into));
    Cause { reason, remedy, span: Some(span), ..Cause::default() }.into()
}

impl Evaluator<'_> {
    /// `orderlint::is_null(VALUE)`. Text is not evaluated, or a script's every parameter would be explored.
    pub(super) fn is_null(&self, scope: &Scope, expr: &Expr) -> Outcome {
        if scope.module.is_some_and(|module| self.is_written_as_text(module, expr) == Some(true)) {
            return Ok(false.into());
        }
        Ok(convert::equals(&self.eval(scope, expr)?, &Value::null()).into())
    }

    /// `orderlint::hook(INPUT)`: the text that a module is given to run, as Base64. What it reads
    /// is not noted, for the same reason. A hook with sync calls is read again as an input.
    pub(super) fn hook(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let text = match self.tracked(|| self.eval(scope, expr)).0 {
            Err(failure) if failure.is_limit() => return Err(failure),
            outcome => outcome.unwrap_or_else(|_| Cause::reported().into()),
        };
        self.charge_scan(&text, expr.span)?;

        let encoded: Value = match (text.as_unknown(), text.as_str()) {
            (Some(unknown), _) => unknown.derived().into(),
            (None, known) => super::encoding::base64(known.unwrap_or_default().as_bytes()).into(),
        };
        Ok(encoded.encoding(&text).secret_if(text.is_secret))
    }

    fn is_written_as_text<'a>(
        &'a self,
        mut module: &'a Instance,
        mut expr: &'a Expr,
    ) -> Option<bool> {
        for _ in 0..MOST_HOPS {
            (module, expr) = match (&expr.kind, expr.as_reference()) {
                (ExprKind::Template(parts), _) => {
                    return Some(!matches!(parts[..], [Part::Value(_)]));
                }
                (ExprKind::Call(call), _) => {
                    return Some(matches!(call.name.as_str(), "file" | "templatefile"));
                }
                (_, Some(Reference { root: "local", steps: [name], .. })) => {
                    (module, &self.module_of(module)?.locals.get(name.attribute()?)?.value)
                }
                (_, Some(Reference { root: "var", steps: [name], .. })) => {
                    (&**module.parent.as_ref()?, module.body()?.value(name.attribute()?)?)
                }
                _ => return None,
            };
        }
        None
    }
}
