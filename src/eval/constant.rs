//! The values that Terraform computes before it has any module: a call's `source` and `version`.

use std::rc::Rc;

use super::{Context, Evaluator, Instance, Outcome, Provider, Scope, Unknown};
use crate::limits;
use crate::source::{Reader, Span};
use crate::syntax::Expr;
use crate::terraform::{Constant, NodeId, RootValues, Tree, Variable};

/// The value of an expression in the module `node`, if it is a constant: made of literals,
/// functions, locals and `const` variables. The tree need not hold more than that module and its
/// callers.
pub fn constant(
    tree: &Tree,
    reader: &Reader,
    values: &RootValues,
    node: NodeId,
    expr: &Expr,
) -> Constant {
    let context = Context::new(tree, reader);
    let evaluator = Evaluator::new(&context, Some(Rc::new(Constants { values })));
    let module = Instance::of_call(&evaluator.root, tree, node);

    // Each of a template's many calls may ask, so each gets only a part of a build's budget.
    let withheld = evaluator.charge(limits::STEPS - limits::CONSTANT_STEPS, expr.span);
    match withheld.and_then(|()| evaluator.evaluate(&Scope::inside(&module), expr)) {
        Ok(value) if value.is_null() => Constant::Null,
        Ok(value) if !value.is_secret => value.to_text().map_or(Constant::Unknown, Constant::Text),
        _ => Constant::Unknown,
    }
}

/// A world in which no resource is known.
struct Constants<'a> {
    values: &'a RootValues,
}

fn not_constant() -> Outcome {
    Ok(Unknown::because("it is not a constant").into())
}

impl Provider for Constants<'_> {
    fn attribute(&self, _: &Evaluator, _: &Rc<Instance>, _: &str, _: Span) -> Option<Outcome> {
        Some(not_constant())
    }

    fn root_variable(&self, evaluator: &Evaluator, variable: &Variable) -> Outcome {
        let given = self.values.given.get(&variable.name);
        if variable.flag("const") != Some(true) || (given.is_none() && self.values.is_partial) {
            return not_constant();
        }

        evaluator.root_value(variable, given)?.map_or_else(not_constant, Ok)
    }
}
