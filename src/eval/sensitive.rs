//! A `for_each` that is sensitive as a whole, which Terraform refuses.
//!
//! Terraform marks whatever is computed from a sensitive value, even by a mere test of it. Our own
//! mark says what must not be printed, which is another question, so this goes by the expressions.
//!
//! <https://developer.hashicorp.com/terraform/language/meta-arguments/for_each#limitations-on-values-used-in-for_each>

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Evaluator, Failure, Instance, Outcome, Scope};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};
use crate::terraform::references::{self, Target};

/// Functions whose result may be unmarked although an argument is marked.
const UNMARKING: [&str; 6] = ["nonsensitive", "issensitive", "can", "try", "lookup", "element"];

/// The expressions that were looked at, by module instance.
type Seen = FxHashSet<(usize, Span)>;

impl Evaluator<'_> {
    pub(super) fn refuse_sensitive_keys(&self, module: &Rc<Instance>, expr: &Expr) -> Outcome<()> {
        if self.context.tree.node(module.node).provenance.is_catalogued {
            return Ok(());
        }
        let Some(source) = self.sensitive_source(module, expr, false, &mut Seen::default())? else {
            return Ok(());
        };

        let message = "`for_each` cannot depend on a sensitive value";
        let help = "wrap the test of it in `nonsensitive(...)`, or use `count`";
        let fault = Diagnostic::new(Code::InvalidExpression, expr.span, message);
        Err(Failure::fatal(fault.related(source, "this is sensitive").help(help)))
    }

    /// What surely makes the whole of a value sensitive, and not just an element of it. With
    /// `is_merged`, the value goes into a function whose result takes on the marks of its elements.
    fn sensitive_source(
        &self,
        module: &Rc<Instance>,
        expr: &Expr,
        is_merged: bool,
        seen: &mut Seen,
    ) -> Outcome<Option<Span>> {
        self.charge(1, expr.span)?;
        let mut module = module;
        let merges = match &expr.kind {
            ExprKind::Call(call) if call.name == "concat" => is_merged,
            ExprKind::Call(call) => matches!(call.name.as_str(), "toset" | "compact"),
            _ => is_merged && expr.as_reference().is_some_and(|name| name.steps.len() == 1),
        };

        let operands: Vec<&Expr> = match &expr.kind {
            ExprKind::Call(call) => match (call.name.as_str(), &call.arguments[..]) {
                ("sensitive", _) => return Ok(Some(expr.span)),
                (name, _) if UNMARKING.contains(&name) || name.contains("::") => Vec::new(),
                (_, arguments) => arguments.iter().collect(),
            },
            ExprKind::Tuple(items) if is_merged => items.iter().collect(),
            ExprKind::Not(operand) | ExprKind::Negate(operand) => vec![operand],
            ExprKind::Binary(_, operands) => operands.iter().collect(),
            ExprKind::Conditional(operands) => operands.iter().collect(),
            ExprKind::Template(parts) => parts.iter().filter_map(inserted).collect(),
            ExprKind::For(each) => {
                let collection = &each.head.collection;
                let condition =
                    each.condition.iter().filter(|_| self.has_elements(module, collection));
                condition.chain([collection]).collect()
            }
            _ => {
                let resolve =
                    |reference| references::resolve(self.context.tree, module.node, reference);
                let Some(used) = expr.as_reference().and_then(resolve) else { return Ok(None) };
                match (used.target, &module.parent) {
                    (Target::Variable(variable), _) if variable.flag("sensitive") == Some(true) => {
                        return Ok(Some(variable.block.header));
                    }
                    (Target::Variable(variable), Some(caller)) => {
                        let argument = module.body().and_then(|call| call.value(&variable.name));
                        module = caller;
                        argument.into_iter().collect()
                    }
                    (Target::Local(local), _) => vec![&local.value],
                    _ => Vec::new(),
                }
            }
        };

        for operand in operands {
            if seen.insert((module.id, operand.span))
                && let Some(source) = self
                    .deeper(operand.span, || self.sensitive_source(module, operand, merges, seen))?
            {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    fn has_elements(&self, module: &Rc<Instance>, collection: &Expr) -> bool {
        let value = self.tracked(|| self.eval(&Scope::inside(module), collection)).0;
        value.is_ok_and(|value| value.as_unknown().is_none() && value.summary().parts > 1)
    }
}

fn inserted(part: &Part) -> Option<&Expr> {
    match part {
        Part::Value(expr) => Some(expr),
        _ => None,
    }
}
