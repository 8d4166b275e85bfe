//! The rule that would end a race, as HCL, or why there is none.

use super::address;
use crate::diagnostic::words;
use crate::query::{Form, Graph, Obstacle, Phase, Remedy};
use crate::report::text::clean;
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
            return vec![format!("No rule can order them: {}.", explain(graph, obstacle))];
        }
    };

    let mut arguments = vec![("run", list(&rule.run)), ("after", list(&rule.after))];
    if rule.needs_completion {
        arguments.push(("requires", words::quote("completion")));
    }
    if rule.selects_module {
        arguments.push(("phase", words::quote(phase.name())));
    }
    let width = arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let arguments: String =
        arguments.iter().map(|(name, value)| format!("    {name:width$} = {value}\n")).collect();

    let module = &graph.plan.modules[rule.module];
    let folder = module.folder.as_deref().map(|folder| workspace.shown(folder)).unwrap_or_default();
    let home = match &*module.address {
        "" => "the template's root module".into(),
        address => clean(&format!("{folder}, the source of {address}")).into_owned(),
    };

    let mut paragraphs = vec![
        format!("To order them, add this rule to a `data \"coder_script_order\"` block in {home}:"),
        format!("  rule {{\n{arguments}  }}"),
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

fn list(selectors: &[String]) -> String {
    let quoted: Vec<String> = selectors.iter().map(|selector| words::quote(selector)).collect();
    format!("[{}]", quoted.join(", "))
}

fn explain(graph: &Graph, obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Unorderable(script) => {
            let why = match &graph.plan.scripts[*script] {
                script if script.form == Form::Agent => {
                    "is the agent's own; move it into a `coder_script`"
                }
                script if script.runs_on[0] == Some(true) => "runs both at start and at stop",
                _ => "runs neither at start nor at stop",
            };
            format!("it would select {}, which {why}", address(graph, *script))
        }
        Obstacle::Remote(module) => format!(
            "it would have to be written inside {}, whose source is not part of the template",
            clean(&graph.plan.modules[*module].address)
        ),
        Obstacle::OneCall(call) => {
            format!("a selector takes all of {call}, and both are inside it; make two calls of it")
        }
        Obstacle::Runtimes(one, other) => format!(
            "it would select {} and {}, which are on different runtimes",
            address(graph, *one),
            address(graph, *other)
        ),
        Obstacle::Cycle(script) => {
            format!(
                "it would make a cycle, since the other side already waits for {}",
                address(graph, *script)
            )
        }
        Obstacle::NoInstance(module, selector) => clean(&format!(
            "it would also apply in {}, which has no {selector}",
            graph.plan.modules[*module].address
        ))
        .into(),
        Obstacle::OtherPhase(script) => {
            format!("it would select {}, which runs in the other phase", address(graph, *script))
        }
        Obstacle::TooMany => "the rules would come to more dependencies than Coder allows".into(),
        Obstacle::TooMuchWork => {
            "there are too many waits to be sure that it makes no cycle".into()
        }
        Obstacle::Conflict => {
            "it would repeat dependencies of which some require success and others completion"
                .into()
        }
    }
}
