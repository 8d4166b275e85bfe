//! `grace-period`: stop scripts that may outlast what runs their agent.

use super::{Ordered, host, seconds};
use crate::coder::{Phase, Script};
use crate::diagnostic::{Code, Diagnostic, Found, Label, words};
use crate::eval::{Instance, Scope};
use crate::lints::Survey;
use crate::order::plan::Chain;
use crate::syntax::{Body, Expr, ExprKind};
use crate::terraform::Mode;

/// Docker's, Kubernetes's, and that of a Kubernetes manifest.
const SETTINGS: &[&str] =
    &["destroy_grace_seconds", "termination_grace_period_seconds", "terminationGracePeriodSeconds"];
/// A longer chain is labelled at its first scripts.
const MOST_LABELS: usize = 16;

pub fn check(survey: &Survey) -> Found {
    survey.each_plan(|ordered| overruns(ordered).into())
}

fn overruns(ordered: &Ordered) -> Vec<Diagnostic> {
    let (build, mut findings) = (ordered.build, Vec::new());
    let chains = ordered.plan.longest_chains(Phase::Stop, |script| {
        let script = ordered.plan.scripts[script].resource.as_ref();
        script.and_then(|script| ordered.timeout(script)).unwrap_or(0)
    });
    if chains.values().all(|chain| chain.seconds == 0) {
        return findings;
    }
    for (node, module) in ordered.tree.modules() {
        for resource in
            module.declarations.values().filter(|declaration| declaration.mode == Mode::Resource)
        {
            let Some((name, expr)) = setting(&resource.block.body) else { continue };
            let modules = build.module_instances(node).unwrap_or_default();
            let expansions =
                modules.iter().filter_map(|module| build.evaluator.expand(module, resource).ok());
            for instance in expansions.flat_map(|expansion| expansion.instances.clone()) {
                let value = build.evaluator.evaluate(&Scope::arguments_of(&instance), expr).ok();
                let Some(grace) = value.as_ref().and_then(seconds) else { continue };
                let agents = host::agents_run_by(build, &instance);
                let chain = agents
                    .iter()
                    .filter_map(|agent| chains.get(&**agent))
                    .max_by_key(|chain| chain.seconds);
                if let Some(chain) = chain.filter(|chain| chain.seconds > grace) {
                    findings.push(
                        overrun(ordered, chain, &instance, (name, expr), grace)
                            .labels(ordered.tree.call_labels(node)),
                    );
                }
            }
        }
    }
    findings
}

fn overrun(
    ordered: &Ordered,
    chain: &Chain,
    host: &Instance,
    (name, expr): (&str, &Expr),
    grace: u64,
) -> Diagnostic {
    let links: Vec<&Script> = chain
        .scripts
        .iter()
        .filter_map(|&it| ordered.plan.scripts[it].resource.as_deref())
        .collect();
    let scripts = words::some_of(links.iter().map(|script| script.address().to_string()));
    let has_all =
        links.iter().all(|script| ordered.timeout(script).is_some_and(|timeout| timeout > 0));
    let message = format!(
        "at stop, {scripts} may take {} seconds{}{}, but {} is killed after {grace}",
        chain.seconds,
        if has_all { "" } else { " or more" },
        if chain.scripts.len() > 1 { " in a row" } else { "" },
        host.address,
    );
    let steps = links.iter().take(MOST_LABELS).filter_map(|script| {
        let timeout = ordered.timeout(script).filter(|timeout| *timeout > 0)?;
        Some(Label::new(script.argument_span("timeout")?, format!("up to {timeout} seconds")))
    });
    Diagnostic::new(Code::GracePeriod, expr.span, message)
        .label("the grace period")
        .labels(steps)
        .help(format!("raise `{name}` to at least {}, or lower the timeouts", chain.seconds))
}

/// The grace period, at any depth of a resource.
fn setting(body: &Body) -> Option<(&str, &Expr)> {
    let own = body.attributes.iter().find_map(|attribute| named(&attribute.name, &attribute.value));
    own.or_else(|| body.blocks.iter().find_map(|block| setting(&block.body)))
}

/// In JSON, and in a manifest, what HCL would nest as blocks is a value.
fn named<'a>(name: &'a str, value: &'a Expr) -> Option<(&'a str, &'a Expr)> {
    match &value.kind {
        _ if SETTINGS.contains(&name) => Some((name, value)),
        ExprKind::Object(fields) => {
            fields.iter().find_map(|(key, value)| named(key.as_str()?, value))
        }
        ExprKind::Tuple(items) => items.iter().find_map(|item| named(name, item)),
        _ => None,
    }
}
