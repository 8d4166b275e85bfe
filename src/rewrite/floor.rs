//! Raises the lower bound of the Coder provider to the first version that has rules.

use crate::coder::{FIRST_WITH_RULES, provider_constraints};
use crate::diagnostic::{Edit, words};
use crate::source::Sources;
use crate::terraform::{Module, Version};

/// A module without a constraint gets the newest provider already, so it is left without one.
pub(super) fn raise_in(sources: &Sources, module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for expr in provider_constraints(module) {
        if let Some(constraint) = expr.as_str()
            && sources.text(expr.span) == words::quote(constraint)
            && let Some(raised) = raised(constraint)
        {
            edits.push(Edit { span: expr.span, text: words::quote(&raised) });
        }
    }
    edits
}

/// `constraint` must allow some version with rules. `None` if it allows no other.
fn raised(constraint: &str) -> Option<String> {
    let mut bounds = Vec::new();
    let mut has_lower_bound = false;

    for bound in constraint.split(',') {
        let (lead, written) = bound.split_at(bound.find(char::is_alphanumeric)?);
        let operator = lead.trim();
        if matches!(operator, "<" | "<=" | "!=") {
            bounds.push(bound.to_owned());
            continue;
        }
        if Version::parse(written)? >= FIRST_WITH_RULES {
            return None;
        }

        has_lower_bound = true;
        let first = FIRST_WITH_RULES.to_string();
        bounds.push(match operator {
            // With a third number, it would forbid the next minor release.
            "~>" => [lead, first.strip_suffix(".0")?].concat(),
            ">=" => [lead, &first].concat(),
            ">" => lead.replace('>', ">=") + &first,
            _ => return None,
        });
    }

    let bounds = bounds.join(",");
    Some(if has_lower_bound { bounds } else { format!(">= {FIRST_WITH_RULES}, {bounds}") })
}
