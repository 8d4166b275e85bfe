//! `try` and `can`. Terraform answers either only when the whole value is known.
//!
//! <https://developer.hashicorp.com/terraform/language/functions/try>

use crate::diagnostic::Diagnostic;
use crate::eval::equality::Truth;
use crate::eval::{Evaluator, Failure, Operation, Outcome, Scope, Type, Value};
use crate::syntax::Expr;

impl Evaluator<'_> {
    /// `try(EARLIER..., LAST)`
    pub(super) fn attempt(&self, scope: &Scope, earlier: &[Expr], last: &Expr) -> Outcome {
        for attempt in earlier {
            let Ok(value) = Failure::recover(self.eval(scope, attempt))? else { continue };

            // An unknown that was computed may yet turn out to be a failure, and then a later
            // attempt counts.
            if let Some(unknown) = value.summary().unknown
                && !unknown.is_after_apply
                && !unknown.is_original
                && unknown.unconverted.is_none()
            {
                return Ok(unknown.inconclusive().into());
            }
            return self.succeeded(value, attempt);
        }

        match Failure::recover(self.eval(scope, last))? {
            Ok(value) => self.succeeded(value, last),
            Err(failure) => {
                let fault = failure.diagnostic();
                let message =
                    format!("every attempt of `try` fails; in the last, {}", fault.message);
                Err(Failure::catchable(Diagnostic { message, ..fault }))
            }
        }
    }

    fn succeeded(&self, value: Value, attempt: &Expr) -> Outcome {
        let Some(part) = self.unplanned_part(&value, attempt.span)? else { return Ok(value) };
        Ok(part.opaque().of_type(Type::Any).settling_to(&value).into())
    }

    /// `can(EXPR)`
    pub(super) fn can(&self, scope: &Scope, expr: &Expr) -> Outcome {
        let Ok(value) = Failure::recover(self.eval(scope, expr))? else { return Ok(false.into()) };

        let truth = match (self.unplanned_part(&value, expr.span)?, value.summary().unknown) {
            (Some(part), _) => Truth::undecided(part.opaque(), None),
            (None, Some(unknown)) => Truth::undecided(unknown.inconclusive(), None),
            (None, None) => Truth::Known(true),
        };
        self.reported(Operation::Call("can"), &[&value], Ok(truth.into()), expr.span)
    }
}
