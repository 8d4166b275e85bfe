//! The scripts of a rule must all run on one agent or dev container.

use super::resolve::RuleCheck;
use super::{Link, Member};
use crate::coder::{Runtime, unchecked};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::eval::{Kind, Value};
use crate::terraform::Mode;

const ONLY_AT_START: &str = "the import passes, and then every start fails";

pub(super) fn check(check: &mut RuleCheck, link: &Link) {
    // Coder compares runtimes only if neither side is empty.
    let (first_run, first_after) = (&link.run[0], &link.after[0]);
    let mut members: Vec<&Member> = link.run.iter().chain(&link.after).collect();
    members.sort_by_key(|member| member.script.standing());
    let mut reported = rustc_hash::FxHashSet::default();
    for member in &members {
        if let Runtime::Wrong(value) = &member.script.runtime
            && reported.insert(member.script.header)
        {
            check.report(
                unresolved(check, member, value),
                &[member, first_run, first_after],
                link.condition.as_ref(),
            );
        }
    }
    let mut placed =
        members.iter().filter_map(|member| Some((*member, member.script.runtime.address()?)));
    let home = placed.next();
    if let Some(((first, home), (second, away))) =
        home.and_then(|home| Some((home, placed.find(|other| other.1 != home.1)?)))
    {
        let message = format!(
            "{} runs on {home} and {} on {away}, so they cannot be ordered",
            first.name(check.tree),
            second.name(check.tree)
        );
        let finding = Diagnostic::new(Code::CrossRuntime, second.selector, message)
            .about(link.header)
            .label(format!("runs on {away}"))
            .related(first.selector, format!("runs on {home}"))
            .labels(agent_labels(check, second).into_iter().chain(agent_labels(check, first)))
            .related(first_after.selector, "waited for here")
            .help(format!(
                "{ONLY_AT_START}; give each runtime rules of its own, or move the scripts to one"
            ));
        check.report(finding, &[first, second, first_run, first_after], link.condition.as_ref());
    }
    let mut unknowns = members.iter().filter_map(|member| match &member.script.runtime {
        Runtime::Unknown(unknown) if !unknown.cause.is_reported => Some((member, unknown)),
        _ => None,
    });
    // Scripts that all have one unknown agent, as in a module that is checked alone, do share a runtime.
    if let Some((member, unknown)) = unknowns.next()
        && (home.is_some() || unknowns.any(|(_, other)| !other.is_same_as(unknown)))
    {
        let note = unchecked(
            member.selector,
            &format!("the runtime of {} is not checked", member.script.address()),
            unknown,
        );
        check.note(note.map(|note| {
            note.about(member.script.argument_span("agent_id").unwrap_or(member.script.header))
        }));
    }
}

/// The `agent_id` that a user would change: the call's if the script is in a module, and else the script's own.
fn agent_labels(check: &RuleCheck, member: &Member) -> Option<Label> {
    let call = check
        .tree
        .calls_to(member.script.instance.node)
        .into_iter()
        .nth(check.tree.calls_to(check.site.node).len());
    let span = match call {
        Some(call) => call.value("agent_id").map_or(call.block.header, |expr| expr.span),
        None => member.script.argument_span("agent_id")?,
    };
    Some(Label::new(span, format!("the agent of {}", member.script.address())))
}

fn unresolved(check: &RuleCheck, member: &Member, value: &Value) -> Diagnostic {
    let script = &member.script;
    let argument = script.argument_span("agent_id").unwrap_or(script.header);
    let attribute = value.settled().as_unknown().and_then(|unknown| unknown.attribute());
    let owner = attribute.map(|(owner, _)| owner).or(if let Kind::Instance(owner) = &value.kind {
        Some(owner)
    } else {
        None
    });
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
    let found = attribute.map_or_else(
        || value.settled().describe(),
        |(owner, name)| format!("{}.{name}", owner.address),
    );
    let message =
        format!("{} runs on no agent: its `agent_id` is {found}", member.name(check.tree));
    Diagnostic::new(Code::UnresolvedRuntime, value.origin.unwrap_or(argument), message)
        .related(argument, "used here")
        .related(member.selector, "ordered here")
        .help(format!("{ONLY_AT_START}; {help}"))
}
