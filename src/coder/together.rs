//! Whether a template has scripts that could need an order.

use super::SCRIPT;
use crate::syntax::ExprKind;
use crate::terraform::{Declaration, Mode, Tree};

/// Whether two scripts may run in one phase. It goes by the declarations and evaluates nothing, so
/// that a template without rules costs no more than reading it.
pub fn has_scripts_together(tree: &Tree) -> bool {
    let phases = [("run_on_start", "startup_script"), ("run_on_stop", "shutdown_script")];

    // Most modules that we cannot see have a start script.
    let opaque = tree.nodes().filter(|(_, node)| node.module().is_none()).count();
    let mut counts = [opaque, 0];

    for (_, module) in tree.modules() {
        for (count, (flag, own_script)) in counts.iter_mut().zip(phases) {
            let agents = module.of_kind(Mode::Resource, "coder_agent");
            *count += agents.filter(|agent| agent.value(own_script).is_some()).count();

            for script in
                module.of_kind(Mode::Resource, SCRIPT).filter(|script| may_set(script, flag))
            {
                *count += if script.value("for_each").is_some() { 2 } else { 1 };
            }
        }
    }
    counts.into_iter().any(|count| count > 1)
}

fn may_set(script: &Declaration, flag: &str) -> bool {
    script.value(flag).is_some_and(|value| !matches!(value.kind, ExprKind::Bool(false)))
}
