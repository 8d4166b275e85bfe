//! Fixes for the way that `run` or `after` is written: a reference for a selector, or a string for
//! a list.

use super::reference::selector_for;
use crate::coder::SCRIPT;
use crate::diagnostic::{Edit, Fix, Touches, words};
use crate::source::{Sources, Span};
use crate::syntax::{Expr, ExprKind, Part, StepKind};
use crate::terraform::Module;

/// How many expressions and locals we look through on the way from a side to what is written in it.
const MOST_STEPS: usize = 256;
/// How many conditionals and locals we look through to see that a side is a string.
const MOST_DEPTH: usize = 8;

/// Reads the sides of the rules in one module.
pub(super) struct ListFixer<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
}

/// What an expression must give, for its side to be a list of selectors.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    List,
    Element,
}

impl<'a> ListFixer<'a> {
    /// Replaces the reference at `fault` with its selector.
    pub fn quote_reference(&self, side: &'a Expr, fault: Span) -> Option<Fix> {
        let mut pending = vec![(side, Role::List)];

        for _ in 0..MOST_STEPS {
            let (expr, role) = pending.pop()?;

            // The elements of a splat have no place of their own, so their fault is shown at the
            // call around it.
            let is_at_fault =
                expr.span.contains(fault) || (role == Role::List && fault.contains(expr.span));
            if is_at_fault && let Some(quoted) = quoted_selector(expr) {
                let text = if role == Role::List { format!("[{quoted}]") } else { quoted };
                return Some(Fix::replace(expr.span, text));
            }

            pending.extend(self.parts_of(expr, role, fault));
        }
        None
    }

    /// The expressions that give `expr` its value and may lead to `fault`. This never enters a
    /// string, so in JSON no fix puts quotes inside quotes.
    fn parts_of(&self, expr: &'a Expr, role: Role, fault: Span) -> Vec<(&'a Expr, Role)> {
        let as_element = |item| (item, Role::Element);
        let in_same_role = |inner| (inner, role);

        match (&expr.kind, role) {
            (ExprKind::Tuple(items), Role::List) if expr.span.contains(fault) => {
                let at = items.partition_point(|item| item.span.end <= fault.start);
                Vec::from_iter(items.get(at).map(as_element))
            }
            (ExprKind::Tuple(items), Role::List) => {
                items.iter().filter_map(|item| self.local(item)).map(as_element).collect()
            }
            (ExprKind::Call(call), Role::List) if !call.spreads && keeps_elements(&call.name) => {
                call.arguments.iter().map(in_same_role).collect()
            }
            (ExprKind::Conditional(operands), _) => {
                operands[1..].iter().map(in_same_role).collect()
            }
            _ => Vec::from_iter(self.local(expr).map(in_same_role)),
        }
    }

    /// Puts a side in brackets, if it is a string in every build.
    pub fn put_in_list(&self, side: &'a Expr) -> Option<Fix> {
        // A heredoc's marker must end its line.
        let span = side.span;
        if self.sources.text(span).starts_with("<<") || !self.is_a_string(side, MOST_DEPTH) {
            return None;
        }

        let insert = |at: u32, text: &str| Edit {
            span: Span { start: at, end: at, ..span },
            text: text.into(),
        };
        let edits = vec![insert(span.start, "["), insert(span.end, "]")];
        Some(Fix::safe("Put it in a list", edits).touching(Touches::Form))
    }

    fn is_a_string(&self, expr: &'a Expr, depth: usize) -> bool {
        let is_a_string = |inner: &'a Expr| depth > 0 && self.is_a_string(inner, depth - 1);

        match &unwrapped(expr).kind {
            ExprKind::String(text) => !text.is_empty(),
            ExprKind::Template(_) => true,
            ExprKind::Call(call) => call.name == "format",
            ExprKind::Conditional(operands) => operands[1..].iter().all(is_a_string),
            _ => self.type_of(expr) == Some("string") || self.local(expr).is_some_and(is_a_string),
        }
    }

    /// The declared type of the variable that `expr` is, if that is one word.
    fn type_of(&self, expr: &Expr) -> Option<&'a str> {
        let variable = self.module.variables.get(named(expr, "var")?)?;
        Some(variable.block.body.value("type")?.as_reference()?.root)
    }

    fn local(&self, expr: &Expr) -> Option<&'a Expr> {
        Some(&self.module.locals.get(named(expr, "local")?)?.value)
    }
}

fn keeps_elements(function: &str) -> bool {
    matches!(function, "concat" | "compact" | "distinct" | "flatten" | "sort" | "tolist" | "toset")
}

/// `"${x}"` is `x`.
pub(super) fn unwrapped(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Template(parts) if let [Part::Value(only)] = &parts[..] => unwrapped(only),
        _ => expr,
    }
}

/// The `NAME` of an expression that is exactly `ROOT.NAME`.
fn named<'e>(expr: &'e Expr, root: &str) -> Option<&'e str> {
    let reference = unwrapped(expr).as_reference().filter(|reference| reference.root == root)?;
    if let [only] = reference.steps { only.attribute() } else { None }
}

fn quoted_selector(expr: &Expr) -> Option<String> {
    match selector_for(expr) {
        Some(selector) => Some(words::quote(&selector)),
        None => interpolated_selector(expr),
    }
}

/// For `coder_script.a[count.index].id`, and the same with `each.key`.
fn interpolated_selector(expr: &Expr) -> Option<String> {
    let reference = unwrapped(expr).as_reference()?;
    let [name, index, rest @ ..] = reference.steps else { return None };
    let StepKind::Index(index) = &index.kind else { return None };

    let is_whole = rest.len() <= 1 && rest.iter().all(|step| step.attribute() == Some("id"));
    if reference.root != SCRIPT || !is_whole {
        return None;
    }

    let key = match (named(index, "count"), named(index, "each")) {
        (Some("index"), _) => "${count.index}",
        (_, Some("key")) => r#"\"${each.key}\""#,
        _ => return None,
    };
    Some(format!("\"{SCRIPT}.{}[{key}]\"", name.attribute()?))
}
