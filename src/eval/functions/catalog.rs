//! The functions that the catalogue's modules are written with. Terraform has none of them.

use super::Effort;
use crate::eval::equality::equals;
use crate::eval::{Cause, Evaluator, Instance, Outcome, Scope, Type, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part, Reference};

/// A longer way through locals and inputs is evaluated, which also finds a cycle.
const MOST_HOPS: usize = 16;

/// `orderlint::unknown(REASON, REMEDY)`. It stands for a whole result, so it converts no other
/// branch.
pub(super) fn unknown(reason: &Expr, remedy: &Expr, span: Span) -> Value {
    let mut cause = Cause::at(span, reason.as_str().unwrap_or_default());
    cause.remedy = remedy.as_str().map(Into::into);
    cause.is_known_at_plan = true;
    Unknown::from(cause).of_type(Type::Any).into()
}

impl Evaluator<'_> {
    /// `orderlint::is_null(VALUE)`. Text is not evaluated, or a script's every parameter would be
    /// explored.
    pub(super) fn is_null(&self, scope: &Scope, expr: &Expr) -> Outcome {
        if let Some(module) = scope.module
            && self.is_written_as_text(module, expr, MOST_HOPS) == Some(true)
        {
            return Ok(false.into());
        }
        Ok(equals(&self.eval(scope, expr)?, &Value::null()).into())
    }

    /// `orderlint::hook(INPUT)`: the text that a module is given to run, as Base64. What it reads
    /// is not noted, for the same reason. A hook with sync calls is read again as an input.
    pub(super) fn hook(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let text = match self.tracked(|| self.eval(scope, expr)).0 {
            Err(failure) if failure.is_limit() => return Err(failure),
            outcome => outcome.unwrap_or_else(|_| Cause::reported().into()),
        };
        self.pay(Effort::Copy, &[&text, &text], expr.span)?;

        let encoded: Value = match (text.as_unknown(), text.as_str()) {
            (Some(unknown), _) => unknown.opaque().of_type(Type::String).into(),
            (None, known) => super::encoding::base64(known.unwrap_or_default().as_bytes()).into(),
        };
        Ok(encoded.encoding(&text).secret_if(text.is_secret))
    }

    /// Whether the form of an expression, or of the local or input that it names, shows that it is
    /// text.
    fn is_written_as_text(&self, module: &Instance, expr: &Expr, hops: usize) -> Option<bool> {
        let hops = hops.checked_sub(1)?;
        match (&expr.kind, expr.as_reference()) {
            (ExprKind::Template(parts), _) => Some(!matches!(parts[..], [Part::Value(_)])),
            (ExprKind::Call(call), _) => {
                Some(matches!(call.name.as_str(), "file" | "templatefile"))
            }
            (_, Some(Reference { root: "local", steps: [name], .. })) => {
                let local = self.module_of(module)?.locals.get(name.attribute()?)?;
                self.is_written_as_text(module, &local.value, hops)
            }
            (_, Some(Reference { root: "var", steps: [name], .. })) => {
                let argument = module.body()?.value(name.attribute()?)?;
                self.is_written_as_text(module.parent.as_ref()?, argument, hops)
            }
            _ => None,
        }
    }
}
