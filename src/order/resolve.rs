//! One rule, taken through Coder's checks in Coder's order.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::on_evidence;
use super::select::{Selected, Selecting};
use super::{Link, Member, Size, effect, phase, runtime};
use crate::coder::{Build, Rule, Script, Side, Site, unchecked};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::eval::{Condition, Unknown};
use crate::terraform::{Mode, Tree};

/// What one site comes to in one build.
#[derive(Default)]
pub struct Resolved {
    pub links: Vec<Link>,
    pub findings: Vec<Diagnostic>,
    pub effect: Effect,
    pub size: Size,
    /// Some instance of the rule surely exists.
    pub surely_exists: bool,
    /// A fault or an unknown may hide edges that `links` lacks.
    pub is_partial: bool,
}

#[derive(Clone, Default)]
pub enum Effect {
    /// The rule has no instance.
    #[default]
    Absent,
    /// It orders nothing, and this says why.
    Idle(Box<Diagnostic>),
    /// It orders something, or may do so.
    Orders,
}

impl Effect {
    /// Keeps the one that says most for the rule.
    pub fn merge(&mut self, other: &Effect) {
        if matches!((&*self, other), (Self::Absent, _) | (_, Self::Orders)) {
            *self = other.clone();
        }
    }
}

pub fn resolve(build: &Build, site: &Site) -> Resolved {
    let (rules, findings) = build.rules(site);
    let mut resolved = Resolved {
        effect: if findings.is_empty() { Effect::Absent } else { Effect::Orders },
        is_partial: !findings.is_empty(),
        findings,
        ..Resolved::default()
    };
    let tree = build.template.tree();
    for rule in &rules {
        let mut check = RuleCheck { build, tree, site, rule, findings: Vec::new(), unknown: None };
        let (link, effect) = check.run(&mut resolved.size);
        resolved.is_partial |=
            check.unknown.is_some() || (link.is_none() && matches!(effect, Effect::Orders));
        resolved.links.extend(link);
        resolved.effect.merge(&effect);
        resolved.surely_exists |= rule.condition.is_none();
        let is_stopped = check.findings.iter().any(|finding| finding.code == Code::LimitExceeded);
        resolved.findings.append(&mut check.findings);
        if is_stopped {
            break;
        }
    }
    resolved.findings = with_calls(tree, site, resolved.findings);
    resolved
}

/// Only the checks that Terraform and the provider make, which is all that a stop build or a validation gets.
pub fn provider_findings(build: &Build, site: &Site, is_validation: bool) -> Vec<Diagnostic> {
    let (rules, mut findings) = build.rules(site);
    for rule in rules {
        let condition = rule.condition.as_ref().filter(|_| !is_validation);
        findings.extend(
            rule.findings.into_iter().filter_map(|finding| on_evidence(finding, condition, [])),
        );
    }
    findings.retain(|finding| !matches!(finding.code, Code::Unchecked | Code::UnknownAtPlan));
    with_calls(build.template.tree(), site, findings)
}

fn with_calls(tree: &Tree, site: &Site, mut findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if site.node != Tree::ROOT {
        findings = findings
            .into_iter()
            .map(|finding| finding.labels(tree.call_labels(site.node)))
            .collect();
    }
    findings
}

pub(super) struct RuleCheck<'a> {
    pub build: &'a Build<'a>,
    pub tree: &'a Tree,
    pub site: &'a Site,
    pub rule: &'a Rule,
    findings: Vec<Diagnostic>,
    /// Why the rule may select scripts that we do not see.
    pub unknown: Option<Rc<Unknown>>,
}

impl RuleCheck<'_> {
    /// Reports a finding as far as the scripts that it rests on prove it. Returns whether it is an error.
    pub fn report(
        &mut self,
        finding: Diagnostic,
        evidence: &[&Member],
        condition: Option<&Rc<Condition>>,
    ) -> bool {
        let finding = on_evidence(
            finding,
            self.rule.condition.iter().chain(condition),
            evidence.iter().map(|member| &*member.script),
        );
        let is_error = finding.as_ref().is_some_and(|finding| finding.severity == Severity::Error);
        self.findings.extend(finding);
        is_error
    }

    pub fn note(&mut self, note: Option<Diagnostic>) {
        self.findings.extend(note);
    }

    fn run(&mut self, size: &mut Size) -> (Option<Link>, Effect) {
        let rule = self.rule;
        self.absorb(rule.findings.clone());
        if let Some(condition) = &rule.condition {
            self.note(
                unchecked(
                    condition.span,
                    "the rules under this are not fully checked",
                    &condition.unknown,
                )
                .map(|note| note.related(rule.header, "this rule may not exist")),
            );
        }
        let selected = [&rule.run, &rule.after].map(|side| self.select(side));
        let count = |side: &[Selected]| side.iter().map(|one| one.scripts.len()).sum::<usize>();
        if let Err(failure) =
            self.build.evaluator.charge(count(&selected[0]) + count(&selected[1]), rule.header)
        {
            self.findings.push(failure.diagnostic());
            return (None, Effect::Orders);
        }
        let [mut run, mut after] = [&selected[0], &selected[1]].map(|side| self.members(side));
        size.add_selected(rule, selected.iter().flatten());
        let Some(decided) = phase::decide(self, &run, &after) else {
            return (None, Effect::Orders);
        };
        for side in [&mut run, &mut after] {
            side.retain(|member| member.script.phase().is_none_or(|phase| phase == decided.phase));
        }
        if run.is_empty() || after.is_empty() {
            let (side, selected) =
                if run.is_empty() { ("run", &selected[0]) } else { ("after", &selected[1]) };
            // Under an assumption the rule is refused for its phases, and that is the fault to report.
            let is_refused = |finding: &Diagnostic| {
                matches!(
                    finding.code,
                    Code::MixedPhase | Code::MixedPhaseModule | Code::PhaseMismatch
                )
            };
            let is_sure = self.unknown.is_none()
                && decided.condition.is_none()
                && !self.findings.iter().any(is_refused);
            return (
                None,
                if is_sure {
                    Effect::Idle(Box::new(effect::explain(self, side, selected, decided.phase)))
                } else {
                    Effect::Orders
                },
            );
        }
        let link = Link {
            header: rule.header,
            node: self.site.node,
            phase: decided.phase,
            requires: rule.requires,
            requires_span: rule.requires_span,
            run,
            after,
            condition: decided.condition.or_else(|| rule.condition.clone()),
        };
        size.add_pairs(&link);
        if self.waits_for_itself(&link) {
            return (None, Effect::Orders);
        }
        runtime::check(self, &link);
        (Some(link), Effect::Orders)
    }

    /// Takes findings that hold if the rule exists.
    fn absorb(&mut self, findings: Vec<Diagnostic>) {
        for finding in findings {
            match finding.code {
                Code::Unchecked | Code::LimitExceeded => self.findings.push(finding),
                _ => drop(self.report(finding, &[], None)),
            }
        }
    }

    fn hide(&mut self, unknown: Option<&Rc<Unknown>>) {
        let unknown =
            unknown.cloned().unwrap_or_else(|| Rc::new(crate::eval::Cause::reported().into()));
        if self.unknown.as_ref().is_none_or(|known| known.cause.is_reported) {
            self.unknown = Some(unknown);
        }
    }

    fn select(&mut self, side: &Side) -> Vec<Selected> {
        let (mut selected, mut findings, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        if side.unknown.is_some() {
            self.hide(side.unknown.as_ref());
        }
        let mut texts = FxHashSet::default();
        for written in side
            .selectors
            .iter()
            .filter(|written| texts.insert((written.value.as_str(), written.span)))
        {
            if let Err(failure) = self.build.evaluator.charge(5, written.span) {
                findings.push(failure.diagnostic());
                self.hide(None);
                break;
            }
            let one = Selecting {
                build: self.build,
                rule: self.rule,
                side,
                written,
                findings: &mut findings,
            }
            .select();
            match &one {
                Some(one) if one.is_partial => self.hide(one.unknown.as_ref()),
                Some(_) => {}
                None => self.hide(None),
            }
            selected.extend(
                one.filter(|one| seen.insert((one.declaration.block.header, one.key.clone()))),
            );
        }
        self.absorb(findings);
        selected
    }

    /// The scripts of a side that can be ordered, each once, the surest first.
    fn members(&mut self, selected: &[Selected]) -> Vec<Member> {
        let (mut members, mut seen, mut judged) =
            (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for one in selected {
            for script in one.scripts.iter().filter(|script| seen.insert(script.instance.id)) {
                let member = Member {
                    script: script.clone(),
                    selector: one.span,
                    is_direct: one.declaration.mode != Mode::Module,
                };
                let is_usable = !script.is_unorderable()
                    && (script.phase().is_some() || script.opaque.is_some());
                // Instances of one block that are alike have one thing to say.
                if judged.insert((script.header, script.runs_on, script.standing() as u8)) {
                    self.judge(&member);
                }
                match is_usable {
                    true => members.push(member),
                    false => self.hide(script.unknown_phase.as_ref()),
                }
            }
        }
        members.sort_by_key(|member| member.script.standing());
        members
    }

    fn judge(&mut self, member: &Member) {
        let script: &Script = &member.script;
        let address = script.address();
        if script.is_unorderable() {
            self.report(phase::unorderable(self, member), &[member], None);
        }
        if let Some(condition) =
            script.instance.condition.as_ref().filter(|own| {
                !self.rule.condition.as_ref().is_some_and(|rule| Rc::ptr_eq(own, rule))
            })
        {
            let note = unchecked(
                member.selector,
                &format!("whether {address} exists is not checked"),
                &condition.unknown,
            );
            self.note(
                note.map(|note| {
                    note.about(condition.span).related(condition.span, "this is unknown")
                }),
            );
        }
        if let Some(unknown) = &script.unknown_phase {
            self.note(
                unchecked(
                    member.selector,
                    &format!("the phase of {address} is not checked"),
                    unknown,
                )
                .map(|note| note.about(script.header)),
            );
        }
        if let Some((opaque, remedy)) =
            script.opaque.as_ref().and_then(|opaque| Some((opaque, opaque.remedy.as_ref()?)))
        {
            let message = format!("the scripts of {address} are not checked: {}", opaque.reason);
            let trail = member.trail(
                self.tree,
                self.site.node,
                script.header,
                "this module cannot be seen".into(),
            );
            self.note(Some(
                Diagnostic::new(Code::Unchecked, member.selector, message)
                    .about(script.header)
                    .labels(trail)
                    .help(remedy),
            ));
        }
    }

    fn waits_for_itself(&mut self, link: &Link) -> bool {
        let waiting: FxHashMap<usize, &Member> =
            link.run.iter().map(|member| (member.script.instance.id, member)).collect();
        let Some((run, after)) = link
            .after
            .iter()
            .find_map(|after| Some((*waiting.get(&after.script.instance.id)?, after)))
        else {
            return false;
        };
        let finding = Diagnostic::new(
            Code::SelfDependency,
            after.selector,
            format!("{} would wait for itself", after.name(self.tree)),
        )
        .about(link.header)
        .label("it is waited for")
        .related(run.selector, "it waits")
        .help("take it out of `run` or out of `after`");
        self.report(finding, &[after], link.condition.as_ref());
        true
    }
}
