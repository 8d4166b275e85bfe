//! Whether, in one start, a reliance lacks its wait, and a rule could add it.

use std::iter::successors;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Ordered;
use super::proposal::{Proposal, Proposals};
use super::reliance::{Reliance, expression, reliances, span_of};
use crate::coder::{Phase, Rule, Script, Selection, Stated};
use crate::diagnostic::{Found, Level};
use crate::eval::{Instance, Scope, Value};
use crate::lints::Survey;
use crate::order::plan::{Draft, Follow, Precision};
use crate::terraform::Mode;

pub fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let tree = explorer.template.tree();
    let reliances = reliances(tree);
    let nearby = survey.nearby(|ordered| propose(ordered, &reliances));

    let mut proposals = Proposals::default();
    for (when, answer) in nearby.answers {
        for proposal in answer {
            proposals.add(proposal, &when);
        }
    }

    let findings = proposals.findings(tree).into_iter();
    let faults = findings.map(|(finding, when)| explorer.happens(when, finding)).collect();
    Found { faults, gaps: nearby.gaps }
}

fn propose(ordered: &Ordered, reliances: &[Reliance]) -> Vec<Proposal> {
    if reliances.is_empty() || may_hide_rules(ordered) {
        return Vec::new();
    }
    let draft = ordered.plan.draft();
    let mut proposer = Proposer { ordered, draft, untraced: untraced_waiters(ordered) };
    let (mut proposals, mut judged) = (Vec::new(), FxHashSet::default());
    for reliance in reliances {
        for module in
            ordered.build.module_instances(reliance.node).iter().flat_map(|all| all.iter())
        {
            if ordered.build.evaluator.charge(1, reliance.span).is_err() {
                return proposals;
            }
            let pair = (module.id, reliance.waiter.block.header, reliance.other.block.header);
            if !judged.contains(&pair) && !proposer.is_only_the_agent(module, reliance) {
                judged.insert(pair);
                proposals.extend(proposer.judge(module, reliance));
            }
        }
    }
    proposals
}

/// A rule that is broken, unknown or in an unread file may be the very one that we would ask for.
fn may_hide_rules(ordered: &Ordered) -> bool {
    let is_unknown = |site| {
        let is_open = |rule: &Rule| {
            rule.run.unknown.is_some()
                || rule.after.unknown.is_some()
                || matches!(rule.phase, Stated::Unknown(_))
        };
        ordered.build.rules(site).0.iter().any(is_open)
    };
    ordered.tree.modules().any(|(_, module)| module.is_partial)
        || ordered.sites.iter().zip(&ordered.plan.rules).any(|(site, resolved)| {
            resolved.found.faults.iter().any(|fault| fault.code.level() == Level::Error)
                || (!resolved.found.gaps.is_empty() && is_unknown(site))
        })
}

/// The scripts, and the modules that are passed text, which want a unit whose provider we do not see.
fn untraced_waiters(ordered: &Ordered) -> FxHashSet<usize> {
    let plan = ordered.plan;
    let edges = plan.sync_edges().into_iter();
    let traced: FxHashSet<_> = edges
        .filter_map(|edge| {
            Some((plan.scripts[edge.run].instance.id, edge.means.unit()?.to_string()))
        })
        .collect();
    let participants = &plan.participants;
    let untraced = participants.iter().filter(|one| {
        let mut wanted = one.calls.all.iter().flat_map(|call| &call.wanted);
        one.calls.gap.is_some()
            || wanted.any(|name| !traced.contains(&(one.instance.id, name.shown())))
    });
    untraced.map(|one| one.instance.id).collect()
}

struct Proposer<'a> {
    ordered: &'a Ordered<'a>,
    draft: Draft<'a>,
    untraced: FxHashSet<usize>,
}

impl Proposer<'_> {
    fn is_only_the_agent(&self, module: &Rc<Instance>, reliance: &Reliance) -> bool {
        if reliance.is_depends_on {
            return false;
        }
        let evaluator = &self.ordered.build.evaluator;
        let waiters = evaluator.expand(module, reliance.waiter).ok();
        let waiter = waiters.as_ref().and_then(|all| all.instances.first());
        let scope = waiter.map_or(Scope::inside(module), |waiter| Scope::arguments_of(waiter));
        // The name is all that we know of an output of an opaque module.
        reliance.reference.steps[1..]
            .last()
            .is_some_and(|step| step.attribute() == Some("agent_id"))
            || evaluator
                .evaluate(&scope, &expression(reliance.reference))
                .is_ok_and(|value| is_of_an_agent(&value))
    }

    fn judge(&mut self, module: &Rc<Instance>, reliance: &Reliance) -> Option<Proposal> {
        let (ordered, evaluator) = (self.ordered, &self.ordered.build.evaluator);
        let sides = [reliance.waiter, reliance.other]
            .map(|declaration| ordered.build.select(module, declaration));
        let all = || sides.iter().flat_map(|side| &side.scripts);
        evaluator.charge(all().count(), reliance.span).ok()?;
        // Teardown seldom follows the order of set-up, so stop scripts count only if the waiter has no others.
        let phase =
            Phase::BOTH.into_iter().find(|phase| !in_phase(&sides[0], *phase).is_empty())?;
        let [run, after] = [&sides[0], &sides[1]].map(|side| in_phase(side, phase));
        let [waiting, awaited] = [&run, &after].map(|side| -> Vec<usize> {
            side.iter().filter_map(|script| ordered.plan.index_of(script)).collect()
        });
        // One wait between the two shows that their author has seen to the order, perhaps more
        // finely than a rule can.
        let reach = ordered.plan.prerequisites(phase, &waiting, Follow::Possible).ok()?;
        if awaited.is_empty() || awaited.iter().any(|&script| reach.has(script)) {
            return None;
        }
        let mut holders = run
            .iter()
            .flat_map(|script| successors(Some(&script.instance), |one| one.parent.as_ref()));
        if holders.any(|holder| self.untraced.contains(&holder.id)) {
            return None;
        }
        let rule = self.draft.propose(phase, &waiting, &awaited, Precision::Blocks).ok();
        let is_whole = sides.iter().all(|side| side.failures.is_empty());
        let rule = rule.filter(|rule| rule.is_certain && is_whole);
        if let Some(rule) = &rule {
            self.draft.adopt(rule);
        }
        let unseen = [&run, &after]
            .into_iter()
            .filter(|side| side.iter().all(|script| script.opaque.is_some()));
        Some(Proposal {
            waiter: reliance.waiter.clone(),
            other: reliance.other.clone(),
            node: reliance.node,
            span: reliance.span,
            reference: span_of(reliance.reference),
            is_depends_on: reliance.is_depends_on,
            phase,
            needs_phase: rule.as_ref().is_some_and(|rule| rule.needs_phase),
            is_refused: rule.is_none(),
            unseen: unseen.map(|side| side[0].address().to_string()).collect(),
        })
    }
}

/// An opaque module is taken to have start scripts, as most modules do.
fn may_run_in(script: &Script, phase: Phase) -> bool {
    script.phase().unwrap_or(Phase::Start) == phase
}

fn in_phase(selection: &Selection, phase: Phase) -> Vec<Rc<Script>> {
    selection.scripts.iter().filter(|script| may_run_in(script, phase)).cloned().collect()
}

/// An agent, or an attribute that Terraform gives it, is there before any script runs.
fn is_of_an_agent(value: &Value) -> bool {
    if let Some(items) = value.as_items() {
        return !items.is_empty() && items.iter().all(is_of_an_agent);
    }
    let attribute = value.settled().as_unknown().and_then(|unknown| unknown.attribute());
    attribute.is_some_and(|(owner, _)| {
        ["coder_agent", "coder_devcontainer"].iter().any(|kind| owner.is(Mode::Resource, kind))
    })
}
