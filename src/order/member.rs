//! What can be wrong or unknown about one selected script.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::link::{Context, Suspicion};
use super::{Link, Member};
use crate::coder::unchecked;
use crate::diagnostic::{Code, Diagnostic, Gap, Label};

pub(super) fn unorderable<'m>(context: Context, member: &'m Member) -> Option<Suspicion<'m>> {
    let Context { tree, site, .. } = context;
    let script = &member.script;
    if !script.is_unorderable() {
        return None;
    }

    let condition = script.instance.body().and_then(|body| {
        let mut flags = ["run_on_start", "run_on_stop"].into_iter();
        flags.find_map(|flag| Some((flag, body.value(flag).filter(|expr| !expr.is_written_out())?)))
    });
    let has_cron = script.argument_span("cron").is_some();

    let (how, mut help) = if script.runs_on[0] == Some(true) {
        ("both at start and at stop", "split it into a start script and a stop script".to_owned())
    } else if script.late_flag.is_some() {
        let help = "the import reads a flag that is known only after apply as false, so compute it \
                    from parameters or constants";
        ("neither at start nor at stop when the template is imported", help.into())
    } else if let Some((flag, condition)) = condition {
        let written = context.build.template.sources().text(condition.span);
        let is_plain = !written.contains(['\n', '?']) && !written.starts_with('"');
        let written = if is_plain { written } else { "CONDITION".into() };
        let help = format!(
            "to make the script optional, write `{flag} = true` and `count = {written} ? 1 : 0`"
        );
        ("neither at start nor at stop", help)
    } else if has_cron {
        ("only by its `cron`", "set `run_on_start` too, or take it out of the rule".into())
    } else {
        let help = "set `run_on_start` or `run_on_stop`, or take it out of the rule";
        ("neither at start nor at stop", help.into())
    };

    if tree.node(script.instance.node).provenance.remote_call.is_some() {
        help = "a module is selected whole, so take this one out of the rule".into();
    } else if !member.is_direct
        && has_cron
        && condition.is_none()
        && script.runs_on[0] != Some(true)
    {
        help =
            "a module is selected whole, with its cron scripts; move this one out of the module, \
                or set its `run_on_start` too"
                .into();
    }

    let late_flag = script.late_flag.as_ref();
    let late_flag =
        late_flag.and_then(|flag| Some(Label::new(flag.cause.span?, flag.cause.reason.clone())));
    let message = format!("{} cannot be ordered, because it runs {how}", member.name(tree));
    let fault = Diagnostic::new(Code::UnorderableScript, member.selector, message)
        .about(script.header)
        .labels(member.trail(tree, site.node, script.header, format!("runs {how}")))
        .labels(late_flag)
        .help(help);
    Some(Suspicion { fault, evidence: vec![member] })
}

/// What we do not know of a script: whether it exists, its phase, or what it stands for.
pub(super) fn gaps(context: Context, member: &Member) -> Vec<Gap> {
    let Context { tree, site, rule, .. } = context;
    let script = &member.script;
    let address = script.address();
    let mut gaps = Vec::new();

    // A condition that the rule shares has its own gap.
    if let Some(condition) = &script.instance.condition
        && !rule.condition.as_ref().is_some_and(|shared| Rc::ptr_eq(condition, shared))
    {
        let what = format!("whether {address} exists is not checked");
        if let Some(gap) = unchecked(member.selector, &what, &condition.unknown) {
            gaps.push(gap.about(condition.span).related(condition.span, "this is unknown"));
        }
    }

    if let Some(unknown) = &script.unknown_phase {
        let what = format!("the phase of {address} is not checked");
        gaps.extend(unchecked(member.selector, &what, unknown).map(|gap| gap.about(script.header)));
    }

    // Without a remedy, the module is opaque for a fault that is reported.
    if let Some(opaque) = &script.opaque
        && let Some(remedy) = &opaque.remedy
    {
        let message = format!("the scripts of {address} are not checked: {}", opaque.reason);
        let label = "this module cannot be seen".into();
        let trail = member.trail(tree, site.node, script.header, label);
        let gap = Gap::new(member.selector, message).about(script.header).labels(trail);
        gaps.push(gap.remedy(remedy));
    }

    gaps
}

pub(super) fn on_both_sides<'m>(context: Context, link: &'m Link) -> Option<Suspicion<'m>> {
    let waiting: FxHashMap<usize, &Member> =
        link.run.iter().map(|member| (member.script.instance.id, member)).collect();
    let after = link.after.iter().find(|after| waiting.contains_key(&after.script.instance.id))?;
    let run = waiting[&after.script.instance.id];

    let message = format!("{} would wait for itself", after.name(context.tree));
    let fault = Diagnostic::new(Code::SelfDependency, after.selector, message)
        .about(link.header)
        .label("it is waited for")
        .related(run.selector, "it waits")
        .help("take it out of `run` or out of `after`");
    Some(Suspicion { fault, evidence: vec![after] })
}
