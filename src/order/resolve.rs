//! One rule, taken through Coder's checks in Coder's order.
//!
//! Each step is a function of its own file that only returns what it sees. This file alone decides
//! what is reported, and whether the next step is taken.
//!
//! <https://github.com/coder/coder/tree/main/provisioner/terraform/scriptorder>

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::link::{Context, Suspicion, on_evidence};
use super::phase::Decided;
use super::select::{Selected, Selecting};
use super::{Link, Member, Size, effect, member, phase, runtime};
use crate::coder::{Build, Side, Site, unchecked};
use crate::diagnostic::{Code, Diagnostic, Found, Severity};
use crate::eval::{Cause, Condition, Unknown};
use crate::source::Span;
use crate::terraform::{Mode, NodeId};

/// What it costs to look up one selector, in evaluation steps.
const SELECTOR_STEPS: usize = 5;

/// What one site comes to in one build.
#[derive(Default)]
pub struct Resolved {
    pub links: Vec<Rc<Link>>,
    pub found: Found,
    pub effect: Effect,
    pub size: Size,
    /// The modules that its selectors name, even those without a script.
    pub modules: Vec<NodeId>,
    /// Some instance of the rule surely exists.
    pub surely_exists: bool,
    /// A fault or an unknown may hide edges that `links` lacks.
    pub is_partial: bool,
    /// The subjects of the gaps that leave open only how many instances there are, where the rule
    /// by itself holds for any number.
    pub open_counts: Vec<Span>,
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

/// What one instance of a rule comes to.
enum Outcome {
    Linked(Link),
    /// A side is empty, and this says why.
    Idle(Box<Diagnostic>),
    /// A fault or an unknown keeps us from saying what it orders.
    Hidden,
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
    let (rules, faults) = build.rules(site);
    let mut resolved = Resolved {
        effect: if faults.is_empty() { Effect::Absent } else { Effect::Orders },
        is_partial: !faults.is_empty(),
        found: faults.into(),
        ..Resolved::default()
    };

    let tree = build.template.tree();
    let mut is_suspect = false;
    for rule in &rules {
        let context = Context { build, tree, site, rule };
        let mut resolver = Resolver {
            context,
            found: Found::default(),
            unknown: None,
            open_counts: Vec::new(),
            is_suspect: false,
        };

        match resolver.resolve(&mut resolved.size, &mut resolved.modules) {
            Outcome::Linked(link) => {
                resolved.links.push(Rc::new(link));
                resolved.effect = Effect::Orders;
            }
            Outcome::Idle(why) => resolved.effect.merge(&Effect::Idle(why)),
            Outcome::Hidden => {
                resolved.is_partial = true;
                resolved.effect = Effect::Orders;
            }
        }
        resolved.is_partial |= resolver.unknown.is_some();
        is_suspect |= resolver.is_suspect;
        resolved.open_counts.extend(resolver.open_counts);
        resolved.surely_exists |= rule.condition.is_none();

        let is_stopped =
            resolver.found.faults.iter().any(|fault| fault.code == Code::LimitExceeded);
        resolved.found.append(resolver.found);
        if is_stopped {
            break;
        }
    }

    if is_suspect || resolved.is_partial {
        resolved.open_counts.clear();
    }
    resolved.found = resolved.found.labels(&tree.call_labels(site.node));
    resolved
}

/// Only the checks that Terraform and the provider make, which is all that a stop build or a
/// validation gets.
pub fn provider_findings(build: &Build, site: &Site, is_validation: bool) -> Found {
    let (rules, faults) = build.rules(site);
    let mut found = Found::from(faults);

    for rule in rules {
        // Terraform validates a block whether or not it has an instance.
        let condition = if is_validation { None } else { rule.condition.as_ref() };
        for fault in rule.found.faults {
            found.faults.extend(on_evidence(fault, build.template.tree(), condition, []));
        }
        found.gaps.extend(rule.found.gaps);
    }

    // Coder resolves nothing here, so a value that is known only after apply does no harm.
    found.faults.retain(|fault| fault.code != Code::UnknownAtPlan);
    found.labels(&build.template.tree().call_labels(site.node))
}

/// Resolves one instance of a rule.
struct Resolver<'a> {
    context: Context<'a>,
    found: Found,
    /// Why the rule may select scripts that we do not see.
    unknown: Option<Rc<Unknown>>,
    open_counts: Vec<Span>,
    /// It has a fault for some numbers of instances, whether or not that could be reported.
    is_suspect: bool,
}

impl Resolver<'_> {
    /// Coder's steps, in Coder's order. What the rule selects is added to `size` and `modules`.
    fn resolve(&mut self, size: &mut Size, modules: &mut Vec<NodeId>) -> Outcome {
        let context = self.context;
        let rule = context.rule;

        self.take_provider_findings();

        // From selectors to scripts that can be ordered.
        let selected_run = self.select(&rule.run);
        let selected_after = self.select(&rule.after);
        let selected = selected_run.iter().chain(&selected_after);
        let count = selected.clone().map(|one| one.scripts.len()).sum();
        if let Err(failure) = context.build.evaluator.charge(count, rule.header) {
            self.found.faults.push(failure.diagnostic());
            return Outcome::Hidden;
        }
        let calls = selected.clone().filter(|one| one.declaration.mode == Mode::Module);
        let caller = context.tree.node(context.site.node);
        modules.extend(calls.filter_map(|call| caller.child(&call.declaration.name)));
        size.add_selected(rule, selected);
        let mut run = self.members(&selected_run);
        let mut after = self.members(&selected_after);

        // The rule's phase. Module selectors keep only the scripts of that phase.
        let Decided { phase, condition, clash, filtered } =
            phase::decide(context, &run, &after, self.unknown.as_ref());
        let clash = clash.and_then(|clash| self.report(clash, None));
        if clash == Some(Severity::Error) {
            return Outcome::Hidden;
        }
        if let Some(filtered) = filtered {
            self.report(filtered, None);
        }
        run.retain(|member| member.script.phase().is_none_or(|own| own == phase));
        after.retain(|member| member.script.phase().is_none_or(|own| own == phase));

        // Coder drops a rule with an empty side, without further checks.
        let is_in_doubt = self.unknown.is_some() || condition.is_some() || clash.is_some();
        if is_in_doubt && (run.is_empty() || after.is_empty()) {
            return Outcome::Hidden;
        }
        if run.is_empty() {
            return Outcome::Idle(effect::explain(context, "run", &selected_run, phase).into());
        }
        if after.is_empty() {
            return Outcome::Idle(effect::explain(context, "after", &selected_after, phase).into());
        }

        let link = Link {
            header: rule.header,
            node: context.site.node,
            phase,
            requires: rule.requires,
            requires_span: rule.requires_span,
            run,
            after,
            condition: condition.or_else(|| rule.condition.clone()),
        };
        size.add_pairs(&link);

        // The checks of the edges. Those that need several rules come later, in `conflict` and
        // `cycle`.
        if let Some(suspicion) = member::on_both_sides(context, &link) {
            self.report(suspicion, link.condition.as_ref());
            return Outcome::Hidden;
        }
        for suspicion in runtime::faults(context, &link) {
            self.report(suspicion, link.condition.as_ref());
        }
        self.found.gaps.extend(runtime::gap(&link));

        Outcome::Linked(link)
    }

    /// What reading the rule has found, and the gap of a rule that may not exist.
    fn take_provider_findings(&mut self) {
        let rule = self.context.rule;
        self.absorb(rule.found.clone());

        if let Some(condition) = &rule.condition {
            let what = "the rules under this are not fully checked";
            if let Some(gap) = unchecked(condition.span, what, &condition.unknown) {
                self.found.gaps.push(gap.related(rule.header, "this rule may not exist"));
            }

            // A `dynamic` rule without an instance may leave its data source without any.
            let site = self.context.site;
            let is_dynamic = site.block().is_some_and(|block| block.span.contains(condition.span));
            if !is_dynamic || site.declaration.block.body.blocks_of("rule").next().is_some() {
                self.note_open_count(condition);
            }
        }
    }

    fn note_open_count(&mut self, condition: &Condition) {
        if condition.is_known_at_plan {
            self.open_counts.push(condition.span);
        }
    }

    /// What the selectors of a side name, each thing once.
    fn select(&mut self, side: &Side) -> Vec<Selected> {
        let Context { build, rule, .. } = self.context;
        if side.unknown.is_some() {
            self.mark_partial(side.unknown.as_ref());
        }

        let mut selected = Vec::new();
        let mut found = Found::default();
        let all_texts = OnceCell::new();
        let mut texts = FxHashSet::default();
        let mut targets = FxHashSet::default();
        for written in &side.selectors {
            if !texts.insert((written.value.as_str(), written.span)) {
                continue;
            }
            if let Err(failure) = build.evaluator.charge(SELECTOR_STEPS, written.span) {
                found.faults.push(failure.diagnostic());
                self.mark_partial(None);
                break;
            }

            let selecting =
                Selecting { build, rule, side, written, texts: &all_texts, found: &mut found };
            let Some(one) = selecting.select() else {
                self.mark_partial(None);
                continue;
            };
            if one.is_partial {
                self.mark_partial(one.unknown.as_ref());
            }
            if targets.insert((one.declaration.block.header, one.key.clone())) {
                selected.push(one);
            }
        }

        self.absorb(found);
        selected
    }

    /// The scripts of a side that can be ordered, each once, the surest first.
    fn members(&mut self, selected: &[Selected]) -> Vec<Member> {
        let mut members = Vec::new();
        let mut seen = FxHashSet::default();
        let mut judged = FxHashSet::default();

        for one in selected {
            for script in &one.scripts {
                if !seen.insert(script.instance.id) {
                    continue;
                }
                let member = Member {
                    script: script.clone(),
                    selector: one.span,
                    name: one.name,
                    is_direct: one.declaration.mode != Mode::Module,
                };

                // Instances of one block that are alike have one thing to say.
                if judged.insert((script.header, script.runs_on, script.standing() as u8)) {
                    if let Some(suspicion) = member::unorderable(self.context, &member) {
                        self.report(suspicion, None);
                    }
                    self.found.gaps.extend(member::gaps(self.context, &member));
                    if let Some(condition) = &script.instance.condition {
                        self.note_open_count(condition);
                    }
                }

                let has_phase = script.phase().is_some() || script.opaque.is_some();
                if has_phase && !script.is_unorderable() {
                    members.push(member);
                } else {
                    self.mark_partial(script.unknown_phase.as_ref());
                }
            }
        }

        members.sort_by_key(|member| member.script.standing());
        members
    }

    /// Reports a fault as far as its evidence proves it, and returns how grave that is.
    fn report(
        &mut self,
        suspicion: Suspicion,
        condition: Option<&Rc<Condition>>,
    ) -> Option<Severity> {
        self.is_suspect = true;
        let conditions = self.context.rule.condition.iter().chain(condition);
        let scripts = suspicion.evidence.iter().map(|member| &*member.script);
        let fault = on_evidence(suspicion.fault, self.context.tree, conditions, scripts)?;

        let severity = fault.severity;
        self.found.faults.push(fault);
        Some(severity)
    }

    /// Takes what holds if the rule exists.
    fn absorb(&mut self, found: Found) {
        self.found.gaps.extend(found.gaps);

        for fault in found.faults {
            if fault.code == Code::LimitExceeded {
                self.found.faults.push(fault);
            } else {
                self.report(Suspicion { fault, evidence: Vec::new() }, None);
            }
        }
    }

    /// Records that scripts may be hidden: by `unknown`, or else by a fault that is reported.
    fn mark_partial(&mut self, unknown: Option<&Rc<Unknown>>) {
        if self.unknown.as_ref().is_none_or(|known| known.cause.is_reported) {
            let unknown = unknown.cloned().unwrap_or_else(|| Rc::new(Cause::reported().into()));
            self.unknown = Some(unknown);
        }
    }
}
