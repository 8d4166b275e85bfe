//! The scripts of a rule must all run on one agent or dev container.

use rustc_hash::FxHashSet;

use super::link::{Context, Suspicion};
use super::{Link, Member};
use crate::coder::{Runtime, unchecked};
use crate::diagnostic::{Code, Diagnostic, Gap, Label};
use crate::eval::{Kind, Value};
use crate::terraform::Mode;

const ONLY_AT_START: &str = "the import passes, and then every start fails";

pub(super) fn faults<'m>(context: Context, link: &'m Link) -> Vec<Suspicion<'m>> {
    // Coder compares runtimes only if neither side is empty, so a script of each is evidence too.
    let (first_run, first_after) = (&link.run[0], &link.after[0]);
    let members = surest_first(link);
    let mut suspicions = Vec::new();

    let mut reported = FxHashSet::default();
    for &member in &members {
        if let Runtime::Wrong(value) = &member.script.runtime
            && reported.insert(member.script.header)
        {
            let fault = unresolved(context, member, value);
            suspicions.push(Suspicion { fault, evidence: vec![member, first_run, first_after] });
        }
    }

    let mut placed = members.iter().filter_map(|&one| Some((one, one.script.runtime.address()?)));
    if let Some((first, home)) = placed.next()
        && let Some((second, away)) = placed.find(|(_, runtime)| *runtime != home)
    {
        let message = format!(
            "{} runs on {home} and {} on {away}, so they cannot be ordered",
            first.name(context.tree),
            second.name(context.tree)
        );
        let fault = Diagnostic::new(Code::CrossRuntime, second.selector, message)
            .about(link.header)
            .label(format!("runs on {away}"))
            .related(first.selector, format!("runs on {home}"))
            .labels(agent_label(context, second))
            .labels(agent_label(context, first))
            .related(first_after.selector, "waited for here")
            .help(format!(
                "{ONLY_AT_START}; give each runtime rules of its own, or move the scripts to one"
            ));
        suspicions.push(Suspicion { fault, evidence: vec![first, second, first_run, first_after] });
    }

    suspicions
}

/// For a script whose runtime is unknown, and may differ from another's.
pub(super) fn gap(link: &Link) -> Option<Gap> {
    let members = surest_first(link);
    let mut unknowns = members.iter().filter_map(|member| match &member.script.runtime {
        Runtime::Unknown(unknown) if !unknown.cause.is_reported => Some((member, unknown)),
        _ => None,
    });
    let (member, unknown) = unknowns.next()?;

    // Scripts that all have one unknown agent, as in a lone module, do share a runtime.
    let has_known = members.iter().any(|member| member.script.runtime.address().is_some());
    if !has_known && unknowns.all(|(_, other)| other.is_same_as(unknown)) {
        return None;
    }

    let script = &member.script;
    let what = format!("the runtime of {} is not checked", script.address());
    let gap = unchecked(member.selector, &what, unknown)?;
    Some(gap.about(script.argument_span("agent_id").unwrap_or(script.header)))
}

fn surest_first(link: &Link) -> Vec<&Member> {
    let mut members: Vec<&Member> = link.run.iter().chain(&link.after).collect();
    members.sort_by_key(|member| member.script.standing());
    members
}

/// The `agent_id` that a user would change: the call's if the script is in a module, and else the
/// script's own.
fn agent_label(context: Context, member: &Member) -> Option<Label> {
    let tree = context.tree;
    let depth_of_rule = tree.calls_to(context.site.node).len();
    let call = tree.calls_to(member.script.instance.node).into_iter().nth(depth_of_rule);

    let span = match call {
        Some(call) => call.value("agent_id").map_or(call.block.header, |expr| expr.span),
        None => member.script.argument_span("agent_id")?,
    };
    Some(Label::new(span, format!("the agent of {}", member.script.address())))
}

fn unresolved(context: Context, member: &Member, value: &Value) -> Diagnostic {
    let script = &member.script;
    let argument = script.argument_span("agent_id").unwrap_or(script.header);
    let attribute = value.settled().as_unknown().and_then(|unknown| unknown.attribute());
    let owner = match (attribute, &value.kind) {
        (Some((owner, _)), _) => Some(owner),
        (None, Kind::Instance(owner)) => Some(owner),
        (None, _) => None,
    };

    let help = match owner.and_then(|owner| Some((owner.declaration.as_ref()?, &owner.key))) {
        Some((block, key)) if block.is(Mode::Resource, "coder_devcontainer") => {
            format!("write `{}{key}.subagent_id`", block.address)
        }
        Some((block, key)) if block.is(Mode::Resource, "coder_agent") => {
            format!("write `{}{key}.id`", block.address)
        }
        _ => {
            "use the `id` of a `coder_agent` or the `subagent_id` of a `coder_devcontainer`".into()
        }
    };

    let found = match attribute {
        Some((owner, name)) => format!("{}.{name}", owner.address),
        None => value.settled().describe(),
    };
    let message =
        format!("{} runs on no agent: its `agent_id` is {found}", member.name(context.tree));
    Diagnostic::new(Code::UnresolvedRuntime, value.origin.unwrap_or(argument), message)
        .related(argument, "used here")
        .related(member.selector, "ordered here")
        .help(format!("{ONLY_AT_START}; {help}"))
}
