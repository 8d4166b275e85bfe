//! The values that Terraform computes before it has any module: a call's `source` and `version`.

use std::cell::Cell;
use std::rc::Rc;

use super::{Context, Evaluator, Instance, Outcome, Provider, Scope, Unknown};
use crate::limits;
use crate::source::{Reader, Span};
use crate::syntax::Expr;
use crate::terraform::{NodeId, RootValues, Tree, Variable};

pub struct Constant {
    pub text: String,
    /// Another value of one of the template's variables may give another text.
    pub reads_root_variable: bool,
}

/// The text of an expression in the module `node`, if it is a constant: made of literals, functions,
/// locals and `const` variables. The tree need not hold more than that module and its callers.
pub fn constant(
    tree: &Tree,
    reader: &Reader,
    values: &RootValues,
    node: NodeId,
    expr: &Expr,
) -> Option<Constant> {
    let context = Context::new(tree, reader);
    let provider = Rc::new(Constants { values, is_read: Cell::new(false) });
    let evaluator = Evaluator::new(&context, Some(provider.clone()));

    // Each of a template's many calls may ask, so each gets only a part of a build's budget.
    evaluator.charge(limits::STEPS - limits::CONSTANT_STEPS, expr.span).ok()?;

    let module = Instance::of_call(&evaluator.root, tree, node);
    let value = evaluator.evaluate(&Scope::inside(&module), expr).ok()?;
    if value.is_secret {
        return None;
    }
    Some(Constant { text: value.to_text()?, reads_root_variable: provider.is_read.get() })
}

/// A world in which no resource is known.
struct Constants<'a> {
    values: &'a RootValues,
    is_read: Cell<bool>,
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

        self.is_read.set(true);
        evaluator.root_value(variable, given)?.map_or_else(not_constant, Ok)
    }
}
