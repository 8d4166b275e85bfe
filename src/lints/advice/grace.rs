//! `grace-period`: stop scripts that may outlast what runs their agent.

use std::rc::Rc;
use std::sync::Arc;

use crate::coder::{Phase, SCRIPT, Script};
use crate::diagnostic::{Code, Diagnostic, Found, Label, words};
use crate::eval::{Instance, Kind, Scope, Type, Value};
use crate::lints::Survey;
use crate::order::plan::{Chain, Ordered};
use crate::races::agents_run_by;
use crate::source::Span;
use crate::syntax::{Body, Expr, ExprKind};
use crate::terraform::{Declaration, Mode};

const DOCKER: &str = "destroy_grace_seconds";
const KUBERNETES: &str = "termination_grace_period_seconds";
const MANIFEST: &str = "terminationGracePeriodSeconds";

/// The resource types that have a grace period without being given one, less any `_v1`. Docker's
/// provider kills a container at once.
const DEFAULTS: &[(&str, &str, u64)] = &[
    ("docker_container", DOCKER, 0),
    ("kubernetes_daemon_set", KUBERNETES, 30),
    ("kubernetes_daemonset", KUBERNETES, 30),
    ("kubernetes_deployment", KUBERNETES, 30),
    ("kubernetes_job", KUBERNETES, 30),
    ("kubernetes_pod", KUBERNETES, 30),
    ("kubernetes_replication_controller", KUBERNETES, 30),
    ("kubernetes_stateful_set", KUBERNETES, 30),
];

/// A longer chain is labelled at its first scripts.
const MOST_LABELS: usize = 16;

/// How long a resource lets its agent run once it is told to stop.
struct Grace<'a> {
    seconds: u64,
    setting: &'a str,
    /// The setting's value or, for a default, the resource's header.
    span: Span,
    is_default: bool,
}

pub fn check(survey: &Survey) -> Found {
    let may_count = |script: &Arc<Declaration>| {
        script.value("run_on_stop").is_some() && script.value("timeout").is_some()
    };
    let mut modules = survey.explorer.template.tree().modules();
    if !modules.any(|(_, module)| module.of_kind(Mode::Resource, SCRIPT).any(may_count)) {
        return Found::default();
    }
    survey.each_plan(|ordered| overruns(ordered).into())
}

fn overruns(ordered: &Ordered) -> Vec<Diagnostic> {
    let plan = ordered.plan;
    let chains = plan.longest_chains(Phase::Stop, |script| {
        plan.scripts[script].timeout(ordered.build).unwrap_or(0)
    });
    if chains.values().all(|chain| chain.seconds == 0) {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for (node, module) in ordered.tree.modules() {
        for resource in module.declarations.values().filter(|block| has_grace_period(block)) {
            for host in ordered.build.instances(node, resource) {
                let Some(grace) = grace(ordered, resource, &host) else { continue };

                let agents = agents_run_by(ordered.build, &host);
                let chains = agents.iter().filter_map(|agent| chains.get(&**agent));
                if let Some(longest) = chains.max_by_key(|chain| chain.seconds)
                    && longest.seconds > grace.seconds
                {
                    let note = overrun(ordered, longest, &host, &grace);
                    findings.push(note.labels(ordered.tree.call_labels(node)));

                    // The block's other instances would give the same note.
                    break;
                }
            }
        }
    }
    findings
}

fn has_grace_period(block: &Declaration) -> bool {
    block.mode == Mode::Resource
        && (default_grace(block).is_some() || setting(&block.block.body).is_some())
}

/// `None` if it is unknown or a secret.
fn grace<'a>(ordered: &Ordered, resource: &'a Declaration, host: &Instance) -> Option<Grace<'a>> {
    let Some((setting, expr)) = setting(&resource.block.body) else {
        return default_grace(resource);
    };

    let value = ordered.build.evaluator.evaluate(&Scope::arguments_of(host), expr).ok()?;
    if value.is_null() && !value.is_secret {
        return default_grace(resource);
    }
    Some(Grace { seconds: seconds(&value)?, setting, span: expr.span, is_default: false })
}

fn seconds(value: &Value) -> Option<u64> {
    match value.convert(&Type::Number).ok()?.kind {
        Kind::Number(number) if !value.is_secret => number.to_whole()?.try_into().ok(),
        _ => None,
    }
}

fn default_grace(resource: &Declaration) -> Option<Grace<'static>> {
    let kind = resource.kind.strip_suffix("_v1").unwrap_or(&resource.kind);
    let &(_, setting, seconds) = DEFAULTS.iter().find(|(known, ..)| *known == kind)?;
    Some(Grace { seconds, setting, span: resource.block.header, is_default: true })
}

fn overrun(ordered: &Ordered, chain: &Chain, host: &Instance, grace: &Grace) -> Diagnostic {
    let resource = |&script: &usize| ordered.plan.scripts[script].resource.as_ref();
    let scripts: Vec<&Rc<Script>> = chain.scripts.iter().filter_map(resource).collect();
    let timeout = |script: &Rc<Script>| {
        ordered.inventory().resource(script).timeout(ordered.build).filter(|timeout| *timeout > 0)
    };

    let names = words::some_of(scripts.iter().map(|script| script.address().to_string()));
    let mut message = format!("at stop, {names} may take {} seconds", chain.seconds);
    if scripts.iter().any(|script| timeout(script).is_none()) {
        message += " or more";
    }
    if chain.scripts.len() > 1 {
        message += " in a row";
    }
    message += &match grace.seconds {
        0 if grace.is_default => format!(", but {} is killed at once", host.address),
        seconds => format!(", but {} is killed after {seconds}", host.address),
    };

    let Grace { setting, .. } = grace;
    let note = Diagnostic::new(Code::GracePeriod, grace.span, message);
    let note = if grace.is_default {
        note.label(format!("without `{setting}`, the grace period is {} seconds", grace.seconds))
            .help(format!("set `{setting}` to at least {}", chain.seconds))
    } else {
        note.label("the grace period")
            .help(format!("raise `{setting}` to at least {}, or lower the timeouts", chain.seconds))
    };

    let timeouts = scripts.iter().take(MOST_LABELS).filter_map(|script| {
        let label = format!("up to {} seconds", timeout(script)?);
        Some(Label::new(script.argument_span("timeout")?, label))
    });
    let waits = scripts.windows(2).take(MOST_LABELS).filter_map(|pair| {
        Some(Label::new(selector_between(ordered, pair[1], pair[0])?, "waited for here"))
    });
    note.labels(timeouts).labels(waits)
}

/// The `after` selector by which one script waits for another.
fn selector_between(ordered: &Ordered, run: &Script, after: &Script) -> Option<Span> {
    for link in &ordered.plan.links {
        ordered.plan.charge(link.run.len() + link.after.len()).ok()?;

        if link.run.iter().any(|member| member.script.instance.id == run.instance.id)
            && let Some(member) =
                link.after.iter().find(|member| member.script.instance.id == after.instance.id)
        {
            return Some(member.selector);
        }
    }
    None
}

/// The grace period, at any depth of a resource.
fn setting(body: &Body) -> Option<(&str, &Expr)> {
    let own = body.attributes.iter().find_map(|attribute| named(&attribute.name, &attribute.value));
    own.or_else(|| body.blocks.iter().find_map(|block| setting(&block.body)))
}

/// In JSON, and in a manifest, what HCL would nest as blocks is a value.
fn named<'a>(name: &'a str, value: &'a Expr) -> Option<(&'a str, &'a Expr)> {
    match &value.kind {
        _ if [DOCKER, KUBERNETES, MANIFEST].contains(&name) => Some((name, value)),
        ExprKind::Object(fields) => {
            fields.iter().find_map(|(key, value)| named(key.as_str()?, value))
        }
        ExprKind::Tuple(items) => items.iter().find_map(|item| named(name, item)),
        _ => None,
    }
}
