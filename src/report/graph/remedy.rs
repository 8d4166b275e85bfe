//! The rule that would end a race, as HCL, or why there is none.

use super::address;
use crate::diagnostic::words;
use crate::order::plan::Proposal;
use crate::query::{Answer, Form, Graph, Obstacle, Phase, Requires};
use crate::report::text::clean;
use crate::rewrite::{self, Refusal};
use crate::workspace::Workspace;

/// The rule and what to know of it, as paragraphs.
pub fn describe(workspace: &Workspace, graph: &Graph, answer: &Answer) -> Vec<String> {
    let rule = match &answer.remedy {
        None => return Vec::new(),
        Some(Ok(rule)) => rule,
        Some(Err(obstacle)) => {
            let reason = explain(graph, obstacle, answer.phase);
            return vec![format!("There is no rule to add, because {reason}.")];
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
        rule_text(rule, answer),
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

/// Scripts that race both run today, so the rule that ends their race must skip neither.
pub fn rule_text(rule: &Proposal, answer: &Answer) -> String {
    let requires =
        if answer.evidence.is_empty() { Requires::Success } else { Requires::Completion };
    rewrite::rule_text(rule, requires)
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
