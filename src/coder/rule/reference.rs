//! The selector that a Terraform reference stands for.

use super::list_fix::unwrapped;
use crate::coder::SCRIPT;
use crate::diagnostic::words;
use crate::syntax::{Expr, ExprKind, StepKind};

/// For `coder_script.a`, `coder_script.a[0].id`, `coder_script.a[*].id`, `module.a` and the like.
pub(super) fn selector_for(expr: &Expr) -> Option<String> {
    let reference = unwrapped(expr).as_reference()?;
    let (name, mut rest) = reference.steps.split_first()?;
    if reference.root == SCRIPT && rest.last().is_some_and(|last| last.attribute() == Some("id")) {
        rest = &rest[..rest.len() - 1];
    }

    let kinds: Vec<_> = rest.iter().map(|step| &step.kind).collect();
    let key = match (reference.root, &kinds[..]) {
        (SCRIPT | "module", [] | [StepKind::Splat | StepKind::LegacySplat]) => String::new(),
        (SCRIPT, [StepKind::LegacyIndex(index)]) => format!("[{index}]"),
        (SCRIPT, [StepKind::Index(Expr { kind: ExprKind::Number(index), .. })]) => {
            format!("[{index}]")
        }
        (SCRIPT, [StepKind::Index(key)]) => format!("[{}]", words::quote(key.as_str()?)),
        _ => return None,
    };
    Some(format!("{}.{}{key}", reference.root, name.attribute()?))
}
