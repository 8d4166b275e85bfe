//! Which phase a rule orders.

use std::rc::Rc;

use super::Member;
use super::resolve::RuleCheck;
use crate::coder::{Phase, Standing, Stated};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::eval::Condition;

pub(super) struct Decided {
    pub phase: Phase,
    /// Present if something unknown could give the rule the other phase.
    pub condition: Option<Rc<Condition>>,
}

/// `None` if Coder refuses the rule for its phases.
pub(super) fn decide(check: &mut RuleCheck, run: &[Member], after: &[Member]) -> Option<Decided> {
    // The surest script of a phase, among those selected by name or through modules.
    let surest = |is_direct: bool, phase: Phase| {
        let members = run
            .iter()
            .chain(after)
            .filter(|member| member.is_direct == is_direct && member.script.phase() == Some(phase));
        members.min_by_key(|member| member.script.standing())
    };
    let [direct, in_modules] =
        [true, false].map(|is_direct| Phase::BOTH.map(|phase| surest(is_direct, phase)));
    let rule = check.rule;
    if let Stated::Is(phase) = rule.phase {
        let is_refused = direct[1 - phase as usize]
            .is_some_and(|wrong| check.report(mismatch(check, wrong, phase), &[wrong], None));
        return (!is_refused).then_some(Decided { phase, condition: None });
    }
    let is_absent = matches!(rule.phase, Stated::Absent);
    let is_refused = match (direct, in_modules) {
        ([Some(start), Some(stop)], _) => {
            check.report(mixed(check, start, stop), &[start, stop], None)
        }
        ([None, None], [Some(start), Some(stop)]) if is_absent && check.unknown.is_none() => {
            check.report(mixed_modules(check, start, stop), &[start, stop], None)
        }
        _ => false,
    };
    let best = |pair: [Option<&'_ Member>; 2]| {
        pair.into_iter().flatten().min_by_key(|member| member.script.standing()).cloned()
    };
    let decider = best(direct).or(best(in_modules));
    let phase = decider.as_ref().and_then(|member| member.script.phase()).unwrap_or(Phase::Start);
    let dropped = in_modules[1 - phase as usize];
    if is_refused {
        return None;
    }
    if let (Some(decider), Some(dropped), true) =
        (decider.as_ref().filter(|member| member.is_direct), dropped, is_absent)
    {
        check.report(filtered(check, decider, dropped, phase), &[decider, dropped], None);
    }
    let hidden = match (&decider, &rule.phase) {
        (Some(member), _) if member.is_direct && member.script.standing() == Standing::Proven => {
            None
        }
        (Some(member), _) if member.is_direct && dropped.is_some() => {
            return Some(Decided { phase, condition: member.script.instance.condition.clone() });
        }
        (_, Stated::Unknown(unknown)) => Some(unknown),
        _ => check.unknown.as_ref(),
    };
    // A fault that hides something refuses the template anyway, so it casts doubt only if both phases are in play.
    let hidden = hidden.filter(|unknown| !unknown.cause.is_reported || dropped.is_some());
    Some(Decided {
        phase,
        condition: hidden
            .map(|unknown| Rc::new(Condition { unknown: unknown.clone(), span: rule.header })),
    })
}

/// Labels the selector, the calls and the argument that put a script in its phase.
fn evidence(check: &RuleCheck, member: &Member) -> Vec<Label> {
    let phase = member.script.phase().unwrap_or(Phase::Start).name();
    let span =
        member.script.argument_span(&format!("run_on_{phase}")).unwrap_or(member.script.header);
    let mut labels = vec![Label::new(member.selector, selects(member))];
    labels.extend(member.trail(check.tree, check.site.node, span, format!("a {phase} script")));
    labels
}

fn selects(member: &Member) -> String {
    format!("selects a {} script", member.script.phase().unwrap_or(Phase::Start).name())
}

fn finding(check: &RuleCheck, code: Code, message: String, first: &Member) -> Diagnostic {
    // It is the rule that must change, even if its selector is written elsewhere.
    let rule = check.rule;
    let is_in_rule =
        rule.run.span.contains(first.selector) || rule.after.span.contains(first.selector);
    let finding = match is_in_rule {
        true => Diagnostic::new(code, first.selector, message).label(selects(first)),
        false => Diagnostic::new(code, rule.header, message),
    };
    finding.about(rule.header).labels(evidence(check, first))
}

pub(super) fn unorderable(check: &RuleCheck, member: &Member) -> Diagnostic {
    let script = &member.script;
    let (how, mut help) = match script.runs_on[0] {
        Some(true) => {
            ("both at start and at stop", "split it into a start script and a stop script")
        }
        _ => (
            "neither at start nor at stop",
            "set `run_on_start` or `run_on_stop`, or take it out of the rule",
        ),
    };
    if check.tree.node(script.instance.node).provenance.remote_call.is_some() {
        help = "a module is selected whole, so take this one out of the rule";
    }
    Diagnostic::new(
        Code::UnorderableScript,
        member.selector,
        format!("{} cannot be ordered, because it runs {how}", member.name(check.tree)),
    )
    .about(script.header)
    .labels(member.trail(check.tree, check.site.node, script.header, format!("runs {how}")))
    .help(help)
}

fn mismatch(check: &RuleCheck, wrong: &Member, phase: Phase) -> Diagnostic {
    let other = Phase::BOTH[1 - phase as usize].name();
    let message = format!(
        "{} is a {other} script, and this rule orders the {} phase",
        wrong.name(check.tree),
        phase.name()
    );
    finding(check, Code::PhaseMismatch, message, wrong)
        .labels(check.rule.phase_span.map(|span| Label::new(span, "the rule's phase")))
        .help(format!("write `phase = \"{other}\"`, or take the script out of the rule"))
}

fn mixed(check: &RuleCheck, start: &Member, stop: &Member) -> Diagnostic {
    let message = format!(
        "{} runs at stop and {} at start, so one rule cannot order both",
        stop.name(check.tree),
        start.name(check.tree)
    );
    finding(check, Code::MixedPhase, message, stop)
        .labels(evidence(check, start))
        .help("give start scripts and stop scripts rules of their own")
}

fn mixed_modules(check: &RuleCheck, start: &Member, stop: &Member) -> Diagnostic {
    let message = format!(
        "this rule needs a `phase`: {} runs at stop and {} at start",
        stop.name(check.tree),
        start.name(check.tree)
    );
    let others =
        [&check.rule.run, &check.rule.after].into_iter().flat_map(|side| side.selectors.first());
    finding(check, Code::MixedPhaseModule, message, stop)
        .labels(evidence(check, start))
        .labels(others.map(|other| {
            Label::new(
                other.span,
                "this side has no `coder_script` selector to take the phase from",
            )
        }))
        .help("add `phase = \"start\"` or `phase = \"stop\"`")
}

fn filtered(check: &RuleCheck, decider: &Member, dropped: &Member, phase: Phase) -> Diagnostic {
    let message = format!(
        "{} is left out of this rule, which orders only the {} phase",
        dropped.name(check.tree),
        phase.name()
    );
    finding(check, Code::PhaseFiltered, message, dropped)
        .related(decider.selector, format!("this makes it a {} rule", phase.name()))
        .help(format!("if that is what you want, say so with `phase = \"{}\"`", phase.name()))
        .fix(check.site.add_phase(check.build.template.sources(), phase))
}
