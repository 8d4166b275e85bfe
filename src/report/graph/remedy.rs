//! The rule that would end a race, as HCL, or why there is none.

use super::address;
use crate::diagnostic::words;
use crate::order::plan::Proposal;
use crate::query::{Form, Graph, Obstacle, Phase, Remedy};
use crate::report::text::clean;
use crate::rewrite::Refusal;
use crate::workspace::Workspace;

/// The rule and what to know of it, as paragraphs.
pub fn describe(
    workspace: &Workspace,
    graph: &Graph,
    remedy: &Remedy,
    phase: Phase,
) -> Vec<String> {
    let rule = match remedy {
        Ok(rule) => rule,
        Err(obstacle) => {
            return vec![format!(
                "There is no rule to add, because {}.",
                explain(graph, obstacle, phase)
            )];
        }
    };

    let module = &graph.plan.modules[rule.module];
    let folder = module.folder.as_deref().map(|folder| workspace.shown(folder)).unwrap_or_default();
    let home = match &*module.address {
        "" => "the template's root module".into(),
        address => clean(&format!("{folder}, the source of {address}")).into_owned(),
    };

    let mut paragraphs = vec![
        format!("To order them, add this rule to a `data \"coder_script_order\"` block in {home}:"),
        rule_text(rule),
    ];
    if !rule.also_selected.is_empty() {
        let others =
            words::some_of(rule.also_selected.iter().map(|&script| address(graph, script)));
        paragraphs.push(format!("It also orders {others}."));
    }
    if rule.is_per_instance {
        let caveat = "It holds within each instance of the module. No rule can order one instance \
                      after another.";
        paragraphs.push(caveat.into());
    }
    paragraphs
}

pub fn rule_text(rule: &Proposal) -> String {
    let mut arguments = vec![("run", list(&rule.run)), ("after", list(&rule.after))];
    if rule.needs_completion {
        arguments.push(("requires", words::quote("completion")));
    }
    if rule.selects_module {
        arguments.push(("phase", words::quote(rule.phase.name())));
    }
    let width = arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let arguments: String =
        arguments.iter().map(|(name, value)| format!("    {name:width$} = {value}\n")).collect();

    format!("  rule {{\n{arguments}  }}")
}

fn list(selectors: &[String]) -> String {
    let quoted: Vec<String> = selectors.iter().map(|selector| words::quote(selector)).collect();
    format!("[{}]", quoted.join(", "))
}

/// Why no rule can be written, as a clause.
pub fn explain(graph: &Graph, obstacle: &Obstacle, phase: Phase) -> String {
    match *obstacle {
        // A fix would move this script, so a refusal has no words for it.
        Obstacle::Unorderable(script) if graph.plan.scripts[script].form == Form::Agent => {
            format!("{} is the agent's own; move it into a `coder_script`", address(graph, script))
        }
        _ => clean(&Refusal::of(obstacle.clone(), &graph.plan, phase).to_string()).into(),
    }
}
