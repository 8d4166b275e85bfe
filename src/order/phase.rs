//! Which phase a rule orders.
//!
//! <https://github.com/coder/coder/tree/main/provisioner/terraform/scriptorder>

use std::rc::Rc;

use super::Member;
use super::link::{Context, Suspicion};
use crate::coder::{Phase, Standing, Stated};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::eval::{Condition, Unknown};

pub(super) struct Decided<'m> {
    pub phase: Phase,
    /// Present if something unknown could give the rule the other phase.
    pub condition: Option<Rc<Condition>>,
    /// Why Coder refuses the rule. If that is not proven, the rest of this holds.
    pub clash: Option<Suspicion<'m>>,
    /// A module's script that an inferred phase leaves out.
    pub filtered: Option<Suspicion<'m>>,
}

/// `unknown` is why the rule may select more scripts than `run` and `after`.
pub(super) fn decide<'m>(
    context: Context,
    run: &'m [Member],
    after: &'m [Member],
    unknown: Option<&Rc<Unknown>>,
) -> Decided<'m> {
    let rule = context.rule;

    // The surest start script and stop script: of those selected by name, and of those in modules.
    let of_each_phase = |is_direct: bool| {
        Phase::BOTH.map(|phase| {
            let members = run.iter().chain(after).filter(|one| one.is_direct == is_direct);
            surest(members.filter(|one| one.script.phase() == Some(phase)))
        })
    };
    let named = of_each_phase(true);
    let in_modules = of_each_phase(false);

    if let Stated::Is(phase) = rule.phase {
        let clash = named[opposite(phase) as usize].map(|wrong| Suspicion {
            fault: mismatch(context, wrong, phase),
            evidence: vec![wrong],
        });
        return Decided { phase, condition: None, clash, filtered: None };
    }

    let is_inferred = matches!(rule.phase, Stated::Absent);
    let clash = match (named, in_modules) {
        ([Some(start), Some(stop)], _) => {
            Some(Suspicion { fault: mixed(context, start, stop), evidence: vec![start, stop] })
        }
        ([None, None], [Some(start), Some(stop)]) if is_inferred && unknown.is_none() => {
            let fault = mixed_modules(context, start, stop);
            Some(Suspicion { fault, evidence: vec![start, stop] })
        }
        _ => None,
    };

    // Scripts that are selected by name give the phase. Modules do so only if there are none.
    let by_name = surest(named.into_iter().flatten());
    let decider = by_name.or(surest(in_modules.into_iter().flatten()));
    let phase = decider.and_then(|member| member.script.phase()).unwrap_or(Phase::Start);
    let dropped = in_modules[opposite(phase) as usize];

    let filtered = match (by_name, dropped) {
        (Some(decider), Some(dropped)) if is_inferred => Some(Suspicion {
            fault: filtered(context, decider, dropped, phase),
            evidence: vec![decider, dropped],
        }),
        _ => None,
    };

    let condition = match by_name {
        Some(decider) if decider.script.standing() == Standing::Proven => None,
        Some(decider) if dropped.is_some() => decider.script.instance.condition.clone(),
        _ => doubt(context, unknown, dropped.is_some()),
    };
    Decided { phase, condition, clash, filtered }
}

fn opposite(phase: Phase) -> Phase {
    match phase {
        Phase::Start => Phase::Stop,
        Phase::Stop => Phase::Start,
    }
}

fn surest<'m>(members: impl Iterator<Item = &'m Member>) -> Option<&'m Member> {
    members.min_by_key(|member| member.script.standing())
}

/// What could give the other phase to a rule that no proven script settles.
fn doubt(
    context: Context,
    unknown: Option<&Rc<Unknown>>,
    has_both_phases: bool,
) -> Option<Rc<Condition>> {
    let unknown = match &context.rule.phase {
        Stated::Unknown(stated) => stated,
        _ => unknown?,
    };

    // A reported fault refuses the template anyway, so it matters only if both phases are in play.
    if unknown.cause.is_reported && !has_both_phases {
        return None;
    }
    Some(Rc::new(Condition {
        unknown: unknown.clone(),
        span: context.rule.header,
        is_known_at_plan: false,
    }))
}

/// Labels the selector, the calls and the argument that put a script in its phase.
fn evidence(context: Context, member: &Member) -> Vec<Label> {
    let phase = member.script.phase().unwrap_or(Phase::Start).name();
    let span =
        member.script.argument_span(&format!("run_on_{phase}")).unwrap_or(member.script.header);
    let mut labels = vec![Label::new(member.selector, selects(member))];
    labels.extend(member.trail(context.tree, context.site.node, span, format!("a {phase} script")));
    labels
}

fn selects(member: &Member) -> String {
    format!("selects a {} script", member.script.phase().unwrap_or(Phase::Start).name())
}

fn finding(context: Context, code: Code, message: String, first: &Member) -> Diagnostic {
    // It is the rule that must change, even if its selector is written elsewhere.
    let rule = context.rule;
    let is_in_rule =
        rule.run.span.contains(first.selector) || rule.after.span.contains(first.selector);

    let finding = if is_in_rule {
        Diagnostic::new(code, first.selector, message).label(selects(first))
    } else {
        Diagnostic::new(code, rule.header, message)
    };
    finding.about(rule.header).labels(evidence(context, first))
}

fn mismatch(context: Context, wrong: &Member, phase: Phase) -> Diagnostic {
    let other = opposite(phase).name();
    let message = format!(
        "{} is a {other} script, and this rule orders the {} phase",
        wrong.name(context.tree),
        phase.name()
    );
    finding(context, Code::PhaseMismatch, message, wrong)
        .labels(context.rule.phase_span.map(|span| Label::new(span, "the rule's phase")))
        .help(format!("write `phase = \"{other}\"`, or take the script out of the rule"))
}

fn mixed(context: Context, start: &Member, stop: &Member) -> Diagnostic {
    let message = format!(
        "{} runs at stop and {} at start, so one rule cannot order both",
        stop.name(context.tree),
        start.name(context.tree)
    );
    finding(context, Code::MixedPhase, message, stop)
        .labels(evidence(context, start))
        .help("give start scripts and stop scripts rules of their own")
}

fn mixed_modules(context: Context, start: &Member, stop: &Member) -> Diagnostic {
    let message = format!(
        "this rule needs a `phase`: {} runs at stop and {} at start",
        stop.name(context.tree),
        start.name(context.tree)
    );

    let no_phase = "this side has no `coder_script` selector to take the phase from";
    let sides = [&context.rule.run, &context.rule.after].into_iter();
    let others = sides.filter_map(|side| side.selectors.first());
    finding(context, Code::MixedPhaseModule, message, stop)
        .labels(evidence(context, start))
        .labels(others.map(|other| Label::new(other.span, no_phase)))
        .help("add `phase = \"start\"` or `phase = \"stop\"`")
}

fn filtered(context: Context, decider: &Member, dropped: &Member, phase: Phase) -> Diagnostic {
    let message = format!(
        "{} is left out of this rule, which orders only the {} phase",
        dropped.name(context.tree),
        phase.name()
    );
    finding(context, Code::PhaseFiltered, message, dropped)
        .related(decider.selector, format!("this makes it a {} rule", phase.name()))
        .help(format!("if that is what you want, say so with `phase = \"{}\"`", phase.name()))
        .fix(context.site.add_phase(context.build.template.sources(), phase))
}
