//! Fixes for the way that `run` or `after` is written: a reference for a selector, or a string for a list.

use super::reference::selector_for;
use crate::coder::SCRIPT;
use crate::diagnostic::{Edit, Fix, Touches, words};
use crate::source::{Sources, Span};
use crate::syntax::{Expr, ExprKind, Part, StepKind};
use crate::terraform::Module;

/// How many expressions and locals we look through on the way from a side to what is written in it.
const MOST_STEPS: usize = 256;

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
            // The elements of a splat have no place of their own, so their fault is shown at the call around it.
            let is_at_fault =
                expr.span.contains(fault) || (role == Role::List && fault.contains(expr.span));
            if let Some(quoted) = quoted_selector(expr).filter(|_| is_at_fault) {
                return Some(Fix::replace(
                    expr.span,
                    if role == Role::List { format!("[{quoted}]") } else { quoted },
                ));
            }
            // This never enters a string, so in JSON it never puts quotes inside quotes.
            match &expr.kind {
                ExprKind::Tuple(items) if role == Role::List && expr.span.contains(fault) => {
                    let item =
                        items.get(items.partition_point(|item| item.span.end <= fault.start));
                    pending.extend(item.map(|item| (item, Role::Element)));
                }
                ExprKind::Tuple(items) if role == Role::List => {
                    pending.extend(
                        items.iter().filter_map(|item| Some((self.local(item)?, Role::Element))),
                    );
                }
                ExprKind::Conditional(operands) => {
                    pending.extend(operands[1..].iter().map(|branch| (branch, role)))
                }
                ExprKind::Call(call)
                    if role == Role::List && !call.spreads && keeps_elements(&call.name) =>
                {
                    pending.extend(call.arguments.iter().map(|argument| (argument, role)));
                }
                _ => pending.extend(self.local(expr).map(|value| (value, role))),
            }
        }
        None
    }

    /// Puts a side in brackets, if it is a string in every build.
    pub fn put_in_list(&self, side: &'a Expr) -> Option<Fix> {
        let span = side.span;
        let insert = |at: u32, text: &str| Edit {
            span: Span { start: at, end: at, ..span },
            text: text.into(),
        };
        // A heredoc's marker must end its line.
        let is_heredoc = self.sources.text(span).starts_with("<<");
        let edits = vec![insert(span.start, "["), insert(span.end, "]")];
        (self.is_a_string(side, 8) && !is_heredoc)
            .then(|| Fix::safe("Put it in a list", edits).touching(Touches::Form))
    }

    fn is_a_string(&self, expr: &'a Expr, depth: usize) -> bool {
        let is_a_string = |inner: &'a Expr| depth > 0 && self.is_a_string(inner, depth - 1);
        match &unwrapped(expr).kind {
            ExprKind::String(text) => !text.is_empty(),
            ExprKind::Template(_) => true,
            ExprKind::Call(call) => call.name == "format",
            ExprKind::Conditional(operands) => operands[1..].iter().all(is_a_string),
            _ => {
                let variable = named(expr, "var").and_then(|name| self.module.variables.get(name));
                let kind =
                    variable.and_then(|variable| variable.block.body.value("type")?.as_reference());
                kind.is_some_and(|kind| kind.root == "string")
                    || self.local(expr).is_some_and(is_a_string)
            }
        }
    }

    fn local(&self, expr: &Expr) -> Option<&'a Expr> {
        Some(&self.module.locals.get(named(expr, "local")?)?.value)
    }
}

fn keeps_elements(function: &str) -> bool {
    matches!(function, "concat" | "compact" | "distinct" | "flatten" | "sort" | "tolist" | "toset")
}

/// `"${x}"` is `x`.
fn unwrapped(expr: &Expr) -> &Expr {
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
    selector_for(expr).map(|selector| words::quote(&selector)).or_else(|| {
        let reference =
            unwrapped(expr).as_reference().filter(|reference| reference.root == SCRIPT)?;
        let [name, index, rest @ ..] = reference.steps else { return None };
        let StepKind::Index(index) = &index.kind else { return None };
        let key = match (named(index, "count"), named(index, "each")) {
            (Some("index"), _) => "${count.index}",
            (_, Some("key")) => r#"\"${each.key}\""#,
            _ => return None,
        };
        let is_whole = rest.len() <= 1 && rest.iter().all(|step| step.attribute() == Some("id"));
        name.attribute().filter(|_| is_whole).map(|name| format!("\"{SCRIPT}.{name}[{key}]\""))
    })
}
